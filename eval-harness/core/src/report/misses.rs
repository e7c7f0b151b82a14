//! The calls that have no recording, grouped by the edit behind them, with what they would cost.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::diff::Trend;
use super::screen::{BOLD, Screen, YELLOW};
use super::wording::about_dollars;
use crate::gate::Comparison;
use crate::record::{Cause, Doubt, Missed, RequestEdit};
use crate::sort::{distinct, sort_by_key};
use crate::text::{count, one_line};

/// How many edits a report for people shows.
const SHOWN: usize = 5;
const KEPT: usize = 100;

#[derive(Debug, Serialize)]
pub(crate) struct Misses {
    #[serde(flatten)]
    bill: Bill,
    unsure: Vec<Doubt>,
    /// The one that most cases share comes first. A case with two edits counts under both.
    edits: Vec<Edit>,
}

#[derive(Debug, Serialize)]
struct Edit {
    place: String,
    before: String,
    now: String,
    #[serde(flatten)]
    bill: Bill,
}

#[derive(Debug, Clone, Copy, Serialize)]
struct Bill {
    cases: usize,
    #[serde(serialize_with = "rounded")]
    calls: f64,
    cost_usd: Option<f64>,
}

fn rounded<S: serde::Serializer>(calls: &f64, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_u64(calls.round() as u64)
}

impl Bill {
    const NOTHING: Self = Self { cases: 0, calls: 0.0, cost_usd: Some(0.0) };

    fn add(&mut self, cases: usize, calls: f64, cost_usd: Option<f64>) {
        self.cases += cases;
        self.calls += calls;
        self.cost_usd = self.cost_usd.zip(cost_usd).map(|(so_far, more)| so_far + more);
    }

    /// Such as "41 cases, about 120 calls, about $0.83".
    fn text(&self) -> String {
        let cost = match self.cost_usd {
            Some(usd) => about_dollars(usd),
            None => "cost unknown".to_owned(),
        };
        format!(
            "{}, about {}, {cost}",
            count(self.cases, "case"),
            count(self.calls.round() as usize, "call")
        )
    }
}

/// For each attempt that lacks a recording, what the old recordings say of it, if there are any.
fn missed<'a>(comparison: &Comparison<'a>) -> impl Iterator<Item = Option<&'a Missed>> + use<'a> {
    let attempts = comparison.results.iter().map(|(_, ended)| ended);
    let lacking = attempts.filter(|ended| ended.cause.is_some_and(Cause::lacks_recording));
    lacking.map(|ended| ended.extras.as_ref()?.missed.as_deref())
}

/// Whether an edit that the report shows is all that there is to say of the case.
pub(super) fn is_explained(comparison: &Comparison<'_>) -> bool {
    let is_edit = |missed: Option<&Missed>| missed.is_some_and(|it| !it.edits.is_empty());
    comparison.counts.unknown > 0
        && comparison.changes.is_empty()
        && comparison.counts.unsuccessful() == 0
        && missed(comparison).filter(|it| is_edit(*it)).count()
            == comparison.counts.unresolved() as usize
}

