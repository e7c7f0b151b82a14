//! The suite that users build in `main`, and the run that it starts.

mod audit;
mod calibrate;
mod calls;
mod conclusion;
mod console;
mod execution;
mod judges;
mod nextest;
mod progress;
mod recordings;
mod session;
mod source;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use crate::error::{Error, Result};
use crate::flags::Flags;
use crate::plan::{Declaration, Defaults, MAX_ATTEMPTS};
use crate::policy::{Policy, Rule, milliseconds};
use session::Session;

/// Builds the [`Suite`] of a test target with `harness = false`.
///
/// ```no_run
/// const EXPECTED_CASES: usize = 41;
///
/// fn main() -> std::process::ExitCode {
///     eval_harness::suite!(expected_cases = EXPECTED_CASES).min_pass_rate(0.9).run()
/// }
/// ```
///
/// # `expected_cases`
///
/// The number of cases, ignored ones included. Any other count blocks before a case runs. It must
/// be a constant, so that a suite cannot count itself.
///
/// # `crates`
///
/// A suite holds the cases of its own package. `crates = [billing, search]` adds those of other
/// crates, and links them.
#[macro_export]
macro_rules! suite {
    (expected_cases = $count:expr $(, crates = [$($listed:tt),* $(,)?])? $(,)?) => {{
        // Rust compiles this only under its own test harness, where `main` would never run.
        #[test]
        fn evals_need_their_own_harness() {
            ::core::compile_error!(
                "these evals would never run: set `harness = false` under this target's `[[test]]` in Cargo.toml"
            );
        }
        $($($crate::__link_crate!($listed);)*)?
        $crate::__private::suite($crate::__private::Declaration {
            package: ::core::env!("CARGO_PKG_NAME"),
            manifest_dir: ::core::env!("CARGO_MANIFEST_DIR"),
            crate_name: ::core::env!("CARGO_CRATE_NAME"),
            file: ::core::file!(),
            line: ::core::line!(),
            expected_cases: const { $count },
            crates: &[$($(::core::stringify!($listed)),*)?],
        })
    }};
    ($($other:tt)*) => {
        ::core::compile_error!("expected `suite!(expected_cases = N)`, or `suite!(expected_cases = N, crates = [a, b])`")
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __link_crate {
    ($name:ident) => {
        use $name as _;
    };
    ($name:literal) => {};
}

/// The cases of a test target and the policy that gates them. [`suite!`](crate::suite!) makes one.
///
/// The baseline records the policy, so loosening any rule blocks until it is accepted with a reason.
///
/// ```no_run
/// use std::time::Duration;
///
/// fn main() -> std::process::ExitCode {
///     eval_harness::suite!(expected_cases = 12)
///         .attempts(5)
///         .min_pass_rate(0.9)
///         .min_slice_pass_rate(0.75)
///         .max_p95_latency(Duration::from_millis(700))
///         .label("model", "small-2")
///         .run()
/// }
/// ```
#[derive(Debug)]
#[must_use = "call `.run()` and return its exit status from `main`"]
pub struct Suite {
    declaration: Declaration,
    defaults: Defaults,
    policy: Policy,
    labels: BTreeMap<String, String>,
    calls: crate::calls::CallSettings,
    judges: Vec<&'static crate::judge::Judge>,
    unrun: Option<Unrun>,
}

/// Fails the process if its suite is dropped without having run.
#[derive(Debug)]
struct Unrun;

impl Drop for Unrun {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            fail(&Error::new("the suite was never run").help("end `suite!(...)` with `.run()`"));
        }
    }
}

fn fail(error: &Error) -> ! {
    let _ = writeln!(std::io::stderr(), "\n{error}");
    std::process::exit(2)
}

#[doc(hidden)]
pub fn suite(declaration: Declaration) -> Suite {
    let defaults = Defaults { attempts: 1, timeout: Duration::from_secs(120) };
    Suite {
        declaration,
        defaults,
        policy: Policy::default(),
        labels: BTreeMap::new(),
        calls: Default::default(),
        judges: Vec::new(),
        unrun: Some(Unrun),
    }
}

impl Suite {
    /// How often to try each case that does not say. The default is once, which is judged strictly.
    pub fn attempts(mut self, attempts: u32) -> Self {
        self.defaults.attempts = attempts;
        self
    }

