//! Filling in runs: choosing the attempts to make, and filing each result as it comes.

use std::collections::{BTreeSet, HashSet};
use std::num::NonZeroUsize;
use std::sync::Arc;

use super::job::AttemptJob;
use super::{Event, Executor, Recorder};
use crate::error::Result;
use crate::gate::{Gate, Wanted};
use crate::record::{Cause, Ended, Ending, Run};
use crate::sort::sort_by_key;

/// A run that has attempts to make.
pub(crate) struct Work<'a> {
    pub(crate) run: &'a mut Run,
    /// Says which cases need attempts beyond their declared ones.
    pub(crate) gate: &'a Gate,
    pub(crate) recorder: Arc<Recorder>,
}

/// Makes whatever attempts `works` have left unresolved, side by side. `on_finished` is given the
/// positions of cases once they have had all of their attempts.
pub(crate) fn perform(
    works: &mut [Work<'_>],
    in_flight: Option<NonZeroUsize>,
    on_finished: &mut dyn FnMut(&Work<'_>, &[usize]),
) -> Result<Ending> {
    let mut jobs = Vec::new();
    // For each case of each run, how many of its jobs have yet to end.
    let mut waiting = Vec::new();
    let mut finished = vec![Vec::new(); works.len()];
    for (run, work) in works.iter_mut().enumerate() {
        waiting.push(vec![0; work.run.cases.len()]);
        for position in work.run.running().collect::<Vec<_>>() {
            let before = jobs.len();
            work.add_first_jobs(run, position, &mut jobs);
            waiting[run][position] = jobs.len() - before;
            if jobs.len() == before {
                finished[run].push(position);
            }
        }
    }
    // Case by case, so that the runs meet the same load, and a cap on cost stops them level.
    sort_by_key(&mut jobs, |job| job.position);
    drive(works, Pending { jobs, waiting, finished }, in_flight, on_finished)
}

/// Makes attempts beyond the declared ones: for the suite's test, or as top-ups of entries.
pub(crate) fn perform_further(
    work: Work<'_>,
    wanted: &[Wanted],
    is_top_up: bool,
    in_flight: Option<NonZeroUsize>,
) -> Result<Ending> {
    let (mut jobs, mut waiting) = (Vec::new(), vec![0; work.run.cases.len()]);
    for &(position, index) in wanted {
        jobs.push(AttemptJob { is_top_up, ..work.job(0, position, index, None) });
        waiting[position] += 1;
    }
    let pending = Pending { jobs, waiting: vec![waiting], finished: vec![Vec::new()] };
    drive(&mut [work], pending, in_flight, &mut |_, _| {})
}

/// The jobs to start with. The other two are by run.
struct Pending {
    jobs: Vec<AttemptJob>,
    waiting: Vec<Vec<usize>>,
    finished: Vec<Vec<usize>>,
}

fn drive(
    works: &mut [Work<'_>],
    Pending { mut jobs, mut waiting, mut finished }: Pending,
    in_flight: Option<NonZeroUsize>,
    on_finished: &mut dyn FnMut(&Work<'_>, &[usize]),
) -> Result<Ending> {
    let mut executor = Executor::new(in_flight);
    // The cases that wait to hear whether a call with no reply was a timeout.
    let (mut held, mut repeated) = (Vec::<(usize, usize)>::new(), HashSet::new());
    loop {
        executor.add(std::mem::take(&mut jobs));
        for (work, finished) in works.iter().zip(&mut finished) {
            on_finished(work, &std::mem::take(finished));
        }
        let ended = match executor.next_event()? {
            Event::Ended(ended) => ended,
            Event::Finished if held.is_empty() => return Ok(Ending::Finished),
            Event::Finished => {
                let blamed = works.iter().map(|work| work.recorder.context.calls.blame_timeouts());
                let blamed = blamed.collect::<Result<Vec<BTreeSet<String>>>>()?;
                for (run, position) in std::mem::take(&mut held) {
                    let work = &works[run];
                    let is_blamed = blamed[run].contains(&*work.run.cases[position].name);
                    for index in work.unanswered(position).filter(|_| is_blamed) {
                        // Once only, since a request with the time in it would be a new one.
                        if repeated.insert((run, position, index)) {
                            jobs.push(work.job(run, position, index, None));
                            waiting[run][position] += 1;
                        }
                    }
                    if waiting[run][position] == 0 {
                        finished[run].push(position);
                    }
                }
                continue;
            }
            Event::Interrupted => return Ok(Ending::Interrupted),
        };
        for (job, ended) in ended {
            let AttemptJob { run, position, index, .. } = *job;
            let (work, waiting) = (&mut works[run], &mut waiting[run][position]);
            // An attempt without a verdict is not asked for again until the run is resumed.
            let may_go_on = job.stored.is_none() && !ended.outcome.is_unresolved();
            work.run.results[position].set(index, ended);
            *waiting -= 1;
            if *waiting > 0 {
                continue;
            }
            if job.stored.is_none() && work.unanswered(position).next().is_some() {
                held.push((run, position));
            } else if may_go_on && let Some(job) = work.confirmation(run, position) {
                *waiting = 1;
                jobs.push(job);
            } else {
                finished[run].push(position);
            }
        }
    }
}

impl Work<'_> {
    fn add_first_jobs(&mut self, run: usize, position: usize, jobs: &mut Vec<AttemptJob>) {
        if self.recorder.rescore.is_some() {
            let stored = std::mem::take(&mut self.run.results[position]);
            return jobs.extend(
                stored.iter().map(|(index, ended)| self.job(run, position, index, Some(ended))),
            );
        }
        let before = jobs.len();
        for index in 0..self.run.cases[position].attempts() {
            if self.run.results[position].outcome(index).is_unresolved() {
                jobs.push(self.job(run, position, index, None));
            }
        }
        if jobs.len() == before {
            jobs.extend(self.confirmation(run, position));
        }
    }

    /// The attempts of a case in which a live call got no reply.
    fn unanswered(&self, position: usize) -> impl Iterator<Item = u32> {
        let results = self.run.results[position].iter();
        results.filter(|(_, ended)| ended.cause == Some(Cause::NoReply)).map(|(index, _)| index)
    }

    fn confirmation(&self, run: usize, position: usize) -> Option<AttemptJob> {
        let index = self.gate.next_confirmation(self.run, position)?;
        Some(self.job(run, position, index, None))
    }

    fn job(&self, run: usize, position: usize, index: u32, stored: Option<&Ended>) -> AttemptJob {
        AttemptJob {
            recorder: Arc::clone(&self.recorder),
            run,
            position,
            index,
            is_top_up: stored
                .or(self.run.results[position].get(index))
                .is_some_and(|it| it.is_top_up),
            moved_from: self.gate.moved_from(position).cloned(),
            stored: stored.cloned().map(Box::new),
        }
    }
}
