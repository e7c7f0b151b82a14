//! From a file to untyped rows, each with its line.

#[cfg(feature = "csv")]
mod csv;
pub(super) mod json;
mod json_object;
#[cfg(feature = "yaml")]
mod yaml;

use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::Path;

use super::node::{Fields, Node};
use super::{limits, spelling};
use crate::error::{Error, Result};

/// Takes a row or the reason why it cannot be read, and says whether to go on.
pub(super) type Sink<'s> =
    &'s mut dyn FnMut(u32, std::result::Result<Fields<'_>, String>) -> ControlFlow<()>;

/// A fault after which nothing more can be read: its line and its cause.
type Fault = (u32, String);

/// What the reader is after.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    /// Columns by which to know the header, or the list that holds the rows.
    pub(super) columns: &'a [&'static str],
    /// Rows whose text does not hold this may be skipped.
    pub(super) holding: Option<&'a str>,
}

impl Wanted<'_> {
    fn count<'k>(&self, keys: impl IntoIterator<Item = &'k str>) -> usize {
        let mut found: Vec<_> =
            keys.into_iter().filter_map(|key| spelling::find(key, self.columns)).collect();
        found.sort_unstable();
        found.dedup();
        found.len()
    }

    fn count_in(&self, fields: &Fields<'_>) -> usize {
        self.count(fields.iter().map(|(key, _)| &**key))
    }

    fn skips(&self, text: &str) -> bool {
        self.holding.is_some_and(|needle| !text.contains(needle))
    }

    /// Which key of a document's one object holds the rows; `None` if that object is the row.
    /// `lists` gives each list of objects by its key and its first object.
    fn key_of_rows(
        &self,
        keys: &[&str],
        lists: &[(usize, Fields<'_>)],
    ) -> std::result::Result<Option<usize>, String> {
        const USUAL: &[&str] = &["cases", "rows", "data", "examples", "samples", "tests", "items"];
        let own = self.count(keys.iter().copied());
        let mut holders: Vec<_> =
            lists.iter().filter(|(_, first)| self.count_in(first) > own).collect();
        if holders.is_empty() && own == 0 {
            holders.extend(lists.iter().filter(|(at, _)| USUAL.contains(&keys[*at])));
            if holders.is_empty() && keys.len() == lists.len() {
                holders.extend(lists);
            }
        }
        match holders[..] {
            [] => Ok(None),
            [(at, _)] => Ok(Some(*at)),
            _ => Err(format!(
                "rows could be under any of the keys {}: keep one list of rows in a file",
                spelling::listed(holders.iter().map(|(at, _)| keys[*at]))
            )),
        }
    }
}

/// Gives `sink` the rows of the file that the user wrote as `path`.
pub(super) fn read(root: &Path, path: &str, wanted: Wanted<'_>, sink: Sink<'_>) -> Result<()> {
    let parse: fn(&str, Wanted<'_>, Sink<'_>) -> std::result::Result<(), Fault> =
        match extension(path).as_str() {
            "jsonl" | "ndjson" => json::read_lines,
            "json" => json::read_document,
            #[cfg(feature = "csv")]
            "csv" => |text, wanted, sink| csv::read(text, b',', wanted, sink),
            #[cfg(feature = "csv")]
            "tsv" | "tab" | "txt" => |text, wanted, sink| csv::read(text, b'\t', wanted, sink),
            #[cfg(not(feature = "csv"))]
            "csv" | "tsv" | "tab" | "txt" => return Err(Error::feature_off(path, "csv")),
            #[cfg(feature = "yaml")]
            "yaml" | "yml" => yaml::read,
            #[cfg(not(feature = "yaml"))]
            "yaml" | "yml" => return Err(Error::feature_off(path, "yaml")),
            _ => {
                return Err(Error::new(format_args!("{path}: its name does not tell its format"))
                    .help("save it as .jsonl, .json, .csv, .tsv or .yaml"));
            }
        };
    let bytes = bytes(root, path)?;
    let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
    // UTF-16 with no byte-order mark decodes as UTF-8 that is full of NULs.
    if let Some(at) = text.find(if damaged { '\u{fffd}' } else { '\0' }) {
        let cause = if damaged {
            "this is not UTF-8 text, nor UTF-16 with a byte-order mark"
        } else {
            "it holds a NUL character, as UTF-16 with no byte-order mark does"
        };
        return Err(Error::at(path, line_count(&text[..at]) + 1, cause)
            .help("save the file as UTF-8 (in a spreadsheet, as \"CSV UTF-8\")"));
    }
    parse(&text, wanted, sink).map_err(|(line, cause)| Error::at(path, line, cause))
}

/// Whether rows can be passed over without parsing them.
pub(super) fn can_skip(path: &str) -> bool {
    !matches!(extension(path).as_str(), "yaml" | "yml")
}

fn extension(path: &str) -> String {
    Path::new(path).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn bytes(root: &Path, path: &str) -> Result<Vec<u8>> {
    let unreadable = |cause| {
        Error::io("read", Path::new(path), &cause)
            .help(format_args!("paths start at the package root, {}", root.display()))
    };
    let mut file = File::open(root.join(path)).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > limits::FILE_BYTES {
        let limit = limits::FILE_BYTES >> 30;
        return Err(Error::new(format_args!("{path}: it is over the limit of {limit} GiB"))
            .help("split it into several sets"));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

fn line_count(text: &str) -> u32 {
    text.matches('\n').count() as u32
}

/// The lines of places in a text, asked for in rising order.
struct Lines<'a> {
    text: &'a str,
    offset: usize,
    line: u32,
}

impl<'a> Lines<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    fn at(&mut self, offset: usize) -> u32 {
        self.line += line_count(&self.text[self.offset..offset]);
        self.offset = offset;
        self.line
    }
}

pub(super) fn into_row(node: Node<'_>) -> std::result::Result<Fields<'_>, String> {
    match node {
        Node::Map(fields) => Ok(fields),
        other => Err(format!("a row must have named fields, and this is {}", other.described())),
    }
}
