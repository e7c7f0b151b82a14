//! The one executor: it runs jobs, many at once, and tells its owner of each that ends.
//!
//! Every job in flight has a thread of its own, async ones too. So users' code that hangs costs
//! only that thread: the executor ends the job, leaves the thread, and starts another.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::interrupt::name_cases_if_dying;
use super::{Attempt, catch_panic, catch_score, is_interrupted, start_thread};
use crate::calls::most_attempts;
use crate::calls::trace::Traced;
use crate::error::{Error, Result};
use crate::lock::locked;
use crate::score::{Outcome, Score};

/// Async jobs mostly wait, so many more of them than there are cores run at once.
const ASYNC_IN_FLIGHT: usize = 64;
/// How often the executor looks for overdue attempts, and hands over the jobs that have ended.
const TICK: Duration = Duration::from_millis(4);

/// A piece of work that calls users' code, through [`Worker::attempt`].
pub(crate) trait Job: Send + Sync + 'static {
    type Output: Send;

    fn is_async(&self) -> bool;

    fn run(&self, worker: &Worker) -> std::result::Result<Self::Output, Stop>;

    /// Ends the job in place of `run`, whose attempt is past its limit and has not come back.
    fn timed_out(&self, traced: Traced) -> Result<Self::Output>;
}

/// Why a job has no output.
pub(crate) enum Stop {
    /// The executor has ended it, or the run was interrupted.
    Abandoned,
    /// Nothing more can be run.
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(crate) enum Event<J: Job> {
    Ended(Vec<(Arc<J>, J::Output)>),
    /// No job is left.
    Finished,
    Interrupted,
}

/// A thread's attempt in flight, where the executor can see it.
#[derive(Default)]
pub(crate) struct Worker(Mutex<Option<Attempt>>);

impl Worker {
    /// Runs users' `code` under the attempt's time limit, and ends the attempt.
    pub(crate) fn attempt(
        &self,
        attempt: Attempt,
        code: &dyn Fn(&Attempt) -> Score,
    ) -> std::result::Result<(Traced, Score), Stop> {
        *locked(&self.0) = Some(attempt.clone());
        let mut has_returned = false;
        let mut score = catch_score("", Outcome::Fail, || {
            let score = code(&attempt);
            has_returned = true;
            score
        });
        score.is_error |= !has_returned;
        let traced = attempt.end(Some(&mut score)).ok_or(Stop::Abandoned)?;
        *locked(&self.0) = None;
        // Ctrl-C reaches a case's child processes too, and the failure that follows is not the case's.
        if is_interrupted() {
            return Err(Stop::Abandoned);
        }
        match attempt.asking_again(&traced, score.outcome) {
            Some(again) => self.attempt(again, code),
            None => Ok((traced, score)),
        }
    }

    fn current(&self) -> Option<Attempt> {
        locked(&self.0).clone()
    }
}

pub(crate) struct Executor<J: Job> {
    shared: Arc<Shared<J>>,
    threads: Vec<Arc<Thread<J>>>,
    /// The lane of async jobs: one of their own, unless the user has set the number in flight.
    async_lane: usize,
}

struct Shared<J: Job> {
    state: Mutex<State<J>>,
    thread_ended: Condvar,
}

struct State<J: Job> {
    lanes: [Lane<J>; 2],
    ended: Vec<(Arc<J>, J::Output)>,
    error: Option<Error>,
}

/// Jobs that up to `width` threads take in order.
struct Lane<J> {
    jobs: VecDeque<J>,
    width: usize,
    threads: usize,
}

struct Thread<J> {
    lane: usize,
    job: Mutex<Option<Arc<J>>>,
    worker: Worker,
}

impl<J: Job> Executor<J> {
    pub(crate) fn new(in_flight: Option<NonZeroUsize>) -> Self {
        let width =
            in_flight.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
        let lanes = [width, ASYNC_IN_FLIGHT].map(|width| Lane {
            jobs: VecDeque::new(),
            width: width.min(most_attempts()),
            threads: 0,
        });
        let state = Mutex::new(State { lanes, ended: Vec::new(), error: None });
        Self {
            shared: Arc::new(Shared { state, thread_ended: Condvar::new() }),
            threads: Vec::new(),
            async_lane: usize::from(in_flight.is_none()),
        }
    }

