//! Which figures of an entry accepting measures anew. The others stay, so that noise neither
//! churns the baseline nor moves it, and small falls add up.

use std::collections::BTreeMap;

use super::baseline::{Entry, Status};
use super::noise::ROUNDING;
use super::{Change, Comparison, Edit, Finding, Loss, Shift, shift};
use crate::record::{Aspect, Ended};
use crate::sort::distinct;
use crate::stats::Sample;

/// The figures of an entry, its verdicts among them.
pub(super) type Samples = BTreeMap<Aspect, Sample>;

pub(super) enum Rewrite {
    All,
    Some {
        anew: Vec<Aspect>,
        /// These are written only where they come out no lower.
        unless_lower: Vec<Aspect>,
    },
}

impl Rewrite {
    pub(super) fn is_nothing(&self) -> bool {
        matches!(self, Self::Some { anew, unless_lower } if anew.is_empty() && unless_lower.is_empty())
    }

    pub(super) fn covers(&self, aspect: &Aspect) -> bool {
        match self {
            Self::All => true,
            Self::Some { anew, unless_lower } => {
                anew.contains(aspect) || unless_lower.contains(aspect)
            }
        }
    }

    /// The figures of the next entry. `None` until the case has the attempts for its depth.
    pub(super) fn apply(&self, comparison: &Comparison<'_>) -> Option<Samples> {
        let depth = comparison.case.depth() as usize;
        let attempts: Vec<_> = comparison.results.resolved().take(depth).collect();
        if attempts.len() < depth && !self.is_nothing() {
            return None;
        }
        let measure = |aspect: &Aspect| {
            Sample::new(attempts.iter().map(|ended| ended.figure(aspect)).collect())
        };
        // A failure that never came to a part has not lost it.
        let mut aspects =
            comparison.entry.map(|old| kept_aspects(old, comparison)).unwrap_or_default();
        aspects.extend(aspects_of(&attempts));
        let mut samples = Samples::new();
        let (Self::Some { anew, .. }, Some(old)) = (self, comparison.entry) else {
            samples.extend(aspects.iter().map(|it| (it.clone(), measure(it))));
            return Some(samples);
        };
        for aspect in aspects {
            let is_new = is_new(old, &aspect);
            let now = self.covers(&aspect).then(|| measure(&aspect));
            let before = old.sample(&aspect);
            let sample = match now {
                Some(now) if is_new || anew.contains(&aspect) || now.mean() >= before.mean() => now,
                _ if is_new => continue,
                _ => before.into_owned(),
            };
            samples.insert(aspect, sample);
        }
        Some(samples)
    }
}

impl Rewrite {
    /// What accepting writes of a case that has run. `has_reason` lets it lower more.
    pub(super) fn of(
        comparison: &Comparison<'_>,
        shifts: &[Shift],
        lowers_none: &[Aspect],
        has_reason: bool,
    ) -> Rewrite {
        let Comparison { case, results, counts, .. } = *comparison;
        let Some(old) = comparison.entry.filter(|old| old.status == Status::Run) else {
            return Rewrite::All;
        };
        let is_edited = comparison.edit.is_some_and(|edit| edit != Edit::Code);
        if old.attempts != case.depth()
            || comparison.has(Change::Regression)
            || is_edited && !is_as_accepted(old, comparison)
        {
            return Rewrite::All;
        }

        let (mut anew, mut unless_lower) = (Vec::new(), Vec::new());
        // A deep entry is not paid for again just because one reply led to another part.
        if case.depth() == counts.declared || comparison.edit.is_some() || old.verdicts_only {
            let attempts: Vec<_> = results.resolved().take(case.depth() as usize).collect();
            anew.extend(aspects_of(&attempts).into_iter().filter(|aspect| is_new(old, aspect)));
        }
        let has_dropped = shifts.iter().any(Shift::is_drop);
        for moved in comparison.movement.iter().flat_map(|movement| &movement.moves) {
            let aspect = moved.aspect.clone();
            let shift = shifts.iter().find(|shift| shift.proven && shift.aspect == aspect);
            if moved.finding == Finding::Gain || comparison.gained_a_verdict() {
                unless_lower.push(aspect);
            } else if !shift::is_term(comparison, moved) {
                continue;
            } else if has_dropped || shift.is_some() && (aspect == Aspect::Verdict || has_reason) {
                anew.push(aspect);
            } else if shift.is_some() && lowers_none.contains(&aspect) {
                unless_lower.push(aspect);
            }
        }
        Rewrite::Some { anew, unless_lower }
    }
}

