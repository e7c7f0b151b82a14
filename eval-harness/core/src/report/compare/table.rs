//! The one table of a comparison: a row for each variant.

use serde::Serialize;

use super::SideBySide;
use crate::gate::{Candidate, Unit};
use crate::report::wording::{self, amount};
use crate::sort::distinct;
use crate::stats::{Corrected, Range};
use crate::text::one_line;

#[derive(Serialize)]
pub(in crate::report) struct VariantTable {
    pub(super) head: Vec<String>,
    pub(super) rows: Vec<Vec<String>>,
}

impl SideBySide<'_> {
    /// A part shows its pass rate, and its mean value if it is graded.
    pub(in crate::report) fn table(&self, most_parts: usize) -> VariantTable {
        let list = &self.variants.list;
        let mut table = VariantTable { head: Vec::new(), rows: vec![Vec::new(); list.len()] };
        // A column that no variant fills is left out.
        let mut column = |title: &str, cell: &dyn Fn(&Candidate<'_>) -> Option<String>| {
            let cells: Vec<_> = list.iter().map(cell).collect();
            if cells.iter().any(Option::is_some) {
                table.head.push(title.to_owned());
                let cells = cells.into_iter().map(|cell| cell.unwrap_or_else(|| "-".to_owned()));
                table.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
            }
        };
        let rate = |it: &Candidate<'_>| it.decision.figures.overall.now;
        column("variant", &|it| Some(it.variant().to_string()));
        column("pass rate", &|it| Some(wording::rate(&rate(it)?)));
        column("95% interval", &|it| Some(wording::range(rate(it)?.interval)));
        column("score", &|it| Some(format!("{:.3}", it.decision.figures.measures.mean_score?)));
        let parts = list.iter().flat_map(|it| it.decision.figures.quality.parts.keys());
        for part in distinct(parts).into_iter().take(most_parts) {
            column(part, &|it| {
                let value = it.part_value(part).map(|mean| format!(" ({mean:.3})"));
                Some(wording::percent(it.part_rate(part)?) + &value.unwrap_or_default())
            });
        }
        column("cost", &|it| Some(amount(it.cost()?, Unit::Usd)));
        column("p95", &|it| {
            Some(amount(it.decision.figures.measures.latency_ms?.p95, Unit::Milliseconds))
        });
        column("difference in points", &|it| Some(points(&it.difference?)));
        table
    }
}

/// Such as "+2.0 (-15.9 to +19.7)".
fn points(difference: &Corrected) -> String {
    let Range { low, high } = difference.interval;
    format!("{:+.1} ({:+.1} to {:+.1})", difference.mean * 100.0, low * 100.0, high * 100.0)
}

impl VariantTable {
    /// The heading and the rows, as lines whose columns are in line.
    pub(super) fn aligned(&self) -> Vec<String> {
        let mut lines = vec![String::new(); self.rows.len() + 1];
        for column in 0..self.head.len() {
            let rows = [&self.head].into_iter().chain(&self.rows);
            let cells: Vec<_> = rows.map(|row| one_line(&row[column])).collect();
            let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
            for (line, cell) in lines.iter_mut().zip(cells) {
                *line += &format!("{cell:width$}  ");
            }
        }
        lines.iter().map(|line| line.trim_end().to_owned()).collect()
    }
}
