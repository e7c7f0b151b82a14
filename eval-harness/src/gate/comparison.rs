//! Comparing each case's results with its baseline entry.

use std::sync::Arc;

use super::baseline::{Baseline, Entry, Status};
use super::noise::NoiseTests;
use super::pairing::Pairing;
use super::{Change, Edit, Finding, Policy, Reason};
use crate::record::{Case, Cases, Counts, Ended, Figure, Results, Run};
use crate::score::Outcome;
use crate::stats::Tally;

/// What runs of some cases are held to: the baseline and the policy.
pub(crate) struct Gate {
    pub(crate) baseline: Baseline,
    /// False if nothing has been accepted yet, and `baseline` is empty.
    pub(crate) has_baseline: bool,
    pub(crate) policy: Policy,
    pub(crate) tests: NoiseTests,
    cases: Arc<Cases>,
    pairing: Pairing,
}

/// One selected case against its entry.
#[derive(Clone)]
pub(crate) struct Comparison<'a> {
    pub(crate) position: usize,
    pub(crate) case: &'a Case,
    pub(crate) results: &'a Results,
    pub(crate) entry: Option<&'a Entry>,
    /// The name of its entry, if that is not its own.
    pub(crate) moved_from: Option<&'a Arc<str>>,
    /// Of its declared attempts; all 0 if it is ignored and did not run.
    pub(crate) counts: Counts,
    /// In the order of [`Change`], the gravest first.
    pub(crate) changes: Vec<Change>,
    pub(crate) edit: Option<Edit>,
    /// Set if it was judged by statistics, and not strictly.
    pub(crate) finding: Option<Finding>,
    pub(crate) confirmations: Tally,
    /// Whether its function, scorer or judge differs from the accepted one.
    pub(crate) code_changed: bool,
    /// Why it blocks, the gravest first.
    pub(crate) reasons: Vec<Reason>,
    /// Whether accepting it takes `--reason`.
    pub(crate) needs_reason: bool,
}

impl<'a> Comparison<'a> {
    pub(crate) fn has(&self, change: Change) -> bool {
        self.changes.contains(&change)
    }

    pub(crate) fn is_unresolved(&self) -> bool {
        self.counts.unresolved() > 0 || matches!(self.finding, Some(Finding::Open))
    }

    /// Whether its rate can be set against its entry's. The edits that show only along with a pass
    /// do not count here, or the losses beside them would be all that is left.
    pub(crate) fn is_paired(&self) -> bool {
        self.counts.declared > 0
            && !self.is_unresolved()
            && !matches!(self.edit, Some(Edit::Input | Edit::Grading | Edit::NoLongerIgnored))
            && !self.has(Change::Added)
    }

    /// The first attempt with a `wanted` outcome, or else the first of all.
    pub(crate) fn example(&self, wanted: impl Fn(Outcome) -> bool) -> Option<(u32, &'a Ended)> {
        let found = self.results.iter().find(|(_, ended)| wanted(ended.outcome));
        found.or_else(|| self.results.iter().next())
    }

    /// Whether it never passed, now or in its entry.
    pub(crate) fn is_known_failure(&self) -> bool {
        self.counts.pass == 0
            && self.is_paired()
            && self.entry.is_some_and(|entry| entry.status == Status::Run && entry.passes == 0)
    }

    pub(crate) fn is_flaky(&self) -> bool {
        self.counts.pass > 0 && self.counts.unsuccessful() > 0
    }

    /// The name that it has in the baseline.
    pub(crate) fn accepted_name(&self) -> &'a Arc<str> {
        self.moved_from.unwrap_or(&self.case.name)
    }

    /// The budgeted figures that it reported for its entry, and now passes without.
    pub(crate) fn unreported(&self) -> impl Iterator<Item = &'a Figure> {
        let any =
            |holds: &dyn Fn(&Ended) -> bool| self.results.iter().any(|(_, ended)| holds(ended));
        let figures = self.entry.map_or(&[][..], |entry| &entry.figures);
        figures.iter().filter(move |figure| {
            any(&|ended| ended.outcome.is_pass()) && !any(&|ended| ended.reports(figure))
        })
    }
}

impl Gate {
    pub(crate) fn new(cases: &Arc<Cases>, baseline: Option<Baseline>, policy: &Policy) -> Self {
        let has_baseline = baseline.is_some();
        let mut baseline = baseline.unwrap_or_default();
        Self {
            pairing: Pairing::new(cases, &mut baseline),
            baseline,
            has_baseline,
            policy: policy.clone(),
            tests: NoiseTests::new(policy, cases.pinned),
            cases: Arc::clone(cases),
        }
    }

    /// The entry of the case at `position`, with the name that it has in the baseline.
    pub(crate) fn entry(&self, position: usize) -> Option<&(Arc<str>, Entry)> {
        Some(&self.baseline.entries[self.pairing.entry_of[position]? as usize])
    }

