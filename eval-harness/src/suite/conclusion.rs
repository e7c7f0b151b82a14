//! The end of a run: accepting if asked, deciding, and reporting.

use std::sync::Arc;

use super::Decision;
use super::console::TestLine;
use super::execution::{Execution, test_line};
use super::session::Session;
use super::source::OpenRecord;
use crate::error::Result;
use crate::execute::is_interrupted;
use crate::files;
use crate::gate::{Acceptance, Gate, Reason, Run};
use crate::record::{Ending, Lines};
use crate::report::{self, Accepted, Evidence, Invocation, Rescored, Sources, Summary};

/// A run with the gate's decision on it.
pub(super) struct Decided {
    pub(super) run: Run,
    pub(super) gate: Gate,
    pub(super) accepted: Option<Accepted>,
}

impl Session {
    pub(super) fn conclude(&self, execution: Execution, record: &OpenRecord) -> Result<Decision> {
        let Execution { run, console, printed, rescored } = execution;
        let decided = self.decide(run, record)?;
        let result = self.report(&decided, record, rescored, true)?;
        if let Some(folder) = &record.folder {
            let Decided { run, gate, .. } = &decided;
            let is_complete = run.ending == Ending::Finished && !gate.has(Reason::Unresolved);
            if is_complete && run.scope.selection.shard.is_none() {
                folder.release();
            }
        }
        let decision = self.close(console, &decided.run, printed, &decided.gate, &result);
        // Freeing a million cases one by one takes longer than exiting does.
        std::mem::forget(decided);
        Ok(decision)
    }

    /// Prints the test lines that are left, then `gate`'s line and `result`.
    pub(super) fn close(
        &self,
        mut console: super::console::Console,
        run: &Run,
        printed: usize,
        gate: &Gate,
        result: &str,
    ) -> Decision {
        let line =
            |comparison| test_line(&run.comparer, &run.scope, comparison, &self.suite.policy);
        console.print(run.comparisons[printed..].iter().filter_map(line).collect());
        let line = if gate.passes() {
            TestLine::Ok
        } else {
            TestLine::Failed(report::reasons(&gate.reasons))
        };
        console.finish(line, result);
        Decision::pass_if(gate.passes())
    }

    pub(super) fn decide(&self, mut run: Run, record: &OpenRecord) -> Result<Decided> {
        let policy = &self.suite.policy;
        let has_any = !run.scope.cases.is_empty()
            || run.scope.covers_policy()
            || run.removed().next().is_some();
        let accepting = self.flags.accept && (has_any || !run.pin_holds());
        let folder = self.baseline_folder();
        // Another process may have accepted since this one read the baseline.
        let lock = accepting && run.pin_holds();
        let _lock =
            lock.then(|| files::lock(&self.target.scratch().join("accept.lock"))).transpose()?;
        if lock
            && let Some(baseline) = self.baseline_reader()()?
            && (baseline != run.comparer.baseline || !run.comparer.has_baseline)
        {
            let comparer = self.comparer(Arc::clone(&run.comparer.plan), Some(baseline));
            run = run.against(comparer);
        }
        if is_interrupted() {
            run.ending = Ending::Interrupted;
        }
        let mut gate = Gate::decide(&run, policy).resting_on(self.standings(&run)?);
        if !accepting {
            return Ok(Decided { run, gate, accepted: None });
        }

        match Acceptance::new(&run, &gate, self.flags.reason.as_ref()) {
            Err(refusal) => {
                gate.block(Reason::NotAccepted);
                Ok(Decided { run, gate, accepted: Some(Accepted::Refused(refusal)) })
            }
            Ok(acceptance) => {
                let lines = Lines::new(record.folder.as_ref().map_or(&folder, |run| &run.path));
                let adopt = || self.adopt_recordings(&run, record, &lines);
                let (baseline, adopted) = acceptance.write(policy, &lines, &folder, adopt)?;
                self.prune_recordings(&run, adopted)?;
                gate.reasons.retain(|&reason, _| {
                    reason.is_settled_by_accepting() && reason != Reason::NoBaseline
                });
                let comparer = self.comparer(Arc::clone(&run.comparer.plan), Some(baseline));
                let run = run.against(comparer);
                let accepted = Some(Accepted::Written(gate.reasons));
                let against_new = Gate::decide(&run, policy).resting_on(gate.judges);
                Ok(Decided {
                    // "Before" stays what it was before, and not these same results.
                    gate: Gate { figures: gate.figures, ..against_new },
                    run,
                    accepted,
                })
            }
        }
    }

    /// Returns the result for the terminal and, if `in_full`, writes the reports.
    pub(super) fn report(
        &self,
        decided: &Decided,
        record: &OpenRecord,
        rescored: Option<Vec<Rescored>>,
        in_full: bool,
    ) -> Result<String> {
        let header = &record.header;
        let mut sources = if in_full { self.sources().clone() } else { Sources::default() };
        if let Some(stored) = &record.stored {
            sources.checkout.clone_from(&stored.checkout);
        }
        if in_full && matches!(decided.accepted, Some(Accepted::Written(_))) {
            sources.rehash_baseline(&self.target, &self.baseline_path());
        }
        let evidence = Evidence {
            suite: header.suite.clone(),
            variant: header.variant.clone(),
            against: self.against().clone(),
            case_set: header.cases,
            sources,
            labels: header.labels.clone(),
            policy: self.suite.policy.settings(),
            replies: header.replies,
        };
        let folder = record.folder.as_ref().map(|folder| folder.path.as_path());
        let invocation = Invocation {
            target: &self.target,
            flags: &self.flags,
            folder,
            under_nextest: self.is_under_nextest(),
        };
        let baseline_folder = self.baseline_folder();
        let mut summary = Summary::new(
            &decided.run,
            &decided.gate,
            &self.suite.policy,
            &invocation,
            evidence,
            &baseline_folder,
        );
        (summary.accepted, summary.rescored) = (decided.accepted.clone(), rescored);
        if let Some(folder) = folder.filter(|_| in_full) {
            report::write(&summary, folder)?;
        }
        report::terminal(&summary)
    }
}