    /// Puts `jobs` ahead of those that wait, so that what follows from a result comes soon after it.
    pub(crate) fn add(&mut self, jobs: Vec<J>) {
        let lanes = &mut locked(&self.shared.state).lanes;
        for job in jobs.into_iter().rev() {
            lanes[if job.is_async() { self.async_lane } else { 0 }].jobs.push_front(job);
        }
    }

    /// Runs jobs until there is something to tell.
    pub(crate) fn next_event(&mut self) -> Result<Event<J>> {
        loop {
            let in_flight = self.threads.iter().filter_map(|thread| thread.worker.current());
            name_cases_if_dying(in_flight.map(|attempt| attempt.0.identity().case.to_string()));
            self.end_overdue_jobs()?;
            self.start_threads()?;
            let mut state = locked(&self.shared.state);
            if !state.is_idle() {
                let woken = self.shared.thread_ended.wait_timeout(state, TICK);
                state = woken.unwrap_or_else(PoisonError::into_inner).0;
            }
            if let Some(error) = &state.error {
                return Err(error.clone());
            } else if !state.ended.is_empty() {
                return Ok(Event::Ended(std::mem::take(&mut state.ended)));
            } else if is_interrupted() {
                return Ok(Event::Interrupted);
            } else if state.is_idle() {
                return Ok(Event::Finished);
            }
        }
    }

    fn start_threads(&mut self) -> Result<()> {
        // A thread that has ended holds its share no longer.
        self.threads.retain(|thread| Arc::strong_count(thread) > 1);
        let mut state = locked(&self.shared.state);
        for (index, lane) in state.lanes.iter_mut().enumerate() {
            for _ in 0..lane.jobs.len().min(lane.width - lane.threads) {
                let thread = Arc::new(Thread {
                    lane: index,
                    job: Mutex::new(None),
                    worker: Worker::default(),
                });
                let (own, shared) = (Arc::clone(&thread), Arc::clone(&self.shared));
                start_thread(move || own.work(&shared))?;
                lane.threads += 1;
                self.threads.push(thread);
            }
        }
        Ok(())
    }

    fn end_overdue_jobs(&mut self) -> Result<()> {
        for thread in self.threads.iter().take_while(|_| !is_interrupted()) {
            // The thread may be ending the attempt too. Only the first to do so gets its trace.
            if let Some(attempt) = thread.worker.current()
                && attempt.trace().is_overdue()
                && let Some(traced) = attempt.end(None)
                && let Some(job) = locked(&thread.job).take()
            {
                *locked(&thread.worker.0) = None;
                let output = job.timed_out(traced)?;
                let mut state = locked(&self.shared.state);
                state.ended.push((job, output));
                state.lanes[thread.lane].threads -= 1;
            }
        }
        Ok(())
    }
}

/// Lets no more jobs begin, and ends the attempts in flight without a result.
impl<J: Job> Drop for Executor<J> {
    fn drop(&mut self) {
        locked(&self.shared.state).lanes.iter_mut().for_each(|lane| lane.jobs.clear());
        for attempt in self.threads.iter().filter_map(|thread| thread.worker.current()) {
            attempt.trace().abandon();
        }
    }
}

impl<J: Job> State<J> {
    fn is_idle(&self) -> bool {
        self.lanes.iter().all(|lane| lane.threads == 0 && lane.jobs.is_empty())
    }
}

impl<J: Job> Thread<J> {
    fn work(&self, shared: &Shared<J>) {
        let mut state = locked(&shared.state);
        while state.error.is_none()
            && !is_interrupted()
            && let Some(job) = state.lanes[self.lane].jobs.pop_front()
        {
            drop(state);
            let job = Arc::new(job);
            *locked(&self.job) = Some(Arc::clone(&job));
            let result = catch_panic(|| job.run(&self.worker)).unwrap_or_else(|panic| {
                Err(Error::new(format_args!("the harness {panic}")).into())
            });
            state = locked(&shared.state);
            match result {
                Ok(output) => state.ended.push((job, output)),
                Err(Stop::Failed(error)) => state.error = Some(error),
                Err(Stop::Abandoned) => return,
            }
        }
        state.lanes[self.lane].threads -= 1;
        shared.thread_ended.notify_one();
    }
}
