//! `--accept`, and the baseline as a file that people merge and damage.

use serde_json::json;

use crate::kit::{BASELINE, Puppet, Ran, names};

const OUTPUTS: &str = "tests/evals/outputs.jsonl";

#[test]
fn accepting_twice_writes_the_same_bytes_and_a_crlf_checkout_reads_the_same() {
    let puppet = Puppet::new("twice", "a b c");
    puppet.accept().rows("a b d").script("b=F").run(&["--accept", "--reason", "why"]).exits(0);
    let first = (puppet.read(BASELINE), puppet.read(OUTPUTS));
    puppet.run(&["--accept", "--reason", "another"]).exits(0);
    assert_eq!((puppet.read(BASELINE), puppet.read(OUTPUTS)), first);

    puppet.write(BASELINE, format!("\u{feff}{}", first.0.replace('\n', "\r\n")));
    puppet.write(OUTPUTS, first.1.replace('\n', "\r\n"));
    puppet.run(&[]).exits(0);
    puppet.script("").run(&[]).says("before: no").blocks(&["win"]);
}

#[test]
fn whatever_loses_a_pass_or_loosens_the_gate_needs_a_reason_which_is_stored() {
    type Change = fn(&Puppet) -> &Puppet;
    let changes: [(&str, Change); 8] = [
        ("regression", |puppet| puppet.script("a=F")),
        ("removed", |puppet| puppet.rows("z b").patch("b", &json!({"critical": true}))),
        ("ignored", |puppet| puppet.patch("a", &json!({"ignore": true}))),
        ("edited", |puppet| puppet.patch("a", &json!({"expected": "never"}))),
        ("loosened", |puppet| puppet.patch("b", &json!({"critical": false}))),
        ("loosened", |puppet| puppet.set(json!({"attempts": 2}))),
        ("policy_loosened", |puppet| puppet.set(json!({"min_pass_rate": null}))),
        ("policy_loosened", |puppet| puppet.set(json!({"false_alarm_rate": 0.001}))),
    ];
    for (reason, change) in changes {
        let puppet = Puppet::new("needs-reason", "a b");
        puppet
            .patch("b", &json!({"critical": true}))
            .set(json!({"attempts": 3, "min_pass_rate": 0.25}));
        let before = puppet.accept().read(BASELINE);
        for flags in [
            &["--accept"][..],
            &["--accept", "--reason", " "],
            &["--accept", "--reason", "why this is right"],
        ] {
            let refused = change(&puppet).run(flags);
            assert_eq!(refused.exits(1).says("needs --reason").report()["reasons"][0], reason);
        }
        assert_eq!(puppet.read(BASELINE), before);
        puppet.run(&["--accept", "--reason", "agreed in review"]).exits(0);
        assert!(puppet.read(BASELINE).contains("agreed in review"), "{reason}");
        puppet.run(&[]).exits(0);
    }
}

#[test]
fn an_accepted_run_is_shown_beside_the_baseline_that_it_replaced() {
    let puppet = Puppet::new("accept-before", "a b");
    assert_eq!(puppet.script("b=F").run(&["--accept"]).exits(0).report()["before"], json!(null));
    let accepted = puppet.script("").run(&["--accept"]);
    accepted.exits(0).says("before: 50.0% (1/2)").says("now: 100.0% (2/2)").says("accepted: 1 win");
}

#[test]
fn an_unresolved_case_is_never_accepted() {
    let puppet = Puppet::new("unresolved-accept", "a b");
    puppet
        .script("b=?")
        .run(&["--accept", "--reason", "x"])
        .exits(1)
        .says("the baseline is unchanged");
    puppet.run(&["--accept", "--from", "last"]).exits(1);
    assert!(!puppet.path("tests").exists());
}

#[test]
fn accepting_cannot_pass_a_critical_failure_or_a_broken_floor() {
    let puppet = Puppet::new("accept-then-gate", "a b");
    puppet.script("b=F").set(json!({"min_pass_rate": 0.9})).run(&["--accept"]).blocks(&["floor"]);
    assert_eq!(puppet.entry("b")["passes"], 0);
    puppet
        .patch("b", &json!({"critical": true}))
        .run(&["--accept"])
        .blocks(&["critical_failure", "floor"]);
    puppet.run(&["set::b"]).blocks(&["critical_failure"]);
}

