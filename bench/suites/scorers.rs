//! Each scorer on a long output. Those that compare whole texts get a reference of 2 KB.

use eval_harness::prelude::*;
use serde_json::json;

fn score(output: &str, key: &str) -> Score {
    let reference = &output[..output.floor_char_boundary(2000)];
    match std::env::var("SCORER").unwrap().as_str() {
        "exact" => exact(output, reference),
        "normalized" => normalized(output, reference),
        "contains" => contains(output, key.to_uppercase()),
        "must_not_include" => must_not_include(output, ["as an AI", "sorry"]),
        "regex" => regex(output, r"key\d{8}$"),
        "number" => number(output, 7),
        "json" => json(json!({"text": output}), json!({"text": reference})),
        "short_answer" => short_answer(output, reference),
        "token_f1" => token_f1(output, reference),
        "rouge_l" => rouge_l(output, reference),
        "edit_similarity" => edit_similarity(output, reference),
        "multiple_choice" => multiple_choice(output, "B"),
        other => unreachable!("{other}"),
    }
}

golden_set! {
    name: long,
    file: "rows.jsonl",
    system: |row| row.input.clone(),
    scorer: |output, row| score(output, &row.expected[0]),
}
