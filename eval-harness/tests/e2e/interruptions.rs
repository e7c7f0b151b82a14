//! Signals, crashes, a full disk and a second run: nothing is lost, and nothing passes by them.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::kit::{BASELINE, Puppet, Ran};
use crate::stored_runs::timeless;

/// Starts a run, one attempt at a time, and returns once the case `c` has begun to hang.
fn hang_at_c(puppet: &Puppet, flags: &[&str]) -> Child {
    puppet.calls();
    let child = puppet.evals(flags).arg("--test-threads=1").stdout(Stdio::piped()).spawn().unwrap();
    let started = Instant::now();
    while !puppet.read("calls.log").contains("c 0") {
        assert!(started.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(2));
    }
    child
}

#[test]
fn after_a_signal_resuming_runs_only_what_is_unresolved() {
    for signal in ["-INT", "-TERM", "-KILL"] {
        let puppet = Puppet::new("signal", "a b c d");
        let baseline = puppet.accept().script("a=F b=? c=T").read(BASELINE);
        let child = hang_at_c(&puppet, &["--accept", "--reason", "x"]);
        Ran::of(puppet.command("kill").args([signal, &child.id().to_string()])).exits(0);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), (signal != "-KILL").then_some(1));
        assert_eq!(
            String::from_utf8_lossy(&output.stdout).contains("-- --resume"),
            signal != "-KILL"
        );

        puppet.run(&["--accept", "--reason", "x", "--from", "last"]).exits(1).says("interrupted");
        assert_eq!(puppet.read(BASELINE), baseline);
        puppet.script("").calls();
        puppet.run(&["--resume"]).blocks(&["regression"]);
        assert_eq!(puppet.calls(), ["b 0", "c 0", "d 0"]);
        puppet.run(&["--resume"]).blocks(&["regression"]);
        assert_eq!(puppet.calls().len(), 0);
    }
}

#[test]
fn an_abort_or_an_exit_in_users_code_is_no_pass_and_keeps_what_had_ended() {
    for (script, status) in [("c=A", None), ("c=X", Some(1))] {
        let puppet = Puppet::new("abort", "a b c d");
        assert_eq!(puppet.accept().script(script).run(&["--test-threads=1"]).status, status);
        puppet.script("").calls();
        puppet.run(&["--resume"]).exits(0);
        assert_eq!(puppet.calls(), ["c 0", "d 0"]);
    }
}

#[test]
fn resuming_refuses_when_the_data_the_policy_or_the_labels_changed() {
    let puppet = Puppet::new("resume-refused", "a b");
    puppet.run(&["--resume"]).exits(2).says("there is no last run");
    puppet.script("b=?").run(&[]).exits(1);
    for (setting, value) in
        [("min_pass_rate", 0.5), ("timeout_ms", 9000.0), ("model", 2.0), ("attempts", 2.0)]
    {
        puppet.set(json!({setting: value})).run(&["--resume"]).exits(2);
        puppet.set(json!({setting: null}));
    }
    puppet.run(&["--resume", "--fresh"]).exits(2);
    puppet.patch("b", &json!({"expected": "y"})).run(&["--resume"]).exits(2);
    puppet.rows("a b").script("").run(&["--resume", "--accept"]).exits(0);
}

#[test]
fn two_runs_at_once_keep_apart() {
    let puppet = Puppet::new("two-at-once", "a b c");
    puppet.accept().script("c=T");
    let mut hung = hang_at_c(&puppet, &["--out", "out"]);
    puppet.script("").run(&["--out", "out"]).exits(2).says("another run is using this folder");
    puppet.run(&["--resume"]).exits(2).says("another run is using this folder");
    puppet.run(&[]).exits(0);
    hung.kill().unwrap();
    hung.wait().unwrap();
    puppet.run(&["--resume", "--out", "out"]).exits(0);
}

