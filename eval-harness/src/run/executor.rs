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

    /// Whether it must wait until no other such job is running.
    fn is_serial(&self) -> bool {
        false
    }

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
pub(crate) struct Worker {
    attempt: Mutex<Option<Attempt>>,
    /// Held while the thread has a child process, which watches its own time.
    pub(super) child: Mutex<()>,
}

impl Worker {
    /// Runs users' `code` under the attempt's time limit, and ends the attempt.
    pub(crate) fn attempt(
        &self,
        attempt: Attempt,
        code: &dyn Fn(&Attempt) -> Score,
    ) -> std::result::Result<(Traced, Score), Stop> {
        *locked(&self.attempt) = Some(attempt.clone());
        let mut has_returned = false;
        let mut score = catch_score("", Outcome::Fail, || {
            let score = code(&attempt);
            has_returned = true;
            score
        });
        score.is_error |= !has_returned;
        let traced = attempt.end(Some(&mut score)).ok_or(Stop::Abandoned)?;
        *locked(&self.attempt) = None;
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
        locked(&self.attempt).clone()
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
    /// Jobs of the first lane that run one at a time, and whether one is running.
    serial: VecDeque<J>,
    serial_runs: bool,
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
        let (serial, serial_runs, ended, error) = Default::default();
        let state = Mutex::new(State { lanes, serial, serial_runs, ended, error });
        Self {
            shared: Arc::new(Shared { state, thread_ended: Condvar::new() }),
            threads: Vec::new(),
            async_lane: usize::from(in_flight.is_none()),
        }
    }

    /// Puts `jobs` ahead of those that wait, so that what follows from a result comes soon after it.
    pub(crate) fn add(&mut self, jobs: Vec<J>) {
        let State { lanes, serial, .. } = &mut *locked(&self.shared.state);
        for job in jobs.into_iter().rev() {
            let lane = if job.is_async() { self.async_lane } else { 0 };
            let queue = if job.is_serial() { &mut *serial } else { &mut lanes[lane].jobs };
            queue.push_front(job);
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
        let serial = usize::from(!state.serial_runs && !state.serial.is_empty());
        for (index, lane) in state.lanes.iter_mut().enumerate() {
            let ready = lane.jobs.len() + if index == 0 { serial } else { 0 };
            for _ in 0..ready.min(lane.width - lane.threads) {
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
                *locked(&thread.worker.attempt) = None;
                let output = job.timed_out(traced)?;
                let mut state = locked(&self.shared.state);
                state.end(job, output);
                state.lanes[thread.lane].threads -= 1;
            }
        }
        Ok(())
    }
}

/// Lets no more jobs begin, and ends the attempts in flight without a result.
impl<J: Job> Drop for Executor<J> {
    fn drop(&mut self) {
        let mut state = locked(&self.shared.state);
        state.lanes.iter_mut().for_each(|lane| lane.jobs.clear());
        state.serial.clear();
        drop(state);
        for attempt in self.threads.iter().filter_map(|thread| thread.worker.current()) {
            attempt.abandon();
        }
        // Each thread sees the interruption, and ends its child before this process exits.
        for thread in self.threads.iter().filter(|_| is_interrupted()) {
            drop(locked(&thread.worker.child));
        }
    }
}

impl<J: Job> State<J> {
    fn is_idle(&self) -> bool {
        self.serial.is_empty()
            && self.lanes.iter().all(|lane| lane.threads == 0 && lane.jobs.is_empty())
    }

    /// Serial jobs go first, since together they are the longest wait.
    fn next_job(&mut self, lane: usize) -> Option<J> {
        if lane == 0 && !self.serial_runs && !self.serial.is_empty() {
            self.serial_runs = true;
            return self.serial.pop_front();
        }
        self.lanes[lane].jobs.pop_front()
    }

    fn end(&mut self, job: Arc<J>, output: J::Output) {
        self.serial_runs &= !job.is_serial();
        self.ended.push((job, output));
    }
}

impl<J: Job> Thread<J> {
    fn work(&self, shared: &Shared<J>) {
        let mut state = locked(&shared.state);
        while state.error.is_none()
            && !is_interrupted()
            && let Some(job) = state.next_job(self.lane)
        {
            drop(state);
            let job = Arc::new(job);
            *locked(&self.job) = Some(Arc::clone(&job));
            let result = catch_panic(|| job.run(&self.worker)).unwrap_or_else(|panic| {
                Err(Error::new(format_args!("the harness {panic}")).into())
            });
            state = locked(&shared.state);
            match result {
                Ok(output) => state.end(job, output),
                Err(Stop::Failed(error)) => state.error = Some(error),
                Err(Stop::Abandoned) => return,
            }
        }
        state.lanes[self.lane].threads -= 1;
        shared.thread_ended.notify_one();
    }
}
