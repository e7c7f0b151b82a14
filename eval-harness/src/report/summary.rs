//! The one account of a run that every report draws.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::failures::{Failures, GLANCE, STUDY};
use super::next::{self, Step};
use super::{Coverage, Evidence, Invocation};
use crate::baseline::Outputs;
use crate::compare::{Change, Comparison, Edit, Finding, Sensitivity};
use crate::gate::{Gate, Reason, Refusal, Run, reasons_of};
use crate::outcome::Outcome;
use crate::policy::Policy;
use crate::record::{Ending, Lines};
use crate::text::count;

/// A suspected drop smaller than this is not worth a reader's time.
const LARGE_DROP: f64 = 0.25;

pub(crate) struct Summary<'a> {
    pub(crate) run: &'a Run,
    pub(crate) gate: &'a Gate,
    pub(crate) policy: &'a Policy,
    pub(crate) invocation: &'a Invocation<'a>,
    pub(crate) evidence: Evidence,
    pub(crate) accepted: Option<Accepted>,
    pub(crate) rescored: Option<Vec<Rescored>>,
    pub(crate) names: Names<'a>,
    /// The cases that need a look, the gravest first.
    pub(crate) notable: Vec<&'a Comparison>,
    pub(crate) sensitivity: Option<Sensitivity>,
    pub(crate) failures: Failures<'a>,
    pub(crate) coverage: Coverage,
    pub(super) lines: Lines,
    pub(super) baseline_folder: &'a Path,
    pub(super) outputs: OnceCell<Outputs>,
}

/// What came of `--accept`.
#[derive(Debug, Clone)]
pub(crate) enum Accepted {
    /// With the reasons that would have blocked against the old baseline.
    Written(BTreeMap<Reason, usize>),
    Refused(Refusal),
}

/// A stored verdict that today's scorer changes.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Rescored {
    pub(crate) case: String,
    pub(crate) attempt: u32,
    pub(crate) before: Outcome,
    pub(crate) now: Outcome,
}

/// The names of the cases of each kind, in order.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Names<'a> {
    pub(crate) wins: Vec<&'a str>,
    pub(crate) regressions: Vec<&'a str>,
    pub(crate) added: Vec<&'a str>,
    pub(crate) removed: Vec<&'a str>,
    pub(crate) edited: Vec<&'a str>,
    pub(crate) moved: Vec<&'a str>,
    pub(crate) moved_from: BTreeMap<&'a str, &'a str>,
    pub(crate) loosened: Vec<&'a str>,
    pub(crate) newly_ignored: Vec<&'a str>,
    pub(crate) ignored: Vec<&'a str>,
    pub(crate) unresolved: Vec<&'a str>,
    pub(crate) critical_failures: Vec<&'a str>,
    pub(crate) known_failures: Vec<&'a str>,
    pub(crate) flaky: Vec<&'a str>,
    pub(crate) suspected: Vec<&'a str>,
    pub(crate) code_changed: Vec<&'a str>,
}

impl<'a> Summary<'a> {
    pub(crate) fn new(
        run: &'a Run,
        gate: &'a Gate,
        policy: &'a Policy,
        invocation: &'a Invocation<'a>,
        evidence: Evidence,
        baseline_folder: &'a Path,
    ) -> Self {
        let mut names =
            Names { removed: run.removed().map(|(name, _)| &**name).collect(), ..Names::default() };
        let mut notable = Vec::new();
        let mut fewest_attempts = None::<u32>;
        for comparison in &run.comparisons {
            let reasons = reasons_of(run.case(comparison), comparison, policy);
            names.add(run, comparison, &reasons);
            let gravest =
                reasons.first().copied().or(comparison.has(Change::Win).then_some(Reason::Win));
            if gravest.is_some() || is_suspected(run, comparison) {
                // Among equals a failure tells more than a pass, and a missing result nothing.
                let counts = &comparison.counts;
                let rank = (counts.missing == counts.declared, counts.pass == counts.declared);
                notable.push(((gravest.is_none(), gravest, rank), comparison));
            }
            if let (Some(_), Some(entry)) = (comparison.finding, run.entry(comparison)) {
                fewest_attempts = Some(fewest_attempts.unwrap_or(u32::MAX).min(entry.attempts));
            }
        }
        notable.sort_by_key(|(rank, _)| *rank);
        let lines = Lines::new(invocation.folder.unwrap_or(Path::new("")));
        let coverage = Coverage::of(run);
        let is_routine = gate.passes() && invocation.flags.report.is_empty();
        let failures =
            Failures::of(run, &coverage, &lines, if is_routine { GLANCE } else { STUDY });
        Self {
            run,
            gate,
            policy,
            invocation,
            evidence,
            accepted: None,
            rescored: None,
            names,
            notable: notable.into_iter().map(|(_, comparison)| comparison).collect(),
            sensitivity: fewest_attempts
                .and_then(|attempts| run.comparer.tests.sensitivity(attempts)),
            failures,
            coverage,
            lines,
            baseline_folder,
            outputs: OnceCell::new(),
        }
    }

