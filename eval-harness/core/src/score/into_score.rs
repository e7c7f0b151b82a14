//! The types that users' code may return in place of a score.

use std::fmt::Debug;

use super::{Outcome, Score, describe_error};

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
