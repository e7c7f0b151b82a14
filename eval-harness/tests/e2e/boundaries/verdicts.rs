//! Which change a case is given, and what the gate makes of it.

use serde_json::json;

use super::{calling, each};
use crate::kit::{BASELINE, Puppet, Ran, names};

#[test]
fn one_attempt_is_compared_only_with_an_entry_that_never_varied() {
    let puppet = Puppet::new("edge-one-attempt", "a b c d");
    puppet.set(json!({"attempts": 3})).script("a=PF b=PF c=F").accept();
    let ran = puppet.set(json!({"attempts": 1})).script("a=F d=F").run(&[]);
    let report = ran.blocks(&["regression", "loosened", "win"]);
    assert_eq!([&report["regressions"], &report["wins"]], [&names("d"), &names("c")]);
}

#[test]
fn one_accepted_attempt_is_compared_strictly_with_several() {
    let puppet = Puppet::new("edge-more-attempts", "a b c");
    puppet.script("a=F b=F").accept().set(json!({"attempts": 2})).calls();
    let report = puppet.script("b=F c=F").run(&[]).blocks(&["regression", "win"]);
    assert_eq!([&report["regressions"], &report["wins"]], [&names("c"), &names("a")]);
    assert_eq!(report["confirmation_attempts"], 0);
}

#[test]
fn a_proven_gain_is_a_win_and_an_open_one_is_not() {
    let puppet = Puppet::new("edge-gain", "a b");
    puppet.set(json!({"attempts": 5})).script("a=F").accept();
    assert_eq!(puppet.script("").run(&[]).blocks(&["win"])["wins"], names("a"));
    let open = puppet.script("a=PPPPF?").run(&[]).blocks(&["unresolved"]);
    assert_eq!(open["difference"]["cases"], 1);
}

#[test]
fn only_a_case_that_never_passed_is_a_known_failure_and_only_a_mixed_one_is_flaky() {
    let puppet = Puppet::new("edge-known", "a b c d e");
    puppet.set(json!({"attempts": 2})).script("a=F b=F c=PF d=F e=F").accept();
    puppet.patch("d", &json!({"expected": "never"})).script("a=F b=PF c=F d=F e=F?");
    let report = puppet.run(&[]).blocks(&["unresolved", "edited"]);
    assert_eq!([&report["known_failures"], &report["flaky"]], [&names("a"), &names("b")]);
    assert_eq!(report["difference"]["cases"], 3);
}

#[test]
fn rows_with_one_input_move_by_the_ends_of_their_names() {
    let puppet = Puppet::new("edge-moves", "a b");
    puppet.patch("a b", &json!({"input": "same"})).accept();
    let report = puppet.edit(BASELINE, "case set::", "case old::").run(&[]).blocks(&["moved"]);
    assert_eq!(report["moved_from"], json!({"set::a": "old::a", "set::b": "old::b"}));

    // Both entries end in `a`, and one of them in `set::a`.
    puppet.edit(BASELINE, "old::a", "module::set::a").edit(BASELINE, "old::b", "module::old::a");
    let report = puppet.run(&[]).blocks(&["moved"]);
    assert_eq!(
        report["moved_from"],
        json!({"set::a": "module::set::a", "set::b": "module::old::a"})
    );
}

#[test]
fn a_broad_gain_passes_only_if_wins_are_allowed_and_no_scorer_changed() {
    let ids = Puppet::numbered(12);
    let puppet = Puppet::new("edge-broad-gain", &ids);
    puppet.patch(&ids, &json!({"source": "a ticket"}));
    puppet.set(json!({"attempts": 5, "allow_wins": true})).script(&each(&ids, "FP")).accept();
    let shift = puppet.script("").run(&[]).exits(0).report()["shift"].take();
    assert_eq!([&shift["proven"], &shift["cases"]], [&json!(true), &json!(12)]);
    assert!((shift["mean"].as_f64().unwrap() - 0.2).abs() < 1e-9, "{shift}");
    puppet.install(&calling("edge-other-scorer", "").binary()).run(&[]).blocks(&["edited"]);
}

#[test]
fn only_a_run_that_selects_something_misses_the_baseline() {
    let puppet = Puppet::new("edge-no-baseline", "a b");
    puppet.run(&["nothing"]).exits(0);
    puppet.run(&["set::a"]).blocks(&["no_baseline", "added"]);
    puppet.run(&["--exact", "gate"]).exits(1).says("no baseline yet");
}

#[test]
fn a_source_is_required_of_added_cases_alone() {
    let puppet = Puppet::new("edge-source", "a");
    puppet.accept().set(json!({"require_source": true}));
    puppet.script("a=F").run(&[]).blocks(&["regression", "policy_tightened"]);
}

#[test]
fn the_gate_counts_its_reasons_and_names_a_way_out_of_each() {
    let puppet = Puppet::new("edge-way-out", "a b c");
    puppet.patch("a b", &json!({"critical": true})).accept();
    let ran = puppet.script("a=F b=F").run(&[]);
    ran.says("2 critical failures").says("BROKEN: critical failures: 2").says("--accept").exits(1);
    puppet.run(&["--accept", "--reason", "known"]).exits(1);
    puppet.run(&[]).never_says("--accept").blocks(&["critical_failure"]);
    puppet.script("c=?").run(&["set::c"]).never_says("--accept").blocks(&["unresolved"]);
}

#[test]
fn the_last_process_of_a_nextest_run_fails_only_for_what_no_case_shows() {
    let puppet = Puppet::new("edge-gate-line", "a b");
    let nextest = |id: &str| {
        ["set::a", "set::b"].map(|case| {
            let mut command = puppet.evals(&["--exact", case, "--nocapture"]);
            Ran::of(command.env("NEXTEST_RUN_ID", id)).status.unwrap()
        })
    };
    puppet.accept().script("a=F");
    assert_eq!(nextest("regression"), [1, 0]);
    puppet.run(&["--accept", "--reason", "known"]).exits(0);
    puppet.set(json!({"min_pass_rate": 0.9}));
    assert_eq!(nextest("floor"), [0, 1]);
}

#[test]
fn a_case_that_always_passes_is_not_flaky_and_one_that_did_not_run_is_no_known_failure() {
    let puppet = Puppet::new("edge-steady", "a b");
    puppet.set(json!({"attempts": 2})).script("b=F").accept().patch("b", &json!({"ignore": true}));
    let report = puppet.run(&[]).blocks(&["ignored"]);
    assert_eq!([&report["flaky"], &report["known_failures"]], [&names(""), &names("")]);
}
