//! `--from`, `--rescore` and shards.

use serde_json::{Value, json};

use crate::kit::{BASELINE, Project, Puppet, Ran, names};

fn shards(puppet: &Puppet, count: usize) {
    for shard in 1..=count {
        // One thread, so that each record has its cases in order.
        let (shard, out) = (format!("--shard={shard}/{count}"), format!("--out=target/{shard}"));
        let ran = puppet.run(&[&shard, &out, "--test-threads=1"]);
        assert_eq!(ran.report()["partial"], true);
    }
}

/// A report without what differs between two honest runs.
pub fn timeless(mut report: Value) -> Value {
    report["latency_ms"].take();
    report["next"].take();
    report
}

#[test]
fn merged_shards_give_the_report_of_one_run_and_a_lost_one_blocks() {
    let puppet = Puppet::new("shards", &Puppet::numbered(12));
    puppet
        .set(json!({"attempts": 3, "min_pass_rate": 0.9}))
        .script("c01=F")
        .accept()
        .script("c02=F c07=F c09=FP");
    let whole = puppet.run(&[]).blocks(&["regression", "win", "floor"]);
    shards(&puppet, 3);
    puppet.calls();
    let merged = puppet.run(&["--from", "target/3", "target/1", "target/2/run.jsonl"]);
    assert_eq!(timeless(merged.exits(1).report()), timeless(whole));
    assert_eq!(puppet.calls().len(), 0);

    puppet.script("c01=F");
    shards(&puppet, 3);
    Ran::of(puppet.evals(&[]).env("EVAL_FROM", "target/1:target/2:target/3")).exits(0);
    assert_eq!(
        puppet.run(&["--from", "target/1", "target/2"]).blocks(&["unresolved", "floor"])["attempts"]
            ["missing"],
        12
    );
    puppet.run(&["--from", "target/1"]).exits(1);
    puppet.run(&["--from", "last"]).exits(1);
    puppet.run(&["--from", "target/1", "target/2", "target/4"]).exits(2).says("target/4");
}

#[test]
fn a_repeated_result_other_data_other_labels_or_damage_is_bad_input() {
    let puppet = Puppet::new("bad-shards", "a b c d");
    shards(puppet.accept(), 2);
    let merge = || puppet.run(&["--from", "target/1", "target/2"]);
    puppet
        .run(&["--from", "target/1", "target/2", "target/1"])
        .exits(2)
        .says("a second result for attempt 0 of `set::a`");
    puppet
        .run(&["--from", "target/1", "target/2", "--out", "target/2"])
        .exits(2)
        .says("would overwrite");
    merge().exits(0);

    let sound = puppet.read("target/2/run.jsonl");
    puppet.edit("target/2/run.jsonl", "\"outcome\":\"pass\"", "\"outcome\":\"fine\"");
    merge().exits(2).says("run.jsonl:2: the run record is damaged");
    puppet.write("target/2/run.jsonl", sound.replacen("\"version\":1", "\"version\":2", 1));
    merge().exits(2).says("its format is version 2");
    puppet.write("target/2/run.jsonl", sound.trim_end());
    merge().blocks(&["interrupted"]);

    puppet.set(json!({"model": "other"})).run(&["--shard=2/2", "--out=target/2"]).exits(0);
    merge().exits(2).says("labels");
    puppet
        .set(json!({"model": null}))
        .patch("a", &json!({"expected": "y"}))
        .run(&["--shard=2/2", "--out=target/2"])
        .exits(0);
    merge().exits(2).says("`set::a` was graded by another version of its row");
    puppet.rows("a b c d");
    merge().exits(2).says("another version of the cases");
}

#[test]
fn another_builds_run_can_be_redrawn_but_cannot_pass_or_be_accepted_resumed_or_merged() {
    let puppet = Puppet::new("stale", "a b");
    shards(puppet.accept(), 2);
    puppet.run(&[]).exits(0);
    let baseline = puppet.rebuild().read(BASELINE);
    assert_eq!(puppet.run(&["--from", "last"]).blocks(&["stale"])["attempts"]["pass"], 2);
    puppet.run(&["--from", "last", "--out", "copy"]).blocks(&["stale"]);
    puppet.run(&["--from", "last", "--rescore"]).blocks(&["stale"]);
    puppet.run(&["--from", "last", "--accept"]).blocks(&["stale", "not_accepted"]);
    puppet.run(&["--resume"]).exits(2).says("the build has changed");
    puppet.run(&["--shard=1/2", "--out=target/1"]).exits(0);
    puppet
        .run(&["--from", "target/1", "target/2", "--out=merged"])
        .exits(2)
        .says("cannot be merged");
    puppet.run(&["--resume", "--from", "merged"]).exits(2);
    assert_eq!(puppet.read(BASELINE), baseline);
}

#[test]
fn the_same_commit_with_a_clean_tree_is_the_same_build() {
    let puppet = Puppet::new("same-commit", "a b");
    puppet.accept().write("Cargo.toml", "").commit();
    shards(&puppet, 2);
    let merge = || puppet.run(&["--from", "target/1", "target/2"]);
    puppet.rebuild().write("downloaded.zip", "");
    merge().exits(0);
    puppet.write("src/new.rs", "");
    merge().exits(2);
    puppet.commit();
    merge().exits(2);
}

