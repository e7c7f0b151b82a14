//! Finding how each case differs from its baseline entry.

use std::sync::Arc;

use super::baseline::{Attempts, Baseline, Entry, Status};
use super::check_edits::{self, Regraded};
use super::movement::{Chance, has_lost_part};
use super::noise::NoiseTests;
use super::pairing::Pairing;
use super::{Change, Comparison, Edit, Finding, Loss, Move, Movement, Policy, Reason};
use crate::record::{Cases, Ended, Results, Run};
use crate::sort::sort;

/// What runs of some cases are held to: the baseline and the policy.
pub struct Gate {
    pub baseline: Baseline,
    /// False if nothing has been accepted yet, and `baseline` is empty.
    pub has_baseline: bool,
    pub policy: Policy,
    pub tests: NoiseTests,
    /// Set if the baseline was just made from the run, which leaves statistics nothing to test.
    pub(super) is_settled: bool,
    cases: Arc<Cases>,
    pairing: Pairing,
}

impl Gate {
    pub fn new(cases: &Arc<Cases>, baseline: Option<Baseline>, policy: &Policy) -> Self {
        let has_baseline = baseline.is_some();
        let mut baseline = baseline.unwrap_or_default();
        policy.add_new_defaults(&mut baseline.policy.settings);
        Self {
            pairing: Pairing::new(cases, &mut baseline),
            baseline,
            has_baseline,
            policy: policy.clone(),
            tests: NoiseTests::new(policy, cases.pinned),
            is_settled: false,
            cases: Arc::clone(cases),
        }
    }

    /// The gate for the run that `baseline` was just accepted from.
    pub fn after_accepting(&self, baseline: Baseline) -> Self {
        Self { is_settled: true, ..Self::new(&self.cases, Some(baseline), &self.policy) }
    }

    /// The entry of the case at `position`, with the name that it has in the baseline.
    pub fn entry(&self, position: usize) -> Option<&(Arc<str>, Entry)> {
        Some(&self.baseline.entries[self.pairing.entry_of[position]? as usize])
    }

    pub fn moved_from(&self, position: usize) -> Option<&Arc<str>> {
        self.entry(position)
            .map(|(name, _)| name)
            .filter(|name| **name != self.cases[position].name)
    }

    /// The entries whose cases no longer exist.
    pub fn gone(&self) -> impl Iterator<Item = (&str, &Entry)> {
        let entries = self.pairing.gone.iter().map(|&at| &self.baseline.entries[at as usize]);
        entries.map(|(name, entry)| (&**name, entry))
    }

    /// The index of the confirmation attempt that the case at `position` needs next, if any.
    pub fn next_confirmation(&self, run: &Run, position: usize) -> Option<u32> {
        self.entry(position).filter(|(_, entry)| entry.attempts > 1)?;
        let comparison = self.compare(run, position);
        comparison.is_open.then(|| comparison.results.resolved().count() as u32)
    }

    pub fn compare<'a>(&'a self, run: &'a Run, position: usize) -> Comparison<'a> {
        let case = &self.cases[position];
        let has_run = self.cases.pin_holds() && run.scope.runs(case);
        let (results, declared) =
            if has_run { (&run.results[position], case.attempts()) } else { (Results::NONE, 0) };
        let mut comparison = Comparison {
            position,
            case,
            results,
            entry: self.entry(position).map(|(_, entry)| entry),
            moved_from: self.moved_from(position),
            counts: results.counts(declared),
            changes: Vec::new(),
            edit: None,
            movement: None,
            is_open: false,
            code_changed: false,
            reasons: Vec::new(),
            losses: Box::default(),
            needs_reason: false,
        };
        match comparison.entry {
            None => comparison.changes.push(Change::Added),
            Some(entry) => self.find_changes(entry, &mut comparison, self.chance(run)),
        }
        if is_new_breakdown(&comparison) {
            comparison.add_losses([Loss::Breakdown]);
        }
        sort(&mut comparison.changes);
        comparison.reasons = reasons_of(&comparison, &self.policy);
        comparison
    }

    fn chance(&self, run: &Run) -> Chance {
        match self.is_settled {
            true => Chance::Settled,
            false if run.header.is_fresh() && !run.header.only_scorers_are_fresh => {
                Chance::AskedAgain
            }
            false => Chance::AskedIfChanged,
        }
    }

    fn find_changes(&self, entry: &Entry, comparison: &mut Comparison<'_>, chance: Chance) {
        let Comparison { case, results, counts, .. } = *comparison;
        if comparison.moved_from.is_some() {
            comparison.changes.push(Change::Moved);
        }
        if case.ignored().is_some() {
            if entry.status == Status::Run {
                comparison.changes.push(Change::Ignored);
                comparison.needs_reason = entry.protects_anything();
            }
            return;
        }
        let loosenings = loosenings(entry, comparison);
        if !loosenings.is_empty() {
            comparison.changes.push(Change::Loosened);
            comparison.add_losses(loosenings);
        }
        let is_deeper = case.depth() > entry.attempts.max(case.attempts());
        // A critical case that fails blocks as that.
        let is_new_critical = case.is_critical() && !entry.critical && counts.unsuccessful() == 0;
        if entry.status == Status::Run && (is_new_critical || is_deeper) {
            comparison.changes.push(Change::Tightened);
        }

        comparison.code_changed =
            entry.code != case.origin.code || check_edits::has_judge_changed(entry, results);
        comparison.edit = edit(entry, comparison);
        if counts.declared > 0 && counts.unresolved() == 0 && !is_plainly_unchanged(entry, results)
        {
            self.find_movement(entry, comparison, chance);
        }
        if comparison.code_changed && !comparison.has(Change::Regression) {
            comparison.edit.get_or_insert(Edit::Code);
        }
        if comparison.edit.is_some() {
            comparison.changes.push(Change::Edited);
        }
        let is_graded_otherwise = comparison.code_changed
            || entry.grading != case.grading
            || comparison.edit == Some(Edit::Check);
        if entry.critical && is_graded_otherwise {
            comparison.add_losses([Loss::CriticalGrading]);
        }
    }