#[test]
fn a_filtered_accept_keeps_every_other_entry_and_the_policy() {
    let puppet = Puppet::new("filtered-accept", "a b c");
    puppet.script("a=F b=F").set(json!({"min_pass_rate": 0.3})).accept();
    puppet
        .script("")
        .rows("a b z")
        .set(json!({"min_pass_rate": null}))
        .run(&["set::a"])
        .blocks(&["win"]);
    puppet.run(&["--accept", "--from", "last"]).exits(0);
    let passes = ["a", "b", "c", "z"].map(|id| puppet.entry(id)["passes"].take());
    assert_eq!(passes, [json!(1), json!(0), json!(1), json!(null)]);
    puppet.run(&[]).blocks(&["removed", "policy_loosened", "win", "added"]);
}

#[test]
fn many_processes_accept_at_once_and_lose_no_entry() {
    let ids = Puppet::numbered(12);
    let puppet = Puppet::new("many-accept", &ids);
    std::thread::scope(|scope| {
        for id in ids.split_whitespace() {
            let puppet = &puppet;
            scope.spawn(move || puppet.run(&["--accept", id]).exits(0).status);
        }
    });
    puppet.run(&[]).exits(0);
}

#[test]
fn in_ci_only_the_flag_accepts() {
    let puppet = Puppet::new("ci-accept", "a");
    let with = |flags: &[&str], variables: &[(&str, &str)]| {
        Ran::of(puppet.evals(flags).envs(variables.to_vec()))
    };
    with(&[], &[("CI", "true"), ("EVAL_ACCEPT", "1")]).exits(2).says("stray variable");
    with(&[], &[("CI", "true"), ("EVAL_AUDIT", "1")]).exits(2).says("stray variable");
    with(&[], &[("EVAL_ACCEPT", "0"), ("EVAL_VARIANT", ""), ("EVAL_FROM", "")])
        .blocks(&["no_baseline", "added"]);
    with(&[], &[("EVAL_ACCEPT", "1")]).exits(0);
    puppet.script("a=F");
    with(&["--accept"], &[("CI", "true"), ("EVAL_REASON", "by variable")]).exits(0);
    assert_eq!(puppet.entry("a")["reasons"], json!(["by variable"]));
}

