//! Forty tickets, routed by a model that the variant chooses. Each call is noted in `paid.txt`.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use eval_harness::Fixture;
use eval_harness::prelude::*;

static INDEX: Fixture<String> = Fixture::new("index");
static UNDER_WAY: AtomicUsize = AtomicUsize::new(0);

/// The cost of a call, and the tickets that the model gets wrong.
fn traits(model: &str) -> (f64, &'static [usize]) {
    match model {
        "large" => (0.004, &[3, 17, 25]),
        "small" => (0.001, &[3, 9, 17, 31]),
        "wordy" => (0.0005, &[3, 17, 25]),
        _ => (0.0002, &[1, 2, 3, 5, 8, 9, 13, 17, 21, 25, 28, 31, 34, 38]),
    }
}

fn call(model: &str, ticket: usize, attempt: &Attempt) -> std::io::Result<String> {
    let others = UNDER_WAY.fetch_add(1, SeqCst);
    let mut paid = std::fs::File::options().create(true).append(true).open("paid.txt")?;
    paid.write_all(format!("{model} beside {others}\n").as_bytes())?;
    let (cost, wrong) = traits(model);
    std::thread::sleep(Duration::from_secs_f64(cost));
    attempt.usage(Usage::tokens(400, 20).cost(cost));
    UNDER_WAY.fetch_sub(1, SeqCst);
    let team = if wrong.contains(&ticket) { "shipping" } else { "billing" };
    let padding = if model == "wordy" { ", as far as I can tell from what it says" } else { "" };
    Ok(format!("Ticket {ticket} is about money that was taken twice, so it goes to <b>{team}</b>{padding}."))
}

fn route(row: &Row, attempt: &Attempt) -> Result<String, Unknown> {
    let model = attempt.variant().map_or(std::env::var("MODEL").unwrap_or("large".into()), str::to_owned);
    let built_for = model.clone();
    assert_eq!(*INDEX.get(attempt, move |_| Ok::<_, Unknown>(built_for))?, model);
    let ticket = row.input.rsplit(' ').next().unwrap().parse().unwrap();
    attempt.recorded((&model, &row.input), || call(&model, ticket, attempt))
}

golden_set! {
    name: tickets,
    file: "tickets.jsonl",
    system: route,
    scorer: |reply, row| all([
        contains(reply, &row.expected[0]).named("team"),
        Score::graded(if reply.len() < 100 { 1.0 } else { 0.6 }, "its length").threshold(0.5).named("brief"),
    ]),
}

fn main() -> std::process::ExitCode {
    let suite = eval_harness::suite!(expected_cases = 40).max_concurrent_calls(1);
    if std::env::var("DEEP").is_ok() { suite.baseline_attempts(8) } else { suite }.run()
}
