//! The time that an attempt's calls took, from their recordings alone.
//!
//! Calls that overlapped when they were made form a stretch, which each recording names. The total
//! is the sum of the stretches, so it is the same live and replayed, in whatever order calls come.

use std::collections::HashMap;
use std::ops::Range;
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
    /// The milliseconds that the calls of each stretch cover.
    spans: HashMap<Fingerprint, Range<u64>>,
    /// The names that have turned out to be those of another stretch.
    joined: HashMap<Fingerprint, Fingerprint>,
    total_ms: u64,
    live: Option<Stretch>,
}

/// The stretch of the live calls that are open.
#[derive(Debug)]
struct Stretch {
    first: Fingerprint,
    open: usize,
    /// The recorded stretches that were replayed during this one.
    replayed: Vec<Fingerprint>,
}

impl Timeline {
    pub(crate) fn total(&self) -> Duration {
        Duration::from_millis(self.total_ms)
    }

    /// Opens a live call, and returns how far into its stretch it starts.
    pub(crate) fn open(&mut self, key: Fingerprint) -> u64 {
        let stretch =
            self.live.get_or_insert(Stretch { first: key, open: 0, replayed: Vec::new() });
        stretch.open += 1;
        let first = stretch.first;
        self.spans.get(&self.name_of(first)).map_or(0, |span| span.end)
    }

    /// Closes a live call, and says what it overlapped.
    pub(crate) fn close(&mut self, key: Fingerprint, after_ms: u64) -> Overlap {
        let Some(stretch) = &mut self.live else { return Overlap::default() };
        let others = stretch.replayed.iter().chain([&stretch.first]).filter(|other| **other != key);
        let stretches: Vec<_> = others.copied().collect();
        stretch.open -= 1;
        if stretch.open == 0 {
            self.live = None;
        }
        Overlap { after_ms: if stretches.is_empty() { 0 } else { after_ms }, stretches }
    }

    /// Counts a call that has a recording, new or old.
    pub(crate) fn add(&mut self, key: Fingerprint, overlap: &Overlap, latency_ms: u64) {
        let own = *overlap.stretches.last().unwrap_or(&key);
        let name = self.name_of(own);
        let mut span = overlap.after_ms..overlap.after_ms.saturating_add(latency_ms);
        for other in overlap.stretches.iter().chain([&key]) {
            let other = self.name_of(*other);
            if let Some(known) = self.spans.remove(&other) {
                self.total_ms = self.total_ms.saturating_sub(known.end - known.start);
                span = span.start.min(known.start)..span.end.max(known.end);
            }
            if other != name {
                self.joined.insert(other, name);
            }
        }
        self.total_ms = self.total_ms.saturating_add(span.end - span.start);
        self.spans.insert(name, span);
        if let Some(live) = &mut self.live
            && live.first != own
            && !live.replayed.contains(&own)
        {
            live.replayed.push(own);
        }
    }

    fn name_of(&self, mut name: Fingerprint) -> Fingerprint {
        while let Some(other) = self.joined.get(&name) {
            name = *other;
        }
        name
    }
}

pub(crate) fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_total_is_the_live_one_in_any_order_of_replay() {
        let [a, b, c, d] = [1, 2, 3, 4].map(Fingerprint);
        let (mut live, mut recorded) = (Timeline::default(), Vec::new());
        let mut close = |live: &mut Timeline, key, after, latency| {
            let overlap = live.close(key, after);
            live.add(key, &overlap, latency);
            recorded.push((key, overlap, latency));
        };
        // `b` and then `c` run beside `a`, and `d` follows them all.
        let starts = [live.open(a), live.open(b)];
        close(&mut live, b, starts[1], 300);
        let after = live.open(c);
        close(&mut live, a, starts[0], 500);
        close(&mut live, c, after, 400);
        let after = live.open(d);
        close(&mut live, d, after, 50);
        assert_eq!(live.total_ms, 750);
        for order in [[0, 1, 2, 3], [3, 2, 1, 0], [2, 3, 0, 1]] {
            let mut replay = Timeline::default();
            for (key, overlap, latency) in order.map(|index| &recorded[index]) {
                replay.add(*key, overlap, *latency);
            }
            assert_eq!(replay.total_ms, 750);
        }
    }
}
