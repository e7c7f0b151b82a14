//! A live call, from waiting for its turn to being recorded.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::caller::{Caller, PlacedRequest};
use super::price::Bill;
use super::recording::{RecordedCall, Recording, Reply};
use super::throttle::{Admission, Permit, Queue};
use super::timeouts::Unanswered;
use super::trace::timeline::millis;
use crate::fingerprint::Fingerprint;
use crate::lock::locked;
use crate::record::{Cause, Stage, Usage};
use crate::score::Unknown;

/// A call that is open. Dropping it is a fault, since a replay would have nothing to give.
pub(super) struct LiveCall {
    shared: Arc<Shared>,
    /// Once set, the key may be that of a retry.
    finished: AtomicBool,
}

struct Shared {
    caller: Caller,
    placed: PlacedRequest,
    /// How far into its stretch of parallel calls it starts.
    after_ms: u64,
    time_left: Duration,
    /// How many calls of the run had been answered when it was asked for.
    answers_before: usize,
    /// Its recording, if that is of a timeout for which its request was to blame.
    timed_out: Option<(Fingerprint, Recording)>,
    /// The try that is under way.
    sent: Mutex<Option<(Instant, Option<Permit>)>>,
}

/// A reply, and what was read from it.
pub(super) struct Answered {
    pub(super) reply: Reply,
    pub(super) answer: String,
    pub(super) truncated: bool,
    pub(super) usage: Option<Bill>,
    /// Why its cost cannot be known, if it may have one.
    pub(super) uncounted: Option<String>,
}

impl From<Reply> for Answered {
    fn from(reply: Reply) -> Self {
        Self { reply, answer: String::new(), truncated: false, usage: None, uncounted: None }
    }
}

impl LiveCall {
    pub(super) fn open(
        caller: &Caller,
        placed: PlacedRequest,
        timed_out: Option<(Fingerprint, Recording)>,
    ) -> Self {
        let (key, trace) = (placed.key, caller.trace());
        let (after_ms, spent) = caller.on_timeline(|calls| (calls.open(key), calls.total()));
        let was_blamed = |(_, old): &(_, Recording)| {
            matches!(old.reply, Reply::Timeout { others_answered: true, .. })
        };
        let shared = Arc::new(Shared {
            caller: caller.clone(),
            placed,
            after_ms,
            // Latency is recorded in whole milliseconds, and a late reply must be late in replay too.
            time_left: trace
                .timeout()
                .saturating_sub(spent)
                .saturating_add(Duration::from_millis(1)),
            answers_before: caller.calls().timeouts.answers(),
            timed_out: timed_out.filter(was_blamed),
            sent: Mutex::default(),
        });
        let for_watchdog = Arc::clone(&shared);
        caller.trace().open_call(key, Box::new(move || for_watchdog.time_out()));
        Self { shared, finished: AtomicBool::new(false) }
    }

    pub(super) fn caller(&self) -> &Caller {
        &self.shared.caller
    }

    /// How often this very call has failed already.
    pub(super) fn earlier_faults(&self) -> usize {
        self.caller().trace().faults_of(self.shared.placed.key)
    }

    /// How long a try may take before the attempt is overdue.
    pub(super) fn time_left(&self) -> Duration {
        self.shared.time_left
    }

    /// Starts a try at once, outside the caps.
    pub(super) fn start(&self, permit: Option<Permit>) {
        let now = Instant::now();
        *locked(&self.shared.sent) = Some((now, permit));
        self.caller()
            .trace()
            .set_deadline(self.shared.placed.key, now.checked_add(self.time_left()));
    }

    /// Ends a try that failed. Its time is the provider's, not the case's.
    pub(super) fn rest(&self) {
        self.caller().trace().set_deadline(self.shared.placed.key, None);
        *locked(&self.shared.sent) = None;
    }

    /// Starts a try, or says how long to wait before asking again.
    fn try_start(&self, queue: Queue) -> Result<Option<Duration>, Unknown> {
        let (caller, calls) = (self.caller(), self.caller().calls());
        // As after Ctrl-C, which must not leave a timeout on record.
        if caller.trace().is_over() {
            return Err(self.fail("the attempt is over"));
        }
        if caller.trace().is_overdue() {
            return Err(self.time_out());
        }
        match calls.throttle.admit(queue) {
            Ok(Admission::Go(permit)) => {
                self.start(Some(permit));
                Ok(None)
            }
            Ok(Admission::Wait(wait)) => Ok(Some(wait)),
            Ok(Admission::Stopped(why)) => {
                Err(self.refuse(&format!("live calls have stopped: {why}")))
            }
            Err(error) => Err(self.refuse(&calls.fail(error))),
        }
    }

