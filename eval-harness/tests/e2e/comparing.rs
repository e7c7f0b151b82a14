//! Comparing with a baseline, one attempt to a case.

use serde_json::json;

use crate::kit::{BASELINE, Project, Puppet, names};

#[test]
fn an_equal_rate_hides_neither_a_win_nor_a_regression() {
    let puppet = Puppet::new("equal-rate", "a b c d e");
    let ran = puppet.script("b=F e=F").accept().script("d=F e=F").run(&[]);
    let report = ran.blocks(&["regression", "win"]);
    assert_eq!((&report["wins"], &report["regressions"]), (&names("b"), &names("d")));
    assert_eq!(report["known_failures"], names("e"));
    ran.says("before: 60.0% (3/5)").says("now: 60.0% (3/5)").says("2 passed; 3 failed; 1 ignored");
}

#[test]
fn a_better_rate_does_not_excuse_regressions() {
    let puppet = Puppet::new("better-rate", &Puppet::numbered(12));
    let ran = puppet.script("c05=F c07=F c10=F").accept().script("c00=F c11=F").run(&[]);
    let report = ran.says("before: 75.0%").says("now: 83.3%").blocks(&["regression", "win"]);
    assert_eq!(
        (&report["wins"], &report["regressions"]),
        (&names("c05 c07 c10"), &names("c00 c11"))
    );
    puppet.set(json!({"allow_wins": true})).run(&[]).blocks(&["regression", "policy_loosened"]);
}

#[test]
fn a_bug_report_is_a_known_failure_then_a_win_then_guarded() {
    let puppet = Puppet::new("bug-report", "a b");
    puppet.accept().rows("a b bug").script("bug=F").set(json!({"pin": 3}));
    assert_eq!(puppet.run(&[]).blocks(&["added"])["added"], names("bug"));
    puppet.accept().run(&[]).exits(0).says("set::bug ... ignored (known failure)");
    assert_eq!(puppet.script("").run(&[]).blocks(&["win"])["wins"], names("bug"));
    let returned = puppet.accept().script("bug=F").run(&[]);
    assert_eq!(
        returned.says("before: 100.0%").says("now: 66.7%").blocks(&["regression"])["regressions"],
        names("bug")
    );
}

#[test]
fn a_wrong_count_blocks_before_any_case_runs_whatever_the_flags() {
    let puppet = Puppet::new("wrong-count", "a b c d");
    let baseline = puppet.accept().read(BASELINE);
    puppet.rows("a b c");
    for flags in [
        &[][..],
        &["set::a"],
        &["nothing"],
        &["--exact", "gate"],
        &["--shard", "1/2"],
        &["--ignored"],
    ] {
        let ran = puppet.run(flags);
        ran.says("the suite pins 4 cases and found 3").says("gone: set::d").never_says("3/3");
        ran.says("is not linked").says("#[cfg(test)]");
        assert_eq!(ran.blocks(&["count"])["cases"]["found"], 3);
    }
    puppet.run(&["--accept", "--reason", "x"]).blocks(&["count", "not_accepted"]);
    puppet.run(&["--from", "last"]).exits(1);
    puppet.rows("a b c d e").run(&[]).exits(1).says("new: set::e").says("to 5");
    assert_eq!((puppet.calls().len(), puppet.read(BASELINE)), (0, baseline));
}

#[test]
fn a_swap_that_keeps_the_count_names_both() {
    let puppet = Puppet::new("swap", "a b c");
    let report = puppet
        .accept()
        .rows("a b z")
        .run(&[])
        .says("removed: set::c")
        .blocks(&["removed", "added"]);
    assert_eq!((&report["removed"], &report["added"]), (&names("c"), &names("z")));
    puppet.run(&["set::c"]).exits(1);
    puppet.run(&["set::a"]).exits(0);
    puppet.run(&["--exact", "gate"]).exits(1);
}

#[test]
fn an_edit_that_makes_a_wrong_output_pass_is_never_a_win() {
    let puppet = Puppet::new("edited", "a b");
    puppet
        .set(json!({"allow_wins": true}))
        .script("b=F")
        .accept()
        .patch("b", &json!({"expected": "no"}));
    let report = puppet.run(&[]).blocks(&["edited"]);
    assert_eq!((&report["edited"], &report["wins"]), (&names("b"), &names("")));
    puppet.run(&["--accept"]).blocks(&["edited", "not_accepted"]);
    puppet.run(&["--accept", "--reason", "no is right"]).exits(0);
    puppet
        .patch("a", &json!({"input": "other"}))
        .run(&[])
        .says("its input was edited")
        .blocks(&["edited"]);
}

