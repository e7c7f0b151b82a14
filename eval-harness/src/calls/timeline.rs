//! Placing calls on an attempt's clock, so that parallel calls stay parallel in replay.
//!
//! The clock stands still during a call, live or replayed, and then moves to the call's start plus
//! its latency. A replay is too quick for calls to overlap, so a recording says what it overlapped.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::fingerprint::Fingerprint;

/// A stretch is a time in which some call was always open, named by the key of its first call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Overlap {
    stretches: Vec<Fingerprint>,
    /// From the start of the stretch to the start of this call.
    after_ms: u64,
}

impl Overlap {
    pub(crate) fn is_none(&self) -> bool {
        self.stretches.is_empty()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Timeline {
    starts: BTreeMap<Fingerprint, Duration>,
    live: Option<Stretch>,
}

#[derive(Debug)]
struct Stretch {
    first: Fingerprint,
    start: Duration,
    open: usize,
    /// The recorded stretches that were replayed during this one.
    replayed: Vec<Fingerprint>,
}

impl Timeline {
    pub(crate) fn open(&mut self, key: Fingerprint, now: Duration) {
        let new = || Stretch { first: key, start: now, open: 0, replayed: Vec::new() };
        self.live.get_or_insert_with(new).open += 1;
    }

    /// Closes the live call that was opened at `start`, and says what it overlapped.
    pub(crate) fn close(&mut self, key: Fingerprint, start: Duration) -> Overlap {
        let Some(stretch) = &mut self.live else { return Overlap::default() };
        let others = stretch.replayed.iter().chain([&stretch.first]).filter(|other| **other != key);
        let overlap = Overlap {
            stretches: others.copied().collect(),
            after_ms: millis(start.saturating_sub(stretch.start)),
        };
        stretch.open -= 1;
        if stretch.open == 0 {
            self.live = None;
        }
        overlap
    }

    /// When a recorded call, which is asked for `now`, counts as having started.
    pub(crate) fn replay(
        &mut self,
        key: Fingerprint,
        overlap: &Overlap,
        now: Duration,
    ) -> Duration {
        let after = Duration::from_millis(overlap.after_ms);
        let names = || overlap.stretches.iter().chain([&key]);
        let known = names().find_map(|name| self.starts.get(name).copied());
        let start = known.unwrap_or(now.saturating_sub(after));
        for name in names() {
            self.starts.entry(*name).or_insert(start);
        }
        let name = overlap.stretches.last().unwrap_or(&key);
        if let Some(stretch) = self.live.as_mut().filter(|live| !live.replayed.contains(name)) {
            stretch.replayed.push(*name);
        }
        start.saturating_add(after)
    }
}

pub(crate) fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}
