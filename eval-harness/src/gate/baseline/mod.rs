//! The accepted results that a run is compared with.

mod entry;
mod file;

pub(crate) use entry::{AcceptedPolicy, AcceptedReplies, Baseline, Entry, Status, add_reasons};
pub(crate) use file::{BASELINE_FILE, Conflicts};
