//! The tables that `summary.md` and `report.html` both show.

use serde::Serialize;

use super::{Summary, wording};
use crate::gate::{Check, Rates};
use crate::sort::{sort_by, sort_by_key};
use crate::text::count;

#[derive(Debug, Serialize)]
pub(super) struct Table {
    pub(super) title: String,
    pub(super) head: &'static [&'static str],
    pub(super) rows: Vec<Vec<String>>,
}

impl Summary<'_> {
    /// Broken rules come first.
    pub(super) fn checks(&self) -> Vec<&Check> {
        let mut checks: Vec<_> = self.decision.checks.iter().collect();
        sort_by_key(&mut checks, |check| check.holds);
        checks
    }

    pub(super) fn rules(&self) -> Table {
        let rows = self.checks().into_iter().map(|check| {
            vec![if check.holds { "ok" } else { "BROKEN" }.to_owned(), wording::check(check)]
        });
        Table { title: "Rules".to_owned(), head: &["State", "Rule"], rows: rows.collect() }
    }

    pub(super) fn causes(&self) -> Table {
        let failures = &self.failures;
        let rows = failures.by_cause.iter().map(|cause| {
            vec![
                wording::reason(cause.outcome, &cause.cause),
                cause.cases.to_string(),
                cause.regressions.to_string(),
            ]
        });
        let mut rows: Vec<_> = rows.collect();
        let rest = failures.examined - failures.by_cause.iter().map(|c| c.cases).sum::<usize>();
        if rest > 0 {
            rows.push(vec!["other causes".to_owned(), rest.to_string(), String::new()]);
        }
        let title = format!("Failures by cause: {}", self.examined());
        Table { title, head: &["Cause", "Cases", "Regressions"], rows }
    }

    /// Such as "577 cases", or "a sample of 200 of 577 cases".
    pub(super) fn examined(&self) -> String {
        let (examined, cases) = (self.failures.examined, self.failures.cases);
        let sample =
            if examined < cases { format!("a sample of {examined} of ") } else { "".into() };
        sample + &count(cases, "case")
    }

    pub(super) fn failing_slices(&self) -> Table {
        let rows = self.failures.by_slice.iter().map(|slice| {
            let cases = format!("{} of {}", slice.cases, slice.of);
            vec![slice.slice.clone(), cases, slice.regressions.to_string()]
        });
        let head = &["Slice", "Cases", "Regressions"];
        Table { title: "Failures by slice".to_owned(), head, rows: rows.collect() }
    }

    /// The largest fall comes first, and among equals the lowest rate.
    pub(super) fn slices(&self) -> Vec<(&str, &Rates)> {
        let rank = |rates: &Rates| {
            let now = rates.now.map_or(1.0, |now| now.tally.rate());
            (rates.before.map_or(0.0, |before| now - before.tally.rate()), now)
        };
        let mut slices: Vec<_> =
            self.decision.figures.slices.iter().map(|(name, rates)| (&**name, rates)).collect();
        sort_by(&mut slices, |(_, a), (_, b)| {
            let (a, b) = (rank(a), rank(b));
            a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))
        });
        slices
    }
}
