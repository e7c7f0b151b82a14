//! Everything that happens during an attempt, gathered from whichever thread it happens on.

mod clock;
mod open;
mod progress;
pub(super) mod timeline;

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use clock::Clock;
use open::{CutOff, OpenCalls};
use timeline::Timeline;

use crate::fingerprint::Fingerprint;
use crate::lock::locked;
use crate::record::Missed;
use crate::record::{Call, JudgeUse, Stage, Usage};
use crate::record::{Cause, Redaction, WorkspaceUse, even_null};
use crate::score::Outcome;
use crate::score::Score;
use crate::score::trajectory::Trajectory;

/// A longer log keeps its end, where the trouble usually is.
const LOG_LIMIT: usize = 64 * 1024;

/// Which try of which case an attempt is.
#[derive(Debug, Clone)]
pub(crate) struct Identity {
    pub(crate) case: Arc<str>,
    /// The case's name in the baseline, if it has moved since.
    pub(crate) moved_from: Option<Arc<str>>,
    pub(crate) index: u32,
}

/// What an attempt leaves behind, apart from its score.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Traced {
    /// Whose time was running when the attempt ended.
    pub(crate) stage: Stage,
    pub(crate) latency: Duration,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "even_null")]
    pub(crate) output: Option<Box<RawValue>>,
    /// How to put back the secrets that were taken out of `output`.
    pub(crate) redactions: Vec<Redaction>,
    /// Whether the output was sound enough to reach the scorer.
    pub(crate) scorable: bool,
    pub(crate) log: String,
    pub(crate) metrics: BTreeMap<String, f64>,
    pub(crate) usage: Option<Usage>,
    pub(crate) scorer_usage: Option<Usage>,
    pub(crate) aside_usage: Option<Usage>,
    pub(crate) calls: Vec<Call>,
    pub(crate) judges: Vec<JudgeUse>,
    pub(crate) judgements: Vec<crate::record::Judgement>,
    pub(crate) trajectory: Option<Box<Trajectory>>,
    /// The digest of the trajectory, if users' code read it.
    pub(crate) trajectory_read: Option<Fingerprint>,
    pub(crate) workspace: Option<Box<WorkspaceUse>>,
    /// Whether users' code ran out of time, and whether it asked for an endpoint or a recorded call.
    pub(crate) is_late: bool,
    pub(crate) has_called: bool,
    /// Decides the outcome, whatever the case or scorer goes on to say.
    #[serde(with = "crate::score::sent::optional")]
    pub(crate) overruled: Option<Score>,
    /// Why it was overruled, where the way out depends on that.
    pub(crate) cause: Option<Cause>,
    pub(crate) missed: Option<Box<Missed>>,
    pub(crate) unused_recordings: usize,
}

pub(crate) struct Trace {
    timeout: Duration,
    state: Mutex<State>,
    call_closed: Condvar,
}

struct State {
    traced: Traced,
    clock: Clock,
    open: OpenCalls,
    /// Calls that failed, until a retry clears them.
    faults: Vec<(Fingerprint, String)>,
    ended: bool,
    waker: Option<Waker>,
    /// Set for a function, which has no stage of its own for scoring.
    judging: Option<Judging>,
    /// Who is told of each change, and of how many calls they know.
    follower: Option<(fn(Traced), usize)>,
}

/// The time that a function spends on judges.
#[derive(Default)]
struct Judging {
    under_way: u32,
    since: Duration,
    total: Duration,
}

/// While it lives, a function's time is its scorer's.
pub(crate) struct AsScorer<'a>(&'a Trace);

impl Drop for AsScorer<'_> {
    fn drop(&mut self) {
        let State { judging: Some(judging), clock, traced, .. } = &mut *self.0.state() else {
            return;
        };
        judging.under_way -= 1;
        // A judge that used up the time stays the one to answer for it.
        if judging.under_way == 0 && !clock.is_past(self.0.timeout) {
            judging.total += clock.elapsed().saturating_sub(judging.since);
            traced.stage = Stage::System;
        }
    }
}

/// Keeps the attempt's clock stopped while it lives.
pub(crate) struct Pause<'a>(&'a Trace);

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        self.0.change().clock.resume();
    }
}

impl Trace {
    pub(crate) fn new(timeout: Duration) -> Self {
        let state = State {
            traced: Traced::default(),
            clock: Clock::start(),
            open: OpenCalls::default(),
            faults: Vec::new(),
            ended: false,
            waker: None,
            judging: None,
            follower: None,
        };
        Self { timeout, state: Mutex::new(state), call_closed: Condvar::new() }
    }

