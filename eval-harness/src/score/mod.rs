//! What a scorer says of one output.

mod unknown;

use std::fmt::{Debug, Display};

use serde::{Deserialize, Serialize};

use crate::outcome::Outcome;
pub use unknown::Unknown;
pub(crate) use unknown::describe_error;

/// A verdict on one output, with a value from 0 to 1 and a reason that a person can act on.
#[derive(Debug, Clone, PartialEq)]
#[must_use = "return the score, or the case passes whatever it says"]
pub struct Score {
    pub(crate) outcome: Outcome,
    /// From 0 to 1; `None` when there is no verdict.
    pub(crate) value: Option<f64>,
    pub(crate) reason: String,
    pub(crate) parts: Vec<Part>,
    /// What was compared, for the reports of cases that have no row or system to tell it.
    pub(crate) output: Option<String>,
    pub(crate) expected: Option<String>,
}

/// A named check within a combined score.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub(crate) name: String,
    pub(crate) outcome: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) value: Option<f64>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) reason: String,
}

impl Score {
    pub(crate) fn ended(outcome: Outcome, reason: String) -> Self {
        let value = (!outcome.is_unresolved()).then_some(if outcome.is_pass() { 1.0 } else { 0.0 });
        Self { outcome, value, reason, parts: Vec::new(), output: None, expected: None }
    }

    /// Accepts the output.
    pub fn pass() -> Self {
        Self::ended(Outcome::Pass, String::new())
    }

    /// Rejects the output.
    pub fn fail(reason: impl Display) -> Self {
        Self::ended(Outcome::Fail, reason.to_string())
    }

    /// Gives no verdict, which blocks the gate.
    pub fn unknown(reason: impl Display) -> Self {
        Self::ended(Outcome::Unknown, reason.to_string())
    }
}

/// What a case or a scorer may return: [`Score`], `bool`, `()`, or a `Result` of one.
#[diagnostic::on_unimplemented(
    message = "a case or scorer cannot return `{Self}`",
    label = "return `Score`, `bool`, `()` or a `Result` of one"
)]
pub trait IntoScore {
    /// Whether a panic is this type's way to reject, as with `assert!`.
    #[doc(hidden)]
    const REJECTS_BY_PANIC: bool = false;

    /// The score, where `Err` stands for the outcome `on_error`.
    #[doc(hidden)]
    fn into_score(self, on_error: Outcome) -> Score;
}

impl IntoScore for Score {
    fn into_score(self, _: Outcome) -> Score {
        self
    }
}

impl IntoScore for bool {
    fn into_score(self, _: Outcome) -> Score {
        if self { Score::pass() } else { Score::fail("the check returned false") }
    }
}

impl IntoScore for () {
    const REJECTS_BY_PANIC: bool = true;

    fn into_score(self, _: Outcome) -> Score {
        Score::pass()
    }
}

impl<T: IntoScore, E: Debug> IntoScore for Result<T, E> {
    const REJECTS_BY_PANIC: bool = T::REJECTS_BY_PANIC;

    fn into_score(self, on_error: Outcome) -> Score {
        match self {
            Ok(value) => value.into_score(on_error),
            Err(error) => describe_error(&error, on_error),
        }
    }
}
