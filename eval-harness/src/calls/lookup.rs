//! The calls of one attempt: naming each, and finding its recording.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde_json::Value;
use serde_json::value::RawValue;

use super::live::Flight;
use super::miss;
use crate::calls::Calls;
use crate::calls::mask::edit_strings;
use crate::calls::recording::{Place, Recording, Reply, canonical};
use crate::calls::secrets::Secrets;
use crate::calls::timeline::{Timeline, millis};
use crate::error::Result;
use crate::fingerprint::Fingerprint;
use crate::run::Attempt;
use crate::score::{Score, Unknown};
use crate::text;
use crate::trace::{Call, CallOrigin, Stage};

/// How much of a request and of a reply the reports show.
pub(crate) const SHOWN: usize = 2_000;

#[derive(Default)]
pub(crate) struct CallState {
    /// The keys of the calls that were answered or are open.
    pub(crate) taken: BTreeSet<Fingerprint>,
    /// For each request and stage, an occurrence below which all are taken.
    pub(crate) first_free: BTreeMap<Fingerprint, u32>,
    /// Recordings to pass over, since the attempt ended `unknown` on them.
    pub(crate) ask_again: BTreeSet<Fingerprint>,
    /// The keys of this attempt's recordings, by what they would be with today's masks.
    remasked: Option<BTreeMap<Fingerprint, Fingerprint>>,
    pub(crate) secrets: Secrets,
    pub(crate) timeline: Timeline,
    pub(crate) pinned: BTreeMap<String, Arc<OnceLock<Option<Box<RawValue>>>>>,
    #[cfg(feature = "endpoint")]
    pub(crate) endpoints: Vec<super::endpoint::Opened>,
    has_missed: bool,
}

/// A request in canonical form, with its place among the attempt's calls.
pub(crate) struct Asked {
    pub(crate) request: Value,
    pub(crate) origin: CallOrigin,
    pub(crate) place: Place,
    pub(crate) key: Fingerprint,
    /// The key of this request's first occurrence.
    pub(crate) series: Fingerprint,
}

pub(crate) enum Found<T> {
    Replayed(T),
    Live(Flight),
}

/// Turns a recorded reply into what the caller needs, or says why it cannot be used.
pub(crate) type Decode<'a, T> = &'a dyn Fn(&Reply) -> std::result::Result<T, String>;

impl Attempt {
    pub(crate) fn calls(&self) -> &Calls {
        &self.context().calls
    }

    /// Makes the attempt `unknown`, whatever the application does with the error.
    pub(crate) fn unresolved(&self, reason: impl std::fmt::Display) -> Unknown {
        let unknown = Unknown::new(reason);
        self.trace().overrule(Score::unknown(&unknown.0));
        unknown
    }

    /// Replays the recording of `request`, or lets the call be made if the run is live.
    pub(crate) fn look_up<T>(
        &self,
        request: Value,
        origin: CallOrigin,
        decode: Decode<'_, T>,
    ) -> std::result::Result<Found<T>, Unknown> {
        if self.trace().is_over() || self.trace().is_overdue() {
            return Err(Unknown::new("the attempt is over, or has run out of time"));
        }
        let (now, asked) = (self.trace().elapsed(), self.ask(request, origin));
        let damaged = |error| self.unresolved(self.calls().fail(error));
        let mut unusable = None;
        if let Some((key, recording)) = self.find(&asked).map_err(damaged)? {
            let limit = self.trace().timeout();
            let decoded = match recording.reply {
                Reply::Timeout { limit_ms } if millis(limit) <= limit_ms => {
                    self.note(key, &asked, &recording, true);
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
                    let start = self.call_state().timeline.replay(key, &recording.overlap, now);
                    self.note(key, &asked, &recording, true);
                    let latency = Duration::from_millis(recording.latency_ms);
                    self.trace().advance_to(start.saturating_add(latency));
                    return Ok(Found::Replayed(value));
                }
                Err(why) => unusable = Some(why),
            }
        }
        if self.calls().live {
            return Ok(Found::Live(Flight::open(self, asked, now)));
        }
        let is_first = !std::mem::replace(&mut self.call_state().has_missed, true);
        Err(self.unresolved(match unusable {
            Some(why) => {
                format!("the recording of this call is of no use: {why}\n{}", miss::WAY_OUT)
            }
            None if is_first => miss::explain(self, &asked).map_err(damaged)?,
            None => format!("no recording of this call\n{}", miss::WAY_OUT),
        }))
    }

    fn ask(&self, mut request: Value, origin: CallOrigin) -> Asked {
        // A pinned value is the same for the system and for the scorer.
        let stage = if origin.is_model() { self.trace().stage() } else { Stage::System };
        let mut state = self.call_state();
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
        Asked { request, origin, place, key: place.key(fingerprint), series }
    }

    fn find(&self, asked: &Asked) -> Result<Option<(Fingerprint, Recording)>> {
        let read = |key| {
            if self.call_state().ask_again.contains(&key) {
                return Ok(None);
            }
            let expected = (key == asked.key).then_some((&asked.request, asked.place));
            let recording = self.calls().store.read(self.identity(), key, expected)?;
            Ok(recording.map(|recording| (key, recording)))
        };
        match read(asked.key)? {
            None if !self.calls().masks.is_empty() => {
                self.remasked(asked.key)?.map_or(Ok(None), read)
            }
            found => Ok(found),
        }
    }

    /// Finds a recording from before a mask was added, which need not be paid for again.
    fn remasked(&self, key: Fingerprint) -> Result<Option<Fingerprint>> {
        let mut state = self.call_state();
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

    /// Tells the trace that the attempt rests on the recording `key`.
    pub(crate) fn note(
        &self,
        key: Fingerprint,
        asked: &Asked,
        recording: &Recording,
        replayed: bool,
    ) {
        if recording.truncated {
            self.log("a reply was truncated: the model reached its token limit");
        }
        let request = &asked.request;
        let shown = request.get("body").or_else(|| request.get("key")).unwrap_or(request);
        let answer = Some(&*recording.answer).filter(|answer| !answer.is_empty());
        self.trace().call(Call {
            key,
            reply: recording.reply.fingerprint(),
            stage: self.trace().stage(),
            origin: asked.origin.clone(),
            replayed,
            latency_ms: recording.latency_ms as f64,
            usage: recording.usage.as_ref().map(|bill| self.calls().prices.usage(bill)),
            request_text: text::shorten(&shown.to_string(), SHOWN).into_owned(),
            reply_text: text::shorten(answer.unwrap_or(recording.reply.text()), SHOWN).into_owned(),
        });
    }
}
