//! The threads that run attempts, and their replacement when one hangs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use super::job::{Job, Started};
use super::{Shared, is_interrupted};
use crate::attempt::start_thread;
use crate::error::Result;
use crate::lock::locked;
use crate::score::Score;
use crate::trace::Traced;

/// Jobs that a group of workers take in order.
pub(super) struct Lane {
    jobs: Vec<Job>,
    taken: AtomicUsize,
}

impl Lane {
    pub(super) fn new(jobs: Vec<Job>) -> Self {
        Self { jobs, taken: AtomicUsize::new(0) }
    }

    fn take(&self) -> Option<Job> {
        self.jobs.as_slice().get(self.taken.fetch_add(1, Ordering::Relaxed)).cloned()
    }
}

#[derive(Clone)]
pub(super) struct Worker {
    lane: Arc<Lane>,
    current: Arc<Mutex<Option<Arc<Started>>>>,
}

impl Worker {
    /// Starts a thread on `first`, if given, and then on the jobs of `lane`.
    pub(super) fn spawn(
        shared: &Arc<Shared>,
        lane: &Arc<Lane>,
        first: Option<Job>,
    ) -> Result<Self> {
        let worker = Self { lane: Arc::clone(lane), current: Arc::default() };
        let (own, shared) = (worker.clone(), Arc::clone(shared));
        start_thread(move || own.work(&shared, first))?;
        Ok(worker)
    }

    fn current(&self) -> MutexGuard<'_, Option<Arc<Started>>> {
        locked(&self.current)
    }

    fn work(&self, shared: &Shared, mut next: Option<Job>) {
        let mut again = None;
        while let Some(job) = next.or_else(|| self.lane.take()) {
            if shared.is_over() {
                return;
            }
            let started = match shared.executor.start(job, again.take()) {
                Ok(started) => Arc::new(started),
                Err(error) => return shared.fail(error),
            };
            *self.current() = Some(Arc::clone(&started));
            let mut score = shared.executor.perform(&started);
            // If the watchdog ended the attempt first, it has replaced this thread too.
            let Some(traced) = started.attempt.end(Some(&mut score)) else { return };
            *self.current() = None;
            again = started.attempt.asking_again(&traced, score.outcome);
            next = match again {
                Some(_) => Some(started.job.clone()),
                None => finish(shared, &started, traced, score),
            };
        }
    }

    pub(super) fn replace_if_overdue(&mut self, shared: &Arc<Shared>) -> Result<()> {
        let overdue = self.current().clone().filter(|started| started.attempt.trace().is_overdue());
        if let Some(started) = overdue
            && let Some(traced) = started.attempt.end(None)
        {
            let next = finish(shared, &started, traced, Score::unknown("it was cut short"));
            *self = Self::spawn(shared, &self.lane, next)?;
        }
        Ok(())
    }

    /// Ends the attempt in flight without a result.
    pub(super) fn abandon(&self) {
        if let Some(started) = self.current().take() {
            started.attempt.trace().abandon();
        }
    }
}

fn finish(shared: &Shared, started: &Started, traced: Traced, score: Score) -> Option<Job> {
    // Ctrl-C reaches a case's child processes too, and the failure that follows is not the case's.
    if is_interrupted() {
        return None;
    }
    shared.file(&started.job, shared.executor.record(started, traced, score))
}