    pub(super) fn wait_for_turn(&self, queue: Queue) -> Result<(), Unknown> {
        while let Some(wait) = self.try_start(queue)? {
            std::thread::sleep(wait);
        }
        Ok(())
    }

    #[cfg(feature = "async")]
    pub(super) async fn await_turn(&self, queue: Queue) -> Result<(), Unknown> {
        while let Some(wait) = self.try_start(queue)? {
            tokio::time::sleep(wait).await;
        }
        Ok(())
    }

    /// Records the reply, which the caller may then use.
    pub(super) fn record(&self, answered: Answered) -> Result<(), Unknown> {
        self.finish(|shared| shared.record(answered))
            .unwrap_or_else(|| Err(Unknown::new("the reply came after the attempt had timed out")))
    }

    /// Ends with an `error` that is recorded only if the run shows its request to be to blame. Until
    /// then the attempt is `unknown`. Errors with one `gist` are alike.
    pub(super) fn leave_in_doubt(&self, error: Reply, gist: Fingerprint, what: &str) {
        self.finish(|shared| {
            let (recording, _permit) = shared.close(error.into());
            let (calls, placed) = (shared.caller.calls(), &shared.placed);
            match calls.timeouts.is_alike(placed.provider, placed.fingerprint, gist) {
                Ok(true) => {
                    calls.throttle.stop(&format!("unlike requests meet the same error: {what}"))
                }
                Ok(false) => {}
                Err(error) => _ = calls.fail(error),
            }
            let doubt = "this error may be about the account, and counts as the request's own";
            shared.leave_unanswered(recording, what, &format!("\n{doubt}"));
        });
    }

    /// Records nothing. The attempt is `unknown` unless the same request succeeds later.
    pub(super) fn fail(&self, reason: &str) -> Unknown {
        let mut reason = reason.to_owned();
        self.caller().state().secrets.redact_error(&mut reason);
        let PlacedRequest { key, series, place, .. } = self.shared.placed;
        // Held until the call is closed, so that a retry finds its key free in the trace too.
        let state = self.finish(|shared| {
            shared.caller.trace().fault(key, reason.clone());
            shared.caller.on_timeline(|calls| calls.close(key, shared.after_ms));
            *locked(&shared.sent) = None;
            self.caller().state()
        });
        if let Some(mut state) = state {
            // A retry takes this call's place, since a replay succeeds at the first try.
            state.taken.remove(&key);
            state
                .first_free
                .entry(series)
                .and_modify(|first| *first = place.occurrence.min(*first));
        }
        Unknown(reason)
    }

    /// Fails, and counts towards stopping the run, as does whatever `usage` the failure cost.
    pub(super) fn give_up(&self, reason: &str, usage: Option<Usage>) -> Unknown {
        let (caller, unknown) = (self.caller(), self.fail(reason));
        let cost = usage.and_then(|usage| usage.cost_usd).unwrap_or(0.0);
        if let Err(error) =
            caller.calls().throttle.give_up(&caller.identity().case, &unknown.0, cost)
        {
            caller.calls().fail(error);
        }
        unknown
    }

    /// Fails for good.
    pub(super) fn refuse(&self, reason: &str) -> Unknown {
        self.caller().unresolved(self.fail(reason).0)
    }

    pub(super) fn time_out(&self) -> Unknown {
        self.finish(Shared::time_out);
        Unknown::new("no reply came before the attempt's time ran out")
    }

    /// Runs `ending` and closes the call, unless it has ended already.
    fn finish<T>(&self, ending: impl FnOnce(&Shared) -> T) -> Option<T> {
        let (trace, key) = (self.caller().trace(), self.shared.placed.key);
        if self.finished.swap(true, Ordering::SeqCst) {
            return None;
        }
        drop(trace.claim_call(key)?);
        let result = ending(&self.shared);
        trace.close_call(key);
        Some(result)
    }
}

