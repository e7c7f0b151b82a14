//! `baseline_attempts`: measuring the baseline deeply once, and checking it cheaply.

use serde_json::json;

use crate::kit::{BASELINE, Puppet, names};

fn recordings(puppet: &Puppet) -> usize {
    let cases = puppet.path("tests/evals/recordings/default").read_dir().unwrap();
    let files = cases.map(|case| std::fs::read_to_string(case.unwrap().path()).unwrap());
    files.map(|file| file.matches("\"attempt\":").count()).sum()
}

#[test]
fn accepting_tops_entries_up_live_at_a_stated_cost_and_keeps_no_recordings_of_that() {
    let puppet = Puppet::new("top-up", "a b");
    puppet.set(json!({"baseline_attempts": 20, "prompt": "one"})).script("b=FPF");
    puppet.run(&["--live"]).says("--accept --live").exits(1);
    let refused = puppet.run(&["--accept", "--from", "last"]);
    refused.exits(1).says("38 more attempts").says("$0.38").says("--accept --from last --live");
    assert!(!puppet.path(BASELINE).exists());

    let ran = puppet.run(&["--accept", "--from", "last", "--live"]);
    let report = ran.exits(0).says("making 38 more attempts").says("(1/2)").report();
    assert_eq!([&report["top_up_attempts"], &report["confirmation_attempts"]], [38, 0]);
    assert_eq!(
        [&report["usage"]["input_tokens"], &report["top_up_usage"]["input_tokens"]],
        [20, 380]
    );
    let entry = puppet.entry("b");
    assert_eq!([&entry["passes"], &entry["attempts"], &entry["declared"]], [1, 20, 1]);
    assert_eq!(recordings(&puppet), 2);

    puppet.calls();
    puppet.run(&[]).exits(0);
    assert_eq!(puppet.calls(), ["a 0", "b 0"]);
    // An edit that changes no replayed verdict costs no new measurement.
    puppet.patch("a", &json!({"expected": "ye"})).accept();
    assert_eq!(puppet.entry("a")["attempts"], 20);
    let shallower = puppet.set(json!({"baseline_attempts": 5})).run(&[]);
    shallower.says("rests on 20 attempts, and would rest on 5").blocks(&["loosened"]);
}

#[test]
fn top_ups_stop_at_the_cap_on_cost_and_are_resumed() {
    let puppet = Puppet::new("top-up-resumed", "a b");
    puppet.set(json!({"baseline_attempts": 10, "prompt": "one"}));
    let stopped = puppet.run(&["--live", "--accept", "--max-cost", "0.075", "--test-threads", "1"]);
    stopped.exits(1).says("--resume");
    assert!(!puppet.path(BASELINE).exists());
    let report =
        puppet.run(&["--live", "--accept", "--resume"]).says("making 12 more").exits(0).report();
    assert_eq!((&report["top_up_attempts"], recordings(&puppet)), (&json!(18), 2));
}

#[test]
fn a_refused_accept_keeps_the_committed_recordings_and_the_top_ups_that_it_paid_for() {
    let puppet = Puppet::new("top-up-refused", "a b");
    puppet.set(json!({"attempts": 3, "prompt": "one"})).run(&["--live", "--accept"]).exits(0);
    puppet.set(json!({"attempts": 1, "baseline_attempts": 6, "prompt": "two"}));
    let accept = ["--live", "--accept", "--reason=deeper", "--test-threads=1"];
    puppet.run(&[&accept[..], &["--max-cost=0.075"]].concat()).exits(1);
    assert_eq!(recordings(&puppet), 6 + 8);

    puppet.set(json!({"attempts": 3, "baseline_attempts": null, "prompt": "one"}));
    puppet.run(&[]).exits(0);

    // All of `a` is paid for, and accepting it alone leaves only its first attempts.
    puppet.set(json!({"attempts": 1, "baseline_attempts": 6, "prompt": "two"}));
    puppet.run(&[&accept[..], &["--max-cost=0", "set::a"]].concat()).exits(0);
    assert_eq!(recordings(&puppet), 2 + 5);
}

#[test]
fn a_critical_case_that_fails_a_top_up_is_refused_and_shown() {
    let puppet = Puppet::new("top-up-critical", "a b");
    puppet.set(json!({"baseline_attempts": 5})).patch("b", &json!({"critical": true}));
    let refused = puppet.script("b=PPFP").run(&["--accept", "--reason", "x"]);
    refused.exits(1).says("the baseline is unchanged: critical failure").says("now: no");
    assert!(!puppet.path(BASELINE).exists());
}

