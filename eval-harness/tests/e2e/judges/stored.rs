//! Judges that were set up with version 0.1 keep their verdicts and recordings.
//!
//! `v1/` holds what that version sent to, and stored from, a server on loopback. Never write it anew.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::judge_client::{PASS, openai, parts, project};
use super::provider::{Provider, respond};
use crate::formats::copy_in;
use crate::kit::{Project, Ran};

/// Where the server was. Only replays are pointed at it.
const URL: &str = "http://127.0.0.1:18471/v1";

#[derive(Deserialize)]
struct Sample {
    case: String,
    variables: BTreeMap<String, String>,
    digest: Option<String>,
    path: String,
    headers: BTreeMap<String, String>,
    /// With a word in place of the instructions, the task and the schema, which the replays check.
    body: Value,
}

fn samples() -> impl Iterator<Item = Sample> {
    include_str!("v1/requests.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

fn shortened(value: &Value) -> Value {
    match value {
        Value::String(text) if text.starts_with("You grade") => "SYSTEM".into(),
        Value::String(text) if text.starts_with(r#"{"input""#) => "USER".into(),
        Value::Array(items) => items.iter().map(shortened).collect(),
        Value::Object(fields) if fields.contains_key("required") => "SCHEMA".into(),
        Value::Object(fields) => fields.iter().map(|(name, it)| (name, shortened(it))).collect(),
        other => other.clone(),
    }
}

/// The judge's digest, from a replay that has no recording.
fn digest(project: &Project, variables: &BTreeMap<String, String>) -> String {
    let report = Ran::of(project.evals(&["judged"]).envs(variables).env("URL", URL)).report();
    report["judges"][0]["digest"].as_str().unwrap().to_owned()
}

#[test]
fn every_request_and_digest_is_as_it_was() {
    let provider = Provider::new(|_, stream| {
        respond(
            stream,
            200,
            "content-type: application/json\r\n",
            openai(PASS, "stop").to_string(),
        );
    });
    for Sample { case, variables, digest: stored_digest, path, mut headers, body } in samples() {
        let project = project("judge-requests");
        if let Some(stored) = stored_digest {
            assert_eq!(digest(&project, &variables), stored, "{variables:?}");
        }
        let before = provider.requests().len();
        Ran::of(project.evals(&[&case, "--live"]).envs(&variables).env("URL", &provider.url));
        let (head, sent) = parts(&provider.requests()[before]);
        assert!(head.starts_with(&format!("POST {path} ")), "{head}");

        let mut sent = shortened(&sent);
        let sent_headers = head.lines().filter_map(|line| line.split_once(": "));
        let sent_headers: BTreeMap<_, _> = sent_headers
            .filter(|it| !["host", "content-length", "accept-encoding"].contains(&it.0))
            .filter(|it| *it != ("accept", "*/*"))
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect();
        // Ollama is now sent what it was not. A key is no part of a recording, and the test below
        // replays a recording that has no schema.
        if path.ends_with("/api/chat") {
            let fields = sent.as_object_mut().unwrap();
            fields.retain(|name, _| {
                body.get(name).is_some() || !["format", "think"].contains(&&**name)
            });
            let key = variables.get("TUNED");
            headers.extend(key.map(|key| ("authorization".into(), format!("Bearer {key}"))));
        }
        assert_eq!((sent, sent_headers), (body, headers), "{variables:?}");
    }
}

#[test]
fn stored_verdicts_count_and_recordings_replay() {
    for (sample, model) in [
        ("chat", "gpt-4.1-mini"),
        ("responses", "gpt-5-mini"),
        ("anthropic", "claude-haiku-4-5"),
        ("gemini", "gemini-2.5-flash"),
        ("ollama", "llama3.2"),
    ] {
        let project = project(&format!("judge-stored-{sample}"));
        let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/e2e/judges/v1").join(sample);
        let variables = [("MODEL", model), ("URL", URL), ("HELD_OUT", "held.jsonl")];
        let ran = Ran::of(copy_in(&project, stored).evals(&["judged"]).envs(variables));
        let report = ran.exits(0).says("1 replayed").report();
        assert_eq!(report["judges"][0]["fitness"], "fit");
    }
}

#[test]
fn verdicts_that_came_from_a_shortened_name_do_not_count() {
    let variables = BTreeMap::from([("MODEL".to_owned(), "aliyun::qwen-max".to_owned())]);
    let digest = digest(&project("judge-shortened"), &variables);
    assert_ne!(digest, "6d9545773d188c2c");
}
