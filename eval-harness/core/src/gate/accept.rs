//! The baseline that accepting a run gives, or why it cannot be accepted.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroU32;
use std::sync::Arc;

use super::baseline::{Attempts, Baseline, Entry, Status, add_reasons};
use super::rewrite::{self, Rewrite, Samples};
use super::{Accepted, Change, Comparison, Decision, Gate, Reason, Refusal, check_edits};
use crate::record::{AcceptedAttempt, Aspect, Ended, Figure};
use crate::sort::in_key_order;

impl Gate {
    /// How the attempt that ended as `then` would block if it were accepted and replayed as `now`.
    pub fn replay_differs(&self, then: &Ended, now: &Ended) -> Option<String> {
        if then.outcome != now.outcome {
            return Some(format!("it was {}, and is {}", then.outcome, now.outcome));
        }
        then.scores().0.keys().chain(now.scores().0.keys()).find_map(|aspect| {
            let (then, now) = (then.figure(aspect), now.figure(aspect));
            (now < then - self.tests.margin(aspect))
                .then(|| format!("its {aspect} was {then:.3}, and is {now:.3}"))
        })
    }
}

impl Decision<'_> {
    /// Whether accepting would lose a pass, lower an entry or loosen the gate.
    pub fn needs_reason(&self) -> bool {
        self.has(Reason::PolicyLoosened)
            || self.has(Reason::BroadDrop)
            || self.comparisons.iter().any(|comparison| comparison.needs_reason)
            || self.removed.iter().any(|(_, entry)| entry.protects_anything())
    }

    /// Why the run cannot be accepted, whatever further attempts would show.
    pub fn refusal(&self, has_reason: bool) -> Option<Refusal> {
        let fails_a_top_up = |comparison: &Comparison<'_>| {
            let is_failure = |ended: &Ended| ended.is_top_up && ended.outcome.is_unsuccessful();
            comparison.case.is_critical() && comparison.results.iter().any(|(_, it)| is_failure(it))
        };
        if let Some(&reason) = self.reasons.keys().find(|reason| reason.forbids_accepting()) {
            Some(Refusal::Because(reason))
        } else if self.has(Reason::CriticalFailure) && self.comparisons.iter().any(fails_a_top_up) {
            Some(Refusal::Because(Reason::CriticalFailure))
        } else {
            (!has_reason && self.needs_reason()).then_some(Refusal::NeedsReason)
        }
    }

    /// The next baseline, which keeps `reason` wherever something is lost.
    pub fn accept(&self, reason: Option<&String>) -> Result<Baseline, Refusal> {
        if let Some(refusal) = self.refusal(reason.is_some()) {
            return Err(refusal);
        }
        let Self { gate, run, .. } = self;
        let mut entries: HashMap<_, _> = gate.baseline.entries.iter().cloned().collect();
        for &(name, entry) in &self.removed {
            entries.remove(name);
            if entry.protects_anything() {
                let mut reasons = entry.reasons.clone();
                add_reasons(&mut reasons, reason);
                entries.insert(
                    name.into(),
                    Entry { status: Status::Removed, reasons, ..Entry::default() },
                );
            }
        }
        let figures = gate.policy.figures();
        for comparison in &self.comparisons {
            let name = &comparison.case.name;
            let mut entry = self.entry(comparison, &figures, reason).ok_or(Refusal::NeedsTopUps)?;
            if let Some(old_name) = comparison.moved_from {
                entries.remove(old_name);
            }
            if let Some(removed) = entries.get(name).filter(|entry| entry.status == Status::Removed)
            {
                add_reasons(&mut entry.reasons, &removed.reasons);
            }
            entries.insert(Arc::clone(name), entry);
        }
        let mut policy = gate.baseline.policy.clone();
        if run.scope.covers_policy() || !gate.has_baseline {
            policy.settings = gate.policy.settings();
        }
        if self.has(Reason::PolicyLoosened) || self.has(Reason::BroadDrop) {
            add_reasons(&mut policy.reasons, reason);
        }
        Ok(Baseline { policy, entries: in_key_order(entries) })
    }

    /// What to report once the next baseline is written.
    pub fn into_accepted(mut self) -> Accepted {
        self.reasons
            .retain(|&reason, _| reason.is_settled_by_accepting() && reason != Reason::NoBaseline);
        Accepted::Written(self.reasons, Box::new(self.figures))
    }

    /// Whether the accepted output stays, as it does with the attempts that it is from.
    pub fn keeps_output(&self, comparison: &Comparison<'_>, next: &Entry) -> bool {
        comparison.entry.is_some_and(|old| next.attempts > 1 && old.accepted == next.accepted)
    }

    /// `None` if the case lacks attempts for its depth.
    fn entry(
        &self,
        comparison: &Comparison<'_>,
        figures: &[Figure],
        reason: Option<&String>,
    ) -> Option<Entry> {
        let Comparison { case, results, counts, entry: old, .. } = *comparison;
        let mut entry = Entry {
            critical: case.is_critical(),
            input: case.input,
            grading: case.grading,
            code: case.origin.code,
            reasons: old.map(|old| old.reasons.clone()).unwrap_or_default(),
            ..Entry::default()
        };
        if comparison.needs_reason
            || !comparison.changes.is_empty() && counts.pass < counts.declared
        {
            add_reasons(&mut entry.reasons, reason);
        }
        if case.ignored().is_some() {
            return Some(Entry { status: Status::Ignored, ..entry });
        }

        let rewrite = self.rewrite(comparison, reason.is_some());
        let samples = rewrite.apply(comparison)?;
        if old.is_some_and(|old| rewrite::lowered(old, &samples).is_some()) {
            add_reasons(&mut entry.reasons, reason);
        }
        set_samples(&mut entry, &samples);
        entry.declared = NonZeroU32::new(counts.declared).filter(|n| n.get() != entry.attempts);
        entry.judges = check_edits::next_judges(old, results);

        let is_always_reported = |figure: &&Figure| {
            results.resolved().all(|ended| ended.reports(figure))
                || old.is_some_and(|old| old.figures.contains(figure))
                    && !comparison.has(Change::Loosened)
        };
        entry.figures = figures.iter().filter(is_always_reported).cloned().collect();

        let mut declared = results.resolved().take(counts.declared as usize);
        entry.calls = declared.any(|ended| ended.replies().is_some());
        entry.accepted = match old {
            // Without replies another output is just another draw, and would churn the file.
            Some(old) if is_another_draw(old, &entry, comparison, &rewrite) => old.accepted.clone(),
            _ => Attempts::new(self.attempts(comparison, &entry, &rewrite), entry.tally()),
        };
        Some(entry)
    }

    fn attempts(
        &self,
        comparison: &Comparison<'_>,
        next: &Entry,
        rewrite: &Rewrite,
    ) -> Vec<AcceptedAttempt> {
        let all: Vec<_> = comparison.results.resolved().collect();
        let has_noise = next.calls && (next.attempts > 1 || next.scores.is_some());
        let mut attempts = Vec::new();
        for (index, ended) in (0..comparison.counts.declared).zip(&all) {
            let mut attempt = AcceptedAttempt::new(index, ended);
            attempt.unsteady = all.len() > 1 && check_edits::is_unsteady(ended, &all);
            let old = comparison.entry.filter(|old| !old.verdicts_only);
            let replayed = old.and_then(|old| old.replayed(index, ended));
            if let Some(then) = replayed {
                attempt.unsteady |= then.unsteady;
                for moved in comparison.movement.iter().flat_map(|movement| &movement.moves) {
                    let (aspect, mark) = (&moved.aspect, then.mark(&moved.aspect));
                    if !rewrite.covers(aspect) && mark != ended.figure(aspect) {
                        attempt.held_to.0.insert(aspect.clone(), mark);
                    }
                }
            }
            // A part of a run cannot see a broad drop, so it must not hide its share of one.
            attempt.partial = !self.run.scope.is_whole
                && has_noise
                && !matches!(rewrite, Rewrite::All)
                && replayed.is_none_or(|then| then.partial);
            attempts.push(attempt);
        }
        attempts.retain(|it| it.replies.is_some() || it.output.is_some() || !it.labels.is_empty());
        attempts
    }
}

fn is_another_draw(
    old: &Entry,
    next: &Entry,
    comparison: &Comparison<'_>,
    rewrite: &Rewrite,
) -> bool {
    let has_calls = old.calls || next.calls;
    let is_unchanged = comparison.edit.is_none() && rewrite.is_nothing() && !old.verdicts_only;
    next.attempts > 1 && !has_calls && is_unchanged
}

/// Values that say no more than their verdicts are left out.
fn set_samples(entry: &mut Entry, samples: &Samples) {
    let tally = samples[&Aspect::Verdict].tally(|value| value == 1.0);
    (entry.passes, entry.attempts) = (tally.passes, tally.attempts);
    let mut scores = BTreeMap::new();
    for (aspect, sample) in samples {
        let Some(stand_in) = aspect.stand_in() else { continue };
        if !aspect.is_graded() || samples.get(&stand_in) != Some(sample) {
            scores.insert(aspect.clone(), sample.clone());
        }
    }
    entry.scores = (!scores.is_empty()).then(|| Box::new(scores));
}
