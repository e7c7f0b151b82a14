//! An attempt's scratch folder, and the processes that it starts there.

pub(super) mod changes;
mod state;
pub(super) mod temporary;
pub(super) mod tree;

pub(super) use state::{Origin, Start, Workspace};
