//! The part of [eval-harness](https://docs.rs/eval-harness) that runs no case: scores, data sets, the
//! record of a run, the gate and the reports.
//!
//! It is a crate of its own so that Cargo can build it beside the rest. Depend on eval-harness, which
//! exports all that is meant for users. Nothing else here is stable.

#![cfg_attr(docsrs, feature(doc_cfg))]
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

// Small things that any folder may use.
#[doc(hidden)]
pub mod error;
#[doc(hidden)]
pub mod feature;
#[doc(hidden)]
pub mod files;
#[doc(hidden)]
pub mod fingerprint;
#[doc(hidden)]
pub mod json_lines;
#[doc(hidden)]
pub mod lock;
#[doc(hidden)]
pub mod sort;
#[doc(hidden)]
pub mod stats;
#[doc(hidden)]
pub mod text;

// Each folder imports only those above it: see `docs/architecture.md`.
#[doc(hidden)]
pub mod provider;

pub mod score;

pub mod data;

#[doc(hidden)]
pub mod record;

#[doc(hidden)]
pub mod gate;

#[doc(hidden)]
pub mod report;

pub use data::{File, HeldBackFiles, Message, PastToolCall, Row, SeedFiles, Turn};
pub use record::Usage;
pub use score::{IntoScore, Outcome, Score, Unknown, scorers, trajectory};
