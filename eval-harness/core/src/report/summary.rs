//! The one account of a run that every report draws.

use std::cell::OnceCell;
use std::path::Path;

use serde::Serialize;

use super::cut_off::CutOff;
use super::failures::{Failures, GLANCE, STUDY};
use super::misses::Misses;
use super::{Coverage, Evidence, Invocation, Sources};
use crate::data::Shown;
use crate::gate::{Change, Comparison, Decision, Edit, Finding, Reason, Sensitivity};
use crate::record::{Case, Ending, Lines, Outputs, Run};
use crate::sort::sort_by_key;

pub struct Summary<'a> {
    pub run: &'a Run,
    pub decision: &'a Decision<'a>,
    pub invocation: Invocation<'a>,
    pub(crate) evidence: Evidence,
    pub names: Names<'a>,
    /// The cases that need a look, the gravest first.
    pub(crate) notable: Vec<&'a Comparison<'a>>,
    pub(crate) sensitivity: Option<Sensitivity>,
    pub failures: Failures<'a>,
    pub(crate) misses: Option<Misses>,
    pub coverage: Coverage,
    pub(super) cut_off: CutOff<'a>,
    pub(super) lines: Lines,
    /// Looks up a row's text, which like its outputs is fetched only where it is shown.
    pub(super) shown: &'a dyn Fn(&Case) -> Shown,
    pub(super) outputs: OnceCell<Outputs>,
}

/// The names of the cases of each kind, in order.
#[derive(Debug, Default, Serialize)]
pub struct Names<'a> {
    pub(crate) wins: Vec<&'a str>,
    pub(crate) regressions: Vec<&'a str>,
    pub added: Vec<&'a str>,
    pub removed: Vec<&'a str>,
    pub edited: Vec<&'a str>,
    pub moved: Vec<&'a str>,
    #[serde(serialize_with = "crate::sort::as_map")]
    pub moved_from: Vec<(&'a str, &'a str)>,
    pub(crate) loosened: Vec<&'a str>,
    pub(crate) tightened: Vec<&'a str>,
    pub(crate) newly_ignored: Vec<&'a str>,
    pub ignored: Vec<&'a str>,
    pub unresolved: Vec<&'a str>,
    pub(crate) critical_failures: Vec<&'a str>,
    pub(crate) known_failures: Vec<&'a str>,
    pub(crate) flaky: Vec<&'a str>,
    pub(crate) suspected: Vec<&'a str>,
    /// Better in a value or a part, and not in their verdicts.
    pub(crate) improved: Vec<&'a str>,
    pub(crate) code_changed: Vec<&'a str>,
}

impl<'a> Summary<'a> {
    pub fn new(
        decision: &'a Decision<'a>,
        invocation: Invocation<'a>,
        sources: Sources,
        shown: &'a dyn Fn(&Case) -> Shown,
    ) -> Self {
        let mut names = Names {
            removed: decision.removed.iter().map(|(name, _)| *name).collect(),
            ..Names::default()
        };
        let mut notable = Vec::new();
        let mut fewest_attempts = None::<u32>;
        for comparison in &decision.comparisons {
            let reasons = &comparison.reasons;
            names.add(comparison);
            let gravest =
                reasons.first().copied().or(comparison.has(Change::Win).then_some(Reason::Win));
            let is_refused_for = comparison.needs_reason && decision.accepted.is_some();
            let has_gained = comparison.found(Finding::Gain);
            if gravest.is_some() || comparison.is_suspected() || has_gained || is_refused_for {
                // Among equals a failure tells more than a pass, and a missing result nothing.
                let counts = &comparison.counts;
                let rank =
                    (has_gained, counts.missing == counts.declared, counts.pass == counts.declared);
                notable.push(((gravest.is_none(), gravest, rank), comparison));
            }
            if let Some(entry) = comparison.entry.filter(|_| comparison.is_left_to_chance()) {
                fewest_attempts = Some(fewest_attempts.unwrap_or(u32::MAX).min(entry.attempts));
            }
        }
        sort_by_key(&mut notable, |(rank, _)| *rank);
        let lines = Lines::new(invocation.folder.unwrap_or(Path::new("")));
        let coverage = Coverage::of(&decision.comparisons);
        let audience = invocation.audience;
        let is_routine = decision.passes() && audience.reports.is_empty();
        let failures = Failures::of(
            &decision.comparisons,
            &coverage,
            &lines,
            if is_routine { GLANCE } else { STUDY },
        );
        Self {
            run: decision.run,
            decision,
            evidence: Evidence::new(decision, invocation.against, sources),
            invocation,
            names,
            notable: notable.into_iter().map(|(_, comparison)| comparison).collect(),
            sensitivity: fewest_attempts
                .and_then(|attempts| decision.gate.tests.sensitivity(attempts)),
            failures,
            misses: Misses::of(&decision.comparisons),
            coverage,
            cut_off: CutOff::of(&decision.comparisons),
            lines,
            shown,
            outputs: OnceCell::new(),
        }
    }

