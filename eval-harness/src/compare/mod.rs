//! Comparing each case's results with its baseline entry.

mod change;
mod noise;
mod pairing;

use std::sync::Arc;

pub(crate) use change::{Change, Edit};
pub(crate) use noise::{Finding, NoiseTests, Sensitivity};
use pairing::Pairing;

use crate::baseline::{Baseline, Entry, Status};
use crate::execute::Guide;
use crate::outcome::Outcome;
use crate::plan::{Case, Plan};
use crate::policy::Figure;
use crate::record::{Counts, Ended, Results};
use crate::stats::Tally;

/// A plan beside a baseline.
pub(crate) struct Comparer {
    pub(crate) plan: Arc<Plan>,
    pub(crate) baseline: Baseline,
    /// False if nothing has been accepted yet, and `baseline` is empty.
    pub(crate) has_baseline: bool,
    pub(crate) tests: NoiseTests,
    pairing: Pairing,
}

/// One selected case against its entry.
#[derive(Debug, Clone, Default)]
pub(crate) struct Comparison {
    /// Its position in the plan.
    pub(crate) case: usize,
    pub(crate) results: Results,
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
    pub(crate) needs_reason: bool,
}

impl Comparison {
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
    pub(crate) fn example(&self, wanted: impl Fn(Outcome) -> bool) -> Option<(u32, &Ended)> {
        let found = self.results.iter().find(|(_, ended)| wanted(ended.outcome));
        found.or_else(|| self.results.iter().next())
    }

    /// Whether it never passed, now or in its entry.
    pub(crate) fn is_known_failure(&self, entry: Option<&Entry>) -> bool {
        self.counts.pass == 0
            && self.is_paired()
            && entry.is_some_and(|entry| entry.status == Status::Run && entry.passes == 0)
    }

    pub(crate) fn is_flaky(&self) -> bool {
        self.counts.pass > 0 && self.counts.unsuccessful() > 0
    }
}

impl Comparer {
    pub(crate) fn new(plan: Arc<Plan>, baseline: Option<Baseline>, tests: NoiseTests) -> Self {
        let has_baseline = baseline.is_some();
        let mut baseline = baseline.unwrap_or_default();
        Self { pairing: Pairing::new(&plan, &mut baseline), plan, baseline, has_baseline, tests }
    }

    /// The case's entry, with the name that it has in the baseline.
    pub(crate) fn entry(&self, case: usize) -> Option<&(Arc<str>, Entry)> {
        Some(&self.baseline.entries[self.pairing.entry_of[case]? as usize])
    }

    /// The entries whose cases no longer exist.
    pub(crate) fn gone(&self) -> impl Iterator<Item = &(Arc<str>, Entry)> {
        self.pairing.gone.iter().map(|&position| &self.baseline.entries[position as usize])
    }

    /// `ran` is false for an ignored case that was only listed.
    pub(crate) fn compare(&self, position: usize, results: Results, ran: bool) -> Comparison {
        let mut comparison = self.assess(position, &results, ran);
        comparison.results = results;
        comparison
    }

    fn assess(&self, position: usize, results: &Results, ran: bool) -> Comparison {
        let case = &self.plan.cases[position];
        let counts = results.counts(if ran { case.attempts() } else { 0 });
        let mut comparison = Comparison { case: position, counts, ..Comparison::default() };
        let Some((name, entry)) = self.entry(position) else {
            comparison.changes.push(Change::Added);
            return comparison;
        };
        if *name != case.name {
            comparison.changes.push(Change::Moved);
        }
        if case.ignored().is_some() {
            if entry.status == Status::Run {
                comparison.changes.insert(0, Change::Ignored);
                comparison.needs_reason = entry.protects_anything();
            }
            return comparison;
        }

        if entry.critical && !case.is_critical()
            || case.attempts() < entry.attempts
            || !entry.figures.is_empty() && unreported(entry, results).next().is_some()
        {
            comparison.changes.push(Change::Loosened);
            comparison.needs_reason = true;
        }
        // More attempts replace the reference counts, which must not slide down unremarked.
        comparison.needs_reason |=
            case.attempts() > entry.attempts && counts.best().rate() < entry.tally().rate();
        comparison.code_changed = entry.code != case.code()
            || entry
                .judges
                .is_some_and(|then| results.judges_digest().is_some_and(|now| now != then));
        comparison.edit = edit(case, entry, results, &counts);
        if comparison.edit.is_none() && counts.unresolved() == 0 {
            match self.movement(entry, results, &mut comparison) {
                Some(Change::Win) if comparison.code_changed => comparison.edit = Some(Edit::Code),
                Some(change) => comparison.changes.push(change),
                None => {}
            }
        }
        if comparison.edit.is_some() {
            comparison.changes.push(Change::Edited);
            comparison.needs_reason |= counts.best().rate() < entry.tally().rate();
        }
        if !comparison.changes.is_empty() {
            comparison.needs_reason |= comparison.has(Change::Regression);
            comparison.changes.sort_unstable();
        }
        comparison
    }

    /// The win or regression of a resolved, unedited case.
    fn movement(
        &self,
        entry: &Entry,
        results: &Results,
        comparison: &mut Comparison,
    ) -> Option<Change> {
        let (before, now) = (entry.tally(), comparison.counts.worst());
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

/// The budgeted figures that the case reported for its entry, and now passes without.
pub(crate) fn unreported<'a>(
    entry: &'a Entry,
    results: &Results,
) -> impl Iterator<Item = &'a Figure> {
    let has_passed = results.iter().any(|(_, ended)| ended.outcome.is_pass());
    let is_reported = |figure| results.iter().any(|(_, ended)| ended.reports(figure));
    entry.figures.iter().filter(move |figure| has_passed && !is_reported(figure))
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

impl Guide for Comparer {
    fn moved_from(&self, case: usize) -> Option<Arc<str>> {
        let (name, _) = self.entry(case)?;
        (*name != self.plan.cases[case].name).then(|| Arc::clone(name))
    }

    fn next_confirmation(&self, case: usize, results: &Results) -> Option<u32> {
        let declared = self.plan.cases[case].attempts();
        if declared == 1 {
            return None;
        }
        let comparison = self.assess(case, results, true);
        (comparison.finding == Some(Finding::Open))
            .then(|| declared + comparison.confirmations.attempts)
    }
}
