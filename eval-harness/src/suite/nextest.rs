//! Running under nextest, which starts one process for each case and `gate` at any time.
//!
//! The processes of one run append to one record. The first checks the pin and the baseline and
//! starts the record; the rest load only their own case; whichever finds the record complete
//! applies the rules for the whole suite. A retry repeats the stored verdict.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use super::Decision;
use super::conclusion::Decided;
use super::execution::Execution;
use super::session::Session;
use super::source::{OpenRecord, Work};
use crate::baseline::Baseline;
use crate::compare::Comparer;
use crate::error::{Error, Result};
use crate::flags::Flags;
use crate::gate::{Reason, Run};
use crate::plan::{GATE, Plan, Selection};
use crate::record::{
    Checkout, Ending, Event, Header, Results, RunFolder, Stored, Strictness, Writer,
};
use crate::{files, report, text};

/// Folders of empty files, one for each case that a process has begun, and has finished.
const BEGUN: &str = ".begun";
const FINISHED: &str = ".finished";

/// The id of the nextest run that started this process for one test.
pub(super) fn run_id(flags: &Flags) -> Option<String> {
    let selection = flags.selection();
    std::env::var("NEXTEST_RUN_ID").ok().filter(|_| selection.exact && selection.filters.len() == 1)
}

pub(super) fn run(session: &Session, run_id: &str) -> Result<Decision> {
    let flags = &session.flags;
    if !flags.from.is_empty() || flags.resume || flags.audit {
        return Err(Error::new("--from, --resume and --audit are about a whole run, and nextest runs one case at a time")
            .help("use `cargo test` for them"));
    }
    // The listing has applied the shard, by positions that one case alone does not have.
    let selection = Selection { shard: None, ..flags.selection() };
    let name = selection.filters[0].clone();
    let path = flags
        .out
        .clone()
        .unwrap_or_else(|| session.runs().folder(&format!("nextest-{}", text::file_stem(run_id))));
    let folder = RunFolder::share(&path)?;

    let starting = files::lock(&path.join(".start"))?;
    let joined = Stored::open(&path).ok().filter(|stored| {
        stored.header.nextest.as_deref() == Some(run_id)
            && stored.header.suite == session.target.suite_name()
    });
    let one = if joined.is_some() { load_one(session, &name)? } else { None };
    let _starting = joined.is_none().then_some(starting);
    let comparer = one.map_or_else(|| session.load(), Ok)?;
    if !comparer.plan.holds(session.expected_cases()) {
        return session.block_on_count(comparer);
    }
    let header = match joined {
        Some(stored) => stored.header,
        None => start_record(session, &comparer.plan, &folder, run_id)?,
    };
    drop(_starting);

    let scope = selection.apply(&comparer.plan)?;
    let own = scope
        .cases
        .iter()
        .map(|&case| &comparer.plan.cases[case])
        .find(|case| *case.name == name && scope.runs(case));
    if own.is_none() && name != GATE {
        return Err(Error::new(format_args!(
            "nextest listed `{name}`, and it is not there to run"
        ))
        .help("the data changed during the run: run again"));
    }
    let counts_toward_whole = own.is_some_and(|case| case.ignored().is_none());
    let (results, work) = if own.is_some() && mark(&path, BEGUN, &name)? {
        (Vec::new(), Work::Run(Arc::new(Writer::share(&path)?)))
    } else if own.is_some() {
        (read(&path, &comparer.plan)?, Work::None)
    } else {
        (Vec::new(), Work::None)
    };
    let record = OpenRecord { folder: Some(folder), header, stored: None };
    let Execution { run, console, printed, .. } =
        Execution::perform(session, comparer, &record, scope, results, work)?;
    let own = session.decide(run, &record)?;
    if counts_toward_whole && own.run.ending == Ending::Finished {
        mark(&path, FINISHED, &name)?;
    }

    let finished = fs::read_dir(path.join(FINISHED)).map_or(0, Iterator::count);
    if finished >= record.header.cases_to_run {
        let whole = decide_whole(session, &path, &record)?;
        let result = session.report(&whole, &record, None, true)?;
        if let Some(folder) = record.folder.as_ref().filter(|_| !whole.gate.has(Reason::Unresolved))
        {
            folder.release();
        }
        // The other cases' own processes fail for what is theirs.
        if whole.gate.reasons.keys().any(|reason| !reason.is_of_one_case()) {
            return Ok(session.close(console, &own.run, printed, &whole.gate, &result));
        }
    }
    let result = session.report(&own, &record, None, false)?;
    Ok(session.close(console, &own.run, printed, &own.gate, &result))
}

/// The case called `name` beside its own entry, if that is all that judging it takes.
fn load_one(session: &Session, name: &str) -> Result<Option<Arc<Comparer>>> {
    if name == GATE || session.flags.accept {
        return Ok(None);
    }
    let Some(baseline) = Baseline::read_one(&session.baseline_path(), name) else {
        return Ok(None);
    };
    let plan = Plan::load_one(&session.target, session.suite.defaults, name)?;
    Ok((plan.cases.len() == 1).then(|| Arc::new(session.comparer(Arc::new(plan), Some(baseline)))))
}

fn start_record(
    session: &Session,
    plan: &Plan,
    folder: &RunFolder,
    run_id: &str,
) -> Result<Header> {
    session.check_out_folder(&folder.path)?;
    session.set_fresh_run_aside(&folder.path)?;
    report::clear(&folder.path);
    for marks in [BEGUN, FINISHED].map(|marks| folder.path.join(marks)) {
        let emptied = if marks.exists() { fs::remove_dir_all(&marks) } else { Ok(()) };
        emptied
            .and_then(|()| fs::create_dir(&marks))
            .map_err(|cause| Error::io("write", &marks, &cause))?;
    }
    let header = Header {
        selection: Selection::default(),
        nextest: Some(run_id.to_owned()),
        ..session.header(plan)?
    };
    folder.keep_for(header.binary)?;
    let writer = Writer::create(&folder.path, &header)?;
    if let Some(checkout) = Checkout::of(&session.target.root) {
        writer.event(&Event::Checkout(checkout))?;
    }
    session.runs().prune(&folder.path);
    session.runs().set_last(&folder.path)?;
    Ok(header)
}

/// Whether this process was the first to leave the mark.
fn mark(folder: &Path, marks: &str, name: &str) -> Result<bool> {
    let path = folder.join(marks).join(text::file_stem(name));
    match File::create_new(&path) {
        Ok(_) => Ok(true),
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Ok(false),
        Err(cause) => Err(Error::io("write", &path, &cause)),
    }
}

fn read(folder: &Path, plan: &Plan) -> Result<Vec<Results>> {
    let mut results = vec![Results::default(); plan.cases.len()];
    Stored::open(folder)?.read(plan, Strictness::InputAndGrading, &mut results, None)?;
    Ok(results)
}

fn decide_whole(session: &Session, folder: &Path, record: &OpenRecord) -> Result<Decided> {
    let comparer = session.load()?;
    let scope = Selection::default().apply(&comparer.plan)?;
    let compare = |(case, results)| match comparer
        .plan
        .cases
        .get(case)
        .is_some_and(|case| scope.runs(case))
    {
        true => comparer.compare(case, results, true),
        false => comparer.compare(case, Results::default(), false),
    };
    let comparisons = read(folder, &comparer.plan)?.into_iter().enumerate().map(compare).collect();
    let expected_cases = session.expected_cases();
    session.decide(
        Run {
            comparer,
            scope,
            comparisons,
            expected_cases,
            ending: Ending::Finished,
            is_stale: false,
        },
        record,
    )
}
