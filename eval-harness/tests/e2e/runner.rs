//! Behaving as `cargo test` does.

use std::io::Read;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::kit::{Project, Puppet, Ran};

#[test]
fn filters_skip_exact_and_tags_select_as_expected() {
    let puppet = Puppet::new("filters", "ab abc b c");
    puppet.patch("b c", &json!({"tags": ["late"]})).accept();
    for (flags, ran) in [
        (&["::ab", "::c"][..], &["ab 0", "abc 0", "c 0"][..]),
        (&["--exact", "set::ab", "set::b"], &["ab 0", "b 0"]),
        (&["--skip", "ab", "--skip", "::c"], &["b 0"]),
        (&["--tag", "late", "--skip", "gate"], &["b 0", "c 0"]),
        (&["--shard", "2/2"], &["abc 0", "c 0"]),
    ] {
        let partial = puppet.run(flags);
        partial.exits(0).says("test gate").says("the rules for the whole suite were not applied");
        assert_eq!(
            partial.says(&format!("{} filtered out", 4 - ran.len())).report()["partial"],
            true
        );
        assert_eq!(puppet.calls(), ran);
    }
    puppet.run(&["--tag", "lat"]).exits(2).says("no case has the tag `lat`");
    for wrong in [
        &["--shard", "0/2"][..],
        &["--shard", "3/2"],
        &["--acept"],
        &["--test-threads", "0"],
        &["--rescore"],
    ] {
        puppet.run(wrong).exits(2);
    }
}

#[test]
fn a_filter_that_matches_nothing_passes_and_is_not_the_last_run() {
    let puppet = Puppet::new("no-match", "a b");
    puppet.run(&["some_unit_test"]).exits(0);
    puppet.run(&[]).exits(1);
    puppet.run(&["some_unit_test", "--accept"]).exits(0);
    assert!(!puppet.path("tests").exists());
    puppet.run(&["--accept", "--from", "last"]).exits(0).says("2 added");
}

#[test]
fn every_listed_name_runs_exactly_its_case_however_odd_its_id() {
    let puppet = Puppet::new("odd-ids", "a b c d e");
    let long = "x".repeat(300);
    for (old, id) in
        [("a", long.as_str()), ("b", "../up/and/out"), ("c", "two\nlines"), ("d", "--e")]
    {
        puppet.patch(old, &json!({"id": id}));
    }
    let listed = puppet.accept().run(&["--list", "--format", "terse"]);
    let names: Vec<_> =
        listed.exits(0).stdout.lines().map(|line| line.strip_suffix(": test").unwrap()).collect();
    assert_eq!((names.len(), names[5], puppet.calls().len()), (6, "gate", 0));
    let mut calls = Vec::new();
    for name in &names[..5] {
        assert!(name.len() < 120, "{name}");
        puppet.run(&["--exact", name, "--nocapture"]).exits(0);
        calls.push(puppet.calls().concat());
    }
    calls.sort();
    assert_eq!(calls, ["a 0", "b 0", "c 0", "d 0", "e 0"]);
    assert_eq!(puppet.run(&["--list", "--ignored"]).exits(0).stdout, "");
}

#[test]
fn json_and_terse_formats_are_libtests() {
    let puppet = Puppet::new("formats", "a b c d");
    puppet.script("c=F").accept().script("b=F c=F");
    let json = puppet.run(&["-Z", "unstable-options", "--format", "json", "--skip", "::d"]);
    let events: Vec<Value> =
        json.exits(1).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let ended: Vec<_> = events
        .iter()
        .filter(|event| event["event"] != "started")
        .map(|event| &event["event"])
        .collect();
    assert_eq!(ended, ["ok", "failed", "ignored", "failed", "failed"]);
    assert_eq!(events.last().unwrap()["filtered_out"], 1);
    assert!(json.stderr.contains("regression: set::b"));
    puppet.run(&["-q"]).exits(1).says("running 5 tests\n.Fi.F\n");
}

#[test]
fn colour_follows_the_flag_and_the_usual_variables() {
    let puppet = Puppet::new("colour", "a");
    puppet.accept();
    let coloured = |flags: &[&str], variables: &[(&str, &str)]| {
        let ran = Ran::of(
            puppet
                .evals(flags)
                .env_remove("NO_COLOR")
                .env_remove("CLICOLOR_FORCE")
                .envs(variables.to_vec()),
        );
        ran.stdout
            .lines()
            .filter(|line| line.contains("ok") || line.contains("gate:"))
            .map(|line| line.contains('\u{1b}'))
            .collect::<Vec<_>>()
    };
    assert_eq!(coloured(&[], &[]), [false; 4]);
    assert_eq!(coloured(&["--color", "always"], &[("NO_COLOR", "1")]), [true; 4]);
    assert_eq!(coloured(&[], &[("CLICOLOR_FORCE", "1")]), [true; 4]);
    assert_eq!(coloured(&["--color", "never"], &[("CLICOLOR_FORCE", "1")]), [false; 4]);
}

