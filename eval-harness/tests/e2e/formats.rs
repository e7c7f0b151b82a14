//! Files that an earlier release wrote must open whole.
//!
//! Each folder of `formats/v1` is a suite, its data, and what the harness stored for it. Never write
//! them anew: if a test here fails, users' committed files break too. A new format gets a new folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use crate::kit::{BASELINE, Project, Puppet, Ran};

fn folder(sample: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/e2e/formats/v1").join(sample)
}

/// The sample's suite, under the package name that its stored runs give.
fn suite(sample: &str, features: &[&str]) -> Project {
    let source = fs::read_to_string(folder(sample).join("evals.rs")).unwrap();
    Project::with_features(&format!("format-{sample}"), features, &source)
}

fn restore<'a>(project: &'a Project, sample: &str) -> &'a Project {
    copy_in(project, folder(sample))
}

pub(crate) fn copy_in(project: &Project, root: PathBuf) -> &Project {
    let mut paths = vec![root.clone()];
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|child| child.unwrap().path()));
        } else {
            let file = path.strip_prefix(&root).unwrap().to_str().unwrap();
            project.write(file, fs::read(&path).unwrap());
        }
    }
    project
}

fn plain(name: &str) -> Project {
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| suite("plain", &[]).build().binary());
    let project = Project::empty(name);
    restore(project.install(&BINARY), "plain");
    project
}

fn troubled(project: &Project, trouble: &str) -> Ran {
    Ran::of(project.evals(&[]).env("TROUBLE", trouble))
}

/// The gate passes on replay alone, and accepting gives a file to a case and the same names,
/// counts, fingerprints and reasons.
#[track_caller]
fn assert_opens_whole(project: &Project, replayed_calls: usize) -> Value {
    let baseline = || serde_json::from_str::<Map<_, _>>(&project.read(BASELINE)).unwrap();
    let stored = baseline();
    let report = project.run(&[]).exits(0).says("accepting once will protect values").report();
    assert_eq!(report["code_changed"], json!([]));
    assert_eq!([&report["replayed_calls"], &report["live_calls"]], [replayed_calls, 0]);
    project.run(&["--accept"]).exits(0);
    let cases = project.path("tests/evals/recordings/default").read_dir().unwrap();
    assert!(cases.flatten().all(|it| it.path().is_file() || it.file_name() == "shared"));
    assert_eq!(project.run(&[]).exits(0).report()["replayed_calls"], replayed_calls);
    project.run(&[]).exits(0).never_says("accepting once");
    let accepted = baseline();
    assert!(accepted.keys().eq(stored.keys()), "{accepted:#?}");
    let outputs = project.read("tests/evals/outputs.jsonl");
    // A later release may add fields, and may lose none.
    for (name, entry) in &stored {
        for (field, value) in entry.as_object().into_iter().flatten() {
            let now = &accepted[name][field];
            match field.as_str() {
                "replies" => {
                    let mut replies = value.as_array().unwrap().iter().filter_map(Value::as_str);
                    assert!(replies.all(|it| outputs.contains(&it[..16])), "{name}: {outputs}");
                }
                "judges" => assert!(now.as_object().unwrap().values().eq([value]), "{now}"),
                "settings" => {
                    let mut with_todays_defaults = value.clone();
                    with_todays_defaults["confirm_up_to"] = json!(60);
                    with_todays_defaults["max_score_drop"] = json!(0.05);
                    assert_eq!(now, &with_todays_defaults);
                }
                _ => assert_eq!(now, value, "{field} of {name}"),
            }
        }
    }
    report
}

#[test]
fn a_baseline_and_its_closure_recordings_give_the_same_verdicts() {
    let report = assert_opens_whole(&plain("format-baseline"), 9);
    assert_eq!(report["cases"]["ignored"], 1);
    assert_eq!(report["known_failures"].as_array().unwrap().len(), 2);
    assert_eq!([&report["attempts"]["pass"], &report["attempts"]["fail"]], [23, 4]);
}

