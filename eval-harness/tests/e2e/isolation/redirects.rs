//! An application that finds its provider and its key in variables.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::{BUILT, acting, assert_outcomes, attempts, write_rows};
use crate::endpoint::provider::{Provider, complete};
use crate::kit::{Project, Ran};

const KEY: &str = "pass-0123456789-secret";

fn replay(project: &Project, provider: &Provider, flags: &[&str]) -> Ran {
    Ran::of(project.evals(flags).env("UPSTREAM", &provider.url))
}

fn live(project: &Project, provider: &Provider, flags: &[&str]) -> std::process::Command {
    let mut command = project.evals(flags);
    command.arg("--live").env("UPSTREAM", &provider.url).env("APP_PASS", KEY);
    command
}

#[test]
fn a_global_client_is_recorded_and_replays_with_no_key() {
    let (provider, proxy) = (Provider::counting(), Provider::counting());
    let project = acting("redirect", "together", &["ask", "move ask", "ask abort"]);
    // The application exits on the refusal, which must not pass for a failure of its own.
    assert_outcomes(&replay(&project, &provider, &["--accept"]), "unknown unknown unknown");

    let mut recording = live(&project, &provider, &["--accept", "--reason=it crashes"]);
    recording.env("HTTP_PROXY", &proxy.url).env_remove("NO_PROXY").env_remove("no_proxy");
    Ran::of(&mut recording).exits(0).says("3 live");
    assert!(provider.requests().iter().all(|request| request.contains(KEY)));
    assert_outcomes(replay(&project, &provider, &[]).exits(0).says("3 replayed"), "pass pass fail");
    for part in ["1", "2"] {
        replay(&project, &provider, &["--shard", &format!("{part}/2"), "--out", part]).exits(0);
    }
    replay(&project, &provider, &["--from", "1", "2"]).exits(0);

    write_rows(&project, "together", &["ask again", "move ask", "ask abort"].map(Into::into));
    assert_outcomes(replay(&project, &provider, &[]).exits(1), "unknown pass fail");
    assert_eq!((provider.requests().len(), proxy.requests().len()), (3, 0));
}

#[test]
fn a_key_that_is_printed_or_saved_is_in_no_file_even_after_a_crash() {
    let provider = Provider::counting();
    let project = acting("redirect-key", "apart", &["ask leak wrong", "leak abort"]);
    let ran = Ran::of(&mut live(&project, &provider, &["--no-capture", "--report=html,junit"]));
    assert_outcomes(ran.says("the key is <redacted>").never_says(KEY), "fail fail");
    for line in attempts(&ran) {
        let kept = line["workspace"]["kept_at"].as_str().unwrap();
        assert_eq!(project.read(&format!("{kept}/config")), "<redacted>");
    }
    Ran::of(project.command("grep").args(["-r", KEY, "."])).exits(1);
}

#[test]
fn each_process_builds_a_fixture_and_one_pays() {
    let provider = Provider::counting();
    let project = acting("redirect-fixture", "apart", &["index", "index", "index ask", "index"]);
    let ran = Ran::of(&mut live(&project, &provider, &["--accept", "--test-threads=4"]));
    let own_costs: Vec<_> =
        attempts(ran.exits(0)).iter().map(|it| it["usage"].is_object()).collect();
    assert_eq!(own_costs, [false, false, true, false]);
    replay(&project, &provider, &["apart::1"]).exits(0);
    assert_eq!(provider.requests().len(), 2);
}

#[test]
fn the_processes_share_the_caps_and_a_stopped_run_resumes() {
    let (open, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = Arc::clone(&most);
    let provider = Provider::new(move |_, stream| {
        seen.fetch_max(open.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        std::thread::sleep(Duration::from_millis(100));
        open.fetch_sub(1, Ordering::SeqCst);
        complete(stream, "hello");
    });
    let project = acting("redirect-caps", "apart", &["ask"; 6]);
    let run = |flags: &[&str]| {
        Ran::of(live(&project, &provider, flags).arg("--test-threads=6").env("CONCURRENT", "1"))
    };
    // Each call costs a dollar.
    run(&["--max-cost=2"]).exits(1).says("stopped").says("reaches --max-cost 2");
    assert_eq!(provider.requests().len(), 2);
    run(&["--resume", "--max-cost=5", "--accept"]).exits(0);
    assert_eq!((provider.requests().len(), most.load(Ordering::SeqCst)), (6, 1));
}

#[test]
fn a_replayed_reply_names_todays_workspace() {
    let own = Arc::new(OnceLock::<Provider>::new());
    let asked = Arc::clone(&own);
    let provider = own.get_or_init(|| {
        Provider::new(move |number, stream| {
            let request = asked.wait().requests().remove(number);
            let (_, body) = request.split_once("\r\n\r\n").unwrap();
            let body: serde_json::Value = serde_json::from_str(body).unwrap();
            complete(stream, body["messages"][0]["content"].as_str().unwrap());
        })
    });
    let project = acting("redirect-workspace", "apart", &["write"]);
    Ran::of(&mut live(&project, provider, &["--accept"])).exits(0);
    assert_outcomes(replay(&project, provider, &[]).exits(0).says("1 replayed"), "pass");
    assert_outcomes(&replay(&project, provider, &["--from", "last", "--rescore"]), "pass");
    replay(&project, provider, &["--audit"]).exits(0).says("reads the workspace");
}

#[test]
fn the_packages_binary_runs_in_the_workspace_with_the_variables() {
    let project = acting("redirect-binary", "apart", &["binary"]);
    let binary = BUILT.root.join("../target/debug/app");
    let mut run = project.evals(&[]);
    run.env("UPSTREAM", "http://127.0.0.1:9/v1");
    assert_outcomes(Ran::of(&mut run).says("cannot run `app`"), "unknown");
    let line = attempts(&Ran::of(run.env("CARGO_BIN_EXE_app", binary))).remove(0);
    let said = "binary in <attempt folder>/workspace at http://127.0.0.1:9/v1 with <redacted>";
    assert_eq!([&line["output"], &line["log"]], [said, "working\n"]);
}

#[test]
fn a_wrong_upstream_is_refused_at_the_start() {
    let project = acting("redirect-wrong", "apart", &["ask"]);
    let ran = Ran::of(project.evals(&[]).env("UPSTREAM", "api.example/v1"));
    ran.exits(2).says("tests/evals.rs:").says("given to `redirect` is no URL");
}
