//! Published figures, from the public data.

use eval_harness::Outcome;
use eval_harness::prelude::*;
use serde_json::Value;

fn rows(file: &str) -> Vec<Value> {
    let path = format!("{}/../../shared/data/{file}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
#[ignore = "needs ../shared/data"]
fn number_agrees_with_gsm8k_and_contains_does_not() {
    let questions = rows("gsm8k/questions");
    let solutions = [rows("gsm8k/175b_finetuning"), rows("gsm8k/175b_verification")].concat();
    let mut contains_wrong = 0;
    for (row, question) in solutions.iter().zip(questions.iter().cycle()) {
        let (output, answer) =
            (row["solution"].as_str().unwrap(), question["answer"].as_str().unwrap());
        let label = if row["is_correct"] == true { Outcome::Pass } else { Outcome::Fail };
        assert_eq!(number(output, answer).outcome(), label, "{answer}: {row}");
        contains_wrong += usize::from(contains(output, answer).outcome() != label);
    }
    // A substring check gets 347 wrong if commas are first removed from both sides.
    assert_eq!((solutions.len(), contains_wrong), (2638, 349));
}

#[test]
#[ignore = "needs ../shared/data"]
fn short_answers_give_the_published_natural_questions_figures() {
    let rows = rows("openqa-eval/NQ_DPR");
    let (mut matches, mut f1) = (0, 0.0);
    for row in &rows {
        let answers: Vec<String> = serde_json::from_value(row["answer"].clone()).unwrap();
        let output = row["prediction"].as_str().unwrap();
        matches += usize::from(short_answer(output, &answers).is_pass());
        f1 += token_f1(output, &answers).value().unwrap();
    }
    assert_eq!(
        format!("{matches} of {}, {:.2}%", rows.len(), 100.0 * f1 / rows.len() as f64),
        "1477 of 3610, 47.78%"
    );
}

#[test]
#[ignore = "needs ../shared/data"]
fn tau_bench_calls_are_read() {
    let rows = rows("tau-bench/gpt-4o-airline");
    let count = |outcome, score: &dyn Fn(&Value) -> Score| {
        rows.iter().filter(|row| score(row).outcome() == outcome).count()
    };
    let in_order =
        |row: &Value| tool_calls(&row["tool_calls"], &row["expected_actions"], ToolMatch::InOrder);
    // The 28 unknown trials expect no action.
    assert_eq!((count(Outcome::Pass, &in_order), count(Outcome::Unknown, &in_order)), (48, 28));
    assert_eq!(count(Outcome::Pass, &|row| max_tool_calls(row, 10)), 166);
    assert_eq!(count(Outcome::Pass, &|row| forbidden_tools(row, "transfer_to_human_agents")), 152);
}
