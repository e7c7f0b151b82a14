//! Following the system's calls, to tell its trajectory.

mod entry;
mod following;
mod gather;
mod sent;

pub(super) use gather::Journal;
