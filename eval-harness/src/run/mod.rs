//! All that touches users' code: its registry, the plan, `Attempt`, and the one executor.

pub(crate) mod attempt;
mod dispatch;
mod executor;
mod interrupt;
mod job;
mod panic;
mod plan;
#[doc(hidden)]
pub(crate) mod registry;
#[cfg(feature = "async")]
pub(crate) mod runtime;
mod thread;

pub(crate) use attempt::Context;
pub use attempt::{Attempt, Fixture, Observed};
pub(crate) use dispatch::{Work, perform, perform_further};
pub(crate) use executor::{Event, Executor, Job, Stop, Worker};
pub(crate) use interrupt::{Watch, is_interrupted};
pub(crate) use job::Recorder;
pub(crate) use panic::{catch_panic, catch_score, keep_panics_tidy};
pub(crate) use plan::{Defaults, Plan, data_files};
pub(crate) use thread::start_thread;
