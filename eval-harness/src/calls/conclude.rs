//! The end of an attempt: closing its endpoints, scrubbing what it leaves, and asking again.

use std::sync::Arc;

use serde_json::value::RawValue;

use super::caller::Caller;
use super::secrets;
use super::trace::Traced;
use crate::record::Stage;
use crate::score::{Outcome, Score};

impl Caller {
    /// Ends the attempt, as `Trace::end` does, and makes its trace and `score` fit to keep.
    pub(crate) fn end(&self, score: Option<&mut Score>) -> Option<Traced> {
        let mut traced = self.trace().end()?;
        self.conclude(&mut traced, score);
        Some(traced)
    }

    fn conclude(&self, traced: &mut Traced, score: Option<&mut Score>) {
        let strays = &self.calls().strays;
        if strays.count() != self.state().strays_before {
            traced.overruled.get_or_insert_with(|| Score::unknown(strays.reason()));
        }
        #[cfg(feature = "endpoint")]
        self.close_endpoints(traced.overruled.is_some());
        if !self.has_called() && !secrets::any_in_environment() {
            return;
        }
        self.scrub(&mut traced.log);
        if let Some(output) = &mut traced.output {
            let mut json = output.get().to_owned();
            self.scrub(&mut json);
            if json != output.get() {
                // Only a secret that is a bare number could leave this unreadable.
                *output = RawValue::from_string(json).unwrap_or_default();
            }
        }
        for score in score.into_iter().chain(&mut traced.overruled) {
            // The scorer's copy of an output is kept only where the system gave none.
            score.output.take_if(|_| traced.output.is_some());
            let parts = score.parts.iter_mut().map(|part| &mut part.reason);
            let texts = parts.chain([&mut score.reason]).chain(&mut score.output);
            texts.chain(&mut score.expected).for_each(|text| self.scrub(text));
            for pair in &mut score.labels {
                pair.predicted.iter_mut().chain([&mut pair.expected]).for_each(|it| self.scrub(it));
            }
        }
    }

    /// Under `--live`, the attempt to run in place of this one if that ended `unknown` on nothing
    /// but old replies. It asks anew for the scorer's replies, or if there are none, the system's.
    pub(crate) fn asking_again(&self, traced: &Traced, outcome: Outcome) -> Option<Self> {
        let is_ours = traced.overruled.is_some();
        if outcome != Outcome::Unknown || is_ours || !self.calls().live {
            return None;
        }
        if !self.state().ask_again.is_empty() {
            return None;
        }
        let calls = || traced.calls.iter().filter(|call| call.origin.is_model());
        let by_scorer = calls().any(|call| call.stage == Stage::Scorer);
        let suspects = || calls().filter(|call| !by_scorer || call.stage == Stage::Scorer);
        if suspects().next().is_none() || suspects().any(|call| !call.replayed) {
            return None;
        }
        let context = Arc::clone(self.context());
        let again = Self::new(self.identity().clone(), self.trace().timeout(), context);
        again.state().ask_again = suspects().map(|call| call.key).collect();
        Some(again)
    }
}
