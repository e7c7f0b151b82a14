//! Probing each row as a job of the executor.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use super::answers::Answers;
use super::finding::{Kind, Notes, Probed, Weight};
use super::probe::Probe;
use super::trial::{self, CutShort};
use crate::calls::trace::{Identity, Traced};
use crate::error::Result;
use crate::lock::locked;
use crate::record::{Case, Cause};
use crate::run::{Context, Event, Executor, Job, Order, Stop, Task, Worker, carry_out};
use crate::score::Score;
use crate::sort::in_key_order;

/// After so many timeouts the rest of a set is left, since each costs its limit and a thread.
const TIMEOUTS: usize = 3;

struct Shared {
    answers: Answers,
    context: Arc<Context>,
    /// For each set, the positions of the rows that timed out.
    timeouts: Mutex<HashMap<usize, Vec<usize>>>,
}

struct RowJob {
    shared: Arc<Shared>,
    position: usize,
    /// These two are here for whoever ends the job, if its scorer hangs.
    notes: Mutex<Notes>,
    in_flight: Mutex<Option<Probe>>,
}

/// What the audit says of each case at `positions`, or `None` if it was interrupted. The calls of
/// `context` must not be live.
pub(super) fn probe_all(
    answers: Answers,
    positions: &[usize],
    context: Arc<Context>,
    in_flight: Option<NonZeroUsize>,
) -> Result<Option<Vec<Probed>>> {
    let shared = Arc::new(Shared { answers, context, timeouts: Mutex::default() });
    let job = |&position| RowJob {
        shared: Arc::clone(&shared),
        position,
        notes: Mutex::default(),
        in_flight: Mutex::default(),
    };
    let mut executor = Executor::new(in_flight);
    executor.add(positions.iter().map(job).collect());
    let mut probed = Vec::new();
    while let Event::Ended(ended) = executor.next_event()? {
        probed.extend(ended.into_iter().map(|(job, found)| (job.position, found)));
    }
    // Rows that other threads reached before their set was given up count as left too, so that the
    // number of threads changes nothing. A fault is never dropped.
    let settle = |(position, probed): (usize, Probed)| {
        let is_left = shared.is_given_up(position)
            && probed.findings.iter().all(|it| it.kind.weight() != Weight::Fault);
        if is_left { Probed::not(Kind::AfterTimeouts) } else { probed }
    };
    Ok((probed.len() == positions.len())
        .then(|| in_key_order(probed).into_iter().map(settle).collect()))
}

impl Shared {
    fn is_given_up(&self, position: usize) -> bool {
        let timeouts = locked(&self.timeouts);
        let of_set = timeouts.get(&self.answers.case(position).origin.index);
        of_set.is_some_and(|rows| rows.iter().filter(|&&row| row < position).count() >= TIMEOUTS)
    }
}

impl Job for RowJob {
    type Output = Probed;

    fn is_async(&self) -> bool {
        false
    }

    fn is_serial(&self) -> bool {
        self.shared.answers.case(self.position).origin.options.serial
    }

    fn run(&self, worker: &Worker) -> std::result::Result<Probed, Stop> {
        let answers = &self.shared.answers;
        let Some(set) = answers.plan.set(answers.case(self.position)) else {
            return Ok(Probed::not(Kind::Function));
        };
        if self.shared.is_given_up(self.position) {
            return Ok(Probed::not(Kind::AfterTimeouts));
        }
        let score = |case: &Case, probe: &Probe| self.score(worker, case, probe);
        match trial::run(&score, &self.notes, answers, self.position, set) {
            Ok(()) => Ok(self.conclude(None)),
            Err(CutShort::By(why)) => Ok(self.conclude(Some(why))),
            Err(CutShort::Stopped(stop)) => Err(stop),
        }
    }

    fn timed_out(&self, _: Traced) -> Result<Probed> {
        Ok(self.conclude(Some(Kind::Timeout)))
    }
}

impl RowJob {
    /// Runs users' scorer, in an attempt that has no recordings and may make no call.
    fn score(
        &self,
        worker: &Worker,
        case: &Case,
        probe: &Probe,
    ) -> std::result::Result<Score, CutShort> {
        let identity = Identity { case: Arc::clone(&case.name), moved_from: None, index: 0 };
        let (plan, context) = (&*self.shared.answers.plan, &self.shared.context);
        let task = Task::Probe(probe.json.to_string());
        let order = Order { plan, case, context, identity, task, run_folder: None };
        *locked(&self.in_flight) = Some(probe.clone());
        let (traced, score) = carry_out(&order, worker).map_err(CutShort::Stopped)?;
        match traced.overruled {
            _ if traced.cause == Some(Cause::NoWorkspace) => {
                Err(CutShort::By(Kind::ReadsWorkspace))
            }
            Some(_) if traced.is_late => Err(CutShort::By(Kind::Timeout)),
            Some(_) if traced.has_called => Err(CutShort::By(Kind::CallsModel)),
            _ if traced.trajectory_read.is_some() => Err(CutShort::By(Kind::ReadsTrajectory)),
            overruled => Ok(overruled.unwrap_or(score)),
        }
    }

    fn conclude(&self, cut_short: Option<Kind>) -> Probed {
        let answers = &self.shared.answers;
        if cut_short == Some(Kind::Timeout) {
            let set = answers.case(self.position).origin.index;
            locked(&self.shared.timeouts).entry(set).or_default().push(self.position);
        }
        let notes = std::mem::take(&mut *locked(&self.notes));
        notes.conclude(&answers.plan.cases, cut_short.zip(locked(&self.in_flight).take()))
    }
}
