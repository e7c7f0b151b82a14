//! Turning a panic in users' code into one tidy message.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::score::{Outcome, Score, panic_held_unknown};

/// How many of the threads and tasks that users' code spawned have panicked over an `Unknown`.
static UNKNOWN_ELSEWHERE: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static PLACE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Silences the panics that [`catch_panic`] reports. With `echo` their backtraces are printed, if
/// `RUST_BACKTRACE` asks; their messages never are, since only the report's copy is free of keys.
pub(crate) fn keep_panics_tidy(echo: bool) {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !CATCHING.get() {
            UNKNOWN_ELSEWHERE.fetch_add(panic_held_unknown().into(), Ordering::SeqCst);
            return usual(info);
        }
        PLACE.set(info.location().map(|at| format!("{}:{}", at.file(), at.line())));
        let backtrace = echo.then(Backtrace::capture);
        if let Some(backtrace) = backtrace.filter(|it| it.status() == BacktraceStatus::Captured) {
            let _ = writeln!(io::stderr(), "a case panicked:\n{backtrace}");
        }
    }));
}

/// The score that `code` gives. A panic is `on_panic`, with a reason that starts with `who`, unless
/// it was over an `Unknown`.
pub(crate) fn catch_score(who: &str, on_panic: Outcome, code: impl FnOnce() -> Score) -> Score {
    panic_held_unknown();
    let before = UNKNOWN_ELSEWHERE.load(Ordering::SeqCst);
    catch_panic(code).unwrap_or_else(|panic| {
        // Joining a thread that has panicked does not tell why it did.
        let is_unknown = panic_held_unknown() || UNKNOWN_ELSEWHERE.load(Ordering::SeqCst) != before;
        Score::ended(if is_unknown { Outcome::Unknown } else { on_panic }, format!("{who}{panic}"))
    })
}

/// The value of `code`, or where and why it panicked.
pub(crate) fn catch_panic<T>(code: impl FnOnce() -> T) -> Result<T, String> {
    let was_catching = CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(code));
    CATCHING.set(was_catching);
    result.map_err(|payload| {
        let message = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| payload.downcast_ref::<&str>().copied())
            .unwrap_or("(no message)");
        match PLACE.take() {
            Some(place) => format!("panicked at {place}: {message}"),
            None => format!("panicked: {message}"),
        }
    })
}
