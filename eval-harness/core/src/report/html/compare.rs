//! The page of a comparison. All cases are listed; their text is bounded.

use std::io::{self, Write};

use serde::Serialize;

use super::embed;
use super::shell::Page;
use crate::data::Shown;
use crate::error::Result;
use crate::gate::{Candidate, Comparison, Contrast, Unit};
use crate::record::{AttemptLine, Lines};
use crate::report::detail::{Allowance, part};
use crate::report::facts::Fact;
use crate::report::transcript::Transcript;
use crate::report::{SideBySide, wording};
use crate::score::Outcome;
use crate::sort::sort;
use crate::stats::Range;
use crate::text::shorten_middle;

const EMBEDDED_BYTES: usize = 16 << 20;
/// Bytes from each end of a long value.
const VALUE_ENDS: usize = 4096;

const PAGE: Page = Page {
    title: "Eval comparison",
    style: include_str!("compare.css"),
    body: include_str!("compare.html"),
    scripts: &[
        include_str!("compare_plot.js"),
        include_str!("compare_grid.js"),
        include_str!("compare.js"),
    ],
};

/// A variant as the plot draws it.
#[derive(Serialize)]
struct Point {
    name: String,
    rate: Option<f64>,
    interval: Option<Range>,
    cost: Option<f64>,
    p95: Option<f64>,
    contrast: Option<Contrast>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    critical: bool,
    /// For each variant, of the declared attempts.
    outcomes: Vec<Vec<Outcome>>,
    differs: bool,
    /// `None` once the page has no more room.
    text: Option<Text>,
}

#[derive(Serialize)]
struct Text {
    input: String,
    expected: String,
    /// For each variant.
    answers: Vec<Option<Answer>>,
}

/// The attempt that stands for a variant on one case.
#[derive(Serialize)]
struct Answer {
    outcome: Outcome,
    output: Option<String>,
    facts: Vec<Fact>,
}

pub(in crate::report) fn write(all: &SideBySide<'_>, out: &mut dyn Write) -> io::Result<()> {
    let variants = all.variants;
    let point = |candidate: &Candidate<'_>| {
        let figures = &candidate.decision.figures;
        Point {
            name: candidate.variant().to_string(),
            rate: figures.overall.now.map(|rate| rate.tally.rate()),
            interval: figures.overall.now.map(|rate| rate.interval),
            cost: candidate.cost(),
            p95: figures.measures.latency_ms.map(|latency| latency.p95),
            contrast: variants.contrast(candidate),
        }
    };
    let overview = serde_json::json!({
        "title": all.title(),
        "suite": all.invocation.target.suite_name(),
        "complete": variants.is_complete(),
        "state": all.state(),
        "choice": all.choice(),
        "findings": all.findings(),
        "notices": all.notices(),
        "table": all.table(usize::MAX),
        "points": variants.list.iter().map(point).collect::<Vec<_>>(),
        "next": all.next(),
    });
    PAGE.write(out, |out| {
        write!(out, "{{\"overview\":")?;
        out.write_all(&embed::json(&overview)?)?;
        write!(out, ",\"cases\":[")?;
        write_cases(all, out)?;
        write!(out, "]}}")
    })
}

/// Those on which the variants differ come first, and so have the first claim on the room.
fn write_cases(all: &SideBySide<'_>, out: &mut dyn Write) -> io::Result<()> {
    let list = &all.variants.list;
    let across = |at: usize| list.iter().map(move |it| &it.decision.comparisons[at]);
    let first = &list[0].decision.comparisons;
    let mut order: Vec<_> = (0..first.len())
        .filter(|&at| first[at].counts.declared > 0)
        .map(|at| (across(at).all(|other| is_alike(&first[at], other)), at))
        .collect();
    sort(&mut order);

    let lines: Vec<_> = all.folders.iter().map(|folder| Lines::new(folder)).collect();
    let mut allowance = Allowance::new(EMBEDDED_BYTES);
    for (number, (is_alike, at)) in order.into_iter().enumerate() {
        let case = first[at].case;
        let mut text = None;
        if allowance.remains() {
            let examples = across(at).zip(&lines).map(|(it, lines)| example(it, lines));
            let examples: Vec<_> = examples.collect::<Result<_>>().map_err(io::Error::other)?;
            examples.iter().flatten().for_each(|line| allowance.read(line));
            text = Some(Text::new((all.shown)(case), case.attempts(), &examples));
        }
        let outcomes = across(at).map(outcomes).collect();
        let (name, critical) = (&*case.name, case.is_critical());
        let row = embed::json(&Row { name, critical, outcomes, differs: !is_alike, text })?;
        allowance.embed(row.len());
        out.write_all(if number == 0 { b"" } else { b"," })?;
        out.write_all(&row)?;
    }
    Ok(())
}

fn outcomes(comparison: &Comparison<'_>) -> Vec<Outcome> {
    (0..comparison.counts.declared).map(|index| comparison.results.outcome(index)).collect()
}

fn is_alike(a: &Comparison<'_>, b: &Comparison<'_>) -> bool {
    let score = |it: &Comparison<'_>| it.results.iter().filter_map(|(_, it)| it.score).sum::<f64>();
    a.counts == b.counts && (score(a) - score(b)).abs() < 1e-9
}

/// An attempt that ended as most did.
fn example(comparison: &Comparison<'_>, lines: &Lines) -> Result<Option<AttemptLine>> {
    let mostly_passes = comparison.counts.worst().rate() > 0.5;
    let example = comparison.example(|outcome| outcome.is_pass() == mostly_passes);
    example.map(|(_, ended)| lines.get(ended)).transpose()
}

impl Text {
    fn new(shown: Shown, attempts: u32, examples: &[Option<AttemptLine>]) -> Self {
        let said = examples.iter().flatten().find_map(|line| line.expected.as_ref());
        let answer = |line: &Option<AttemptLine>| Some(Answer::new(line.as_ref()?, attempts));
        Self {
            input: excerpt(&shown.input),
            expected: excerpt(said.unwrap_or(&shown.expected)),
            answers: examples.iter().map(answer).collect(),
        }
    }
}

impl Answer {
    fn new(line: &AttemptLine, attempts: u32) -> Self {
        let mut facts = Vec::new();
        if attempts > 1 {
            facts.push(("attempt", format!("{} of {attempts}", line.attempt + 1)));
        }
        facts.extend((!line.reason.is_empty()).then(|| ("reason", excerpt(&line.reason))));
        let graded = line.score.filter(|score| *score != f64::from(line.outcome.is_pass()));
        facts.extend(graded.map(|score| ("score", format!("{score:.3}"))));
        facts.extend(line.parts.iter().map(|each| ("part", part(each))));
        let cost = line.usage.and_then(|usage| usage.cost_usd);
        facts.extend(cost.map(|usd| ("cost", wording::amount(usd, Unit::Usd))));
        let latency = line.latency_us as f64 / 1000.0;
        facts.push(("latency", wording::amount(latency, Unit::Milliseconds)));
        let transcript = line.trajectory.as_ref().and_then(|steps| Transcript::of(steps, None));
        facts.extend(transcript.iter().flat_map(Transcript::facts));
        Self { outcome: line.outcome, output: line.output_text().map(|it| excerpt(&it)), facts }
    }
}

fn excerpt(text: &str) -> String {
    shorten_middle(text, VALUE_ENDS).into_owned()
}
