//! One suite for many tests: its rows, its settings and each attempt's behaviour come from files.

use std::io::Write;
use std::sync::LazyLock;
use std::time::Duration;

use eval_harness::prelude::*;
use serde_json::Value;

static SETTINGS: LazyLock<Value> = LazyLock::new(|| json("settings.json"));
static SCRIPTS: LazyLock<Value> = LazyLock::new(|| json("scripts.json"));

fn json(file: &str) -> Value {
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}

/// A script has a letter for each attempt, and its last letter stands for all later ones.
/// One that starts with `:` lists the outputs themselves, between commas.
fn act(row: &Row, attempt: &Attempt) -> Result<String, Unknown> {
    let name = attempt.variant().map_or(row.input.clone(), |variant| format!("{}@{variant}", row.input));
    let script = SCRIPTS[&name].as_str().unwrap_or("P").as_bytes();
    let mut calls = std::fs::File::options().create(true).append(true).open("calls.log").unwrap();
    calls.write_all(format!("{} {}\n", row.input, attempt.index()).as_bytes()).unwrap();
    attempt.log(format_args!("log of {}", row.input));
    if let Some(usd) = SETTINGS["cost"].as_f64() {
        attempt.usage(Usage::tokens(10, 5).cost(usd));
    }
    if let Some(steps) = SETTINGS["steps"].as_f64().filter(|_| SETTINGS["silent"] != row.input) {
        attempt.metric("steps", steps);
    }
    if let Some(most) = SETTINGS["jitter_ms"].as_u64() {
        let random = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0);
        std::thread::sleep(Duration::from_micros(random % (most * 1000)));
    }
    if let Some(outputs) = script.strip_prefix(b":") {
        let outputs: Vec<_> = str::from_utf8(outputs).unwrap().split(',').collect();
        return through_model(outputs[attempt.index().min(outputs.len() - 1)], attempt);
    }
    let said = match script[attempt.index().min(script.len() - 1)] {
        b'P' => "yes",
        b'F' => "no",
        b'N' => "yes, by rote",
        b'n' => "not a number",
        b'?' => return Err(Unknown::new("the service is down")),
        b'!' => panic!("the system broke"),
        b'K' => panic!("bad key {}", std::env::var("SOME_API_KEY").unwrap()),
        b'k' => return Ok(std::env::var("SOME_API_KEY").unwrap()),
        b'S' => {
            std::thread::sleep(Duration::from_millis(520));
            "yes"
        }
        b'T' => loop {
            std::thread::park();
        },
        b'A' => std::process::abort(),
        b'X' => std::process::exit(0),
        b'O' => return Ok(overflow(0).to_string()),
        b'C' => std::env::set_current_dir("src").map_or("no", |()| "yes"),
        b'L' => return Ok("yes".to_owned() + &" padding".repeat(18_750)),
        other => unreachable!("no such step: {other}"),
    };
    through_model(said, attempt)
}

/// With a `prompt`, what is said is a recorded reply. `loses` is text that the system then drops.
fn through_model(said: &str, attempt: &Attempt) -> Result<String, Unknown> {
    let reply = match SETTINGS["prompt"].as_str() {
        Some(prompt) => attempt.recorded(prompt, || {
            attempt.usage(Usage::tokens(10, 5).cost(0.01));
            std::io::Result::Ok(said.to_owned())
        })?,
        None => said.to_owned(),
    };
    Ok(reply.replace(SETTINGS["loses"].as_str().unwrap_or("\0"), ""))
}

#[allow(unconditional_recursion)]
fn overflow(depth: u64) -> u64 {
    std::hint::black_box(overflow(std::hint::black_box([depth + 1; 64])[0])) + 1
}

fn judge(output: &str, row: &Row) -> Score {
    if output == "not a number" {
        return Score::graded(f64::NAN, "a ratio");
    }
    if let Some(parts) = SETTINGS["parts"].as_str() {
        return all(parts.chars().map(|part| contains(output, part.to_string()).named(part)));
    }
    match SETTINGS["scorer"].as_str() {
        Some("graded") => return Score::graded(output.parse().unwrap(), "as said").threshold(0.5),
        Some("classify") => return classify(output, &row.expected[0]),
        _ => {}
    }
    let visible = output.starts_with(&row.expected[0]) || SETTINGS["lenient"] == true;
    let verdict = |passes| if passes { Score::pass() } else { Score::fail("that is not it") };
    held_back(verdict(visible), verdict(!output.contains("by rote")))
}

golden_set! {
    name: set,
    file: "cases.jsonl",
    system: act,
    scorer: |output, row| judge(output, row),
}

fn main() -> std::process::ExitCode {
    let mut suite = match SETTINGS["pin"].as_u64().unwrap() {
        0 => eval_harness::suite!(expected_cases = 0),
        1 => eval_harness::suite!(expected_cases = 1),
        2 => eval_harness::suite!(expected_cases = 2),
        3 => eval_harness::suite!(expected_cases = 3),
        4 => eval_harness::suite!(expected_cases = 4),
        5 => eval_harness::suite!(expected_cases = 5),
        12 => eval_harness::suite!(expected_cases = 12),
        50 => eval_harness::suite!(expected_cases = 50),
        2000 => eval_harness::suite!(expected_cases = 2000),
        20_000 => eval_harness::suite!(expected_cases = 20_000),
        other => unreachable!("no suite of {other}"),
    };
    for (name, value) in SETTINGS.as_object().unwrap() {
        let number = value.as_f64().unwrap_or_default();
        suite = match name.as_str() {
            "attempts" => suite.attempts(number as u32),
            "baseline_attempts" => suite.baseline_attempts(number as u32),
            "max_score_drop" => suite.max_score_drop(number),
            "min_macro_f1" => suite.min_macro_f1(number),
            "min_recall_of_no" => suite.min_recall("no", number),
            "timeout_ms" => suite.timeout(Duration::from_millis(number as u64)),
            "min_pass_rate" => suite.min_pass_rate(number),
            "min_slice_pass_rate" => suite.min_slice_pass_rate(number),
            "min_rare_pass_rate" => suite.min_tag_pass_rate("rare", number),
            "max_p95_ms" => suite.max_p95_latency(Duration::from_millis(number as u64)),
            "max_mean_cost" => suite.max_mean_cost(number),
            "min_steps" => suite.min_metric("steps", number),
            "max_steps" => suite.max_metric("steps", number),
            "false_alarm_rate" => suite.false_alarm_rate(number),
            "allow_wins" if value == true => suite.allow_wins(),
            "require_source" => suite.require_source(),
            "model" => suite.label("model", value),
            _ => suite,
        };
    }
    suite.run()
}
