//! The calls of one attempt: naming each, and finding its recording.

use std::borrow::Cow;
use std::collections::HashMap;
use std::time::Duration;

use serde_json::Value;

use super::caller::{Caller, PlacedRequest};
use super::former::former_request;
use super::live::LiveCall;
use super::miss::{self, Miss};
use super::recording::{Place, RecordedCall, Recording, Reply, canonical};
use super::trace::Identity;
use super::trace::timeline::millis;
use crate::error::Result;
use crate::fingerprint::Fingerprint;
use crate::record::{CallOrigin, Stage};
use crate::score::Unknown;

pub(super) enum Found<T> {
    Replayed(T),
    Live(LiveCall),
}

/// Turns a recorded reply into what the caller needs, or says why it cannot be used.
pub(super) type Decode<'a, T> = &'a dyn Fn(&Recording) -> std::result::Result<T, String>;

impl Caller {
    /// Replays the recording of `request`, or lets the call be made if the run is live.
    /// `provider` tells apart those who answer, so that one's replies do not vouch for another.
    pub(super) fn look_up<T>(
        &self,
        request: Value,
        origin: CallOrigin,
        provider: &str,
        decode: Decode<'_, T>,
    ) -> std::result::Result<Found<T>, Unknown> {
        if self.trace().is_over() || self.trace().is_overdue() {
            return Err(Unknown::new("the attempt is over, or has run out of time"));
        }
        let _harness_at_work = self.trace().pause();
        let placed = self.place(request, origin, Fingerprint::of(provider));
        let failed = |error| self.unresolved(self.calls().fail(error));
        let (mut miss, mut timed_out) = (None, None);
        if let Some((key, recording)) = self.find(&placed).map_err(failed)? {
            match self.decoded(&recording, decode) {
                Ok(Some(value)) => {
                    self.note(key, &placed, &recording);
                    return Ok(Found::Replayed(value));
                }
                // A timeout is not the model's answer, so every live run gives it another chance.
                Ok(None) if self.calls().live && !self.was_blamed(key).map_err(failed)? => {
                    timed_out = Some((key, recording));
                }
                Ok(None) => {
                    self.note(key, &placed, &recording);
                    return Err(Unknown::new("this call timed out when it was recorded"));
                }
                Err(unusable) => miss = Some(unusable),
            }
        }
        if self.calls().live {
            return Ok(Found::Live(LiveCall::open(self, placed, timed_out)));
        }
        let is_first = !std::mem::replace(&mut self.state().has_missed, true);
        let miss = match miss {
            Some(unusable) => unusable,
            None if is_first => miss::explain(self, &placed).map_err(failed)?,
            None => Miss::new("no recording of this call"),
        };
        Err(self.unresolved_for(Some(miss.cause), miss.reason))
    }

    fn was_blamed(&self, key: Fingerprint) -> Result<bool> {
        self.calls().timeouts.was_blamed(&self.identity().case, key)
    }

    /// The reply as it came, or `None` if the recording is of a timeout.
    fn decoded<T>(
        &self,
        recording: &Recording,
        decode: Decode<'_, T>,
    ) -> std::result::Result<Option<T>, Miss> {
        let decode = |recording: &Recording| match recording.reply.with_todays(&self.paths()) {
            Cow::Borrowed(_) => decode(recording),
            Cow::Owned(reply) => decode(&Recording { reply, ..recording.clone() }),
        };
        let is_cleared = |redaction| self.calls().secrets.has_cleared(redaction);
        let decoded = match (&recording.reply, self.trace().timeout()) {
            (Reply::Timeout { limit_ms, .. }, limit) if millis(limit) <= *limit_ms => {
                return Ok(None);
            }
            (Reply::Timeout { limit_ms, .. }, limit) => {
                let then = Duration::from_millis(*limit_ms);
                Err(format!("it timed out at {then:?}, and the limit is now {limit:?}"))
            }
            _ if recording.redactions.is_empty() => decode(recording),
            _ if self.calls().live && recording.redactions.iter().any(is_cleared) => {
                Err("it hides what is no secret".to_owned())
            }
            _ if self.calls().restores_nothing => {
                return Err(Miss::secret(&recording.redactions[0]));
            }
            _ => {
                let restored = recording.restored(&mut self.state().secrets);
                decode(&restored.map_err(Miss::changed_secret)?)
            }
        };
        let unusable =
            |why| Miss::new(format_args!("the recording of this call is of no use: {why}"));
        decoded.map(Some).map_err(unusable)
    }

    fn place(
        &self,
        mut request: Value,
        origin: CallOrigin,
        provider: Fingerprint,
    ) -> PlacedRequest {
        // A pinned value is the same for the system and for the scorer.
        let stage = if origin.is_model() { self.stage() } else { Stage::System };
        let mut state = self.state();
        let is_followed = origin.is_model() && stage == Stage::System && !self.is_fixture();
        let asked = is_followed.then(|| state.journal.follow(&request)).flatten();
        state.paths.hide_in_request(&mut request);
        state.secrets.take_fields(&mut request);
        state.secrets.redact_request(&mut request);
        self.calls().masks.apply(&mut request);
        let fingerprint = canonical(&mut request);
        let mut place = Place { attempt: self.identity().index, stage, occurrence: 0 };
        let series = place.key(fingerprint);
        place.occurrence = state.first_free.get(&series).copied().unwrap_or(0);
        while !state.taken.insert(place.key(fingerprint)) {
            place.occurrence += 1;
        }
        state.first_free.insert(series, place.occurrence + 1);
        state.journal.expect(place.key(fingerprint), asked);
        PlacedRequest {
            request,
            fingerprint,
            provider,
            origin,
            place,
            key: place.key(fingerprint),
            series,
        }
    }

    fn find(&self, placed: &PlacedRequest) -> Result<Option<(Fingerprint, Recording)>> {
        let read = |key| {
            if self.state().ask_again.contains(&key) {
                return Ok(None);
            }
            Ok(self.take_recording(key)?.map(|recording| (key, recording)))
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

    /// A recording answers one call, so it is handed over and not kept.
    fn take_recording(&self, key: Fingerprint) -> Result<Option<Recording>> {
        let recordings = &mut self.state().recordings;
        if recordings.is_none() {
            let read = self.calls().store.replies(self.identity())?;
            if let Some(conflict) = read.conflict() {
                let _ = self.calls().conflict.set(conflict);
            }
            *recordings = Some(read.into_latest());
        }
        Ok(recordings.as_mut().and_then(|recordings| recordings.remove(&key)))
    }

    /// Finds a recording from before a mask was added, which need not be paid for again.
    fn remasked(&self, key: Fingerprint) -> Result<Option<Fingerprint>> {
        let mut state = self.state();
        if state.remasked.is_none() {
            let mut keys = HashMap::new();
            let Identity { case, moved_from, index } = self.identity();
            let recordings = self.calls().store.case(case, moved_from.as_deref())?;
            for RecordedCall { request, recording } in recordings.calls(*index) {
                let Some(mut request) = request else { continue };
                self.calls().masks.apply(&mut request);
                keys.entry(recording.place.key(canonical(&mut request))).or_insert(recording.key());
            }
            state.remasked = Some(keys);
        }
        Ok(state.remasked.as_ref().and_then(|keys| keys.get(&key).copied()))
    }
}
