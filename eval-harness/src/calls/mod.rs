//! What the calls of a run share: recordings, masks, prices and caps. `attempt` makes the calls.

#![cfg_attr(not(feature = "endpoint"), allow(dead_code, reason = "parts serve only the endpoint"))]

mod accept;
#[cfg(feature = "endpoint")]
pub(crate) mod endpoint;
pub(crate) mod live;
pub(crate) mod lookup;
pub(crate) mod mask;
pub(crate) mod miss;
pub(crate) mod price;
pub(crate) mod recorded;
pub(crate) mod recording;
pub(crate) mod secrets;
pub(crate) mod store;
mod strays;
pub(crate) mod throttle;
pub(crate) mod timeline;
pub(crate) mod trace;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub(crate) use accept::InUse;
pub(crate) use mask::Mask;
pub use price::Price;
pub(crate) use store::Store;

use crate::error::{Error, Result};
use mask::Masks;
use price::Prices;
use strays::Strays;
use throttle::{Caps, Throttle};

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