#[test]
fn a_damaged_or_newer_baseline_is_bad_input_and_stays_as_it_is() {
    let puppet = Puppet::new("damaged", "a b");
    let sound = puppet.accept().read(BASELINE);
    for (damaged, message) in [
        (sound[..sound.len() / 2].to_owned(), "the baseline is damaged"),
        (String::new(), "baseline.json:1: the baseline is damaged"),
        ("{}".to_owned(), "missing field"),
        (
            sound.replacen("\"passes\":1", "\"passes\":7", 1),
            "baseline.json:4: the baseline is damaged: `set::a` cannot have 7/1",
        ),
        (sound.replacen("\"passes\"", "\"pases\"", 1), "unknown field `pases`"),
        (
            sound.replace("\"version\": 2", "\"version\": 3"),
            "baseline.json:8: its format is version 3",
        ),
        (r#"{"cases": [], "version": 9}"#.to_owned(), "a newer release wrote it"),
    ] {
        puppet.write(BASELINE, &damaged);
        puppet.run(&[]).exits(2).says(message);
        puppet.run(&["--accept", "--reason", "x"]).exits(2);
        assert_eq!(puppet.read(BASELINE), damaged);
    }
    std::fs::remove_file(puppet.path(BASELINE)).unwrap();
    puppet.run(&[]).blocks(&["no_baseline", "added"]);
}

#[test]
fn bad_data_exits_2_with_its_place_and_leaves_no_old_report() {
    let puppet = Puppet::new("bad-data", "a b");
    let baseline = puppet.accept().read(BASELINE);
    puppet.run(&["--out", "out"]).exits(0);
    puppet.rows("a a").run(&["--accept"]).exits(2).says("cases.jsonl:2:").says("line 1");
    puppet
        .rows("a b")
        .edit("cases.jsonl", "\"input\":\"b\"", "\"input\":b")
        .run(&["--accept"])
        .exits(2)
        .says("cases.jsonl:2:");
    std::fs::remove_file(puppet.path("cases.jsonl")).unwrap();
    puppet.run(&["--accept", "--out", "out"]).exits(2).says("cases.jsonl");
    assert!(!puppet.path("out/report.json").exists());
    assert_eq!(puppet.read(BASELINE), baseline);
}

/// Two branches from one baseline, with only the harness's own files merged by git.
fn merge(puppet: &Puppet, ours: impl Fn(), theirs: impl Fn()) -> Ran {
    puppet.write(".git/info/exclude", "/*.json\n/*.jsonl\n").commit();
    puppet.git(&["checkout", "-b", "theirs"]).exits(0);
    theirs();
    puppet.commit().git(&["checkout", "main"]).exits(0);
    ours();
    puppet.commit().git(&["merge", "theirs", "-m", "merge"])
}

#[test]
fn branches_that_each_add_a_case_merge_cleanly_even_at_the_same_place() {
    let puppet = Puppet::new("branches-add", "a z");
    puppet.accept().set(json!({"pin": 3}));
    merge(&puppet, || _ = puppet.rows("a n z").accept(), || _ = puppet.rows("a m z").accept())
        .exits(0);
    puppet
        .rows("a m n z")
        .run(&[])
        .says("pins 3 cases and found 4")
        .says("to 4")
        .never_says("new:")
        .exits(1);
    puppet.set(json!({"pin": 4})).run(&[]).exits(0);
}

#[test]
fn changes_to_neighbouring_cases_merge_without_any_git_attribute() {
    let puppet = Puppet::new("branches-neighbours", "a b");
    puppet.accept().write("tests/evals/.gitattributes", "");
    let lose = |id: &str| {
        _ = puppet.script(&format!("{id}=F")).run(&["--accept", "--reason", id]).exits(0)
    };
    merge(&puppet, || lose("a"), || lose("b")).exits(0);
    assert_eq!(puppet.script("a=F b=F").run(&[]).exits(0).report()["known_failures"], names("a b"));
}

#[test]
fn a_conflict_is_bad_input_until_accepted_and_keeps_both_reasons() {
    for (attributes, message) in
        [("", "it holds a merge conflict"), ("*.json* merge=union", "is there twice")]
    {
        let puppet = Puppet::new("branches-conflict", "a b");
        puppet.accept().write("tests/evals/.gitattributes", attributes);
        let lose =
            |reason: &str| _ = puppet.script("a=F").run(&["--accept", "--reason", reason]).exits(0);
        merge(&puppet, || lose("ours"), || lose("theirs"));
        puppet.run(&[]).exits(2).says(message).says("baseline.json:").says("-- --accept");
        puppet.script("a=F b=F").run(&["--accept"]).exits(1).says("needs --reason");
        puppet.script("a=F").accept().run(&[]).exits(0);
        assert_eq!(puppet.entry("a")["reasons"], json!(["ours", "theirs"]));
    }
}

#[test]
fn a_prompt_edit_and_a_new_row_merge_in_plain_git() {
    let rows = "a b c d";
    for new in ["a", "c", "d"] {
        let puppet = Puppet::new("branches-prompt", &rows.replace(new, ""));
        let record = |prompt: &str, rows: &str, said: &str| {
            let ids = rows.split_whitespace();
            puppet.rows(rows).set(json!({"prompt": prompt, "pin": ids.clone().count()}));
            puppet.script(&ids.map(|id| format!("{id}=:{said} ")).collect::<String>());
            puppet.run(&["--live", "--accept"]).exits(0);
        };
        record("one", &rows.replace(new, ""), "yes");
        puppet.write("tests/evals/.gitattributes", "");
        let before = puppet.read(BASELINE);
        let edit = || {
            record("two", &rows.replace(new, ""), "yes!");
            assert_eq!(puppet.read(BASELINE), before);
        };
        merge(&puppet, edit, || record("one", rows, "yes")).exits(0);
        puppet
            .rows(rows)
            .set(json!({"pin": 4}))
            .run(&["--live"])
            .exits(0)
            .says("1 live, 3 replayed");
    }
}

#[test]
fn a_conflict_in_the_outputs_names_the_command_that_mends_it() {
    let puppet = Puppet::new("branches-outputs", "a");
    puppet.accept().write("tests/evals/.gitattributes", "");
    let say = |script: &str| _ = puppet.script(script).accept();
    merge(&puppet, || say("a=:yes!"), || say("a=:yes?")).exits(1);
    puppet.run(&[]).exits(2).says("outputs.jsonl:4: it holds a merge conflict").says("-- --accept");
    puppet.accept().run(&[]).exits(0);
}