    pub(crate) fn timeout(&self) -> Duration {
        self.timeout
    }

    fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }

    pub(crate) fn log(&self, line: &str) {
        if self.state().follower.is_some() {
            let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
            return;
        }
        let log = &mut self.state().traced.log;
        log.push_str(line);
        log.push('\n');
        if log.len() > 2 * LOG_LIMIT {
            log.replace_range(..log.ceil_char_boundary(log.len() - LOG_LIMIT), "…");
        }
    }

    pub(crate) fn metric(&self, name: &str, value: f64) {
        if value.is_finite() {
            self.change().traced.metrics.insert(name.to_owned(), value);
        } else {
            self.overrule(Score::unknown(format_args!("the metric `{name}` is {value}")));
        }
    }

    pub(crate) fn spend(&self, stage: Stage, usage: Usage) {
        if let Some(cost) = usage.cost_usd.filter(|cost| !cost.is_finite() || *cost < 0.0) {
            return self.overrule(Score::unknown(format_args!("the reported cost is {cost}")));
        }
        let traced = &mut self.change().traced;
        usage.add_to(match stage {
            Stage::System => &mut traced.usage,
            Stage::Scorer => &mut traced.scorer_usage,
            Stage::Aside => &mut traced.aside_usage,
        });
    }

    pub(crate) fn begin_function(&self) {
        self.state().judging = Some(Judging::default());
    }

    pub(crate) fn as_scorer(&self) -> AsScorer<'_> {
        if let State { judging: Some(judging), clock, traced, .. } = &mut *self.state() {
            // A system that has run out of time is not excused by the judge that follows it.
            if judging.under_way == 0 && !clock.is_past(self.timeout) {
                (judging.since, traced.stage) = (clock.elapsed(), Stage::Scorer);
            }
            judging.under_way += 1;
        }
        AsScorer(self)
    }

    pub(crate) fn judged(&self, judgement: crate::record::Judgement) {
        self.state().traced.judgements.push(judgement);
    }

    pub(crate) fn judged_by(&self, judge: JudgeUse) {
        let judges = &mut self.change().traced.judges;
        if !judges.contains(&judge) {
            judges.push(judge);
        }
    }

    /// Notes a call, which clears any earlier fault of it, and spends its usage, unless that is
    /// a fixture's.
    pub(crate) fn call(&self, call: Call) {
        if let Some(usage) = call.usage.filter(|_| !call.origin.is_fixture()) {
            self.spend(call.stage, usage);
        }
        let mut state = self.change();
        state.faults.retain(|(key, _)| *key != call.key);
        state.traced.calls.push(call);
    }

    /// Makes the attempt `unknown`, unless the call `key` succeeds before the stage ends.
    pub(crate) fn fault(&self, key: Fingerprint, reason: String) {
        self.change().faults.push((key, reason));
    }

    /// How often the call `key` has failed since it last succeeded.
    pub(crate) fn faults_of(&self, key: Fingerprint) -> usize {
        self.state().faults.iter().filter(|fault| fault.0 == key).count()
    }

    /// Stops the clock, and holds back the end of the stage, until `close_call`. If time runs out
    /// first, `cut_off` is called.
    pub(crate) fn open_call(&self, key: Fingerprint, cut_off: CutOff) {
        let mut state = self.change();
        state.clock.pause();
        state.open.insert(key, cut_off);
    }

    /// Says when the attempt is overdue if the call is still open. One that waits has no deadline.
    pub(crate) fn set_deadline(&self, key: Fingerprint, deadline: Option<Instant>) {
        self.state().open.set_deadline(key, deadline);
    }

    /// Takes the right to say how an open call ended, unless it was cut off already.
    pub(crate) fn claim_call(&self, key: Fingerprint) -> Option<CutOff> {
        self.state().open.claim(key)
    }

    pub(super) fn is_open(&self, key: Fingerprint) -> bool {
        self.state().open.contains(key)
    }

    pub(crate) fn close_call(&self, key: Fingerprint) {
        let mut state = self.change();
        state.open.remove(key);
        state.clock.resume();
        self.call_closed.notify_all();
    }

    /// Fixes the attempt's outcome. If it is given two, the first is kept.
    pub(crate) fn overrule(&self, score: Score) {
        self.overrule_for(None, score);
    }

    pub(crate) fn overrule_for(&self, cause: Option<Cause>, score: Score) {
        let traced = &mut self.change().traced;
        if traced.overruled.is_none() {
            (traced.overruled, traced.cause) = (Some(score), cause);
        }
    }

    /// Whether a judge that is asked now grades the case, and is not a part of a set's system.
    pub(crate) fn may_be_scoring(&self) -> bool {
        let state = self.state();
        state.judging.is_some() || state.traced.stage == Stage::Scorer
    }

    pub(crate) fn pause(&self) -> Pause<'_> {
        self.change().clock.pause();
        Pause(self)
    }

    pub(crate) fn on_timeline<T>(&self, change: impl FnOnce(&mut Timeline) -> T) -> T {
        change(&mut self.state().clock.calls)
    }

    /// Notes that a call went unanswered for all the time that was left.
    pub(super) fn run_out(&self) {
        self.change().clock.ran_out = true;
    }

    pub(crate) fn is_overdue(&self) -> bool {
        self.overdue(&self.state())
    }

    fn overdue(&self, state: &State) -> bool {
        state.open.any_past_deadline() || state.clock.is_past(self.timeout)
    }

    /// Waits for the open calls, such as a stream whose reader left early, so that each is recorded
    /// as a reply or as a timeout.
    fn settle(&self) -> MutexGuard<'_, State> {
        let mut state = self.state();
        while !state.open.is_empty() && !state.ended {
            if self.overdue(&state) {
                let cut_offs = state.open.claim_all();
                if !cut_offs.is_empty() {
                    drop(state);
                    for (key, cut_off) in cut_offs {
                        cut_off();
                        self.close_call(key);
                    }
                    state = self.state();
                    continue;
                }
            }
            let woken = self.call_closed.wait_timeout(state, Duration::from_millis(10));
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
        state
    }

    /// Ends the system's stage with its output, and gives the scorer a time limit of its own.
    /// Returns whether scoring is still worth doing.
    pub(crate) fn begin_scoring(&self, output: Box<RawValue>) -> bool {
        let mut state = self.settle();
        self.close_stage(&mut state);
        state.traced.output = Some(output);
        state.traced.stage = Stage::Scorer;
        state.clock = Clock::start();
        state.traced.scorable = !state.ended && state.traced.overruled.is_none();
        self.tell_follower(&mut state);
        state.traced.scorable
    }

    fn close_stage(&self, state: &mut State) {
        let (limit, is_late) = (self.timeout, state.clock.is_past(self.timeout));
        let elapsed = state.clock.elapsed().max(if is_late { limit } else { Duration::ZERO });
        let judging = state.judging.as_ref().map_or(Duration::ZERO, |judging| judging.total);
        let traced = &mut state.traced;
        if traced.stage == Stage::System {
            traced.latency = elapsed.saturating_sub(judging);
        }
        if let Some((_, reason)) = state.faults.first() {
            traced.overruled.get_or_insert_with(|| Score::unknown(reason));
        }
        if is_late {
            traced.is_late = true;
            traced.overruled.get_or_insert_with(|| match traced.stage {
                Stage::System => Score::ended(Outcome::Timeout, format!("no result in {limit:?}")),
                _ => Score::unknown(format!("the scorer gave no verdict in {limit:?}")),
            });
        }
    }

    /// Ends the attempt. Its worker and the watchdog may race here; only the first gets the trace.
    pub(crate) fn end(&self) -> Option<Traced> {
        let mut state = self.settle();
        if std::mem::replace(&mut state.ended, true) {
            return None;
        }
        self.close_stage(&mut state);
        if let Some(waker) = state.waker.take() {
            waker.wake();
        }
        Some(std::mem::take(&mut state.traced))
    }

    /// What the attempt would leave behind if it ended now, timeouts apart.
    pub(crate) fn so_far(&self) -> Traced {
        let state = self.state();
        let mut traced = state.traced.clone();
        if let Some((_, reason)) = state.faults.first() {
            traced.overruled.get_or_insert_with(|| Score::unknown(reason));
        }
        traced
    }

    /// Ends the attempt at once and without a result, whatever calls are open.
    pub(crate) fn abandon(&self) {
        let mut state = self.state();
        state.ended = true;
        if let Some(waker) = state.waker.take() {
            waker.wake();
        }
    }

    pub(crate) fn is_over(&self) -> bool {
        self.state().ended
    }

    /// Whether the attempt has ended. If not, `waker` is woken when it does.
    #[cfg(feature = "async")]
    pub(crate) fn has_ended(&self, waker: &Waker) -> bool {
        let mut state = self.state();
        state.waker = Some(waker.clone());
        state.ended
    }
}
