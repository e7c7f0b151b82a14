//! What the rest of the harness is told of a row.

use super::row_files::RowFiles;
use crate::fingerprint::Fingerprint;

/// What the harness knows of a row, whatever its type.
#[derive(Debug, Clone, PartialEq)]
pub struct RowInfo {
    /// The last part of the case's name: unique in its set, and safe as a test name.
    pub id: String,
    /// Its place among its set's rows in the order of their ids, which are sorted only once.
    pub rank: u32,
    pub line: u32,
    pub input: Fingerprint,
    pub grading: Fingerprint,
    /// Boxed, since most rows of large sets have none.
    pub labels: Option<Box<Labels>>,
    pub files: Option<Box<RowFiles>>,
    /// Enough to read it again alone: its fields as they were parsed, or its name in a folder.
    pub text: Option<Box<str>>,
}

/// What a row says about itself.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Labels {
    pub tags: Vec<String>,
    /// Column and value, for each column of `slice_by`.
    pub slices: Vec<(&'static str, String)>,
    pub group: Option<String>,
    pub critical: bool,
    pub source: Option<String>,
    pub(crate) rationale: Option<String>,
    /// Why the row is ignored; empty if it does not say.
    pub ignore: Option<String>,
}

/// A row as reports show it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Shown {
    pub input: String,
    pub expected: String,
}
