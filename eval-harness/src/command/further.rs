//! The attempts that no case asks for by itself: those of the suite's test, and top-ups.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use super::recordings;
use super::run::{Running, Started};
use super::source::Left;
use crate::error::Result;
use crate::gate::{TopUps, Wanted};
use crate::record::{Ending, Replies, Writer};
use crate::report;
use crate::run::perform_further;

impl Running<'_> {
    /// Makes attempts for as long as the suite's test asks for them and they get a verdict.
    pub(super) fn test_the_suite(&mut self, started: &Started) -> Result<Ending> {
        let in_flight = self.setup.options.in_flight;
        loop {
            let wanted = self.gate.further_attempts(&self.run);
            if wanted.is_empty() {
                return Ok(Ending::Finished);
            }
            let ending = perform_further(self.work(started), &wanted, false, in_flight)?;
            let is_unresolved =
                |&(case, index): &Wanted| self.run.results[case].outcome(index).is_unresolved();
            if ending != Ending::Finished || wanted.iter().any(is_unresolved) {
                return Ok(ending);
            }
        }
    }

    /// Deepens the entries that accepting is about to write, unless it is refused anyway.
    pub(super) fn top_up(&mut self, folder: &Path, has_reason: bool) -> Result<()> {
        if self.run.cases.iter().all(|case| case.depth() == case.attempts()) {
            return Ok(());
        }
        let decision = self.gate.decide(&self.run);
        let top_ups = decision.top_ups(has_reason);
        let lacks_live = top_ups.calls_a_model && self.setup.options.replies == Replies::Replay;
        if top_ups.attempts.is_empty() || lacks_live || decision.refusal(has_reason).is_some() {
            return Ok(());
        }
        let _ = writeln!(std::io::stderr(), "making {}", report::top_ups(&top_ups));

        let started = self.start(Left { writer: Writer::share(folder)?, rescore: None }, None)?;
        // A review accepts many times, within one cap on cost.
        self.context = Some(Arc::clone(started.context()));
        let in_flight = self.setup.options.in_flight;
        let ending = perform_further(self.work(&started), &top_ups.attempts, true, in_flight);
        self.forget_recordings(&top_ups, folder)?;
        // The record keeps its ending: the run's own results are whole, and can still be accepted.
        let calls = &started.context().calls;
        self.run.ending = match (ending?, calls.stopped()) {
            (Ending::Finished, Some(why)) => Ending::Stopped(why),
            (ending, _) => ending,
        };
        calls.check()
    }

    /// The failure of a critical case keeps its recordings, so that it can be read and replayed.
    fn forget_recordings(&self, top_ups: &TopUps, folder: &Path) -> Result<()> {
        let mut by_case = BTreeMap::<_, BTreeSet<_>>::new();
        for &(position, index) in top_ups.attempts.iter().filter(|_| top_ups.calls_a_model) {
            let case = &self.run.cases[position];
            if !(case.is_critical() && self.run.results[position].outcome(index).is_unsuccessful())
            {
                by_case.entry(&case.name).or_default().insert(index);
            }
        }
        let header = &self.run.header;
        let store = recordings::fresh(header, folder)
            .unwrap_or_else(|| recordings::committed(self.setup, &header.variant));
        by_case.iter().try_for_each(|(case, attempts)| store.forget_attempts(case, attempts))
    }
}
