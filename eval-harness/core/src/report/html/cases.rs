//! The page's cases, written one at a time. All are listed; their text is bounded.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use serde::Serialize;

use super::embed;
use super::text::{Room, Text};
use crate::gate::{Change, Comparison, Finding, Reason};
use crate::report::{Summary, Trend, wording};
use crate::score::Outcome;
use crate::sort::sort_by_cached_key;

#[derive(Default, Serialize)]
struct Row<'a> {
    name: &'a str,
    headline: String,
    trend: Option<Trend>,
    /// Whether it is among the changes that the page leads with.
    leads: bool,
    /// What the filter by change matches.
    kinds: Vec<String>,
    /// Of the declared attempts.
    outcomes: Vec<Outcome>,
    before: Option<String>,
    slices: Vec<String>,
    cause: Option<usize>,
    /// Of the slowest attempt.
    latency_us: u64,
    cost_usd: f64,
    /// `None` once the page is full.
    text: Option<Text>,
}

/// Those that need a look come first, so that they keep their text if the page fills up.
pub(super) fn write(summary: &Summary<'_>, out: &mut dyn Write) -> io::Result<()> {
    let decision = summary.decision;
    let rank: HashMap<_, _> =
        summary.notable.iter().zip(0..).map(|(c, at)| (c.position, at)).collect();
    let mut ordered: Vec<_> = decision.comparisons.iter().collect();
    sort_by_cached_key(&mut ordered, |comparison| {
        let passes = comparison.counts.pass == comparison.counts.declared;
        (
            rank.get(&comparison.position).copied().unwrap_or(usize::MAX),
            passes,
            !comparison.is_flaky(),
        )
    });
    let groups = summary.failures.by_cause.iter().enumerate();
    let causes: HashMap<_, _> =
        groups.flat_map(|(at, cause)| cause.members.iter().map(move |&case| (case, at))).collect();

    let removed = decision.removed.iter().map(|&(name, entry)| {
        let headline = Change::Removed.to_string();
        let (kinds, before) = (vec![headline.clone()], Some(entry.tally().to_string()));
        let text = Some(Text::of_removed(summary, name));
        let trend = Some(Trend::Worse);
        Row { name, headline, trend, leads: true, kinds, before, text, ..Row::default() }
    });
    write!(out, "[")?;
    let mut separator = "";
    let mut add = |row: &Row<'_>| -> io::Result<usize> {
        let json = embed::json(row)?;
        writeln!(out, "{}", std::mem::replace(&mut separator, ","))?;
        out.write_all(&json).map(|()| json.len())
    };
    for row in removed {
        add(&row)?;
    }
    let mut room = Room::new();
    let leading: HashSet<_> = summary.worth_showing().map(|it| it.position).collect();
    for comparison in ordered {
        let leads = leading.contains(&comparison.position);
        let text =
            room.allowance.remains().then(|| Text::of(summary, comparison, leads, &mut room));
        let text = text.transpose().map_err(io::Error::other)?;
        let cause = causes.get(&comparison.position).copied();
        room.allowance.embed(add(&Row { leads, cause, text, ..Row::of(comparison) })?);
    }
    write!(out, "]")
}

impl<'a> Row<'a> {
    fn of(comparison: &Comparison<'a>) -> Self {
        let Comparison { case, entry, reasons, .. } = comparison;
        let mut kinds: Vec<_> = reasons.iter().map(Reason::to_string).collect();
        for (applies, kind) in [
            (comparison.has(Change::Win) && !reasons.contains(&Reason::Win), "win"),
            (comparison.is_suspected(), "suspected drop"),
            (comparison.found(Finding::Gain) && !comparison.has(Change::Win), "better"),
            (comparison.is_flaky(), "flaky"),
            (comparison.is_known_failure(), "known failure"),
            (case.is_critical(), "critical"),
            (comparison.cut_off_attempts() > 0, "cut off"),
            (case.ignored().is_some(), "ignored"),
            (comparison.changes.is_empty() && reasons.is_empty(), "unchanged"),
        ] {
            if applies {
                kinds.push(kind.to_owned());
            }
        }
        let (results, declared) = (&comparison.results, comparison.counts.declared);
        let usage = results.iter().filter_map(|(_, ended)| ended.extras.as_ref()?.usage);
        Self {
            name: &case.name,
            headline: wording::headline(comparison),
            trend: Some(Trend::of(comparison)),
            kinds,
            outcomes: (0..declared).map(|index| results.outcome(index)).collect(),
            before: entry.filter(|entry| entry.attempts > 0).map(|entry| entry.tally().to_string()),
            slices: case.slices(),
            latency_us: results.iter().map(|(_, ended)| ended.latency_us).max().unwrap_or(0),
            cost_usd: usage.filter_map(|usage| usage.cost_usd).sum(),
            ..Self::default()
        }
    }
}
