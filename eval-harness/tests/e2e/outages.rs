//! A provider that replies, but not with its model's answer.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex};

use serde_json::{Value, json};

use super::provider::{Provider, complete, respond};
use super::{built, evals};
use crate::kit::{Project, Ran};

const EVALS: &str = r#"
use eval_harness::prelude::*;

fn ask(question: &str, attempt: &Attempt) -> String {
    let url = attempt.endpoint(std::env::var("MODEL_URL").unwrap()) + "/chat/completions";
    let body = format!("{{\"model\": \"small\", \"messages\": [\"{question}\"]}}");
    let client = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build();
    let reply = ureq::Agent::from(client).post(url).send(body);
    reply.and_then(|mut reply| reply.body_mut().read_to_string()).unwrap_or_default() + "."
}

golden_set! {
    name: chats,
    rows: [
        { id: "a", input: "a", expected: "Lima" },
        { id: "b", input: "b", expected: "Lima" },
        { id: "c", input: "c", expected: "Lima" },
    ],
    system: |row, attempt| ask(&row.input, attempt),
    scorer: |reply, _| contains(reply, "Lima"),
}

fn main() -> std::process::ExitCode {
    eval_harness::suite!(expected_cases = 3).max_retries(0).run()
}
"#;

const ODD: &str = r#"{"error":{"message":"The moon is full"}}"#;

/// A status, a content type and a body.
type Outage = (u16, &'static str, &'static str);

const OUTAGES: [Outage; 7] = [
    (200, "text/html", "<h1>Sign in</h1>"),
    (200, "application/json", "{}"),
    (200, "text/plain", ""),
    (200, "text/event-stream", ": keep-alive\n\n"),
    (400, "application/json", r#"{"error":{"code":"model_not_found"}}"#),
    (400, "application/json", r#"{"error":{"type":"budget_exceeded"}}"#),
    (400, "application/json", ODD),
];

fn project(name: &str) -> Project {
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| built("outages", EVALS).binary());
    let project = Project::empty(name);
    project.install(&BINARY);
    project
}

#[test]
fn an_outage_cannot_be_accepted_and_the_next_live_run_asks_again() {
    for (number, outage) in OUTAGES.into_iter().enumerate() {
        let (project, now) =
            (project(&format!("outage-{number}")), Arc::new(Mutex::new(Some(outage))));
        let state = Arc::clone(&now);
        let provider = Provider::new(move |_, stream| match *state.lock().unwrap() {
            Some((status, kind, body)) => {
                respond(stream, status, &format!("content-type: {kind}\r\n"), body);
            }
            None => complete(stream, "Lima"),
        });
        let accept = || Ran::of(&mut evals(&project, &provider, &["--live", "--accept"]));
        assert_eq!(accept().exits(1).report()["attempts"]["unknown"], 3, "{outage:?}");
        assert!(!project.path("tests/evals/baseline.json").exists());
        *now.lock().unwrap() = None;
        assert_eq!(accept().exits(0).report()["attempts"]["pass"], 3);
    }
}

#[test]
fn an_unheard_of_error_of_one_request_can_be_accepted_wherever_it_comes_in_the_run() {
    for bad in 0..3 {
        let project = project(&format!("outage-of-{bad}"));
        let provider = Provider::new(move |number, stream| match number == bad || number > 2 {
            true => respond(stream, 400, "", ODD),
            false => complete(stream, "Lima"),
        });
        let run = |flags: &[&str]| Ran::of(&mut evals(&project, &provider, flags));
        run(&["--live", "--test-threads=1", "--accept", "--reason", "It cannot be asked"]).exits(0);
        let attempts = &run(&[]).exits(0).report()["attempts"];
        assert_eq!((&attempts["pass"], &attempts["fail"]), (&json!(2), &json!(1)));
    }
}

#[test]
fn an_outage_that_an_earlier_version_recorded_is_a_miss_and_is_asked_again() {
    let provider = Provider::new(|_, stream| complete(stream, "Lima"));
    for (number, (status, kind, body)) in OUTAGES.into_iter().take(6).enumerate() {
        let project = project(&format!("outage-stuck-{number}"));
        let run = |flags: &[&str]| Ran::of(&mut evals(&project, &provider, flags));
        run(&["--live", "--accept"]).exits(0);
        let first = |folder: PathBuf| folder.read_dir().unwrap().next().unwrap().unwrap().path();
        let file = first(project.path("tests/evals/recordings/default"));
        let text = std::fs::read_to_string(&file).unwrap();
        let (header, call) = text.split_once('\n').unwrap();
        let mut recording: Value = serde_json::from_str(call).unwrap();
        recording["usage"] = json!({"model": {"name": "small"}});
        recording["reply"] =
            json!({"http": {"status": status, "content_type": kind, "body": {"text": [body]}}});
        std::fs::write(&file, format!("{header}\n{recording}\n")).unwrap();
        assert_eq!(run(&[]).exits(1).says("is of no use").report()["attempts"]["unknown"], 1);
        assert_eq!(run(&["--live"]).says("1 live").report()["attempts"]["pass"], 3);
    }
}
