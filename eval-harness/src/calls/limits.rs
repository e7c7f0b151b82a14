//! Whether and when a live call may start: caps on concurrency, rate and cost, and stopping.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::files;
use crate::fingerprint::Fingerprint;
use crate::lock::locked;

/// A provider that fails this many cases in a row, retries and all, is not going to recover.
const FAILING_CASES: usize = 5;

/// The suite's caps on live calls.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Caps {
    pub(crate) concurrent: usize,
    pub(crate) per_minute: Option<u32>,
    pub(crate) retries: usize,
}

impl Default for Caps {
    fn default() -> Self {
        Self { concurrent: 8, per_minute: None, retries: 4 }
    }
}

/// Each has its own seats, so that a closure which waits for a request cannot starve it.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Queue {
    Endpoint,
    Closure,
}

#[derive(Default)]
pub(crate) struct Limits {
    pub(crate) caps: Caps,
    pub(crate) max_cost: Option<f64>,
    /// Where the ledger and the seats are, if other processes share them.
    shared: Option<PathBuf>,
    ledger: Mutex<Ledger>,
    seated: [Arc<AtomicUsize>; 2],
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Ledger {
    spent_usd: f64,
    /// Since 1970.
    next_start: Duration,
    failing_cases: Vec<Fingerprint>,
    stopped: Option<String>,
}

pub(crate) enum Admission {
    Go(Seat),
    Wait(Duration),
    Stopped(String),
}

/// Counts against the cap on concurrency while it lives.
pub(crate) struct Seat {
    seated: Arc<AtomicUsize>,
    lock: Option<File>,
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.seated.fetch_sub(1, Ordering::SeqCst);
    }
}

impl Limits {
    pub(crate) fn new(caps: Caps, max_cost: Option<f64>, shared: Option<PathBuf>) -> Result<Self> {
        if caps.concurrent == 0 || caps.per_minute == Some(0) {
            return Err(Error::new("the suite caps live calls at 0, so that none could start")
                .help("give `max_concurrent_calls` and `max_calls_per_minute` at least 1"));
        }
        Ok(Self { caps, max_cost, shared, ..Self::default() })
    }

    pub(crate) fn admit(&self, queue: Queue) -> Result<Admission> {
        let Some(seat) = self.seat(queue)? else {
            return Ok(Admission::Wait(Duration::from_millis(5)));
        };
        self.update(|ledger| {
            if let Some(cap) = self.max_cost.filter(|cap| ledger.spent_usd >= *cap) {
                let spent = ledger.spent_usd;
                ledger.stopped.get_or_insert_with(|| {
                    format!("${spent:.4} is spent, which reaches --max-cost {cap}")
                });
            }
            let now = since_1970();
            if let Some(reason) = &ledger.stopped {
                Admission::Stopped(reason.clone())
            } else if now < ledger.next_start {
                Admission::Wait((ledger.next_start - now).min(Duration::from_millis(250)))
            } else {
                if let Some(rate) = self.caps.per_minute {
                    ledger.next_start = now + Duration::from_secs(60) / rate;
                }
                Admission::Go(seat)
            }
        })
    }

    fn seat(&self, queue: Queue) -> Result<Option<Seat>> {
        let seated = &self.seated[queue as usize];
        let one_more = |count| (count < self.caps.concurrent).then_some(count + 1);
        if seated.fetch_update(Ordering::SeqCst, Ordering::SeqCst, one_more).is_err() {
            return Ok(None);
        }
        let mut seat = Seat { seated: Arc::clone(seated), lock: None };
        let Some(folder) = &self.shared else { return Ok(Some(seat)) };
        for number in 0..self.caps.concurrent {
            seat.lock = try_lock(&folder.join(format!("seat-{}-{number}.lock", queue as u8)))?;
            if seat.lock.is_some() {
                return Ok(Some(seat));
            }
        }
        Ok(None)
    }

    /// Notes a call that was answered.
    pub(crate) fn charge(&self, usd: f64) -> Result<()> {
        self.update(|ledger| {
            ledger.spent_usd += usd;
            ledger.failing_cases.clear();
        })
    }

    /// Notes a call that retrying did not help.
    pub(crate) fn give_up(&self, case: &str, reason: &str, usd: f64) -> Result<()> {
        let case = Fingerprint::of(case);
        self.update(|ledger| {
            ledger.spent_usd += usd;
            if !ledger.failing_cases.contains(&case) {
                ledger.failing_cases.push(case);
            }
            if ledger.failing_cases.len() >= FAILING_CASES {
                ledger.stopped.get_or_insert_with(|| {
                    format!(
                        "the calls of {FAILING_CASES} cases failed in a row; the last: {reason}"
                    )
                });
            }
        })
    }

    /// Lets no call start for `wait`, as a provider has asked.
    pub(crate) fn hold(&self, wait: Duration) -> Result<()> {
        self.update(|ledger| ledger.next_start = ledger.next_start.max(since_1970() + wait))
    }

    /// Lets no more calls start. The first reason stands.
    pub(crate) fn stop(&self, reason: &str) {
        let stop = |ledger: &mut Ledger| _ = ledger.stopped.get_or_insert(reason.to_owned());
        // A ledger that cannot be written stops the other processes too, when they come to it.
        if self.update(stop).is_err() {
            stop(&mut locked(&self.ledger));
        }
    }

    pub(crate) fn stopped(&self) -> Option<String> {
        locked(&self.ledger).stopped.clone()
    }

    fn update<T>(&self, change: impl FnOnce(&mut Ledger) -> T) -> Result<T> {
        let mut ledger = locked(&self.ledger);
        let Some(folder) = &self.shared else { return Ok(change(&mut ledger)) };
        let (_lock, path) = (files::lock(&folder.join("ledger.lock"))?, folder.join("ledger.json"));
        if let Some(bytes) = files::read_if_present(&path)? {
            *ledger = serde_json::from_slice(&bytes)
                .map_err(|cause| Error::at(path.display(), cause.line(), cause))?;
        }
        let before = ledger.clone();
        let result = change(&mut ledger);
        if *ledger != before {
            files::replace(&path, |file| Ok(serde_json::to_writer(file, &*ledger)?))?;
        }
        Ok(result)
    }
}

fn try_lock(path: &Path) -> Result<Option<File>> {
    let take = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let file = File::options().create(true).append(true).read(true).open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause),
        }
    };
    take().map_err(|cause| Error::io("lock", path, &cause))
}

fn since_1970() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
