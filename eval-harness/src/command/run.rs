//! A run of the suite: getting its results, accepting them if asked, deciding and reporting.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::thread;

use super::console::Console;
use super::request::{Accept, Source};
use super::setup::{Exit, Setup};
use super::source::{self, Left, Opened};
use super::{accept, recordings};
use crate::calls::Secrets;
use crate::data::Shown;
use crate::error::Result;
use crate::gate::{Accepted, Decision, Gate, Reason};
use crate::judge::calibration::{Calibration, VerdictStore};
use crate::record::{Case, Ending, Event, JudgeStatus, Rescored, Results, Run, RunFolder, Scope};
use crate::report::{self, Invocation, Sources, Summary};
use crate::run::{Context, Plan, Recorder, Work, data_files, is_interrupted, perform};
use crate::sort::distinct;

/// A run on its way through this process.
pub(super) struct Running<'a> {
    pub(super) setup: &'a Setup,
    pub(super) accept: Option<&'a Accept>,
    pub(super) plan: Arc<Plan>,
    pub(super) gate: Gate,
    pub(super) run: Run,
    pub(super) folder: Option<&'a RunFolder>,
    /// Whether the results are those of `--from`.
    pub(super) is_stored: bool,
    /// What its attempts in this process were made with, whose caps hold for top-ups too.
    pub(super) context: Option<Arc<Context>>,
}

/// A run whose attempts are under way.
pub(super) struct Started {
    recorder: Arc<Recorder>,
    /// The stored results, if they are being scored again.
    before: Option<Vec<Results>>,
    _recording: Option<File>,
}

impl Started {
    pub(super) fn context(&self) -> &Arc<Context> {
        &self.recorder.context
    }
}

pub(super) fn run(setup: &Setup, source: &Source, accept: Option<&Accept>) -> Result<Exit> {
    let is_stored = matches!(source, Source::Stored(_) | Source::Rescore(_));
    if accept.is_some() {
        accept::take_turn(setup)?;
    }
    if let Some(out) = setup.options.out.as_ref().filter(|_| !is_stored) {
        source::check_owner(setup, out)?;
        report::clear(out);
    }
    let hashed = OnceLock::new();
    let hash = || hashed.get_or_init(|| sources(setup));
    thread::scope(|scope| {
        // Beside the run, since git and SHA-256 each take as long as a small suite.
        scope.spawn(|| setup.checkout());

        // Not while reading stored runs, of which the oldest may be one.
        if matches!(source, Source::New) {
            scope.spawn(|| setup.runs().prune(&setup.out));
        }
        let (plan, gate) = setup.load_and(accept.is_some(), &|| _ = scope.spawn(hash))?;
        let Opened { run, folder, left } = if plan.cases.pin_holds() {
            source::open(setup, source, &plan.cases, accept.is_some())?
        } else {
            let folder = matches!(source, Source::New).then(|| source::new_folder(setup));
            Opened { run: miscounted(setup, &plan)?, folder: folder.transpose()?, left: None }
        };
        let mut running = Running {
            setup,
            accept,
            plan,
            gate,
            run,
            folder: folder.as_ref(),
            is_stored,
            context: None,
        };
        let mut console = Console::new(setup, &running.run, accept.is_none())?;
        left.map_or(Ok(()), |left| running.finish(left, &mut console))?;
        let accepted = running.settle()?;
        let decision = running.gate.decide(&running.run).after(accepted);
        let sources = if decision.is_accepted() { sources(setup) } else { hash().clone() };
        let result = running.report(&decision, Some(sources))?;
        console.finish(&decision.comparisons, &decision, &result);
        Ok(Exit::pass_if(decision.passes()))
    })
}

/// The run of a suite whose count is wrong, in which no case runs.
pub(super) fn miscounted(setup: &Setup, plan: &Plan) -> Result<Run> {
    let scope = Scope::part(setup.options.selection.clone(), Vec::new());
    Ok(Run {
        checkout: setup.checkout(),
        ..Run::new(setup.header(&plan.cases)?, &plan.cases, scope)
    })
}

pub(super) fn sources(setup: &Setup) -> Sources {
    Sources::hash(&setup.target, &data_files(&setup.target), &setup.baseline_path())
}

