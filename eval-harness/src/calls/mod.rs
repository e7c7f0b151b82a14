//! Calls to models and other services: recorded once, and replayed from then on.

#![cfg_attr(not(feature = "endpoint"), allow(dead_code, reason = "parts serve only the endpoint"))]

mod accept;
mod conclude;
#[cfg(feature = "endpoint")]
mod endpoint;
mod fixture;
mod flight;
mod limits;
mod mask;
mod miss;
#[cfg(not(feature = "endpoint"))]
mod no_endpoint;
mod price;
mod recorded;
mod recording;
mod secrets;
mod session;
mod store;
#[cfg(test)]
mod tests;
mod timeline;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

pub(crate) use accept::InUse;
#[cfg(feature = "judge")]
pub(crate) use endpoint::upstream::builder as http_client;
pub use fixture::Fixture;
pub(crate) use limits::Caps;
pub(crate) use mask::Mask;
pub(crate) use miss::{is_miss, is_volatile_miss};
pub use price::Price;
pub(crate) use price::Prices;
pub(crate) use recorded::add_to_closure;
pub(crate) use session::Session;
pub(crate) use store::Store;

use crate::error::{Error, Result};
use conclude::Strays;
use limits::Limits;
use mask::Masks;

/// What a suite says about its calls.
#[derive(Debug, Clone, Default)]
pub(crate) struct Settings {
    pub(crate) masks: Vec<Mask>,
    pub(crate) prices: Prices,
    pub(crate) caps: Caps,
}

/// What a run may do about a call that has no usable recording.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Live<'a> {
    pub(crate) max_cost: Option<f64>,
    /// A folder of this run alone, if several processes share the run and so its caps.
    pub(crate) shared: Option<&'a Path>,
}

/// All that the calls of one run share.
#[derive(Default)]
pub(crate) struct Calls {
    store: Store,
    live: bool,
    masks: Masks,
    prices: Prices,
    limits: Limits,
    shared: Option<PathBuf>,
    strays: Strays,
    failure: OnceLock<Error>,
}

impl Calls {
    /// Replays from `store`, and adds to it if the run is `live`.
    pub(crate) fn new(settings: &Settings, store: Store, live: Option<Live<'_>>) -> Result<Self> {
        settings.prices.check()?;
        let shared = live.and_then(|live| live.shared).map(Path::to_owned);
        let max_cost = live.and_then(|live| live.max_cost);
        Ok(Self {
            store,
            live: live.is_some(),
            masks: Masks::compile(&settings.masks)?,
            prices: settings.prices.clone(),
            limits: Limits::new(settings.caps, max_cost, shared.clone())?,
            shared,
            ..Self::default()
        })
    }

    /// Fails if an attempt met bad input, such as a damaged recording.
    pub(crate) fn check(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Why the run makes no more live calls, if it has stopped making them.
    pub(crate) fn stopped(&self) -> Option<String> {
        self.limits.stopped()
    }

    /// Notes bad input, after which nothing more is paid for. Returns it as an attempt's reason.
    fn fail(&self, error: Error) -> String {
        let reason = error.to_string().trim_start_matches("error: ").to_owned();
        self.limits.stop(&reason);
        let _ = self.failure.set(error);
        reason
    }
}

/// Users' code may panic, but never while it holds one of these locks.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
