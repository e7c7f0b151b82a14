//! One try of one case, as users' code sees it.

mod clock;
mod open;
mod panic;
#[cfg(feature = "async")]
pub(crate) mod runtime;
mod trace;
mod usage;

use std::fmt::{self, Display};
use std::sync::Arc;
use std::time::Duration;

pub(crate) use panic::{catch_panic, keep_panics_tidy};
pub(crate) use trace::{Call, JudgeUse, Origin, Stage, Trace, Traced};
pub use usage::Usage;

use crate::calls::{self, Calls, Session};

/// What all the attempts of a run share.
#[derive(Default)]
pub(crate) struct Context {
    pub(crate) variant: Option<String>,
    /// Whether log lines are printed as they are written (`--no-capture`).
    pub(crate) echo_log: bool,
    pub(crate) calls: Calls,
}

/// Which try of which case an attempt is.
#[derive(Debug, Clone)]
pub(crate) struct Identity {
    pub(crate) case: Arc<str>,
    /// The case's name in the baseline, if it has moved since.
    pub(crate) moved_from: Option<Arc<str>>,
    pub(crate) index: u32,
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
    session: Session,
}

impl Attempt {
    pub(crate) fn new(identity: Identity, timeout: Duration, context: Arc<Context>) -> Self {
        let session = Session::new(&context.calls);
        Self(Arc::new(Shared { identity, context, trace: Trace::new(timeout), session }))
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

    pub(crate) fn session(&self) -> &Session {
        &self.0.session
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
        if !calls::add_to_closure(usage) {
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
