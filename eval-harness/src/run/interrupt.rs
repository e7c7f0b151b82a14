//! Ways that a run can be cut short, none of which may end in exit status 0.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use crate::error::{Error, Result};

const BLOCKED: i32 = 1;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static WATCHING: AtomicBool = AtomicBool::new(false);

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
        #[allow(unsafe_code, reason = "std has no hook for `exit`")]
        // SAFETY: the hook is a plain function, which lives as long as the process and never unwinds.
        let is_hooked = unsafe { libc::atexit(block_early_exit) } == 0;
        let watch = Self(());
        is_hooked.then_some(watch).ok_or_else(|| Error::new("cannot watch for calls to `exit`"))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        WATCHING.store(false, Ordering::SeqCst);
    }
}

extern "C" fn block_early_exit() {
    if WATCHING.load(Ordering::SeqCst) {
        let message = "\nerror: the code under test called `exit` before the gate had decided\n  \
                       return an error in its place; `--resume` runs what is left";
        let _ = writeln!(std::io::stderr(), "{message}");
        low_level::exit(BLOCKED);
    }
}
