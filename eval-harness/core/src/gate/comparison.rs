//! One case against its baseline entry.

use std::sync::Arc;

use super::baseline::{Entry, Status};
use super::{Change, Edit, Finding, Loss, Movement, Reason};
use crate::record::{Case, Counts, Ended, Results};
use crate::score::Outcome;
use crate::stats::Tally;

/// An attempt that the gate asks for: the position of its case, and its index.
pub type Wanted = (usize, u32);

#[derive(Clone)]
pub struct Comparison<'a> {
    pub position: usize,
    pub case: &'a Case,
    pub results: &'a Results,
    pub entry: Option<&'a Entry>,
    /// The name of its entry, if that is not its own.
    pub moved_from: Option<&'a Arc<str>>,
    /// Of its declared attempts; all 0 if it is ignored and did not run.
    pub counts: Counts,
    /// In the order of [`Change`], the gravest first.
    pub changes: Vec<Change>,
    pub edit: Option<Edit>,
    /// `None` if it cannot be compared, or is a plain pass or failure as before.
    pub(crate) movement: Option<Box<Movement>>,
    /// Whether the gate needs a further attempt of it that has no verdict.
    pub is_open: bool,
    /// Whether its function, scorer or judge differs from the accepted one.
    pub(crate) code_changed: bool,
    /// Why it blocks, the gravest first.
    pub reasons: Vec<Reason>,
    /// What accepting it would give up, beside a regression.
    pub(crate) losses: Box<[Loss]>,
    /// Whether accepting it takes `--reason`.
    pub needs_reason: bool,
}

impl<'a> Comparison<'a> {
    pub fn has(&self, change: Change) -> bool {
        self.changes.contains(&change)
    }

    pub(super) fn add_losses(&mut self, losses: impl IntoIterator<Item = Loss>) {
        for loss in losses {
            self.losses = [&*self.losses, &[loss]].concat().into();
            self.needs_reason = true;
        }
    }

    pub fn is_unresolved(&self) -> bool {
        self.counts.unresolved() > 0 || self.is_open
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
    pub fn example(&self, wanted: impl Fn(Outcome) -> bool) -> Option<(u32, &'a Ended)> {
        let found = self.results.iter().find(|(_, ended)| wanted(ended.outcome));
        found.or_else(|| self.results.iter().next())
    }

    /// Whether it never passed, now or in its entry.
    pub(crate) fn is_known_failure(&self) -> bool {
        self.counts.pass == 0
            && self.is_paired()
            && self.entry.is_some_and(|entry| entry.status == Status::Run && entry.passes == 0)
    }

    /// Whether it blocks only for being new, and passes every attempt.
    pub fn is_new_pass(&self) -> bool {
        let Counts { declared, pass, .. } = self.counts;
        self.reasons == [Reason::Added] && declared > 0 && pass == declared
    }

    pub(crate) fn is_flaky(&self) -> bool {
        self.counts.pass > 0 && self.counts.unsuccessful() > 0
    }

    /// Whether it fell far in some aspect, and that is not proven.
    pub(crate) fn is_suspected(&self) -> bool {
        self.found(Finding::SuspectedDrop) && !self.has(Change::Regression)
    }

    pub fn found(&self, finding: Finding) -> bool {
        self.movement.as_ref().is_some_and(|movement| movement.has(finding))
    }

    /// Whether it passes more than it did, which is a win unless its check was edited.
    pub(crate) fn gained_a_verdict(&self) -> bool {
        self.movement.as_ref().is_some_and(|it| it.verdict().finding == Finding::Gain)
    }

    /// Whether its verdicts were judged by statistics, and not strictly.
    pub(crate) fn is_left_to_chance(&self) -> bool {
        self.movement.as_ref().is_some_and(|movement| !movement.verdict().is_strict)
    }

    /// Whether its one verdict is not its entry's, on other replies than the accepted ones.
    pub(crate) fn flipped_on_new_replies(&self) -> bool {
        let (Some(entry), Some(ended)) = (self.entry, self.results.get(0)) else { return false };
        entry.attempts == 1
            && entry.passes != u32::from(ended.outcome.is_pass())
            && ended.replies().is_some()
            && entry.replayed(0, ended).is_none()
    }

    /// Whether its deep entry has replies that only a partial run has accepted.
    pub(crate) fn awaits_the_suite(&self) -> bool {
        self.entry.is_some_and(|entry| {
            entry.attempts > 1 && entry.accepted().iter().any(|then| then.partial)
        })
    }

    /// The attempts beyond its declared ones that it took to judge it.
    pub(crate) fn confirmations(&self) -> Tally {
        self.movement.as_ref().map(|movement| movement.confirmations).unwrap_or_default()
    }

    /// In any attempt, further ones too.
    pub(super) fn has_a_pass(&self) -> bool {
        self.results.iter().any(|(_, ended)| ended.outcome.is_pass())
    }

    /// Those of its first `attempts` that have no verdict.
    pub(super) fn lacking(&self, attempts: u32) -> impl Iterator<Item = Wanted> {
        let lacking = (0..attempts).filter(|&index| self.results.outcome(index).is_unresolved());
        lacking.map(|index| (self.position, index))
    }

    /// How many of its attempts got a reply that was cut off at the token limit.
    pub(crate) fn cut_off_attempts(&self) -> usize {
        let extras = self.results.iter().filter_map(|(_, ended)| ended.extras.as_ref());
        extras.filter(|extras| extras.cut_off).count()
    }

    /// The name that it has in the baseline.
    pub fn accepted_name(&self) -> &'a Arc<str> {
        self.moved_from.unwrap_or(&self.case.name)
    }
}