#[test]
fn fifty_kills_leave_the_old_or_the_new_baseline_and_resume_to_the_same_report() {
    let puppet = Puppet::new("kills", &Puppet::numbered(50));
    puppet.set(json!({"attempts": 2})).script("c03=F").accept().script("c10=F c20=PF");
    let old = puppet.read(BASELINE);
    let unbroken = timeless(puppet.run(&[]).exits(1).report());
    let accept = ["--accept", "--reason", "why", "--out", "out"];
    let started = Instant::now();
    puppet.run(&accept).exits(0);
    let (duration, new) = (started.elapsed(), puppet.read(BASELINE));

    for moment in 0..50 {
        puppet.write(BASELINE, &old);
        std::fs::remove_dir_all(puppet.path("out")).unwrap();
        let mut child = puppet.evals(&accept).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(duration * moment / 45);
        child.kill().unwrap();
        child.wait().unwrap();
        let left = puppet.read(BASELINE);
        assert!(left == old || left == new, "{left}");

        puppet.write(BASELINE, &old);
        let has_begun =
            std::fs::read(puppet.path("out/run.jsonl")).is_ok_and(|record| record.contains(&b'\n'));
        let resumed =
            puppet.run(if has_begun { &["--resume", "--out", "out"] } else { &["--out", "out"] });
        assert_eq!(timeless(resumed.exits(1).report()), unbroken, "kill {moment}");
    }
}

#[test]
fn a_write_that_finds_no_room_is_a_clear_error_and_leaves_the_old_files_whole() {
    let puppet = Puppet::new("no-room", &Puppet::numbered(50));
    puppet.script("c00=F").accept().script("").run(&[]).exits(1);
    let files = || {
        (
            puppet.read(BASELINE),
            puppet.read("tests/evals/outputs.jsonl"),
            std::fs::read_dir(puppet.path("tests/evals")).unwrap().count(),
        )
    };
    let before = files();
    // A limit on file size fails a write part of the way through, as a full disk does.
    let limited = |flags: &str| {
        let script = format!("trap '' XFSZ; ulimit -f 6; exec \"$0\" {flags}");
        Ran::of(puppet.command("sh").args(["-c", &script]).arg(puppet.binary()))
    };
    limited("--accept --from last").exits(2).says("baseline.json: cannot write it");
    limited("--accept").exits(2).says("run.jsonl: cannot write it");
    assert_eq!(files(), before);
    puppet.run(&["--resume"]).blocks(&["win"]);
}

#[test]
#[ignore = "writes 3 GB, and needs GNU time"]
fn twenty_thousand_outputs_of_150_kb_fit_in_300_mb() {
    let ids = Puppet::numbered(20_000);
    let puppet = Puppet::with_source("large-outputs", &ids);
    puppet.script(&ids.replace(' ', "=L "));
    puppet.build_with(&["--release"]);
    for flags in [&["--accept", "--out", "out"][..], &["--from", "out", "--report", "html,junit"]] {
        let ran = Ran::of(
            puppet.command("/usr/bin/time").args(["-f", "%M"]).arg(puppet.binary()).args(flags),
        );
        let kilobytes: u32 = ran.exits(0).stderr.trim().parse().unwrap();
        println!("{flags:?}: {kilobytes} KB");
        assert!(kilobytes < 300_000);
    }
    std::fs::remove_dir_all(&puppet.root).unwrap();
}

#[test]
fn a_crash_names_the_case_in_flight() {
    let puppet = Puppet::new("crash-named", "a b c");
    puppet.accept();
    for (script, status) in [("b=A", None), ("b=O", None), ("b=X", Some(1))] {
        let ran = puppet.script(script).run(&["--test-threads=1"]);
        assert_eq!(ran.says("with these cases in flight: set::b\n").status, status);
    }
}

#[test]
fn a_case_that_changes_directory_moves_no_report() {
    let puppet = Puppet::new("changed-directory", "a");
    puppet.script("a=C").write("src/lib.rs", "").run(&["--accept", "--out", "out"]).exits(0);
    assert!(puppet.read("out/report.json").contains("\"gate\": \"pass\""));
    assert!(!puppet.path("src/out").exists());
}

#[test]
fn two_accepts_at_once_wait_for_each_other() {
    let puppet = Puppet::new("two-accepts", "a b c");
    let mut first = hang_at_c(puppet.script("c=T"), &["--accept", "--out", "out"]);
    let mut second = puppet.script("").evals(&["--accept", "--out", "out"]);
    let mut second = second.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = String::new();
    BufReader::new(second.stderr.take().unwrap()).read_line(&mut said).unwrap();
    assert_eq!(said, "waiting for another --accept to end\n");
    first.kill().unwrap();
    first.wait().unwrap();
    assert_eq!(second.wait().unwrap().code(), Some(0));
    puppet.run(&[]).exits(0);
}
