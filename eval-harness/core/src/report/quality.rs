//! Scores, parts and labels, before and now, as lines and tables.

use std::collections::HashMap;

use super::facts::Fact;
use super::tables::Table;
use super::wording::percent;
use super::{Summary, wording};
use crate::gate::{BeforeAndNow, Shift, Spread};
use crate::record::Aspect;
use crate::score::confusion::{Confusion, LabelRow};
use crate::sort::{in_key_order, sort_by, sort_by_key};
use crate::text::{count, one_line};

/// So many parts and labels get a line. The tables and `report.json` have the rest.
const LINES: usize = 12;
const GRID_COLUMNS: usize = 7;
const CELL_WIDTH: usize = 9;

impl<'a> Summary<'a> {
    /// The pass rate of each part, the largest fall first.
    pub(super) fn parts(&self) -> Vec<(&'a str, &'a BeforeAndNow<f64>)> {
        let parts = self.decision.figures.quality.parts.iter();
        let mut parts: Vec<_> = parts.map(|(name, rates)| (&**name, rates)).collect();
        sort_by(&mut parts, |(_, a), (_, b)| change(a, |it| *it).total_cmp(&change(b, |it| *it)));
        parts
    }

    /// A plain pass or fail has no score to speak of beside its pass rate.
    pub(super) fn quality(&self) -> Vec<Fact> {
        let (quality, mut facts) = (&self.decision.figures.quality, Vec::new());
        if quality.is_graded {
            facts.push(("score", format!("mean {}", both(&quality.scores, |it| score(it.mean)))));
            facts.push(("spread", both(&quality.scores, spread)));
        }
        let parts = self.parts();
        for (name, rates) in parts.iter().take(LINES) {
            facts.push(("part", format!("{name}: {}", both(rates, |rate| percent(*rate)))));
        }
        if parts.len() > LINES {
            facts.push(("part", format!("and {} more, in report.json", parts.len() - LINES)));
        }
        for (part, table) in quality.confusion.iter().take(LINES) {
            let of = if part.is_empty() { String::new() } else { format!("{part}: ") };
            facts.push(("macro F1", of + &both(table, |it| percent(it.macro_f1))));
        }
        if quality.outputs_changed > 0 {
            let outputs = count(quality.outputs_changed, "output");
            facts.push(("outputs", format!("{outputs} changed with no change of verdict")));
        }
        facts
    }

    pub(super) fn shifts(&self) -> Vec<Fact> {
        let proven = self.decision.shifts.iter().filter(|shift| shift.proven);
        proven.map(|it| ("shift", shift(it))).collect()
    }

    /// For each `classify`, the figures of its labels and what they were taken for.
    pub(super) fn label_tables(&self) -> Vec<Table> {
        let tables = self.decision.figures.quality.confusion.iter().take(LINES);
        tables.flat_map(|(part, table)| [labels(part, table), confusion(part, table)]).collect()
    }

    /// The labels whose F1 fell most, or else is lowest.
    pub(super) fn label_lines(&self) -> Vec<Fact> {
        let tables = self.decision.figures.quality.confusion.values().flat_map(rows);
        let line = |(label, row): (&str, BeforeAndNow<&LabelRow>)| {
            let [precision, recall, f1] = figures(&row);
            let mistakes = row.now.map(|row| mistakes(label, row)).unwrap_or_default();
            ("label", format!("{label}: precision {precision}; recall {recall}; F1 {f1}{mistakes}"))
        };
        tables.take(LINES).map(line).collect()
    }

    /// The first confusion table as a grid, if it is small enough for a terminal. A row is what was
    /// expected, and a column what was predicted.
    pub(super) fn confusion_lines(&self) -> Vec<String> {
        let tables = self.decision.figures.quality.confusion.values();
        let Some(table) = tables.filter_map(|table| table.now.as_ref()).next() else {
            return Vec::new();
        };
        let columns = table.columns();
        if columns.len() > GRID_COLUMNS {
            return Vec::new();
        }
        let cell = |text: &str| format!("{:>CELL_WIDTH$.CELL_WIDTH$} ", one_line(text));
        let head = [""].into_iter().chain(columns.iter().copied()).chain(["(other)"]).map(cell);
        let mut lines = vec![head.collect::<String>()];
        for (label, row) in &table.labels {
            let counts = columns.iter().map(|column| row.predicted.get(*column).unwrap_or(&0));
            let counts = counts.chain([&row.other]).map(|times| cell(&times.to_string()));
            lines.push(cell(label) + &counts.collect::<String>());
        }
        lines
    }
}

