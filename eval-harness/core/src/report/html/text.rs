//! What a case opens to on the page, cut to a bounded size.

use std::borrow::Cow;

use serde::Serialize;

use super::transcript::Steps;
use crate::error::Result;
use crate::gate::{Comparison, Move, Unit};
use crate::record::{AttemptLine, Call};
use crate::report::detail::Allowance;
use crate::report::diff::Diff;
use crate::report::facts::Fact;
use crate::report::{Summary, wording};
use crate::score::Outcome;
use crate::text::{shorten, shorten_middle};

const EMBEDDED_BYTES: usize = 32 << 20;
/// Marking words is slow in a test build, so later outputs are only set side by side.
const COMPARED_BYTES: usize = 1 << 20;
/// Bytes from each end of a long value.
const VALUE_ENDS: usize = 4096;
/// The same for the kept and the changed pieces of the diff that a change is listed with.
const BRIEF_ENDS: (usize, usize) = (80, 160);
/// Of one case, and of one attempt.
const ATTEMPTS: usize = 12;
const CALLS: usize = 20;

/// What is left of the page's limits.
pub(super) struct Room {
    pub(super) allowance: Allowance,
    to_compare: usize,
}

#[derive(Default, Serialize)]
pub(super) struct Text {
    facts: Vec<Fact>,
    rerun: Option<String>,
    input: String,
    expected: String,
    before: Option<String>,
    /// If the baseline keeps only its start, diffs cover only as much of each output.
    is_before_shortened: bool,
    /// Each value and part that the baseline protects, with its figure before and now.
    figures: Vec<[String; 3]>,
    /// The first attempt's diff, abridged, if the page leads with this case.
    brief: Option<Diff>,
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
    reason: String,
    output: Option<String>,
    /// From the accepted output, if that is another.
    diff: Option<Diff>,
    /// Each with its name, outcome, value and reason.
    parts: Vec<[String; 4]>,
    /// Apart from the rest, since search leaves them out.
    measures: Vec<Fact>,
    transcript: Option<Steps>,
    /// What a failed attempt changed in its workspace, as a unified diff, and where that is kept.
    files: String,
    workspace: Option<String>,
    log: String,
    calls: Vec<[String; 3]>,
}

impl Room {
    pub(super) fn new() -> Self {
        Self { allowance: Allowance::new(EMBEDDED_BYTES), to_compare: COMPARED_BYTES }
    }

    fn diff(&mut self, before: &str, now: &str) -> Option<Diff> {
        if before == now {
            return None;
        }
        self.to_compare = self.to_compare.checked_sub(before.len() + now.len())?;
        Some(Diff::new(before, now))
    }
}

impl Text {
    pub(super) fn of_removed(summary: &Summary<'_>, name: &str) -> Self {
        Self { before: summary.outputs().get(name).map(str::to_owned), ..Self::default() }
    }

    pub(super) fn of(
        summary: &Summary<'_>,
        comparison: &Comparison<'_>,
        leads: bool,
        room: &mut Room,
    ) -> Result<Self> {
        let mut detail = summary.detail(comparison)?;
        let mut text = Self { facts: detail.background(), ..Self::default() };
        text.facts.extend(detail.case.rationale().map(|why| ("rationale", why.to_owned())));
        text.facts.extend(detail.case.source().map(|source| ("source", source.to_owned())));
        let reasons = comparison.entry.into_iter().flat_map(|entry| &entry.reasons);
        text.facts.extend(reasons.map(|reason| ("accepted", reason.clone())));
        text.rerun = (comparison.counts.declared > 0).then(|| summary.rerun(detail.case));
        text.input = text.keep(&detail.input);
        text.expected = text.keep(&detail.expected);
        text.before = detail.before.map(str::to_owned);
        text.is_before_shortened = detail.is_before_shortened;
        let moves = comparison.movement.iter().flat_map(|movement| &movement.moves[1..]);
        text.figures.extend(moves.map(|Move { aspect, before, now, .. }| {
            [aspect.to_string(), wording::figure(aspect, *before), wording::figure(aspect, *now)]
        }));

        let first = detail.example.as_ref().map(|line| line.attempt);
        let mut others = comparison.results.iter().filter(|&(index, _)| Some(index) != first);
        let read = others.by_ref().take(ATTEMPTS - 1).map(|(_, ended)| summary.lines.get(ended));
        for line in detail.example.take().map(Ok).into_iter().chain(read) {
            let line = line?;
            room.allowance.read(&line);
            let mut attempt = text.attempt(&line);
            let outputs = detail.before.zip(attempt.output.as_deref());
            attempt.diff = outputs.and_then(|(before, now)| {
                let length = if detail.is_before_shortened { before.len() } else { now.len() };
                room.diff(before, &shorten(now, length))
            });
            let transcript = detail.transcript(&line);
            attempt.transcript = transcript.map(|it| Steps::new(it, |said| text.keep(said)));
            text.attempts.push(attempt);
        }
        text.is_cut |= others.next().is_some();
        let diff = text.attempts.first().filter(|_| leads).and_then(|first| first.diff.clone());
        text.brief = diff.map(|diff| diff.abridged(BRIEF_ENDS.0, BRIEF_ENDS.1));
        Ok(text)
    }

    fn attempt(&mut self, line: &AttemptLine) -> Tried {
        let number = |value| wording::amount(value, Unit::Number);
        let mut measures = Vec::new();
        let graded = line.score.filter(|&score| score > 0.0 && score < 1.0);
        measures.extend(graded.map(|score| ("score", number(score))));
        let latency = wording::amount(line.latency_us as f64 / 1e3, Unit::Milliseconds);
        measures.push(("latency", latency));
        measures.extend(line.usage.map(|usage| ("usage", wording::usage(usage))));
        for (name, &value) in &line.metrics {
            measures.push(("metric", format!("{name}: {}", number(value))));
        }
        let parts = line.parts.iter().map(|part| {
            let value = part.value.map(number).unwrap_or_default();
            [self.keep(&part.name), part.outcome.to_string(), value, self.keep(&part.reason)]
        });
        let parts = parts.collect();
        self.is_cut |= line.calls.len() > CALLS;
        Tried {
            index: line.attempt,
            confirmation: line.confirmation,
            outcome: line.outcome,
            reason: self.keep(&line.reason),
            output: line.output_text().map(|output| self.keep(&output)),
            diff: None,
            parts,
            measures,
            transcript: None,
            files: line.workspace.as_ref().map(|used| used.diff.clone()).unwrap_or_default(),
            workspace: line.workspace.as_ref().and_then(|used| used.kept_at.clone()),
            log: self.keep(&line.log),
            calls: line.calls.iter().take(CALLS).map(|call| self.call(call)).collect(),
        }
    }

    /// Its title, its request and its reply.
    fn call(&mut self, call: &Call) -> [String; 3] {
        let title = format!(
            "{} call by the {}, {}{}{}",
            if call.replayed { "Replayed" } else { "Live" },
            call.stage.name(),
            wording::amount(call.latency_ms, Unit::Milliseconds),
            call.usage.map(|usage| format!(", {}", wording::usage(usage))).unwrap_or_default(),
            if call.cut_off { ", cut off at the token limit" } else { "" },
        );
        [title, self.keep(&call.request_text), self.keep(&call.reply_text)]
    }

    fn keep(&mut self, value: &str) -> String {
        let kept = shorten_middle(value, VALUE_ENDS);
        self.is_cut |= matches!(kept, Cow::Owned(_));
        kept.into_owned()
    }
}
