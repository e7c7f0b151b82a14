//! Floors, budgets and variants.

use serde_json::json;

use crate::kit::{BASELINE, Puppet, names};

#[test]
fn every_floor_and_budget_can_hold_while_the_gate_blocks() {
    let puppet = Puppet::new("policy", &Puppet::numbered(12));
    puppet
        .patch("c00 c01 c02 c03", &json!({"tags": ["routine"]}))
        .patch("c04 c05 c06 c07", &json!({"tags": ["ambiguous"]}))
        .patch("c08 c09 c10 c11", &json!({"tags": ["boundary"], "critical": true}))
        .set(json!({"min_pass_rate": 0.9, "min_slice_pass_rate": 0.75, "max_p95_ms": 60_000}))
        .set(json!({"max_mean_cost": 0.002, "cost": 0.0015}));
    let ran = puppet.script("c01=F").accept().script("c09=F c04=S").run(&[]);
    let report = ran.blocks(&["critical_failure", "regression", "win"]);
    ran.says("ok: pass rate: 91.7%, at least 90.0%")
        .says("ok: pass rate of boundary: 75.0%, at least 75.0%");
    ran.says("ok: mean cost: $0.0015, at most $0.002")
        .says("BROKEN: critical failures: 1, at most 0");
    let holding = report["rules"].as_array().unwrap().iter().filter(|rule| rule["holds"] == true);
    assert_eq!(holding.count(), 6);
    assert_eq!(report["latency_ms"]["p95"], report["latency_ms"]["max"]);
    assert!(report["latency_ms"]["p95"].as_f64().unwrap() >= 520.0);
}

#[test]
fn each_rule_blocks_alone_and_never_passes_without_data() {
    for (settings, reason, line) in [
        (json!({"min_pass_rate": 0.76}), "floor", "pass rate: 75.0%"),
        (json!({"min_slice_pass_rate": 0.6}), "floor", "pass rate of some: 50.0%"),
        (json!({"min_rare_pass_rate": 0.0}), "floor", "pass rate of rare: no data"),
        (json!({"max_p95_ms": 500}), "budget", "p95 latency:"),
        (json!({"max_mean_cost": 0.001, "cost": 0.0011}), "budget", "mean cost: $0.0011"),
        (json!({"max_mean_cost": 9}), "budget", "mean cost: no data"),
        (json!({"max_steps": 3, "steps": 4}), "budget", "mean steps: 4, at most 3"),
        (json!({"min_steps": 5, "steps": 4}), "budget", "mean steps: 4, at least 5"),
        (json!({"max_steps": 3}), "budget", "mean steps: no data"),
    ] {
        let puppet = Puppet::new("rules", "a b c d");
        puppet.patch("a b", &json!({"tags": ["some"]})).script("a=F").accept();
        puppet
            .script(if settings["max_p95_ms"].is_null() { "a=F" } else { "a=F d=S" })
            .set(settings);
        puppet.run(&[]).says(&format!("BROKEN: {line}")).blocks(&[reason]);
        puppet.run(&["--skip", "::d"]).exits(0);
    }
}

#[test]
fn a_mistaken_policy_is_bad_input() {
    let puppet = Puppet::new("mistaken-policy", "a");
    puppet
        .set(json!({"min_pass_rate": 90}))
        .run(&[])
        .exits(2)
        .says("`min_pass_rate` is 90, and must be from 0 to 1");
    puppet
        .set(json!({"min_pass_rate": null, "attempts": 0}))
        .run(&[])
        .exits(2)
        .says("`attempts` is 0");
}

#[test]
fn allowed_wins_pass_and_are_still_listed() {
    let puppet = Puppet::new("allow-wins", "a b");
    let ran = puppet.set(json!({"allow_wins": true})).script("a=F").accept().script("").run(&[]);
    assert_eq!(ran.exits(0).says("set::a ... ok").report()["wins"], names("a"));
}

#[test]
fn an_added_case_without_a_required_source_cannot_be_accepted() {
    let puppet = Puppet::new("source", "a");
    puppet.accept().rows("a b").set(json!({"pin": 2, "require_source": true}));
    puppet.run(&["--accept", "--reason", "x"]).blocks(&["added", "no_source", "not_accepted"]);
    puppet.patch("b", &json!({"source": "ticket 12"})).accept();
}

#[test]
fn a_variant_has_its_own_baseline_and_can_be_compared_and_promoted() {
    let puppet = Puppet::new("variants", "a b");
    let default = puppet.script("a=F b@Org/Small:1=F").accept().read(BASELINE);
    let small = "--variant=Org/Small:1";
    puppet.run(&[small]).blocks(&["no_baseline", "added"]);
    puppet.run(&["--against", "Org/Small:1"]).exits(2).says("there is no such baseline");
    puppet.run(&[small, "--accept", "--from", "last"]).exits(0);
    puppet.run(&[]).exits(0);
    assert_eq!(puppet.read(BASELINE), default);

    let compared = puppet.run(&[small, "--against", "default"]);
    let report = compared.says("to promote this run").blocks(&["regression", "win"]);
    assert_eq!((&report["wins"], &report["regressions"]), (&names("a"), &names("b")));
    let folder = compared.run_folder();
    let folder = folder.to_str().unwrap();
    puppet.run(&["--from", folder]).exits(2).says("this run is of the variant");
    puppet.run(&["--accept", "--from", folder]).exits(1).says("needs --reason");
    puppet
        .run(&["--accept", "--from", folder, "--reason", "cheaper"])
        .exits(0)
        .says("now make the system do for `default`");
    puppet.script("b=F b@Org/Small:1=F").run(&[]).exits(0).never_says("promote");
    puppet.run(&[small, "--against", "default"]).exits(0).says("to promote this run");

    puppet
        .patch("a", &json!({"expected": "y"}))
        .run(&[small, "--against", "default"])
        .exits(2)
        .says("another version of the data");
}

#[test]
fn a_budget_cannot_lose_part_of_its_data_unnoticed() {
    let puppet = Puppet::new("lost-figure", "a b");
    puppet.set(json!({"max_steps": 5, "steps": 4})).accept().set(json!({"silent": "b"}));
    assert_eq!(
        puppet.run(&[]).says("no longer reports `steps`").blocks(&["loosened"])["loosened"],
        names("b")
    );
    puppet.run(&["--accept"]).exits(1);
    puppet.run(&["--accept", "--reason", "b takes no steps"]).exits(0);
}

#[test]
fn ignored_cases_neither_switch_off_a_floor_nor_pass_for_a_suite() {
    let puppet = Puppet::new("only-ignored", "a b");
    puppet
        .patch("b", &json!({"ignore": true}))
        .script("a=F")
        .accept()
        .set(json!({"min_pass_rate": 0.5}));
    puppet.run(&["--skip", "::b"]).never_says("test set::b").blocks(&["floor"]);
    puppet.set(json!({"min_pass_rate": null})).patch("a", &json!({"ignore": true}));
    puppet.run(&["--accept"]).blocks(&["all_ignored"]);
}
