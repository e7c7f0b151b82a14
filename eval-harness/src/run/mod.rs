//! All that touches users' code: the attempt that it is given, and the threads that it runs on.

pub(crate) mod attempt;
mod panic;
#[cfg(feature = "async")]
pub(crate) mod runtime;
mod thread;

pub use attempt::{Attempt, Fixture, Observed};
pub(crate) use panic::{catch_panic, keep_panics_tidy};
pub(crate) use thread::start_thread;
