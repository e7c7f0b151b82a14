//! Reading the rows of a golden set.

// Values, and what is said of them.
mod limits;
mod mistake;
mod node;
mod request;
mod spelling;

// From a file to untyped rows.
mod source;

// From an untyped row to a typed one.
mod built_in;
mod content;
mod convert;
mod deserializer;
mod header;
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
mod table;
#[cfg(test)]
mod tests;

pub use built_in::{Message, PastToolCall, Row, Turn};
pub(crate) use info::Labels;
pub use info::{RowInfo, Shown};
pub use request::{Columns, InlineRow, Request, Rows};
pub(crate) use row_files::RowFiles;
pub use row_files::{File, HeldBackFiles, SeedFiles};
pub use source::missing_feature;
pub(crate) use source::{NewField, with_row};
pub(crate) use table::{AnswerKey, Table, read};
