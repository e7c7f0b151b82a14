//! The threads that users' code runs on.

use std::thread;

use crate::error::{Error, Result};

/// As large as the main thread's, since cases stand in for `main`. Untouched pages cost nothing.
const STACK_SIZE: usize = 8 << 20;

/// Starts a thread for users' code, which nobody waits for.
pub(crate) fn start_thread(work: impl FnOnce() + Send + 'static) -> Result<()> {
    let thread = thread::Builder::new().name("eval".to_owned()).stack_size(STACK_SIZE);
    thread.spawn(work).map(drop).map_err(|cause| {
        Error::new(format_args!("cannot start a thread: {cause}")).help("lower --test-threads")
    })
}
