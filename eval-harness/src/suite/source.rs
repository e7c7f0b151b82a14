//! Where a run's results come from: running anew, resuming, or stored runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::session::Session;
use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;
use crate::flags::Replies;
use crate::plan::{Plan, Scope, Selection};
use crate::policy::milliseconds;
use crate::record::{
    self, Build, Checkout, Ending, Event, Header, Lines, Results, RunFolder, Runs, Stored,
    Strictness, Writer,
};
use crate::report;

/// A run record that is open, with what it holds so far.
pub(super) struct Source {
    pub(super) record: OpenRecord,
    pub(super) scope: Scope,
    /// By position in the plan; empty if there are none yet.
    pub(super) results: Vec<Results>,
    pub(super) work: Work,
}

/// What the end of a run needs to know of its record.
pub(super) struct OpenRecord {
    /// `None` if nothing is to run and nobody asked for files.
    pub(super) folder: Option<RunFolder>,
    pub(super) header: Header,
    /// Set if the results were made elsewhere or earlier: where, and how that ended.
    pub(super) stored: Option<Provenance>,
}

pub(super) struct Provenance {
    pub(super) checkout: Option<Checkout>,
    pub(super) ending: Ending,
    pub(super) is_stale: bool,
}

pub(super) enum Work {
    None,
    Run(Arc<Writer>),
    Rescore(Arc<Writer>, Lines),
}

impl Session {
    pub(super) fn open(&self, plan: &Plan) -> Result<Source> {
        let source = if self.flags.resume {
            self.resume(plan)
        } else if self.flags.from.is_empty() {
            self.begin(plan)
        } else {
            self.stored(plan)
        }?;
        if let Some(folder) = &source.record.folder {
            report::clear(&folder.path);
            Runs::of(&self.target, &source.record.header.variant).set_last(&folder.path)?;
        }
        Ok(source)
    }

    pub(super) fn header(&self, plan: &Plan) -> Result<Header> {
        Ok(Header {
            version: Header::VERSION,
            suite: self.target.suite_name(),
            variant: self.flags.variant.clone(),
            binary: Build::this_binary()?,
            cases: plan.version(),
            cases_to_run: plan.cases.iter().filter(|case| case.ignored().is_none()).count(),
            policy: self.suite.policy.settings(),
            timeout_ms: milliseconds(self.suite.defaults.timeout),
            labels: self.suite.labels.clone(),
            selection: self.flags.selection(),
            replies: self.flags.replies(),
            nextest: None,
        })
    }

    /// The folder for a new record, unless another suite's results are in it.
    pub(super) fn new_folder(&self) -> Result<RunFolder> {
        let folder = RunFolder::take(&self.out)?;
        self.check_out_folder(&folder.path)?;
        self.set_fresh_run_aside(&folder.path)?;
        Ok(folder)
    }

    pub(super) fn check_out_folder(&self, folder: &Path) -> Result<()> {
        match Stored::open(folder) {
            Ok(other) if other.header.suite != self.target.suite_name() => {
                Err(refusal(&other, format_args!("it holds a run of {}", other.header.suite))
                    .help("give each suite its own --out"))
            }
            _ => Ok(()),
        }
    }

    fn begin(&self, plan: &Plan) -> Result<Source> {
        let scope = self.flags.selection().apply(plan)?;
        let header = self.header(plan)?;
        // `cargo test some_unit_test` comes by here too, and must not become the last run.
        let is_idle =
            scope.cases.is_empty() && scope.selection.shard.is_none() && self.flags.out.is_none();
        let folder = if is_idle { None } else { Some(self.new_folder()?) };
        let work = match &folder {
            Some(folder) => {
                folder.keep_for(header.binary)?;
                Work::Run(Arc::new(Writer::create(&folder.path, &header)?))
            }
            None => Work::None,
        };
        Ok(Source {
            record: OpenRecord { folder, header, stored: None },
            scope,
            results: Vec::new(),
            work,
        })
    }

    fn resume(&self, plan: &Plan) -> Result<Source> {
        let named = self.flags.from.first().or(self.flags.out.as_ref());
        let mut stored = self.open_stored(named.map_or(Path::new(LAST), PathBuf::as_path))?;
        let folder = RunFolder::take(&stored.folder)?;
        let mut results = vec![Results::default(); plan.cases.len()];
        stored.read(plan, Strictness::InputAndGrading, &mut results, None)?;

        let (now, then) = (self.header(plan)?, &stored.header);
        let is_fresh = |header: &Header| header.replies == Replies::Fresh;
        let changed = [
            (self.is_stale(&stored)?, "the build has changed since this run"),
            (
                then.policy != now.policy || then.timeout_ms != now.timeout_ms,
                "the policy has changed since this run",
            ),
            (then.labels != now.labels, "the suite's labels have changed since this run"),
            (then.variant != now.variant, "this run is of another variant"),
            (
                is_fresh(then) && !is_fresh(&now),
                "this run was made with --fresh, which resuming it takes too",
            ),
            (!is_fresh(then) && is_fresh(&now), "this run was made without --fresh"),
        ];
        if let Some((_, cause)) = changed.iter().find(|(changed, _)| *changed) {
            return Err(refusal(&stored, format_args!("cannot resume: {cause}"))
                .help("run without --resume to start anew"));
        }

        let selection = if now.selection == Selection::default() {
            then.selection.clone()
        } else {
            now.selection
        };
        let writer = Writer::reopen(&stored.folder, stored.whole_lines)?;
        writer.event(&Event::Resumed(now.replies))?;
        folder.keep_for(now.binary)?;
        let header = Header { replies: now.replies, ..stored.header };
        let record = OpenRecord { folder: Some(folder), header, stored: None };
        Ok(Source {
            record,
            scope: selection.apply(plan)?,
            results,
            work: Work::Run(Arc::new(writer)),
        })
    }