impl Running<'_> {
    fn path(&self) -> Option<&Path> {
        self.folder.map(|folder| &*folder.path)
    }

    /// Does the work that is left, and prints each case as it finishes.
    pub(super) fn finish(&mut self, left: Left, console: &mut Console) -> Result<()> {
        let (in_flight, started) = (self.setup.options.in_flight, self.start(left, None)?);
        let mut ending = perform(&mut [self.work(&started)], in_flight, &mut |work, finished| {
            console.add(work.gate, work.run, finished);
        })?;
        if ending == Ending::Finished && started.before.is_none() {
            ending = self.test_the_suite(&started)?;
        }
        self.end(started, ending)
    }

    /// Readies the work that is left, within the caps of the run that it is `beside`, if any.
    pub(super) fn start(&self, left: Left, beside: Option<&Started>) -> Result<Started> {
        let (setup, header, Left { writer, rescore }) = (self.setup, &self.run.header, left);
        let folder = self.path().unwrap_or(&setup.out);
        let (mut calls, lock) = recordings::calls(setup, header, folder, setup.options.replies)?;
        if let Some(other) = beside.map(Started::context).or(self.context.as_ref()) {
            calls.share_caps_of(&other.calls);
        }
        let context = setup.context(&header.variant, calls);
        let before = rescore.is_some().then(|| self.run.results.clone());
        let recorder =
            Arc::new(Recorder { plan: Arc::clone(&self.plan), context, writer, rescore });
        Ok(Started { recorder, before, _recording: lock })
    }

    pub(super) fn work(&mut self, started: &Started) -> Work<'_> {
        Work { run: &mut self.run, gate: &self.gate, recorder: Arc::clone(&started.recorder) }
    }

    /// Notes how the work ended.
    pub(super) fn end(&mut self, started: Started, ending: Ending) -> Result<()> {
        let Started { recorder, before, _recording } = started;
        self.context = Some(Arc::clone(&recorder.context));
        // Under nextest this process is one of many, and its end is not the run's.
        let is_alone = self.run.header.nextest.is_none();
        let (run, calls) = (&mut self.run, &recorder.context.calls);
        match calls.stopped().filter(|_| is_alone) {
            _ if ending != Ending::Finished => run.ending = ending,
            Some(why) => run.ending = Ending::Stopped(why),
            None => {}
        }
        if is_alone {
            recorder.writer.event(&Event::End(run.ending.clone()))?;
        }
        run.rescored = before.map(|before| Rescored::between(&before, run));
        calls.check()?;
        match calls.conflict.get().filter(|_| self.accept.is_none()) {
            Some(conflict) => {
                Err(recordings::with_way_out(conflict, self.setup, &run.header.variant))
            }
            None => Ok(()),
        }
    }

    /// Completes the run with what its results rest on, and accepts it if that is asked for.
    pub(super) fn settle(&mut self) -> Result<Option<Accepted>> {
        self.settle_as(self.accept)
    }

    pub(super) fn settle_as(&mut self, accept: Option<&Accept>) -> Result<Option<Accepted>> {
        if accept.is_some() {
            accept::take_turn(self.setup)?;
        }
        if is_interrupted() {
            self.run.ending = Ending::Interrupted;
        }
        self.run.judges = statuses(self.setup, &self.run)?;
        let Some(request) = accept else { return Ok(None) };
        let folder = self.folder.map(|folder| &*folder.path);
        if let Some(folder) = folder {
            self.top_up(folder, request.reason.is_some())?;
        }
        // Found now, since accepting a fresh run takes its store away.
        let store = folder.map(|folder| recordings::of_run(self.setup, &self.run.header, folder));
        let accepted =
            accept::accept(self.setup, request, &self.plan, &mut self.gate, &self.run, folder)?;
        if let (Some(store), Some(Accepted::Written(..))) = (store, &accepted) {
            self.forget_top_ups(&store)?;
        }
        Ok(accepted)
    }

    /// Returns the result for the terminal. With `sources`, it writes the run's reports too.
    pub(super) fn report(
        &self,
        decision: &Decision<'_>,
        sources: Option<Sources>,
    ) -> Result<String> {
        let (run, writes_files) = (&self.run, sources.is_some());
        let (invocation, shown) = (self.invocation(), self.shown());
        let summary = Summary::new(decision, invocation, sources.unwrap_or_default(), &shown);
        if let Some(folder) = self.folder.filter(|_| writes_files) {
            report::write(&summary, &folder.path).map_err(|error| {
                match decision.is_accepted() {
                    true => error.help("the run is accepted, whole: only its reports are missing"),
                    false => error,
                }
            })?;
            let is_complete = run.ending == Ending::Finished && !decision.has(Reason::Unresolved);
            if is_complete && run.scope.selection.shard.is_none() {
                folder.release();
            }
        }
        report::terminal(&summary)
    }

    pub(super) fn invocation(&self) -> Invocation<'_> {
        let setup = self.setup;
        Invocation {
            target: &setup.target,
            audience: &setup.options.audience,
            against: setup.against(),
            folder: self.path(),
            is_accepting: self.accept.is_some(),
            is_stored: self.is_stored,
            max_cost: setup.options.max_cost,
        }
    }

    /// Looks up the text of a row, without secrets: a row that forbids one holds it.
    pub(super) fn shown(&self) -> impl Fn(&Case) -> Shown {
        let secrets = Secrets::of_environment(&self.setup.suite.calls.not_secret);
        move |case| {
            let mut shown = self.plan.shown(case);
            secrets.redact(&mut shown.input);
            secrets.redact(&mut shown.expected);
            shown
        }
    }
}

/// Of each judge that an attempt of `run` used.
pub(super) fn statuses(setup: &Setup, run: &Run) -> Result<Vec<JudgeStatus>> {
    let mut used = HashSet::new();
    for position in run.running() {
        for judge in run.results[position].judges() {
            used.insert((&*judge.name, judge.digest));
        }
    }
    if used.is_empty() {
        return Ok(Vec::new());
    }
    let store = VerdictStore::read(&setup.target.committed())?;
    let status = |(name, digest)| match setup
        .suite
        .judges
        .iter()
        .find(|it| it.name == name && it.digest() == digest)
    {
        Some(judge) => Ok(Calibration::read(judge, &setup.target.root)?.status(&store)),
        None => Ok(JudgeStatus::undeclared(name, digest)),
    };
    distinct(used).into_iter().map(status).collect()
}
