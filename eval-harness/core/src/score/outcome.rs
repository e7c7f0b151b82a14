//! How an attempt ends.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// How one attempt ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// The scorer accepted.
    Pass,
    /// The scorer rejected, or the case or system panicked or returned `Err`.
    Fail,
    /// The visible check passed and the held-back check failed.
    NotEarned,
    /// The attempt outlived its limit.
    Timeout,
    /// No verdict could be given.
    Unknown,
    /// The attempt was declared, and no result exists.
    Missing,
}

impl Outcome {
    #[doc(hidden)]
    pub fn is_pass(self) -> bool {
        matches!(self, Self::Pass)
    }

    #[doc(hidden)]
    pub fn is_unresolved(self) -> bool {
        matches!(self, Self::Unknown | Self::Missing)
    }

    pub(crate) fn is_unsuccessful(self) -> bool {
        matches!(self, Self::Fail | Self::NotEarned | Self::Timeout)
    }
}

impl Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::NotEarned => "not_earned",
            Self::Timeout => "timeout",
            Self::Unknown => "unknown",
            Self::Missing => "missing",
        })
    }
}
