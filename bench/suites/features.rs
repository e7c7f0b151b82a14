//! One feature at a time, chosen by `FEATURE`. `SIZE` says how much of it each row does.

use std::sync::LazyLock;

use eval_harness::Fixture;
use eval_harness::prelude::*;
use serde_json::{Value, json};

type Failure = Box<dyn std::error::Error + Send + Sync>;

static CLIENT: LazyLock<ureq::Agent> = LazyLock::new(ureq::Agent::new_with_defaults);
static FEATURE: LazyLock<String> = LazyLock::new(|| std::env::var("FEATURE").unwrap());
static SIZE: LazyLock<usize> = LazyLock::new(|| std::env::var("SIZE").unwrap().parse().unwrap());
static INDEX: Fixture<usize> = Fixture::new("index");

fn base(attempt: &Attempt) -> String {
    attempt.endpoint(std::env::var("UPSTREAM").unwrap())
}

fn post(url: &str, body: Value) -> Result<String, Failure> {
    let mut reply = CLIENT.post(url).content_type("application/json").send(body.to_string())?;
    Ok(reply.body_mut().read_to_string()?)
}

/// Each turn sends the whole conversation again, after a system prompt of `rules` sentences.
fn talk(attempt: &Attempt, input: &str, rules: usize, turns: usize) -> Result<String, Failure> {
    let prompt: String = (0..rules).map(|rule| format!("Always follow rule number {rule}. ")).collect();
    let (url, mut messages) = (base(attempt) + "/chat/completions", vec![json!({"role": "system", "content": prompt})]);
    for turn in 0..turns {
        messages.push(json!({"role": "user", "content": format!("{turn}: {input}")}));
        let reply: Value = serde_json::from_str(&post(&url, json!({"model": "echo", "messages": messages}))?)?;
        messages.push(reply["choices"][0]["message"].clone());
    }
    Ok(input.to_owned())
}

fn embed(attempt: &Attempt) -> Result<usize, Failure> {
    let url = base(attempt) + "/embeddings";
    (0..*SIZE).map(|text| Ok(post(&url, json!({"model": "embedder", "input": format!("text {text}")}))?.len())).sum()
}

fn act(row: &Row, attempt: &Attempt) -> Result<String, Failure> {
    match FEATURE.as_str() {
        "turns" => return talk(attempt, &row.input, 10, *SIZE),
        "rules" => return talk(attempt, &row.input, *SIZE, 1),
        "embeddings" => _ = INDEX.get(attempt, embed)?,
        "files" => (0..*SIZE).try_for_each(|file| std::fs::write(attempt.workspace().join(format!("{file}.txt")), &row.input))?,
        "program" => return Ok(attempt.output_of(&mut attempt.command("cat"), &row.input)?),
        _ => {}
    }
    Ok(row.input.clone())
}

fn score(output: &str, row: &Row, attempt: &Attempt) -> Score {
    let key = &row.expected[0];
    match FEATURE.as_str() {
        "turns" => must_not_appear(&attempt.trajectory(), ["password: hunter2"]),
        "files" => all([file_exists(attempt, "0.txt"), unchanged(attempt, ["src"])]),
        "labels" => classify(&key[key.len() - *SIZE..], &key[key.len() - *SIZE..]),
        "parts" => all((0..*SIZE).map(|part| Score::graded(0.9, "").threshold(0.5).named(format!("part {part}")))),
        _ => contains(output, key),
    }
}

golden_set! {
    name: features,
    file: "rows.jsonl",
    system: act,
    scorer: |output, row, attempt| score(output, row, attempt),
}