    /// The win, regression or changed check of a case whose declared attempts all have a verdict.
    fn find_movement(&self, entry: &Entry, comparison: &mut Comparison<'_>, chance: Chance) {
        let Comparison { case, results, counts, .. } = *comparison;
        if comparison.edit.is_none() {
            let movement = Movement::new(entry, results, counts.declared, &self.tests, chance);
            comparison.is_open = movement.is_open();
            // These replies would be the mark from now on, and nothing would show the loss again.
            let suspected = movement.moves.iter().filter(|it| it.finding == Finding::SuspectedDrop);
            for Move { aspect, before, now, .. } in suspected.cloned() {
                if results.iter().any(|(_, ended)| has_lost_part(entry, &aspect, ended)) {
                    comparison.add_losses([Loss::Lowered { aspect, before, now }]);
                }
            }
            comparison.movement = Some(Box::new(movement));
        }
        // Nobody knows what else a function looked at, so only a row has evidence.
        if case.input.is_some() && !comparison.is_open {
            let used = counts.declared + comparison.confirmations().attempts;
            let regraded = check_edits::regraded(entry, results, used);
            if regraded == Regraded::AsAPass {
                comparison.add_losses([Loss::PassOnSameEvidence]);
            }
            if regraded != Regraded::Alike {
                comparison.edit.get_or_insert(Edit::Check);
            }
        }
        if comparison.edit.is_some() || comparison.is_open {
            return;
        }
        if comparison.found(Finding::Drop) {
            comparison.changes.push(Change::Regression);
            comparison.needs_reason = true;
        } else if comparison.gained_a_verdict() && !comparison.code_changed {
            comparison.changes.push(Change::Win);
        }
    }
}

/// The way out for most rows of a large set, which then costs no allocation.
fn is_plainly_unchanged(entry: &Entry, results: &Results) -> bool {
    let is_as_entry = |ended: &Ended| {
        ended.extras.is_none() && entry.passes == u32::from(ended.outcome.is_pass())
    };
    entry.attempts == 1
        && entry.scores.is_none()
        && !matches!(entry.accepted, Attempts::Listed(_))
        && results.get(1).is_none()
        && results.get(0).is_some_and(is_as_entry)
}

/// Each way in which the case is held to less than its entry was.
fn loosenings(entry: &Entry, comparison: &Comparison<'_>) -> Vec<Loss> {
    let Comparison { case, results, .. } = *comparison;
    let mut losses = Vec::new();
    if entry.critical && !case.is_critical() {
        losses.push(Loss::Critical);
    }
    if case.attempts() < entry.declared() {
        losses.push(Loss::Attempts { before: entry.declared(), now: case.attempts() });
    } else if case.depth() < entry.attempts {
        losses.push(Loss::Depth { before: entry.attempts, now: case.depth() });
    }
    for figure in &entry.figures {
        if comparison.has_a_pass() && !results.iter().any(|(_, ended)| ended.reports(figure)) {
            losses.push(Loss::Figure(figure.clone()));
        }
    }
    if entry.scores.is_some() {
        let parts = check_edits::lost_parts(entry, results).into_iter();
        losses.extend(parts.filter_map(|part| part.part().cloned()).map(Loss::Part));
    }
    for name in check_edits::lost_judges(entry, results) {
        losses.push(Loss::Judge(name.map(str::to_owned)));
    }
    losses
}

/// Why the case cannot be compared with its entry at all, if it cannot.
fn edit(entry: &Entry, comparison: &Comparison<'_>) -> Option<Edit> {
    let Comparison { case, results, counts, .. } = *comparison;
    let made_no_call = || results.iter().all(|(_, ended)| ended.replies().is_none());
    // One plain verdict is compared with the entry itself, whatever the replies.
    let needs_attempts = entry.calls && (entry.attempts > 1 || entry.scores.is_some());
    if entry.status == Status::Ignored {
        Some(Edit::NoLongerIgnored)
    } else if entry.input != case.input {
        Some(Edit::Input)
    } else if entry.grading != case.grading {
        Some(Edit::Grading)
    } else if entry.attempts == 1 && counts.pass > 0 && counts.unsuccessful() > 0 {
        Some(Edit::MoreAttempts)
    } else if entry.calls && counts.pass > 0 && made_no_call() {
        Some(Edit::NoCalls)
    } else if needs_attempts && !matches!(entry.accepted, Attempts::Listed(_)) {
        Some(Edit::OutputsLost)
    } else {
        None
    }
}

/// Whether it would become a known failure without having given a wrong answer.
fn is_new_breakdown(comparison: &Comparison<'_>) -> bool {
    let is_new = comparison.entry.is_none()
        || matches!(comparison.edit, Some(Edit::Input | Edit::NoLongerIgnored));
    is_new
        && comparison.counts.pass == 0
        && comparison.case.ignored().is_none()
        && comparison.results.iter().any(|(_, ended)| ended.broke_down())
        && !comparison.has_a_pass()
}

/// The reasons to block that one case gives, which need nothing from the others.
fn reasons_of(comparison: &Comparison<'_>, policy: &Policy) -> Vec<Reason> {
    let case = comparison.case;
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
