//! Replaying a run before it is accepted, so that what CI will replay is known to give its results.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use super::recordings;
use super::setup::Setup;
use crate::error::{Error, Result};
use crate::gate::{Decision, Reason, Refusal};
use crate::record::{Ending, Lines, Replies, Run, Scope, Writer};
use crate::run::{Plan, Recorder, Work, perform};

/// Why the run in `folder` cannot be accepted, if a case that made calls ends otherwise in replay.
pub(super) fn replay(
    setup: &Setup,
    plan: &Arc<Plan>,
    decision: &Decision<'_>,
    folder: &Path,
) -> Result<Option<Refusal>> {
    let Decision { run, gate, .. } = *decision;
    let has_calls = |&case: &usize| run.results[case].iter().any(|(_, it)| it.replies().is_some());
    let cases: Vec<_> = run.running().filter(has_calls).collect();
    if cases.is_empty() {
        return Ok(None);
    }
    let scope = Scope::part(run.scope.selection.clone(), cases);
    let mut replay = Run::new(run.header.clone(), &run.cases, scope);
    let scratch =
        tempfile::tempdir_in(folder).map_err(|cause| Error::io("write", folder, &cause))?;
    let (calls, _) = recordings::calls(setup, &run.header, folder, Replies::Replay)?;
    let recorder = Arc::new(Recorder {
        plan: Arc::clone(plan),
        // CI has none of this machine's secrets to put back into a reply.
        context: setup.context(&run.header.variant, calls.without_restoring()),
        writer: Writer::create(scratch.path(), &run.header, None)?,
        rescore: None,
    });
    let work = Work { run: &mut replay, gate, recorder: Arc::clone(&recorder) };
    // One at a time, or a race that gave one case another's call could happen again.
    let ending = perform(&mut [work], NonZeroUsize::new(1), &mut |_, _| {})?;
    recorder.context.calls.check()?;
    if ending != Ending::Finished {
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
    Ok(None)
}
