//! Judges with a scale. The stub gives an output the level of its last character.

use serde_json::json;

use super::{Judged, RECORD, TEST, finding};

const GRADED: &str = "id,input,output,label
a,qa,is 1,1
b,qb,is 3,2.0
c,qc,is 3,3
d,qd,is 5,4
e,qe,is 4,5
f,qf,is 4,pass
";

fn graded(name: &str, held_out: &str) -> Judged {
    let judged = Judged::new(name, held_out);
    judged.set("LEVELS", "worst,bad,fair,good,best");
    judged
}

#[test]
fn levels_are_held_against_graded_labels() {
    let judged = graded("scale-fit", GRADED);
    let ran = judged.run(TEST);
    ran.exits(0).says("6 of 6 agree");
    ran.says("on 5 rows with a level, weighted kappa 0.84211, mean absolute error 0.60");
    ran.says("wrong level: d\n at: held.csv:5\n input: qd\n output: is 5\n label: pass, level 4");
    assert_eq!(finding(&ran)["levels"]["mean_absolute_error"], 0.6);

    judged.set("KAPPA", "0.9").run(TEST).exits(1).says("0.84211 on 5 rows, and it needs 0.9");
    judged.edit("held.csv", "b,qb,is 3,2.0\n", "");
    judged.run(TEST).exits(1).says("it was wrong on, and the sample has since lost, 1 row (b)");
}

#[test]
fn a_judge_that_is_right_about_passing_is_unfit_if_its_levels_are_not() {
    let far = "input,output,label\na,is 3,1\nb,is 1,3\nc,is 5,4\nd,is 4,5\n";
    let judged = graded("scale-unfit", far);
    judged.run(TEST).exits(1).says("4 of 4 agree").says("and it needs 0.7");
    judged.write("held.csv", "input,output,label\na,is 3,no\nb,is 1,no\nc,is 5,yes\nd,is 4,yes\n");
    judged.run(TEST).exits(0).says("relabelled after judging");
}

#[test]
fn a_level_is_a_graded_value_and_the_passing_level_is_part_of_the_judge() {
    let judged = graded("scale-value", GRADED);
    judged.run(TEST).exits(0);
    let run = |suffix| judged.set("SUFFIX", suffix).run(&["blocking", "--live", "--accept"]);
    run(" 4").exits(0).says("test blocking::a ... ok");
    run(" 3").exits(1).says("0.500 is under the threshold 0.75: level 3 of 5: as I see it");
    run(" 9").exits(1).says("its `verdict` is no level from 1 to 5");
    judged.set("PASSES_FROM", "3").run(TEST).exits(2).says("spent");
}

#[test]
fn a_scale_or_a_label_that_makes_no_sense_is_refused() {
    let judged = graded("scale-refused", "input,output,label\na,is 3,1\nb,is 1,6\n");
    judged.run(TEST).exits(2).says("held.csv:3: column `label`").says("or a level from 1 to 5");
    judged.set("PASSES_FROM", "1").run(TEST).exits(2).says("must be a level from 2 to 5");
    judged.unset("LEVELS").run(TEST).exits(2).says("its scale must have 2 to 10 levels");
    judged.unset("PASSES_FROM").run(TEST).exits(2).says("held.csv:2: column `label`: \"1\" is not");
}

#[test]
fn stored_levels_count_without_asking_again() {
    let judged = graded("scale-stored", GRADED);
    let stored = include_str!("v2/right.jsonl");
    judged.write(RECORD, stored);
    let ran = judged.run(&["--calibrate", "--held-out"]);
    assert_eq!(finding(ran.exits(0))["levels"]["rows"], json!(5));
    assert_eq!(judged.read(RECORD), stored);

    judged.edit(RECORD, r#""verdict_level":5"#, r#""verdict_level":4"#);
    judged.run(TEST).exits(2).says("this line is not a verdict as --calibrate wrote it");
}
