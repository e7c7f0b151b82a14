//! One process's way through the flow: plan, execute, compare, gate, report.

use std::cell::{Cell, OnceCell};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::console::{self, Console};
use super::execution::Execution;
use super::source::{OpenRecord, Source};
use super::{Decision, Suite};
use crate::attempt::Context;
use crate::baseline::{self, Baseline, Conflicts};
use crate::calls::Calls;
use crate::compare::{Change, Comparer, Edit, NoiseTests};
use crate::error::{Error, Result};
use crate::flags::Flags;
use crate::gate::Run;
use crate::plan::{Plan, Scope, Target, VANISHED, Variant};
use crate::record::{Ending, Results, Runs};
use crate::report::{self, Sources};

pub(super) struct Session {
    pub(super) suite: Suite,
    pub(super) flags: Flags,
    pub(super) target: Target,
    /// Where a new run's files go.
    pub(super) out: PathBuf,
    gathering: Cell<Option<JoinHandle<Sources>>>,
    sources: OnceCell<Sources>,
}

impl Session {
    pub(super) fn new(suite: Suite, flags: Flags) -> Self {
        let target = Target::new(suite.declaration);
        let out =
            flags.out.clone().unwrap_or_else(|| Runs::of(&target, &flags.variant).new_folder());
        Self { suite, flags, target, out, gathering: Cell::default(), sources: OnceCell::new() }
    }

    pub(super) fn list(&self) -> Result<Decision> {
        let plan = self.plan()?;
        console::list(&self.flags.libtest, &plan, &self.flags.selection().apply(&plan)?)?;
        Ok(Decision::Pass)
    }

    pub(super) fn run(&self) -> Result<Decision> {
        if let Some(out) = self.flags.out.as_ref().filter(|_| self.flags.from.is_empty()) {
            self.check_out_folder(out)?;
            report::clear(out);
        }
        let (target, baseline) = (self.target.clone(), self.baseline_path());
        // Not while reading stored runs, of which the oldest may be one.
        let pruning = self.flags.from.is_empty().then(|| (self.runs(), self.out.clone()));
        self.gathering.set(Some(thread::spawn(move || {
            let sources = Sources::gather(&target, &baseline);
            pruning.inspect(|(runs, new)| runs.prune(new));
            sources
        })));

        let comparer = self.load()?;
        if !comparer.plan.holds(self.expected_cases()) {
            return self.block_on_count(comparer);
        }
        let Source { record, scope, results, work } = self.open(&comparer.plan)?;
        let execution = Execution::perform(self, comparer, &record, scope, results, work)?;
        self.conclude(execution, &record)
    }

    pub(super) fn expected_cases(&self) -> usize {
        self.target.declaration.expected_cases
    }

    pub(super) fn runs(&self) -> Runs {
        Runs::of(&self.target, &self.flags.variant)
    }

    /// What the attempts of a run of `variant` share.
    pub(super) fn context(&self, variant: &Variant, calls: Calls) -> Arc<Context> {
        let variant = variant.name().map(str::to_owned);
        Arc::new(Context { variant, echo_log: self.flags.libtest.no_capture, calls })
    }

    /// The variant whose baseline the run is compared with.
    pub(super) fn against(&self) -> &Variant {
        self.flags.against.as_ref().unwrap_or(&self.flags.variant)
    }

    pub(super) fn baseline_folder(&self) -> PathBuf {
        self.target.baseline_folder(self.against())
    }

    pub(super) fn baseline_path(&self) -> PathBuf {
        self.baseline_folder().join(baseline::FILE_NAME)
    }

    /// Gathered beside the run, since git and SHA-256 take as long as a small suite.
    pub(super) fn sources(&self) -> &Sources {
        self.sources.get_or_init(|| {
            let gathered = self.gathering.take().and_then(|thread| thread.join().ok());
            gathered.unwrap_or_else(|| Sources::gather(&self.target, &self.baseline_path()))
        })
    }