#[test]
fn rescoring_shows_which_stored_verdicts_change_without_calling_the_system() {
    let puppet = Puppet::new("rescore", "a b c d e");
    puppet
        .set(json!({"lenient": true}))
        .script("b=F d=F e=!")
        .run(&["--accept", "--reason=why"])
        .exits(0);
    assert_eq!(puppet.calls().len(), 5);
    let ran = puppet.set(json!({"lenient": false})).run(&["--from", "last", "--rescore"]);
    let report = ran
        .says("2 stored verdicts changed")
        .says("set::b attempt 0: pass to fail")
        .blocks(&["edited"]);
    assert_eq!((&report["edited"], &report["known_failures"]), (&names("b d"), &names("e")));

    puppet
        .patch("b d", &json!({"expected": "no"}))
        .run(&["--from", "last"])
        .exits(2)
        .says("add --rescore");
    assert_eq!(
        puppet.run(&["--from", "last", "--rescore"]).blocks(&["edited"])["attempts"]["pass"],
        4
    );
    puppet.run(&["--from", "last", "--accept"]).exits(0);
    puppet
        .patch("a", &json!({"input": "new"}))
        .run(&["--from", "last", "--rescore"])
        .exits(2)
        .says("another version of its input");
    assert_eq!(puppet.calls().len(), 0);
}

#[test]
fn old_runs_are_pruned_but_never_one_that_is_still_needed() {
    let puppet = Puppet::new("pruning", "a b");
    let done = puppet.accept().run(&[]).run_folder();
    let resumable = puppet.script("a=?").run(&[]).run_folder();
    let shard = puppet.script("").run(&["--shard", "1/2"]).run_folder();
    let paid = puppet.run(&[]).run_folder();
    std::fs::create_dir(paid.join("recordings")).unwrap();
    for _ in 0..22 {
        puppet.run(&[]).exits(0);
    }
    let kept = || {
        std::fs::read_dir(done.parent().unwrap())
            .unwrap()
            .filter(|entry| entry.as_ref().unwrap().path().is_dir())
            .count()
    };
    assert_eq!(
        [&done, &resumable, &shard, &paid].map(|run| run.exists()),
        [false, true, true, true]
    );
    assert_eq!(kept(), 23);
    puppet.rebuild().run(&[]).exits(0);
    assert_eq!((kept(), paid.exists()), (21, true));
}

#[test]
fn verdicts_from_another_builds_scorer_never_pass_for_the_first_build() {
    let puppet = Puppet::new("borrowed-scorer", "a b");
    puppet.accept().script("a=F").write("Cargo.toml", "").commit().run(&[]).blocks(&["regression"]);
    puppet
        .rebuild()
        .set(json!({"lenient": true}))
        .run(&["--from", "last", "--rescore"])
        .blocks(&["stale"]);
    puppet.git(&["checkout", "."]).exits(0);
    puppet.run(&["--from", "last"]).blocks(&["stale"]);
    puppet.run(&["--resume"]).exits(2);
}

#[test]
fn a_run_belongs_to_the_content_of_the_tracked_files() {
    let puppet = Puppet::new("tracked-content", "a b c");
    puppet.accept().write("Cargo.toml", "").write("notes.md", "one").commit();
    puppet.script("c=A").write("notes.md", "two").run(&["--test-threads=1"]);
    // Committing what the run saw, or editing what the gate checks for itself, changes nothing.
    puppet.commit().write("tests/evals/README", "").commit();
    puppet.run(&["--from", "last"]).blocks(&["interrupted", "unresolved"]);

    for is_committed in [false, true] {
        puppet.script("a=F");
        if is_committed {
            puppet.commit();
        }
        puppet.run(&["--resume"]).exits(2).says("a tracked file");
    }
    puppet.script("").commit().run(&[]).exits(0);
    let from_last = || Ran::of(puppet.evals(&[]).envs([("CI", "true"), ("EVAL_FROM", "last")]));
    from_last().exits(0);
    std::fs::remove_file(puppet.path("notes.md")).unwrap();
    from_last().blocks(&["stale"]);
    puppet.git(&["checkout", "."]).exits(0);
    from_last().exits(0);
    puppet.script("a=F").commit();
    from_last().blocks(&["stale"]);
}

#[test]
fn a_label_brings_no_secret_into_the_files_of_a_run() {
    let (puppet, key) = (Puppet::new("label-secret", "a"), "canary-0123456789abcdef");
    puppet.set(json!({"model": format!("small?key={key}")}));
    Ran::of(puppet.evals(&["--accept", "--out=out"]).env("SOME_API_KEY", key)).exits(0);
    for file in ["out/run.jsonl", "out/report.json", "out/summary.md"] {
        let text = puppet.read(file);
        assert!(text.contains("small") && !text.contains(key), "{file}: {text}");
    }
}

#[test]
fn rescoring_cannot_pass_a_case_that_was_to_call_a_model_and_did_not() {
    let evals = r#"
        use eval_harness::prelude::*;

        golden_set! {
            name: set,
            rows: [{ id: "a", input: "a", expected: "a" }],
            uses_model,
            system: |row| row.input.clone(),
            scorer: |_, _| match std::env::var("DOWN") {
                Ok(_) => Score::unknown("the grader is down"),
                Err(_) => Score::pass(),
            },
        }

        fn main() -> std::process::ExitCode {
            eval_harness::suite!(expected_cases = 1).run()
        }
    "#;
    let project = Project::new("rescore-no-call", evals);
    Ran::of(project.build().evals(&[]).env("DOWN", "1")).exits(1).says("the grader is down");
    project.run(&["--from=last", "--rescore", "--accept"]).exits(1).says("made no call");
}
