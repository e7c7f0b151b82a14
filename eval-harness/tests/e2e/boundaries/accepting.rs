//! What `--accept` writes, and what it leaves.

use serde_json::{Value, json};

use super::{OUTPUTS, each, tally};
use crate::kit::{BASELINE, Puppet};

fn output(puppet: &Puppet, id: &str) -> Option<String> {
    let lines = puppet.read(OUTPUTS);
    let mut lines = lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    Some(lines.find(|line| line["case"] == format!("set::{id}"))?["output"].as_str()?.to_owned())
}

#[test]
fn what_loses_no_pass_needs_no_reason() {
    let puppet = Puppet::new("edge-no-reason", "a b c d");
    puppet.script("a=F b=F c=F").accept().rows("a b z d");
    puppet.patch("a", &json!({"ignore": true})).patch("b", &json!({"expected": "never"}));
    puppet.patch("d", &json!({"expected": "y"})).accept();
    assert_eq!(puppet.entry("c"), Value::Null);
    assert_eq!([output(&puppet, "a"), output(&puppet, "c")], [None, None]);
}

#[test]
fn a_loosened_case_needs_a_reason_whatever_else_happened_to_it() {
    let puppet = Puppet::new("edge-loosened", "a");
    puppet.patch("a", &json!({"critical": true})).accept();
    puppet.patch("a", &json!({"critical": false, "expected": "y"}));
    puppet.run(&["--accept"]).blocks(&["loosened", "edited", "not_accepted"]);
}

#[test]
fn a_reason_is_stored_where_it_explains_something_and_outlives_later_changes() {
    let puppet = Puppet::new("edge-reasons", "a b c");
    puppet.script("b=F").accept().rows("a b y z").set(json!({"pin": 4})).script("b=F y=F");
    puppet.run(&["--accept", "--reason", "first"]).exits(0);
    let reasons = |id| puppet.entry(id)["reasons"].take();
    let (none, first) = (Value::Null, json!(["first"]));
    assert_eq!(["a", "b", "z"].map(reasons), [none.clone(), none.clone(), none]);
    assert_eq!(["c", "y"].map(reasons), [first.clone(), first.clone()]);
    assert_eq!(puppet.read(BASELINE).matches("first").count(), 2);

    puppet.rows("a b c y z").set(json!({"pin": 5})).script("b=F").accept();
    assert_eq!(["c", "y"].map(reasons), [first.clone(), first]);
}

#[test]
fn a_first_accept_of_a_part_stores_the_policy_and_keeps_the_users_attributes() {
    let puppet = Puppet::new("edge-first", "a b");
    let attributes = "tests/evals/.gitattributes";
    puppet.set(json!({"min_pass_rate": 0.5})).write(attributes, "ours");
    puppet.run(&["--accept", "set::a"]).exits(0);
    assert!(puppet.read(BASELINE).contains("min_pass_rate"));
    assert_eq!(puppet.read(attributes), "ours");
    std::fs::remove_file(puppet.path(attributes)).unwrap();
    assert!(!puppet.accept().path(attributes).exists());
}

#[test]
fn more_attempts_become_the_reference() {
    let puppet = Puppet::new("edge-reference", "a b");
    puppet.set(json!({"attempts": 5})).accept();
    puppet.set(json!({"attempts": 6})).script("a=FP b=FFFFFFP");
    puppet.run(&["--accept", "--reason", "more attempts"]).exits(0);
    assert_eq!([tally(&puppet, "a"), tally(&puppet, "b")], ["5/6", "0/6"]);
}

#[test]
fn the_stored_output_is_a_typical_one_and_changes_only_with_the_entry() {
    let puppet = Puppet::new("edge-outputs", "a b c");
    puppet.set(json!({"attempts": 5})).script("a=FP b=PF c=N").accept();
    let outputs = || ["a", "b", "c"].map(|id| output(&puppet, id).unwrap());
    assert_eq!(outputs(), ["yes", "no", "yes, by rote"]);
    puppet.script("a=F b=PN c=F").run(&["--accept", "--reason", "lost"]).exits(0);
    assert_eq!(tally(&puppet, "b"), "1/5");
    assert_eq!(outputs()[1..], ["no", "yes, by rote"]);
    puppet.script("a=F b=PN").accept();
    assert_eq!(outputs()[2], "yes");

    let single = Puppet::new("edge-single-output", "a");
    single.script("a=F").accept().script("a=N").accept();
    assert_eq!(output(&single, "a").unwrap(), "yes, by rote");
}

#[test]
fn a_broad_drop_stores_its_reason_with_the_policy() {
    let ids = Puppet::numbered(12);
    let puppet = Puppet::new("edge-broad-reason", &ids);
    puppet.set(json!({"attempts": 5})).accept().script(&each(&ids, "FP"));
    puppet.run(&["--accept", "--reason", "cheaper"]).exits(0);
    let baseline: Value = serde_json::from_str(&puppet.read(BASELINE)).unwrap();
    assert_eq!(baseline["policy"]["reasons"], json!(["cheaper"]));
}

#[test]
fn accepting_does_not_run_or_count_an_ignored_case() {
    let puppet = Puppet::new("edge-ignored", "a b");
    let report = puppet.patch("b", &json!({"ignore": true})).run(&["--accept"]).exits(0).report();
    assert_eq!(report["attempts"]["declared"], 1);
}

#[test]
fn more_attempts_at_the_same_rate_need_no_reason() {
    let puppet = Puppet::new("edge-same-rate", "a");
    puppet.set(json!({"attempts": 2})).accept().set(json!({"attempts": 3})).accept();
    assert_eq!(tally(&puppet, "a"), "3/3");
}