#[test]
fn a_deeper_baseline_blocks_until_it_is_measured_and_then_sees_a_fall_to_half() {
    let puppet = Puppet::new("deepening", "a b c");
    puppet.accept().set(json!({"baseline_attempts": 20})).run(&[]).blocks(&["tightened"]);
    let report =
        puppet.accept().script(&format!("b={}", "PF".repeat(30))).run(&[]).blocks(&["regression"]);
    assert_eq!((&report["regressions"], &report["attempts"]["pass"]), (&names("b"), &json!(3)));
    assert_eq!(puppet.calls().iter().filter(|call| call.starts_with("a ")).count(), 2);
}

#[test]
fn a_run_that_passes_live_passes_in_replay_and_a_merge_is_finished_by_resuming() {
    let ids = Puppet::numbered(12);
    let each = |script: &str| -> String {
        ids.split_whitespace().map(|id| format!("{id}={script} ")).collect()
    };
    let puppet = Puppet::new("merge-further", &ids);
    puppet.set(json!({"baseline_attempts": 10, "prompt": "one"})).script(&each("PPPFFFF"));
    puppet.run(&["--live", "--accept"]).exits(0);

    // Every first attempt fails, which only further attempts of the whole suite can explain.
    puppet.set(json!({"prompt": "two"})).script(&each("FPPF"));
    let shards = || {
        for shard in ["1", "2"] {
            puppet.run(&["--live", &format!("--shard={shard}/2"), "--out", shard]).exits(0);
        }
        puppet.run(&["--from", "1", "2", "--out", "merged"])
    };
    shards().says("--resume").blocks(&["unresolved"]);
    let live = puppet.run(&["--resume", "--from", "merged", "--live"]).exits(0).report();
    let replayed = puppet.run(&[]).exits(0).report();
    assert_eq!(replayed["confirmation_attempts"], live["confirmation_attempts"]);
    shards().blocks(&["unresolved"]);
    assert_eq!(puppet.run(&["--resume", "--from", "merged"]).exits(0).report()["live_calls"], 0);
}

#[test]
fn accepting_in_parts_does_not_hide_a_broad_drop() {
    // Too few for their first attempts to prove it.
    let ids = Puppet::numbered(12);
    // Each case fails `failures` of every five attempts, and not all at the same one.
    let scripts = |failures: usize| -> String {
        let step = |at: usize| if at % 5 < failures { 'F' } else { 'P' };
        let script = |(nth, id)| format!("{id}={} ", String::from_iter((nth..nth + 60).map(step)));
        ids.split_whitespace().enumerate().map(script).collect()
    };
    let puppet = Puppet::new("drop-in-parts", &ids);
    puppet.set(json!({"baseline_attempts": 20, "prompt": "one"})).script(&scripts(1));
    puppet.run(&["--live", "--accept"]).exits(0);
    puppet.set(json!({"prompt": "two"})).script(&scripts(2));
    puppet.run(&["--live"]).blocks(&["broad_drop"]);
    for shard in ["1/2", "2/2"] {
        puppet
            .run(&["--accept", "--shard", shard])
            .exits(0)
            .says("run the whole suite with --live");
    }
    puppet.run(&[]).blocks(&["broad_drop"]);
}

#[test]
fn a_run_under_other_labels_neither_passes_nor_is_topped_up() {
    let puppet = Puppet::new("other-labels", "a b");
    puppet.set(json!({"model": "a", "prompt": "one"})).run(&["--live", "--accept"]).exits(0);
    puppet.set(json!({"model": "b"})).run(&["--from", "last"]).blocks(&["stale"]);
    puppet.run(&["--from", "last", "--rescore"]).blocks(&["stale"]);

    puppet.set(json!({"model": "a", "baseline_attempts": 5})).run(&["--out=of-a"]).exits(1);
    puppet.set(json!({"model": "b"})).script("a=F b=F").calls();
    let accept = ["--from=of-a", "--live", "--accept"];
    puppet.run(&accept).exits(1).says("other labels");
    assert_eq!(puppet.calls(), [""; 0]);
    puppet.set(json!({"model": "a"})).script("").run(&accept).exits(0);
    assert_eq!(puppet.entry("a")["passes"], 5);
}
