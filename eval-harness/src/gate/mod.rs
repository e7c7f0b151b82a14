//! Deciding whether a run passes. It does only when there is no reason to block.

mod accept;
mod figures;
mod measures;
mod reason;
mod rules;
mod run;
#[cfg(test)]
mod simulation;

use std::collections::BTreeMap;

use serde::Serialize;

pub(crate) use accept::{Acceptance, Refusal};
pub(crate) use figures::{Figures, Rate, Rates};
pub(crate) use reason::Reason;
pub(crate) use rules::{Bound, Check, Unit};
pub(crate) use run::Run;

use crate::compare::{Change, Comparison, Finding};
use crate::judge::calibration::Standing;
use crate::plan::Case;
use crate::policy::Policy;
use crate::record::Ending;
use crate::stats::sign_flip_p;

#[derive(Debug, Clone)]
pub(crate) struct Gate {
    /// Each reason to block, with how many cases or rules give it (0 if it is the whole run's).
    pub(crate) reasons: BTreeMap<Reason, usize>,
    pub(crate) figures: Figures,
    pub(crate) checks: Vec<Check>,
    pub(crate) shift: Option<Shift>,
    /// The settings that are looser than the baseline's.
    pub(crate) loosened: Vec<String>,
    pub(crate) judges: Vec<Standing>,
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

impl Gate {
    pub(crate) fn decide(run: &Run, policy: &Policy) -> Self {
        let mut gate = Self {
            reasons: BTreeMap::new(),
            figures: Figures::of(run),
            checks: Vec::new(),
            shift: None,
            loosened: Vec::new(),
            judges: Vec::new(),
        };
        if !run.pin_holds() {
            gate.block(Reason::Count);
            return gate;
        }
        match run.ending {
            Ending::Finished => {}
            Ending::Interrupted => gate.block(Reason::Interrupted),
            Ending::Stopped(_) => gate.block(Reason::Stopped),
        }
        if run.is_stale {
            gate.block(Reason::Stale);
        }
        gate.judge_cases(run, policy);

        let baseline = &run.comparer.baseline;
        if !run.comparer.has_baseline {
            if run.scope.covers_policy() || !run.comparisons.is_empty() {
                gate.block(Reason::NoBaseline);
            }
        } else if run.scope.covers_policy() {
            gate.loosened = policy.settings().loosened_since(&baseline.policy.settings);
            if !gate.loosened.is_empty() {
                gate.block(Reason::PolicyLoosened);
            }
        }
        if run.scope.is_whole {
            gate.judge_suite(run, policy);
        }
        gate
    }

    /// Blocks unless each of the judges that the run used may gate.
    pub(crate) fn resting_on(mut self, judges: Vec<Standing>) -> Self {
        if !judges.iter().all(Standing::may_gate) {
            self.block(Reason::UnfitJudge);
        }
        Self { judges, ..self }
    }

    pub(crate) fn passes(&self) -> bool {
        self.reasons.is_empty()
    }

    pub(crate) fn has(&self, reason: Reason) -> bool {
        self.reasons.contains_key(&reason)
    }

    pub(crate) fn block(&mut self, reason: Reason) {
        self.reasons.entry(reason).or_default();
    }

    fn count(&mut self, reason: Reason) {
        *self.reasons.entry(reason).or_default() += 1;
    }

    fn judge_cases(&mut self, run: &Run, policy: &Policy) {
        let mut has_critical = false;
        for comparison in &run.comparisons {
            let case = run.case(comparison);
            has_critical |= case.is_critical();
            for reason in reasons_of(case, comparison, policy) {
                self.count(reason);
            }
        }
        for _ in run.removed() {
            self.count(Change::Removed.into());
        }
        for (applies, rule, reason) in [
            (has_critical, "critical failures", Reason::CriticalFailure),
            (policy.require_source, "added without a source", Reason::NoSource),
        ] {
            let cases = self.reasons.get(&reason).map_or(0.0, |&cases| cases as f64);
            let check =
                || Check::new(rule.to_owned(), Some(cases), Bound::AtMost, 0.0, Unit::Cases);
            self.checks.extend(applies.then(check));
        }
    }

    fn judge_suite(&mut self, run: &Run, policy: &Policy) {
        if self.figures.attempts.declared == 0 {
            self.block(Reason::AllIgnored);
        }
        for check in rules::check(policy, &self.figures) {
            if !check.holds {
                self.count(check.reason());
            }
            self.checks.push(check);
        }

        let (mut differences, mut code_changed) = (Vec::new(), false);
        for comparison in &run.comparisons {
            if let (
                Some(Finding::Noise | Finding::SuspectedDrop | Finding::PlainGain),
                Some(entry),
            ) = (comparison.finding, run.entry(comparison))
            {
                differences.push(comparison.counts.worst().rate() - entry.tally().rate());
                code_changed |= comparison.code_changed;
            }
        }
        if differences.is_empty() {
            return;
        }
        let (p_value, level) = (sign_flip_p(&differences), run.comparer.tests.suite_level);
        let mean = differences.iter().sum::<f64>() / differences.len() as f64;
        let proven = p_value <= level;
        if proven && mean < 0.0 {
            self.block(Reason::BroadDrop);
        } else if proven && (!policy.allow_wins || code_changed) {
            self.block(Reason::BroadGain);
        }
        self.shift = Some(Shift { cases: differences.len(), mean, p_value, level, proven });
    }
}

/// The reasons to block that one case gives, which need nothing from the others.
pub(crate) fn reasons_of(case: &Case, comparison: &Comparison, policy: &Policy) -> Vec<Reason> {
    let mut reasons = Vec::new();
    if comparison.is_unresolved() {
        reasons.push(Reason::Unresolved);
    }
    if comparison.counts.unsuccessful() > 0 && case.ignored().is_some() {
        reasons.push(Reason::IgnoredCaseFailed);
    } else if case.is_critical()
        && comparison.results.iter().any(|(_, ended)| ended.outcome.is_unsuccessful())
    {
        reasons.push(Reason::CriticalFailure);
    }
    for &change in comparison.changes.as_slice() {
        if change != Change::Win || !policy.allow_wins {
            reasons.push(change.into());
        }
        if change == Change::Added && policy.require_source && case.source().is_none() {
            reasons.push(Reason::NoSource);
        }
    }
    reasons
}
