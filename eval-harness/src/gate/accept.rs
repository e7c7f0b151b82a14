//! Making a run's results the baseline. Nothing else writes the baseline.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::{Gate, Reason, Run};
use crate::baseline::{self, AcceptedReplies, Baseline, Entry, Outputs, Status, add_reasons};
use crate::compare::{Change, Comparison, Finding};
use crate::error::Result;
use crate::files::{self, Draft};
use crate::policy::{Figure, Policy};
use crate::record::Lines;

/// Two branches that add neighbouring lines then merge with both, and a line that both changed
/// stays twice, which `--accept` settles.
const GIT_ATTRIBUTES: &str = "baseline.json merge=union\noutputs.jsonl merge=union\n";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Refusal {
    Because(Reason),
    NeedsReason,
}

/// Leave to write a new baseline.
pub(crate) struct Acceptance<'a> {
    run: &'a Run,
    gate: &'a Gate,
    reason: Option<&'a String>,
}

impl Gate {
    /// Whether accepting would lose a pass or loosen the gate.
    pub(crate) fn needs_reason(&self, run: &Run) -> bool {
        self.has(Reason::PolicyLoosened)
            || self.has(Reason::BroadDrop)
            || run.comparisons.iter().any(|comparison| comparison.needs_reason)
            || run.removed().any(|(_, entry)| entry.protects_anything())
    }
}

impl<'a> Acceptance<'a> {
    pub(crate) fn new(
        run: &'a Run,
        gate: &'a Gate,
        reason: Option<&'a String>,
    ) -> std::result::Result<Self, Refusal> {
        if let Some(&reason) = gate.reasons.keys().find(|reason| reason.forbids_accepting()) {
            Err(Refusal::Because(reason))
        } else if reason.is_none() && gate.needs_reason(run) {
            Err(Refusal::NeedsReason)
        } else {
            Ok(Self { run, gate, reason })
        }
    }

    /// Writes the new baseline and outputs into `folder`. The caller holds its lock.
    /// `alongside` runs once nothing but putting them in place is left to do.
    pub(crate) fn write<T>(
        &self,
        policy: &Policy,
        lines: &Lines,
        folder: &Path,
        alongside: impl FnOnce() -> Result<T>,
    ) -> Result<(Baseline, T)> {
        let baseline = self.baseline(policy);
        let outputs = self.outputs(&baseline, lines, Outputs::read(folder)?)?;
        let (baseline_path, outputs_path) =
            (folder.join(baseline::FILE_NAME), Outputs::path(folder));
        files::remove_drafts(folder);
        // Both are on disk before either takes effect, so that a full disk changes nothing.
        let drafts = [
            Draft::write(&outputs_path, |out| outputs.write(out))?,
            Draft::write(&baseline_path, |out| baseline.write(out))?,
        ];
        let done = alongside()?;
        let attributes = folder.join(".gitattributes");
        if !self.run.comparer.has_baseline && !attributes.exists() {
            files::replace(&attributes, |out| out.write_all(GIT_ATTRIBUTES.as_bytes()))?;
        }
        drafts.into_iter().try_for_each(Draft::publish)?;
        Ok((baseline, done))
    }

    pub(super) fn baseline(&self, policy: &Policy) -> Baseline {
        let (run, old) = (self.run, &self.run.comparer.baseline);
        let mut entries: BTreeMap<_, _> = old.entries.iter().cloned().collect();
        for (name, entry) in run.removed() {
            entries.remove(name);
            if entry.protects_anything() {
                let mut reasons = entry.reasons.clone();
                add_reasons(&mut reasons, self.reason);
                entries.insert(
                    Arc::clone(name),
                    Entry { status: Status::Removed, reasons, ..Entry::default() },
                );
            }
        }
        let figures = policy.figures();
        for comparison in &run.comparisons {
            let name = &run.case(comparison).name;
            let mut entry = self.entry(comparison, &figures);
            if let Some((old_name, _)) =
                run.comparer.entry(comparison.case).filter(|(old, _)| old != name)
            {
                entries.remove(old_name);
            }
            if let Some(removed) = entries.get(name).filter(|entry| entry.status == Status::Removed)
            {
                add_reasons(&mut entry.reasons, &removed.reasons);
            }
            entries.insert(Arc::clone(name), entry);
        }

        let mut accepted = old.policy.clone();
        if run.scope.covers_policy() || !run.comparer.has_baseline {
            accepted.settings = policy.settings();
        }
        if self.gate.has(Reason::PolicyLoosened) || self.gate.has(Reason::BroadDrop) {
            add_reasons(&mut accepted.reasons, self.reason);
        }
        Baseline { policy: accepted, entries: entries.into_iter().collect() }
    }

    fn entry(&self, comparison: &Comparison, figures: &BTreeSet<Figure>) -> Entry {
        let (case, old) = (self.run.case(comparison), self.run.entry(comparison));
        let mut entry = Entry {
            critical: case.is_critical(),
            input: case.input,
            grading: case.grading,
            code: case.code(),
            judges: comparison.results.judges_digest(),
            reasons: old.map(|old| old.reasons.clone()).unwrap_or_default(),
            ..Entry::default()
        };
        let now = comparison.counts.worst();
        if comparison.needs_reason || !comparison.changes.is_empty() && !now.is_all_passes() {
            add_reasons(&mut entry.reasons, self.reason);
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
    fn keeps_counts(&self, old: &Entry, comparison: &Comparison) -> bool {
        let is_changed =
            [Change::Regression, Change::Win, Change::Edited].iter().any(|&c| comparison.has(c));
        let is_broad =
            self.gate.shift.is_some_and(|shift| shift.proven) && comparison.finding.is_some();
        let attempts = comparison.counts.declared;
        !is_changed
            && !is_broad
            && match comparison.finding {
                Some(Finding::PlainGain) => false,
                Some(Finding::SuspectedDrop) => attempts >= old.attempts,
                _ => attempts == old.attempts,
            }
    }

    fn outputs(&self, baseline: &Baseline, lines: &Lines, mut outputs: Outputs) -> Result<Outputs> {
        for (name, _) in self.run.removed() {
            outputs.remove(name);
        }
        for comparison in &self.run.comparisons {
            let name = &self.run.case(comparison).name;
            let old = self.run.comparer.entry(comparison.case);
            let old_output = outputs.remove(old.map_or(name, |(old_name, _)| old_name));
            let Some(entry) = baseline.entry(name).filter(|entry| entry.status == Status::Run)
            else {
                continue;
            };
            // Among several attempts another output is just another draw, and would churn the file.
            let is_another_draw = old.is_some_and(|(_, old)| {
                entry.attempts > 1
                    && self.keeps_counts(old, comparison)
                    && old.replies == entry.replies
            });
            let mostly_passes = entry.tally().rate() >= 0.5;
            if let Some(output) = old_output.filter(|_| is_another_draw) {
                outputs.restore(name, output);
            } else if let Some((_, ended)) =
                comparison.example(|outcome| outcome.is_pass() == mostly_passes)
                && let Some(output) = lines.get(ended)?.output_text()
            {
                outputs.insert(name, &output);
            }
        }
        Ok(outputs)
    }
}

fn replies(comparison: &Comparison) -> Box<[Option<AcceptedReplies>]> {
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
