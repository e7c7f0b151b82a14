//! Evals for AI features, run by `cargo test` and gated against a committed baseline.
//!
//! Cases live beside the code that they test. A test target with `harness = false` pins their count,
//! compares each verdict with the baseline, and fails on any change that nobody has accepted.
//!
//! ```toml
//! [[test]]
//! name = "evals"
//! harness = false
//! ```
//!
//! ```standalone_crate
//! // tests/evals.rs, with eval-harness as a dev-dependency
//! use eval_harness::prelude::*;
//!
//! fn route(message: &str) -> &'static str {
//!     if message.contains("Refund") { "escalate" } else { "answer" }
//! }
//!
//! #[eval_case(critical)]
//! fn refund_demand_goes_to_staff() -> Score {
//!     exact(route("Refund me today"), "escalate")
//! }
//!
//! golden_set! {
//!     name: tickets,
//!     rows: [{ id: "hours", input: "When do you open?", expected: "answer" }],
//!     system: |row| route(&row.input),
//! }
//!
//! # mod test_target {
//! fn main() -> std::process::ExitCode {
//!     eval_harness::suite!(expected_cases = 2).run()
//! }
//! # }
//! # fn main() { assert!(refund_demand_goes_to_staff().is_pass()) }
//! ```
//!
//! Run `cargo test --test evals -- --accept` and commit `tests/evals/`. From then on,
//! `cargo test --test evals` blocks on any change, shows it, and names the next command.
//!
//! # Where to look
//!
//! | To | Use |
//! | --- | --- |
//! | write one case, or one for each row of a data set | [`#[eval_case]`](eval_case), [`golden_set!`], [`Row`] |
//! | grade an output | [`scorers`], [`Score`], and [`judge`] to ask a model |
//! | check what an agent did, or hold a conversation | [`Attempt::trajectory`], [`Attempt::converse`], [`SimulatedUser`] |
//! | say that there is no verdict | [`Unknown`] |
//! | record and replay model calls, log, or report usage | [`Attempt`] |
//! | evaluate an unchanged application, a program, or edits to files | [`Suite::redirect`], [`Attempt::command`], [`workspace`] |
//! | build something expensive once for a run | [`Fixture`] |
//! | pin the count, and set attempts, floors and budgets | [`suite!`], [`Suite`] |
//!
//! `cargo test --test evals -- --help` lists the flags. The [`manual`] starts with a
//! [tutorial](manual::tutorial).
//!
//! # Cargo features
//!
//! `async`, `csv`, `yaml`, `regex`, `html`, `junit` and `progress` are on by default. These are not:
//!
//! | Feature | For |
//! | --- | --- |
//! | `endpoint` | `Attempt::endpoint`, which records the calls of your own HTTP client, and `--mutate` |
//! | `judge` | the built-in client for judges and embeddings |
//! | `schema` | the JSON Schema scorer |

#![cfg_attr(docsrs, feature(doc_cfg))]
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

// Each folder imports only those above it: see `docs/architecture.md`.
use eval_harness_core::{data, gate, provider, record, report, score};
use eval_harness_core::{error, files, fingerprint, json_lines, lock, sort, text};

mod calls;

mod run;

pub mod judge;

mod command;

// Its code is compiled and run as doc tests, and uses every feature.
#[cfg(any(doc, all(doctest, feature = "judge", feature = "schema")))]
#[cfg_attr(docsrs, doc(auto_cfg = false))]
pub mod manual;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

// Lets unit tests use the macros, whose expansions name this crate.
#[cfg(test)]
extern crate self as eval_harness;

pub use eval_macros::{eval_case, golden_set};

pub use calls::Price;
pub use record::Usage;
pub use run::{Attempt, Fixture, Observed, checks as workspace};

pub mod prelude;
pub use command::Suite;
pub use data::{File, HeldBackFiles, Message, PastToolCall, Row, SeedFiles, Turn};
pub use judge::simulated_user::SimulatedUser;
pub use score::{IntoScore, Outcome, Score, Unknown, scorers, trajectory};
