//! Where a run's results come from. Each source gives a [`Run`], and the work that is left on it.

use std::fmt::Display;
use std::path::Path;

use super::recordings;
use super::request::{Source, StoredRun};
use super::setup::Setup;
use crate::error::{Error, Result};
use crate::files::is_same_folder;
use crate::fingerprint::Fingerprint;
use crate::record::{
    Build, Cases, Ending, Event, FILE_NAME, Header, Lines, Replies, Results, Run, RunFolder, Runs,
    Selection, Stored, Strictness, Writer,
};
use crate::report;
use std::sync::Arc;

pub(super) struct Opened {
    pub(super) run: Run,
    /// `None` if nothing is to run and nobody asked for files.
    pub(super) folder: Option<RunFolder>,
    pub(super) left: Option<Left>,
}

/// Attempts to make, or outputs to score again.
pub(super) struct Left {
    pub(super) writer: Writer,
    pub(super) rescore: Option<Lines>,
}

pub(super) fn open(
    setup: &Setup,
    source: &Source,
    cases: &Arc<Cases>,
    is_accepting: bool,
) -> Result<Opened> {
    let opened = match source {
        Source::New => begin(setup, cases),
        Source::Resume(run) => resume(setup, cases, run, is_accepting),
        Source::Stored(runs) => {
            stored(setup, cases, runs, Strictness::InputAndGrading, is_accepting)
        }
        Source::Rescore(run) => {
            stored(setup, cases, std::slice::from_ref(run), Strictness::InputOnly, is_accepting)
        }
    }?;
    if let Some(folder) = &opened.folder {
        report::clear(&folder.path);
        Runs::of(&setup.target, &opened.run.header.variant).set_last(&folder.path)?;
    }
    Ok(opened)
}

/// The folder for a new record.
pub(super) fn new_folder(setup: &Setup) -> Result<RunFolder> {
    let folder = RunFolder::take(&setup.out)?;
    check_owner(setup, &folder.path)?;
    recordings::set_fresh_run_aside(setup, &folder.path)?;
    Ok(folder)
}

/// Fails if another suite's results are in `folder`.
pub(super) fn check_owner(setup: &Setup, folder: &Path) -> Result<()> {
    match Stored::open(folder) {
        Ok(other) if other.header.suite != setup.target.suite_name() => {
            Err(refusal(&other, format_args!("it holds a run of {}", other.header.suite))
                .help("give each suite its own --out"))
        }
        _ => Ok(()),
    }
}

fn begin(setup: &Setup, cases: &Arc<Cases>) -> Result<Opened> {
    let scope = setup.options.selection.clone().apply(cases)?;
    // `cargo test some_unit_test` comes by here too, and must not become the last run.
    let is_idle =
        scope.cases.is_empty() && scope.selection.shard.is_none() && setup.options.out.is_none();
    let run = Run::new(setup.header(cases)?, cases, scope);
    if is_idle {
        return Ok(Opened { run, folder: None, left: None });
    }
    start(setup, new_folder(setup)?, run)
}

/// Starts the record of `run`, in place of any that is in `folder`.
fn start(setup: &Setup, folder: RunFolder, mut run: Run) -> Result<Opened> {
    run.checkout = setup.checkout();
    folder.keep_for(run.header.binary)?;
    let writer = Writer::create(&folder.path, &run.header, run.checkout.clone())?;
    Ok(Opened { run, folder: Some(folder), left: Some(Left { writer, rescore: None }) })
}

fn resume(
    setup: &Setup,
    cases: &Arc<Cases>,
    named: &StoredRun,
    is_accepting: bool,
) -> Result<Opened> {
    let mut stored = find(setup, named)?;
    let folder = RunFolder::take(&stored.folder)?;
    let results = read(std::slice::from_mut(&mut stored), cases, Strictness::InputAndGrading, None);
    let (now, then) = (setup.header(cases)?, &stored.header);
    let is_stale = is_stale(setup, &stored)?;
    let selection = if now.selection == Selection::default() {
        then.selection.clone()
    } else {
        now.selection.clone()
    };
    // The verdicts of an outdated fresh run are void. Its replies are paid for, and nowhere else.
    if (is_stale || results.is_err())
        && then.is_fresh()
        && now.is_fresh()
        && then.variant == now.variant
    {
        let header = Header { selection: selection.clone(), ..now };
        return start(setup, folder, Run::new(header, cases, selection.apply(cases)?));
    }
    let results = results?;
    let changed = [
        (is_stale, "the build has changed since this run, or a tracked file has"),
        (
            then.policy != now.policy || then.timeout_ms != now.timeout_ms,
            "the policy has changed since this run",
        ),
        (then.labels != now.labels, "the suite's labels have changed since this run"),
        // Accepting another variant's run promotes it.
        (then.variant != now.variant && !is_accepting, "this run is of another variant"),
        (
            then.is_fresh() && !now.is_fresh(),
            "this run was made with --fresh, which resuming it takes too",
        ),
        (!then.is_fresh() && now.is_fresh(), "this run was made without --fresh"),
    ];
    if let Some((_, cause)) = changed.iter().find(|(changed, _)| *changed) {
        return Err(refusal(&stored, format_args!("cannot resume: {cause}"))
            .help("run without --resume to start anew"));
    }
    let writer = Writer::reopen(&stored.folder, stored.whole_lines)?;
    writer.event(&Event::Resumed(now.replies))?;
    folder.keep_for(now.binary)?;
    let header = Header { replies: now.replies, nextest: None, ..stored.header };
    let run = Run {
        results,
        checkout: setup.checkout(),
        ..Run::new(header, cases, selection.apply(cases)?)
    };
    Ok(Opened { run, folder: Some(folder), left: Some(Left { writer, rescore: None }) })
}

