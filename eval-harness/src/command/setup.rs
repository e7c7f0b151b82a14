//! What every command starts from: the suite, its options, and what the two say to load.

use std::fs::File;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::request::RunOptions;
use super::settings::SuiteSettings;
use crate::calls::{Calls, Secrets};
use crate::error::{Error, Result};
use crate::files;
use crate::gate::{BASELINE_FILE, Baseline, Conflicts, Gate, milliseconds};
use crate::record::{Build, Cases, Checkout, Header, OutputLine, Outputs, Runs, Target, Variant};
use crate::report::VANISHED;
use crate::run::{Context, Plan, data_files};

/// How a command ends, unless in an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Pass,
    Block,
}

impl Exit {
    pub(super) fn pass_if(passes: bool) -> Self {
        if passes { Self::Pass } else { Self::Block }
    }
}

pub(super) struct Setup {
    pub(super) suite: SuiteSettings,
    pub(super) options: RunOptions,
    pub(super) target: Target,
    /// Where a new run's files go.
    pub(super) out: PathBuf,
    checkout: OnceLock<Option<Checkout>>,
    /// Held from when this process has taken its turn to accept.
    pub(super) accept_lock: OnceLock<File>,
}

impl Setup {
    pub(super) fn new(suite: SuiteSettings, options: RunOptions) -> Self {
        let target = Target::new(suite.declaration, options.root.clone());
        let out =
            options.out.clone().unwrap_or_else(|| Runs::of(&target, &options.variant).new_folder());
        Self {
            suite,
            options,
            target,
            out,
            checkout: OnceLock::new(),
            accept_lock: OnceLock::new(),
        }
    }

    /// The same suite and checkout, under other options.
    pub(super) fn with(&self, options: RunOptions) -> Self {
        Self { checkout: self.checkout().into(), ..Self::new(self.suite.clone(), options) }
    }

    pub(super) fn runs(&self) -> Runs {
        Runs::of(&self.target, &self.options.variant)
    }

    pub(super) fn checkout(&self) -> Option<Checkout> {
        let find = || {
            // The gate checks these itself: what it stores, the rows, and the judges' samples.
            let mut apart = data_files(&self.target);
            apart.push(self.target.committed());
            let samples = self.suite.judges.iter().flat_map(|judge| judge.sample_files());
            apart.extend(samples.map(|file| self.target.root.join(file)));
            Checkout::of(&self.target.root, &apart)
        };
        self.checkout.get_or_init(find).clone()
    }

    /// What the attempts of a run of `variant` share.
    pub(super) fn context(&self, variant: &Variant, calls: Calls) -> Arc<Context> {
        let variant = variant.name().map(str::to_owned);
        Arc::new(Context { variant, echo_log: self.options.no_capture, calls })
    }

    /// The variant whose baseline runs are compared with.
    pub(super) fn against(&self) -> &Variant {
        self.options.against.as_ref().unwrap_or(&self.options.variant)
    }

    pub(super) fn baseline_folder(&self) -> PathBuf {
        self.target.baseline_folder(self.against())
    }

    pub(super) fn baseline_path(&self) -> PathBuf {
        self.baseline_folder().join(BASELINE_FILE)
    }

    /// `None` if nothing has been accepted yet. Only accepting reads past a merge conflict.
    pub(super) fn baseline(&self, is_accepting: bool) -> Result<Option<Baseline>> {
        let variant = self.against().name().map(|name| format!("--variant={name}"));
        let arguments: Vec<_> = variant.into_iter().chain(["--accept".to_owned()]).collect();
        let (path, command) = (self.baseline_path(), self.target.command(&arguments));
        let conflicts = if is_accepting { Conflicts::Resolve } else { Conflicts::Refuse(&command) };
        let Some(bytes) = files::read_if_present(&path)? else { return Ok(None) };
        let mut baseline = Baseline::parse(&path, &bytes, conflicts)?;
        drop(bytes);
        let folder = self.baseline_folder();
        if let Some(line) = OutputLine::read_each(&folder, baseline.taking_outputs())? {
            conflicts.check(&Outputs::path(&folder), line, "it holds a merge conflict")?;
        }
        Ok(Some(baseline))
    }

    /// The whole plan, and the gate that holds it to the whole baseline.
    pub(super) fn load(&self, is_accepting: bool) -> Result<(Arc<Plan>, Gate)> {
        self.load_and(is_accepting, &|| {})
    }

    /// The same, calling `on_idle` once the baseline is read. The data takes longer.
    pub(super) fn load_and(
        &self,
        is_accepting: bool,
        on_idle: &(dyn Fn() + Sync),
    ) -> Result<(Arc<Plan>, Gate)> {
        let (plan, baseline) = std::thread::scope(|scope| {
            let reading = scope.spawn(|| {
                let baseline = self.baseline(is_accepting);
                on_idle();
                baseline
            });
            let plan = Plan::load(&self.target, self.suite.defaults);
            (plan, reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let (plan, baseline) = (plan?, baseline?);
        if plan.cases.is_empty() && plan.cases.pinned == 0 {
            let suite = &self.target.declaration;
            let error = Error::at(suite.file, suite.line, "the suite has no cases");
            return Err(VANISHED.iter().fold(error, Error::help));
        }
        let gate = Gate::new(&plan.cases, baseline, &self.suite.policy);
        if self.options.against.is_some() && plan.cases.pin_holds() {
            self.check_same_data(&plan.cases, &gate)?;
        }
        Ok((Arc::new(plan), gate))
    }

    /// Two variants can be told apart only on the same cases.
    fn check_same_data(&self, cases: &Cases, gate: &Gate) -> Result<()> {
        let changed = cases.iter().enumerate().find(|(position, case)| {
            let is_same = |(_, entry): &(_, crate::gate::Entry)| {
                case.ignored().is_some()
                    || (entry.input, entry.grading) == (case.input, case.grading)
            };
            !gate.entry(*position).is_some_and(is_same)
        });
        let gone = gate.gone().map(|(name, _)| name).next();
        let cause = match changed.map(|(_, case)| &*case.name).or(gone) {
            _ if !gate.has_baseline => "there is no such baseline".to_owned(),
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

    /// The first line of a new run's record.
    pub(super) fn header(&self, cases: &Cases) -> Result<Header> {
        // A label may be a URL or a whole configuration, with its key.
        let secrets = Secrets::of_environment(&self.suite.calls.not_secret);
        let mut labels = self.suite.labels.clone();
        labels.values_mut().for_each(|value| secrets.redact(value));
        Ok(Header {
            version: Header::VERSION,
            suite: self.target.suite_name(),
            variant: self.options.variant.clone(),
            binary: Build::this_binary()?,
            cases: cases.version(),
            cases_to_run: cases.iter().filter(|case| case.ignored().is_none()).count(),
            policy: self.suite.policy.settings(),
            timeout_ms: milliseconds(self.suite.defaults.timeout),
            labels,
            selection: self.options.selection.clone(),
            replies: self.options.replies,
            only_scorers_are_fresh: false,
            nextest: None,
        })
    }
}
