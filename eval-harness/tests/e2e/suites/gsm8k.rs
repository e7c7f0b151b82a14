//! GSM8K's questions, answered by the recorded solutions of the model that the variant or `MODEL` names.

use std::collections::HashMap;
use std::sync::LazyLock;

use eval_harness::prelude::*;
use serde_json::Value;

/// By model and id.
static SOLUTIONS: LazyLock<HashMap<(String, String), String>> = LazyLock::new(|| {
    let mut solutions = HashMap::new();
    for model in ["175b_finetuning", "175b_verification"] {
        for line in std::fs::read_to_string(format!("SHARED/gsm8k/{model}.jsonl")).unwrap().lines() {
            let row: Value = serde_json::from_str(line).unwrap();
            let text = |key: &str| row[key].as_str().unwrap().to_owned();
            solutions.insert((model.to_owned(), text("id")), text("solution"));
        }
    }
    solutions
});

fn model(attempt: &Attempt) -> String {
    attempt.variant().map_or_else(|| std::env::var("MODEL").unwrap(), str::to_owned)
}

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
    system: |row, attempt| SOLUTIONS[&(model(attempt), row.id.clone())].clone(),
    scorer: |solution, row| number(solution, &row.answer),
}

fn main() -> std::process::ExitCode {
    eval_harness::suite!(expected_cases = 1319).run()
}
