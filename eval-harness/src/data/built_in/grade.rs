//! How a built-in row grades an output.

use serde::Serialize;

use super::row::{Row, Turn};
use super::scorer::Scorer;
use crate::score::Score;
use crate::score::scorers;
use crate::text::count;

impl Row {
    /// Applies the row's own scorer, `must_include`, `must_not_include` and checks of tools.
    ///
    /// The checks of tools read `output` as [`tool_calls`](scorers::tool_calls) does. If the row has
    /// [`turns`](Self::turns), `output` is a JSON list with the reply to each: `expected` and
    /// `must_include` then apply to the last reply, and the other checks to all of them.
    ///
    /// A row with a `criterion` needs a judge, so here it has no verdict.
    pub fn score(&self, output: &str) -> Score {
        let lacks = match self.score_without_criterion(output) {
            _ if self.criterion().is_some() => {
                "has a `criterion`: give its set a judge as `scorer`"
            }
            Some(score) => return score,
            None if self.reference_answer().is_some() => {
                "has only a `reference_answer`: give its set a judge as `scorer`"
            }
            None => "has no check of its own: give its set a `scorer`",
        };
        Score::unknown(format_args!("the row {lacks}"))
    }

    /// `None` if nothing but a judge or the set's scorer can check the row.
    pub(crate) fn score_without_criterion(&self, output: &str) -> Option<Score> {
        let turns = self.turns();
        if turns.is_empty() {
            return self.score_replies(&[output]);
        }
        let replies = match serde_json::from_str::<Vec<serde_json::Value>>(output) {
            Ok(replies) if replies.len() == turns.len() => replies,
            _ if turns.len() == 1 => vec![output.into()],
            _ => {
                return Some(Score::unknown(format_args!(
                    "the row has {}: let the system return a list with its reply to each of \
                     `row.turns()`",
                    count(turns.len(), "turn")
                )));
            }
        };
        let as_text = |reply: &serde_json::Value| {
            reply.as_str().map_or_else(|| reply.to_string(), str::to_owned)
        };
        let replies: Vec<_> = replies.iter().map(as_text).collect();
        let mut parts = Vec::new();
        for (number, (turn, reply)) in (1..).zip(turns.iter().zip(&replies)) {
            parts.extend(turn.score(reply).map(|score| score.named(format_args!("turn_{number}"))));
        }
        parts.extend(self.score_replies(&replies));
        (!parts.is_empty()).then(|| scorers::all(parts))
    }

    /// The answer is in the last reply. Forbidden phrases and tool calls count in any.
    fn score_replies(&self, replies: &[impl AsRef<str>]) -> Option<Score> {
        let reply = replies.last()?.as_ref();
        let main = (!self.expected.is_empty()).then(|| self.scorer.score(reply, &self.expected));
        let (needed, forbidden) = (self.must_include(), self.must_not_include());
        let mut others = Vec::new();
        if !needed.is_empty() {
            others.push(scorers::must_include(reply, needed).named("must_include"));
        }
        if !forbidden.is_empty() {
            let mut scores =
                replies.iter().map(|it| scorers::must_not_include(it.as_ref(), forbidden));
            let first_fault = scores.by_ref().take(replies.len() - 1).find(|it| !it.is_pass());
            others.extend(
                first_fault.or_else(|| scores.next()).map(|it| it.named("must_not_include")),
            );
        }
        if self.checks_tools() {
            let calls = replies.iter().map(|it| scorers::read_calls(Ok(it.as_ref().into())));
            match calls.collect::<Result<Vec<_>, _>>() {
                Ok(calls) => others.extend(self.score_calls(calls.concat())),
                Err(cause) => {
                    others.push(Score::unknown(format_args!("cannot read the tool calls: {cause}")))
                }
            }
        }
        if others.is_empty() {
            return main;
        }
        let main = main.map(|score| score.named(self.scorer.name()));
        Some(scorers::all(main.into_iter().chain(others)))
    }

    /// A named score for each of its checks of tools.
    pub(crate) fn score_calls(&self, calls: impl Serialize) -> Vec<Score> {
        let mut scores = Vec::new();
        if let Some((expected, how)) = self.expected_tools() {
            scores.push(scorers::tool_calls(&calls, expected, how).named("expected_tools"));
        }
        if !self.forbidden_tools().is_empty() {
            let score = scorers::forbidden_tools(&calls, self.forbidden_tools());
            scores.push(score.named("forbidden_tools"));
        }
        scores
    }

    /// Whether its scorer passes outputs that only come near the expected value.
    pub(crate) fn is_near_match(&self) -> bool {
        matches!(self.scorer, Scorer::TokenF1 | Scorer::RougeL | Scorer::EditSimilarity)
    }

    /// Whether it checks a reply or its tool calls, leaving its turns and its criterion aside.
    pub(super) fn checks_reply(&self) -> bool {
        let texts = [&self.expected[..], self.must_include(), self.must_not_include()];
        texts.iter().any(|texts| !texts.is_empty()) || self.checks_tools()
    }

    /// Whether it expects or forbids any tool, leaving its turns aside.
    pub(crate) fn checks_tools(&self) -> bool {
        self.expected_tools().is_some() || !self.forbidden_tools().is_empty()
    }
}

impl Turn {
    /// Grades the reply to this turn as [`Row::score`] does; `None` if the turn has no check.
    pub fn score(&self, reply: &str) -> Option<Score> {
        self.0.score_replies(&[reply])
    }
}
