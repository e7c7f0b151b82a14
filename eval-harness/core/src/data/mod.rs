//! Reading the rows of a golden set.

// Values, and what is said of them.
mod limits;
mod mistake;
mod node;
#[doc(hidden)]
mod request;
mod spelling;

// From a file to untyped rows.
mod source;

// From an untyped row to a typed one.
mod built_in;
#[doc(hidden)]
mod content;
mod convert;
mod deserializer;
mod header;
#[doc(hidden)]
mod info;
mod meaning;
mod name;
mod own_type;
mod phrases;
mod row_files;

// From typed rows to a set.
mod folder_set;
mod load;
mod loading;
mod places;
#[doc(hidden)]
mod table;
#[cfg(test)]
mod tests;

pub use built_in::{Message, PastToolCall, Row, Turn};
pub(crate) use info::Labels;
pub use info::{RowInfo, Shown};
pub use request::{Columns, InlineRow, Request, Rows};
pub use row_files::RowFiles;
pub use row_files::{File, HeldBackFiles, SeedFiles};
pub use source::missing_feature;
pub use source::{NewField, with_row};
pub use table::{AnswerKey, Table, read};
