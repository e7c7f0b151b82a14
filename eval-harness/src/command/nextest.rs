//! Running under nextest, which starts one process for each case and `gate` at any time.
//!
//! The processes of one run append to one record. The first checks the pin and the baseline and
//! starts the record; the rest load only their own case, from its excerpt; whichever finds the record complete
//! applies the rules for the whole suite. A retry repeats the stored verdict.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;

use super::console::Console;
use super::request::Accept;
use super::run::{Running, miscounted, sources};
use super::setup::{Exit, Setup};
use super::source::{self, Left};
use super::{excerpts, recordings};
use crate::error::{Error, Result};
use crate::record::{
    Cases, Ending, GATE, Header, Results, Run, RunFolder, Selection, Stored, Strictness, Writer,
};
use crate::{files, report, text};

/// Folders of empty files, one for each case that a process has begun, and has finished.
const BEGUN: &str = ".begun";
const FINISHED: &str = ".finished";
/// Has a byte for each finished case, so that counting them takes no listing.
const TALLY: &str = ".tally";
/// There once the suite's test has made attempts, which no case's own process has seen.
const WENT_FURTHER: &str = ".went-further";

pub(super) fn run(setup: &Setup, run_id: &str, accept: Option<&Accept>) -> Result<Exit> {
    // The listing has applied the shard, by positions that one case alone does not have.
    let selection = Selection { shard: None, ..setup.options.selection.clone() };
    let name = selection.filters[0].clone();
    let own_folder = || setup.runs().folder(&format!("nextest-{}", text::file_stem(run_id)));
    let folder = RunFolder::share(&setup.options.out.clone().unwrap_or_else(own_folder))?;
    let path = &folder.path;

    let starting = files::lock(&path.join(".start"))?;
    let joined = Stored::open(path).ok().map(|stored| stored.header).filter(|header| {
        header.nextest.as_deref() == Some(run_id) && header.suite == setup.target.suite_name()
    });
    let starting = joined.is_none().then_some(starting);
    let one = match &joined {
        Some(header) if accept.is_none() => excerpts::load(setup, path, header, &name)?,
        _ => None,
    };
    let (plan, gate) = one.map_or_else(|| setup.load(accept.is_some()), Ok)?;
    let cases = Arc::clone(&plan.cases);
    let mut run = if cases.pin_holds() {
        let header = joined.map_or_else(|| start_record(setup, &cases, &folder, run_id), Ok)?;
        if starting.is_some() && accept.is_none() {
            excerpts::write(path, &header, &plan, &gate)?;
        }
        Run::new(header, &cases, selection.apply(&cases)?)
    } else {
        miscounted(setup, &plan)?
    };
    run.header.nextest = Some(run_id.to_owned());
    drop(starting);

    let case = run.running().map(|position| &cases[position]).find(|case| *case.name == name);
    if case.is_none() && name != GATE && cases.pin_holds() {
        return Err(Error::new(format_args!(
            "nextest listed `{name}`, and it is not there to run"
        ))
        .help("the data changed during the run: run again"));
    }
    let mut console = Console::new(setup, &run, accept.is_none())?;
    let folder = cases.pin_holds().then_some(&folder);
    let mut own =
        Running { setup, accept, plan, gate, run, folder, is_stored: false, context: None };
    // Held to the end, since accepting runs the case again.
    let is_serial = case.is_some_and(|case| case.origin.options.serial);
    let _turn = is_serial.then(|| files::lock(&path.join(".serial"))).transpose()?;
    if case.is_some() && mark(path, BEGUN, &name)? {
        own.finish(Left { writer: Writer::share(path)?, rescore: None }, &mut console)?;
    } else if case.is_some() {
        own.run.results = read(path, &cases)?;
    }
    let accepted = own.settle()?;
    let decision = own.gate.decide(&own.run).after(accepted);
    if case.is_some_and(|case| case.ignored().is_none()) && own.run.ending == Ending::Finished {
        mark_finished(path, &name)?;
    }

    if cases.pin_holds() && have_finished(path, own.run.header.cases_to_run) {
        let (plan, gate) = setup.load(accept.is_some())?;
        let run =
            Run::new(own.run.header.clone(), &plan.cases, Selection::default().apply(&plan.cases)?);
        // Several processes may find the record complete, and one makes the suite's attempts.
        let _testing = files::lock(&path.join(".further"))?;
        let run = Run { results: read(path, &plan.cases)?, checkout: setup.checkout(), ..run };
        let mut whole = Running { plan, gate, run, context: own.context.clone(), ..own };
        if !whole.gate.further_attempts(&whole.run).is_empty() {
            files::overwrite(&path.join(WENT_FURTHER), |_| Ok(()))?;
            let started =
                whole.start(Left { writer: Writer::share(path)?, rescore: None }, None)?;
            let ending = whole.test_the_suite(&started)?;
            whole.end(started, ending)?;
        }
        let accepted = whole.settle()?;
        let of_whole = whole.gate.decide(&whole.run).after(accepted);
        let result = whole.report(&of_whole, Some(sources(setup)))?;
        // The other cases' own processes fail for what they have seen.
        let went_further = path.join(WENT_FURTHER).exists();
        if of_whole.reasons.keys().any(|reason| went_further || !reason.is_of_one_case()) {
            console.finish(&decision.comparisons, &of_whole, &result);
            return Ok(Exit::Block);
        }
    }
    console.finish(&decision.comparisons, &decision, &own.report(&decision, None)?);
    Ok(Exit::pass_if(decision.passes()))
}

fn start_record(setup: &Setup, cases: &Cases, folder: &RunFolder, run_id: &str) -> Result<Header> {
    source::check_owner(setup, &folder.path)?;
    recordings::set_fresh_run_aside(setup, &folder.path)?;
    report::clear(&folder.path);
    for file in [TALLY, WENT_FURTHER] {
        let _ = fs::remove_file(folder.path.join(file));
    }
    for marks in [BEGUN, FINISHED, excerpts::FOLDER].map(|marks| folder.path.join(marks)) {
        let emptied = if marks.exists() { fs::remove_dir_all(&marks) } else { Ok(()) };
        emptied
            .and_then(|()| fs::create_dir(&marks))
            .map_err(|cause| Error::io("write", &marks, &cause))?;
    }
    let header = Header {
        selection: Selection::default(),
        nextest: Some(run_id.to_owned()),
        ..setup.header(cases)?
    };
    folder.keep_for(header.binary)?;
    Writer::create(&folder.path, &header, setup.checkout())?;
    setup.runs().prune(&folder.path);
    setup.runs().set_last(&folder.path)?;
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

/// The byte comes before the mark, so that a kill can make the tally too high but never too low.
fn mark_finished(folder: &Path, name: &str) -> Result<()> {
    let path = folder.join(TALLY);
    if !folder.join(FINISHED).join(text::file_stem(name)).exists() {
        let tally = File::options().create(true).append(true).open(&path);
        let added = tally.and_then(|mut tally| tally.write_all(b"."));
        added.map_err(|cause| Error::io("write", &path, &cause))?;
    }
    mark(folder, FINISHED, name).map(drop)
}

fn have_finished(folder: &Path, cases: usize) -> bool {
    let at_most = fs::metadata(folder.join(TALLY)).map_or(0, |tally| tally.len());
    at_most >= cases as u64
        && fs::read_dir(folder.join(FINISHED)).map_or(0, Iterator::count) >= cases
}

fn read(folder: &Path, cases: &Cases) -> Result<Vec<Results>> {
    source::read(&mut [Stored::open(folder)?], cases, Strictness::InputAndGrading, None)
}
