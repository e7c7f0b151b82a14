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

pub use agenda::Subject;
pub use baseline::{BASELINE_FILE, Baseline, Conflicts, Entry, SentEntry};
pub use change::Change;
pub(crate) use change::Edit;
pub(crate) use check::Check;
pub use comparing::Gate;
pub use comparison::{Comparison, Wanted};
pub use decision::{Accepted, Decision, Refusal};
pub(crate) use figures::{Figures, Rate, Rates};
pub(crate) use loss::Loss;
pub(crate) use measures::Measures;
pub(crate) use movement::{Move, Movement};
pub use noise::Finding;
pub(crate) use noise::Sensitivity;
pub use policy::{Policy, milliseconds};
#[cfg(feature = "endpoint")]
pub use protection::{MOST_PAIRS, Suspicion};
pub(crate) use quality::{BeforeAndNow, Quality, Spread};
pub use reason::Reason;
pub(crate) use rules::{Bound, Unit};
pub use rules::{LabelFigure, Rule};
pub use shift::Shift;
pub(crate) use top_ups::TopUps;
pub use variants::Variants;
pub(crate) use variants::{Candidate, Contrast};
