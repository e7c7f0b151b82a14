//! How users' code says that no verdict can be given.

use std::cell::Cell;
use std::fmt::{self, Debug, Display};

use super::Outcome;
use super::Score;

/// An error that makes the attempt `unknown` and not `fail`, so that it can never be accepted as a
/// known failure. It keeps that meaning inside `Box<dyn Error>`, `anyhow::Error` or an error enum,
/// and when it is unwrapped.
///
/// ```
/// use eval_harness::Unknown;
///
/// fn api_key() -> Result<String, Unknown> {
///     std::env::var("NO_SUCH_KEY").map_err(|_| Unknown::new("NO_SUCH_KEY is not set"))
/// }
/// assert_eq!(api_key().unwrap_err().to_string(), "NO_SUCH_KEY is not set");
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Unknown(pub String);

thread_local! {
    // Errors only promise `Debug`, so being printed is the one sign that survives every wrapper.
    static PRINTED: Cell<bool> = const { Cell::new(false) };
    static PRINTED_IN_PANIC: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread has quoted an [`Unknown`], as `unwrap` does, since this was last asked.
pub fn panic_held_unknown() -> bool {
    PRINTED_IN_PANIC.replace(false)
}

impl Unknown {
    /// Says why there is no verdict.
    pub fn new(reason: impl Display) -> Self {
        Self(reason.to_string())
    }
}

impl Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        PRINTED.set(true);
        if std::thread::panicking() {
            PRINTED_IN_PANIC.set(true);
        }
        f.write_str(&self.0)
    }
}

impl Debug for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Unknown {}

/// The score of a returned `Err`: `unknown` if it holds an [`Unknown`], else `otherwise`.
pub fn describe_error(error: &dyn Debug, otherwise: Outcome) -> Score {
    PRINTED.set(false);
    let printed = format!("{error:?}");
    let message = printed.split("\n\nStack backtrace:").next().unwrap_or_default();
    if PRINTED.get() {
        Score::unknown(message)
    } else {
        Score { is_error: true, ..Score::ended(otherwise, format!("returned an error: {message}")) }
    }
}
