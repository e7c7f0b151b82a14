//! The accepted results that a run is compared with.

mod attempts;
mod entry;
mod file;
mod sent;
mod whole;

pub(super) use attempts::Attempts;
pub(super) use entry::Judges;
pub(crate) use entry::add_reasons;
pub use entry::{Entry, Status};
pub use file::{BASELINE_FILE, Conflicts};
pub use sent::SentEntry;
pub(crate) use whole::AcceptedPolicy;
pub use whole::Baseline;
