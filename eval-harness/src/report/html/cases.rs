//! The page's cases, written one at a time. All are listed; their text is bounded.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Write};

use serde::Serialize;

use super::embed;
use crate::error::Result;
use crate::gate::{Change, Comparison};
use crate::gate::{Reason, Unit};
use crate::outcome::Outcome;
use crate::record::AttemptLine;
use crate::report::detail::{Allowance, part};
use crate::report::facts::Fact;
use crate::report::{Summary, wording};
use crate::text::shorten_middle;
use crate::trace::Call;

const EMBEDDED_BYTES: usize = 32 << 20;
/// Bytes from each end of a long value.
const VALUE_ENDS: usize = 4096;
/// Of one case, and of one attempt.
const ATTEMPTS: usize = 12;
const CALLS: usize = 20;

#[derive(Default, Serialize)]
struct Row<'a> {
    name: &'a str,
    headline: String,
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

#[derive(Default, Serialize)]
struct Text {
    facts: Vec<Fact>,
    input: String,
    expected: String,
    before: Option<String>,
    /// The one that best shows what happened comes first.
    attempts: Vec<Tried>,
    /// Whether anything was shortened or left out.
    is_cut: bool,
}

#[derive(Serialize)]
struct Tried {
    index: u32,
    confirmation: bool,
    outcome: Outcome,
    output: Option<String>,
    facts: Vec<Fact>,
    log: String,
    calls: Vec<[String; 3]>,
}

/// Those that need a look come first, so that they keep their text if the page fills up.
pub(super) fn write(summary: &Summary<'_>, out: &mut dyn Write) -> io::Result<()> {
    let decision = summary.decision;
    let rank: HashMap<_, _> =
        summary.notable.iter().zip(0..).map(|(c, at)| (c.position, at)).collect();
    let mut ordered: Vec<_> = decision.comparisons.iter().collect();
    ordered.sort_by_cached_key(|comparison| {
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
        let text = Some(Text::default());
        Row { name, headline, kinds, before, text, ..Row::default() }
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
    let mut allowance = Allowance::new(EMBEDDED_BYTES);
    for comparison in ordered {
        let text = allowance.remains().then(|| Text::of(summary, comparison, &mut allowance));
        let text = text.transpose().map_err(io::Error::other)?;
        let cause = causes.get(&comparison.position).copied();
        allowance.embed(add(&Row { cause, text, ..Row::of(comparison) })?);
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
            (comparison.is_flaky(), "flaky"),
            (comparison.is_known_failure(), "known failure"),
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

impl Text {
    fn of(
        summary: &Summary<'_>,
        comparison: &Comparison<'_>,
        allowance: &mut Allowance,
    ) -> Result<Self> {
        let detail = summary.detail(comparison)?;
        let mut text = Self { facts: detail.background(), ..Self::default() };
        text.facts.extend(detail.case.rationale().map(|why| ("rationale", why.to_owned())));
        text.facts.extend(detail.case.source().map(|source| ("source", source.to_owned())));
        let reasons = comparison.entry.into_iter().flat_map(|entry| &entry.reasons);
        text.facts.extend(reasons.map(|reason| ("accepted", reason.clone())));
        text.input = text.keep(&detail.input);
        text.expected = text.keep(&detail.expected);
        text.before = detail.before.map(str::to_owned);

        let first = detail.example.as_ref().map(|line| line.attempt);
        let mut others = comparison.results.iter().filter(|&(index, _)| Some(index) != first);
        let read = others.by_ref().take(ATTEMPTS - 1).map(|(_, ended)| summary.lines.get(ended));
        for line in detail.example.map(Ok).into_iter().chain(read) {
            let line = line?;
            allowance.read(&line);
            let attempt = text.attempt(&line);
            text.attempts.push(attempt);
        }
        text.is_cut |= others.next().is_some();
        Ok(text)
    }

    fn attempt(&mut self, line: &AttemptLine) -> Tried {
        let mut facts = Vec::new();
        facts.extend((!line.reason.is_empty()).then(|| ("reason", self.keep(&line.reason))));
        for each in &line.parts {
            let why = if each.reason.is_empty() { "" } else { ", " };
            facts.push(("part", self.keep(&format!("{}{why}{}", part(each), each.reason))));
        }
        let graded = line.score.filter(|&score| score > 0.0 && score < 1.0);
        facts.extend(graded.map(|score| ("score", wording::amount(score, Unit::Number))));
        facts.push(("latency", wording::amount(line.latency_us as f64 / 1e3, Unit::Milliseconds)));
        facts.extend(line.usage.map(|usage| ("usage", wording::usage(usage))));
        for (name, &value) in &line.metrics {
            facts.push(("metric", format!("{name}: {}", wording::amount(value, Unit::Number))));
        }
        self.is_cut |= line.calls.len() > CALLS;
        Tried {
            index: line.attempt,
            confirmation: line.confirmation,
            outcome: line.outcome,
            output: line.output_text().map(|output| self.keep(&output)),
            facts,
            log: self.keep(&line.log),
            calls: line.calls.iter().take(CALLS).map(|call| self.call(call)).collect(),
        }
    }

    /// Its title, its request and its reply.
    fn call(&mut self, call: &Call) -> [String; 3] {
        let title = format!(
            "{} call by the {}, {}{}",
            if call.replayed { "Replayed" } else { "Live" },
            call.stage.name(),
            wording::amount(call.latency_ms, Unit::Milliseconds),
            call.usage.map(|usage| format!(", {}", wording::usage(usage))).unwrap_or_default(),
        );
        [title, self.keep(&call.request_text), self.keep(&call.reply_text)]
    }

    fn keep(&mut self, value: &str) -> String {
        let kept = shorten_middle(value, VALUE_ENDS);
        self.is_cut |= matches!(kept, Cow::Owned(_));
        kept.into_owned()
    }
}
