//! Following an attempt from another process. So a crash loses none of the attempt's calls, and
//! cannot turn a call that had no recording into a failure.

use std::mem;
use std::ops::{Deref, DerefMut};
use std::sync::MutexGuard;
use std::time::Duration;

use super::{State, Trace, Traced};
use crate::score::Score;
use crate::score::trajectory::Trajectory;

/// A lock on a trace, whose follower hears of the change before users' code can act on it.
pub(super) struct Change<'a> {
    trace: &'a Trace,
    state: MutexGuard<'a, State>,
}

impl Deref for Change<'_> {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

impl DerefMut for Change<'_> {
    fn deref_mut(&mut self) -> &mut State {
        &mut self.state
    }
}

impl Drop for Change<'_> {
    fn drop(&mut self) {
        self.trace.tell_follower(&mut self.state);
    }
}

impl Trace {
    pub(super) fn change(&self) -> Change<'_> {
        Change { trace: self, state: self.state() }
    }

    /// From now on, `follower` is told what the attempt would leave behind if its process died,
    /// with each call only once. The log goes to standard error, in order with what is printed.
    pub(crate) fn follow(&self, follower: fn(Traced)) {
        self.change().follower = Some((follower, 0));
    }

    /// Tells the follower that the attempt goes on, unless it should have ended.
    pub(crate) fn show_life(&self) {
        let mut state = self.state();
        if !self.overdue(&state) {
            self.tell_follower(&mut state);
        }
    }

    /// Tells the follower, if there is one, the trajectory so far.
    pub(in crate::calls) fn tell_trajectory(&self, so_far: &dyn Fn() -> Option<Box<Trajectory>>) {
        let is_followed = self.state().follower.is_some();
        if is_followed {
            let trajectory = so_far();
            self.change().traced.trajectory = trajectory;
        }
    }

    pub(super) fn tell_follower(&self, state: &mut State) {
        let Some((follower, told)) = state.follower.filter(|_| !state.ended) else { return };
        let calls = mem::take(&mut state.traced.calls);
        let trajectory = state.traced.trajectory.take();
        let actual = state.traced.clone();
        self.close_stage(state);
        let mut if_ended = mem::replace(&mut state.traced, actual);
        (if_ended.calls, if_ended.trajectory) = (calls[told..].to_vec(), trajectory);
        (state.follower, state.traced.calls) = (Some((follower, calls.len())), calls);
        if state.clock.is_paused() {
            let reason = "its process ended during a call or a fixture, which cannot be replayed";
            if_ended.overruled.get_or_insert_with(|| Score::unknown(reason));
        }
        follower(if_ended);
    }

    /// Takes on what a [follower](Self::follow) was told.
    pub(crate) fn adopt(&self, mut told: Traced) {
        let traced = &mut self.state().traced;
        traced.calls.append(&mut told.calls);
        told.trajectory = told.trajectory.or(traced.trajectory.take());
        let (calls, log) = (mem::take(&mut traced.calls), mem::take(&mut traced.log));
        *traced = Traced { calls, log, ..told };
    }

    /// Whose time is running.
    pub(crate) fn stage(&self) -> super::Stage {
        self.state().traced.stage
    }

    /// How much longer users' code may take in this stage.
    pub(crate) fn time_left(&self) -> Duration {
        self.timeout.saturating_sub(self.state().clock.own())
    }
}
