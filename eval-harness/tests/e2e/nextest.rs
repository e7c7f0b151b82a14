//! Under the real nextest.

use serde_json::json;

use crate::kit::{Puppet, Ran, names};

fn nextest(puppet: &Puppet, flags: &[&str], variables: &[(&str, &str)]) -> Ran {
    let mut command = puppet.command(env!("CARGO"));
    Ran::of(
        command
            .args(["nextest", "run", "--test", "evals", "--no-fail-fast"])
            .args(flags)
            .envs(variables.to_vec()),
    )
}

const FAILED: i32 = 100;

#[test]
#[ignore = "needs cargo-nextest"]
fn it_never_passes_what_cargo_test_would_block() {
    let ids = Puppet::numbered(12);
    let puppet = Puppet::with_source("under-nextest", &ids);
    let run = |flags: &[&str]| nextest(&puppet, flags, &[]);
    let accept = |reason| nextest(&puppet, &[], &[("EVAL_ACCEPT", "1"), ("EVAL_REASON", reason)]);
    puppet.set(json!({"attempts": 3})).script("c00=F");
    run(&[]).exits(FAILED).says("no baseline yet");
    accept("").exits(0);
    puppet.calls();
    run(&[]).exits(0).says("13 tests run: 13 passed");
    assert_eq!(puppet.calls().len(), 36);
    puppet.build().run(&[]).exits(0);

    puppet.script("c00=F c05=F").calls();
    run(&["--retries", "2"]).exits(FAILED).says("12 passed, 1 failed").says("regression: set::c05");
    assert_eq!(puppet.calls().iter().filter(|call| *call == "c05 0").count(), 1);
    nextest(&puppet, &[], &[("EVAL_SHARD", "2/2")]).exits(FAILED).says("6 passed, 1 failed");
    puppet.script("c00=F c05=A");
    run(&["--retries", "1"]).exits(FAILED).says("no result for 3 attempts");

    puppet.script(&(ids.replace(' ', "=FP ") + "c00=F"));
    run(&["--retries", "1"]).exits(FAILED).says("broad drop");
    accept("").exits(FAILED).says("needs --reason");
    puppet.script("c00=F").set(json!({"min_pass_rate": 0.95}));
    run(&["--retries", "1"]).exits(FAILED).says("below a floor");
    run(&["c01"]).exits(0);

    puppet.set(json!({"min_pass_rate": null, "allow_wins": true}));
    run(&[]).exits(FAILED).says("looser policy");
    puppet.set(json!({"allow_wins": null})).patch("c03", &json!({"ignore": true}));
    run(&[]).exits(FAILED).says("newly ignored");
    puppet.rows(&ids.replace("c03", ""));
    run(&["c01"]).exits(FAILED).says("pins 12 cases and found 11");

    puppet
        .rows(&ids.replace("c03", "new"))
        .patch("c04", &json!({"id": "renamed"}))
        .patch("c06", &json!({"ignore": true}));
    accept("tidying").exits(0);
    let ran = puppet.run(&[]);
    assert_eq!(ran.exits(0).report()["ignored"], names("c06"));
    assert_eq!(puppet.entry("c03")["reasons"], json!(["tidying"]));
}

#[test]
#[ignore = "needs cargo-nextest"]
fn partitions_are_partial_until_merged() {
    let puppet = Puppet::with_source("nextest-partitions", &Puppet::numbered(12));
    puppet.build();
    puppet.script("c00=F").set(json!({"min_pass_rate": 0.95}));
    puppet.run(&["--accept"]).blocks(&["floor"]);
    for part in ["1", "2"] {
        nextest(&puppet, &["--partition", &format!("hash:{part}/2")], &[("EVAL_OUT", part)])
            .exits(0);
    }
    puppet.run(&["--from", "1", "2"]).blocks(&["floor"]);
    puppet.run(&["--from", "2"]).blocks(&["unresolved", "floor"]);
}

#[test]
#[ignore = "needs cargo-nextest"]
fn a_retry_does_not_pass_a_failure_among_the_suites_further_attempts() {
    let ids = Puppet::numbered(12);
    let others = |scripts: [&str; 3]| -> String {
        let each = ids.split_whitespace().zip(scripts.iter().cycle());
        each.map(|(id, script)| format!("{id}={} ", script.repeat(15))).collect()
    };
    let puppet = Puppet::with_source("nextest-further", &ids);
    puppet.set(json!({"baseline_attempts": 20})).patch("c00", &json!({"critical": true}));
    puppet.build();
    puppet.script(&(others(["PFPF"; 3]) + "c00=P")).accept();

    // The others start badly, so the suite asks for more attempts than `c00` does.
    puppet.script(&(others(["PFPF", "FPFP", "FFPP"]) + "c00=PPPFP"));
    puppet.run(&[]).blocks(&["critical_failure"]);
    nextest(&puppet, &["--retries", "1"], &[]).exits(FAILED).says("critical failure");
}
