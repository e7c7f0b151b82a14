//! Single cases and small suites under the sequential tests.

use super::*;
use crate::gate::{Change, Loss, Reason};

/// `script` has a letter for each attempt, and its last letter stands for all later ones.
fn step(script: &str, index: u32) -> Ended {
    verdict(script.as_bytes()[(index as usize).min(script.len() - 1)] == b'P')
}

/// The changes of one case in a suite of `pinned`, and how many attempts it took to tell.
fn judged(pinned: usize, declared: u32, before: &str, now: &str) -> (Vec<Change>, usize) {
    let cases = cases(2, declared, before.len() as u32);
    let script = |script| move |case, index| step(if case == 0 { script } else { "P" }, index);
    let baseline = accept(&cases, None, None, script(before)).unwrap();
    let mut gate = gate(&cases, Some(&baseline));
    gate.tests = crate::gate::noise::NoiseTests::new(&Policy::default(), pinned);
    let run = run(&cases, &gate, script(now));
    let comparison = gate.compare(&run, 0);
    (comparison.changes.clone(), (declared + comparison.confirmations().attempts) as usize)
}

#[test]
fn an_unchanged_case_is_left_after_few_attempts() {
    assert_eq!(judged(50, 1, &"P".repeat(20), "P"), (vec![], 2));
    assert_eq!(judged(50, 1, &"F".repeat(20), "F"), (vec![], 1));
    assert_eq!(judged(50, 5, "PPPPP", "PFPFP"), (vec![], 5));
}

#[test]
fn a_deep_entry_proves_a_break_a_fall_to_half_and_a_win() {
    let (always, never) = ("P".repeat(20), "F".repeat(20));
    assert_eq!(judged(50, 1, &always, "F"), (vec![Change::Regression], 3));
    assert_eq!(judged(50, 1, &always, &"PF".repeat(30)).0, [Change::Regression]);
    assert_eq!(judged(50, 1, &never, "P").0, [Change::Win]);
}

#[test]
fn a_case_that_mostly_passed_cannot_die_in_a_suite_of_any_size() {
    for (pinned, before) in [(2, "PPF"), (50, "PFPFP"), (20_000, "PPF"), (20_000, "PP")] {
        let declared = before.len() as u32;
        assert_eq!(judged(pinned, declared, before, "F").0, [Change::Regression], "{before}");
    }
    let passes_late = "F".repeat(100) + "P";
    assert_eq!(judged(20_000, 3, "PPF", &passes_late), (vec![], 101));
}

#[test]
fn a_run_with_no_pass_blocks_unless_a_confirmation_passes() {
    let cases = cases(3, 5, 5);
    let baseline = accept(&cases, None, None, |_, index| step("PF", index)).unwrap();
    let gate = gate(&cases, Some(&baseline));
    let reasons = |script| {
        let run = run(&cases, &gate, |_, index| step(script, index));
        Vec::from_iter(gate.decide(&run).reasons.into_keys())
    };
    assert_eq!(reasons("F"), [Reason::BroadDrop]);
    assert_eq!(reasons("FFFFFFFPF"), []);
}

#[test]
fn a_broad_gain_lowers_no_entry_without_a_reason() {
    let cases = cases(31, 5, 5);
    let scripts = |one, rest| move |case, index| step(if case == 0 { one } else { rest }, index);
    let before = accept(&cases, None, None, scripts("P", "PPF")).unwrap();
    let now = scripts("FFFFP", "FP");
    assert_eq!(accept(&cases, Some(&before), None, now), Err(Refusal::NeedsReason));

    let gate = gate(&cases, Some(&before));
    let run = run(&cases, &gate, now);
    assert!(matches!(*gate.decide(&run).comparisons[0].losses, [Loss::Lowered { .. }]));
    let after = accept(&cases, Some(&before), Some("why"), now).unwrap();
    let with_reasons = after.entries.iter().map(|(_, entry)| entry.reasons.len());
    assert_eq!((after.entries[0].1.passes, with_reasons.sum()), (1, 1));
}

#[test]
fn one_large_fall_is_no_broad_drop() {
    let cases = cases(50, 5, 5);
    let baseline = accept(&cases, None, None, |_, _| verdict(true)).unwrap();
    let gate = gate(&cases, Some(&baseline));
    let run = run(&cases, &gate, |case, index| step(if case == 0 { "FFFFFP" } else { "P" }, index));
    let decision = gate.decide(&run);
    assert!(decision.passes() && decision.comparisons[0].is_suspected());
}

#[test]
fn the_sensitivity_names_a_depth_that_catches_a_fall_to_half() {
    let tests = crate::gate::noise::NoiseTests::new(&Policy::default(), 50);
    let enough = tests.sensitivity(5).unwrap().attempts_for_half;
    assert!(tests.sensitivity(enough).is_none() && tests.sensitivity(enough - 1).is_some());
}
