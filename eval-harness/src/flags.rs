//! The command line: libtest's flags, the harness's own, and their twin variables.

use std::env;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::FalseyValueParser;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, Args, CommandFactory, FromArgMatches, Parser, ValueEnum};
use libtest_mimic::{ColorSetting, FormatSetting};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::plan::{IgnoredCases, Selection, Shard, Variant};

/// Stands for the reason in a suggested command, and is itself none.
pub(crate) const REASON_TO_FILL_IN: &str = "why this is right";

/// Runs the evals and gates them against the committed baseline.
/// Exit status: 0 pass, 1 block, 2 bad input or usage.
#[derive(Debug, Parser)]
#[command(
    override_usage = "cargo test --test <TARGET> -- [OPTIONS] [FILTERS]...",
    args_override_self = true
)]
pub(crate) struct Flags {
    /// Write the results as the baseline, then gate against it
    #[arg(long, env = "EVAL_ACCEPT", conflicts_with_all = ["against", "audit"])]
    pub(crate) accept: bool,
    /// Why a pass is lost or the gate is loosened; stored by --accept
    #[arg(long, env = "EVAL_REASON", value_name = "TEXT")]
    pub(crate) reason: Option<String>,
    /// Take results from stored runs (`last`, or folders) [env: EVAL_FROM, separated as in PATH]
    #[arg(long, value_name = "RUN", num_args = 1..)]
    pub(crate) from: Vec<PathBuf>,
    /// With --from: apply today's scorers to the stored outputs
    #[arg(long, env = "EVAL_RESCORE", conflicts_with = "resume")]
    pub(crate) rescore: bool,
    /// Run only what the last run, or the one given to --from, left unresolved
    #[arg(long, env = "EVAL_RESUME")]
    pub(crate) resume: bool,
    /// Make and record the calls that have no usable recording
    #[arg(long, env = "EVAL_LIVE")]
    live: bool,
    /// Make every call anew, and leave the committed recordings alone
    #[arg(long, env = "EVAL_FRESH")]
    fresh: bool,
    /// Make no new calls once the run has cost this much
    #[arg(long, env = "EVAL_MAX_COST", value_name = "USD", value_parser = dollars)]
    pub(crate) max_cost: Option<f64>,
    /// Check the scorers and the coverage, without running the system
    #[arg(long, env = "EVAL_AUDIT", conflicts_with_all = ["resume", "live", "fresh", "calibrate"])]
    pub(crate) audit: bool,
    /// Run the judges on their development samples, in place of the cases; filters name judges
    #[arg(long, env = "EVAL_CALIBRATE", conflicts_with_all = ["accept", "audit", "from", "resume", "fresh", "shard", "tag"])]
    pub(crate) calibrate: bool,
    /// With --calibrate: test the judges on their held-out samples, which spends those
    #[arg(long, env = "EVAL_HELD_OUT", requires = "calibrate")]
    pub(crate) held_out: bool,
    /// Use the baseline and recordings of this model or prompt
    #[arg(long, env = "EVAL_VARIANT", value_name = "NAME", default_value = "default")]
    pub(crate) variant: Variant,
    /// Compare with another variant's baseline (`default` is the plain one)
    #[arg(long, env = "EVAL_AGAINST", value_name = "NAME")]
    pub(crate) against: Option<Variant>,
    /// Run the cases that have this tag, or this slice as COLUMN=VALUE
    #[arg(long, env = "EVAL_TAG")]
    tag: Vec<String>,
    /// Run part I of N, counting from 1
    #[arg(long, env = "EVAL_SHARD", value_name = "I/N")]
    shard: Option<Shard>,
    /// Write these reports too
    #[arg(long, env = "EVAL_REPORT", value_name = "KINDS", value_delimiter = ',')]
    pub(crate) report: Vec<ReportKind>,
    /// Where the run's files go [default: a new folder under target/evals]
    #[arg(long, env = "EVAL_OUT", value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) libtest: LibtestFlags,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "As in cargo test")]
pub(crate) struct LibtestFlags {
    /// Run the cases whose names contain any of these
    filters: Vec<String>,
    /// Match filters against whole names
    #[arg(long)]
    exact: bool,
    /// Leave out the cases whose names contain this
    #[arg(long, value_name = "FILTER")]
    skip: Vec<String>,
    /// Run only ignored cases
    #[arg(long, conflicts_with = "include_ignored")]
    ignored: bool,
    /// Run ignored cases too
    #[arg(long)]
    include_ignored: bool,
    /// List the cases
    #[arg(long)]
    pub(crate) list: bool,
    /// Print logs, and backtraces under RUST_BACKTRACE, as they happen
    #[arg(long, alias = "nocapture", env = "RUST_TEST_NOCAPTURE")]
    pub(crate) no_capture: bool,
    /// Show the logs of unchanged cases too
    #[arg(long)]
    pub(crate) show_output: bool,
    /// Attempts in flight [default: one for each core, and 64 async ones]
    #[arg(long, env = "RUST_TEST_THREADS", value_name = "N")]
    pub(crate) test_threads: Option<NonZeroUsize>,
    /// One character for each case, as --format terse
    #[arg(long, short)]
    quiet: bool,
    /// How test lines are printed
    #[arg(long)]
    format: Option<FormatSetting>,
    /// When to use colour
    #[arg(long, default_value = "auto")]
    pub(crate) color: ColorSetting,
    /// Write the test lines to a file
    #[arg(long, value_name = "PATH")]
    pub(crate) logfile: Option<String>,
}

/// Flags that editors and scripts pass to every test binary, and that change nothing here.
fn idle_libtest_flags() -> impl Iterator<Item = Arg> {
    let switches = [
        "test",
        "bench",
        "report-time",
        "ensure-time",
        "shuffle",
        "fail-fast",
        "exclude-should-panic",
        "force-run-in-process",
    ];
    let switches = switches.map(|name| Arg::new(name).long(name).action(ArgAction::SetTrue));
    let valued = [Arg::new("unstable").short('Z'), Arg::new("seed").long("shuffle-seed")];
    switches.into_iter().chain(valued).map(|arg| arg.hide(true))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum ReportKind {
    Html,
    Junit,
}

/// Where the replies to recorded calls come from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Replies {
    #[default]
    Replay,
    Live,
    Fresh,
}

impl Flags {
    /// Parses this process's arguments. Clap itself exits on `--help` (0) and on a wrong flag (2).
    pub(crate) fn from_env() -> Result<Self> {
        let command = Self::command().args(idle_libtest_flags()).mut_args(|arg| {
            let is_switch = matches!(arg.get_action(), ArgAction::SetTrue);
            let arg = if is_switch { arg.value_parser(FalseyValueParser::new()) } else { arg };
            // A variable that is blank or off counts as not set, so that it conflicts with no flag.
            let is_off = arg.get_env().and_then(env::var_os).is_some_and(|value| {
                value.is_empty() || is_switch && (value == "0" || value == "false")
            });
            if is_off { arg.env(None) } else { arg }
        });
        let matches = command.get_matches();
        let mut flags = Self::from_arg_matches(&matches).map_err(Error::new)?;
        if let Some(runs) = variable("EVAL_FROM").filter(|_| flags.from.is_empty()) {
            flags.from = env::split_paths(&runs).collect();
        }
        flags.reason.take_if(|reason| ["", REASON_TO_FILL_IN].contains(&reason.trim()));

        for (flag, is_on) in
            [("accept", flags.accept), ("audit", flags.audit), ("calibrate", flags.calibrate)]
        {
            if is_on && matches.value_source(flag) == Some(ValueSource::EnvVariable) && is_ci() {
                let cause = format!("EVAL_{} is set, and so is CI", flag.to_uppercase());
                let help =
                    format!("a stray variable must not turn CI green: unset it, or pass --{flag}");
                return Err(Error::new(cause).help(help));
            }
        }
        if flags.audit && !flags.from.is_empty() {
            return Err(Error::new("--audit cannot be used with --from or EVAL_FROM")
                .help("it tries today's scorers, and reads no stored run"));
        }
        if flags.rescore && flags.from.is_empty() {
            return Err(Error::new("--rescore needs a stored run").help("add `--from last`"));
        }
        if flags.fresh && !flags.from.is_empty() && !(flags.accept || flags.rescore || flags.resume)
        {
            return Err(Error::new("--fresh makes every call anew, and --from makes none")
                .help("drop one of them"));
        }
        if flags.resume && flags.from.len() > 1 {
            return Err(Error::new("--resume takes one run").help("resume each, then merge them"));
        }
        Ok(flags)
    }

