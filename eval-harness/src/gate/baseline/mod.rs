//! The accepted results that a run is compared with.

mod attempts;
mod entry;
mod file;
mod sent;
mod whole;

pub(super) use attempts::Attempts;
pub(super) use entry::Judges;
pub(crate) use entry::{Entry, Status, add_reasons};
pub(crate) use file::{BASELINE_FILE, Conflicts};
pub(crate) use sent::SentEntry;
pub(crate) use whole::{AcceptedPolicy, Baseline};
