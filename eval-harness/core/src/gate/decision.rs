//! Deciding whether a run passes. It does only when there is no reason to block.

use std::collections::BTreeMap;

use super::rewrite::Rewrite;
use super::{
    Bound, Change, Check, Comparison, Entry, Figures, Gate, Reason, Shift, Unit, Wanted, rewrite,
    shift,
};
use crate::record::{Also, Aspect, Ending, JudgeStatus, Run};

/// All that the gate makes of a run, and all that the reports draw.
pub struct Decision<'a> {
    pub gate: &'a Gate,
    pub run: &'a Run,
    /// One for each selected case, in name order. If the count is wrong, one for each new case.
    pub comparisons: Vec<Comparison<'a>>,
    /// The entries that the run answers for and whose cases are gone.
    pub removed: Vec<(&'a str, &'a Entry)>,
    /// Each reason to block, with how many cases or rules give it (0 if it is the whole run's).
    pub reasons: BTreeMap<Reason, usize>,
    pub figures: Figures,
    pub checks: Vec<Check>,
    /// What the suite's test found in each aspect, the verdict first.
    pub(crate) shifts: Vec<Shift>,
    /// The attempts that the suite's test needs and does not have.
    pub wanted: Vec<Wanted>,
    /// The aspects of a broad gain that accepting can write with no reason.
    pub(super) lowers_none: Vec<Aspect>,
    /// The settings that are looser than the baseline's.
    pub(crate) loosened: Vec<String>,
    pub(crate) tightened: Vec<String>,
    pub accepted: Option<Accepted>,
}

/// What came of `--accept`.
#[derive(Debug, Clone)]
pub enum Accepted {
    /// With the reasons to block that it settled, and the figures against the old baseline.
    Written(BTreeMap<Reason, usize>, Box<Figures>),
    Refused(Refusal),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Refusal {
    Because(Reason),
    NeedsReason,
    /// An entry lacks attempts for its depth: they are not made yet, or have no verdict.
    NeedsTopUps,
    /// With what a replay of the case gave.
    DoesNotReplay {
        case: String,
        replayed: String,
    },
}

impl Gate {
    pub fn decide<'a>(&'a self, run: &'a Run) -> Decision<'a> {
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
            shifts: Vec::new(),
            wanted: Vec::new(),
            lowers_none: Vec::new(),
            tightened: Vec::new(),
            loosened: Vec::new(),
            accepted: None,
        };
        if !pin_holds {
            decision.block(Reason::Count);
            return decision;
        }
        decision.check_run();
        decision.test_for_shifts();
        if run.scope.also == Some(Also::Shift) {
            decision.comparisons.retain(|comparison| comparison.changes.is_empty());
        }
        decision.check_cases();
        if run.scope.is_whole {
            decision.check_suite();
        }
        // While a rule is broken, that is what to mend first.
        if !decision.tightened.is_empty() && decision.checks.iter().all(|check| check.holds) {
            decision.block(Reason::PolicyTightened);
        }
        decision.find_lowered_entries();
        decision
    }

    /// The attempts that the suite's test needs next, once each case has had its own.
    pub fn further_attempts(&self, run: &Run) -> Vec<Wanted> {
        if !run.scope.is_whole || self.baseline.entries.iter().all(|(_, it)| it.attempts <= 1) {
            return Vec::new();
        }
        let compare = |&position: &usize| self.compare(run, position);
        let comparisons: Vec<_> = run.scope.cases.iter().map(compare).collect();
        self.shifts(run, &comparisons).err().unwrap_or_default()
    }

    fn shifts(&self, run: &Run, comparisons: &[Comparison<'_>]) -> Result<Vec<Shift>, Vec<Wanted>> {
        let sees_all = run.scope.is_whole || run.scope.also == Some(Also::Shift);
        if self.is_settled || !sees_all || comparisons.iter().any(|it| it.is_unresolved()) {
            return Ok(Vec::new());
        }
        shift::test(&self.tests, comparisons)
    }
}

impl Decision<'_> {
    pub(super) fn rewrite(&self, comparison: &Comparison<'_>, has_reason: bool) -> Rewrite {
        Rewrite::of(comparison, &self.shifts, &self.lowers_none, has_reason)
    }

    pub fn passes(&self) -> bool {
        self.reasons.is_empty()
    }

    pub fn has(&self, reason: Reason) -> bool {
        self.reasons.contains_key(&reason)
    }

    pub fn is_accepted(&self) -> bool {
        matches!(self.accepted, Some(Accepted::Written(..)))
    }

    /// This decision as it stands once `--accept` has had its say.
    pub fn after(mut self, accepted: Option<Accepted>) -> Self {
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
            let (now, before) = (gate.policy.settings(), &gate.baseline.policy.settings);
            self.loosened = now.loosened_since(before);
            self.tightened = now.tightened_since(before);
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
        for (rule, &limit) in &gate.policy.limits {
            for check in rule.checks(limit, &self.figures) {
                if !check.holds {
                    *self.reasons.entry(check.reason()).or_default() += 1;
                }
                self.checks.push(check);
            }
        }
    }

    fn test_for_shifts(&mut self) {
        match self.gate.shifts(self.run, &self.comparisons) {
            Ok(shifts) => self.shifts = shifts,
            Err(wanted) => self.wanted = wanted,
        }
        for comparison in &mut self.comparisons {
            if self.wanted.binary_search_by_key(&comparison.position, |&(case, _)| case).is_ok() {
                comparison.is_open = true;
                comparison.reasons.insert(0, Reason::Unresolved);
            }
        }
        let has_won = self.shifts.iter().any(|it| it.is_gain() && it.aspect == Aspect::Verdict);
        if self.shifts.iter().any(Shift::is_drop) {
            self.block(Reason::BroadDrop);
        } else if has_won && !self.gate.policy.allow_wins {
            self.block(Reason::BroadGain);
        }
        self.lowers_none = rewrite::gains_that_lower_none(&self.comparisons, &self.shifts);
    }

    /// No entry is lowered without a reason, whatever has it rewritten.
    fn find_lowered_entries(&mut self) {
        for index in 0..self.comparisons.len() {
            let comparison = &self.comparisons[index];
            let may_move = comparison.movement.is_some() || comparison.edit.is_some();
            if let Some(old) = comparison.entry.filter(|_| may_move)
                && !comparison.is_unresolved()
                && !comparison.has(Change::Regression)
                && let rewrite = self.rewrite(comparison, false)
                && !rewrite.is_nothing()
                && let Some(next) = rewrite.apply(comparison)
            {
                self.comparisons[index].add_losses(rewrite::lowered(old, &next));
            }
        }
    }
}