    pub(crate) fn replies(&self) -> Replies {
        match (self.fresh, self.live) {
            (true, _) => Replies::Fresh,
            (false, true) => Replies::Live,
            (false, false) => Replies::Replay,
        }
    }

    pub(crate) fn selection(&self) -> Selection {
        let libtest = &self.libtest;
        Selection {
            filters: libtest.filters.clone(),
            skip: libtest.skip.clone(),
            exact: libtest.exact,
            tags: self.tag.clone(),
            shard: self.shard,
            ignored: match (libtest.ignored, libtest.include_ignored) {
                (true, _) => IgnoredCases::Only,
                (false, true) => IgnoredCases::Too,
                (false, false) => IgnoredCases::Left,
            },
        }
    }
}

impl LibtestFlags {
    pub(crate) fn format(&self) -> FormatSetting {
        self.format.unwrap_or(if self.quiet { FormatSetting::Terse } else { FormatSetting::Pretty })
    }
}

pub(crate) fn is_ci() -> bool {
    variable("CI").is_some()
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn dollars(text: &str) -> std::result::Result<f64, &'static str> {
    let amount = text.parse::<f64>().ok().filter(|usd| usd.is_finite() && *usd >= 0.0);
    amount.ok_or("expected an amount in US dollars, such as 2.50")
}
