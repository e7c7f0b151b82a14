//! Comparing the number in an output with the right one.

use std::borrow::Cow;
use std::fmt::Display;

use super::expected::Answers;
use super::reply::{grade_parsed, quoted};
use crate::score::Score;
use crate::score::read::number::{Found, Number, Place, find};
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

/// Passes if the number that `output` marks as its answer, or else its last, equals `expected`.
///
/// ```
/// use eval_harness::prelude::*;
///
/// assert!(number("It costs €1,250.00.", 1250).is_pass());
/// assert!(!number("The total is 47", 7).is_pass());
/// ```
///
/// A mark is `\boxed{48}`, `<answer>48</answer>`, `#### 48` or "the answer is 48", and the last one
/// counts. With none, one bold number in the last number's sentence is the answer. `expected` is
/// read in the same way, so it may be a worked solution with a marked answer.
///
/// | Written | Read as |
/// | --- | --- |
/// | `€1,250.00`, `1.250,00`, `1 250`, `1\,250`, `1.25e3`, `1.25 \times 10^3`, `1.25k` | 1250 |
/// | `1.250`, `1,25`, `5/4`, `\frac{5}{4}`, `1 1/4`, `1¼` | 1.25 |
/// | `-7`, `−7`, `-$7`, `minus 7` | -7 |
/// | `7%`, `7 cm^2`, `7 hours [2]`, `٧`, `3 + 4 = 7` | 7 |
/// | `7 million`, `$7M` | 7000000 |
/// | `7\pi`, `\sqrt{7}`, `x + 7`, `3-7`, `6 or 7`, `1 hour 7 minutes`, `1.2.7`, `3:07` | not one number: fails |
/// | `seven`, `CO2`, `GPT-4` | no number: fails |
pub fn number(output: impl Display, expected: impl Answers) -> Score {
    number_within(output, expected, Tolerance::Absolute(0.0))
}

/// Passes if the [number](number()) in `output` is within `tolerance` of `expected`.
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
        let Some(found) = find(answer) else {
            return Score::fail(format_args!("there is no number in {}", quoted(answer)));
        };
        let written = text::shorten_middle(&found.text, 60);
        let is_marked = found.place == Place::Marked;
        let Some(got) = &found.number else {
            let place = if is_marked { "the marked answer is" } else { "the last digits are" };
            return Score::fail(format_args!("{place} in \"{written}\", which is not one number"));
        };
        if rights.iter().any(|right| tolerance.allows(got, right)) {
            return Score::pass();
        }
        let margin = match tolerance {
            Tolerance::Absolute(0.0) => String::new(),
            Tolerance::Absolute(most) => format!(" ± {most}"),
            Tolerance::Relative(share) => format!(" ± {share} of it"),
        };
        let place = if is_marked { "the marked answer" } else { "the last number" };
        let expected: Vec<_> = expected.iter().map(|text| without_working(text)).collect();
        let expected = expected.join(" or ");
        Score::fail(format_args!("{place} is {written}, expected {expected}{margin}"))
    })
}

/// Why `expected` is not a number, if it is not.
pub(crate) fn validate_number(expected: &str) -> Result<(), String> {
    parse(expected).map(drop)
}

fn parse(expected: &str) -> Result<Number, String> {
    match find(expected) {
        Some(Found { number: Some(number), place: Place::Only | Place::Marked, .. }) => Ok(number),
        _ => Err(format!("the expected value {} is not one number", quoted(expected))),
    }
}

fn without_working(expected: &str) -> Cow<'_, str> {
    let marked = find(expected).filter(|found| found.place == Place::Marked);
    marked.map_or(Cow::Borrowed(expected), |found| found.text)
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
