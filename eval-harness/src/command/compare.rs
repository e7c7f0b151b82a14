//! `--compare`: runs of several variants, made side by side and then set against the first.
//!
//! Each is an ordinary run in a folder of its own, which can be resumed, merged and promoted.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::console;
use super::progress::Progress;
use super::request::{RunOptions, Source, StoredRun};
use super::run::{self, Running};
use super::setup::{Exit, Setup};
use super::source::{self, Left, Opened};
use crate::error::{Error, Result};
use crate::gate::{Gate, Variants};
use crate::record::{RunFolder, Variant};
use crate::report::{self, SideBySide};
use crate::run::perform;

pub(super) fn run(setup: &Setup, variants: &[Variant], source: &Source) -> Result<Exit> {
    let usual = || setup.target.scratch().join(".comparison");
    let folder = RunFolder::take(&setup.options.out.clone().unwrap_or_else(usual))?;
    source::check_owner(setup, &folder.path)?;
    report::clear(&folder.path);
    // The default baseline only tells what promoting each variant would take.
    let (plan, gate) = setup.load(true)?;
    if !plan.cases.pin_holds() {
        drop(folder);
        return run::run(setup, &Source::New, None);
    }
    let scope = setup.options.selection.clone().apply(&plan.cases)?;
    if !scope.cases.iter().any(|&case| scope.runs(&plan.cases[case])) {
        return Err(Error::new("there is nothing to compare: no case that runs is selected")
            .help("check the filters against `--list`"));
    }

    let setups: Vec<_> = variants.iter().map(|variant| setup_of(setup, variant)).collect();
    let (mut folders, mut opened) = (Vec::new(), Vec::new());
    for own in &setups {
        if matches!(source, Source::New) {
            own.runs().prune(&own.out);
        }
        let source = source_of(source, &own.options.variant);
        let Opened { run, folder, left } = source::open(own, &source, &plan.cases, false)?;
        folders.push(folder);
        opened.push((run, left));
    }
    let (mut runs, mut lefts) = (Vec::new(), Vec::new());
    for ((setup, folder), (run, left)) in setups.iter().zip(&folders).zip(opened) {
        let gate = Gate::new(&plan.cases, setup.baseline(true)?, &gate.policy).asking_nothing();
        let (plan, folder, is_stored) = (Arc::clone(&plan), folder.as_ref(), left.is_none());
        runs.push(Running {
            setup,
            accept: None,
            plan,
            gate,
            run,
            folder,
            is_stored,
            context: None,
        });
        lefts.push(left);
    }
    if runs.iter().any(|other| other.run.scope.cases != runs[0].run.scope.cases) {
        return Err(Error::new("the last runs of these variants are of different cases")
            .help("run --compare without --from or --resume"));
    }
    finish(setup, &mut runs, lefts)?;

    let variants = Variants::new(runs.iter().map(|running| gate.decide(&running.run)).collect());
    let side_by_side = SideBySide {
        variants: &variants,
        invocation: report::Invocation { folder: Some(&folder.path), ..runs[0].invocation() },
        out: setup.options.out.as_deref(),
        folders: folders.iter().flatten().map(|folder| &*folder.path).collect(),
        shown: &runs[0].shown(),
    };
    side_by_side.write(&folder.path)?;
    console::show(setup, &side_by_side.terminal());
    if variants.is_complete() && setup.options.selection.shard.is_none() {
        folders.iter().flatten().for_each(RunFolder::release);
    }
    Ok(Exit::pass_if(variants.is_complete()))
}

/// Does the work that is left of all `runs` at once, within one set of caps.
fn finish(setup: &Setup, runs: &mut [Running<'_>], lefts: Vec<Option<Left>>) -> Result<()> {
    let (mut busy, mut started) = (Vec::new(), Vec::new());
    for (running, left) in runs.iter_mut().zip(lefts) {
        if let Some(left) = left {
            started.push(running.start(left, started.first())?);
            busy.push(running);
        }
    }
    let cases = busy.iter().map(|running| running.run.running().count()).sum();
    let mut progress = Progress::start(cases).filter(|_| !setup.options.no_capture);
    let mut works: Vec<_> = busy.iter_mut().zip(&started).map(|(run, it)| run.work(it)).collect();
    let ending = perform(&mut works, setup.options.in_flight, &mut |work, finished| {
        if let Some(progress) = &mut progress {
            finished.iter().for_each(|&case| progress.add(&work.run.results[case], false));
        }
    })?;
    // Every run is ended, whatever befalls another, since ending saves what was paid for.
    let ends = busy.iter_mut().zip(started).map(|(running, it)| running.end(it, ending.clone()));
    Error::all(ends.filter_map(Result::err))?;
    runs.iter_mut().try_for_each(|running| running.settle().map(drop))
}

fn setup_of(setup: &Setup, variant: &Variant) -> Setup {
    let out = setup.options.out.as_deref().map(|out| within(out, variant));
    setup.with(RunOptions { variant: variant.clone(), out, ..setup.options.clone() })
}

/// A folder that is named holds a whole comparison.
fn source_of(source: &Source, variant: &Variant) -> Source {
    let own = |run: &StoredRun| match run {
        StoredRun::Last => StoredRun::Last,
        StoredRun::At(folder) => StoredRun::At(within(folder, variant)),
    };
    match source {
        Source::New => Source::New,
        Source::Resume(run) => Source::Resume(own(run)),
        Source::Stored(runs) => Source::Stored(runs.iter().map(own).collect()),
        Source::Rescore(run) => Source::Rescore(own(run)),
    }
}

fn within(comparison: &Path, variant: &Variant) -> PathBuf {
    comparison.join("variants").join(variant.folder_name())
}
