//! `report.json`.

use std::io::{self, Write};

use serde::Serialize;

use super::claims::Claims;
use super::cut_off::CutOff;
use super::failures::Failures;
use super::misses::Misses;

use super::summary::Names;
use super::{Coverage, Evidence, Step, Summary};
use crate::gate::Sensitivity;
use crate::gate::{Check, Figures, Reason, Shift};
use crate::record::{Aspect, JudgeStatus, Rescored};

pub(super) const VERSION: u32 = 1;

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    gate: &'static str,
    reasons: Vec<Reason>,
    partial: bool,
    accepted: bool,
    cases: Cases,
    #[serde(flatten)]
    figures: &'a Figures,
    rules: &'a [Check],
    judges: &'a [JudgeStatus],
    policy_loosened: &'a [String],
    policy_tightened: &'a [String],
    shift: Option<&'a Shift>,
    shifts: &'a [Shift],
    sensitivity: Option<Sensitivity>,
    #[serde(flatten)]
    names: &'a Names<'a>,
    rescored: Option<&'a [Rescored]>,
    misses: Option<&'a Misses>,
    unused_recordings: usize,
    failures: &'a Failures<'a>,
    cut_off: &'a CutOff<'a>,
    coverage: &'a Coverage,
    claims: Claims,
    notes: Vec<String>,
    next: Vec<Step>,
    evidence: &'a Evidence,
}

#[derive(Serialize)]
struct Cases {
    expected: usize,
    found: usize,
    selected: usize,
    ignored: usize,
}

pub(super) fn write(summary: &Summary<'_>, out: &mut dyn Write) -> io::Result<()> {
    let Summary { run, decision, names, .. } = summary;
    let report = Report {
        version: VERSION,
        gate: if decision.passes() { "pass" } else { "block" },
        reasons: decision.reasons.keys().copied().collect(),
        partial: !run.scope.is_whole,
        accepted: summary.decision.is_accepted(),
        cases: Cases {
            expected: run.cases.pinned,
            found: run.cases.len(),
            selected: run.scope.cases.len(),
            ignored: names.ignored.len(),
        },
        figures: &decision.figures,
        rules: &decision.checks,
        judges: summary.judges(),
        policy_loosened: &decision.loosened,
        policy_tightened: &decision.tightened,
        shift: decision.shifts.iter().find(|shift| shift.aspect == Aspect::Verdict),
        shifts: &decision.shifts,
        sensitivity: summary.sensitivity,
        names,
        rescored: summary.run.rescored.as_deref(),
        misses: summary.misses.as_ref(),
        unused_recordings: summary.unused_recordings(),
        failures: &summary.failures,
        cut_off: &summary.cut_off,
        coverage: &summary.coverage,
        claims: summary.claims(),
        notes: summary.notes(),
        next: summary.next(),
        evidence: &summary.evidence,
    };
    serde_json::to_writer_pretty(&mut *out, &report)?;
    writeln!(out)
}
