//! Settling whether an error that we have never heard of is the answer to its request.

use std::time::{Duration, Instant};

use super::fault::Fault;
use crate::calls::live::LiveCall;
use crate::calls::unheard::Blame;
use crate::score::Unknown;

/// How long to wait for another case to begin a call.
const GRACE: Duration = Duration::from_millis(500);

pub(super) const ADVICE: &str = "this error may be about the request or about the account, and \
    counts as the request's own only if the model answers others in the same run: to show that, \
    run this case with --fresh beside one that works";

/// The fault that `error` is, or `None` if the run's other calls to `model` show it to be an answer.
pub(super) async fn settle(
    call: &LiveCall,
    model: &str,
    error: &str,
) -> Result<Option<Fault>, Unknown> {
    let calls = call.caller().calls();
    let (began, mut busy_at) = (Instant::now(), Instant::now());
    loop {
        let blame = calls.throttle.unheard(|it| it.note_error(model, call.request(), error));
        match blame.map_err(|error| call.refuse(&calls.fail(error)))? {
            Blame::Request => return Ok(None),
            Blame::Provider => {
                return Ok(Some(Fault::Fatal("unlike requests meet the same error")));
            }
            Blame::Unclear => call.rest(),
        }
        if calls.throttle.is_busy() {
            busy_at = Instant::now();
        }
        if busy_at.elapsed() > GRACE || began.elapsed() > call.time_left() {
            return Ok(Some(Fault::Unheard));
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
