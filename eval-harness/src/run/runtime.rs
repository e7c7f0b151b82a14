//! The one tokio runtime of a run.

use std::future::{Future, poll_fn};
use std::pin::pin;
use std::sync::LazyLock;
use std::task::Poll;

use tokio::runtime::{Builder, Runtime};

use crate::calls::trace::Trace;

/// Never dropped, since dropping it would wait for tasks that hang.
pub(crate) static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread().enable_all().build().expect("the system refused a tokio runtime")
});

/// Drives `future` on the attempt's own thread, so that it need not be `Send` and holds up nobody
/// if it blocks. Once the attempt has timed out, the future is dropped and the thread unwinds.
pub(crate) fn block_on<F: Future>(trace: &Trace, future: F) -> F::Output {
    let mut future = pin!(future);
    let output = RUNTIME.block_on(poll_fn(|context| {
        if trace.has_ended(context.waker()) {
            return Poll::Ready(None);
        }
        future.as_mut().poll(context).map(Some)
    }));
    output.unwrap_or_else(|| std::panic::resume_unwind(Box::new("the attempt timed out")))
}
