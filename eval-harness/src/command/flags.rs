//! The command line: libtest's flags, the harness's own, and their twin variables.
//! Nothing else reads them.

use std::env;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::builder::FalseyValueParser;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, Args, CommandFactory, FromArgMatches, Parser};
use libtest_mimic::{Arguments, ColorSetting, FormatSetting};

use super::request::{Accept, Command, LAST, RunOptions, Source, StoredRun};
use crate::error::{Error, Result};
use crate::record::{IgnoredCases, Replies, SampleKind, Selection, Shard, Variant};
use crate::report::{self, Audience, GitHub, REASON_TO_FILL_IN};

/// Runs the evals and gates them against the committed baseline.
/// Exit status: 0 pass, 1 block, 2 bad input or usage.
#[derive(Debug, Parser)]
#[command(
    override_usage = "cargo test --test <TARGET> -- [OPTIONS] [FILTERS]...",
    args_override_self = true
)]
struct Flags {
    /// Write the results as the baseline, then gate against it
    #[arg(long, env = "EVAL_ACCEPT", conflicts_with_all = ["against", "audit"])]
    accept: bool,
    /// Step through the last run's changes at a terminal, and accept or skip each
    #[arg(long, env = "EVAL_REVIEW", conflicts_with_all = ["accept", "against", "compare", "audit", "calibrate", "resume", "rescore", "fresh"])]
    review: bool,
    /// Why a pass is lost or the gate is loosened; stored by --accept
    #[arg(long, env = "EVAL_REASON", value_name = "TEXT")]
    reason: Option<String>,
    /// Take results from stored runs (`last`, or folders) [env: EVAL_FROM, separated as in PATH]
    #[arg(long, value_name = "RUN", num_args = 1..)]
    from: Vec<PathBuf>,
    /// With --from: apply today's scorers to the stored outputs
    #[arg(long, env = "EVAL_RESCORE", conflicts_with = "resume")]
    rescore: bool,
    /// Run only what the last run, or the one given to --from, left unresolved
    #[arg(long, env = "EVAL_RESUME")]
    resume: bool,
    /// Make and record the calls that have no usable recording
    #[arg(long, env = "EVAL_LIVE")]
    live: bool,
    /// Make every call anew, and leave the committed recordings alone
    #[arg(long, env = "EVAL_FRESH")]
    fresh: bool,
    /// Make no new calls once the run has cost this much
    #[arg(long, env = "EVAL_MAX_COST", value_name = "USD", value_parser = dollars)]
    max_cost: Option<f64>,
    /// Check the scorers and the coverage, without running the system
    #[arg(long, env = "EVAL_AUDIT", conflicts_with_all = ["resume", "live", "fresh", "calibrate"])]
    audit: bool,
    /// Find the instructions and tools that no case protects; filters match their text
    #[arg(long, env = "EVAL_MUTATE", conflicts_with_all = ["accept", "against", "audit", "calibrate", "compare", "resume", "shard"])]
    mutate: bool,
    /// Run the judges on their development samples, in place of the cases; filters name judges
    #[arg(long, env = "EVAL_CALIBRATE", conflicts_with_all = ["accept", "audit", "from", "resume", "fresh", "shard", "tag"])]
    calibrate: bool,
    /// With --calibrate: test the judges on their held-out samples, which spends those
    #[arg(long, env = "EVAL_HELD_OUT", requires = "calibrate")]
    held_out: bool,
    /// Use the baseline and recordings of this model or prompt
    #[arg(long, env = "EVAL_VARIANT", value_name = "NAME", default_value = "default")]
    variant: Vec<Variant>,
    /// Run these variants and set them side by side (`default` is the plain one)
    #[arg(long, env = "EVAL_COMPARE", value_name = "A,B,C", value_delimiter = ',', value_parser = listed_variant, conflicts_with_all = ["accept", "against", "variant", "audit", "calibrate"])]
    compare: Vec<Variant>,
    /// Compare with another variant's baseline (`default` is the plain one)
    #[arg(long, env = "EVAL_AGAINST", value_name = "NAME")]
    against: Option<Variant>,
    /// Run the cases that have this tag, or this slice as COLUMN=VALUE
    #[arg(long, env = "EVAL_TAG")]
    tag: Vec<String>,
    /// Run part I of N, counting from 1
    #[arg(long, env = "EVAL_SHARD", value_name = "I/N")]
    shard: Option<Shard>,
    /// Write these reports too
    #[arg(long, env = "EVAL_REPORT", value_name = "KINDS", value_delimiter = ',')]
    #[arg(value_parser = report::OPTIONAL_REPORTS.map(|it| it.name))]
    report: Vec<String>,
    /// Where the run's files go [default: a new folder under target/evals]
    #[arg(long, env = "EVAL_OUT", value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    libtest: LibtestFlags,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "As in cargo test")]
struct LibtestFlags {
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
    list: bool,
    /// Print logs, and backtraces under RUST_BACKTRACE, as they happen
    #[arg(long, alias = "nocapture", env = "RUST_TEST_NOCAPTURE")]
    no_capture: bool,
    /// Show the logs of unchanged cases too
    #[arg(long)]
    show_output: bool,
    /// Attempts in flight [default: one for each core, and 64 async ones]
    #[arg(long, env = "RUST_TEST_THREADS", value_name = "N")]
    test_threads: Option<NonZeroUsize>,
    /// One character for each case, as --format terse
    #[arg(long, short)]
    quiet: bool,
    /// How test lines are printed
    #[arg(long)]
    format: Option<FormatSetting>,
    /// When to use colour
    #[arg(long, default_value = "auto")]
    color: ColorSetting,
    /// Write the test lines to a file
    #[arg(long, value_name = "PATH")]
    logfile: Option<PathBuf>,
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

/// Whether another process of this binary started this one, to make one attempt.
pub(super) fn is_isolated_attempt() -> bool {
    env::args_os().nth(1).is_some_and(|first| first == crate::run::isolated::FLAG)
}

pub(super) fn parse() -> Result<(Command, RunOptions)> {
    let flags = Flags::from_env()?;
    Ok((flags.to_command()?, flags.into_options()))
}

impl Flags {
    /// Parses this process's arguments. Clap itself exits on `--help` (0) and on a wrong flag (2).
    fn from_env() -> Result<Self> {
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
        // A case may change the working directory.
        let named = flags.from.iter_mut().filter(|path| *path != Path::new(LAST));
        for path in named.chain(&mut flags.out).chain(&mut flags.libtest.logfile) {
            *path = std::path::absolute(&path).map_err(|cause| Error::io("find", path, &cause))?;
        }
        flags.reason.take_if(|reason| ["", REASON_TO_FILL_IN].contains(&reason.trim()));

        for (flag, is_on) in [
            ("accept", flags.accept),
            ("review", flags.review),
            ("audit", flags.audit),
            ("calibrate", flags.calibrate),
            ("mutate", flags.mutate),
            ("compare", !flags.compare.is_empty()),
        ] {
            if is_on
                && matches.value_source(flag) == Some(ValueSource::EnvVariable)
                && variable("CI").is_some()
            {
                let cause = format!("EVAL_{} is set, and so is CI", flag.to_uppercase());
                let help =
                    format!("a stray variable must not turn CI green: unset it, or pass --{flag}");
                return Err(Error::new(cause).help(help));
            }
        }
        flags.check_variants()?;
        if flags.audit && !flags.from.is_empty() {
            return Err(Error::new("--audit cannot be used with --from or EVAL_FROM")
                .help("it tries today's scorers, and reads no stored run"));
        }
        if flags.mutate && !flags.from.is_empty() {
            return Err(Error::new("--mutate cannot be used with --from or EVAL_FROM")
                .help("it starts from the committed recordings, and reads no stored run"));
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
        if flags.rescore && flags.from.len() > 1 {
            return Err(Error::new("--rescore takes one run")
                .help("merge the runs with --from, then rescore `last`"));
        }
        report::check_features(&flags.report)?;
        Ok(flags)
    }

    fn check_variants(&self) -> Result<()> {
        let repeated =
            (1..self.compare.len()).find(|&at| self.compare[..at].contains(&self.compare[at]));
        if self.variant.iter().any(|other| *other != self.variant[0]) {
            let names: Vec<_> = self.variant.iter().map(Variant::to_string).collect();
            let help = format!("to set them side by side, use `--compare {}`", names.join(","));
            Err(Error::new("--variant takes one name, and was given several").help(help))
        } else if let Some(at) = repeated {
            Err(Error::new(format_args!("--compare names `{}` twice", self.compare[at])))
        } else if self.compare.len() == 1 {
            Err(Error::new("--compare takes two or more variants")
                .help("separate them with commas, as in `--compare default,small`"))
        } else {
            Ok(())
        }
    }

    fn to_command(&self) -> Result<Command> {
        let accept = self.accept.then(|| Accept { reason: self.reason.clone() });
        let is_one_test = self.libtest.exact && self.libtest.filters.len() == 1;
        let nextest = env::var("NEXTEST_RUN_ID").ok().filter(|_| is_one_test);
        let mut from = self.from.iter().map(|path| StoredRun::named(path));
        let source = match from.next() {
            first if self.resume => Source::Resume(
                first.or(self.out.clone().map(StoredRun::At)).unwrap_or(StoredRun::Last),
            ),
            None if self.review => Source::Stored(vec![StoredRun::Last]),
            None => Source::New,
            Some(run) if self.rescore => Source::Rescore(run),
            Some(run) => Source::Stored([run].into_iter().chain(from).collect()),
        };
        let is_new_run = matches!(source, Source::New)
            && !self.audit
            && !self.mutate
            && !self.calibrate
            && self.compare.is_empty();
        Ok(match nextest {
            _ if self.libtest.list => Command::List,
            Some(run_id) if is_new_run => Command::Nextest { run_id, accept },
            Some(_) => {
                let cause = "--from, --resume, --review, --compare, --audit, --mutate and --calibrate are about a whole run, and nextest runs one case at a time";
                return Err(Error::new(cause).help("use `cargo test` for them"));
            }
            None if self.calibrate => Command::Calibrate(if self.held_out {
                SampleKind::HeldOut
            } else {
                SampleKind::Development
            }),
            None if !self.compare.is_empty() => {
                Command::Compare { variants: self.compare.clone(), source }
            }
            None if self.review => Command::Review { source, reason: self.reason.clone() },
            None if self.mutate => Command::Mutate,
            None if self.audit => Command::Audit,
            None => Command::Run { source, accept },
        })
    }

    fn into_options(self) -> RunOptions {
        let (selection, libtest) = (self.selection(), self.libtest);
        let path = |name| variable(name).map(PathBuf::from);
        let is_github = variable("GITHUB_ACTIONS").is_some_and(|value| value == "true");
        let usual_format = if libtest.quiet { FormatSetting::Terse } else { FormatSetting::Pretty };
        RunOptions {
            selection,
            variant: self.variant.into_iter().next().unwrap_or_default(),
            against: self.against,
            replies: match (self.fresh, self.live) {
                (true, _) => Replies::Fresh,
                (false, true) => Replies::Live,
                (false, false) => Replies::Replay,
            },
            max_cost: self.max_cost,
            in_flight: libtest.test_threads,
            no_capture: libtest.no_capture,
            out: self.out,
            root: path("CARGO_MANIFEST_DIR"),
            test_lines: Arguments {
                test_threads: Some(1),
                color: Some(libtest.color),
                format: Some(libtest.format.unwrap_or(usual_format)),
                logfile: libtest.logfile.map(|path| path.display().to_string()),
                ..Arguments::default()
            },
            audience: Audience {
                reports: self.report.clone(),
                wants_logs: libtest.show_output,
                is_ci: variable("CI").is_some(),
                github: is_github.then(|| GitHub {
                    summary: path("GITHUB_STEP_SUMMARY"),
                    workspace: path("GITHUB_WORKSPACE"),
                }),
            },
        }
    }

    fn selection(&self) -> Selection {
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

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// A list may have a space after each comma.
fn listed_variant(name: &str) -> std::result::Result<Variant, &'static str> {
    name.trim().parse()
}

fn dollars(text: &str) -> std::result::Result<f64, &'static str> {
    let amount = text.parse::<f64>().ok().filter(|usd| usd.is_finite() && *usd >= 0.0);
    amount.ok_or("expected an amount in US dollars, such as 2.50")
}
