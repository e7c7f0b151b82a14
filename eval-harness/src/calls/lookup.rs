//! The calls of one attempt: naming each, and finding its recording.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::Value;

use super::caller::{Caller, PlacedRequest};
use super::former::former_request;
use super::live::LiveCall;
use super::mask::edit_strings;
use super::miss::{self, Miss};
use super::recording::{Place, Recording, Reply, canonical};
use super::timeline::millis;
use crate::error::Result;
use crate::fingerprint::Fingerprint;
use crate::record::{CallOrigin, Stage};
use crate::score::Unknown;

pub(super) enum Found<T> {
    Replayed(T),
    Live(LiveCall),
}

/// Turns a recorded reply into what the caller needs, or says why it cannot be used.
pub(super) type Decode<'a, T> = &'a dyn Fn(&Reply) -> std::result::Result<T, String>;

impl Caller {
    /// Replays the recording of `request`, or lets the call be made if the run is live.
    pub(super) fn look_up<T>(
        &self,
        request: Value,
        origin: CallOrigin,
        decode: Decode<'_, T>,
    ) -> std::result::Result<Found<T>, Unknown> {
        if self.trace().is_over() || self.trace().is_overdue() {
            return Err(Unknown::new("the attempt is over, or has run out of time"));
        }
        let (now, placed) = (self.trace().elapsed(), self.place(request, origin));
        let damaged = |error| self.unresolved(self.calls().fail(error));
        let mut unusable = None;
        if let Some((key, recording)) = self.find(&placed).map_err(damaged)? {
            let limit = self.trace().timeout();
            let decoded = match recording.reply {
                Reply::Timeout { limit_ms } if millis(limit) <= limit_ms => {
                    self.note(key, &placed, &recording, true);
                    self.trace().advance_to(limit.saturating_add(Duration::from_millis(1)));
                    return Err(Unknown::new("this call timed out when it was recorded"));
                }
                Reply::Timeout { limit_ms } => Err(format!(
                    "it timed out at {:?}, and the limit is now {limit:?}",
                    Duration::from_millis(limit_ms)
                )),
                ref reply => decode(reply),
            };
            match decoded {
                Ok(value) => {
                    let start = self.state().timeline.replay(key, &recording.overlap, now);
                    self.note(key, &placed, &recording, true);
                    let latency = Duration::from_millis(recording.latency_ms);
                    self.trace().advance_to(start.saturating_add(latency));
                    return Ok(Found::Replayed(value));
                }
                Err(why) => unusable = Some(why),
            }
        }
        if self.calls().live {
            return Ok(Found::Live(LiveCall::open(self, placed, now)));
        }
        let is_first = !std::mem::replace(&mut self.state().has_missed, true);
        let miss = match unusable {
            Some(why) => Miss::new(format_args!("the recording of this call is of no use: {why}")),
            None if is_first => miss::explain(self, &placed).map_err(damaged)?,
            None => Miss::new("no recording of this call"),
        };
        Err(self.unresolved_for(Some(miss.cause), miss.reason))
    }

    fn place(&self, mut request: Value, origin: CallOrigin) -> PlacedRequest {
        // A pinned value is the same for the system and for the scorer.
        let stage = if origin.is_model() { self.stage() } else { Stage::System };
        let mut state = self.state();
        state.secrets.take_fields(&mut request);
        edit_strings(&mut request, &mut |text| state.secrets.redact(text));
        self.calls().masks.apply(&mut request);
        let fingerprint = canonical(&mut request);
        let mut place = Place { attempt: self.identity().index, stage, occurrence: 0 };
        let series = place.key(fingerprint);
        place.occurrence = state.first_free.get(&series).copied().unwrap_or(0);
        while !state.taken.insert(place.key(fingerprint)) {
            place.occurrence += 1;
        }
        state.first_free.insert(series, place.occurrence + 1);
        PlacedRequest { request, origin, place, key: place.key(fingerprint), series }
    }

    fn find(&self, placed: &PlacedRequest) -> Result<Option<(Fingerprint, Recording)>> {
        let read = |key| {
            if self.state().ask_again.contains(&key) {
                return Ok(None);
            }
            let expected = (key == placed.key).then_some((&placed.request, placed.place));
            let recording = self.calls().store.read(self.identity(), key, expected)?;
            Ok(recording.map(|recording| (key, recording)))
        };
        let former =
            former_request(&placed.request).map(|mut it| placed.place.key(canonical(&mut it)));
        for key in std::iter::once(placed.key).chain(former) {
            let found = match read(key)? {
                None if self.calls().masks.may_bear_on(&placed.request) => {
                    self.remasked(key)?.map_or(Ok(None), read)?
                }
                found => found,
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Finds a recording from before a mask was added, which need not be paid for again.
    fn remasked(&self, key: Fingerprint) -> Result<Option<Fingerprint>> {
        let mut state = self.state();
        if state.remasked.is_none() {
            let mut keys = BTreeMap::new();
            let mut entries = self.calls().store.entries(self.identity())?;
            entries.retain(|entry| entry.attempt == self.identity().index);
            for entry in entries {
                let Some(mut old) = Recording::read(&entry.path)? else { continue };
                self.calls().masks.apply(&mut old.request);
                keys.entry(old.place.key(canonical(&mut old.request))).or_insert(entry.key);
            }
            state.remasked = Some(keys);
        }
        Ok(state.remasked.as_ref().and_then(|keys| keys.get(&key).copied()))
    }
}
