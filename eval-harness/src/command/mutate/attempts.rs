//! Making attempts with a piece and without it, and keeping their replies for the next time.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use crate::calls::{Calls, Live, Store};
use crate::command::recordings;
use crate::command::setup::Setup;
use crate::error::{Error, Result};
use crate::files;
use crate::fingerprint::Fingerprint;
use crate::gate::{Gate, Wanted};
use crate::provider::Omission;
use crate::record::{Ended, Header, Lines, Replies, Run, Scope, Selection, Writer};
use crate::report::mutants::Spent;
use crate::run::{Plan, Recorder, Work, any_isolated, is_interrupted, perform_further};

pub(super) struct Attempts<'a> {
    setup: &'a Setup,
    plan: Arc<Plan>,
    gate: &'a Gate,
    header: Header,
    scope: Scope,
    /// Holds the replies, and a mark for each omission that may have some.
    folder: &'a Path,
    /// Holds the record of these attempts, which must not outlive them and be taken for a run's.
    record: TempDir,
    pub(super) lines: Lines,
    /// Has the caps that all calls share.
    caps: Calls,
    pub(super) spent: Spent,
}

impl<'a> Attempts<'a> {
    pub(super) fn new(
        setup: &'a Setup,
        plan: Arc<Plan>,
        gate: &'a Gate,
        folder: &'a Path,
    ) -> Result<Self> {
        // The filters are for pieces.
        let Selection { tags, ignored, .. } = setup.options.selection.clone();
        let scope = Selection { tags, ignored, ..Selection::default() }.apply(&plan.cases)?;
        let header = setup.header(&plan.cases)?;
        let record = TempDir::new_in(folder).map_err(|cause| Error::io("write", folder, &cause))?;
        Writer::create(record.path(), &header, None)?;
        let (lines, caps, spent) = (Lines::new(record.path()), Calls::default(), Spent::default());
        let mut this =
            Self { setup, plan, gate, header, scope, folder, record, lines, caps, spent };
        this.caps = this.calls()?;
        Ok(this)
    }

    pub(super) fn is_whole(&self) -> bool {
        self.scope.is_whole
    }

    /// Why no more calls are made, if they have been stopped.
    pub(super) fn stopped(&self) -> Option<String> {
        is_interrupted().then(|| "it was interrupted".to_owned()).or_else(|| self.caps.stopped())
    }

    /// The declared attempts of the selected cases, on the committed recordings.
    pub(super) fn replay(&self) -> Result<Run> {
        let (mut run, mut wanted) = (self.new_run(), Vec::new());
        for case in run.running() {
            wanted.extend((0..run.cases[case].attempts()).map(|index| (case, index)));
        }
        let committed = recordings::committed(self.setup, &self.header.variant);
        self.perform(&mut run, &wanted, Calls::new(&self.setup.suite.calls, committed, None)?)?;
        Ok(run)
    }

    /// Starts the kept replies from the committed ones, so that what a piece does not touch, such
    /// as a fixture or an earlier call, is not paid for again.
    pub(super) fn open_store(&self) -> Result<()> {
        if self.setup.options.replies == Replies::Fresh {
            self.store().discard()?;
        }
        self.store().copy_from(&recordings::committed(self.setup, &self.header.variant), false)
    }

    /// Whether attempts without `omission` could get replies, new or kept.
    pub(super) fn begin(&self, omission: &Omission) -> Result<bool> {
        let name = Fingerprint::of(serde_json::to_vec(omission).unwrap_or_default());
        let mark = self.folder.join("tried").join(name.to_string());
        if self.caps.live && self.stopped().is_none() {
            files::overwrite(&mark, |_| Ok(()))?;
        }
        Ok(mark.exists() && !is_interrupted())
    }

    /// The result of each attempt that is `wanted`, unless it was interrupted.
    pub(super) fn make(
        &mut self,
        omission: Option<&Omission>,
        wanted: &[Wanted],
    ) -> Result<Vec<Option<Ended>>> {
        let (mut run, mut calls) = (self.new_run(), self.calls()?);
        calls.share_caps_of(&self.caps);
        calls.omission = omission.cloned();
        self.perform(&mut run, wanted, calls)?;
        let result = |&(case, index): &Wanted| run.results[case].get(index).cloned();
        let results: Vec<_> = wanted.iter().map(result).collect();
        for ended in results.iter().flatten() {
            let calls = self.lines.get(ended)?.calls;
            calls.iter().filter(|call| !call.replayed).for_each(|call| self.spent.add(call));
        }
        Ok(results)
    }

    fn perform(&self, run: &mut Run, wanted: &[Wanted], calls: Calls) -> Result<()> {
        let context = self.setup.context(&self.header.variant, calls);
        let (plan, writer) = (Arc::clone(&self.plan), Writer::share(self.record.path())?);
        let recorder = Recorder { plan, context: Arc::clone(&context), writer, rescore: None };
        let work = Work { run, gate: self.gate, recorder: Arc::new(recorder) };
        perform_further(work, wanted, false, self.setup.options.in_flight)?;
        context.calls.check()?;
        let way_out = |it| recordings::with_way_out(it, self.setup, &self.header.variant);
        context.calls.conflict.get().map(way_out).map_or(Ok(()), Err)
    }

    fn new_run(&self) -> Run {
        Run::new(self.header.clone(), &self.plan.cases, self.scope.clone())
    }

    fn store(&self) -> Store {
        Store { folder: self.folder.join("replies") }
    }

    fn calls(&self) -> Result<Calls> {
        let Setup { suite, options, target, .. } = self.setup;
        let shared: Option<PathBuf> =
            any_isolated(target, suite.defaults).then(|| self.record.path().join("calls"));
        let live = Live { max_cost: options.max_cost, shared: shared.as_deref() };
        Calls::new(&suite.calls, self.store(), (options.replies != Replies::Replay).then_some(live))
    }
}
