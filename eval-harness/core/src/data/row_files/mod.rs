//! The files that a row names or brings with it.

mod fields;
mod file;
mod folder;
#[doc(hidden)]
mod gather;

pub use fields::{HeldBackFiles, SeedFiles};
pub use file::File;
pub(super) use file::media_type;
pub(super) use folder::Folder;
pub use gather::RowFiles;
pub(super) use gather::{Gathering, forget};
