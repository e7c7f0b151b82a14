//! Evals for AI features, run by `cargo test` and gated against a committed baseline.

// What every stage shares.
mod error;
mod files;
mod fingerprint;
mod outcome;
mod stats;
mod text;

// What users' code touches.
mod score;

mod attempt;
mod calls;

pub mod scorers;

mod data;

pub mod judge;

// The stages of a run, in order.
#[doc(hidden)]
mod registry;

mod plan;

mod flags;
mod policy;

mod baseline;
mod record;

mod execute;

mod compare;

mod gate;

mod report;

mod audit;

mod suite;

#[cfg(doctest)]
mod manual;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

// Lets unit tests use the macros, whose expansions name this crate.
#[cfg(test)]
extern crate self as eval_harness;

pub use eval_macros::{eval_case, golden_set};

pub use attempt::{Attempt, Usage};
pub use calls::{Fixture, Price};

pub mod prelude;
pub use data::{Message, Row};
pub use outcome::Outcome;
pub use score::{IntoScore, Score, Unknown};
pub use suite::Suite;