impl Drop for LiveCall {
    fn drop(&mut self) {
        self.fail(if std::thread::panicking() {
            "a recorded call panicked, so there is no reply to record"
        } else {
            "the application gave up on a call before its reply came, so there is none to record\n\
             if its client has a timeout, raise it: a live call may have to wait for its turn"
        });
    }
}

impl Shared {
    fn time_out(&self) {
        let Self { caller, placed, .. } = self;
        let limit_ms = millis(caller.trace().timeout());
        let (recording, _permit) =
            self.close(Reply::Timeout { limit_ms, others_answered: true }.into());
        // A scorer or a fixture that runs out of time gives no verdict, and `--live` asks again.
        if placed.place.stage == Stage::System && !caller.is_fixture() {
            match &self.timed_out {
                Some((key, old)) => caller.note(*key, placed, old),
                None => {
                    let what = format!(
                        "a call got no reply within the limit of {:?}",
                        caller.trace().timeout()
                    );
                    let doubt = ", and the provider may be down\nit is a timeout";
                    self.leave_unanswered(recording, &what, doubt);
                }
            }
        }
        if placed.place.stage == Stage::Aside {
            caller.unresolved(format_args!("a call made aside got no reply in {limit_ms} ms"));
        }
        caller.trace().run_out();
    }

    /// Leaves it to the end of the run to say whether the request or the provider is to blame.
    fn leave_unanswered(&self, recording: Recording, what: &str, doubt: &str) {
        let Self { caller, placed, .. } = self;
        let (calls, case) = (caller.calls(), &caller.identity().case);
        let call = RecordedCall { request: Some(placed.request.clone()), recording };
        let call = Unanswered { provider: placed.provider, case: case.to_string(), call };
        let mut noted = calls.timeouts.unanswered(call);
        if calls.timeouts.answers() == self.answers_before {
            noted = noted.and(calls.throttle.give_up(case, what, 0.0));
        }
        if let Err(error) = noted {
            calls.fail(error);
        }
        caller.unresolved_for(
            Some(Cause::NoReply),
            format_args!(
                "{what}{doubt} only in a run in which most other requests are answered, as with --fresh"
            ),
        );
    }

    /// Ends the call. The permit is to be held until the cost is known, so that the next call sees it.
    fn close(&self, answered: Answered) -> (Recording, Option<Permit>) {
        let Self { caller, placed, .. } = self;
        let sent = locked(&self.sent).take();
        let latency = sent.as_ref().map_or(Duration::ZERO, |(at, _)| at.elapsed());
        let Answered { mut reply, mut answer, truncated, usage, .. } = answered;
        caller.hide_paths(&mut reply);
        let redactions = reply.seal(&caller.state().secrets, caller.salt());
        caller.scrub(&mut answer);
        let recording = Recording {
            place: placed.place,
            request: placed.fingerprint,
            answer,
            truncated,
            reply,
            redactions,
            usage,
            latency_ms: millis(latency),
            overlap: caller.on_timeline(|calls| calls.close(placed.key, self.after_ms)),
        };
        (recording, sent.and_then(|(_, permit)| permit))
    }

    fn record(&self, mut answered: Answered) -> Result<(), Unknown> {
        let Self { caller, placed, .. } = self;
        let (calls, uncounted) = (caller.calls(), answered.uncounted.take());
        let (recording, _permit) = self.close(answered);
        let cost = recording.usage.as_ref().and_then(|bill| calls.prices.usage(bill).cost_usd);
        if let (None, Some(_), Some(why)) = (cost, calls.throttle.max_cost, uncounted) {
            calls.throttle.stop(&why);
        }
        let failed = |error| caller.unresolved(calls.fail(error));
        let saved = caller.save(RecordedCall {
            request: Some(placed.request.clone()),
            recording: recording.clone(),
        });
        // A pinned value is no sign that a failing provider is back.
        if placed.origin.is_model() {
            calls.throttle.charge(cost.unwrap_or(0.0)).map_err(failed)?;
            if !matches!(recording.reply, Reply::Http { status: 400.., .. }) {
                calls.timeouts.answered(placed.provider, placed.fingerprint).map_err(failed)?;
            }
        }
        saved.map_err(failed)?;
        caller.note(placed.key, placed, &recording);
        Ok(())
    }
}
