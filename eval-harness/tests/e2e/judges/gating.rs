//! What a judge's standing does to a run.

use serde_json::json;

use super::{EASY, Judged, RECORD, TEST};

const UNFIT: &[&str] = &["unfit_judge"];

#[test]
fn a_judge_gates_once_it_is_fit_and_replays_from_then_on() {
    let judged = Judged::new("judge-gates", EASY);
    judged.set("ASYNC_MODEL", "1");
    let refused = judged.run(&["--live", "--accept"]);
    refused
        .exits(1)
        .says("the baseline is unchanged: unfit judge")
        .says("--calibrate --held-out --live");
    assert!(!judged.path("tests/evals/baseline.json").exists() && !judged.path(RECORD).exists());

    judged.run(TEST).exits(0);
    judged.run(&["--accept"]).exits(0);
    let replayed = judged.set("MODEL_FAILS", "never asked").run(&[]);
    assert_eq!(replayed.exits(0).says("3 replayed").report()["judges"][0]["fitness"], "fit");
    let record = std::fs::read_to_string(replayed.run_folder().join("run.jsonl")).unwrap();
    assert!(record.contains("as I see it"), "{record}");
    // Accepting pruned none of the calibration's recordings.
    std::fs::remove_file(judged.path(RECORD)).unwrap();
    judged.run(&["--calibrate", "--held-out"]).exits(0);
}

#[test]
fn stored_runs_and_shards_block_on_an_unfit_judge_too() {
    let judged = Judged::green("judge-stored");
    for shard in ["1", "2"] {
        judged.run(&[&format!("--shard={shard}/2"), "--out", shard]).exits(0);
    }
    judged.edit("held.csv", "qa,good,pass", "qa,good,fail");
    judged.run(&[]).blocks(UNFIT);
    judged.run(&["--shard=2/5"]).blocks(UNFIT);
    judged.run(&["--from", "1", "2"]).blocks(UNFIT);
    judged.run(&["--from", "last", "--rescore"]).blocks(UNFIT);
    judged.run(&["--from", "1", "2", "--accept"]).blocks(&["unfit_judge", "not_accepted"]);
    judged.run(&["unjudged"]).exits(0);
}

#[test]
fn a_judge_that_the_suite_does_not_know_blocks() {
    let judged = Judged::green("judge-undeclared");
    judged.set("UNDECLARED", "1").run(&["blocking"]).says("`.judge(&..)`").blocks(UNFIT);
    let twin = judged.unset("UNDECLARED").set("TWIN_IN_FIXTURE", "1").run(&["--live", "unjudged"]);
    assert_eq!(twin.blocks(UNFIT)["judges"][0]["fitness"], "undeclared");
}

