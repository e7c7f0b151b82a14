//! The attempts that no case asks for by itself: those of the suite's test, and top-ups.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use super::run::{Running, Started};
use super::source::Left;
use crate::calls::Store;
use crate::error::Result;
use crate::gate::Wanted;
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
        let ending = perform_further(self.work(&started), &top_ups.attempts, true, in_flight)?;
        // The record keeps its ending: the run's own results are whole, and can still be accepted.
        let calls = &started.context().calls;
        self.run.ending = match (ending, calls.stopped()) {
            (Ending::Finished, Some(why)) => Ending::Stopped(why),
            (ending, _) => ending,
        };
        calls.check()
    }

    /// Only for a run that is accepted. Until then the replies are needed: to go on without paying
    /// twice, to read a critical case's failure, and perhaps by the baseline as it is.
    pub(super) fn forget_top_ups(&self, store: &Store) -> Result<()> {
        for position in self.run.running() {
            let results = self.run.results[position].iter();
            let recorded = results.filter(|(_, it)| it.is_top_up && it.replies().is_some());
            let attempts: Vec<_> = recorded.map(|(index, _)| index).collect();
            if !attempts.is_empty() {
                store.forget_attempts(&self.run.cases[position].name, &attempts)?;
            }
        }
        Ok(())
    }
}
