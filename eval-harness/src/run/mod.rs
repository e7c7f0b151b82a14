//! All that touches users' code: its registry, the plan, `Attempt`, and the one executor.

pub(crate) mod attempt;
pub mod checks;
mod dispatch;
mod executor;
mod interrupt;
pub(crate) mod isolated;
mod job;
mod order;
mod panic;
mod plan;
mod process;
#[doc(hidden)]
pub(crate) mod registry;
#[cfg(feature = "async")]
pub(crate) mod runtime;
mod task;
mod thread;
mod workspace;

pub(crate) use crate::calls::Context;
pub use attempt::{Attempt, Fixture, Observed};
pub(crate) use dispatch::{Work, perform, perform_further};
pub(crate) use executor::{Event, Executor, Job, Stop, Worker};
pub(crate) use interrupt::{Watch, is_interrupted};
pub(crate) use isolated::carry_out;
pub(crate) use job::Recorder;
pub(crate) use order::Order;
pub(crate) use panic::{catch_panic, catch_score, keep_panics_tidy};
pub(crate) use plan::{Defaults, Excerpt, Plan, any_isolated, data_files};
pub(crate) use task::Task;
pub(crate) use thread::start_thread;