    /// The notable cases, less those that a run cut short never reached, and less a first run's
    /// passes: with nothing to compare, only what would become a known failure needs a look.
    pub(super) fn worth_showing(&self) -> impl Iterator<Item = &'a Comparison> {
        let is_cut_short = self.run.ending != Ending::Finished;
        self.notable.iter().copied().filter(move |Comparison { counts, .. }| {
            !(is_cut_short && counts.missing > 0 && counts.unknown + counts.unsuccessful() == 0)
                && (self.run.comparer.has_baseline || counts.pass < counts.declared)
        })
    }

    /// The cases that gained a pass along with a change to their function or scorer.
    pub(super) fn doubtful_gains(&self) -> usize {
        self.notable.iter().filter(|comparison| comparison.edit == Some(Edit::Code)).count()
    }

    pub(crate) fn next(&self) -> Vec<Step> {
        next::steps(self)
    }

    /// What a reader should know, and that blocks nothing by itself.
    pub(crate) fn notes(&self) -> Vec<String> {
        let (run, mut notes) = (self.run, Vec::new());
        if !run.pin_holds() {
            return notes;
        }
        if !run.scope.is_whole {
            notes.push(format!(
                "partial run, {} of {}: the rules for the whole suite were not applied",
                run.scope.cases.len(),
                count(run.expected_cases, "case"),
            ));
        }
        if !self.names.code_changed.is_empty() {
            let cases = count(self.names.code_changed.len(), "case");
            notes.push(format!("the function or scorer of {cases} has changed since the baseline"));
        }
        let accepted = &run.comparer.baseline.policy.settings;
        if run.comparer.has_baseline
            && run.scope.is_whole
            && !accepted.loosened_since(&self.evidence.policy).is_empty()
        {
            notes.push(
                "the policy is stricter than the baseline records; accept to hold it there"
                    .to_owned(),
            );
        }
        if let Some(Sensitivity { attempts, caught_at, attempts_for_half }) = self.sensitivity {
            notes.push(format!(
                "with {attempts} attempts, a case that always passed is caught only if it falls to {:.0}%; \
                 catching a fall to 50% takes {attempts_for_half} attempts",
                caught_at * 100.0
            ));
        }
        notes
    }
}

impl<'a> Names<'a> {
    fn add(&mut self, run: &'a Run, comparison: &Comparison, reasons: &[Reason]) {
        let case = run.case(comparison);
        let name = &*case.name;
        for change in comparison.changes.as_slice() {
            match change {
                Change::Regression => &mut self.regressions,
                Change::Removed => &mut self.removed,
                Change::Ignored => &mut self.newly_ignored,
                Change::Loosened => &mut self.loosened,
                Change::Edited => &mut self.edited,
                Change::Win => &mut self.wins,
                Change::Moved => &mut self.moved,
                Change::Added => &mut self.added,
            }
            .push(name);
        }
        if !comparison.changes.is_empty()
            && let Some((old_name, _)) = run.comparer.entry(comparison.case)
            && **old_name != *name
        {
            self.moved_from.insert(name, old_name);
        }
        let mut list = |applies: bool, names: fn(&mut Self) -> &mut Vec<&'a str>| {
            if applies {
                names(self).push(name);
            }
        };
        list(case.ignored().is_some(), |names| &mut names.ignored);
        list(comparison.is_unresolved(), |names| &mut names.unresolved);
        list(reasons.contains(&Reason::CriticalFailure), |names| &mut names.critical_failures);
        list(comparison.is_known_failure(run.entry(comparison)), |names| &mut names.known_failures);
        list(comparison.is_flaky(), |names| &mut names.flaky);
        list(is_suspected(run, comparison), |names| &mut names.suspected);
        list(comparison.code_changed, |names| &mut names.code_changed);
    }
}

pub(super) fn is_suspected(run: &Run, comparison: &Comparison) -> bool {
    matches!(comparison.finding, Some(Finding::SuspectedDrop))
        && run.entry(comparison).is_some_and(|entry| {
            entry.tally().rate() - comparison.counts.worst().rate() >= LARGE_DROP
        })
}
