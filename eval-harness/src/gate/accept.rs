//! The baseline that accepting a run gives, or why it cannot be accepted.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::baseline::{AcceptedReplies, Baseline, Entry, Status, add_reasons};
use super::{Accepted, Change, Comparison, Decision, Finding, Reason, Refusal};
use crate::record::Figure;

impl Decision<'_> {
    /// Whether accepting would lose a pass or loosen the gate.
    pub(crate) fn needs_reason(&self) -> bool {
        self.has(Reason::PolicyLoosened)
            || self.has(Reason::BroadDrop)
            || self.comparisons.iter().any(|comparison| comparison.needs_reason)
            || self.removed.iter().any(|(_, entry)| entry.protects_anything())
    }

    /// The next baseline, which keeps `reason` wherever something is lost.
    pub(crate) fn accept(&self, reason: Option<&String>) -> Result<Baseline, Refusal> {
        if let Some(&reason) = self.reasons.keys().find(|reason| reason.forbids_accepting()) {
            Err(Refusal::Because(reason))
        } else if reason.is_none() && self.needs_reason() {
            Err(Refusal::NeedsReason)
        } else {
            Ok(self.next_baseline(reason))
        }
    }

    /// What to report once the next baseline is written.
    pub(crate) fn into_accepted(mut self) -> Accepted {
        self.reasons
            .retain(|&reason, _| reason.is_settled_by_accepting() && reason != Reason::NoBaseline);
        Accepted::Written(self.reasons, Box::new(self.figures))
    }

    /// Whether the accepted output stays. Among several attempts another output is just another
    /// draw, and would churn the file.
    pub(crate) fn keeps_output(&self, comparison: &Comparison<'_>, next: &Entry) -> bool {
        comparison.entry.is_some_and(|old| {
            next.attempts > 1 && self.keeps_counts(old, comparison) && old.replies == next.replies
        })
    }

    fn next_baseline(&self, reason: Option<&String>) -> Baseline {
        let Self { gate, run, .. } = self;
        let mut entries: BTreeMap<_, _> = gate.baseline.entries.iter().cloned().collect();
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
            let mut entry = self.entry(comparison, &figures, reason);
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
        Baseline { policy, entries: entries.into_iter().collect() }
    }

    fn entry(
        &self,
        comparison: &Comparison<'_>,
        figures: &BTreeSet<Figure>,
        reason: Option<&String>,
    ) -> Entry {
        let (case, old) = (comparison.case, comparison.entry);
        let mut entry = Entry {
            critical: case.is_critical(),
            input: case.input,
            grading: case.grading,
            code: case.origin.code,
            judges: comparison.results.judges_digest(),
            reasons: old.map(|old| old.reasons.clone()).unwrap_or_default(),
            ..Entry::default()
        };
        let now = comparison.counts.worst();
        if comparison.needs_reason || !comparison.changes.is_empty() && !now.is_all_passes() {
            add_reasons(&mut entry.reasons, reason);
        }
        if case.ignored().is_some() {
            return Entry { status: Status::Ignored, ..entry };
        }

        let is_always_reported = |figure: &&Figure| {
            comparison.results.iter().all(|(_, ended)| ended.reports(figure))
                || old.is_some_and(|old| old.figures.contains(figure))
                    && !comparison.has(Change::Loosened)
        };
        entry.figures = figures.iter().filter(is_always_reported).cloned().collect();

        let kept = old.filter(|old| self.keeps_counts(old, comparison));
        let reference = kept.map_or(now, Entry::tally);
        let replies = match kept {
            // A part cannot see a broad drop, so it must not put its share of one beyond statistics.
            Some(old) if !self.run.scope.is_whole && reference != now => old.replies.clone(),
            _ => replies(comparison),
        };
        Entry { passes: reference.passes, attempts: reference.attempts, replies, ..entry }
    }

    /// Whether the case moved only by noise, if at all.
    fn keeps_counts(&self, old: &Entry, comparison: &Comparison<'_>) -> bool {
        let is_changed =
            [Change::Regression, Change::Win, Change::Edited].iter().any(|&c| comparison.has(c));
        let is_broad = self.shift.is_some_and(|shift| shift.proven) && comparison.finding.is_some();
        let attempts = comparison.counts.declared;
        !is_changed
            && !is_broad
            && match comparison.finding {
                Some(Finding::PlainGain) => false,
                Some(Finding::SuspectedDrop) => attempts >= old.attempts,
                _ => attempts == old.attempts,
            }
    }
}

fn replies(comparison: &Comparison<'_>) -> Box<[Option<AcceptedReplies>]> {
    let of = |index| {
        let ended = comparison.results.get(index)?;
        Some(AcceptedReplies { replies: ended.replies()?, passed: ended.outcome.is_pass() })
    };
    let attempts = 0..comparison.counts.declared;
    if attempts.clone().any(|index| of(index).is_some()) {
        attempts.map(of).collect()
    } else {
        Box::default()
    }
}
