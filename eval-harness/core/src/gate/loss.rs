//! What accepting a case would give up, and so takes a reason.

use std::fmt::{self, Display};
use std::sync::Arc;

use crate::record::{Aspect, Figure};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Loss {
    Critical,
    Attempts {
        before: u32,
        now: u32,
    },
    Depth {
        before: u32,
        now: u32,
    },
    Figure(Figure),
    Part(Arc<str>),
    /// With its name, if the entry has that.
    Judge(Option<String>),
    CriticalGrading,
    PassOnSameEvidence,
    /// It would become a known failure by an error, a panic or a timeout.
    Breakdown,
    Lowered {
        aspect: Aspect,
        before: f64,
        now: f64,
    },
}

impl Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Critical => f.write_str("it is no longer critical"),
            Self::Attempts { before, now } => write!(f, "it had {before} attempts, and has {now}"),
            Self::Depth { before, now } => {
                write!(f, "its entry rests on {before} attempts, and would rest on {now}")
            }
            Self::Figure(Figure::Usage) => {
                f.write_str("it no longer reports usage, which a budget rests on")
            }
            Self::Figure(Figure::Metric(name)) => {
                write!(f, "it no longer reports `{name}`, which a budget rests on")
            }
            Self::Part(name) => write!(f, "its part `{name}` is no longer checked"),
            Self::Judge(Some(name)) => write!(f, "its judge `{name}` is no longer asked"),
            Self::Judge(None) => f.write_str("its judge is no longer asked"),
            Self::CriticalGrading => f.write_str("it is critical, and its grading was edited"),
            Self::PassOnSameEvidence => f.write_str("it passes on the output that it failed on"),
            Self::Breakdown => f.write_str(
                "it ends in an error, a panic or a timeout, so its entry would protect nothing",
            ),
            Self::Lowered { aspect: Aspect::Verdict, before, now } => {
                let (before, now) = (before * 100.0, now * 100.0);
                write!(f, "accepting lowers its pass rate from {before:.0}% to {now:.0}%")
            }
            Self::Lowered { aspect, before, now } => {
                write!(f, "accepting lowers its {aspect} from {before:.3} to {now:.3}")
            }
        }
    }
}
