//! Several attempts: counting them, and telling a change from noise.

use serde_json::{Value, json};

use crate::kit::{BASELINE, Project, Puppet, names};

#[track_caller]
fn assert_range(range: &Value, low: f64, high: f64) {
    let near = |end: &str, wanted: f64| (range[end].as_f64().unwrap() - wanted).abs() < 1e-9;
    assert!(near("low", low) && near("high", high), "{range} is not {low} to {high}");
}

fn each(ids: &str, script: &str) -> String {
    ids.split_whitespace().map(|id| format!("{id}={script} ")).collect()
}

#[test]
fn every_declared_attempt_is_counted_under_one_of_six_outcomes() {
    let puppet = Puppet::new("six-outcomes", "a b c d");
    puppet.set(json!({"attempts": 4, "timeout_ms": 1000})).script("a=PFPF b=NFPT c=PPFP d=F?PT");
    puppet.run(&["--out", "run"]).exits(1);
    let record = puppet.read("run/run.jsonl");
    let kept = record.lines().filter(|line| !line.starts_with(r#"{"case":"set::d","attempt":2"#));
    puppet.write("run/run.jsonl", kept.map(|line| format!("{line}\n")).collect::<String>());

    let ran = puppet.run(&["--from", "run"]);
    let report = ran.exits(1).says("37.5% to 50.0% (6 to 8/16)").report();
    let counts = json!({"declared": 16, "pass": 6, "fail": 5, "not_earned": 1, "timeout": 2, "unknown": 1, "missing": 1});
    assert_eq!((&report["attempts"], &report["reasons"][0]), (&counts, &json!("unresolved")));
    assert_range(&report["pass_rate"], 6.0 / 16.0, 8.0 / 16.0);
    assert_range(&report["pass_at_k"]["1"], 3.0 / 8.0, 0.5);
    assert_range(&report["pass_at_k"]["2"], 7.0 / 12.0, 19.0 / 24.0);
    assert_range(&report["pass_all_k"]["2"], 1.0 / 6.0, 5.0 / 24.0);
    assert_eq!((&report["pass_at_k"]["5"], &report["flaky"]), (&Value::Null, &names("a b c")));

    puppet.edit("run/run.jsonl", r#"set::a","attempt":3"#, r#"set::a","attempt":4"#);
    puppet.run(&["--from", "run"]).exits(2).says("declares 4 attempts, and this is number 5");
}

#[test]
fn attempts_without_a_verdict_give_a_range_and_block() {
    let puppet = Puppet::new("no-verdict", "a b c d");
    let ran = puppet.accept().script("b=? c=n d=?").run(&[]);
    assert_range(&ran.never_says("now: 100.0%").blocks(&["unresolved"])["pass_rate"], 0.25, 1.0);
    assert_eq!(
        puppet.run(&["--from", "last"]).blocks(&["unresolved"])["unresolved"],
        names("b c d")
    );
}

#[test]
fn many_workers_with_random_delays_give_the_report_of_one() {
    let puppet = Puppet::new("workers", &Puppet::numbered(12));
    puppet
        .set(json!({"attempts": 4, "jitter_ms": 3, "cost": 0.001}))
        .script("c01=F c02=PF")
        .accept();
    puppet.script("c00=F c02=FP c03=FFFFPFP c04=NP");
    let [one, many] = ["1", "16"].map(|threads| {
        let ran = puppet.run(&["--test-threads", threads, "--out", "out"]);
        let mut report = ran.exits(1).report();
        report["latency_ms"].take();
        (report, ran.stdout.split("finished in").next().unwrap().to_owned())
    });
    assert_eq!(one, many);
}

#[test]
fn noise_passes_and_accepting_it_changes_no_byte() {
    let puppet = Puppet::new("noise", "a b c");
    puppet.set(json!({"attempts": 5})).script("a=PPPPF b=FFPF").accept();
    let files = || (puppet.read(BASELINE), puppet.read("tests/evals/outputs.jsonl"));
    let before = files();
    let ran = puppet.script("a=FFPPF b=F c=PFP").run(&[]);
    assert_eq!(
        ran.exits(0).says("catching a fall to 50% takes").report()["confirmation_attempts"],
        0
    );
    puppet.accept();
    assert_eq!(files(), before);
}

#[test]
fn only_a_suspicious_case_is_confirmed_and_confirmations_stay_out_of_the_rates() {
    let puppet = Puppet::new("confirming", &Puppet::numbered(50));
    puppet.set(json!({"attempts": 5, "cost": 0.5})).accept().script("c07=F c08=FFFFFP");
    let ran = puppet.run(&[]);
    let report = ran
        .says("passed 0/3 confirmation attempts")
        .says("suspected drop: set::c08")
        .blocks(&["regression"]);
    assert_eq!((&report["regressions"], &report["suspected"]), (&names("c07"), &names("c08")));
    assert_eq!((&report["confirmation_attempts"], puppet.calls().len()), (&json!(6), 256));
    assert_eq!(
        (&report["usage"]["cost_usd"], &report["confirmation_usage"]["cost_usd"]),
        (&json!(125.0), &json!(3.0))
    );
    assert_range(&report["pass_rate"], 0.96, 0.96);

    puppet.run(&["c07"]).says("passed 0/3").blocks(&["regression"]);
    puppet.run(&["--accept", "--reason", "lost"]).exits(0);
    assert_eq!(
        [puppet.entry("c07")["passes"].take(), puppet.entry("c08")["passes"].take()],
        [0, 5]
    );
}

#[test]
fn a_confirmation_without_a_verdict_blocks_and_is_resumed() {
    let puppet = Puppet::new("open-confirmation", "a b");
    puppet.set(json!({"attempts": 3})).accept().script("a=FFFF?").run(&[]).blocks(&["unresolved"]);
    assert_eq!(puppet.calls().len(), 8);
    puppet.script("a=F").run(&["--resume"]).blocks(&["regression"]);
    assert!(!puppet.calls().contains(&"a 3".to_owned()));
}

#[test]
fn a_plain_break_or_one_critical_failure_blocks_in_a_large_suite() {
    let puppet = Puppet::new("plain-break", &Puppet::numbered(2000));
    puppet
        .set(json!({"attempts": 2}))
        .patch("c01", &json!({"critical": true}))
        .script("c02=F")
        .accept();
    puppet
        .script("c00=F c02=F")
        .run(&["--exact", "set::c00"])
        .says("0/134 confirmation")
        .blocks(&["regression"]);
    puppet.script("c01=PF").run(&["--exact", "set::c01"]).blocks(&["critical_failure"]);
    // The mirror of a plain break is tried until it is proven too.
    puppet.run(&["--exact", "set::c02"]).blocks(&["win"]);
    puppet.run(&["--exact", "set::c02", "--accept"]).exits(0);
    assert_eq!(puppet.entry("c02")["passes"], 2);
}

#[test]
fn a_broad_shift_that_no_case_proves_blocks_and_rewrites_every_entry() {
    let ids = Puppet::numbered(12);
    let puppet = Puppet::new("broad", &ids);
    puppet.set(json!({"attempts": 5})).accept().script(&each(&ids, "FP"));
    let ran = puppet.run(&[]);
    let report =
        ran.says("-20.0 points over 12 paired cases").says("p = 4.88e-4").blocks(&["broad_drop"]);
    assert_eq!(report["regressions"], names(""));
    puppet.run(&["--shard", "1/2", "--accept"]).exits(0);
    puppet.run(&["--accept"]).blocks(&["broad_drop", "not_accepted"]);
    puppet.run(&["--accept", "--reason", "a cheaper model"]).exits(0);
    assert!(ids.split_whitespace().all(|id| puppet.entry(id)["passes"] == 4));

    puppet.script("").run(&[]).blocks(&["broad_gain"]);
    puppet.set(json!({"allow_wins": true})).run(&[]).blocks(&["policy_loosened"]);
}

#[test]
fn raising_the_attempts_cannot_hide_a_loss() {
    let puppet = Puppet::new("more-attempts", "a b");
    puppet.accept().set(json!({"attempts": 5})).run(&[]).exits(0);
    puppet.script("a=F").run(&[]).blocks(&["regression"]);
    puppet.script("a=PF").run(&["--accept"]).blocks(&["edited", "not_accepted"]);
}

#[test]
fn rows_that_come_in_groups_widen_the_interval() {
    let source = r#"
        use eval_harness::prelude::*;

        golden_set! { name: turns, file: "turns.csv", group_by: "chat", system: |row| row.input.clone() }

        fn main() -> std::process::ExitCode {
            eval_harness::suite!(expected_cases = 40).run()
        }"#;
    let project = Project::new("grouped", source);
    let interval = |chats: usize| {
        let turn = |n: usize| {
            format!("{n},{},{},yes\n", n % chats, if n.is_multiple_of(2) { "yes" } else { "no" })
        };
        project.write(
            "turns.csv",
            "id,chat,input,expected\n".to_owned() + &(0..40).map(turn).collect::<String>(),
        );
        let report = project.run(&[]).exits(1).report();
        ["low", "high"]
            .map(|end| format!("{:.4}", report["now"]["interval"][end].as_f64().unwrap()))
    };
    project.build();
    // Wilson's intervals on 20 of 40, and on 2 of 4.
    assert_eq!(interval(40), ["0.3520", "0.6480"]);
    assert_eq!(interval(4), ["0.1500", "0.8500"]);
}

#[test]
fn a_lower_rate_over_more_attempts_is_accepted_only_with_a_reason() {
    let puppet = Puppet::new("sliding", "a b");
    puppet.set(json!({"attempts": 5})).accept().set(json!({"attempts": 6})).script("a=PPPFP");
    puppet.run(&[]).exits(0);
    puppet.run(&["--accept", "set::a"]).says("needs --reason").blocks(&["not_accepted"]);
    puppet.run(&["--accept", "--reason", "measured better"]).exits(0);
    assert_eq!(puppet.entry("a")["reasons"], json!(["measured better"]));
}
