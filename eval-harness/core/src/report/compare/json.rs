//! The `report.json` of a comparison.

use std::io::{self, Write};

use serde::Serialize;

use super::SideBySide;
use crate::gate::{Contrast, Measures, Quality, Rate, Rates, Reason};
use crate::record::Counts;
use crate::report::Step;
use crate::report::json::VERSION;
use crate::stats::{Corrected, Range};

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    /// Whether it exits 0. It has no `gate`, since no baseline is checked.
    complete: bool,
    reasons: Vec<Reason>,
    partial: bool,
    variants: Vec<Column<'a>>,
    cheapest: Option<String>,
    next: Vec<Step>,
}

/// One variant, under the keys that a run's own report has.
#[derive(Serialize)]
struct Column<'a> {
    name: String,
    attempts: Counts,
    pass_rate: Option<Range>,
    now: Option<Rate>,
    #[serde(flatten)]
    measures: &'a Measures,
    #[serde(flatten)]
    quality: &'a Quality,
    #[serde(serialize_with = "crate::sort::as_map")]
    slices: &'a [(String, Rates)],
    difference: Option<Corrected>,
    score_difference: Option<Corrected>,
    contrast: Option<Contrast>,
    cases_better: usize,
    cases_worse: usize,
    run: String,
}

pub(super) fn write(side_by_side: &SideBySide<'_>, out: &mut dyn Write) -> io::Result<()> {
    let SideBySide { variants, folders, .. } = side_by_side;
    let columns = variants.list.iter().zip(folders).map(|(candidate, folder)| {
        let figures = &candidate.decision.figures;
        let Rates { pass_rate, now, .. } = figures.overall;
        Column {
            name: candidate.variant().to_string(),
            attempts: figures.attempts,
            pass_rate,
            now,
            measures: &figures.measures,
            quality: &figures.quality,
            slices: &figures.slices,
            difference: candidate.difference,
            score_difference: candidate.score_difference,
            contrast: variants.contrast(candidate),
            cases_better: candidate.cases_better,
            cases_worse: candidate.cases_worse,
            run: folder.display().to_string(),
        }
    });
    let report = Report {
        version: VERSION,
        complete: variants.is_complete(),
        reasons: variants.reasons.keys().copied().collect(),
        partial: !variants.first().decision.run.scope.is_whole,
        variants: columns.collect(),
        cheapest: variants.cheapest().map(|candidate| candidate.variant().to_string()),
        next: side_by_side.next(),
    };
    serde_json::to_writer_pretty(&mut *out, &report)?;
    writeln!(out)
}
