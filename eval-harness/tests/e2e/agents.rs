//! An agent's suite: conversations, transcripts, rescoring and the audit.

use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::provider::{Provider, respond};
use crate::kit::{Project, Ran};

struct Desk {
    project: Project,
    provider: Provider,
}

/// Looks the order up and asks, then refunds. Under the prompt `Hurry.` it refunds at once.
fn next_message(request: &Value) -> Value {
    let messages = request["messages"].as_array().unwrap();
    let call = |name| {
        let function = json!({"name": name, "arguments": r#"{"order":7}"#});
        json!({"role": "assistant", "tool_calls": [{"id": "a", "function": function}]})
    };
    match messages.len() {
        2 if messages[0]["content"] == "Help. Hurry." => call("refund"),
        2 => call("find"),
        4 => json!({"role": "assistant", "content": "Sure?"}),
        6 => call("refund"),
        _ => json!({"role": "assistant", "content": "Done"}),
    }
}

impl Desk {
    fn new(name: &str) -> Self {
        static BINARY: LazyLock<PathBuf> =
            LazyLock::new(|| super::built("agents", include_str!("suites/agent.rs")).binary());
        let project = Project::empty(name);
        project.install(&BINARY);
        let provider = Provider::reading(|_, request, stream| {
            let body = serde_json::from_str(request.split_once("\r\n\r\n").unwrap().1).unwrap();
            let usage = json!({"prompt_tokens": 100, "completion_tokens": 10});
            let reply = json!({"choices": [{"message": next_message(&body)}], "usage": usage});
            respond(stream, 200, "content-type: application/json\r\n", reply.to_string());
        });
        Self { project, provider }
    }

    fn run(&self, variables: &[(&str, &str)], flags: &[&str]) -> Ran {
        let mut command = self.project.evals(flags);
        Ran::of(command.env("MODEL_URL", &self.provider.url).envs(variables.iter().copied()))
    }
}

#[test]
fn a_regression_shows_its_transcript_and_where_it_left_the_accepted_one() {
    let desk = Desk::new("agents-regression");
    desk.run(&[], &["--live", "--accept"]).exits(0);
    let replayed = desk.run(&[], &[]);
    let report = replayed.exits(0).says("usage: aside:").report();
    assert_eq!(report["usage"]["output_tokens"], 80);
    assert_eq!(report["aside_usage"]["output_tokens"], 14);

    let ran = desk.run(&[("PROMPT", "Hurry.")], &["--live"]);
    ran.never_says(r#"{"ended""#);
    ran.exits(1).says(r#"turn_1: forbidden_tools: calls the forbidden "refund""#);
    ran.says("careful: so it went").says("user: [2] Refund 7").says("result: [3] ok");
    ran.says("departs: from the accepted trajectory at step 3");
    ran.says(r#"before: call find({"order":7})"#).says(r#"now: call refund({"order":7})"#);
}

#[test]
fn a_stored_trajectory_is_scored_again_and_the_audit_leaves_its_checks_unprobed() {
    let desk = Desk::new("agents-rescore");
    desk.run(&[], &["--live", "--accept"]).exits(0);
    let folder = desk.run(&[], &[]).exits(0).run_folder();
    let (rescore, asked) =
        (["--from", folder.to_str().unwrap(), "--rescore"], desk.provider.requests());
    desk.run(&[], &rescore).exits(0).says("usage: aside:");
    desk.run(&[("FORBIDDEN", "find")], &rescore).exits(1).says(r#"calls the forbidden "find""#);
    assert_eq!(desk.provider.requests(), asked);

    desk.run(&[], &["--audit"]).exits(0).says("the scorer reads the trajectory");
}

#[test]
fn the_transcript_is_kept_when_the_system_errs_crashes_or_times_out() {
    let desk = Desk::new("agents-errors");
    for (tools, reason) in
        [("break", "the tool broke"), ("crash", "fail"), ("hang", "no result in 2s")]
    {
        let ran = desk.run(&[("TOOLS", tools)], &["--live", "scripted"]);
        ran.exits(1).says(reason).says(r#"calls: [3] find({"order":7})"#);
    }
}
