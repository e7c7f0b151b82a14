//! Ways that a run can be cut short, none of which may end in exit status 0.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use signal_hook::consts::{SIGABRT, SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use crate::error::{Error, Result};
use crate::text;

const BLOCKED: i32 = 1;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static WATCHING: AtomicBool = AtomicBool::new(false);
/// Set while a thread that is ending the process waits for the cases in flight to be named.
static DYING: AtomicBool = AtomicBool::new(false);

/// Whether Ctrl-C or SIGTERM has come.
pub(crate) fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// While it lives, a signal ends the run in good order, and `process::exit` cannot pass the gate.
pub(crate) struct Watch(());

impl Watch {
    pub(crate) fn start() -> Result<Self> {
        for signal in [SIGINT, SIGTERM] {
            // The first of these sees the flag only on a second signal, and then does not wait.
            flag::register_conditional_shutdown(signal, BLOCKED, Arc::clone(&INTERRUPTED))
                .and_then(|_| flag::register(signal, Arc::clone(&INTERRUPTED)))
                .map_err(|cause| Error::new(format_args!("cannot watch for signals: {cause}")))?;
        }
        WATCHING.store(true, Ordering::SeqCst);
        #[allow(unsafe_code, reason = "std has no hook for `exit` or `abort`")]
        // SAFETY: the hooks are plain functions that never unwind. The one for the signal only uses
        // an atomic, sleeps and raises it again, all of which a signal's handler may do.
        let is_hooked = unsafe {
            libc::atexit(block_early_exit) == 0
                && low_level::register(SIGABRT, before_abort).is_ok()
        };
        let watch = Self(());
        is_hooked
            .then_some(watch)
            .ok_or_else(|| Error::new("cannot watch for calls to `exit` and `abort`"))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        WATCHING.store(false, Ordering::SeqCst);
    }
}

extern "C" fn block_early_exit() {
    if WATCHING.load(Ordering::SeqCst) {
        wait_for_names();
        let message = "\nerror: the code under test called `exit` before the gate had decided\n  \
                       return an error in its place; `--resume` runs what is left";
        let _ = writeln!(std::io::stderr(), "{message}");
        low_level::exit(BLOCKED);
    }
}

/// A stack overflow ends in an abort too.
fn before_abort() {
    wait_for_names();
    let _ = low_level::emulate_default_handler(SIGABRT);
}

/// A dying thread can safely do next to nothing, so the executor speaks for it.
fn wait_for_names() {
    DYING.store(true, Ordering::SeqCst);
    for _ in 0..200 {
        if DYING.load(Ordering::SeqCst) {
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

/// If users' code is ending the process, says which cases are in flight, and lets it end.
pub(super) fn name_cases_if_dying(in_flight: impl Iterator<Item = String>) {
    if DYING.load(Ordering::SeqCst) {
        let names: Vec<_> = in_flight.collect();
        let names = text::some_of(names.iter(), 100);
        let message = format!("the process is ending, with these cases in flight: {names}");
        let error = Error::new(message).help("with `isolated`, a crash fails only its own case");
        let _ = writeln!(std::io::stderr(), "\n{error}");
        DYING.store(false, Ordering::SeqCst);
    }
}
