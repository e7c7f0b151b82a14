//! What all the calls of a run share.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::mask::{Mask, Masks};
use super::price::Prices;
use super::store::Store;
use super::strays::Strays;
use super::throttle::{Caps, Throttle};
use crate::error::{Error, Result};

/// What a suite says about its calls.
#[derive(Debug, Clone, Default)]
pub(crate) struct CallSettings {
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
    pub(crate) store: Store,
    pub(crate) live: bool,
    pub(crate) masks: Masks,
    pub(crate) prices: Prices,
    pub(crate) throttle: Throttle,
    pub(crate) shared: Option<PathBuf>,
    pub(crate) strays: Strays,
    failure: OnceLock<Error>,
}

impl Calls {
    /// Replays from `store`, and adds to it if the run is `live`.
    pub(crate) fn new(
        settings: &CallSettings,
        store: Store,
        live: Option<Live<'_>>,
    ) -> Result<Self> {
        settings.prices.check()?;
        let shared = live.and_then(|live| live.shared).map(Path::to_owned);
        let max_cost = live.and_then(|live| live.max_cost);
        Ok(Self {
            store,
            live: live.is_some(),
            masks: Masks::compile(&settings.masks)?,
            prices: settings.prices.clone(),
            throttle: Throttle::new(settings.caps, max_cost, shared.clone())?,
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
        self.throttle.stopped()
    }

    /// Notes bad input, after which nothing more is paid for. Returns it as an attempt's reason.
    pub(crate) fn fail(&self, error: Error) -> String {
        let reason = error.to_string().trim_start_matches("error: ").to_owned();
        self.throttle.stop(&reason);
        let _ = self.failure.set(error);
        reason
    }
}

/// What all the attempts of a run share.
#[derive(Default)]
pub(crate) struct Context {
    pub(crate) variant: Option<String>,
    /// Whether log lines are printed as they are written (`--no-capture`).
    pub(crate) echo_log: bool,
    pub(crate) calls: Calls,
}
