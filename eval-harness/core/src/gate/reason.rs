//! Why a gate blocks.

use std::fmt::{self, Display};

use serde::Serialize;

use super::Change;

/// In the order that reports give them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Count,
    Stale,
    Interrupted,
    Stopped,
    Unresolved,
    UnfitJudge,
    NoBaseline,
    CriticalFailure,
    Regression,
    BroadDrop,
    Removed,
    Ignored,
    Loosened,
    PolicyLoosened,
    Edited,
    Win,
    BroadGain,
    Tightened,
    PolicyTightened,
    Moved,
    Added,
    NoSource,
    IgnoredCaseFailed,
    AllIgnored,
    Floor,
    Budget,
    /// `--accept` was given, and refused.
    NotAccepted,
}

impl Reason {
    /// Whether the results are too incomplete, or too doubtful, to become a baseline.
    pub fn forbids_accepting(self) -> bool {
        use Reason::*;
        matches!(self, Count | Stale | Interrupted | Stopped | Unresolved | UnfitJudge | NoSource)
    }

    pub fn is_settled_by_accepting(self) -> bool {
        use Reason::*;
        !self.forbids_accepting()
            && !matches!(
                self,
                CriticalFailure | IgnoredCaseFailed | AllIgnored | Floor | Budget | NotAccepted
            )
    }

    /// Whether a case that runs shows this on its own test line.
    pub fn is_of_one_case(self) -> bool {
        use Reason::*;
        matches!(
            self,
            Unresolved
                | NoBaseline
                | CriticalFailure
                | Regression
                | Loosened
                | Edited
                | Win
                | Tightened
                | Moved
                | Added
                | NoSource
                | IgnoredCaseFailed
        )
    }
}

impl From<Change> for Reason {
    fn from(change: Change) -> Self {
        match change {
            Change::Regression => Self::Regression,
            Change::Removed => Self::Removed,
            Change::Ignored => Self::Ignored,
            Change::Loosened => Self::Loosened,
            Change::Edited => Self::Edited,
            Change::Win => Self::Win,
            Change::Tightened => Self::Tightened,
            Change::Moved => Self::Moved,
            Change::Added => Self::Added,
        }
    }
}

impl Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Count => "wrong case count",
            Self::Stale => "results of another build, or of other labels",
            Self::Interrupted => "interrupted",
            Self::Stopped => "stopped early",
            Self::Unresolved => "unresolved",
            Self::UnfitJudge => "unfit judge",
            Self::NoBaseline => "no baseline yet",
            Self::CriticalFailure => "critical failure",
            Self::Regression => "regression",
            Self::BroadDrop => "broad drop",
            Self::Removed => "removed",
            Self::Ignored => "newly ignored",
            Self::Loosened => "loosened",
            Self::PolicyLoosened => "looser policy",
            Self::Edited => "edited",
            Self::Win => "win",
            Self::BroadGain => "broad gain",
            Self::Tightened => "tightened",
            Self::PolicyTightened => "stricter policy",
            Self::Moved => "moved",
            Self::Added => "added",
            Self::NoSource => "added without a source",
            Self::IgnoredCaseFailed => "ignored case failed",
            Self::AllIgnored => "every case is ignored",
            Self::Floor => "below a floor",
            Self::Budget => "outside a budget",
            Self::NotAccepted => "not accepted",
        })
    }
}