/// The aspects with a broad gain in which no case is lower. Writing only the higher entries of
/// any other would ratchet the baseline up on luck, so that takes all of them, and a reason.
pub(super) fn gains_that_lower_none(
    comparisons: &[Comparison<'_>],
    shifts: &[Shift],
) -> Vec<Aspect> {
    let is_lower = |aspect: &Aspect| {
        let movements = comparisons.iter().filter_map(|it| it.movement.as_ref());
        let mut moves = movements.flat_map(|movement| &movement.moves);
        moves.any(|moved| moved.aspect == *aspect && moved.now < moved.before - ROUNDING)
    };
    let gains = shifts.iter().filter(|shift| shift.is_gain());
    gains.map(|shift| shift.aspect.clone()).filter(|aspect| !is_lower(aspect)).collect()
}

/// The first figure of `old` that is lower in `next`.
pub(super) fn lowered(old: &Entry, next: &Samples) -> Option<Loss> {
    let compared = next.iter().filter(|(aspect, _)| old.attempts > 0 && !is_new(old, aspect));
    compared.into_iter().find_map(|(aspect, sample)| {
        let (before, now) = (old.sample(aspect).mean(), sample.mean());
        (now < before - ROUNDING).then(|| Loss::Lowered { aspect: aspect.clone(), before, now })
    })
}

/// Whether the entry says nothing of `aspect`, not even through its verdicts.
fn is_new(entry: &Entry, aspect: &Aspect) -> bool {
    match aspect.part() {
        Some(name) => !entry.has(&Aspect::Part(name.clone())),
        None => entry.verdicts_only && *aspect == Aspect::Value,
    }
}

/// What `old` protects, less the parts that are no longer checked.
fn kept_aspects(old: &Entry, comparison: &Comparison<'_>) -> Vec<Aspect> {
    let is_lost = |name: &_| comparison.losses.contains(&Loss::Part(Clone::clone(name)));
    old.aspects().filter(move |aspect| !aspect.part().is_some_and(is_lost)).cloned().collect()
}

/// What an entry can keep of `attempts`. A part that a pass can do without is not among that.
fn aspects_of(attempts: &[&Ended]) -> Vec<Aspect> {
    let scored = attempts.iter().flat_map(|ended| ended.scores().0.keys().cloned());
    let mut aspects = distinct(scored.chain([Aspect::Verdict]));
    aspects.retain(|aspect| {
        let Some(part) = aspect.part().cloned().map(Aspect::Part) else { return true };
        attempts.iter().all(|ended| !ended.outcome.is_pass() || ended.scores().has(&part))
    });
    aspects
}

/// Whether an edit has left every declared attempt as it was accepted.
fn is_as_accepted(old: &Entry, comparison: &Comparison<'_>) -> bool {
    let accepted = old.accepted();
    let mut declared = comparison.results.iter().take(comparison.counts.declared as usize);
    declared.all(|(index, ended)| {
        accepted.iter().filter(|then| then.attempt == index).any(|then| {
            // Another input that happens to give the same output is another case.
            let is_same_output = then.has_output_of(ended) && comparison.edit != Some(Edit::Input);
            (then.has_replies_of(ended) || is_same_output) && then.is_scored_as(ended)
        })
    }) && !matches!(comparison.edit, Some(Edit::NoCalls | Edit::Check))
}
