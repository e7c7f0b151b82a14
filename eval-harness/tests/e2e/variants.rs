//! `--compare`.

use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::kit::{BASELINE, Project, Puppet, Ran};

const THREE: &str = "--compare=default,small,tiny";

/// A project that runs `suites/models.rs`.
pub fn models(name: &str) -> Project {
    static BINARY: LazyLock<PathBuf> =
        LazyLock::new(|| Project::new("models", include_str!("suites/models.rs")).build().binary());
    let row = |n| {
        let input = format!("I was charged twice for order {n}");
        format!("{}\n", json!({"id": format!("t{n}"), "input": input, "expected": "billing"}))
    };
    let project = Project::empty(name);
    project.install(&BINARY).write("tickets.jsonl", (1..=40).map(row).collect::<String>());
    project.write("paid.txt", "");
    project
}

/// The calls that were made since this was last asked.
fn paid(project: &Project) -> Vec<String> {
    let calls = project.read("paid.txt").lines().map(str::to_owned).collect();
    project.write("paid.txt", "");
    calls
}

/// The value at `pointer` in each variant of `report`.
fn each(report: &Value, pointer: &str) -> Value {
    let variants = report["variants"].as_array().unwrap().iter();
    variants.map(|variant| variant.pointer(pointer).cloned().unwrap_or_default()).collect()
}

/// Runs the suggested command number `index` through a shell, as if it were pasted.
fn paste(project: &Project, report: &Value, index: usize) -> Ran {
    let command = report["next"][index]["command"].as_str().unwrap();
    let script = command.replacen("cargo test --test evals --", "\"$0\"", 1);
    Ran::of(project.command("sh").args(["-c", &script]).arg(project.binary()))
}

#[test]
fn one_table_sets_the_variants_side_by_side_and_names_the_cheapest_that_is_not_worse() {
    let project = models("compare-table");
    let unrecorded = project.run(&[THREE]);
    unrecorded.exits(1).says("40 attempts of tiny").never_says("cheapest").never_says("promote");
    let ran = paste(&project, &unrecorded.report(), 0);
    ran.exits(0).says("small 90.0% (36/40) 76.9% to 96.0% 0.950 100.0% 90.0% $0.001");
    ran.says("small: no proven difference from default (1 case better, 2 worse, p = 1.000");
    ran.says("tiny: worse than default (0 cases better, 11 worse, p = 0.002");
    ran.says(
        "The cheapest not shown to be worse is small, at $0.001 an attempt. It could be up to 13.",
    );
    let calls = paid(&project);
    assert_eq!((calls.len(), calls.iter().all(|call| call.ends_with("beside 0"))), (120, true));

    let report = project.run(&[THREE]).exits(0).says("0 live, 120 replayed").report();
    assert_eq!(each(&report, "/name"), json!(["default", "small", "tiny"]));
    assert_eq!(each(&report, "/pass_rate/low"), json!([0.925, 0.9, 0.65]));
    assert_eq!(each(&report, "/difference/mean"), json!([null, -0.025, -0.275]));
    let p_value = report["variants"][2]["difference"]["p_value"].as_f64().unwrap();
    assert!((p_value - 2.0 * 2.0 / 2048.0).abs() < 1e-12, "{p_value}");
    assert_eq!((&report["cheapest"], paid(&project).len()), (&json!("small"), 0));
    assert!(!project.path(BASELINE).exists());

    let ran = project.run(&["--compare=tiny,default"]);
    ran.says("not shown to be worse is default, at $0.004 an attempt. It is at least 1");
}

#[test]
fn a_lower_score_is_worse_though_the_same_cases_pass() {
    let ran = models("compare-scores").run(&["--compare=default,wordy", "--live"]);
    ran.exits(0)
        .says("wordy: worse than default (0 cases better, 0 worse, p = 1.000; score -0.200");
    ran.says("score brief team cost").says("0.763 100.0% (0.600) 92.5% $0.0005");
    assert_eq!(ran.report()["cheapest"], "default");
}

