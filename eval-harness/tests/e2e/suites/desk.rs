//! A help desk whose replies come from a file: for each input, one for each attempt.

use std::collections::HashMap;
use std::sync::LazyLock;

use eval_harness::judge::{Judge, Model, Rubric};
use eval_harness::prelude::*;

static REPLIES: LazyLock<HashMap<String, Vec<String>>> =
    LazyLock::new(|| serde_json::from_slice(&std::fs::read("replies.json").unwrap()).unwrap());

fn reply(row: &Row, attempt: &Attempt) -> Result<String, Unknown> {
    let replies = &REPLIES[&row.input];
    let reply = replies[attempt.index() % replies.len()].clone();
    attempt.log(format_args!("asked: {}", row.input));
    if let Some(why) = reply.strip_prefix("unknown: ") {
        return Err(Unknown::new(why));
    }
    attempt.recorded(("Answer as a polite clerk.", &row.input, &reply), || {
        attempt.usage(Usage::tokens(120, 30).cost(0.0004));
        Ok::<_, Unknown>(reply.clone())
    })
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
