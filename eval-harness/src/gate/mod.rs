//! Whether a run passes: a function of the run, the baseline and the policy, with no I/O.

mod accept;
mod baseline;
mod change;
mod comparison;
mod decision;
mod figures;
mod measures;
mod noise;
mod pairing;
mod policy;
mod reason;
mod rules;
#[cfg(test)]
mod tests;
mod variants;

pub(crate) use baseline::{BASELINE_FILE, Baseline, Conflicts, Entry};
pub(crate) use change::{Change, Edit};
pub(crate) use comparison::{Comparison, Gate};
pub(crate) use decision::{Accepted, Decision, Refusal, Shift};
pub(crate) use figures::{Figures, Rate, Rates};
pub(crate) use measures::Measures;
pub(crate) use noise::{Finding, Sensitivity};
pub(crate) use policy::{Policy, Rule, milliseconds};
pub(crate) use reason::Reason;
pub(crate) use rules::{Bound, Check, Unit};
pub(crate) use variants::{Candidate, Contrast, Variants};
