//! The figures that floors and budgets are checked against.

use serde_json::{Value, json};

use super::calling;
use crate::kit::Puppet;

#[track_caller]
fn assert_near(figure: &Value, wanted: f64) {
    assert!((figure.as_f64().unwrap() - wanted).abs() < 1e-9, "{figure} is not {wanted}");
}

#[test]
fn a_figure_right_at_its_limit_holds_despite_rounding() {
    // Three times 0.1 comes out a little high, and three times 0.7 a little low.
    let puppet = Puppet::new("edge-limit", "a b c");
    puppet.set(json!({"cost": 0.1, "max_mean_cost": 0.1, "steps": 0.7, "min_steps": 0.7})).accept();
    puppet.set(json!({"cost": 0.100_000_1})).run(&[]).blocks(&["budget"]);
    puppet.set(json!({"cost": 0.1, "steps": 0.699_999_9})).run(&[]).blocks(&["budget"]);
}

#[test]
fn a_floor_on_each_slice_never_holds_without_slices() {
    let puppet = Puppet::new("edge-no-slices", "a");
    puppet.accept().set(json!({"min_slice_pass_rate": 0.5}));
    puppet.run(&[]).says("pass rate of each slice: no data").blocks(&["floor"]);
}

#[test]
fn ignored_cases_lift_no_rate_unless_they_alone_run() {
    let puppet = Puppet::new("edge-ignored-rate", "a b c");
    let plain =
        puppet.script("a=F").patch("c", &json!({"ignore": true})).accept().run(&[]).report();
    let included = puppet.run(&["--include-ignored"]).exits(0).report();
    assert_near(&included["pass_rate"]["low"], 0.5);
    assert_eq!(included["mean_score"], 0.5);
    let two = Puppet::new("edge-two", "a b").script("a=F").accept().run(&[]).report();
    assert_eq!([&plain["now"], &plain["before"]], [&two["now"], &two["before"]]);
    let alone = puppet.run(&["--ignored"]).exits(0).report();
    assert_near(&alone["pass_rate"]["low"], 1.0);
    assert_eq!(alone["difference"], Value::Null);
}

#[test]
fn cases_without_attempts_do_not_narrow_an_interval() {
    let rates = |ids, ignored| {
        let puppet = Puppet::new("edge-interval", ids);
        puppet.set(json!({"attempts": 3})).patch(ignored, &json!({"ignore": true}));
        let mut report = puppet.accept().run(&[]).report();
        [report["now"].take(), report["before"].take()]
    };
    assert_eq!(rates("a b c d", "c d"), rates("a b", ""));
}

#[test]
fn rows_of_one_group_count_as_one_sample() {
    let puppet = calling("edge-groups", "a b c d");
    puppet.patch("a c", &json!({"source": "one"})).patch("b d", &json!({"source": "other"}));
    let grouped = puppet.accept().script("a=F c=F").run(&[]).report();
    let two = Puppet::new("edge-ungrouped", "a b").accept().script("a=F").run(&[]).report();
    assert_eq!(grouped["now"]["interval"], two["now"]["interval"]);
    let difference = &grouped["difference"];
    assert_eq!(difference["cases"], 4);
    assert_near(&difference["p_value"], 1.0);
    assert_near(&difference["mean"], -0.5);
}

#[test]
fn pass_at_k_weighs_every_case_and_unresolved_attempts_are_counted() {
    let puppet = Puppet::new("edge-pass-at-k", "a b c d");
    let report = puppet.set(json!({"attempts": 2})).script("c=F d=P?").run(&[]).report();
    assert_near(&report["pass_all_k"]["2"]["low"], 0.5);
    assert_near(&report["pass_all_k"]["2"]["high"], 0.75);
    assert_eq!(report["now"]["unresolved"], 1);
}

#[test]
fn latency_is_in_milliseconds_and_metrics_and_scores_are_means() {
    let puppet = Puppet::new("edge-measures", "a b c d");
    puppet.set(json!({"steps": 3})).script("a=F").run(&["--out", "run"]);
    let timed = |line: &str| {
        let Some((head, rest)) = line.split_once(r#""latency_us":"#) else {
            return format!("{line}\n");
        };
        format!("{head}\"latency_us\":2500{}\n", rest.trim_start_matches(char::is_numeric))
    };
    puppet.write(
        "run/run.jsonl",
        puppet.read("run/run.jsonl").lines().map(timed).collect::<String>(),
    );
    let report = puppet.run(&["--from", "run"]).report();
    assert_eq!(report["latency_ms"], json!({"p50": 2.5, "p95": 2.5, "max": 2.5}));
    assert_eq!([&report["mean_score"], &report["metrics"]["steps"]], [0.75, 3.0]);
}
