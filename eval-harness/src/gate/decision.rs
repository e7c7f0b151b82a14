//! Deciding whether a run passes. It does only when there is no reason to block.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Bound, Change, Check, Comparison, Entry, Figures, Finding, Gate, Reason, Unit, rules};
use crate::record::{Ending, JudgeStatus, Run};
use crate::stats::sign_flip_p;

/// All that the gate makes of a run, and all that the reports draw.
pub(crate) struct Decision<'a> {
    pub(crate) gate: &'a Gate,
    pub(crate) run: &'a Run,
    /// One for each selected case, in name order. If the count is wrong, one for each new case.
    pub(crate) comparisons: Vec<Comparison<'a>>,
    /// The entries that the run answers for and whose cases are gone.
    pub(crate) removed: Vec<(&'a str, &'a Entry)>,
    /// Each reason to block, with how many cases or rules give it (0 if it is the whole run's).
    pub(crate) reasons: BTreeMap<Reason, usize>,
    pub(crate) figures: Figures,
    pub(crate) checks: Vec<Check>,
    pub(crate) shift: Option<Shift>,
    /// The settings that are looser than the baseline's.
    pub(crate) loosened: Vec<String>,
    pub(crate) accepted: Option<Accepted>,
}

/// The paired test over the cases that are judged by statistics and prove nothing alone.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Shift {
    pub(crate) cases: usize,
    pub(crate) mean: f64,
    pub(crate) p_value: f64,
    pub(crate) level: f64,
    pub(crate) proven: bool,
}

/// What came of `--accept`.
#[derive(Debug, Clone)]
pub(crate) enum Accepted {
    /// With the reasons to block that it settled, and the figures against the old baseline.
    Written(BTreeMap<Reason, usize>, Box<Figures>),
    Refused(Refusal),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Refusal {
    Because(Reason),
    NeedsReason,
    /// With what a replay of the case gave.
    DoesNotReplay {
        case: String,
        replayed: String,
    },
}

impl Gate {
    pub(crate) fn decide<'a>(&'a self, run: &'a Run) -> Decision<'a> {
        let pin_holds = run.cases.pin_holds();
        let compare = |position| self.compare(run, position);
        let comparisons: Vec<_> = if pin_holds {
            run.scope.cases.iter().copied().map(compare).collect()
        } else {
            (0..run.cases.len()).filter(|&case| self.entry(case).is_none()).map(compare).collect()
        };
        let removed: Vec<_> =
            self.gone().filter(|(name, _)| !pin_holds || run.scope.covers_gone(name)).collect();
        let mut decision = Decision {
            gate: self,
            run,
            figures: Figures::of(run, &comparisons, &removed),
            comparisons,
            removed,
            reasons: BTreeMap::new(),
            checks: Vec::new(),
            shift: None,
            loosened: Vec::new(),
            accepted: None,
        };
        if !pin_holds {
            decision.block(Reason::Count);
            return decision;
        }
        decision.check_run();
        decision.check_cases();
        if run.scope.is_whole {
            decision.check_suite();
        }
        decision
    }
}

impl Decision<'_> {
    pub(crate) fn passes(&self) -> bool {
        self.reasons.is_empty()
    }

    pub(crate) fn has(&self, reason: Reason) -> bool {
        self.reasons.contains_key(&reason)
    }

    pub(crate) fn is_accepted(&self) -> bool {
        matches!(self.accepted, Some(Accepted::Written(..)))
    }

    /// This decision as it stands once `--accept` has had its say.
    pub(crate) fn after(mut self, accepted: Option<Accepted>) -> Self {
        match &accepted {
            // "Before" stays what it was before, and not these same results.
            Some(Accepted::Written(_, figures)) => self.figures.clone_from(figures),
            Some(Accepted::Refused(_)) => self.block(Reason::NotAccepted),
            None => {}
        }
        Self { accepted, ..self }
    }

    fn block(&mut self, reason: Reason) {
        self.reasons.entry(reason).or_default();
    }

    fn check_run(&mut self) {
        let Self { run, gate, .. } = *self;
        let covers_policy = run.scope.covers_policy();
        if gate.has_baseline && covers_policy {
            self.loosened = gate.policy.settings().loosened_since(&gate.baseline.policy.settings);
        }
        let needs_baseline = covers_policy || !self.comparisons.is_empty();
        for (applies, reason) in [
            (run.ending == Ending::Interrupted, Reason::Interrupted),
            (matches!(run.ending, Ending::Stopped(_)), Reason::Stopped),
            (run.is_stale, Reason::Stale),
            (!run.judges.iter().all(JudgeStatus::may_gate), Reason::UnfitJudge),
            (needs_baseline && !gate.has_baseline, Reason::NoBaseline),
            (!self.loosened.is_empty(), Reason::PolicyLoosened),
        ] {
            if applies {
                self.block(reason);
            }
        }
    }

    fn check_cases(&mut self) {
        let mut has_critical = false;
        for comparison in &self.comparisons {
            has_critical |= comparison.case.is_critical();
            for &reason in &comparison.reasons {
                *self.reasons.entry(reason).or_default() += 1;
            }
        }
        if !self.removed.is_empty() {
            self.reasons.insert(Change::Removed.into(), self.removed.len());
        }
        for (applies, rule, reason) in [
            (has_critical, "critical failures", Reason::CriticalFailure),
            (self.gate.policy.require_source, "added without a source", Reason::NoSource),
        ] {
            let cases = self.reasons.get(&reason).map_or(0.0, |&cases| cases as f64);
            let check =
                || Check::new(rule.to_owned(), Some(cases), Bound::AtMost, 0.0, Unit::Cases);
            self.checks.extend(applies.then(check));
        }
    }

    fn check_suite(&mut self) {
        let gate = self.gate;
        if self.figures.attempts.declared == 0 {
            self.block(Reason::AllIgnored);
        }
        for check in rules::check(&gate.policy, &self.figures) {
            if !check.holds {
                *self.reasons.entry(check.reason()).or_default() += 1;
            }
            self.checks.push(check);
        }
        let (mut differences, mut code_changed) = (Vec::new(), false);
        for comparison in &self.comparisons {
            if let Some(Finding::Noise | Finding::SuspectedDrop | Finding::PlainGain) =
                comparison.finding
                && let Some(entry) = comparison.entry
            {
                differences.push(comparison.counts.worst().rate() - entry.tally().rate());
                code_changed |= comparison.code_changed;
            }
        }
        if differences.is_empty() {
            return;
        }
        let (p_value, level) = (sign_flip_p(&differences), gate.tests.suite_level);
        let mean = differences.iter().sum::<f64>() / differences.len() as f64;
        let proven = p_value <= level;
        if proven && mean < 0.0 {
            self.block(Reason::BroadDrop);
        } else if proven && (!gate.policy.allow_wins || code_changed) {
            self.block(Reason::BroadGain);
        }
        self.shift = Some(Shift { cases: differences.len(), mean, p_value, level, proven });
    }
}
