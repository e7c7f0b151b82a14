use eval_harness::judge::{Judge, Model, Prompt, Reply, Rubric};
use eval_harness::prelude::*;

/// Answers only where MODEL_IS_UP is set, so that every other run needs the recordings.
fn model(prompt: &Prompt, _: &Attempt) -> Reply {
    std::env::var("MODEL_IS_UP")?;
    let verdict = if prompt.user.contains("please") { "pass" } else { "fail" };
    Ok(format!(r#"{{"reason": "I looked for the word.", "verdict": "{verdict}"}}"#))
}

static POLITE: Judge =
    Judge::new("polite", Rubric::new("The reply is polite."), Model::function("stub", model))
        .development("development.jsonl")
        .held_out("held_out.jsonl")
        .min_rows_per_label(2);

golden_set! {
    name: replies,
    rows: [
        { id: "kind", input: "Wait here, please.", criterion: "asks nicely" },
        { id: "curt", input: "Wait.", criterion: "asks nicely" },
    ],
    system: |row| row.input.clone(),
    scorer: |reply, row, attempt| POLITE.score(reply, row, attempt),
}

fn main() -> std::process::ExitCode {
    eval_harness::suite!(expected_cases = 2).judge(&POLITE).run()
}
