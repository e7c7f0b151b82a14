//! Whether and when a live call may start: caps on concurrency, rate and cost, and stopping.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::common::Common;
use crate::error::{Error, Result};
use crate::files;
use crate::fingerprint::Fingerprint;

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

/// Each has its own permits, so that a closure which waits for a request cannot starve it.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Queue {
    Endpoint,
    Closure,
}

#[derive(Default)]
pub(crate) struct Throttle {
    pub(crate) caps: Caps,
    pub(crate) max_cost: Option<f64>,
    /// Where the permits are, if other processes share them.
    pub(super) shared: Option<PathBuf>,
    account: Common<Account>,
    under_way: [Arc<AtomicUsize>; 2],
}

#[derive(Default, Serialize, Deserialize)]
struct Account {
    spent_usd: f64,
    /// Since 1970.
    next_start: Duration,
    failing_cases: Vec<Fingerprint>,
    stopped: Option<String>,
}

pub(crate) enum Admission {
    Go(Permit),
    Wait(Duration),
    Stopped(String),
}

/// Counts against the cap on concurrency while it lives.
pub(crate) struct Permit {
    under_way: Arc<AtomicUsize>,
    lock: Option<File>,
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.under_way.fetch_sub(1, Ordering::SeqCst);
    }
}

impl Throttle {
    pub(crate) fn new(caps: Caps, max_cost: Option<f64>, shared: Option<PathBuf>) -> Result<Self> {
        if caps.concurrent == 0 || caps.per_minute == Some(0) {
            return Err(Error::new("the suite caps live calls at 0, so that none could start")
                .help("give `max_concurrent_calls` and `max_calls_per_minute` at least 1"));
        }
        let account = Common::new(shared.as_deref(), "account.json");
        Ok(Self { caps, max_cost, shared, account, ..Self::default() })
    }

    pub(crate) fn admit(&self, queue: Queue) -> Result<Admission> {
        let Some(permit) = self.permit(queue)? else {
            return Ok(Admission::Wait(Duration::from_millis(5)));
        };
        self.account.update(|account| {
            if let Some(cap) = self.max_cost.filter(|cap| account.spent_usd >= *cap) {
                let spent = account.spent_usd;
                account.stopped.get_or_insert_with(|| {
                    format!("${spent:.4} is spent, which reaches --max-cost {cap}")
                });
            }
            let now = since_1970();
            if let Some(reason) = &account.stopped {
                Admission::Stopped(reason.clone())
            } else if now < account.next_start {
                Admission::Wait((account.next_start - now).min(Duration::from_millis(250)))
            } else {
                if let Some(rate) = self.caps.per_minute {
                    account.next_start = now + Duration::from_secs(60) / rate;
                }
                Admission::Go(permit)
            }
        })
    }

    fn permit(&self, queue: Queue) -> Result<Option<Permit>> {
        let under_way = &self.under_way[queue as usize];
        let one_more = |count| (count < self.caps.concurrent).then_some(count + 1);
        if under_way.fetch_update(Ordering::SeqCst, Ordering::SeqCst, one_more).is_err() {
            return Ok(None);
        }
        let mut permit = Permit { under_way: Arc::clone(under_way), lock: None };
        let Some(folder) = &self.shared else { return Ok(Some(permit)) };
        for number in 0..self.caps.concurrent {
            permit.lock = files::try_lock(
                &folder.join(format!("permit-{}-{number}.lock", queue as u8)),
                File::try_lock,
            )?;
            if permit.lock.is_some() {
                return Ok(Some(permit));
            }
        }
        Ok(None)
    }

    /// Notes a call that was answered.
    pub(crate) fn charge(&self, usd: f64) -> Result<()> {
        self.account.update(|account| {
            account.spent_usd += usd;
            account.failing_cases.clear();
        })
    }

    /// Notes a call that retrying did not help.
    pub(crate) fn give_up(&self, case: &str, reason: &str, usd: f64) -> Result<()> {
        let case = Fingerprint::of(case);
        self.account.update(|account| {
            account.spent_usd += usd;
            if !account.failing_cases.contains(&case) {
                account.failing_cases.push(case);
            }
            if account.failing_cases.len() >= FAILING_CASES {
                account.stopped.get_or_insert_with(|| {
                    format!(
                        "the calls of {FAILING_CASES} cases failed in a row; the last: {reason}"
                    )
                });
            }
        })
    }

    /// Lets no call start for `wait`, as a provider has asked.
    pub(crate) fn hold(&self, wait: Duration) -> Result<()> {
        self.account
            .update(|account| account.next_start = account.next_start.max(since_1970() + wait))
    }

    /// Lets no more calls start. The first reason stands.
    pub(crate) fn stop(&self, reason: &str) {
        let stop = |account: &mut Account| _ = account.stopped.get_or_insert(reason.to_owned());
        // An account that cannot be written stops the other processes too, when they come to it.
        if self.account.update(stop).is_err() {
            stop(&mut self.account.last_seen());
        }
    }

    /// Learns what the run's other processes have done to the account.
    pub(crate) fn catch_up(&self) -> Result<()> {
        self.account.update(|_| ())
    }

    pub(crate) fn stopped(&self) -> Option<String> {
        self.account.last_seen().stopped.clone()
    }
}

fn since_1970() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
