//! Which rows a set asks for.

use std::path::Path;

use serde_json::Value;

/// Where a set's rows are written.
#[derive(Debug, Clone, Copy)]
#[doc(hidden)]
pub enum Rows {
    /// A path from the package root.
    File(&'static str),
    /// A path from the package root, with a file or a subfolder to a row.
    Folder(&'static str),
    /// Rows in the set's declaration.
    Inline(&'static [InlineRow]),
}

impl Rows {
    /// The file or the folder, as the user wrote it.
    pub fn path(self) -> Option<&'static str> {
        match self {
            Self::File(path) | Self::Folder(path) => Some(path),
            Self::Inline(_) => None,
        }
    }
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
    pub rows: Rows,
    pub columns: Columns,
    /// The root of the package that declares the set.
    pub root: &'a Path,
    /// The source file that declares the set, for errors in inline rows.
    pub declared_in: &'a str,
    /// The [text](super::RowInfo::text) of the one row to read, in place of the set's source.
    pub only: Option<&'a str>,
    /// Whether to keep each row's text.
    pub keeps_text: bool,
}

impl Request<'_> {
    /// The file that holds the rows, as the user wrote it.
    pub(super) fn file(&self) -> &str {
        self.rows.path().unwrap_or(self.declared_in)
    }
}
