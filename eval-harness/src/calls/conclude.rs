//! The end of an attempt: closing its endpoints, scrubbing what it leaves, and asking again.

use std::sync::Arc;

use serde_json::value::RawValue;

use super::caller::Caller;
use super::open_files;
use super::trace::Traced;
use crate::record::{Cause, Stage};
use crate::score::{Outcome, Score};

/// An attempt that meets a stray request in this many more goes is most likely their sender.
const MOST_RESTARTS: u32 = 2;

impl Caller {
    /// Ends the attempt, as `Trace::end` does, and makes its trace and `score` fit to keep.
    pub(crate) fn end(&self, score: Option<&mut Score>) -> Option<Traced> {
        let mut traced = self.trace().end()?;
        #[cfg(feature = "endpoint")]
        self.close_endpoints(traced.overruled.is_some());
        self.doubt(&mut traced, score.as_deref());
        traced.missed = self.state().missed.take();
        traced.unused_recordings = self.state().recordings.as_ref().map_or(0, |left| left.len());
        self.keep_trajectory(&mut traced);
        traced.has_called = self.has_called();
        if traced.has_called || !self.state().secrets.is_empty() || !self.paths().is_empty() {
            self.scrub_all(&mut traced, score);
        }
        Some(traced)
    }

    /// Overrules an attempt whose outcome may be the harness's doing, and not the system's.
    fn doubt(&self, traced: &mut Traced, score: Option<&Score>) {
        let error = score.filter(|score| {
            score.outcome != Outcome::Pass && score.output.is_none() && traced.output.is_none()
        });
        if self.has_called() && open_files::are_short() {
            open_files::note_shortage();
        }
        let (state, strays) = (self.state(), &self.calls().strays);
        let (cause, reason) = if open_files::shortages() != state.shortages_before
            || error.is_some_and(|error| open_files::is_shortage(&error.reason))
        {
            (Some(Cause::OutOfFiles), open_files::REASON.to_owned())
        } else if traced.overruled.is_some() {
            return;
        } else if strays.count() != state.strays_before {
            (Some(Cause::StrayRequest), strays.reason())
        } else if let Some(failure) = score.filter(|score| score.outcome == Outcome::Fail)
            && state.endpoints.iter().any(|endpoint| !endpoint.is_redirect())
            && state.first_free.is_empty()
            && let Some(proxy) = proxy_for_loopback()
        {
            let way_out = format!(
                "no request reached the endpoint, and {proxy} is set: add 127.0.0.1 to NO_PROXY"
            );
            (None, format!("{}\n{way_out}", failure.reason))
        } else {
            return;
        };
        (traced.cause, traced.overruled) = (cause, Some(Score::unknown(reason)));
        // The doubt is about the output, so scoring that again cannot settle it.
        traced.scorable = false;
    }

    fn scrub_all(&self, traced: &mut Traced, score: Option<&mut Score>) {
        self.scrub(&mut traced.log);
        traced.judgements.iter_mut().for_each(|judgement| self.scrub(&mut judgement.material));
        if let Some(output) = &mut traced.output {
            let mut json = output.get().to_owned();
            self.name_upstreams(&mut json);
            traced.redactions = self.state().secrets.seal(&mut json, self.salt(), false);
            if json != output.get() {
                *output = RawValue::from_string(json).unwrap_or_default();
            }
        }
        for score in score.into_iter().chain(&mut traced.overruled) {
            // The scorer's copy of an output is kept only where the system gave none.
            score.output.take_if(|_| traced.output.is_some());
            score.texts_mut().into_iter().for_each(|text| self.scrub(text));
        }
    }

    /// The attempt to run in place of this one, if another go may give it a verdict.
    ///
    /// A stray request is seldom the attempt's own, and then the next go meets none. And under
    /// `--live`, an attempt that ended `unknown` on nothing but old replies asks anew for the
    /// scorer's, or if there are none, the system's. So it does for a simulated user's unusable reply.
    pub(crate) fn asking_again(&self, traced: &Traced, outcome: Outcome) -> Option<Self> {
        let (restarts, has_asked_again) = {
            let state = self.state();
            (state.restarts, !state.ask_again.is_empty())
        };
        if traced.cause == Some(Cause::StrayRequest) && restarts < MOST_RESTARTS {
            let again = self.begun_again();
            again.state().restarts = restarts + 1;
            return Some(again);
        }
        let by_user = traced.cause == Some(Cause::SimulatedUser);
        let by_reply = outcome == Outcome::Unknown && traced.overruled.is_none();
        if !(by_user || by_reply) || !self.calls().live || has_asked_again {
            return None;
        }
        let calls = || traced.calls.iter().filter(|call| call.origin.is_model());
        let by_scorer = calls().any(|call| call.stage == Stage::Scorer);
        let last_aside = calls().rfind(|call| call.stage == Stage::Aside).map(|call| call.key);
        let suspects = || {
            calls().filter(|call| match by_user {
                true => Some(call.key) == last_aside,
                false => !by_scorer || call.stage == Stage::Scorer,
            })
        };
        if suspects().next().is_none() || suspects().any(|call| !call.replayed) {
            return None;
        }
        let again = self.begun_again();
        again.state().ask_again = suspects().map(|call| call.key).collect();
        again.state().restarts = restarts;
        Some(again)
    }

    fn begun_again(&self) -> Self {
        Self::new(self.identity().clone(), self.trace().timeout(), Arc::clone(self.context()))
    }
}

/// The variable that would send a client's requests for the endpoint to a proxy, if one would.
fn proxy_for_loopback() -> Option<&'static str> {
    let value = |name: &str| {
        let spellings = [name.to_owned(), name.to_ascii_lowercase()];
        spellings.iter().filter_map(|name| std::env::var(name).ok()).collect::<String>()
    };
    let exempt = value("NO_PROXY");
    let proxy = ["HTTP_PROXY", "ALL_PROXY"].into_iter().find(|name| !value(name).is_empty());
    proxy.filter(|_| !exempt.contains("127.0.0.") && !exempt.starts_with('*'))
}
