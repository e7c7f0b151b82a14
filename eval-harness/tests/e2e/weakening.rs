//! Ways to weaken the gate, each of which must block or take a reason.

use serde_json::json;

use crate::kit::{BASELINE, Puppet, names};

const WHY: &[&str] = &["--accept", "--reason", "agreed"];

#[test]
fn a_new_known_failure_that_is_no_wrong_answer_needs_a_reason() {
    for script in ["a=! b=!", "b=T"] {
        let puppet = Puppet::new("breakdown", "a b");
        let refused = puppet.set(json!({"timeout_ms": 1000})).script(script).run(&["--accept"]);
        refused.exits(1).says("needs --reason").says("would protect nothing");
        assert!(!puppet.path(BASELINE).exists());
        puppet.run(WHY).exits(0);
        assert_eq!(puppet.entry("b")["reasons"], json!(["agreed"]));
        puppet.accept();
    }
}

#[test]
fn a_flaky_case_cannot_die_and_neither_can_a_whole_run() {
    let ids = Puppet::numbered(2000);
    let puppet = Puppet::new("flaky-dies", &ids);
    puppet.set(json!({"attempts": 3})).script("c07=PPF").run(&["--accept", "c07"]).exits(0);
    puppet.script("c07=!").run(&["c07"]).blocks(&["regression"]);
    puppet.script(&format!("c07={}P", "F".repeat(70))).run(&["c07"]).exits(0);

    let puppet = Puppet::new("run-dies", "a b");
    puppet.set(json!({"attempts": 5})).script("a=PF b=FPF").accept();
    puppet.script("a=F b=F").run(&[]).blocks(&["broad_drop"]);
}

#[test]
fn a_broad_gain_does_not_launder_one_fall() {
    let ids = Puppet::numbered(50);
    let scripts = |first: &str, rest: &str| {
        let others = ids.split_whitespace().skip(1).map(|id| format!(" {id}={rest}"));
        format!("c00={first}{}", others.collect::<String>())
    };
    let puppet = Puppet::new("laundering", &ids);
    puppet.set(json!({"attempts": 5})).script(&scripts("P", "PPF")).accept();
    let refused = puppet.script(&scripts("FFFFP", "FP")).run(&["--accept"]);
    refused.says("from 100% to 20%").blocks(&["broad_gain", "not_accepted"]);
    puppet.run(WHY).exits(0);
    assert_eq!(puppet.entry("c00")["reasons"], json!(["agreed"]));
    assert_eq!(puppet.entry("c01")["reasons"], json!(null));
}

#[test]
fn a_pass_gained_on_the_same_output_is_an_edit_that_needs_a_reason() {
    let puppet = Puppet::new("lenient", "a b");
    puppet.set(json!({"allow_wins": true})).script("b=F").accept().set(json!({"lenient": true}));
    let report = puppet.run(&[]).says("its check has changed").blocks(&["edited"]);
    assert_eq!((&report["edited"], &report["wins"]), (&names("b"), &names("")));
    puppet.run(&["--accept"]).blocks(&["edited", "not_accepted"]);
    puppet.run(WHY).exits(0);
    let mended = puppet.set(json!({"lenient": null})).run(&[]).blocks(&["edited"]);
    assert_eq!(mended["regressions"], names(""));
}

#[test]
fn a_changed_scorer_blocks_and_on_a_critical_case_needs_a_reason() {
    let puppet = Puppet::new("scorer-edited", "a b");
    puppet.patch("b", &json!({"critical": true})).accept();
    let code = puppet.entry("a")["code"].take();
    let before_the_edit = puppet.read(BASELINE).replace(code.as_str().unwrap(), &"0".repeat(16));
    assert_eq!(
        puppet.write(BASELINE, before_the_edit).run(&[]).blocks(&["edited"])["edited"],
        names("a b")
    );
    puppet.run(&["--accept", "set::a"]).exits(0);
    puppet.run(&["--accept"]).says("its grading was edited").blocks(&["edited", "not_accepted"]);
    puppet.run(WHY).exits(0);
    puppet
        .patch("b", &json!({"expected": "y"}))
        .run(&["--accept"])
        .blocks(&["edited", "not_accepted"]);
}

#[test]
fn a_part_that_is_no_longer_checked_needs_a_reason() {
    let puppet = Puppet::new("part-lost", "a");
    puppet.set(json!({"parts": "xy"})).script("a=:xy").accept().set(json!({"parts": "x"}));
    puppet.script("a=:x").run(&[]).says("its part `y` is no longer checked").blocks(&["loosened"]);
    puppet.run(&["--accept"]).blocks(&["loosened", "not_accepted"]);
    puppet.run(WHY).exits(0);
    assert_eq!(puppet.entry("a")["scores"], json!({"part x": "1/1"}));
}

#[test]
fn a_stricter_policy_or_a_new_critical_blocks_until_it_is_recorded() {
    let puppet = Puppet::new("stricter", "a b");
    puppet.accept().set(json!({"min_pass_rate": 0.9})).patch("b", &json!({"critical": true}));
    let report = puppet.run(&[]).blocks(&["tightened", "policy_tightened"]);
    assert_eq!(report["tightened"], names("b"));
    puppet.accept().run(&[]).exits(0);
    puppet.rows("a b").set(json!({"min_pass_rate": null}));
    puppet.run(&[]).blocks(&["loosened", "policy_loosened"]);
}

#[test]
fn losing_the_accepted_attempts_blocks_where_replies_are_compared_with_them() {
    let puppet = Puppet::new("outputs-lost", "a");
    puppet.set(json!({"prompt": "one", "attempts": 3})).run(&["--live", "--accept"]).exits(0);
    std::fs::remove_file(puppet.path("tests/evals/outputs.jsonl")).unwrap();
    puppet.run(&[]).says("restore that file").blocks(&["edited"]);
    puppet.accept().run(&[]).exits(0);
}
