//! Graded values and named parts.

use super::*;
use crate::gate::{Edit, Reason};
use crate::record::Aspect;
use crate::score::{Score, all, any};

/// An attempt whose output is told by its value.
fn graded(value: f64, replies: Option<u64>) -> Ended {
    Ended::made_up(&Score::graded(value, "").threshold(0.5), (value * 1e4) as u64 + 1, replies)
}

fn part(name: &str, passes: bool) -> Score {
    if passes { Score::pass() } else { Score::fail("") }.named(name)
}

fn reasons(
    cases: &Arc<Cases>,
    baseline: &Baseline,
    attempt: impl FnMut(usize, u32) -> Ended,
) -> Vec<Reason> {
    let gate = gate(cases, Some(baseline));
    let run = run(cases, &gate, attempt);
    gate.decide(&run).reasons.into_keys().collect()
}

fn value(baseline: &Baseline) -> f64 {
    baseline.entries[0].1.sample(&Aspect::Value).mean()
}

#[test]
fn small_falls_add_up_with_and_without_replies() {
    let cases = cases(1, 1, 1);
    for replies in [None, Some(7)] {
        let mut baseline = accept(&cases, None, None, |_, _| graded(0.9, replies)).unwrap();
        for fallen in [0.87, 0.85] {
            baseline =
                accept(&cases, Some(&baseline), None, |_, _| graded(fallen, replies)).unwrap();
        }
        assert_eq!(value(&baseline), 0.9);
        assert_eq!(reasons(&cases, &baseline, |_, _| graded(0.84, replies)), [Reason::Regression]);
    }
}

#[test]
fn a_gain_does_not_block_and_is_written_only_if_it_is_large_and_not_luck() {
    let cases = cases(1, 1, 1);
    let before = accept(&cases, None, None, |_, _| graded(0.7, Some(1))).unwrap();
    for (now, replies, written) in [(0.74, 1, 0.7), (0.9, 1, 0.9), (0.9, 2, 0.7)] {
        let attempt = |_, _| graded(now, Some(replies));
        assert_eq!(reasons(&cases, &before, attempt), []);
        assert_eq!(value(&accept(&cases, Some(&before), None, attempt).unwrap()), written);
    }
}

#[test]
fn on_new_replies_one_fall_is_suspected_and_many_are_a_broad_drop() {
    let cases = cases(20, 1, 1);
    let before = accept(&cases, None, None, |_, _| graded(0.99, Some(1))).unwrap();
    let gate = gate(&cases, Some(&before));
    let one = run(&cases, &gate, |case, _| graded(if case == 0 { 0.51 } else { 0.99 }, Some(2)));
    assert!(gate.decide(&one).passes() && gate.compare(&one, 0).is_suspected());
    assert_eq!(reasons(&cases, &before, |_, _| graded(0.51, Some(2))), [Reason::BroadDrop]);
    assert_eq!(reasons(&cases, &before, |_, _| graded(0.97, Some(1))), [Reason::BroadDrop]);
}

#[test]
fn a_deep_entry_proves_a_fall_in_its_value_on_new_replies() {
    let cases = cases(3, 1, 20);
    let around = |mean: f64, index: u32| mean + f64::from(index % 5) * 0.01;
    let before = accept(&cases, None, None, |_, at| graded(around(0.9, at), Some(1))).unwrap();
    let fallen = |case, at| graded(around(if case == 0 { 0.7 } else { 0.9 }, at), Some(2));
    assert_eq!(reasons(&cases, &before, fallen), [Reason::Regression]);
    assert_eq!(reasons(&cases, &before, |_, at| graded(around(0.9, at + 2), Some(2))), []);
}

#[test]
fn a_lost_part_outranks_a_gained_one_in_a_known_failure_unless_it_is_under_any() {
    let cases = cases(1, 1, 1);
    let parts = |a, b| [part("a", a), part("b", b)];
    let attempt = |score: Score, output| {
        move |_, _| Ended::made_up(&all([score.clone(), Score::fail("")]), output, None)
    };
    let before = accept(&cases, None, None, attempt(all(parts(true, false)), 1)).unwrap();
    assert_eq!(reasons(&cases, &before, attempt(all(parts(false, true)), 2)), [Reason::Regression]);
    let before = accept(&cases, None, None, attempt(any(parts(true, false)), 1)).unwrap();
    assert_eq!(reasons(&cases, &before, attempt(any(parts(false, true)), 2)), []);
}

#[test]
fn another_score_on_the_same_evidence_is_an_edit_unless_the_scorer_is_unsteady() {
    let on_one_output = |passes: bool| Ended::made_up(&part("a", passes), 1, None);
    let single = cases(1, 1, 1);
    for before in [true, false] {
        let baseline = accept(&single, None, None, |_, _| on_one_output(before)).unwrap();
        let gate = gate(&single, Some(&baseline));
        let run = run(&single, &gate, |_, _| on_one_output(!before));
        let comparison = gate.compare(&run, 0);
        assert_eq!(
            (comparison.edit, comparison.reasons),
            (Some(Edit::Check), vec![Reason::Edited])
        );
        assert!(gate.decide(&run).needs_reason());
    }
    let deep = cases(1, 1, 20);
    let baseline = accept(&deep, None, None, |_, index| on_one_output(index % 2 == 0)).unwrap();
    assert_eq!(reasons(&deep, &baseline, |_, index| on_one_output(index % 2 == 1)), []);
}

#[test]
fn an_edit_that_leaves_the_replayed_scores_alone_keeps_the_depth() {
    let cases = cases(1, 1, 20);
    let mut before = accept(&cases, None, None, |_, at| graded(0.9, Some(at.into()))).unwrap();
    before.entries[0].1.grading = Some(Fingerprint(9));
    let gate = gate(&cases, Some(&before));
    for (now, top_ups) in [(0.9, 0), (1.0, 19)] {
        let run = run(&cases, &gate, |_, _| graded(now, Some(0)));
        assert_eq!(gate.decide(&run).top_ups(false).attempts.len(), top_ups);
    }
}
