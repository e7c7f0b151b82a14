//! The time that counts as an attempt's own.

use std::time::{Duration, Instant};

/// Wall time, less time spent waiting for a turn, plus the recorded latency of replayed calls.
#[derive(Debug)]
pub(crate) struct Clock {
    banked: Duration,
    running_since: Instant,
    pauses: u32,
}

impl Clock {
    pub(crate) fn start() -> Self {
        Self { banked: Duration::ZERO, running_since: Instant::now(), pauses: 0 }
    }

    pub(crate) fn elapsed(&self) -> Duration {
        if self.pauses == 0 { self.banked + self.running_since.elapsed() } else { self.banked }
    }

    /// Stops the clock until each pause has had its `resume`.
    pub(crate) fn pause(&mut self) {
        self.banked = self.elapsed();
        self.pauses += 1;
    }

    pub(crate) fn resume(&mut self) {
        if self.pauses > 0 {
            self.pauses -= 1;
            self.running_since = Instant::now();
        }
    }

    /// Moves the clock forward to `reading`, unless it is past that already.
    pub(crate) fn advance_to(&mut self, reading: Duration) {
        self.banked = self.banked.saturating_add(reading.saturating_sub(self.elapsed()));
    }
}
