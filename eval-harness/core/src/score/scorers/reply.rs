//! The steps that every scorer of text shares: find the answer in a reply, try each right answer.

use std::borrow::Cow;

use super::expected::OR;
use crate::score::Score;
use crate::score::read::reasoning::answer_in;
use crate::text;

/// Scores the answer in `reply`, which must have one.
pub(super) fn grade(reply: &str, check: impl FnOnce(&str) -> Score) -> Score {
    gradable(reply).map_or_else(|score| score, |answer| check(&answer))
}

/// The answer in `reply`, or the score of a reply that has none.
#[allow(clippy::result_large_err, reason = "the caller returns the score at once")]
pub fn gradable(reply: &str) -> Result<Cow<'_, str>, Score> {
    match answer_in(reply) {
        None => Err(Score::truncated()),
        Some(answer) if is_blank(&answer) && !is_blank(reply) => {
            Err(Score::fail("the output has reasoning and no answer"))
        }
        Some(answer) if is_blank(&answer) => Err(Score::fail("the output is empty")),
        Some(answer) => Ok(answer),
    }
}

/// Scores the answer in `reply` against `expected`, which must hold something to look for.
pub(super) fn grade_against(
    reply: &str,
    expected: &[Cow<'_, str>],
    check: &dyn Fn(&str) -> Score,
) -> Score {
    let score = nothing_to_check(expected).unwrap_or_else(|| grade(reply, check));
    match expected {
        [only] => score.comparing(reply, only),
        several => score.comparing(reply, &several.join(OR)),
    }
}

/// As [`grade_against`], for expected values that must be parsed. One that does not parse leaves
/// no verdict, whatever the reply.
pub(super) fn grade_parsed<T>(
    reply: &str,
    expected: &[Cow<'_, str>],
    parse: impl Fn(&str) -> Result<T, String>,
    check: impl Fn(&str, &[T]) -> Score,
) -> Score {
    match expected.iter().map(|text| parse(text)).collect::<Result<Vec<_>, _>>() {
        Ok(parsed) => grade_against(reply, expected, &|answer| check(answer, &parsed)),
        Err(cause) => Score::unknown(cause).comparing(reply, &expected.join(OR)),
    }
}

pub(super) fn nothing_to_check(expected: &[Cow<'_, str>]) -> Option<Score> {
    (expected.is_empty() || expected.iter().any(|text| is_blank(text)))
        .then(|| Score::unknown("there is nothing to check: an expected value is empty"))
}

fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}

/// The start of `text` in quotes, for a reason.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text::shorten(text, 120))
}

/// The first few of `texts` in quotes, for a reason.
pub(super) fn listed(texts: &[impl AsRef<str>], separator: &str) -> String {
    const SHOWN: usize = 8;
    let mut shown: Vec<_> = texts.iter().take(SHOWN).map(|text| quoted(text.as_ref())).collect();
    if texts.len() > SHOWN {
        shown.push(format!("{} more", texts.len() - SHOWN));
    }
    shown.join(separator)
}

/// A pass if `matches`, else a failure that shows both sides.
pub(super) fn verdict(matches: bool, answer: &str, expected: &[Cow<'_, str>]) -> Score {
    if matches {
        return Score::pass();
    }
    Score::fail(format_args!("got {}, expected {}", quoted(answer), listed(expected, " or ")))
}
