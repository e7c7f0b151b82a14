//! Whether a run passes: a function of the run, the baseline and the policy, with no I/O.

mod accept;
mod agenda;
mod baseline;
mod change;
mod check;
mod check_edits;
mod comparing;
mod comparison;
mod decision;
mod figures;
mod loss;
mod measures;
mod movement;
mod noise;
mod pairing;
mod policy;
#[cfg(feature = "endpoint")]
mod protection;
mod quality;
mod reason;
mod rewrite;
mod rules;
mod shift;
#[cfg(test)]
mod tests;
mod top_ups;
mod variants;

pub(crate) use agenda::Subject;
pub(crate) use baseline::{BASELINE_FILE, Baseline, Conflicts, Entry, SentEntry};
pub(crate) use change::{Change, Edit};
pub(crate) use check::Check;
pub(crate) use comparing::Gate;
pub(crate) use comparison::{Comparison, Wanted};
pub(crate) use decision::{Accepted, Decision, Refusal};
pub(crate) use figures::{Figures, Rate, Rates};
pub(crate) use loss::Loss;
pub(crate) use measures::Measures;
pub(crate) use movement::{Move, Movement};
pub(crate) use noise::{Finding, Sensitivity};
pub(crate) use policy::{Policy, milliseconds};
#[cfg(feature = "endpoint")]
pub(crate) use protection::{MOST_PAIRS, Suspicion};
pub(crate) use quality::{BeforeAndNow, Quality, Spread};
pub(crate) use reason::Reason;
pub(crate) use rules::{Bound, LabelFigure, Rule, Unit};
pub(crate) use shift::Shift;
pub(crate) use top_ups::TopUps;
pub(crate) use variants::{Candidate, Contrast, Variants};
