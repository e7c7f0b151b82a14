//! `--review`, at a real terminal.

#![cfg(unix)]

use serde_json::json;

use crate::kit::{BASELINE, Project, Puppet, Ran, Terminal, names};
use crate::variants::models;

const CTRL_C: &str = "\u{3}";

fn review(project: &Project) -> Terminal {
    Terminal::start(project.evals(&["--review"]))
}

#[test]
fn what_was_decided_is_kept_on_ctrl_c_and_a_second_review_finishes() {
    let puppet = Puppet::new("review-half", "a b c d e");
    puppet.script("d=F").accept().script("a=F b=F c=F").run(&[]).exits(1).says("-- --review");
    puppet.calls();

    let mut terminal = review(&puppet);
    terminal.shows("[1/4] regression: set::a").shows("before: yes").shows("now: no").answers("a");
    terminal.shows("reason").types(" \rby desig!\u{7f}n\r");
    terminal.shows("[2/4] regression: set::b").answers("s");
    terminal.shows("[3/4] regression: set::c").answers("a").shows("reason").types("half a rea");
    terminal.shows("half a rea").types(CTRL_C).shows("1 accepted, 1 skipped, 2 not seen").exits(1);
    assert_eq!((&puppet.entry("a")["reasons"], puppet.calls().len()), (&json!(["by design"]), 0));
    let report = puppet.run(&[]).blocks(&["regression", "win"]);
    assert_eq!((&report["regressions"], &report["wins"]), (&names("b c"), &names("d")));

    let mut terminal = review(&puppet);
    terminal.shows("[1/3]").answers("a").shows("reason").types("\u{1b}");
    terminal.shows("A accept all 3 left").answers("A").shows("reason").types("all is well\r");
    terminal.shows("3 accepted, 0 skipped").shows("gate: pass").exits(0);
    assert_eq!(puppet.entry("c")["reasons"], json!(["all is well"]));
    puppet.run(&[]).exits(0);
    review(&puppet).shows("the run has no changes").exits(0);
}

#[test]
fn a_removed_case_and_the_policy_are_accepted_apart_and_outlive_a_kill() {
    let puppet = Puppet::new("review-policy", "a b c");
    puppet.set(json!({"min_pass_rate": 0.9})).accept();
    puppet.rows("a").set(json!({"pin": 1, "min_pass_rate": 0.5})).run(&[]).exits(1);
    let mut terminal = review(&puppet);
    terminal.shows("removed: set::b").answers("a").shows("reason").types("out of date\r");
    terminal.shows("removed: set::c").kill();
    assert_eq!(puppet.run(&[]).blocks(&["removed", "policy_loosened"])["removed"], names("c"));

    let mut terminal = review(&puppet);
    terminal.shows("removed: set::c").answers("s").shows("min_pass_rate was 0.9, and is 0.5");
    terminal.answers("a").shows("reason").types("too strict\r").shows("gate: block").exits(1);
    assert_eq!(puppet.run(&[]).blocks(&["removed"])["removed"], names("c"));
}

#[test]
fn accepting_case_by_case_cannot_hide_a_broad_drop() {
    let ids = Puppet::numbered(12);
    let puppet = Puppet::new("review-broad", &ids);
    puppet.set(json!({"attempts": 5})).accept();
    // With fewer attempts each case is a change of its own, which would rewrite its counts.
    let lower: String = ids.split_whitespace().map(|id| format!("{id}=PPFP ")).collect();
    puppet.script(&lower).set(json!({"attempts": 4})).run(&[]).blocks(&["broad_drop", "loosened"]);
    let mut terminal = review(&puppet);
    terminal.shows("[1/13] broad drop").shows("set::c00: verdict from 1.00 to 0.75").answers("s");
    terminal.shows("skips 12 changed cases").shows("0 accepted, 13 skipped").exits(1);

    let script = lower.replace("PPFP", "PPFPFP") + "c11=F";
    puppet
        .script(&script)
        .set(json!({"attempts": 5}))
        .run(&[])
        .blocks(&["regression", "broad_drop"]);
    let mut terminal = review(&puppet);
    terminal.shows("broad drop").answers("s").shows("regression: set::c11").answers("a");
    terminal.shows("reason").types("known\r").shows("gate: block (broad drop)").exits(1);

    puppet.script(&(script + " c10=F")).run(&[]).blocks(&["regression", "broad_drop"]);
    let mut terminal = review(&puppet);
    terminal.shows("broad drop").answers("a").shows("reason").types("a cheaper model\r");
    terminal.shows("regression: set::c10").answers("q").exits(1);
    assert_eq!(puppet.entry("c00")["passes"], 3);
    assert_eq!(puppet.run(&[]).blocks(&["regression"])["regressions"], names("c10"));
}

#[test]
fn a_changed_reply_is_a_coloured_diff_and_accepting_all_prunes_the_old_recordings() {
    let project = models("review-recordings");
    project.run(&["--live", "--accept"]).exits(0);
    let command = |flags: &[&str]| {
        let mut command = project.evals(flags);
        command.env("MODEL", "small");
        command
    };
    let recordings = || Ran::of(project.command("grep").args(["-rl", "large", "tests/evals"]));
    Ran::of(&mut command(&["--live"])).blocks(&["regression", "win"]);
    recordings().exits(0);
    let mut terminal = Terminal::start(command(&["--review", "--reason=cheaper"]));
    terminal.shows("regression: tickets::t31").shows("[-billing-]{+shipping+}");
    assert!(terminal.raw().contains("\u{1b}[31m{+shipping+}"), "{}", terminal.raw());
    terminal.answers("a").answers("a").shows("win: tickets::t25").answers("a");
    terminal.shows("gate: pass").exits(0);
    recordings().exits(1);
    Ran::of(&mut command(&[])).exits(0);
}

#[test]
fn a_deep_entry_is_accepted_only_with_live() {
    let project = models("review-deep");
    let command = |model, flags: &[&str]| {
        let mut command = project.evals(flags);
        command.envs([("MODEL", model), ("DEEP", "1")]);
        command
    };
    Ran::of(&mut command("large", &["--live", "--accept"])).exits(0);
    Ran::of(&mut command("small", &["--live"])).exits(1).says("-- --review --live");
    let before = project.read(BASELINE);
    let mut terminal = Terminal::start(command("small", &["--review"]));
    terminal.answers("A").shows("refused").shows("-- --review --live").answers("q").exits(1);
    assert_eq!(project.read(BASELINE), before);

    let mut terminal = Terminal::start(command("small", &["--review", "--live", "--reason=cheap"]));
    terminal.answers("a").answers("A").shows("gate: pass").exits(0);
    Ran::of(&mut command("small", &[])).exits(0);
}

#[test]
fn a_run_that_cannot_be_accepted_is_refused_before_any_question() {
    let puppet = Puppet::new("review-refused", "a b");
    review(&puppet).shows("there is no last run").exits(2);
    let before = puppet.accept().read(BASELINE);
    puppet.script("a=F b=?").run(&[]).exits(1);
    review(&puppet).shows("the baseline is unchanged: unresolved").exits(1);
    puppet.script("a=F").run(&[]).exits(1);
    puppet.run(&["--review"]).exits(2).says("--review needs a terminal");
    Ran::of(puppet.evals(&[]).envs([("EVAL_REVIEW", "1"), ("CI", "1")]))
        .exits(2)
        .says("pass --review");
    review(puppet.rebuild()).shows("unchanged: results of another build").exits(1);
    assert_eq!(puppet.read(BASELINE), before);
}
