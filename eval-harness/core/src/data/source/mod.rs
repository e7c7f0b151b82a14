//! From a file to untyped rows.

#[doc(hidden)]
mod append;
#[cfg(feature = "csv")]
mod cells;
#[cfg(feature = "csv")]
mod csv;
pub(super) mod file;
mod frame;
pub(super) mod json;
mod json_object;
pub(super) mod python;
mod reader;
#[cfg(feature = "yaml")]
mod yaml;

pub use append::{NewField, with_row};
pub use file::missing_feature;
pub(super) use file::{is_json, read};
pub(super) use reader::{Layout, Sink, Wanted};