    fn stored(&self, plan: &Plan) -> Result<Source> {
        let flags = &self.flags;
        let mut runs =
            flags.from.iter().map(|run| self.open_stored(run)).collect::<Result<Vec<_>>>()?;
        self.check_alike(&runs)?;
        // Only `last` brings its filters along. A part that is named must not pass for the whole.
        let mut selection = flags.selection();
        if selection == Selection::default() && flags.from == [Path::new(LAST)] {
            selection = Selection { shard: None, ..runs[0].header.selection.clone() };
        }
        let mut header = Header {
            selection: selection.clone(),
            cases: plan.version(),
            nextest: None,
            replies: match flags.replies() {
                Replies::Fresh if flags.rescore => Replies::Fresh,
                _ => runs[0].header.replies,
            },
            ..runs[0].header.clone()
        };
        let is_out =
            |run: &Stored| flags.out.as_ref().is_some_and(|out| is_same_folder(out, &run.folder));
        let in_place =
            runs.len() == 1 && !flags.rescore && (flags.out.is_none() || is_out(&runs[0]));
        if let Some(run) = runs.iter().find(|run| !in_place && is_out(run)) {
            return Err(refusal(run, "--out would overwrite this run").help("name another folder"));
        }
        if flags.rescore && runs.len() > 1 {
            return Err(Error::new("--rescore takes one run")
                .help("merge the runs with --from, then rescore `last`"));
        }

        let folder = if in_place { RunFolder::take(&runs[0].folder)? } else { self.new_folder()? };
        report::clear(&folder.path);

        // All is checked before anything is copied, so that a refused merge leaves no record.
        let strictness =
            if flags.rescore { Strictness::InputOnly } else { Strictness::InputAndGrading };
        let read = |runs: &mut [Stored], copy_to| {
            let mut results = vec![Results::default(); plan.cases.len()];
            runs.iter_mut()
                .try_for_each(|run| run.read(plan, strictness, &mut results, copy_to))
                .map(|()| results)
        };
        let mut results = read(&mut runs, None)?;
        let provenance = self.provenance(&runs)?;
        let mut checkout = provenance.checkout.clone();
        if flags.rescore && provenance.is_stale {
            // One build's outputs with another's verdicts are the work of neither.
            (header.binary, checkout) = (Fingerprint::default(), None);
        }

        let mut work = Work::None;
        if !in_place {
            self.carry_recordings(&runs, &folder.path)?;
            let writer = Writer::create(&folder.path, &header)?;
            checkout.map_or(Ok(()), |checkout| writer.event(&Event::Checkout(checkout)))?;
            if flags.rescore {
                work = Work::Rescore(Arc::new(writer), Lines::new(&runs[0].folder));
            } else {
                results = read(&mut runs, Some(&writer))?;
                writer.event(&Event::End(provenance.ending.clone()))?;
            }
        }
        let record = OpenRecord { folder: Some(folder), header, stored: Some(provenance) };
        Ok(Source { record, scope: selection.apply(plan)?, results, work })
    }

    fn provenance(&self, runs: &[Stored]) -> Result<Provenance> {
        let mut is_stale = false;
        for run in runs {
            is_stale = self.is_stale(run)?;
            if is_stale && runs.len() > 1 {
                return Err(refusal(run, "another build made this run, so it cannot be merged")
                    .help(
                        "merge with the binary that made it, or at its commit with a clean tree",
                    ));
            }
        }
        let unfinished =
            runs.iter().map(|run| &run.ending).find(|ending| **ending != Ending::Finished);
        let ending = unfinished.cloned().unwrap_or(Ending::Finished);
        Ok(Provenance { checkout: runs[0].checkout.clone(), ending, is_stale })
    }

    fn open_stored(&self, run: &Path) -> Result<Stored> {
        let folder = match run.parent() {
            _ if run == Path::new(LAST) => self.runs().last()?,
            Some(folder) if run.ends_with(record::FILE_NAME) => Path::new(".").join(folder),
            _ => run.to_owned(),
        };
        let stored = Stored::open(&folder)?;
        if stored.header.suite != self.target.suite_name() {
            return Err(refusal(&stored, format_args!("this run is of {}", stored.header.suite)));
        }
        Ok(stored)
    }

    fn check_alike(&self, runs: &[Stored]) -> Result<()> {
        let first = &runs[0].header;
        // Accepting another variant's run promotes it.
        if first.variant != self.flags.variant && !self.flags.accept {
            return Err(refusal(
                &runs[0],
                format_args!("this run is of the variant `{}`", first.variant),
            )
            .help(format_args!(
                "add `--variant {}` to see it, or --accept to promote it",
                first.variant
            )));
        }
        let is_fresh = |header: &Header| header.replies == Replies::Fresh;
        let is_alike = |other: &Header| {
            (&other.variant, &other.labels, is_fresh(other))
                == (&first.variant, &first.labels, is_fresh(first))
        };
        match runs.iter().find(|run| !is_alike(&run.header)) {
            Some(run) => Err(refusal(
                run,
                "its variant, labels or use of --fresh differ from the first run's",
            )
            .help("merge only the parts of one run")),
            None => Ok(()),
        }
    }

    fn is_stale(&self, stored: &Stored) -> Result<bool> {
        let this =
            Build { binary: Build::this_binary()?, checkout: self.sources().checkout.clone() };
        Ok(!this.is_same(&stored.build()))
    }
}

const LAST: &str = "last";

fn refusal(run: &Stored, cause: impl std::fmt::Display) -> Error {
    Error::at(run.folder.join(record::FILE_NAME).display(), 1, cause)
}

pub(super) fn is_same_folder(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
