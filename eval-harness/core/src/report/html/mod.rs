//! `report.html`: one static page, whose script draws the summary that is embedded in it as JSON.

mod cases;
mod charts;
pub(super) mod compare;
mod embed;
#[cfg(feature = "endpoint")]
pub(super) mod mutants;
mod shell;
mod text;
mod transcript;

use std::io::{self, Write};

use serde::Serialize;

use self::charts::{Chart, Scores};
use self::shell::Page;
use super::Step;
use super::claims::Claims;
use super::diff::Diff;
use super::facts::Fact;
use super::tables::Table;
use super::{Summary, wording};

const PAGE: Page = Page {
    title: "Eval report",
    style: include_str!("page.css"),
    body: include_str!("page.html"),
    scripts: &[
        include_str!("report.js"),
        include_str!("search.js"),
        include_str!("transcript.js"),
        include_str!("attempt.js"),
        include_str!("case.js"),
        include_str!("list.js"),
        include_str!("changes.js"),
        include_str!("charts.js"),
        include_str!("scores.js"),
        include_str!("overview.js"),
    ],
};

#[derive(Serialize)]
struct Overview<'a> {
    suite: &'a str,
    /// The variant that ran, and the one whose baseline it is compared with.
    variant: String,
    against: String,
    passes: bool,
    reasons: String,
    notices: Vec<Fact>,
    /// The edits of requests that have no recording yet.
    edits: Vec<(String, Diff)>,
    next: Vec<Step>,
    claims: Claims,
    overall: Chart<'a>,
    results: Vec<Fact>,
    repeats: Table,
    rules: Table,
    scores: Scores<'a>,
    causes: Table,
    /// How many of that table's rows are groups of cases.
    groups: usize,
    failing_slices: Table,
    slices: Vec<Chart<'a>>,
    judges: Vec<String>,
    judge_tables: Vec<Table>,
    measures: Vec<Fact>,
    coverage: Vec<Fact>,
    evidence: Vec<Fact>,
}

pub(super) fn write(summary: &Summary<'_>, out: &mut dyn Write) -> io::Result<()> {
    let (mut results, quality) = (summary.results(), summary.quality());
    // Those have a section of their own.
    results.retain(|fact| !quality.contains(fact));
    let overview = Overview {
        suite: &summary.evidence.suite,
        variant: summary.evidence.variant.to_string(),
        against: summary.evidence.against.to_string(),
        passes: summary.decision.passes(),
        reasons: wording::reasons(&summary.decision.reasons),
        notices: summary.notices().into_iter().filter(|(label, _)| *label != "edit").collect(),
        edits: summary.misses.iter().flat_map(|misses| misses.diffs()).collect(),
        next: summary.next(),
        claims: summary.claims(),
        overall: Chart::new("", &summary.decision.figures.overall),
        results,
        repeats: repeats(summary),
        rules: summary.rules(),
        scores: Scores::of(summary),
        causes: summary.causes(),
        groups: summary.failures.by_cause.len(),
        failing_slices: summary.failing_slices(),
        slices: summary.slices().into_iter().map(|(name, of)| Chart::new(name, of)).collect(),
        judges: summary.judge_lines(),
        judge_tables: summary.judge_tables(),
        measures: summary.measures(),
        coverage: summary.covered(),
        evidence: summary.grounds(),
    };
    PAGE.write(out, |out| {
        write!(out, "{{\"overview\":")?;
        out.write_all(&embed::json(&overview)?)?;
        write!(out, ",\"cases\":")?;
        cases::write(summary, out)?;
        write!(out, "}}")
    })
}

fn repeats(summary: &Summary<'_>) -> Table {
    let figures = &summary.decision.figures;
    let most = figures.pass_at_k.len() as u32;
    let both = figures.pass_at_k.iter().zip(&figures.pass_all_k);
    let rows = both
        .filter(|&(&(k, _), _)| most > 1 && (k <= 5 || k % 10 == 0 || k == most))
        .map(|(&(k, at), &(_, all))| vec![k.to_string(), wording::range(at), wording::range(all)]);
    let head = &["k", "pass@k: any of k passes", "pass^k: all k pass"];
    Table { title: "Repeated attempts".to_owned(), head, rows: rows.collect() }
}
