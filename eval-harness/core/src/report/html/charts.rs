//! The figures that the page draws on a scale, for the baseline and for this run.

use serde::Serialize;

use crate::gate::{BeforeAndNow, Rate, Rates, Spread};
use crate::report::facts::Fact;
use crate::report::quality::{confusion, labels};
use crate::report::tables::Table;
use crate::report::{Summary, wording};
use crate::score::confusion::Confusion;
use crate::stats::Range;

#[derive(Serialize)]
pub(super) struct Chart<'a> {
    name: &'a str,
    before: Option<Bar>,
    now: Option<Bar>,
}

/// A box within whiskers, each with its figures in words.
#[derive(Serialize)]
struct Bar {
    inner: Range,
    outer: Range,
    text: String,
    outer_text: String,
}

/// What goes beyond pass and fail.
#[derive(Serialize)]
pub(super) struct Scores<'a> {
    facts: Vec<Fact>,
    spread: Option<Chart<'a>>,
    /// The largest fall comes first.
    parts: Vec<Chart<'a>>,
    classifiers: Vec<Classifier<'a>>,
}

/// One `classify`. The page draws its counts as a matrix, or with many labels as the list.
#[derive(Serialize)]
struct Classifier<'a> {
    labels: Table,
    list: Table,
    counts: &'a BeforeAndNow<Confusion>,
}

impl<'a> Chart<'a> {
    pub(super) fn new(name: &'a str, rates: &Rates) -> Self {
        let bar = |rate: Rate| Bar {
            inner: wording::span(&rate),
            outer: rate.interval,
            text: wording::rate(&rate),
            outer_text: wording::range(rate.interval),
        };
        Self { name, before: rates.before.map(bar), now: rates.now.map(bar) }
    }

    fn of_spread(scores: &BeforeAndNow<Spread>) -> Self {
        let bar = |Spread { mean, min, p25, p50, p75, max }| Bar {
            inner: Range { low: p25, high: p75 },
            outer: Range { low: min, high: max },
            text: format!("mean {mean:.3}"),
            outer_text: format!("median {p50:.2}, {min:.2} to {max:.2}"),
        };
        Self { name: "score", before: scores.before.map(bar), now: scores.now.map(bar) }
    }

    fn of_part(name: &'a str, rates: &BeforeAndNow<f64>) -> Self {
        let bar = |rate| {
            let point = Range { low: rate, high: rate };
            Bar { inner: point, outer: point, text: wording::percent(rate), outer_text: "".into() }
        };
        Self { name, before: rates.before.map(bar), now: rates.now.map(bar) }
    }
}

impl<'a> Scores<'a> {
    pub(super) fn of(summary: &Summary<'a>) -> Self {
        let quality = &summary.decision.figures.quality;
        let mut facts = summary.quality();
        facts.retain(|(label, _)| !["score", "spread", "part"].contains(label));
        let parts = summary.parts().into_iter();
        let classifier = |(part, counts): (&String, _)| Classifier {
            labels: labels(part, counts),
            list: confusion(part, counts),
            counts,
        };
        Self {
            facts,
            spread: quality.is_graded.then(|| Chart::of_spread(&quality.scores)),
            parts: parts.map(|(name, rates)| Chart::of_part(name, rates)).collect(),
            classifiers: quality.confusion.iter().map(classifier).collect(),
        }
    }
}
