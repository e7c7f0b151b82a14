//! The ways that a case can differ from its baseline entry.

use std::fmt::{self, Display};

use serde::Serialize;

/// A difference that blocks until it is accepted. A case can have several.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Regression,
    Removed,
    /// It ran in the baseline, and is ignored now.
    Ignored,
    /// It is held to less: it is no longer critical, or has lost attempts, a part or a judge.
    Loosened,
    Edited,
    Win,
    /// It has become critical, or is to rest on more attempts, which its entry must record.
    Tightened,
    Moved,
    Added,
}

/// Why a case's verdict cannot be compared with its entry's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    Input,
    Grading,
    /// Its function, its scorer or a judge.
    Code,
    /// The same evidence is scored otherwise, so something that the scorer calls has changed.
    Check,
    NoLongerIgnored,
    /// One attempt was accepted, which is no reference for the mixed results of several.
    MoreAttempts,
    /// The entry rests on recorded replies, and the case made no call.
    NoCalls,
    /// `outputs.jsonl` no longer says which replies were accepted.
    OutputsLost,
}

impl Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Regression => "regression",
            Self::Removed => "removed",
            Self::Ignored => "ignored",
            Self::Loosened => "loosened",
            Self::Edited => "edited",
            Self::Win => "win",
            Self::Tightened => "tightened",
            Self::Moved => "moved",
            Self::Added => "added",
        })
    }
}

impl Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Input => "its input was edited",
            Self::Grading => "the way its row is graded was edited",
            Self::Code => "its function, scorer or judge was edited",
            Self::Check => "its check has changed: the accepted output is scored otherwise",
            Self::OutputsLost => "outputs.jsonl lacks its accepted attempts; restore that file",
            Self::NoLongerIgnored => "it is no longer ignored",
            Self::MoreAttempts => {
                "the baseline has one attempt, which cannot tell noise from change"
            }
            Self::NoCalls => "it called a model in the baseline, and made no call now",
        })
    }
}
