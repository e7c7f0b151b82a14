//! The suite that users build in `main`.

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use super::request::Command;
use super::settings::SuiteSettings;
use super::setup::{Exit, Setup};
use super::{audit, calibrate, child, compare, console, flags, nextest, review, run};
use crate::calls::{Mask, Price, Redirect};
use crate::error::{Error, Result};
use crate::gate::{LabelFigure, Policy, Rule, milliseconds};
use crate::judge::Judge;
use crate::record::Declaration;
#[cfg(feature = "endpoint")]
use crate::report::mutants::Waiver;
use crate::run::{Defaults, Watch, keep_panics_tidy};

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
/// The baseline records the policy, so a change to it blocks until it is accepted. Loosening any
/// rule takes a reason.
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
    settings: SuiteSettings,
    unrun: Unrun,
}

/// Fails the process if its suite is dropped without having run.
#[derive(Debug)]
struct Unrun {
    has_run: bool,
}

impl Drop for Unrun {
    fn drop(&mut self) {
        if !self.has_run && !std::thread::panicking() {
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
    let defaults = Defaults {
        attempts: 1,
        baseline_attempts: 1,
        timeout: Duration::from_secs(120),
        isolated: false,
        is_handed_on: false,
    };
    let settings = SuiteSettings {
        declaration,
        defaults,
        policy: Policy::default(),
        labels: Default::default(),
        calls: Default::default(),
        judges: Vec::new(),
        #[cfg(feature = "endpoint")]
        waivers: Vec::new(),
    };
    Suite { settings, unrun: Unrun { has_run: false } }
}

impl Suite {
    /// How often to try each case that does not say. The default is once, which is judged strictly.
    pub fn attempts(mut self, attempts: u32) -> Self {
        self.settings.defaults.attempts = attempts;
        self
    }

    /// How many attempts the baseline entry of each case rests on, unless the case says. Accepting
    /// makes them, once; a run then makes further attempts only of what looks worse.
    ///
    /// They enter no rate and keep no recordings. If they call a model, accepting takes `--live`.
    /// A critical case that fails one cannot be accepted.
    pub fn baseline_attempts(mut self, attempts: u32) -> Self {
        self.settings.defaults.baseline_attempts = attempts;
        self
    }

    /// How far a graded value may fall below its entry. The default is 0.05.
    ///
    /// A smaller fall leaves the entry as it is, so that several add up.
    pub fn max_score_drop(mut self, drop: f64) -> Self {
        self.settings.policy.max_score_drop = drop;
        self
    }

    /// The time limit of an attempt whose case does not give one. The default is two minutes.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.settings.defaults.timeout = limit;
        self
    }

    /// Says what is under test, such as the model or the prompt's revision. Reports show it, and
    /// runs with different labels cannot be merged.
    pub fn label(mut self, name: &str, value: impl Display) -> Self {
        self.settings.labels.insert(name.to_owned(), value.to_string());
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

    /// A floor on the mean F1 of the labels that [`classify`](crate::scorers::classify) expects.
    /// Where named parts have a confusion table each, it applies to every one.
    pub fn min_macro_f1(self, floor: f64) -> Self {
        self.limit(Rule::MinMacroF1, floor)
    }

    /// A floor on how many of the predictions of `label` are right.
    pub fn min_precision(self, label: &str, floor: f64) -> Self {
        self.limit(Rule::MinOfLabel(LabelFigure::Precision, label.to_owned()), floor)
    }

    /// A floor on how many of the cases that expect `label` get it.
    pub fn min_recall(self, label: &str, floor: f64) -> Self {
        self.limit(Rule::MinOfLabel(LabelFigure::Recall, label.to_owned()), floor)
    }

    /// A floor on the harmonic mean of the precision and recall of `label`.
    pub fn min_f1(self, label: &str, floor: f64) -> Self {
        self.limit(Rule::MinOfLabel(LabelFigure::F1, label.to_owned()), floor)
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
        self.settings.policy.allow_wins = true;
        self
    }

    /// Refuses to accept an added case that has no `source`.
    pub fn require_source(mut self) -> Self {
        self.settings.policy.require_source = true;
        self
    }

    /// How often the statistical tests of a run may block an unchanged system. The default is 0.05.
    pub fn false_alarm_rate(mut self, rate: f64) -> Self {
        self.settings.policy.false_alarm_rate = rate;
        self
    }

    /// The most attempts, confirmations included, that a suspicious case gets. The default is 60.
    ///
    /// A case that passed most of its entry's attempts, and has yet to pass one, is tried beyond
    /// that: until it passes or its fall is proven.
    pub fn confirm_up_to(mut self, attempts: u32) -> Self {
        self.settings.policy.confirm_up_to = attempts;
        self
    }

    /// Declares a judge that cases use, so that `--calibrate` can test it. A run blocks if it uses a
    /// judge that is not declared, or not fit.
    ///
    /// ```no_run
    /// # #[cfg(feature = "judge")] mod evals {
    /// use eval_harness::judge::{Judge, Model, Rubric};
    ///
    /// static REFUSES: Judge = Judge::new("refuses", Rubric::REFUSAL, Model::named("gpt-4.1-mini"))
    ///     .held_out("golden/refusals-held-out.csv");
    ///
    /// fn main() -> std::process::ExitCode {
    ///     eval_harness::suite!(expected_cases = 12).judge(&REFUSES).run()
    /// }
    /// # }
    /// # fn main() {}
    /// ```
    pub fn judge(mut self, judge: &'static Judge) -> Self {
        self.settings.policy.judges.extend(judge.settings());
        self.settings.judges.push(judge);
        self
    }

    /// Leaves a field out when requests are matched with recordings, by its JSON pointer within a
    /// request's body or a recorded closure's key. A step `*` stands for every item.
    ///
    /// ```no_run
    /// fn main() -> std::process::ExitCode {
    ///     eval_harness::suite!(expected_cases = 12).mask_pointer("/messages/*/id").run()
    /// }
    /// ```
    pub fn mask_pointer(mut self, pointer: &str) -> Self {
        self.settings.calls.masks.push(Mask::Pointer(pointer.to_owned()));
        self
    }

    /// Leaves out whatever `pattern` matches, such as a date, in any text of a request.
    pub fn mask_regex(mut self, pattern: &str) -> Self {
        self.settings.calls.masks.push(Mask::Regex(pattern.to_owned()));
        self
    }

    /// Leaves out a request header that has no bearing on the reply.
    pub fn mask_header(mut self, name: &str) -> Self {
        self.settings.calls.masks.push(Mask::Header(name.to_owned()));
        self
    }

    /// Declares that `variable` holds no secret, though its name (such as `STOP_TOKEN`) or its use
    /// as a key suggests one. Its value is then written to recordings and reports like any text.
    pub fn not_secret(mut self, variable: &str) -> Self {
        self.settings.calls.not_secret.push(variable.to_owned());
        self
    }

    /// Records an application that finds its provider's URL in `variable`, with no change to its
    /// code. Every attempt runs in a process of its own, in which `variable` is the attempt's
    /// [endpoint](crate::Attempt) for `upstream`. Needs the `endpoint` feature, and Unix.
    ///
    /// A call through the variable is a fixture's while one is being built, the scorer's once the
    /// system has returned, and otherwise the system's. `main` may set a client up before it runs
    /// the suite, but nothing answers that client until then.
    ///
    /// ```no_run
    /// fn main() -> std::process::ExitCode {
    ///     eval_harness::suite!(expected_cases = 12)
    ///         .redirect("OPENAI_BASE_URL", "https://api.openai.com/v1")
    ///         .stand_in_key("OPENAI_API_KEY")
    ///         .run()
    /// }
    /// ```
    pub fn redirect(mut self, variable: &str, upstream: impl AsRef<str>) -> Self {
        let (variable, upstream) = (variable.to_owned(), upstream.as_ref().to_owned());
        self.settings.calls.application.redirects.push(Redirect { variable, upstream });
        self.settings.defaults.isolated = true;
        self
    }

    /// Gives `variable` a dummy key in isolated attempts and in [commands](crate::Attempt::command),
    /// if it is unset or empty and the run is not live. Its value is a secret, whatever its name.
    pub fn stand_in_key(mut self, variable: &str) -> Self {
        self.settings.calls.application.keys.push(variable.to_owned());
        self
    }

    /// Lets `--mutate` pass though no case protects the instructions, or the names of tools, that
    /// hold `text`. They are still tried, and one that is unresolved still blocks.
    ///
    /// ```no_run
    /// fn main() -> std::process::ExitCode {
    ///     eval_harness::suite!(expected_cases = 12).waive("Be warm", "tone is read by hand").run()
    /// }
    /// ```
    #[cfg(feature = "endpoint")]
    pub fn waive(mut self, text: &str, reason: &str) -> Self {
        self.settings.waivers.push(Waiver { text: text.to_owned(), reason: reason.to_owned() });
        self
    }

    /// Prices the tokens of `model`, named exactly as requests name it.
    pub fn price(mut self, model: &str, price: Price) -> Self {
        self.settings.calls.prices.insert(model, price);
        self
    }

    /// How many live requests may be under way at once, and as many recorded closures. Default: 8.
    pub fn max_concurrent_calls(mut self, calls: usize) -> Self {
        self.settings.calls.caps.concurrent = calls;
        self
    }

    /// How many live calls may start in a minute, evenly spaced and retries included.
    pub fn max_calls_per_minute(mut self, calls: u32) -> Self {
        self.settings.calls.caps.per_minute = Some(calls);
        self
    }

    /// How often the endpoint repeats a live request after a fault that may pass. Default: 4.
    pub fn max_retries(mut self, retries: usize) -> Self {
        self.settings.calls.caps.retries = retries;
        self
    }

    fn limit(mut self, rule: Rule, limit: f64) -> Self {
        self.settings.policy.limits.insert(rule, limit);
        self
    }

    /// Does what the command line asks. It returns only if the gate passes: otherwise it ends the
    /// process, with status 1 for a block and 2 for bad input, so that a `main` that drops the
    /// result cannot turn CI green.
    pub fn run(mut self) -> ExitCode {
        self.unrun.has_run = true;
        match start(self.settings) {
            Ok(Exit::Pass) => ExitCode::SUCCESS,
            Ok(Exit::Block) => std::process::exit(1),
            Err(error) => fail(&error),
        }
    }
}

fn start(mut settings: SuiteSettings) -> Result<Exit> {
    if flags::is_isolated_attempt() {
        child::run(&settings);
    }
    let (command, options) = flags::parse()?;
    settings.defaults.is_handed_on = matches!(command, Command::Nextest { .. });
    settings.check()?;
    keep_panics_tidy(options.no_capture);
    let setup = Setup::new(settings, options);
    let _watch = (!matches!(command, Command::List)).then(Watch::start).transpose()?;
    match &command {
        Command::List => console::list(&setup),
        Command::Run { source, accept } => run::run(&setup, source, accept.as_ref()),
        Command::Nextest { run_id, accept } => nextest::run(&setup, run_id, accept.as_ref()),
        Command::Compare { variants, source } => compare::run(&setup, variants, source),
        Command::Review { source, reason } => review::run(&setup, source, reason.as_ref()),
        #[cfg(feature = "endpoint")]
        Command::Mutate => super::mutate::run(&setup),
        #[cfg(not(feature = "endpoint"))]
        Command::Mutate => {
            Err(Error::new(eval_harness_core::feature::needs!("--mutate", "endpoint")))
        }
        Command::Audit => audit::run(&setup),
        Command::Calibrate(sample) => calibrate::run(&setup, *sample),
    }
}
