//! Crashes, timeouts and kills.

use std::path::Path;
use std::process::{Command, Stdio};

use super::{BUILT, acting, assert_outcomes, attempts, eventually, write_rows};
use crate::endpoint::provider::Provider;
use crate::kit::{Project, Ran};

/// The processes and working directories that the hanging cases noted.
fn noted(project: &Project) -> Vec<(Vec<String>, String)> {
    let lines = std::fs::read_to_string(project.path("pids")).unwrap_or_default();
    let read = |line: &str| {
        let words: Vec<_> = line.splitn(5, ' ').map(str::to_owned).collect();
        (words[..4].to_vec(), words[4].clone())
    };
    lines.lines().map(read).collect()
}

fn is_running(pid: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

#[track_caller]
fn assert_nothing_is_left(project: &Project) {
    assert!(!noted(project).is_empty());
    for (pids, folder) in noted(project) {
        eventually("the processes ended", || !pids.iter().any(|pid| is_running(pid)));
        let is_workspace = folder.ends_with("workspace");
        eventually("the workspace went", || !is_workspace || !Path::new(&folder).exists());
    }
}

#[test]
fn a_crash_is_its_own_failure_and_what_it_printed_is_its_log() {
    let scripts = ["print abort", "exit", "move print", "kill", "abort-in-scorer", "fine"];
    let project = acting("isolated-crashes", "apart", &scripts);
    let ran = project.run(&[]);
    assert_outcomes(ran.exits(1), "fail fail pass unknown unknown pass");
    ran.says("SIGABRT").says("exited early").says("was killed").never_says("\x1b[31m");
    let lines = attempts(&ran);
    assert_eq!([&lines[0]["log"], &lines[2]["log"]], ["first\nsecond\nthird\n"; 2]);
    project.run(&["--no-capture", "apart::2"]).says("[apart::2] first\n[apart::2] second\n");
    assert_outcomes(&project.run(&["--from", "last", "--rescore"]), "pass");
}

#[test]
fn a_process_that_never_reaches_its_case_is_unknown() {
    let project = acting("isolated-trouble", "apart", &["fine"]);
    let ran = Ran::of(project.evals(&["--accept"]).env("BROKEN_MAIN", "1"));
    assert_outcomes(ran.exits(1).says("before it ran the suite").says("no licence"), "unknown");
    let ran = Ran::of(project.evals(&["--accept"]).env("TMPDIR", project.path("nowhere")));
    assert_outcomes(ran.exits(1).says("cannot run it in a process of its own"), "unknown");
    assert_outcomes(project.run(&["--resume", "--accept"]).exits(0), "pass");
}

#[test]
fn a_timeout_ends_all_descendants() {
    for (set, scripts, outcomes) in [
        ("apart", &["print hang", "hang-in-command"][..], "timeout timeout"),
        ("together", &["hang-in-command", "fine"], "timeout pass"),
    ] {
        let project = acting(&format!("isolated-timeout-{set}"), set, scripts);
        let ran = Ran::of(project.evals(&["--test-threads=2"]).env("LIMIT", "5"));
        assert_outcomes(&ran, outcomes);
        assert_nothing_is_left(&project);
    }
}

#[test]
fn a_signal_to_the_run_leaves_no_process_and_loses_no_reply() {
    for signal in ["INT", "KILL"] {
        let provider = Provider::counting();
        let scripts = ["ask hang", "ask hang-in-command"];
        let project = acting(&format!("isolated-{signal}"), "apart", &scripts);
        let mut live = project.evals(&["--live", "--test-threads=2"]);
        live.env("UPSTREAM", &provider.url).env("APP_PASS", "sk-0123456789-secret");
        let mut run = live.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually("both cases hung", || noted(&project).len() == 2);
        let script = format!("kill -s {signal} {}", run.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
        assert!(!run.wait().unwrap().success());
        assert_nothing_is_left(&project);

        let replay = Ran::of(project.evals(&[]).env("UPSTREAM", &provider.url).env("LIMIT", "5"));
        assert_outcomes(replay.says("2 replayed"), "timeout timeout");
        assert_eq!(provider.requests().len(), 2);
    }
}

#[test]
fn serial_attempts_never_overlap() {
    let project = acting("serial", "together", &["alone"; 6]);
    assert_outcomes(&project.run(&["--test-threads=6"]), &["pass"; 6].join(" "));
    // The same rows do clash where they are not serial.
    let project = acting("not-serial", "apart", &[&*["alone"; 40].join(" "); 6]);
    project.run(&["--test-threads=6"]).says("File exists");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_runs_isolated_and_serial_cases_and_the_packages_binary() {
    let provider = Provider::counting();
    let nextest = |variables: &[(&str, &str)]| {
        let mut command = BUILT.command(env!("CARGO"));
        command.args(["nextest", "run", "--test", "evals", "--no-fail-fast", "-j4"]);
        Ran::of(command.env("UPSTREAM", &provider.url).envs(variables.to_vec()))
    };
    write_rows(&BUILT, "together", &["alone ask", "alone", "alone binary"].map(Into::into));
    nextest(&[("EVAL_ACCEPT", "1"), ("EVAL_LIVE", "1"), ("APP_PASS", "key")]).exits(0);
    nextest(&[]).exits(0).says("4 passed");
    write_rows(&BUILT, "together", &["alone ask", "abort", "alone binary"].map(Into::into));
    nextest(&[]).exits(100).says("3 passed, 1 failed").says("SIGABRT");
    assert_eq!(provider.requests().len(), 1);
}
