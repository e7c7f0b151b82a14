//! Recordings on disk: a folder for each variant, and in it a JSON Lines file for each case.
//!
//! A live run appends a line for each call. Its reply is there as it came, so a replay needs that
//! line alone. Its request is written as a change to an earlier one, and long texts as references.
//! Accepting writes a case's file anew, and moves what many cases have in common to `shared/`.

mod accept;
mod case;
mod file;
mod folder;
mod in_use;
mod line;
mod pack;
mod shared;
mod unpack;
mod version_1;

pub(crate) use folder::{FIXTURE_MARK, Store, fixture_case};
pub(crate) use in_use::InUse;
pub(crate) use pack::Packer;
