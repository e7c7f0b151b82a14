//! Comparing the number in an output with the right one.

use std::fmt::Display;

use super::expected::Answers;
use super::find_number::{Found, Number, last_number};
use super::reply::{grade_parsed, quoted};
use crate::score::Score;
use crate::text;

/// Covers the rounding of `f64` arithmetic, as in 0.1 + 0.2, and no more.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// How far a number may be from the expected one.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Tolerance {
    /// By at most this much.
    Absolute(f64),
    /// By at most this share of the expected number: 0.01 is 1%.
    Relative(f64),
}

/// Passes if the last number in `output` equals `expected`.
///
/// ```
/// use eval_harness::prelude::*;
///
/// assert!(number("It costs €1,250.00.", 1250).is_pass());
/// assert!(!number("The total is 47", 7).is_pass());
/// ```
pub fn number(output: impl Display, expected: impl Answers) -> Score {
    number_within(output, expected, Tolerance::Absolute(0.0))
}

/// Passes if the last number in `output` is within `tolerance` of `expected`.
///
/// ```
/// use eval_harness::prelude::*;
///
/// assert!(number_within("About 101 km.", 100, Tolerance::Relative(0.01)).is_pass());
/// ```
pub fn number_within(output: impl Display, expected: impl Answers, tolerance: Tolerance) -> Score {
    let expected = expected.answers();
    let parse = |text: &str| tolerance.validate().and_then(|()| parse(text));
    grade_parsed(&output.to_string(), &expected, parse, |answer, rights| {
        let Some(found) = last_number(answer) else {
            return Score::fail(format_args!("there is no number in {}", quoted(answer)));
        };
        let written = text::shorten(&found.written, 60);
        let Some(got) = &found.number else {
            return Score::fail(format_args!("the last digits, {written}, are not one number"));
        };
        if rights.iter().any(|right| tolerance.allows(got, right)) {
            return Score::pass();
        }
        let margin = match tolerance {
            Tolerance::Absolute(0.0) => String::new(),
            Tolerance::Absolute(most) => format!(" ± {most}"),
            Tolerance::Relative(share) => format!(" ± {share} of it"),
        };
        let expected = expected.join(" or ");
        Score::fail(format_args!("the last number is {written}, expected {expected}{margin}"))
    })
}

/// Why `expected` is not a number, if it is not.
pub(crate) fn validate_number(expected: &str) -> Result<(), String> {
    parse(expected).map(drop)
}

fn parse(expected: &str) -> Result<Number, String> {
    match last_number(expected) {
        Some(Found { number: Some(number), is_only: true, .. }) => Ok(number),
        _ => Err(format!("the expected value {} is not one number", quoted(expected))),
    }
}

impl Tolerance {
    fn validate(self) -> Result<(), String> {
        match self {
            Self::Absolute(size) | Self::Relative(size) if size.is_finite() && size >= 0.0 => {
                Ok(())
            }
            _ => Err(format!("the tolerance {self:?} must be finite and not negative")),
        }
    }

    fn allows(self, got: &Number, right: &Number) -> bool {
        let margin = match self {
            Self::Absolute(most) => most,
            Self::Relative(share) => share * right.value.abs(),
        };
        if let (Some(got), Some(right)) = (got.whole, right.whole) {
            return got.abs_diff(right) as f64 <= margin * (1.0 + ROUNDING);
        }
        (got.value - right.value).abs() <= margin + ROUNDING * (right.value.abs() + margin)
    }
}