#[test]
fn a_closed_pipe_changes_neither_the_status_nor_the_files() {
    let puppet = Puppet::new("closed-pipe", &Puppet::numbered(2000));
    puppet.accept();
    for (script, flags, status) in
        [("", "--out=out", 0), ("c999=F", "--out=out", 1), ("", "--list", 0)]
    {
        let mut child = puppet
            .script(script)
            .evals(&[flags])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 1]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), &*String::from_utf8_lossy(&output.stderr)),
            (Some(status), "")
        );
    }
    assert!(puppet.read("out/report.json").contains("set::c999"));
}

#[test]
fn a_panic_is_one_tidy_message_and_logs_show_only_when_they_matter() {
    let puppet = Puppet::new("tidy", "a b");
    puppet.accept().script("b=!");
    let ran = Ran::of(puppet.evals(&[]).env("RUST_BACKTRACE", "1"));
    ran.says("reason: panicked at tests/evals.rs:")
        .says("log of b")
        .never_says("log of a")
        .blocks(&["regression"]);
    assert_eq!((ran.stdout.matches("the system broke").count(), &*ran.stderr), (1, ""));
    assert!(puppet.run(&["--no-capture"]).stderr.contains("[set::a] log of a"));
    puppet.run(&["--show-output"]).says("log of a");
}

const WAITING: &str = r#"
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use eval_harness::prelude::*;

static IN_FLIGHT: AtomicUsize = AtomicUsize::new(0);
static MOST: AtomicUsize = AtomicUsize::new(0);

#[eval_case(attempts = 48)]
async fn waits(attempt: &Attempt) {
    MOST.fetch_max(IN_FLIGHT.fetch_add(1, SeqCst) + 1, SeqCst);
    let wanted: usize = std::env::var("WANTED").unwrap().parse().unwrap();
    loop {
        tokio::spawn(tokio::time::sleep(Duration::from_millis(2))).await.unwrap();
        if MOST.load(SeqCst) >= wanted { break }
    }
    IN_FLIGHT.fetch_sub(1, SeqCst);
    attempt.metric("most", MOST.load(SeqCst) as f64);
}

#[eval_case(timeout = "200ms")]
async fn hang_awaiting() { std::future::pending::<()>().await }

#[eval_case(timeout = "200ms", attempts = 8)]
async fn hang_blocking_its_thread() { loop { std::thread::park() } }

#[eval_case(timeout = "200ms", attempts = 3)]
fn hang_sync() { loop { std::thread::sleep(Duration::from_secs(1)) } }

golden_set! {
    name: hang_in_scorer,
    rows: [{ id: "row", input: "x", expected: "x" }],
    timeout: "200ms",
    system: |row| row.input.clone(),
    scorer: |_, _| -> bool { loop { std::thread::park() } },
}

fn main() {
    let _ = eval_harness::suite!(expected_cases = 5).run();
}
"#;

#[test]
fn async_attempts_overlap_as_far_as_asked_and_hung_ones_hold_up_nobody() {
    let project = Project::new("waiting", WAITING);
    project.build();
    let run = |flags: &[&str], wanted: &str, threads: &str| {
        Ran::of(project.evals(flags).env("WANTED", wanted).env("RUST_TEST_THREADS", threads))
            .exits(1)
            .report()
    };
    assert_eq!(run(&["waits"], "48", "")["metrics"]["most"], 48.0);
    assert_eq!(run(&["waits"], "3", "3")["metrics"]["most"], 3.0);
    assert_eq!(run(&["waits", "--test-threads=5"], "5", "3")["metrics"]["most"], 5.0);
    for threads in ["", "2"] {
        let attempts = &run(&[], "1", threads)["attempts"];
        assert_eq!([&attempts["pass"], &attempts["timeout"], &attempts["unknown"]], [48, 12, 1]);
    }
}

#[test]
fn a_key_from_the_environment_reaches_no_file_and_no_screen_even_without_a_model_call() {
    const KEY: &str = "sk-made-up-0123456789abcdef";
    let puppet = Puppet::new("key-leak", "a b");
    let mut run = puppet.script("a=K b=k").evals(&[
        "--accept",
        "--reason=why",
        "--no-capture",
        "--report=html,junit",
    ]);
    Ran::of(run.env("SOME_API_KEY", KEY).env("RUST_BACKTRACE", "1"))
        .exits(0)
        .says("a case panicked")
        .never_says(KEY);
    assert!(puppet.read("tests/evals/outputs.jsonl").contains("<redacted>"));
    Ran::of(puppet.command("grep").args(["-rl", KEY, "tests", "target/evals"])).exits(1);
}