    pub(crate) fn moved_from(&self, position: usize) -> Option<&Arc<str>> {
        self.entry(position)
            .map(|(name, _)| name)
            .filter(|name| **name != self.cases[position].name)
    }

    /// The entries whose cases no longer exist.
    pub(crate) fn gone(&self) -> impl Iterator<Item = (&str, &Entry)> {
        let entries = self.pairing.gone.iter().map(|&at| &self.baseline.entries[at as usize]);
        entries.map(|(name, entry)| (&**name, entry))
    }

    /// The index of the confirmation attempt that the case at `position` needs next, if any.
    pub(crate) fn next_confirmation(&self, run: &Run, position: usize) -> Option<u32> {
        let declared = self.cases[position].attempts();
        if declared == 1 {
            return None;
        }
        let comparison = self.compare(run, position);
        (comparison.finding == Some(Finding::Open))
            .then(|| declared + comparison.confirmations.attempts)
    }

    pub(crate) fn compare<'a>(&'a self, run: &'a Run, position: usize) -> Comparison<'a> {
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
            finding: None,
            confirmations: Tally::default(),
            code_changed: false,
            reasons: Vec::new(),
            needs_reason: false,
        };
        match comparison.entry {
            None => comparison.changes.push(Change::Added),
            Some(entry) => self.find_changes(entry, &mut comparison),
        }
        comparison.changes.sort_unstable();
        comparison.reasons = reasons_of(&comparison, &self.policy);
        comparison
    }

    fn find_changes(&self, entry: &Entry, comparison: &mut Comparison<'_>) {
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
        if entry.critical && !case.is_critical()
            || case.attempts() < entry.attempts
            || comparison.unreported().next().is_some()
        {
            comparison.changes.push(Change::Loosened);
            comparison.needs_reason = true;
        }
        let is_lower = counts.best().rate() < entry.tally().rate();
        // More attempts replace the reference counts, which must not slide down unremarked.
        comparison.needs_reason |= case.attempts() > entry.attempts && is_lower;
        comparison.code_changed = entry.code != case.origin.code
            || entry
                .judges
                .is_some_and(|then| results.judges_digest().is_some_and(|now| now != then));
        comparison.edit = edit(case, entry, results, &counts);
        if comparison.edit.is_none() && counts.unresolved() == 0 {
            match self.movement(entry, comparison) {
                Some(Change::Win) if comparison.code_changed => comparison.edit = Some(Edit::Code),
                Some(change) => comparison.changes.push(change),
                None => {}
            }
        }
        if comparison.edit.is_some() {
            comparison.changes.push(Change::Edited);
            comparison.needs_reason |= is_lower;
        }
        comparison.needs_reason |= comparison.has(Change::Regression);
    }

    /// The win or regression of a resolved, unedited case.
    fn movement(&self, entry: &Entry, comparison: &mut Comparison<'_>) -> Option<Change> {
        let (before, now, results) = (entry.tally(), comparison.counts.worst(), comparison.results);
        let strictly = |lost, gained| match (lost, gained) {
            (true, _) => Some(Change::Regression),
            (false, true) => Some(Change::Win),
            (false, false) => None,
        };
        if before.attempts == 1 || now.attempts == 1 {
            return strictly(
                before.is_all_passes() && now.passes == 0,
                before.passes == 0 && now.passes > 0,
            );
        }

        // The same replies leave nothing to chance.
        let (mut replayed, mut lost, mut gained) = (0, false, false);
        for (index, accepted) in (0..now.attempts).zip(&entry.replies) {
            if let (Some(accepted), Some(ended)) = (accepted, results.get(index))
                && ended.replies() == Some(accepted.replies)
            {
                replayed += 1;
                lost |= accepted.passed && !ended.outcome.is_pass();
                gained |= !accepted.passed && ended.outcome.is_pass();
            }
        }
        if lost || replayed == now.attempts {
            return strictly(lost, gained);
        }

        let confirmations = (now.attempts..)
            .map(|index| results.outcome(index))
            .map_while(|outcome| (!outcome.is_unresolved()).then(|| outcome.is_pass()));
        let (finding, used) = self.tests.case(before, now, confirmations);
        (comparison.finding, comparison.confirmations) = (Some(finding), used);
        strictly(
            finding == Finding::Drop,
            finding == Finding::Gain || gained && finding != Finding::Open,
        )
    }
}

fn edit(case: &Case, entry: &Entry, results: &Results, counts: &Counts) -> Option<Edit> {
    let made_no_call = || results.iter().all(|(_, ended)| ended.replies().is_none());
    if entry.status == Status::Ignored {
        Some(Edit::NoLongerIgnored)
    } else if entry.input != case.input {
        Some(Edit::Input)
    } else if entry.grading != case.grading {
        Some(Edit::Grading)
    } else if entry.attempts == 1 && counts.pass > 0 && counts.unsuccessful() > 0 {
        Some(Edit::MoreAttempts)
    } else if !entry.replies.is_empty() && counts.pass > 0 && made_no_call() {
        Some(Edit::NoCalls)
    } else {
        None
    }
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
