//! The time that counts as an attempt's.

use std::time::{Duration, Instant};

use super::timeline::Timeline;

/// The time of users' own code, and beside it the recorded time of their calls.
///
/// Each is held to the limit by itself. The first varies with the machine's load, so a limit on
/// the sum would give one verdict live and another in replay.
#[derive(Debug)]
pub(super) struct Clock {
    banked: Duration,
    running_since: Instant,
    pauses: u32,
    pub(super) calls: Timeline,
    /// Set once a call has gone unanswered for all the time that was left.
    pub(super) ran_out: bool,
}

impl Clock {
    pub(super) fn start() -> Self {
        let (running_since, calls) = (Instant::now(), Timeline::default());
        Self { banked: Duration::ZERO, running_since, pauses: 0, calls, ran_out: false }
    }

    pub(super) fn is_paused(&self) -> bool {
        self.pauses > 0
    }

    pub(super) fn own(&self) -> Duration {
        if self.pauses == 0 { self.banked + self.running_since.elapsed() } else { self.banked }
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.own().saturating_add(self.calls.total())
    }

    pub(super) fn is_past(&self, limit: Duration) -> bool {
        self.ran_out || self.calls.total() > limit || self.own() > limit
    }

    /// Stops the time of users' code until each pause has had its `resume`.
    pub(super) fn pause(&mut self) {
        self.banked = self.own();
        self.pauses += 1;
    }

    pub(super) fn resume(&mut self) {
        if self.pauses > 0 {
            self.pauses -= 1;
            self.running_since = Instant::now();
        }
    }
}