impl Misses {
    /// `None` if no recording is lacking.
    pub(super) fn of(comparisons: &[Comparison<'_>]) -> Option<Self> {
        let (mut bill, mut unsure) = (Bill::NOTHING, Vec::new());
        let mut edits = HashMap::<_, (&RequestEdit, Bill)>::new();
        let (mut estimated, mut unrecorded) = (0, 0);
        for comparison in comparisons.iter().filter(|it| it.counts.unknown > 0) {
            bill.cases += usize::from(missed(comparison).next().is_some());
            unrecorded += missed(comparison).filter(Option::is_none).count();
            let mut of_this_case = HashSet::new();
            for attempt in missed(comparison).flatten() {
                estimated += 1;
                bill.add(0, attempt.calls, attempt.cost_usd);
                unsure.extend(attempt.doubt);
                let mut of_this_attempt = HashSet::new();
                for edit in attempt.edits.iter().rev().filter(|it| of_this_attempt.insert(it.key)) {
                    let (_, bill) = edits.entry(edit.key).or_insert((edit, Bill::NOTHING));
                    bill.add(of_this_case.insert(edit.key).into(), attempt.calls, attempt.cost_usd);
                }
            }
        }
        if unrecorded > 0 {
            let (calls, cost_usd) = usual_attempt(comparisons, &bill, estimated);
            bill.add(0, calls * unrecorded as f64, cost_usd.map(|usd| usd * unrecorded as f64));
            unsure.push(Doubt::NeverRecorded);
        }
        let mut edits: Vec<_> = edits.into_values().collect();
        sort_by_key(&mut edits, |(edit, bill)| {
            (Reverse(bill.cases), &edit.place, &edit.before, edit.key)
        });
        let edit = |(edit, bill): (&RequestEdit, _)| {
            let RequestEdit { place, before, now, .. } = edit.clone();
            Edit { place, before, now, bill }
        };
        let edits = edits.into_iter().take(KEPT).map(edit).collect();
        (bill.cases > 0).then_some(Self { bill, unsure: distinct(unsure), edits })
    }

    /// The bill, and each doubt about it.
    fn totals(&self) -> impl Iterator<Item = (&'static str, String)> {
        let doubts = self.unsure.iter().map(|doubt| match doubt {
            Doubt::NeverRecorded => "some attempts have no old recording to go by",
            Doubt::OtherModel => "another model may use other numbers of tokens",
            Doubt::ManyCalls => "a new reply may lead to more calls, or fewer",
            Doubt::SeveralVersions => "the old recordings hold several versions of a request",
        });
        [("to record", self.bill.text())]
            .into_iter()
            .chain(doubts.map(|why| ("unsure", why.to_owned())))
    }

    /// For the reports that cannot draw a diff.
    pub(super) fn facts(&self) -> impl Iterator<Item = (&'static str, String)> {
        let edit = |Edit { place, before, now, bill }: &Edit| {
            ("edit", format!("{place}, {}: {before:?} is now {now:?}", bill.text()))
        };
        self.edits.iter().take(SHOWN).map(edit).chain(self.totals())
    }

    /// A title and a diff for each edit.
    #[cfg(feature = "html")]
    pub(super) fn diffs(&self) -> impl Iterator<Item = (String, super::diff::Diff)> {
        self.edits.iter().map(|Edit { place, before, now, bill }| {
            (format!("{place}, in {}", bill.text()), super::diff::Diff::new(before, now))
        })
    }

    pub(super) fn draw(&self, screen: &mut Screen) {
        for Edit { place, before, now, bill } in self.edits.iter().take(SHOWN) {
            let place = one_line(place);
            screen.line(format_args!(
                "{YELLOW}changed{YELLOW:#}: {BOLD}{place}{BOLD:#}, in {}",
                bill.text()
            ));
            screen.diff(before, now, Trend::Neither);
            screen.gap();
        }
        if self.edits.len() > SHOWN {
            screen.line("and more edits, listed in report.json");
        }
        screen.fields(self.totals());
        screen.gap();
    }
}

/// The calls and cost of an attempt: the mean of the `estimated` ones that `bill` covers, and of
/// those that were replayed. With neither, one call of unknown cost.
fn usual_attempt(
    comparisons: &[Comparison<'_>],
    bill: &Bill,
    estimated: usize,
) -> (f64, Option<f64>) {
    let mut known = Bill { cases: estimated, ..*bill };
    for (_, ended) in comparisons.iter().flat_map(|comparison| comparison.results.iter()) {
        if let Some(extras) = ended
            .extras
            .as_ref()
            .filter(|it| it.replayed_calls > 0 && !ended.outcome.is_unresolved())
        {
            let usages =
                [extras.usage, extras.scorer_usage, extras.aside_usage].into_iter().flatten();
            let cost_usd =
                usages.map(|usage| usage.cost_usd).reduce(|a, b| Some(a? + b?)).flatten();
            known.add(1, extras.replayed_calls as f64, cost_usd);
        }
    }
    match known.cases as f64 {
        0.0 => (1.0, None),
        attempts => (known.calls / attempts, known.cost_usd.map(|usd| usd / attempts)),
    }
}