#[test]
fn a_stored_verdict_counts_only_once_and_only_for_its_own_text() {
    let judged = Judged::green("judge-record");
    let record = judged.read(RECORD);
    let last = record.lines().last().unwrap();
    for (damaged, problem) in [
        (format!("{record}{last}\n"), "the verdict is missing for 1 row (d)"),
        (record.replace(last, ""), "the verdict is missing for 1 row (d)"),
        (record.replace(last, &last[..40]), "line 5 of its record is malformed"),
        (format!("{record}<<<<<<< HEAD\n"), "line 6 of its record is malformed"),
        (record.replacen(r#""verdict":"fail""#, r#""verdict":"pass""#, 1), "or was edited"),
        (String::new(), "the verdict is missing for 4 rows"),
    ] {
        judged.write(RECORD, damaged);
        judged.run(&[]).says(problem).blocks(UNFIT);
    }
    judged.run(TEST).exits(2).says("right.jsonl:1");
    judged.write(RECORD, record.replace(r#""version":1"#, r#""version":3"#));
    judged.run(&[]).exits(2).says("version 3");
    judged.write(RECORD, record.replace('\n', "\r\n")).edit("held.csv", "a,qa", "renamed,qa");
    judged.run(&[]).exits(0);

    judged.edit("held.csv", "qd,bad", "qd,worse");
    judged.run(&[]).says("missing for 1 row (d)").says("an extra verdict").blocks(UNFIT);
    judged.run(TEST).exits(0);
    judged.run(&[]).exits(0);
}

#[test]
fn a_file_in_place_of_the_calibrations_is_bad_input() {
    let judged = Judged::new("judge-no-folder", EASY);
    judged.write("tests/evals/calibrations", "");
    judged.set("UNCALIBRATED", "soon").run(&["--live", "--accept"]).exits(2).says("calibrations");
}

#[test]
fn marking_it_uncalibrated_or_easing_its_limits_needs_a_reason() {
    let judged = Judged::green("judge-loosened");
    for (name, value) in [("MIN_ROWS", "1"), ("FALSE_ACCEPTS", "0.2"), ("UNCALIBRATED", "soon")] {
        judged.set(name, value).run(&[]).blocks(&["policy_loosened"]);
        judged.unset(name);
    }
    judged
        .set("RUBRIC", "Another.")
        .run(&["--live"])
        .says("spent")
        .blocks(&["unfit_judge", "edited"]);
    judged
        .set("UNCALIBRATED", "labels are coming")
        .run(&["--accept"])
        .exits(1)
        .says("needs --reason");
    judged.run(&["--accept", "--reason", "a trial"]).exits(0);
    let ran = judged.run(&["--report", "html,junit"]);
    ran.exits(0).says("gates as uncalibrated: labels are coming");
    assert_eq!(ran.report()["judges"][0]["uncalibrated"], "labels are coming");
    for file in ["summary.md", "report.html", "junit.xml"] {
        let report = std::fs::read_to_string(ran.run_folder().join(file)).unwrap();
        assert!(report.contains("labels are coming"), "{file}");
    }
}

#[test]
fn a_pass_gained_by_changing_the_judge_is_no_win() {
    let judged = Judged::new("judge-edited", EASY);
    judged
        .set("UNCALIBRATED", "a test")
        .set("ACCEPTS", "two")
        .run(&["--live", "--accept"])
        .exits(0);
    let ran = judged.unset("ACCEPTS").set("RUBRIC", "Be kinder.").run(&["--live"]);
    assert_eq!(ran.blocks(&["edited"])["edited"], json!(["awaiting::a", "blocking::a"]));
}

#[test]
fn an_unreadable_reply_is_unknown_and_a_row_keeps_its_other_checks() {
    let judged = Judged::green("judge-unknown");
    judged
        .write("replies.json", json!({"good one": {"good one!": "Looks fine, pass"}}).to_string());
    judged
        .set("SUFFIX", "!")
        .run(&["--live"])
        .says("its reply: Looks fine, pass")
        .blocks(&["unresolved"]);
    judged.write("replies.json", "{}");
    judged.run(&[]).blocks(&["unresolved"]);
    judged.run(&["--live"]).exits(0).says("1 live").says("2 replayed");
    judged
        .set("SUFFIX", " sorry")
        .run(&["--live"])
        .says("must_not_include: fail")
        .blocks(&["regression"]);
}

#[test]
fn in_a_function_a_judge_is_still_not_the_system() {
    let ran = Judged::green("judge-function").run(&["--live", "--ignored"]);
    ran.says("marked `uses_model`, and made no call").says("the scorer gave no verdict in 2s");
    assert_eq!(ran.exits(1).report()["attempts"]["unknown"], 2);
}

#[test]
fn a_providers_model_names_its_feature_when_that_is_off() {
    let evals = r#"use eval_harness::judge::Model;
        static HOSTED: Model = Model::named("gpt-4.1-mini").seed(1);
        fn main() {}"#;
    let built = crate::kit::Project::new("judge-feature-off", evals).cargo(&["test", "--no-run"]);
    built.exits(101).says(r#"features = ["judge"]"#).says("due to 1 previous error");
}

#[test]
fn a_judge_that_a_helper_no_longer_asks_needs_a_reason() {
    let judged = Judged::green("judge-dropped");
    let refused = judged.set("JUDGE_DROPPED", "1").run(&["--accept"]);
    refused.says("its judge `right` is no longer asked");
    refused.blocks(&["loosened", "edited", "not_accepted"]);
    judged.run(&["--accept", "--reason", "it cost too much"]).exits(0);
}
