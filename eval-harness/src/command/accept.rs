//! `--accept`: the one place that writes the baseline, its outputs and the recordings behind them.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::proof::Proof;
use super::recordings;
use super::request::Accept;
use super::setup::Setup;
use crate::calls::{InUse, Store};
use crate::error::{Error, Result};
use crate::files::{self, Transaction};
use crate::gate::{Accepted, Baseline, Decision, Gate, Refusal};
use crate::record::{Lines, Outputs, Run};
use crate::run::{Plan, is_interrupted};

/// Two branches that add neighbouring lines then merge with both, and a line that both changed
/// stays twice, which `--accept` settles.
const GIT_ATTRIBUTES: &str = "baseline.json merge=union\noutputs.jsonl merge=union\n";

/// Makes `run`, whose record is in `folder`, the baseline of `gate`, unless that is refused. `None`
/// if the run has nothing to say.
pub(super) fn accept(
    setup: &Setup,
    request: &Accept,
    plan: &Arc<Plan>,
    gate: &mut Gate,
    run: &Run,
    folder: Option<&Path>,
) -> Result<Option<Accepted>> {
    let scope = &run.scope;
    let covers_removed = gate.gone().any(|(name, _)| scope.covers_gone(name));
    if run.cases.pin_holds() && scope.cases.is_empty() && !scope.covers_policy() && !covers_removed
    {
        return Ok(None);
    }
    // Another process may have accepted since this one read the baseline.
    *gate = Gate::new(&run.cases, setup.baseline(true)?, &gate.policy);
    let decision = gate.decide(run);
    let baseline = match decision.accept(request.reason.as_ref()) {
        Ok(baseline) => baseline,
        Err(refusal) => return Ok(Some(Accepted::Refused(refusal))),
    };
    if let Some(refusal) = write(setup, plan, &decision, &baseline, folder)? {
        return Ok(Some(Accepted::Refused(refusal)));
    }
    let accepted = decision.into_accepted();
    *gate = gate.after_accepting(baseline);
    Ok(Some(accepted))
}

