//! What the process of an isolated attempt is told of its run's calls.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::fingerprint::Fingerprint;
use crate::provider::Omission;

/// All of [`Calls`](super::Calls) that does not follow from the suite's settings.
#[derive(Serialize, Deserialize)]
pub(crate) struct Handover {
    pub(super) recordings: PathBuf,
    pub(super) live: bool,
    pub(super) max_cost: Option<f64>,
    pub(super) shared: Option<PathBuf>,
    /// Runs that go side by side share their caps alone.
    pub(super) caps: Option<PathBuf>,
    pub(super) restores_nothing: bool,
    pub(super) omission: Option<Omission>,
}

/// Where the redirected variables point.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Addresses {
    pub(super) port: u16,
    /// In the order of the suite's redirects.
    pub(super) roots: Vec<String>,
}

impl Addresses {
    pub(crate) fn is_empty(&self) -> bool {
        self.roots.is_empty()
    }
}

/// A socket that keeps the port from being given to anyone else until the process listens on it.
#[derive(Default)]
pub(crate) struct Reservation(pub(super) Option<Box<dyn Send>>);

impl Reservation {
    pub(crate) fn release(&mut self) {
        self.0.take();
    }
}

/// What one go at an attempt passes on to the next.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct EarlierGoes {
    pub(super) ask_again: HashSet<Fingerprint>,
    pub(super) restarts: u32,
}
