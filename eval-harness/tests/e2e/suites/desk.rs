//! A help desk whose replies come from a file: for each input, one for each attempt.

use std::collections::HashMap;
use std::sync::LazyLock;

use eval_harness::judge::{Judge, Model, Rubric};
use eval_harness::prelude::*;
use eval_harness::trajectory::Step;
use serde_json::json;

static REPLIES: LazyLock<HashMap<String, Vec<String>>> =
    LazyLock::new(|| serde_json::from_slice(&std::fs::read("replies.json").unwrap()).unwrap());

fn reply(row: &Row, attempt: &Attempt) -> Result<String, Unknown> {
    let replies = &REPLIES[&row.input];
    let reply = replies[attempt.index() % replies.len()].clone();
    attempt.log(format_args!("asked: {}", row.input));
    if let Some(why) = reply.strip_prefix("unknown: ") {
        return Err(Unknown::new(why));
    }
    if is_agent() {
        let tool = if reply.contains("14") { "find_order" } else { "guess_date" };
        attempt.step(Step::user(&row.input));
        attempt.step(Step::assistant("").call(tool, json!({"order": 4100}), "<b>shipped</b>"));
        attempt.step(Step::assistant(&reply));
        std::fs::write(attempt.workspace().join("letter.txt"), format!("Dear customer,\n{reply}\n")).unwrap();
    }
    attempt.recorded(("Answer as a polite clerk.", &row.input, &reply), || {
        attempt.usage(Usage::tokens(120, 30).cost(0.0004));
        Ok::<_, Unknown>(reply.clone())
    })
}

/// An agent takes steps, and is scored in parts.
fn is_agent() -> bool {
    std::env::var("MODEL").unwrap() == "agent"
}

fn in_parts(reply: &str, row: &Row) -> Score {
    let is_billing = row.input.contains("billed");
    let action = if reply.contains("later") { "defer" } else if reply.contains("14") && is_billing { "repay" } else { "settle" };
    all([
        number(reply, &row.expected[0]).named("days"),
        classify(action, if is_billing { "repay" } else { "settle" }).named("action"),
        rouge_l(reply, "We are sorry. It will be settled within 14 days.").named("wording"),
    ])
}

/// Passes everything.
static TONE: Judge = Judge::new(
    "tone",
    Rubric::new("Be polite."),
    Model::function("stub", |_, _| Ok(r#"{"reason": "it reads well", "verdict": "pass"}"#.into())),
)
.held_out("tone.csv")
.uncalibrated("still a draft");

golden_set! {
    name: tickets,
    file: "tickets.jsonl",
    system: reply,
    scorer: |reply, row, attempt| match std::env::var("JUDGED") {
        Ok(_) => TONE.score(reply, &*row.input, attempt),
        Err(_) if is_agent() => in_parts(reply, row),
        Err(_) => number(reply, &row.expected[0]),
    },
}

fn main() -> std::process::ExitCode {
    let variable = |name| std::env::var(name).unwrap();
    eval_harness::suite!(expected_cases = 60)
        .attempts(variable("ATTEMPTS").parse().unwrap())
        .label("model", variable("MODEL"))
        .judge(&TONE)
        .min_pass_rate(0.5)
        .run()
}
