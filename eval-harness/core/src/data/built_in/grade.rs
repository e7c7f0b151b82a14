//! How a built-in row grades an output.

use serde::Serialize;
use serde_json::Value;

use super::row::{Row, Turn};
use super::scorer::Scorer;
use crate::score::Score;
use crate::score::scorers;
use crate::score::trajectory::{Conversation, Trajectory};
use crate::text::count;

/// Gives the trajectory. Only a row that checks tools asks for it, since it is then evidence.
type Steps<'a> = &'a dyn Fn() -> Trajectory;

impl Row {
    /// Applies the row's own scorer, `must_include`, `must_not_include` and checks of tools.
    ///
    /// The checks of tools read `output` as [`tool_calls`](scorers::tool_calls) does. If the row has
    /// [`turns`](Self::turns), `output` is the JSON of a [`Conversation`], or of a list with the
    /// reply to each: `expected` and `must_include` then apply to the last reply, and the other
    /// checks to all of them.
    ///
    /// A row with a `criterion` needs a judge, so here it has no verdict.
    pub fn score(&self, output: &str) -> Score {
        self.score_as(output, &Trajectory::default)
    }

    /// As [`score`](Self::score), with the checks of tools applied to `steps`. This is how a set
    /// with no scorer grades. Calls are looked for in `output` only if `steps` has none.
    pub fn score_with(&self, output: &str, steps: &Trajectory) -> Score {
        self.score_as(output, &|| steps.clone())
    }

    #[doc(hidden)]
    pub fn score_as(&self, output: &str, steps: Steps<'_>) -> Score {
        let lacks = match self.score_without_criterion(output, steps) {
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
    #[doc(hidden)]
    pub fn score_without_criterion(&self, output: &str, steps: Steps<'_>) -> Option<Score> {
        let turns = self.turns();
        let replies = match Conversation::in_output(output) {
            Some(conversation) => conversation.replies,
            None if turns.is_empty() => return self.score_replies(&[output], steps),
            None => listed_replies(output, turns.len()),
        };
        if replies.is_empty() || !turns.is_empty() && replies.len() != turns.len() {
            return Some(Score::unknown(format_args!(
                "the row has {}: let the system return `attempt.converse(row.script(), ..)`",
                count(self.script().len(), "turn")
            )));
        }
        if turns.is_empty() {
            return self.score_replies(&replies, steps);
        }
        let mut parts = Vec::new();
        for (number, (turn, reply)) in (1..).zip(turns.iter().zip(&replies)) {
            let of_turn = || steps().with_turns(self.script().into_iter()).turn(number);
            let score = turn.0.score_replies(&[reply], &of_turn);
            parts.extend(score.map(|score| score.named(format_args!("turn_{number}"))));
        }
        parts.extend(self.score_replies(&replies, steps));
        (!parts.is_empty()).then(|| scorers::all(parts))
    }

    /// The answer is in the last reply. Forbidden phrases and tool calls count in any.
    fn score_replies(&self, replies: &[impl AsRef<str>], steps: Steps<'_>) -> Option<Score> {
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
            let steps = steps();
            let has_calls = steps.calls().is_ok_and(|calls| !calls.is_empty());
            let returned =
                replies.iter().map(|it| crate::score::read_calls(Ok(it.as_ref().into())));
            others.extend(match returned.collect::<Result<Vec<_>, _>>() {
                Ok(calls) if !has_calls && steps.unread.is_none() => {
                    self.score_calls(calls.concat())
                }
                _ => self.score_calls(&steps),
            });
        }
        if others.is_empty() {
            return main;
        }
        let main = main.map(|score| score.named(self.scorer.name()));
        Some(scorers::all(main.into_iter().chain(others)))
    }

    /// A named score for each of its checks of tools.
    fn score_calls(&self, calls: impl Serialize) -> Vec<Score> {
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
    #[doc(hidden)]
    pub fn is_near_match(&self) -> bool {
        matches!(self.scorer, Scorer::TokenF1 | Scorer::RougeL | Scorer::EditSimilarity)
    }

    /// Whether it checks a reply or its tool calls, leaving its turns and its criterion aside.
    pub(super) fn checks_reply(&self) -> bool {
        let texts = [&self.expected[..], self.must_include(), self.must_not_include()];
        texts.iter().any(|texts| !texts.is_empty()) || self.checks_tools()
    }

    /// Whether it or any of its turns expects or forbids a tool.
    #[doc(hidden)]
    pub fn reads_trajectory(&self) -> bool {
        self.checks_tools() || self.turns().iter().any(|turn| turn.0.checks_tools())
    }

    /// Whether it expects or forbids any tool, leaving its turns aside.
    pub(crate) fn checks_tools(&self) -> bool {
        self.expected_tools().is_some() || !self.forbidden_tools().is_empty()
    }
}

/// The items of a JSON list of `turns` replies. A lone reply need not be in a list.
fn listed_replies(output: &str, turns: usize) -> Vec<String> {
    let as_text = |reply: &Value| reply.as_str().map_or_else(|| reply.to_string(), str::to_owned);
    match serde_json::from_str::<Vec<Value>>(output) {
        Ok(replies) if replies.len() == turns => replies.iter().map(as_text).collect(),
        _ => vec![output.to_owned()],
    }
}

impl Turn {
    /// Grades the reply to this turn as [`Row::score`] does; `None` if the turn has no check.
    pub fn score(&self, reply: &str) -> Option<Score> {
        self.0.score_replies(&[reply], &Trajectory::default)
    }
}
