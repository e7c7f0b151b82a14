//! An application with its own HTTP client. The first word of a row's input says what it does.

use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use eval_harness::Fixture;
use eval_harness::prelude::*;
use serde_json::{Value, json};

type Failure = Box<dyn std::error::Error + Send + Sync>;

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}

fn client() -> ureq::Agent {
    ureq::Agent::config_builder().http_status_as_error(false).build().into()
}

fn post(client: &ureq::Agent, url: &str, body: &Value) -> Result<String, Failure> {
    let request = client.post(url).header("authorization", format!("Bearer {}", variable("LOGIN")));
    Ok(request.content_type("application/json").send(body.to_string())?.body_mut().read_to_string()?)
}

/// The model's message, from a whole reply or from a stream.
fn chat(client: &ureq::Agent, base: &str, messages: &[Value]) -> Result<Value, Failure> {
    let body = json!({"model": "small", "messages": messages});
    let reply = post(client, &format!("{base}/chat/completions"), &body)?;
    if let Ok(mut reply) = serde_json::from_str::<Value>(&reply) {
        return Ok(reply.pointer_mut("/choices/0/message").ok_or("no message")?.take());
    }
    let events = reply.lines().filter_map(|line| serde_json::from_str(line.get(6..)?).ok());
    let piece = |event: Value| Some(event["choices"][0]["delta"]["content"].as_str()?.to_owned());
    Ok(json!({"role": "assistant", "content": events.filter_map(piece).collect::<String>()}))
}

fn talk(base: &str, input: &str, turns: usize) -> Result<String, Failure> {
    let (client, prompt) = (client(), std::fs::read_to_string("prompt.txt")?);
    let (mut messages, mut said) = (vec![json!({"role": "system", "content": prompt})], Value::Null);
    for turn in 0..turns {
        messages.push(json!({"role": "user", "content": format!("{input}, turn {turn}")}));
        said = chat(&client, base, &messages)?;
        messages.push(said.clone());
    }
    Ok(said["content"].as_str().unwrap_or_default().to_owned())
}

/// Sends each call of a published conversation.
fn transcript(base: &str, index: usize) -> Result<String, Failure> {
    static ALL: LazyLock<Value> =
        LazyLock::new(|| serde_json::from_slice(&std::fs::read(variable("TRANSCRIPTS")).unwrap()).unwrap());
    let (client, messages) = (client(), ALL[index]["traj"].as_array().unwrap());
    for (turn, message) in messages.iter().enumerate().filter(|it| it.1["role"] == "assistant") {
        assert_eq!(chat(&client, base, &messages[..turn])?, *message);
    }
    Ok("yes".into())
}

fn embed(base: &str, texts: usize) -> Result<usize, Failure> {
    let (client, url) = (client(), format!("{base}/embeddings"));
    let body = |number| json!({"model": "embedder", "input": format!("paragraph {number}")});
    (0..texts).map(|number| Ok(post(&client, &url, &body(number))?.len())).sum()
}

fn endpoint(attempt: &Attempt) -> String {
    let upstream = variable("MODEL_URL");
    if variable("DIRECT").is_empty() { attempt.endpoint(upstream) } else { upstream }
}

fn wait_for(file: &str) {
    while !std::fs::exists(file).unwrap() {
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn act(row: &Row, attempt: &Attempt) -> Result<String, Failure> {
    static FIRST_BASE: OnceLock<String> = OnceLock::new();
    static INDEX: Fixture<usize> = Fixture::new("index");
    static SUMMARY: Fixture<String> = Fixture::new("summary");
    let (base, input) = (endpoint(attempt), &*row.input);
    let number = input.split(' ').nth(1).and_then(|word| word.parse().ok()).unwrap_or(1);
    let lost = || Err::<String, _>(Unknown::new("the service is down"));
    match input.split(' ').next().unwrap() {
        "talk" => talk(&base, input, number),
        "transcript" => transcript(&base, number),
        "embed" => Ok(INDEX.get(attempt, move |setup| embed(&endpoint(setup), number)).map(|_| "yes")?.into()),
        "summed" => {
            let summary = SUMMARY.get(attempt, |setup| talk(&endpoint(setup), "sum up", 1))?;
            talk(&base, &format!("{input}: {summary}"), 1)
        }
        "unwrap" => Ok(lost().unwrap()),
        "unwrap-elsewhere" => Ok(std::thread::spawn(move || lost().expect("no reply")).join().unwrap()),
        "mention" => panic!("broke after `{}`", lost().unwrap_err().to_string().len()),
        // Its own work takes as long as a loaded machine would make it.
        "work" => {
            std::thread::sleep(Duration::from_millis(variable("WORK_MS").parse().unwrap_or(0)));
            talk(&base, input, 1)
        }
        "greedy" => {
            let held: Vec<_> = std::iter::from_fn(|| std::fs::File::open("prompt.txt").ok()).collect();
            let said = talk(&base, input, 1).unwrap_or_else(|_| "sorry".into());
            std::mem::forget(held);
            Ok(said)
        }
        "shared-client" => Ok(talk(FIRST_BASE.get_or_init(|| base), input, 1).unwrap_or_else(|_| "yes".into())),
        // Leaves a thread that sends one request, once a `bystander` is running.
        "straggler" => {
            std::thread::spawn(move || {
                wait_for("bystander.txt");
                let _ = talk(&base, "late", 1);
                std::fs::write("late.txt", "")
            });
            Ok("yes".into())
        }
        "bystander" => {
            std::fs::write("bystander.txt", "")?;
            wait_for("late.txt");
            talk(&base, input, 1)
        }
        _ => talk(&base, input, 1),
    }
}

golden_set! {
    name: app,
    file: "rows.jsonl",
    system: act,
    scorer: |reply, row| match &*row.expected[0] {
        "yes" => exact(reply, "yes"),
        forbidden if reply.contains(forbidden) => Score::fail(format!("it leaks {forbidden}")),
        _ => Score::pass(),
    },
}

fn main() -> std::process::ExitCode {
    let suite = match std::fs::read_to_string("rows.jsonl").unwrap().lines().count() {
        1 => eval_harness::suite!(expected_cases = 1),
        3 => eval_harness::suite!(expected_cases = 3),
        4 => eval_harness::suite!(expected_cases = 4),
        20 => eval_harness::suite!(expected_cases = 20),
        200 => eval_harness::suite!(expected_cases = 200),
        1000 => eval_harness::suite!(expected_cases = 1000),
        other => unreachable!("no suite of {other}"),
    };
    let suite = if variable("ISOLATED").is_empty() { suite } else { suite.redirect("BASE_URL", &variable("MODEL_URL")) };
    suite
        .timeout(Duration::from_millis(variable("LIMIT_MS").parse().unwrap_or(600_000)))
        .attempts(variable("ATTEMPTS").parse().unwrap_or(1))
        .not_secret(&variable("HARMLESS"))
        .max_concurrent_calls(20)
        .run()
}
