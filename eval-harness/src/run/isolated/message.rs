//! What the two processes tell each other, as JSON.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::calls::trace::Traced;
use crate::calls::{Addresses, EarlierGoes, Handover};
use crate::error::Error;
use crate::fingerprint::Fingerprint;
use crate::run::plan::Excerpt;
use crate::run::task::{Folders, Task};
use crate::score::sent::Sent;

/// The child's first argument. Unlike a variable, it does not reach the child's own children.
pub(crate) const FLAG: &str = "--isolated-attempt";

/// From the parent, once.
#[derive(Serialize, Deserialize)]
pub(super) struct Assignment {
    /// The binary on disk may have been rebuilt since the parent started.
    pub(super) binary: Fingerprint,
    pub(super) setting: Setting,
    pub(super) attempt: Assigned,
}

/// What the child makes its plan and its context from.
#[derive(Serialize, Deserialize)]
pub(crate) struct Setting {
    pub(crate) root: PathBuf,
    pub(crate) case: Excerpt,
    pub(crate) variant: Option<String>,
    pub(crate) echo_log: bool,
    pub(crate) calls: Handover,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Assigned {
    pub(super) task: Task,
    pub(super) index: u32,
    pub(super) moved_from: Option<String>,
    pub(super) earlier: EarlierGoes,
    pub(super) addresses: Addresses,
    pub(super) folders: Folders,
    /// For the workspaces of fixtures.
    pub(super) temporary: PathBuf,
}

/// From the child, each after its length in four bytes.
#[derive(Serialize, Deserialize)]
pub(super) enum News {
    Secret(String),
    /// See `Trace::follow`. The first says that the attempt has begun.
    Progress(Box<Traced>),
    /// The run met bad input, such as a damaged recording.
    Failure(Error),
    /// A recording holds a merge conflict.
    Conflict(Error),
    Last(Last),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Last {
    /// With no score if users' code has not come back.
    Ended(Box<Traced>, Option<Box<Sent>>),
    /// The attempt needs another go, which a used process cannot give it.
    Again(EarlierGoes),
    /// The harness could not make the attempt.
    Trouble(String),
}