/// One stored run as it is, the parts of one merged, or one that is to be scored again.
fn stored(
    setup: &Setup,
    cases: &Arc<Cases>,
    named: &[StoredRun],
    strictness: Strictness,
    is_accepting: bool,
) -> Result<Opened> {
    let (options, is_rescoring) = (&setup.options, strictness == Strictness::InputOnly);
    let mut parts = named.iter().map(|run| find(setup, run)).collect::<Result<Vec<_>>>()?;
    check_alike(setup, &parts, is_accepting)?;
    let first = &parts[0].header;
    // Only `last` brings its filters along. A part that is named must not pass for the whole.
    let selection = match named {
        [StoredRun::Last] if options.selection == Selection::default() => {
            Selection { shard: None, ..first.selection.clone() }
        }
        _ => options.selection.clone(),
    };
    let is_fresh = is_rescoring && options.replies == Replies::Fresh;
    let header = Header {
        selection: selection.clone(),
        cases: cases.version(),
        nextest: None,
        replies: if is_fresh { Replies::Fresh } else { first.replies },
        only_scorers_are_fresh: first.only_scorers_are_fresh || is_fresh && !first.is_fresh(),
        ..first.clone()
    };
    let is_out =
        |run: &Stored| options.out.as_ref().is_some_and(|out| is_same_folder(out, &run.folder));
    let in_place =
        parts.len() == 1 && !is_rescoring && (options.out.is_none() || is_out(&parts[0]));
    if let Some(run) = parts.iter().find(|run| !in_place && is_out(run)) {
        return Err(refusal(run, "--out would overwrite this run").help("name another folder"));
    }
    let folder = if in_place { RunFolder::take(&parts[0].folder)? } else { new_folder(setup)? };
    report::clear(&folder.path);

    // All is checked before anything is copied, so that a refused merge leaves no record.
    let mut run = Run::new(header, cases, selection.apply(cases)?);
    run.results = read(&mut parts, cases, strictness, None)?;
    run.checkout.clone_from(&parts[0].checkout);
    let labels = setup.header(cases)?.labels;
    for part in &parts {
        // A label may be all that tells today's model from the run's.
        run.is_stale = is_stale(setup, part)? || part.header.labels != labels;
        if run.is_stale && parts.len() > 1 {
            return Err(refusal(part, "another build made this run, or other labels did, so it cannot be merged")
                .help("merge with the binary, the labels and the tracked files that made it, or at its commit with a clean tree"));
        }
        if run.ending == Ending::Finished {
            run.ending = part.ending.clone();
        }
    }
    if in_place {
        return Ok(Opened { run, folder: Some(folder), left: None });
    }

    let mut checkout = run.checkout.clone();
    if is_rescoring && run.is_stale {
        // One build's outputs with another's verdicts are the work of neither.
        (run.header.binary, checkout) = (Fingerprint::default(), None);
    }
    recordings::carry(&parts, &folder.path, is_fresh)?;
    let writer = Writer::create(&folder.path, &run.header, checkout)?;
    if is_rescoring {
        let left = Left { writer, rescore: Some(Lines::new(&parts[0].folder)) };
        return Ok(Opened { run, folder: Some(folder), left: Some(left) });
    }
    run.results = read(&mut parts, cases, strictness, Some(&writer))?;
    writer.event(&Event::End(run.ending.clone()))?;
    Ok(Opened { run, folder: Some(folder), left: None })
}

/// The results of `parts` together, by the position of their case.
pub(super) fn read(
    parts: &mut [Stored],
    cases: &Cases,
    strictness: Strictness,
    copy_to: Option<&Writer>,
) -> Result<Vec<Results>> {
    let mut results = vec![Results::default(); cases.len()];
    parts.iter_mut().try_for_each(|part| part.read(cases, strictness, &mut results, copy_to))?;
    Ok(results)
}

fn find(setup: &Setup, named: &StoredRun) -> Result<Stored> {
    let stored = match named {
        StoredRun::Last => Stored::open(&setup.runs().last()?),
        StoredRun::At(folder) => Stored::open(folder),
    }?;
    if stored.header.suite != setup.target.suite_name() {
        return Err(refusal(&stored, format_args!("this run is of {}", stored.header.suite)));
    }
    Ok(stored)
}

fn check_alike(setup: &Setup, runs: &[Stored], is_accepting: bool) -> Result<()> {
    let first = &runs[0].header;
    // Accepting another variant's run promotes it.
    if first.variant != setup.options.variant && !is_accepting {
        return Err(refusal(
            &runs[0],
            format_args!("this run is of the variant `{}`", first.variant),
        )
        .help(format_args!(
            "add `--variant {}` to see it, or --accept to promote it",
            first.variant
        )));
    }
    let is_alike = |other: &Header| {
        (&other.variant, &other.labels, other.is_fresh())
            == (&first.variant, &first.labels, first.is_fresh())
    };
    match runs.iter().find(|run| !is_alike(&run.header)) {
        Some(run) => {
            Err(refusal(run, "its variant, labels or use of --fresh differ from the first run's")
                .help("merge only the parts of one run"))
        }
        None => Ok(()),
    }
}

fn is_stale(setup: &Setup, stored: &Stored) -> Result<bool> {
    let this = Build { binary: Build::this_binary()?, checkout: setup.checkout() };
    Ok(!this.is_same(&stored.build()))
}

fn refusal(run: &Stored, cause: impl Display) -> Error {
    Error::at(run.folder.join(FILE_NAME).display(), 1, cause)
}
