//! One try of one case, as users' code sees it, and the calls that it makes.

#![cfg_attr(not(feature = "endpoint"), allow(dead_code, reason = "parts serve only the endpoint"))]

mod conclude;
mod fixture;
#[cfg(not(feature = "endpoint"))]
mod no_endpoint;
#[cfg(test)]
mod tests;

use std::fmt::{self, Display};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

#[cfg(feature = "async")]
pub(crate) use super::runtime;
pub(crate) use super::{catch_panic, keep_panics_tidy, start_thread};
#[cfg(feature = "judge")]
pub(crate) use crate::calls::endpoint::upstream::builder as http_client;
pub(crate) use crate::calls::miss::{is_miss, is_volatile_miss};
pub use fixture::Fixture;
pub(crate) use fixture::is_fixture;

use crate::calls::Calls;
use crate::calls::lookup::CallState;
use crate::calls::recorded;
use crate::lock::locked;
use crate::trace::{Identity, Trace, Usage};

/// What all the attempts of a run share.
#[derive(Default)]
pub(crate) struct Context {
    pub(crate) variant: Option<String>,
    /// Whether log lines are printed as they are written (`--no-capture`).
    pub(crate) echo_log: bool,
    pub(crate) calls: Calls,
}

/// One try of one case. A case, system or scorer may take `&Attempt` as its last parameter.
///
/// A clone is a handle to the same attempt, which a spawned task or thread can own.
#[derive(Clone)]
pub struct Attempt(Arc<Shared>);

struct Shared {
    identity: Identity,
    context: Arc<Context>,
    trace: Trace,
    call_state: Mutex<CallState>,
    /// How many stray requests the run had seen when the attempt began.
    strays_before: usize,
}

impl Attempt {
    pub(crate) fn new(identity: Identity, timeout: Duration, context: Arc<Context>) -> Self {
        let (trace, strays_before) = (Trace::new(timeout), context.calls.strays.count());
        let call_state = Mutex::default();
        Self(Arc::new(Shared { identity, context, trace, call_state, strays_before }))
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.0.identity
    }

    pub(crate) fn context(&self) -> &Arc<Context> {
        &self.0.context
    }

    pub(crate) fn trace(&self) -> &Trace {
        &self.0.trace
    }

    pub(crate) fn call_state(&self) -> MutexGuard<'_, CallState> {
        locked(&self.0.call_state)
    }

    /// Which try this is, from 0. Confirmation attempts follow the declared ones.
    pub fn index(&self) -> usize {
        self.identity().index as usize
    }

    /// The name given to `--variant`, if any.
    pub fn variant(&self) -> Option<&str> {
        self.context().variant.as_deref()
    }

    /// Adds a line to the attempt's log, which is shown when the case needs a look.
    pub fn log(&self, line: impl Display) {
        let mut line = line.to_string();
        self.scrub(&mut line);
        if self.context().echo_log {
            use std::io::Write;
            let case = &self.identity().case;
            let _ = writeln!(std::io::stderr(), "[{case}] {}", crate::text::one_line(&line));
        }
        self.trace().log(&line);
    }

    /// Reports a figure that the suite can bound. A later value replaces an earlier one.
    pub fn metric(&self, name: &str, value: f64) {
        self.trace().metric(name, value);
    }

    /// Adds tokens or cost that were spent outside the attempt's endpoint. Within the closure of
    /// [`recorded`](Self::recorded), they are recorded and replayed with its value.
    pub fn usage(&self, usage: Usage) {
        if !recorded::add_to_closure(usage) {
            self.trace().spend(usage);
        }
    }
}

impl fmt::Debug for Attempt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Identity { case, index, .. } = self.identity();
        f.debug_struct("Attempt").field("case", case).field("index", index).finish_non_exhaustive()
    }
}
