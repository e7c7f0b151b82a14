//! The threads that probe rows, and their replacement when a scorer hangs.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use serde_json::value::RawValue;

use super::answers::Answers;
use super::finding::{Kind, Notes, Probed, Weight};
use super::probe::Probe;
use super::trial;
use crate::attempt::{Attempt, Context, catch_panic, start_thread};
use crate::error::{Error, Result};
use crate::execute::{TICK, is_interrupted};
use crate::lock::locked;
use crate::plan::Case;
use crate::registry::GoldenSet;
use crate::score::Score;
use crate::trace::Identity;

/// After so many timeouts the rest of a set is left, since each costs its limit and a thread.
const TIMEOUTS: usize = 3;

struct Shared {
    answers: Answers,
    cases: Vec<usize>,
    context: Arc<Context>,
    taken: AtomicUsize,
    board: Mutex<Board>,
}

#[derive(Default)]
struct Board {
    /// In the order of `cases`.
    probed: Vec<Option<Probed>>,
    done: usize,
    /// For each set, the places of the rows that timed out.
    timeouts: BTreeMap<String, Vec<usize>>,
    panic: Option<String>,
}

/// One thread's work in hand, where the watchdog can reach it.
pub(super) struct Desk {
    context: Arc<Context>,
    place: AtomicUsize,
    open: Mutex<Option<(Attempt, Probe)>>,
    notes: Mutex<Notes>,
}

/// Why a row's trial ends early.
pub(super) enum Stop {
    CutShort(Kind, Probe),
    /// The watchdog has filed the row and replaced the thread.
    Replaced,
}

/// What the audit says of each of `cases`, or `None` if it was interrupted.
pub(super) fn probe_all(
    answers: Answers,
    cases: Vec<usize>,
    context: Arc<Context>,
    threads: Option<NonZeroUsize>,
) -> Result<Option<Vec<Probed>>> {
    let count = cases.len();
    let board = Board { probed: cases.iter().map(|_| None).collect(), ..Board::default() };
    let board = Mutex::new(board);
    let shared = Arc::new(Shared { answers, cases, context, taken: AtomicUsize::new(0), board });
    let threads = threads.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from);
    let mut desks = (0..threads.min(count)).map(|_| shared.hire()).collect::<Result<Vec<_>>>()?;
    loop {
        if is_interrupted() {
            return Ok(None);
        }
        let board = locked(&shared.board);
        if let Some(panic) = &board.panic {
            return Err(Error::new(format_args!("the audit {panic}")));
        }
        if board.done == count {
            drop(board);
            return Ok(Some(shared.results()));
        }
        drop(board);
        thread::sleep(TICK);
        for desk in &mut desks {
            let overdue = locked(&desk.open).clone().filter(|(it, _)| it.trace().is_overdue());
            if let Some((attempt, probe)) = overdue
                && attempt.end(None).is_some()
            {
                shared.conclude(desk, Some((Kind::Timeout, probe)));
                *desk = shared.hire()?;
            }
        }
    }
}

impl Shared {
    fn hire(self: &Arc<Self>) -> Result<Arc<Desk>> {
        let (place, open, notes) = Default::default();
        let desk = Arc::new(Desk { context: Arc::clone(&self.context), place, open, notes });
        let (shared, own) = (Arc::clone(self), Arc::clone(&desk));
        start_thread(move || {
            if let Err(panic) = catch_panic(|| shared.work(&own)) {
                locked(&shared.board).panic = Some(panic);
            }
        })?;
        Ok(desk)
    }

    fn work(&self, desk: &Desk) {
        loop {
            let place = self.taken.fetch_add(1, Ordering::Relaxed);
            let Some(&position) = self.cases.get(place) else { return };
            let case = self.answers.case(position);
            let Some(set) = case.golden_set() else {
                self.file(place, Probed::not(Kind::Function));
                continue;
            };
            if locked(&self.board).is_given_up(case, place) {
                self.file(place, Probed::not(Kind::AfterTimeouts));
                continue;
            }
            desk.place.store(place, Ordering::SeqCst);
            match trial::run(desk, &self.answers, position, set) {
                Ok(()) => self.conclude(desk, None),
                Err(Stop::CutShort(why, probe)) => self.conclude(desk, Some((why, probe))),
                Err(Stop::Replaced) => return,
            }
        }
    }

    fn conclude(&self, desk: &Desk, cut_short: Option<(Kind, Probe)>) {
        let place = desk.place.load(Ordering::SeqCst);
        if matches!(cut_short, Some((Kind::Timeout, _))) {
            let set = self.answers.case(self.cases[place]).origin.name.clone();
            locked(&self.board).timeouts.entry(set).or_default().push(place);
        }
        let notes = std::mem::take(&mut *desk.notes());
        self.file(place, notes.conclude(&self.answers.comparer.plan, cut_short));
    }

    fn file(&self, place: usize, probed: Probed) {
        let mut board = locked(&self.board);
        board.probed[place] = Some(probed);
        board.done += 1;
    }

    /// Rows that other threads reached before their set was given up count as left too, so that
    /// the number of threads changes nothing. A fault is never dropped.
    fn results(&self) -> Vec<Probed> {
        let mut board = locked(&self.board);
        let probed = std::mem::take(&mut board.probed).into_iter().flatten().enumerate();
        let settle = |(place, probed): (usize, Probed)| {
            let is_left = board.is_given_up(self.answers.case(self.cases[place]), place)
                && probed.findings.iter().all(|it| it.kind.weight() != Weight::Fault);
            if is_left { Probed::not(Kind::AfterTimeouts) } else { probed }
        };
        probed.map(settle).collect()
    }
}

impl Board {
    fn is_given_up(&self, case: &Case, place: usize) -> bool {
        let timeouts = self.timeouts.get(&case.origin.name);
        timeouts.is_some_and(|places| places.iter().filter(|&&it| it < place).count() >= TIMEOUTS)
    }
}

impl Desk {
    pub(super) fn notes(&self) -> MutexGuard<'_, Notes> {
        locked(&self.notes)
    }

    /// Runs users' scorer, in an attempt that has no recordings and may make no call.
    pub(super) fn score(
        &self,
        case: &Case,
        set: &dyn GoldenSet,
        probe: &Probe,
    ) -> std::result::Result<Score, Stop> {
        let identity = Identity { case: Arc::clone(&case.name), moved_from: None, index: 0 };
        let attempt = Attempt::new(identity, case.origin.timeout, Arc::clone(&self.context));
        attempt.trace().begin_scoring(RawValue::NULL.to_owned());
        *locked(&self.open) = Some((attempt.clone(), probe.clone()));
        let mut score = match catch_panic(|| set.score(case.row, &probe.json, &attempt)) {
            Ok(Ok(score)) => score,
            Ok(Err(cause)) => Score::unknown(format_args!("it is not of the output type: {cause}")),
            Err(panic) => Score::unknown(format_args!("reading it {panic}")),
        };
        let has_called = attempt.has_called();
        let is_late = attempt.trace().is_overdue();
        let traced = attempt.end(Some(&mut score)).ok_or(Stop::Replaced)?;
        match traced.overruled {
            Some(_) if is_late => Err(Stop::CutShort(Kind::Timeout, probe.clone())),
            Some(_) if has_called => Err(Stop::CutShort(Kind::CallsModel, probe.clone())),
            overruled => Ok(overruled.unwrap_or(score)),
        }
    }
}