    pub(super) fn is_under_nextest(&self) -> bool {
        self.run.header.nextest.is_some()
    }

    /// The notable cases, less those that a run cut short never reached, and less a first run's
    /// passes: with nothing to compare, only what would become a known failure needs a look.
    pub(super) fn worth_showing(&self) -> impl Iterator<Item = &'a Comparison<'a>> {
        let is_cut_short = self.run.ending != Ending::Finished;
        self.notable.iter().copied().filter(move |Comparison { counts, reasons, .. }| {
            !(is_cut_short && counts.missing > 0 && counts.unknown + counts.unsuccessful() == 0)
                && (self.decision.gate.has_baseline
                    || counts.pass < counts.declared
                    || reasons.contains(&Reason::CriticalFailure))
        })
    }

    /// The cases that gained a pass along with a change to their function or scorer.
    pub(super) fn doubtful_gains(&self) -> usize {
        let is_edited = |it: &&Comparison<'_>| matches!(it.edit, Some(Edit::Code | Edit::Check));
        self.notable.iter().filter(|it| is_edited(it) && it.gained_a_verdict()).count()
    }
}

impl<'a> Names<'a> {
    fn add(&mut self, comparison: &Comparison<'a>) {
        let Comparison { case, reasons, .. } = comparison;
        let name = &*case.name;
        for change in comparison.changes.as_slice() {
            match change {
                Change::Regression => &mut self.regressions,
                Change::Removed => &mut self.removed,
                Change::Ignored => &mut self.newly_ignored,
                Change::Loosened => &mut self.loosened,
                Change::Edited => &mut self.edited,
                Change::Win => &mut self.wins,
                Change::Tightened => &mut self.tightened,
                Change::Moved => &mut self.moved,
                Change::Added => &mut self.added,
            }
            .push(name);
        }
        if let Some(old_name) = comparison.moved_from {
            self.moved_from.push((name, old_name));
        }
        let mut list = |applies: bool, names: fn(&mut Self) -> &mut Vec<&'a str>| {
            if applies {
                names(self).push(name);
            }
        };
        list(case.ignored().is_some(), |names| &mut names.ignored);
        list(comparison.is_unresolved(), |names| &mut names.unresolved);
        list(reasons.contains(&Reason::CriticalFailure), |names| &mut names.critical_failures);
        list(comparison.is_known_failure(), |names| &mut names.known_failures);
        list(comparison.is_flaky(), |names| &mut names.flaky);
        list(comparison.is_suspected(), |names| &mut names.suspected);
        let is_improved = comparison.found(Finding::Gain) && comparison.changes.is_empty();
        list(is_improved, |names| &mut names.improved);
        list(comparison.code_changed, |names| &mut names.code_changed);
    }
}