    pub(super) fn plan(&self) -> Result<Plan> {
        Plan::load(&self.target, self.suite.defaults)
    }

    /// Reads the baseline, when called, on any thread.
    pub(super) fn baseline_reader(
        &self,
    ) -> impl FnOnce() -> Result<Option<Baseline>> + Send + use<> {
        let mut arguments: Vec<_> =
            self.against().name().map(|name| format!("--variant={name}")).into_iter().collect();
        arguments.push("--accept".to_owned());
        let (path, command, accepting) =
            (self.baseline_path(), self.target.command(&arguments), self.flags.accept);
        move || {
            Baseline::read(
                &path,
                if accepting { Conflicts::Resolve } else { Conflicts::Refuse(&command) },
            )
        }
    }

    pub(super) fn comparer(&self, plan: Arc<Plan>, baseline: Option<Baseline>) -> Comparer {
        Comparer::new(plan, baseline, NoiseTests::new(&self.suite.policy, self.expected_cases()))
    }

    /// The whole plan beside the whole baseline.
    pub(super) fn load(&self) -> Result<Arc<Comparer>> {
        let reading = thread::spawn(self.baseline_reader());
        let plan = self.plan()?;
        let baseline = reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        if plan.cases.is_empty() && self.expected_cases() == 0 {
            let suite = &self.target.declaration;
            let error = Error::at(suite.file, suite.line, "the suite has no cases");
            return Err(VANISHED.iter().fold(error, Error::help));
        }
        let comparer = self.comparer(Arc::new(plan), baseline);
        if self.flags.against.is_some() && comparer.plan.holds(self.expected_cases()) {
            self.check_same_data(&comparer)?;
        }
        Ok(Arc::new(comparer))
    }

    /// Two variants can be told apart only on the same cases.
    fn check_same_data(&self, comparer: &Comparer) -> Result<()> {
        let differs = |&case: &usize| {
            let comparison = comparer.compare(case, Results::default(), true);
            comparison.has(Change::Added)
                || matches!(comparison.edit, Some(Edit::Input | Edit::Grading))
        };
        let changed = (0..comparer.plan.cases.len())
            .find(differs)
            .map(|case| &comparer.plan.cases[case].name);
        let cause = match changed.or(comparer.gone().map(|(name, _)| name).next()) {
            _ if !comparer.has_baseline => "there is no such baseline".to_owned(),
            Some(name) => format!("it is of another version of the data, as `{name}` shows"),
            None => return Ok(()),
        };
        let accept =
            self.target.command(&[format!("--variant={}", self.against()), "--accept".to_owned()]);
        Err(Error::new(format_args!(
            "{}: cannot compare with it: {cause}",
            self.baseline_path().display()
        ))
        .help(format_args!("run `{accept}` first")))
    }

    /// Ends the run before any case has run, naming what is gone or new.
    pub(super) fn block_on_count(&self, comparer: Arc<Comparer>) -> Result<Decision> {
        let plan = &comparer.plan;
        let new = (0..plan.cases.len()).filter(|&case| comparer.entry(case).is_none());
        let comparisons =
            new.map(|case| comparer.compare(case, Results::default(), false)).collect();
        let console = Console::new(&self.flags.libtest, plan, Vec::new(), 0)?;
        let folder = if self.flags.from.is_empty() && !self.flags.resume && !self.is_under_nextest()
        {
            Some(self.new_folder()?)
        } else {
            None
        };
        let record = OpenRecord { folder, header: self.header(plan)?, stored: None };
        let run = Run {
            scope: Scope { selection: self.flags.selection(), cases: Vec::new(), is_whole: false },
            comparer,
            comparisons,
            expected_cases: self.expected_cases(),
            ending: Ending::Finished,
            is_stale: false,
        };
        let printed = run.comparisons.len();
        self.conclude(Execution { run, console, printed, rescored: None }, &record)
    }

    pub(super) fn is_under_nextest(&self) -> bool {
        super::nextest::run_id(&self.flags).is_some()
    }
}
