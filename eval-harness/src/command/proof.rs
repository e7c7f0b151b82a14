//! Replaying a run before it is accepted, so that what CI will replay is known to give its results.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use tempfile::TempDir;

use super::recordings;
use super::setup::Setup;
use crate::calls::{Calls, InUse, Store};
use crate::error::{Error, Result};
use crate::files::Transaction;
use crate::gate::{Decision, Reason, Refusal};
use crate::record::{Ending, Lines, Run, Scope, Writer};
use crate::run::{Plan, Recorder, Work, perform};

/// A run that is about to be accepted, whose record is in `folder`.
pub(super) struct Proof<'a> {
    pub(super) setup: &'a Setup,
    pub(super) plan: &'a Arc<Plan>,
    pub(super) decision: &'a Decision<'a>,
    pub(super) folder: &'a Path,
}

impl Proof<'_> {
    /// Why the run cannot be accepted, if it cannot.
    pub(super) fn refusal(&self, in_use: &InUse) -> Result<Option<Refusal>> {
        let Decision { run, gate, .. } = *self.decision;
        let has_calls =
            |&case: &usize| run.results[case].iter().any(|(_, it)| it.replies().is_some());
        let cases: Vec<_> = run.running().filter(has_calls).collect();
        if cases.is_empty() {
            return Ok(None);
        }
        let own = recordings::of_run(self.setup, &run.header, self.folder);
        let (replay, scratch) = self.replay(cases, own.clone())?;
        if replay.ending != Ending::Finished {
            return Ok(Some(Refusal::Because(Reason::Interrupted)));
        }
        for case in replay.running() {
            for index in 0..run.cases[case].attempts() {
                let both = run.results[case].get(index).zip(replay.results[case].get(index));
                if let Some((then, now)) = both
                    && let Some(difference) = gate.replay_differs(then, now)
                {
                    let line = Lines::new(scratch.path()).get(now)?;
                    let replayed = format!("{difference}\n{}", line.reason);
                    return Ok(Some(Refusal::DoesNotReplay { case: line.case, replayed }));
                }
            }
        }
        if !run.scope.is_whole {
            self.check_other_cases(own, in_use)?;
        }
        Ok(None)
    }

    /// The recordings of the cases that are left out may rest on a fixture's old replies.
    fn check_other_cases(&self, own: Store, in_use: &InUse) -> Result<()> {
        let Decision { run, gate, .. } = *self.decision;
        let committed = recordings::committed(self.setup, &self.setup.options.variant);
        let sources = [own];
        let Some(fixture) = committed.replaced_fixture(&sources, in_use)? else { return Ok(()) };
        // The recordings as accepting would leave them.
        let (scratch, mut transaction) = (self.scratch()?, Transaction::default());
        let after = Store::under(scratch.path(), "after");
        after.copy_from(&committed, false)?;
        after.adopt(&sources, in_use, &|| Ok(()), &mut transaction)?;
        transaction.commit()?;

        let is_left_out = |case: &usize| {
            run.scope.cases.binary_search(case).is_err()
                && gate.entry(*case).is_some_and(|(_, entry)| entry.calls)
        };
        let (replay, _) = self.replay((0..run.cases.len()).filter(is_left_out).collect(), after)?;
        let is_lost = |&case: &usize| replay.results[case].outcome(0).is_unresolved();
        let Some(lost) = replay.running().find(is_lost) else { return Ok(()) };
        Err(Error::new(format_args!(
            "cannot accept a part of this run: with its new replies for `{fixture}`, `{}` no longer replays",
            run.cases[lost].name
        ))
        .help("accept a run of all the cases, with cargo test")
        .help("or delete the fixture's recording, and run with --live --accept"))
    }

    fn scratch(&self) -> Result<TempDir> {
        tempfile::tempdir_in(self.folder).map_err(|cause| Error::io("write", self.folder, &cause))
    }

    /// The results of `cases` on the recordings in `store`, and the folder of their record.
    fn replay(&self, cases: Vec<usize>, store: Store) -> Result<(Run, TempDir)> {
        let Self { setup, decision: Decision { run, gate, .. }, .. } = *self;
        let scope = Scope::part(run.scope.selection.clone(), cases);
        let mut replay = Run::new(run.header.clone(), &run.cases, scope);
        let scratch = self.scratch()?;
        let calls = Calls::new(&setup.suite.calls, store, None)?;
        let recorder = Arc::new(Recorder {
            plan: Arc::clone(self.plan),
            // CI has none of this machine's secrets to put back into a reply.
            context: setup.context(&run.header.variant, calls.without_restoring()),
            writer: Writer::create(scratch.path(), &run.header, None)?,
            rescore: None,
        });
        let work = Work { run: &mut replay, gate, recorder: Arc::clone(&recorder) };
        // One at a time, or a race that gave one case another's call could happen again.
        replay.ending = perform(&mut [work], NonZeroUsize::new(1), &mut |_, _| {})?;
        recorder.context.calls.check()?;
        Ok((replay, scratch))
    }
}