#[test]
fn reformatting_and_relabelling_rows_changes_nothing() {
    let puppet = Puppet::new("reformatted", "a b");
    let rows = "\u{feff}{ \"expected\": \"yes\", \"input\": \"\\u0062\", \"id\": \"b\", \"tags\": [\"x\"] }\r\n\r\n\
                {\"id\":\"a\",\"input\":\"a\",\"expected\":\"yes\",\"source\":\"a ticket\"}";
    puppet.accept().write("cases.jsonl", rows).run(&[]).exits(0);
}

#[test]
fn ignoring_a_baselined_case_blocks_until_accepted_and_stays_visible() {
    let puppet = Puppet::new("ignoring", "a b");
    puppet.accept().patch("b", &json!({"ignore": "too slow"})).script("b=F");
    assert_eq!(puppet.run(&[]).blocks(&["ignored"])["newly_ignored"], names("b"));
    puppet.run(&["--exact", "gate"]).exits(1);
    puppet.run(&["--accept"]).says("needs --reason").exits(1);
    puppet.run(&["--accept", "--reason", "slow"]).exits(0);
    let ran = puppet.run(&[]);
    assert_eq!(ran.exits(0).says("set::b ... ignored (too slow)").report()["cases"]["ignored"], 1);
    assert!(!puppet.calls().contains(&"b 0".to_owned()));

    puppet.run(&["--ignored"]).blocks(&["ignored_case_failed"]);
    assert_eq!(puppet.calls(), ["b 0"]);
    puppet.script("").run(&["--include-ignored"]).exits(0);
    puppet.rows("a b").run(&[]).says("no longer ignored").blocks(&["edited"]);
}

const MODULE: &str = r#"
mod billing {
    use eval_harness::prelude::*;

    fn double(n: u32) -> u32 { n * 2 }

    #[eval_case]
    fn doubles_two() -> Score { exact(double(2), 4) }

    #[eval_case]
    fn doubles_three() -> Score { exact(double(3), 6) }

    #[eval_case]
    fn doubles_five() -> Score { exact(double(5), 11) }

    golden_set! {
        name: rows,
        rows: [{ id: "one", input: "1", expected: "2" }],
        system: |row| double(row.input.parse().unwrap()).to_string(),
    }
}

fn main() -> std::process::ExitCode {
    eval_harness::suite!(expected_cases = 4).allow_wins().run()
}
"#;

#[test]
fn code_can_be_reformatted_and_moved_but_not_bent_into_a_win() {
    let project = Project::new("moving", MODULE);
    project.build().run(&["--accept"]).exits(0);
    project.cargo(&["fmt"]).exits(0);
    assert_ne!(project.read("tests/evals.rs"), MODULE);
    assert_eq!(project.build().run(&[]).exits(0).report()["code_changed"], json!([]));

    project.edit("tests/evals.rs", "double(5), 11", "double(5), 10").edit(
        "tests/evals.rs",
        "double(2), 4",
        "double(2), 2 + 2",
    );
    let report = project.build().run(&[]).blocks(&["edited"]);
    assert_eq!(
        (&report["edited"], &report["wins"]),
        (&json!(["billing::doubles_five", "billing::doubles_two"]), &json!([]))
    );
    assert_eq!(report["difference"]["mean"], 0.25);
    assert_eq!(report["code_changed"], json!(["billing::doubles_five", "billing::doubles_two"]));
    project.run(&["--accept"]).exits(0);

    project.edit("tests/evals.rs", "mod billing", "mod invoices").edit(
        "tests/evals.rs",
        "double(3), 6",
        "double(3), 7",
    );
    let ran = project.build().run(&[]);
    let report = ran
        .says("it was billing::doubles_three")
        .says("before: 6")
        .blocks(&["regression", "moved"]);
    assert_eq!(report["regressions"], json!(["invoices::doubles_three"]));
    assert_eq!(report["moved_from"]["invoices::rows::one"], "billing::rows::one");
    assert_eq!((report["moved"].as_array().unwrap().len(), &report["removed"]), (4, &json!([])));
    project.run(&["--accept", "--reason", "renamed"]).exits(0);
    assert!(
        !(project.read(BASELINE) + &project.read("tests/evals/outputs.jsonl")).contains("billing")
    );
}
