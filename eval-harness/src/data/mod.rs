//! Reading the rows of a golden set.

mod content;
mod convert;
mod deserializer;
mod header;
mod limits;
mod load;
mod mistake;
mod name;
mod node;
mod own_type;
mod row;
mod row_fields;
mod source;
mod spelling;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;

use serde_json::Value;

use crate::fingerprint::Fingerprint;
pub use row::{Message, Row};
pub(crate) use table::{AnswerKey, Table, read};

/// Where a set's rows are written.
#[derive(Debug, Clone, Copy)]
#[doc(hidden)]
pub enum Rows {
    /// A path from the package root.
    File(&'static str),
    /// Rows in the set's declaration.
    Inline(&'static [InlineRow]),
}

/// A row written in the source.
#[derive(Debug)]
#[doc(hidden)]
pub struct InlineRow {
    /// Its line in the source file.
    pub line: u32,
    /// Builds it as a JSON object.
    pub value: fn() -> serde_json::Result<Value>,
}

/// The columns that a set gives a meaning.
#[derive(Debug, Clone, Copy, Default)]
#[doc(hidden)]
pub struct Columns {
    /// The column that names a row, if not `id`.
    pub id: Option<&'static str>,
    /// The columns that results are broken down by.
    pub slice_by: &'static [&'static str],
    /// The column that related rows share.
    pub group_by: Option<&'static str>,
    /// The columns of a user's own row type that grade and are not input, if the usual names
    /// (`expected`, `answer`, `target` and the like) do not tell.
    pub expected: &'static [&'static str],
}

/// What to read.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub(crate) rows: Rows,
    pub(crate) columns: Columns,
    /// The root of the package that declares the set.
    pub(crate) root: &'a Path,
    /// The source file that declares the set, for errors in inline rows.
    pub(crate) declared_in: &'a str,
    /// Only the row with this id is needed, and the file is known to be sound: others may be skipped.
    pub(crate) only: Option<&'a str>,
}

impl Request<'_> {
    /// The file that holds the rows, as the user wrote it.
    fn file(&self) -> &str {
        if let Rows::File(path) = self.rows { path } else { self.declared_in }
    }
}

/// What the harness knows of a row, whatever its type.
#[derive(Debug, Clone, PartialEq)]
pub struct RowInfo {
    /// The last part of the case's name: unique in its set, and safe as a test name.
    pub(crate) id: String,
    /// Its place among its set's rows in the order of their ids, which are sorted only once.
    pub(crate) rank: u32,
    pub(crate) line: u32,
    pub(crate) input: Fingerprint,
    pub(crate) grading: Fingerprint,
    /// Boxed, since most rows of large sets have none.
    pub(crate) labels: Option<Box<Labels>>,
}

/// What a row says about itself.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Labels {
    pub(crate) tags: Vec<String>,
    /// Column and value, for each column of `slice_by`.
    pub(crate) slices: Vec<(&'static str, String)>,
    pub(crate) group: Option<String>,
    pub(crate) critical: bool,
    pub(crate) source: Option<String>,
    pub(crate) rationale: Option<String>,
    /// Why the row is ignored; empty if it does not say.
    pub(crate) ignore: Option<String>,
}

/// A row as reports show it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Shown {
    pub(crate) input: String,
    pub(crate) expected: String,
}
