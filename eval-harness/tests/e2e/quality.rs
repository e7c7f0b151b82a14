//! Graded values, named parts and labels in the baseline and the reports.

use serde_json::json;

use crate::kit::{BASELINE, Puppet, names};

fn each(ids: &str, script: &str) -> String {
    ids.split_whitespace().map(|id| format!("{id}={script} ")).collect()
}

#[test]
fn a_parser_bug_that_breaks_a_part_of_a_known_failure_blocks_in_replay() {
    let puppet = Puppet::new("broken-part", "a b");
    puppet.set(json!({"parts": "xyz", "prompt": "one"})).script("a=:xy b=:xz");
    puppet.run(&["--live", "--accept"]).exits(0);
    let ran = puppet.set(json!({"loses": "y"})).run(&["--report", "html,junit"]);
    ran.says("part y fell from 100.0% to 0.0%").says("y: 50.0% before, 0.0% now");
    let report = ran.says("1 output changed").blocks(&["regression"]);
    assert_eq!(report["regressions"], names("a"));
    assert_eq!(report["parts"]["y"], json!({"before": 0.5, "now": 0.0}));
    for file in ["summary.md", "report.html", "junit.xml"] {
        let text = std::fs::read_to_string(ran.run_folder().join(file)).unwrap();
        assert!(text.contains("0.667") && text.contains("0.500"), "{file}: {text}");
    }
    puppet.run(&["--accept"]).blocks(&["regression", "not_accepted"]);
}

#[test]
fn a_value_may_fall_by_max_score_drop_and_small_falls_add_up() {
    let puppet = Puppet::new("values", "a b");
    puppet.set(json!({"scorer": "graded"})).script("a=:0.99 b=:0.6").accept();
    let before = puppet.read(BASELINE);
    assert_eq!(puppet.script("a=:0.95 b=:0.63").accept().read(BASELINE), before);
    let ran = puppet.script("a=:0.93 b=:0.9").run(&[]);
    let report = ran.says("value fell from 0.990 to 0.930").blocks(&["regression"]);
    assert_eq!((&report["regressions"], &report["improved"]), (&names("a"), &names("b")));
    let scores = &report["scores"];
    assert_eq!([&scores["before"]["min"], &scores["now"]["max"]], [0.6, 0.93]);

    puppet.set(json!({"max_score_drop": 0.1})).run(&[]).blocks(&["policy_loosened"]);
    puppet.set(json!({"max_score_drop": 5})).run(&[]).exits(2).says("`max_score_drop` is 5");
}

#[test]
fn scores_that_all_fall_on_new_replies_are_a_broad_drop_however_they_are_accepted() {
    let ids = Puppet::numbered(50);
    let puppet = Puppet::new("all-fall", &ids);
    puppet.set(json!({"scorer": "graded", "prompt": "one"})).script(&each(&ids, ":0.99"));
    puppet.run(&["--live", "--accept"]).exits(0);
    puppet.set(json!({"prompt": "two"})).script(&each(&ids, ":0.51"));
    let report = puppet.run(&["--live"]).says("value: -0.4800").blocks(&["broad_drop"]);
    assert_eq!(report["suspected"].as_array().unwrap().len(), 50);
    for shard in ["1/2", "2/2"] {
        puppet.run(&["--accept", "--shard", shard]).exits(0);
    }
    puppet.run(&["--accept"]).blocks(&["broad_drop", "not_accepted"]);
    puppet.run(&["--accept", "--reason", "a cheaper model"]).exits(0);
    assert_eq!(puppet.entry("c00")["scores"], json!({"value": 0.51}));
    puppet.run(&[]).exits(0);
}

#[test]
fn labels_have_their_figures_before_and_now_and_floors() {
    let puppet = Puppet::new("labels", "a b c d");
    puppet.patch("c d", &json!({"expected": "no"})).script("c=F d=F");
    puppet
        .set(json!({"scorer": "classify", "min_macro_f1": 0.7, "min_recall_of_no": 0.9}))
        .accept();
    let ran = puppet.script("c=F").run(&[]);
    ran.says("macro F1: 100.0% before, 73.3% now").says("BROKEN: recall of no: 50.0%");
    let table = &ran.says("no 1 1").blocks(&["regression", "floor"])["confusion"][""];
    assert_eq!(table["before"]["labels"]["no"]["predicted"], json!({"no": 2}));
    assert_eq!(table["now"]["labels"]["no"]["predicted"], json!({"no": 1, "yes": 1}));
    puppet.script("c=F d=!").run(&[]).says("BROKEN: recall of no: 50.0%");
}

#[test]
fn flips_both_ways_on_new_replies_look_like_noise() {
    let puppet = Puppet::new("flips", "a b c");
    puppet.set(json!({"prompt": "one"})).script("a=F").run(&["--live", "--accept"]).exits(0);
    let advice = "add `.baseline_attempts(20)`";
    puppet.script("a=F b=F").run(&["--fresh"]).exits(1).never_says(advice);
    puppet.script("b=F").run(&["--fresh"]).exits(1).says("looks like noise").says(advice);
}

#[test]
fn an_entry_of_one_attempt_holds_a_changed_system_to_its_parts_and_lets_an_unchanged_one_vary() {
    let puppet = Puppet::new("part-on-new-replies", "a b");
    puppet.set(json!({"parts": "xyz", "prompt": "one"})).script("a=:xy b=:xyz");
    puppet.run(&["--live", "--accept"]).exits(0);
    puppet.script("a=:xz b=:xyz");
    assert_eq!(puppet.run(&["--fresh"]).exits(0).report()["suspected"], names("a"));

    let edited = puppet.set(json!({"prompt": "two"})).run(&["--live"]);
    assert_eq!(edited.says("part y fell").blocks(&["regression"])["regressions"], names("a"));
    puppet.run(&["--accept"]).blocks(&["regression", "not_accepted"]);

    puppet.run(&["--from=last", "--rescore", "--fresh"]).blocks(&["regression"]);

    // A part that the accepted attempt failed by chance is no loss.
    puppet.set(json!({"prompt": "one"})).run(&["--fresh", "--accept"]).blocks(&["not_accepted"]);
    puppet.run(&["--fresh", "--accept", "--reason=it varies"]).exits(0);
    puppet.set(json!({"prompt": "three"})).run(&["--live"]).exits(0);
}

#[test]
fn a_run_whose_value_is_lower_in_replay_is_not_accepted() {
    let puppet = Puppet::new("lower-in-replay", "a");
    puppet.set(json!({"scorer": "graded", "prompt": "one"})).script("a=:0.96");
    puppet.run(&["--live"]).exits(1);
    let refused = puppet.set(json!({"loses": "9"})).run(&["--accept", "--from=last"]);
    refused.exits(1).says("its value was 0.960, and is 0.600");
    assert!(!puppet.path(BASELINE).exists());
}