    /// The time limit of an attempt whose case does not give one. The default is two minutes.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.defaults.timeout = limit;
        self
    }

    /// Says what is under test, such as the model or the prompt's revision. Reports show it, and
    /// runs with different labels cannot be merged.
    pub fn label(mut self, name: &str, value: impl Display) -> Self {
        self.labels.insert(name.to_owned(), value.to_string());
        self
    }

    /// A floor, from 0 to 1, on the pass rate of the whole suite.
    pub fn min_pass_rate(self, floor: f64) -> Self {
        self.limit(Rule::MinPassRate, floor)
    }

    /// A floor on the pass rate of every slice: each tag, and each value of a `slice_by` column.
    pub fn min_slice_pass_rate(self, floor: f64) -> Self {
        self.limit(Rule::MinSlicePassRate, floor)
    }

    /// A floor on the pass rate of one tag, or of one slice written as `column=value`.
    pub fn min_tag_pass_rate(self, tag: &str, floor: f64) -> Self {
        self.limit(Rule::MinTagPassRate(tag.to_owned()), floor)
    }

    /// A budget on the system's 95th-percentile latency, by nearest rank.
    pub fn max_p95_latency(self, budget: Duration) -> Self {
        self.limit(Rule::MaxP95Latency, milliseconds(budget))
    }

    /// A budget in US dollars on the mean cost of the attempts that report usage.
    pub fn max_mean_cost(self, usd: f64) -> Self {
        self.limit(Rule::MaxMeanCost, usd)
    }

    /// A floor on the mean of a figure that attempts report with [`Attempt::metric`](crate::Attempt::metric).
    pub fn min_metric(self, name: &str, floor: f64) -> Self {
        self.limit(Rule::MinMetric(name.to_owned()), floor)
    }

    /// A ceiling on the mean of a figure that attempts report.
    pub fn max_metric(self, name: &str, ceiling: f64) -> Self {
        self.limit(Rule::MaxMetric(name.to_owned()), ceiling)
    }

    /// Lets a win pass before it is accepted. Until it is, the gate does not protect it.
    pub fn allow_wins(mut self) -> Self {
        self.policy.allow_wins = true;
        self
    }

    /// Refuses to accept an added case that has no `source`.
    pub fn require_source(mut self) -> Self {
        self.policy.require_source = true;
        self
    }

    /// How often the statistical tests of a run may block an unchanged system. The default is 0.05.
    pub fn false_alarm_rate(mut self, rate: f64) -> Self {
        self.policy.false_alarm_rate = rate;
        self
    }

    /// The most attempts, confirmations included, that a suspicious case gets. The default is 30.
    pub fn confirm_up_to(mut self, attempts: u32) -> Self {
        self.policy.confirm_up_to = attempts;
        self
    }

    fn limit(mut self, rule: Rule, limit: f64) -> Self {
        self.policy.limits.insert(rule, limit);
        self
    }

    /// Does what the command line asks. It returns only if the gate passes: otherwise it ends the
    /// process, with status 1 for a block and 2 for bad input, so that a `main` that drops the
    /// result cannot turn CI green.
    pub fn run(mut self) -> ExitCode {
        std::mem::forget(self.unrun.take());
        match self.start() {
            Ok(Decision::Pass) => ExitCode::SUCCESS,
            Ok(Decision::Block) => std::process::exit(1),
            Err(error) => fail(&error),
        }
    }

    fn start(self) -> Result<Decision> {
        let flags = Flags::from_env()?;
        self.check()?;
        self.check_judges()?;
        crate::report::check(&flags)?;
        crate::attempt::keep_panics_tidy(flags.libtest.no_capture);
        let session = Session::new(self, flags);
        if session.flags.libtest.list {
            return session.list();
        }
        let _watch = crate::execute::Watch::start()?;
        if session.flags.calibrate {
            return session.calibrate();
        }
        match nextest::run_id(&session.flags) {
            Some(run_id) => nextest::run(&session, &run_id),
            None if session.flags.audit => session.audit(),
            None => session.run(),
        }
    }

    fn check(&self) -> Result<()> {
        let Declaration { file, line, .. } = self.declaration;
        let counts =
            [("attempts", self.defaults.attempts), ("confirm_up_to", self.policy.confirm_up_to)];
        let wrong = counts.iter().filter(|(_, count)| !(1..=MAX_ATTEMPTS).contains(count));
        Error::all(wrong.map(|(name, count)| {
            Error::at(
                file,
                line,
                format_args!("`{name}` is {count}, and must be from 1 to {MAX_ATTEMPTS}"),
            )
        }))?;
        self.policy.check(file, line)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Decision {
    Pass,
    Block,
}

impl Decision {
    fn pass_if(passes: bool) -> Self {
        if passes { Self::Pass } else { Self::Block }
    }
}