/// Waits until no other process is accepting, and keeps the others waiting until this one ends.
pub(super) fn take_turn(setup: &Setup) -> Result<()> {
    let path = setup.target.scratch().join("accept.lock");
    let mut has_said = false;
    // An interrupted run is refused, and so needs no turn.
    while setup.accept_lock.get().is_none() && !is_interrupted() {
        if let Some(lock) = files::try_lock(&path, File::try_lock)? {
            let _ = setup.accept_lock.set(lock);
            break;
        }
        if !std::mem::replace(&mut has_said, true) {
            let _ = writeln!(std::io::stderr(), "waiting for another --accept to end");
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    Ok(())
}

/// Writes everything or, with a refusal or an error, nothing.
fn write(
    setup: &Setup,
    plan: &Arc<Plan>,
    decision: &Decision<'_>,
    baseline: &Baseline,
    run_folder: Option<&Path>,
) -> Result<Option<Refusal>> {
    let (run, folder) = (decision.run, setup.baseline_folder());
    let lines = Lines::new(run_folder.unwrap_or(&folder));
    let outputs = next_outputs(decision, baseline, &lines, Outputs::read(&folder)?)?;
    files::remove_drafts(&folder);
    let mut transaction = Transaction::default();
    let fresh = run_folder.and_then(|folder| recordings::fresh(&run.header, folder));
    let in_use = recordings_in_use(decision, &lines)?;
    let _locks = adopt_recordings(setup, run, &in_use, fresh.as_ref(), &mut transaction)?;
    let attributes = folder.join(".gitattributes");
    if !decision.gate.has_baseline && !attributes.exists() {
        transaction.write(&attributes, |out| out.write_all(GIT_ATTRIBUTES.as_bytes()))?;
    }
    transaction.write(&Outputs::path(&folder), |out| baseline.write_outputs(&outputs, out))?;
    transaction.write(&setup.baseline_path(), |out| baseline.write(out))?;
    // Under nextest each process has replayed its own case.
    let is_replayed = run.header.nextest.is_some() && run.scope.cases.len() > 1;
    if let Some(folder) = run_folder.filter(|_| !is_replayed)
        && let Some(refusal) = (Proof { setup, plan, decision, folder }).refusal(&in_use)?
    {
        return Ok(Some(refusal));
    }
    transaction.commit()?;
    discard_fresh(run, &in_use, fresh).map(|()| None)
}

fn next_outputs(
    decision: &Decision<'_>,
    baseline: &Baseline,
    lines: &Lines,
    mut outputs: Outputs,
) -> Result<Outputs> {
    for (name, _) in &decision.removed {
        outputs.remove(name);
    }
    for comparison in &decision.comparisons {
        let name = &comparison.case.name;
        let old_output = outputs.remove(comparison.accepted_name());
        let Some(entry) = baseline.entry(name).filter(|entry| entry.attempts > 0) else { continue };
        let mostly_passes = entry.tally().rate() >= 0.5;
        if let Some(output) = old_output.filter(|_| decision.keeps_output(comparison, entry)) {
            outputs.restore(name, output);
        } else if let Some((_, ended)) =
            comparison.example(|outcome| outcome.is_pass() == mostly_passes)
        {
            outputs.insert(name, &lines.get(ended)?);
        }
    }
    Ok(outputs)
}

fn recordings_in_use(decision: &Decision<'_>, lines: &Lines) -> Result<InUse> {
    let mut in_use = InUse::default();
    for comparison in &decision.comparisons {
        let case = comparison.case;
        if let Some(old) = comparison.moved_from {
            in_use.note_move(old, &case.name);
        }
        if case.ignored().is_some() {
            in_use.keep_whole(&case.name);
        }
        for (_, ended) in comparison.results.iter().filter(|(_, ended)| ended.has_recordings()) {
            lines.get(ended)?.calls.iter().for_each(|call| in_use.add(&case.name, call));
        }
    }
    Ok(in_use)
}

/// Brings all that the run rests on among the committed recordings. The locks that it returns keep
/// live runs from appending to a file that `transaction` is about to replace.
fn adopt_recordings(
    setup: &Setup,
    run: &Run,
    in_use: &InUse,
    fresh: Option<&Store>,
    transaction: &mut Transaction,
) -> Result<Vec<File>> {
    let wait_for = |lock: &File| {
        lock.lock().map_err(|cause| Error::io("lock", &setup.target.scratch(), &cause))
    };
    let (variant, mut locks, mut sources) = (&run.header.variant, Vec::new(), Vec::new());
    if *variant != setup.options.variant {
        let (promoted, lock) =
            (recordings::committed(setup, variant), recordings::lock_file(setup, variant)?);
        promoted.adopt(&[], &in_use.moves_alone(), &|| wait_for(&lock), transaction)?;
        sources.push(promoted);
        locks.push(lock);
    }
    sources.extend(fresh.cloned());
    let committed = recordings::committed(setup, &setup.options.variant);
    let lock = recordings::lock_file(setup, &setup.options.variant)?;
    // What a live run is recording now is paid for, and in no baseline yet.
    if run.scope.is_whole && lock.try_lock().is_ok() {
        committed.adopt_whole(&sources, in_use, transaction)?;
    } else {
        committed.adopt(&sources, in_use, &|| wait_for(&lock), transaction)?;
    }
    locks.push(lock);
    Ok(locks)
}

/// Frees the folder of a fresh run whose recordings are all committed now.
fn discard_fresh(run: &Run, in_use: &InUse, fresh: Option<Store>) -> Result<()> {
    // Under nextest, other processes go on using the run's folder.
    match fresh {
        Some(fresh)
            if run.scope.is_whole || run.header.nextest.is_none() && in_use.covers(&fresh)? =>
        {
            fresh.discard()
        }
        _ => Ok(()),
    }
}
