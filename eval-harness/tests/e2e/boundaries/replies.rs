//! Several attempts on recorded replies. `prompts` has a letter for each attempt's call.

use serde_json::json;

use super::{calling, tally};
use crate::kit::{Puppet, names};

/// Five attempts a case, accepted on the prompts `aaaaa`.
fn recorded(name: &str, ids: &str, scripts: &str) -> Puppet {
    let puppet = calling(name, ids);
    puppet.set(json!({"attempts": 5, "prompts": "aaaaa"})).script(scripts);
    puppet.run(&["--live", "--accept"]).exits(0);
    puppet
}

#[test]
fn on_the_accepted_replies_one_attempt_decides() {
    let puppet = recorded("edge-replay", "a b c d", "a=FP b=FP c=FP d=FP");
    let ran = puppet.script("a=FP b=FFP c=P d=PFP").run(&[]);
    let report = ran.blocks(&["regression", "win"]);
    assert_eq!([&report["regressions"], &report["wins"]], [&names("b d"), &names("c")]);
    assert_eq!((&report["shift"], &report["replayed_calls"]), (&json!(null), &json!(20)));
}

#[test]
fn among_new_replies_only_those_that_were_accepted_are_strict() {
    let puppet = recorded("edge-some-new", "a b c d", "b=FP c=PPPPF");
    puppet.set(json!({"prompts": "aaaab"})).script("a=FP d=PPPPF");
    let report = puppet.run(&["--live"]).blocks(&["regression", "win"]);
    assert_eq!([&report["regressions"], &report["wins"]], [&names("a"), &names("b")]);
    assert_eq!(report["live_calls"], 4);
}

#[test]
fn a_gain_on_an_accepted_reply_waits_for_an_open_confirmation() {
    let puppet = recorded("edge-open-gain", "a", "a=F");
    puppet.set(json!({"prompts": "abbbb"})).script("a=PPPPF?");
    puppet.run(&["--live"]).blocks(&["unresolved"]);
}

#[test]
fn a_pass_with_no_call_is_an_edit_and_a_failure_is_a_regression() {
    let puppet = recorded("edge-no-call", "a b", "");
    let ran = puppet.set(json!({"prompts": ""})).script("b=F").run(&[]);
    let report = ran.says("made no call now").blocks(&["regression", "edited"]);
    assert_eq!([&report["edited"], &report["regressions"]], [&names("a"), &names("b")]);
}

#[test]
fn new_replies_that_a_part_accepted_wait_for_the_suites_test() {
    let puppet = recorded("edge-part", "a b c", "");
    let waiting =
        || puppet.read(super::OUTPUTS).lines().filter(|it| it.contains("partial")).count();
    puppet.set(json!({"prompts": "bbbbb"})).script("a=FP");
    puppet.run(&["--live", "--accept", "--skip", "set::c"]).exits(0);
    assert_eq!(waiting(), 2);

    puppet.run(&["--live", "--accept"]).exits(0);
    assert_eq!(waiting(), 0);
    assert!(puppet.read(super::OUTPUTS).contains(r#"{"attempt":0,"passed":false"#));
    assert_eq!(tally(&puppet, "a"), "5/5");
}