#[test]
fn a_baseline_still_guards_and_its_outputs_show_as_before() {
    let project = plain("format-guards");
    troubled(&project, "mute")
        .says("before: Grüße, 世界")
        .says("before: It costs €1,250.00.")
        .blocks(&["critical_failure", "regression", "floor"]);
    // One attempt of four is no proof, unless the replies are known to be the accepted ones.
    let slipped = troubled(&project, "slip").blocks(&["regression"]);
    assert_eq!(slipped["regressions"], json!(["recorded::replies::asked"]));
}

#[test]
fn a_stored_run_is_redrawn_with_the_figures_that_it_had() {
    let project = plain("format-run");
    let stored: Value = serde_json::from_str(&project.read("run/report.json")).unwrap();
    let redrawn = project.run(&["--from", "run"]).exits(1).report();
    let keys = "cases attempts pass_rate mean_score latency_ms usage metrics replayed_calls \
                confirmation_attempts regressions unresolved known_failures flaky";
    for key in keys.split_whitespace() {
        assert_eq!(redrawn.get(key), Some(&stored[key]), "{key}");
    }
    let rescored = project.run(&["--from", "run", "--rescore"]).exits(1).report();
    assert_eq!(rescored["attempts"], stored["attempts"]);
}

#[test]
#[cfg(feature = "endpoint")]
fn http_recordings_replay_byte_for_byte() {
    let project = suite("http", &["endpoint"]);
    let ureq = "[dev-dependencies]\nureq = { version = \"3\", default-features = false }";
    project.edit("Cargo.toml", "[dev-dependencies]", ureq).build();
    let report = assert_opens_whole(restore(&project, "http"), 5);
    assert_eq!([&report["attempts"]["pass"], &report["attempts"]["timeout"]], [4, 1]);
    assert_eq!([&report["usage"]["input_tokens"], &report["usage"]["output_tokens"]], [2000, 502]);
}

#[test]
fn a_calibration_keeps_its_judge_fit_and_its_rows_spent() {
    let project = suite("judged", &[]);
    let report = assert_opens_whole(restore(project.build(), "judged"), 2);
    assert_eq!(report["known_failures"], json!(["replies::curt"]));
    project.run(&["--calibrate"]).exits(0).says("1 of 2 agree");
    project.run(&["--calibrate", "--held-out"]).exits(0).says("4 of 4 agree");

    project.edit("tests/evals.rs", "is polite", "is courteous").build();
    project.run(&["--calibrate", "--held-out", "--live"]).exits(2).says("spent");
}

#[test]
fn a_scorer_that_was_mended_since_version_1_shows_as_an_edit() {
    let project = plain("format-mended");
    // As if the release that wrote the baseline had failed the output that it kept.
    let baseline = project.read(BASELINE);
    let (row, _) = baseline.split_once(r#""case table::"#).unwrap().1.split_once('}').unwrap();
    project.edit(BASELINE, row, &row.replace(r#""passes":1"#, r#""passes":0"#));
    let report = project.run(&[]).says("its check has changed").blocks(&["edited"]);
    assert_eq!(report["wins"], json!([]));
}

#[test]
fn version_1_entries_protect_values_once_each_is_accepted() {
    let puppet = Puppet::new("format-values", "a b");
    puppet.accept().edit(BASELINE, r#""version": 2"#, r#""version": 1"#);
    puppet.set(json!({"scorer": "graded"})).script("a=:0.9 b=:0.9").run(&[]).exits(0);
    puppet.run(&["--accept", "set::a"]).exits(0);
    let report =
        puppet.script("a=:0.6 b=:0.6").run(&[]).says("accepting once").blocks(&["regression"]);
    assert_eq!(report["regressions"], json!(["set::a"]));
}

/// The folders of `formats/v2` are projects of the puppet suite.
#[test]
fn version_2_replays_guards_and_is_accepted_byte_for_byte() {
    for (sample, lost) in [("parts", "y"), ("values", "9"), ("labels", "s")] {
        let puppet = Puppet::new("format-2", "a b");
        copy_in(&puppet, folder("../v2").join(sample));
        let files = || [BASELINE, "tests/evals/outputs.jsonl"].map(|file| puppet.read(file));
        let stored = files();
        puppet.run(&[]).exits(0).says("2 replayed");
        puppet.accept();
        assert_eq!(files(), stored);
        puppet.set(json!({"loses": lost})).run(&[]).blocks(&["regression"]);
    }
}
