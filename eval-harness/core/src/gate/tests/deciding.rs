use super::*;
use crate::gate::{Accepted, Reason, Rule};
use crate::record::Ending;

/// A run with one letter for each case: pass, fail or no verdict.
fn scripted(script: &str, baseline: Option<Baseline>, policy: &Policy) -> (Gate, Run) {
    let cases = cases(script.len(), 1, 1);
    let gate = Gate::new(&cases, baseline, policy);
    let run = run(&cases, &gate, |case, _| match script.as_bytes()[case] {
        b'P' => verdict(true),
        b'F' => verdict(false),
        _ => Ended::unrecorded(Outcome::Unknown),
    });
    (gate, run)
}

fn after_accepting(before: &str, now: &str, policy: &Policy) -> (Gate, Run) {
    let (gate, run) = scripted(before, None, &Policy::default());
    scripted(now, Some(gate.decide(&run).accept(None).unwrap()), policy)
}

fn reasons((gate, run): &(Gate, Run)) -> Vec<(Reason, usize)> {
    gate.decide(run).reasons.into_iter().collect()
}

#[test]
fn each_difference_from_the_baseline_is_a_reason_to_block() {
    use Reason::*;
    for (before, now, expected) in [
        ("PPF", "PPF", &[][..]),
        ("PFPPF", "PPPFF", &[(Regression, 1), (Win, 1)]),
        ("PP", "P?", &[(Unresolved, 1)]),
        ("PP", "P", &[(Removed, 1)]),
        ("P", "PFP", &[(Added, 2)]),
    ] {
        assert_eq!(reasons(&after_accepting(before, now, &Policy::default())), expected, "{now}");
    }
}

#[test]
fn a_floor_blocks_although_nothing_changed() {
    let policy = Policy { limits: [(Rule::MinPassRate, 0.6)].into(), ..Policy::default() };
    assert!(reasons(&after_accepting("PF", "PF", &policy)).contains(&(Reason::Floor, 1)));
}

#[test]
fn doubtful_results_neither_pass_nor_become_the_baseline() {
    let doubts: [(fn(&mut Run), _); 3] = [
        (|run| run.is_stale = true, Reason::Stale),
        (|run| run.ending = Ending::Interrupted, Reason::Interrupted),
        (|run| run.results[0] = Default::default(), Reason::Unresolved),
    ];
    for (doubt, reason) in doubts {
        let (gate, mut run) = after_accepting("P", "P", &Policy::default());
        doubt(&mut run);
        let decision = gate.decide(&run);
        assert!(!decision.passes());
        assert_eq!(decision.accept(Some(&"why".to_owned())), Err(Refusal::Because(reason)));
    }
}

#[test]
fn a_lost_pass_is_accepted_only_with_a_reason_which_its_entry_keeps() {
    let (gate, run) = after_accepting("PP", "PF", &Policy::default());
    assert_eq!(gate.decide(&run).accept(None), Err(Refusal::NeedsReason));
    let refused = gate.decide(&run).after(Some(Accepted::Refused(Refusal::NeedsReason)));
    assert!(refused.has(Reason::NotAccepted));

    let next = gate.decide(&run).accept(Some(&"why".to_owned())).unwrap();
    assert_eq!(next.entries.iter().map(|(_, it)| it.reasons.len()).collect::<Vec<_>>(), [0, 1]);
    assert_eq!(reasons(&scripted("PF", Some(next), &Policy::default())), []);
}