/// Such as "91.0% before, 88.5% now", or one figure if that is all there is to say.
fn both<T>(pair: &BeforeAndNow<T>, shown: impl Fn(&T) -> String) -> String {
    match (pair.before.as_ref().map(&shown), pair.now.as_ref().map(&shown)) {
        (Some(before), Some(now)) => format!("{before} before, {now} now"),
        (Some(before), None) => format!("{before} before"),
        (None, now) => now.unwrap_or_default(),
    }
}

fn change<T>(pair: &BeforeAndNow<T>, figure: impl Fn(&T) -> f64) -> f64 {
    let now = pair.now.as_ref().map_or(0.0, &figure);
    pair.before.as_ref().map_or(0.0, |before| now - figure(before))
}

fn score(value: f64) -> String {
    format!("{value:.3}")
}

fn spread(&Spread { min, p50, max, .. }: &Spread) -> String {
    format!("{min:.2} to {max:.2} (median {p50:.2})")
}

fn shift(shift: &Shift) -> String {
    let change = match &shift.aspect {
        Aspect::Verdict => format!("{:+.1} points", shift.mean * 100.0),
        aspect @ Aspect::Part(_) => format!("{aspect}: {:+.1} points", shift.mean * 100.0),
        aspect => format!("{aspect}: {:+.4}", shift.mean),
    };
    let (cases, p) = (count(shift.cases, "case"), wording::p_value(shift.p_value));
    format!("{change} over {cases} that prove nothing alone ({p})")
}

fn rows(table: &BeforeAndNow<Confusion>) -> Vec<(&str, BeforeAndNow<&LabelRow>)> {
    let labels = table.now.iter().flat_map(|now| &now.labels);
    let before = |label| table.before.as_ref().and_then(|before| before.labels.get(label));
    let mut rows: Vec<_> = labels
        .map(|(label, row)| (&**label, BeforeAndNow { before: before(label), now: Some(row) }))
        .collect();
    let rank = |row: &BeforeAndNow<&LabelRow>| (change(row, |it| it.f1), row.now.map(|it| it.f1));
    sort_by(&mut rows, |(_, a), (_, b)| {
        rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal)
    });
    rows
}

fn figures(row: &BeforeAndNow<&LabelRow>) -> [String; 3] {
    let figures: [fn(&LabelRow) -> f64; 3] = [|it| it.precision, |it| it.recall, |it| it.f1];
    figures.map(|figure| both(row, |it| percent(figure(it))))
}

/// Such as "; taken for spam 3 times".
fn mistakes(label: &str, row: &LabelRow) -> String {
    let wrong = row.predicted.iter().filter(|(predicted, _)| *predicted != label);
    let commonest = wrong.max_by_key(|(_, times)| **times);
    let shown = |(other, &times)| format!("; taken for {other} {}", count(times, "time"));
    commonest.map(shown).unwrap_or_default()
}

fn title(title: &str, part: &str) -> String {
    if part.is_empty() { title.to_owned() } else { format!("{title} of {part}") }
}

pub(super) fn labels(part: &str, table: &BeforeAndNow<Confusion>) -> Table {
    let row = |(label, row): (&str, _)| [vec![label.to_owned()], figures(&row).into()].concat();
    let rows = rows(table).into_iter().map(row).collect();
    Table { title: title("Labels", part), head: &["Label", "Precision", "Recall", "F1"], rows }
}

/// A row for each cell that is not 0, which stays readable with any number of labels.
pub(super) fn confusion(part: &str, table: &BeforeAndNow<Confusion>) -> Table {
    let mut cells = HashMap::<_, [usize; 2]>::new();
    for (side, table) in [&table.before, &table.now].into_iter().enumerate() {
        for (expected, row) in table.iter().flat_map(|table| &table.labels) {
            let named = row.predicted.iter().map(|(label, &times)| (&**label, times));
            for (predicted, times) in named.chain((row.other > 0).then_some(("(other)", row.other)))
            {
                cells.entry((&**expected, predicted)).or_default()[side] = times;
            }
        }
    }
    let mut cells = in_key_order(cells);
    sort_by_key(&mut cells, |(_, [_, now])| std::cmp::Reverse(*now));
    let row = |((expected, predicted), [before, now]): ((&str, &str), [usize; 2])| {
        let before = table.before.as_ref().map_or_else(String::new, |_| before.to_string());
        vec![expected.to_owned(), predicted.to_owned(), before, now.to_string()]
    };
    let (head, rows) = (&["Expected", "Predicted", "Before", "Now"], cells.into_iter().map(row));
    Table { title: title("Confusion table", part), head, rows: rows.collect() }
}
