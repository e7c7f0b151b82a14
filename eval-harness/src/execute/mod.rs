//! Running attempts, many at once, and recording each as it ends.
//!
//! Every attempt in flight has a thread of its own, async ones too. So a case that hangs costs
//! only that thread: the watchdog records a timeout, leaves it, and starts another.

mod interrupt;
mod job;
mod worker;

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub(crate) use interrupt::{Watch, is_interrupted};
use job::Job;
use worker::{Lane, Worker};

use crate::attempt::Context;
use crate::error::{Error, Result};
use crate::lock::locked;
use crate::plan::Plan;
use crate::record::{Ended, Ending, Lines, Results, Writer};

/// Async cases mostly wait, so many more of them than there are cores run at once.
const ASYNC_IN_FLIGHT: usize = 64;
/// How often the watchdog looks, and finished cases are handed over.
pub(crate) const TICK: Duration = Duration::from_millis(4);

/// What the executor needs to know of the baseline.
pub(crate) trait Guide: Send + Sync {
    fn moved_from(&self, case: usize) -> Option<Arc<str>>;

    /// The index of the confirmation attempt that the case needs next, if any.
    fn next_confirmation(&self, case: usize, results: &Results) -> Option<u32>;
}

pub(crate) struct Executor {
    pub(crate) plan: Arc<Plan>,
    pub(crate) guide: Arc<dyn Guide>,
    pub(crate) context: Arc<Context>,
    pub(crate) writer: Arc<Writer>,
    pub(crate) in_flight: Option<NonZeroUsize>,
    /// If set, stored outputs are scored again from here, and no system runs.
    pub(crate) rescore: Option<Lines>,
}

/// A position in the plan, with that case's results.
pub(crate) type CaseResults = (usize, Results);

struct Shared {
    executor: Executor,
    board: Mutex<Board>,
    all_done: Condvar,
    closed: AtomicBool,
}

#[derive(Default)]
struct Board {
    /// For each case under way: its results so far, and how many of its jobs have yet to end.
    open: Vec<Option<(CaseResults, u32)>>,
    open_count: usize,
    finished: Vec<CaseResults>,
    error: Option<Error>,
}

impl Executor {
    /// Runs whatever `cases` have left unresolved, and hands each case to `observe` once: when it
    /// is finished, or as it stands when the run is cut short.
    pub(crate) fn run(
        self,
        cases: Vec<CaseResults>,
        observe: &mut dyn FnMut(Vec<CaseResults>),
    ) -> Result<Ending> {
        let mut board = Board::default();
        let (mut sync_jobs, mut async_jobs) = (Vec::new(), Vec::new());
        for (case, results) in cases {
            let is_async = self.plan.cases[case].origin.registration.is_async;
            let jobs =
                if is_async && self.in_flight.is_none() { &mut async_jobs } else { &mut sync_jobs };
            let before = jobs.len();
            let results = self.queue(board.open.len(), case, results, jobs);
            match (jobs.len() - before) as u32 {
                0 => board.finished.push((case, results)),
                waiting => board.open.push(Some(((case, results), waiting))),
            }
        }
        board.open_count = board.open.len();
        let threads = self.in_flight.or_else(|| std::thread::available_parallelism().ok());
        let shared = Arc::new(Shared {
            executor: self,
            board: Mutex::new(board),
            all_done: Condvar::new(),
            closed: AtomicBool::new(false),
        });

        let mut workers = Vec::new();
        let ending = (|| {
            for (jobs, width) in
                [(sync_jobs, threads.map_or(1, usize::from)), (async_jobs, ASYNC_IN_FLIGHT)]
            {
                let width = width.min(jobs.len());
                let lane = Arc::new(Lane::new(jobs));
                for _ in 0..width {
                    workers.push(Worker::spawn(&shared, &lane, None)?);
                }
            }
            shared.supervise(&mut workers, observe)
        })();

        shared.closed.store(true, Ordering::Relaxed);
        let mut board = shared.board();
        let mut rest = std::mem::take(&mut board.finished);
        rest.extend(board.open.drain(..).flatten().map(|(case, _)| case));
        drop(board);
        workers.iter().for_each(Worker::abandon);
        observe(rest);
        ending
    }

    /// Adds the jobs that a case begins with, and returns the results that it keeps meanwhile.
    fn queue(&self, slot: usize, case: usize, results: Results, jobs: &mut Vec<Job>) -> Results {
        let job = |index, stored| Job { slot, case, index, stored };
        if self.rescore.is_some() {
            jobs.extend(
                results.iter().map(|(index, ended)| job(index, Some(Box::new(ended.clone())))),
            );
            return Results::default();
        }
        let before = jobs.len();
        for index in 0..self.plan.cases[case].attempts() {
            if results.outcome(index).is_unresolved() {
                jobs.push(job(index, None));
            }
        }
        if jobs.len() == before {
            jobs.extend(self.guide.next_confirmation(case, &results).map(|index| job(index, None)));
        }
        results
    }
}

impl Shared {
    fn board(&self) -> MutexGuard<'_, Board> {
        locked(&self.board)
    }

    fn supervise(
        self: &Arc<Self>,
        workers: &mut [Worker],
        observe: &mut dyn FnMut(Vec<CaseResults>),
    ) -> Result<Ending> {
        loop {
            let mut board = self.board();
            if board.open_count > 0 && board.error.is_none() {
                board = self
                    .all_done
                    .wait_timeout(board, TICK)
                    .unwrap_or_else(PoisonError::into_inner)
                    .0;
            }
            if let Some(error) = board.error.take() {
                return Err(error);
            }
            if is_interrupted() {
                return Ok(Ending::Interrupted);
            }
            if board.open_count == 0 {
                return Ok(Ending::Finished);
            }
            let finished = std::mem::take(&mut board.finished);
            drop(board);
            observe(finished);
            for worker in &mut *workers {
                worker.replace_if_overdue(self)?;
            }
        }
    }

    /// Files the result of `job`, and returns the confirmation attempt that should follow it.
    fn file(&self, job: &Job, ended: Result<Ended>) -> Option<Job> {
        let ended = ended.map_err(|error| self.fail(error)).ok()?;
        let mut board = self.board();
        let outcome = ended.outcome;
        let ((_, results), waiting) = board.open.get_mut(job.slot)?.as_mut()?;
        results.set(job.index, ended);
        *waiting -= 1;
        if *waiting > 0 {
            return None;
        }
        // An attempt without a verdict is not asked for again until the run is resumed.
        if job.stored.is_none()
            && !outcome.is_unresolved()
            && let Some(index) = self.executor.guide.next_confirmation(job.case, results)
        {
            *waiting = 1;
            return Some(Job { slot: job.slot, case: job.case, index, stored: None });
        }
        let (finished, _) = board.open[job.slot].take()?;
        board.finished.push(finished);
        board.open_count -= 1;
        if board.open_count == 0 {
            self.all_done.notify_one();
        }
        None
    }

    /// Ends the run with `error`, and lets no more attempts begin.
    fn fail(&self, error: Error) {
        self.closed.store(true, Ordering::Relaxed);
        self.board().error = Some(error);
    }

    fn is_over(&self) -> bool {
        self.closed.load(Ordering::Relaxed) || is_interrupted()
    }
}
