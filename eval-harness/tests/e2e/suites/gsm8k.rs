//! GSM8K's questions, answered by the recorded solutions of the model that `MODEL` names.

use std::collections::HashMap;
use std::sync::LazyLock;

use eval_harness::prelude::*;
use serde_json::Value;

static SOLUTIONS: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    let file = format!("SHARED/gsm8k/{}.jsonl", std::env::var("MODEL").unwrap());
    let solution = |line| {
        let row: Value = serde_json::from_str(line).unwrap();
        (row["id"].as_str().unwrap().to_owned(), row["solution"].as_str().unwrap().to_owned())
    };
    std::fs::read_to_string(file).unwrap().lines().map(solution).collect()
});

#[derive(serde::Deserialize)]
struct Question {
    id: String,
    #[allow(dead_code)]
    question: String,
    answer: String,
}

golden_set! {
    name: gsm8k,
    row: Question,
    file: "SHARED/gsm8k/questions.jsonl",
    system: |row| SOLUTIONS[&row.id].clone(),
    scorer: |solution, row| number(solution, &row.answer),
}

fn main() -> std::process::ExitCode {
    eval_harness::suite!(expected_cases = 1319).run()
}
