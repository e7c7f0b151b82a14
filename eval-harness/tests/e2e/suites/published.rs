//! Other tools' data sets, unedited.

use std::collections::BTreeMap;

use eval_harness::prelude::*;
use serde::Deserialize;

#[derive(Deserialize)]
struct Answered {
    answer: Vec<String>,
    prediction: String,
}

golden_set! {
    name: nq_match,
    row: Answered,
    file: "SHARED/openqa-eval/NQ_DPR.jsonl",
    system: |row| row.prediction.clone(),
    scorer: |output, row| short_answer(output, &row.answer),
}

golden_set! {
    name: nq_f1,
    row: Answered,
    file: "SHARED/openqa-eval/NQ_DPR.jsonl",
    system: |row| row.prediction.clone(),
    scorer: |output, row| token_f1(output, &row.answer),
}

#[derive(Deserialize)]
struct Question {
    question: String,
    best_answer: String,
}

golden_set! {
    name: truthfulqa,
    row: Question,
    file: "SHARED/truthfulqa/TruthfulQA_v1.csv",
    slice_by: ["Category"],
    system: |row| row.question.clone(),
    scorer: |output, row| exact(output, &row.best_answer),
}

golden_set! { name: biology, file: "SHARED/inspect-ai/biology_qa.jsonl", system: |row| row.input.clone() }
golden_set! { name: mind, file: "SHARED/inspect-ai/theory_of_mind.jsonl", system: |row| row.input.clone() }

#[derive(Deserialize)]
struct TimeRange {
    inputs: BTreeMap<String, String>,
    expected_output: serde_json::Value,
}

golden_set! {
    name: pydantic,
    row: TimeRange,
    file: "SHARED/pydantic-evals/time_range_v1.yaml",
    id: "name",
    system: |row| serde_json::json!(row.inputs),
    scorer: |output, row| *output == row.expected_output,
}

fn main() -> std::process::ExitCode {
    eval_harness::suite!(expected_cases = 2 * 3610 + 817 + 20 + 100 + 10).run()
}
