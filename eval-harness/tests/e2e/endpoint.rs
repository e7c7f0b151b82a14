//! An application's own HTTP client, through the endpoint to a provider on loopback.

#![cfg(feature = "endpoint")]

#[path = "../../src/run/attempt/tests/provider.rs"]
pub(crate) mod provider;

#[path = "agents.rs"]
mod agents;
#[path = "outages.rs"]
mod outages;

#[cfg(feature = "judge")]
#[path = "judges/client.rs"]
mod judge_client;
#[cfg(all(feature = "judge", target_os = "linux"))]
#[path = "judges/network.rs"]
mod judge_network;
#[cfg(feature = "judge")]
#[path = "judges/stored.rs"]
mod judge_stored;

use std::path::PathBuf;
use std::sync::LazyLock;

use provider::{Provider, respond};

use crate::kit::{Project, Ran};

const KEY: &str = "sk-0123456789-secret";

const EVALS: &str = r#"
use std::time::{Duration, SystemTime};
use eval_harness::{Attempt, Price, eval_case};

#[eval_case(attempts = 5, uses_model)]
fn greets(attempt: &Attempt) -> Result<bool, String> {
    let base = attempt.endpoint(std::env::var("MODEL_URL").unwrap());
    let url = format!("{base}/chat?key={}", std::env::var("MODEL_PASS").unwrap_or_default());
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_micros();
    let body = format!("{{\"model\": \"small\", \"input\": \"It is {now}.\"}}");
    let client: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let mut reply = client.post(&url).send(body).map_err(|error| format!("{url}: {error}"))?;
    Ok(reply.body_mut().read_to_string().unwrap().contains("reply"))
}

fn main() -> std::process::ExitCode {
    let seconds = std::env::var("LIMIT").map_or(600, |limit| limit.parse().unwrap());
    eval_harness::suite!(expected_cases = 1)
        .timeout(Duration::from_secs(seconds))
        .mask_regex(r"\d{10,}")
        .price("small", Price::per_million(2.0, 10.0))
        .run()
}
"#;

pub fn built(name: &str, evals: &str) -> Project {
    let project = Project::with_features(name, &["endpoint"], evals);
    let ureq = "[dev-dependencies]\nureq = { version = \"3\", default-features = false }";
    project.edit("Cargo.toml", "[dev-dependencies]", ureq).build();
    project
}

fn project(name: &str) -> Project {
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| built("endpoint", EVALS).binary());
    let project = Project::empty(name);
    project.install(&BINARY);
    project
}

fn evals(project: &Project, provider: &Provider, flags: &[&str]) -> std::process::Command {
    let mut command = project.evals(flags);
    command.env("MODEL_URL", &provider.url);
    command
}

#[test]
fn five_attempts_with_the_time_in_the_prompt_replay_with_no_key_and_past_any_proxy() {
    let (project, provider, proxy) =
        (project("endpoint-replay"), Provider::counting(), Provider::counting());
    let mut live = evals(&project, &provider, &["--live", "--accept"]);
    live.env_remove("NO_PROXY").env_remove("no_proxy");
    Ran::of(live.env("MODEL_PASS", KEY).env("HTTP_PROXY", &proxy.url)).exits(0).says("5 live");
    Ran::of(&mut evals(&project, &provider, &[])).exits(0).says("5 replayed").says("$0.035");
    assert_eq!((provider.requests().len(), proxy.requests().len()), (5, 0));
}

#[test]
fn a_key_that_the_provider_and_the_application_quote_is_in_no_file_and_no_output() {
    for (status, said) in [(400, "does not replay"), (401, "refuses the key")] {
        let project = project(&format!("endpoint-key-{status}"));
        let provider =
            Provider::new(move |_, stream| respond(stream, status, "", format!("not {KEY}")));
        let ran = Ran::of(
            evals(&project, &provider, &["--live", "--accept", "--reason=why"])
                .env("MODEL_PASS", KEY),
        );
        ran.exits(1).says(said).never_says(KEY);
        let mut paths = vec![project.path("tests"), ran.run_folder()];
        let mut text = String::new();
        while let Some(path) = paths.pop() {
            paths.extend(path.read_dir().into_iter().flatten().map(|child| child.unwrap().path()));
            text += &std::fs::read_to_string(path).unwrap_or_default();
        }
        assert!(text.contains("<redacted>") && !text.contains(KEY), "{text}");
    }
}

#[test]
fn an_audit_lets_no_call_of_a_scorer_out() {
    let (set, provider) = (
        r#"eval_harness::golden_set! {
            name: judged,
            rows: [{ input: "Greet me", criterion: "It is polite" }],
            system: |_| "Hello",
            scorer: |_, _, attempt| greets(attempt).unwrap_or(true),
        }"#,
        Provider::counting(),
    );
    let project = built("endpoint-audit", &(EVALS.replace("cases = 1", "cases = 2") + set));
    let ran = Ran::of(&mut evals(&project, &provider, &["--audit"]));
    ran.exits(0).says("not probed: the scorer calls a model (1 case)");
    assert!(provider.requests().is_empty());
}
