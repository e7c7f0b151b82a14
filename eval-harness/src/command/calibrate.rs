//! `--calibrate`: running judges on their labelled rows. Nothing else writes their records.

use std::sync::Arc;

use super::console;
use super::setup::{Exit, Setup};
use crate::calls::trace::{Identity, Traced};
use crate::calls::{Calls, Live, Store};
use crate::error::{Error, Result};
use crate::judge::Judge;
use crate::judge::calibration::{Calibration, Labelled, SampleRun, VerdictStore};
use crate::record::{Fitness, Replies, SampleKind, Variant};
use crate::run::{
    Attempt, Context, Event, Executor, Job, Stop, Worker, catch_panic, is_interrupted,
};
use crate::score::Score;
use crate::{files, report};

/// Passes if every selected judge is fit afterwards.
pub(super) fn run(setup: &Setup, kind: SampleKind) -> Result<Exit> {
    let calibrations = selected_judges(setup)?;
    let scratch = setup.target.scratch().join(".calibration");
    let _lock = files::lock(&scratch.join("lock"))?;
    let mut store = VerdictStore::read(&setup.target.committed())?;
    store.check_sound()?;
    // Before anything is paid for. Each is checked again in its turn, as one may spend the next's.
    Error::all(calibrations.iter().filter_map(|it| it.start(kind, &store).err()))?;

    let live = Live { max_cost: setup.options.max_cost, shared: None };
    let live = (setup.options.replies == Replies::Live).then_some(live);
    // Apart from the cases' recordings, where accepting never prunes.
    let calls = Calls::new(&setup.suite.calls, Store::under(&store.folder, ""), live)?;
    let context = setup.context(&Variant::default(), calls);
    let mut unasked = None;
    for calibration in calibrations.iter().take_while(|_| !is_interrupted()) {
        if let Some(mut run) = calibration.start(kind, &store)? {
            let asked = ask(setup, calibration.judge, &mut run, &context);
            run.finish(&mut store)?;
            unasked = unasked.or(asked?);
        }
    }
    context.calls.check()?;

    let statuses: Vec<_> = calibrations.iter().map(|it| it.status(&store)).collect();
    let folder = setup.options.out.as_ref().unwrap_or(&scratch);
    let unasked = context.calls.stopped().or(unasked);
    console::show(
        setup,
        &report::calibration(&statuses, unasked.as_deref(), &setup.target, folder)?,
    );
    let all_fit = statuses.iter().all(|status| status.fitness == Fitness::Fit);
    Ok(Exit::pass_if(all_fit && unasked.is_none() && !is_interrupted()))
}

fn selected_judges(setup: &Setup) -> Result<Vec<Calibration>> {
    let (selection, judges) = (&setup.options.selection, &setup.suite.judges);
    let selected: Vec<_> = judges.iter().filter(|it| selection.matches_name(it.name)).collect();
    if selected.is_empty() {
        let names: Vec<_> = judges.iter().map(|judge| judge.name).collect();
        return Err(Error::new("there is no judge to calibrate").help(format_args!(
            "judges given to the suite's `.judge(..)`: [{}]",
            names.join(", ")
        )));
    }
    selected.into_iter().map(|judge| Calibration::read(judge, &setup.target.root)).collect()
}

/// Puts the rows of `run` to the judge. Returns why it could not be asked about one, if so.
fn ask(
    setup: &Setup,
    judge: &'static Judge,
    run: &mut SampleRun<'_>,
    context: &Arc<Context>,
) -> Result<Option<String>> {
    let timeout = setup.suite.defaults.timeout;
    let job = |(index, row): (usize, &Labelled)| RowJob {
        judge,
        index,
        row: row.clone(),
        timeout,
        context: Arc::clone(context),
    };
    let mut executor = Executor::new(setup.options.in_flight);
    executor.add(run.rows.iter().enumerate().map(job).collect());
    let mut unasked = None;
    while let Event::Ended(ended) = executor.next_event()? {
        for (job, (traced, score)) in ended {
            let score = traced.overruled.unwrap_or(score);
            // Where no reply came, nothing was seen, and the row is not spent.
            if score.outcome.is_unresolved() && traced.calls.is_empty() {
                unasked.get_or_insert(format!("{}\n{}", score.reason, traced.log));
                continue;
            }
            run.answer(job.index, score, traced.calls.iter().map(|it| it.key).collect());
        }
    }
    Ok(unasked)
}

/// Asking a judge about one labelled row.
struct RowJob {
    judge: &'static Judge,
    index: usize,
    row: Labelled,
    timeout: std::time::Duration,
    context: Arc<Context>,
}

impl Job for RowJob {
    type Output = (Traced, Score);

    fn is_async(&self) -> bool {
        true
    }

    fn run(&self, worker: &Worker) -> std::result::Result<Self::Output, Stop> {
        // Named by its text, a row keeps its recording when it is renamed.
        let case = format!("{}::{}", self.judge.name, self.row.text).into();
        let identity = Identity { case, moved_from: None, index: 0 };
        worker.attempt(
            Attempt::new(identity, self.timeout, Arc::clone(&self.context)),
            &|attempt| {
                attempt.trace().begin_scoring(Box::default());
                catch_panic(|| self.judge.score(self.row.output(), self.row.task(), attempt))
                    .unwrap_or_else(Score::unknown)
            },
        )
    }

    fn timed_out(&self, traced: Traced) -> Result<Self::Output> {
        Ok((traced, Score::unknown("it was cut short")))
    }
}