#[test]
fn one_cap_on_cost_stops_all_variants_level_and_resuming_finishes_them() {
    let project = models("compare-cost");
    let stopped =
        project.run(&[THREE, "--fresh", "--max-cost=0.05", "--test-threads=1", "--out=o"]);
    let report = stopped.exits(1).says("reaches --max-cost").report();
    assert_eq!(
        (&report["reasons"], &report["cheapest"]),
        (&json!(["stopped", "unresolved"]), &json!(null))
    );
    assert_eq!(each(&report, "/live_calls"), json!([10, 9, 9]));
    project.run(&[THREE, "--fresh", "--resume", "--out=o"]).exits(0);
    assert_eq!(paid(&project).len(), 120);
    project.run(&[THREE, "--from=o"]).exits(0).says("tiny: worse than default");
}

#[test]
fn the_printed_command_promotes_a_variant_with_its_recordings() {
    let project = models("compare-promote");
    project.run(&["--live", "--accept"]).exits(0);
    let ran = project.run(&[THREE, "--live"]);
    let report = ran.exits(0).says("to promote small (it accepts 2 regressions, 1 win)").report();
    paid(&project);
    paste(&project, &report, 0).exits(0);
    paste(&project, &report, 1).exits(0);
    assert!(project.read(BASELINE).contains("chose small in a comparison"));
    Ran::of(project.evals(&[]).env("MODEL", "small")).exits(0).says("90.0% (36/40)");
    assert_eq!(paid(&project).len(), 0);
}

#[test]
fn promoting_to_a_deep_baseline_makes_its_attempts_under_the_variant() {
    let project = models("compare-deep");
    let deep = |flags: &[&str]| Ran::of(project.evals(flags).env("DEEP", "1"));
    deep(&["--live", "--accept"]).exits(0);
    paid(&project);
    let report = deep(&["--compare=default,small", "--live"]).exits(0).report();
    assert_eq!(paid(&project).len(), 40);
    let command = report["next"][1]["command"].as_str().unwrap();
    let script = command.replacen("cargo test --test evals --", "DEEP=1 \"$0\"", 1);
    Ran::of(project.command("sh").args(["-c", &script]).arg(project.binary())).exits(0);
    let calls = paid(&project);
    assert!(!calls.is_empty() && calls.iter().all(|call| call.starts_with("small")), "{calls:?}");
}

#[test]
fn only_promoting_makes_the_further_attempts_that_the_baseline_asks_for() {
    let puppet = Puppet::new("compare-confirm", "a b");
    puppet.set(json!({"attempts": 5})).accept().script("a@x=PFF");
    let report = puppet.run(&["--compare=default, x"]).exits(0).says("further attempts").report();
    assert_eq!(puppet.calls().len(), 20);
    paste(&puppet, &report, 1).exits(0);
    assert_eq!(puppet.entry("a")["passes"], 1);
}

#[test]
fn an_attempt_without_a_verdict_or_a_wrong_count_blocks() {
    let puppet = Puppet::new("compare-blocks", "a b c");
    let ran = puppet.script("b@y=?").run(&["--compare=x,y"]);
    ran.exits(1).says("1 attempt of y, such as set::b: the service is down");
    ran.never_says("no proven difference");
    puppet.calls();
    paste(puppet.script(""), &ran.report(), 0).exits(0).says("y: no proven difference from x");
    assert_eq!(puppet.calls(), ["b 0"]);
    puppet.rebuild().run(&["--compare=x,y", "--from=last"]).exits(1).says("another build");
    puppet.rows("a b").run(&["--compare=x,y"]).exits(1).says("pins 3 cases and found 2");
}

#[test]
fn mistaken_uses_are_refused_before_anything_runs() {
    let puppet = Puppet::new("compare-usage", "a");
    for (flags, cause) in [
        ("--variant=a --variant=b", "use `--compare a,b`"),
        ("--compare=a", "two or more variants"),
        ("--compare=a,b,a", "names `a` twice"),
        ("--compare=a,,b", "expected a name"),
        ("--compare=a,b --accept", "cannot be used with"),
        ("--compare=a,b --variant=a", "cannot be used with"),
        ("--compare=a,b nowhere", "nothing to compare"),
    ] {
        puppet.run(&flags.split(' ').collect::<Vec<_>>()).exits(2).says(cause);
    }
    let by_variable = |ci| Ran::of(puppet.evals(&[]).envs([("EVAL_COMPARE", "a,b"), ("CI", ci)]));
    by_variable("true").exits(2).says("pass --compare");
    assert_eq!(puppet.calls().len(), 0);
    by_variable("").exits(0);
}
