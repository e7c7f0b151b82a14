//! Reading a file of rows in the format that its name tells.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::reader::{Fault, Layout, Sink, Wanted, line_count};
use super::{frame, json};
use crate::data::limits;
use crate::error::{Error, Result};
use crate::feature::needs;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::data) enum Format {
    JsonLines,
    Json,
    Csv,
    Tsv,
    Yaml,
}

impl Format {
    pub(in crate::data) const fn of(path: &str) -> Option<Self> {
        const EXTENSIONS: &[(&str, Format)] = &[
            (".jsonl", Format::JsonLines),
            (".ndjson", Format::JsonLines),
            (".json", Format::Json),
            (".csv", Format::Csv),
            (".tsv", Format::Tsv),
            (".tab", Format::Tsv),
            (".txt", Format::Tsv),
            (".yaml", Format::Yaml),
            (".yml", Format::Yaml),
        ];
        let mut rest = EXTENSIONS;
        while let [(extension, format), later @ ..] = rest {
            let start = path.len().saturating_sub(extension.len());
            if path.as_bytes().split_at(start).1.eq_ignore_ascii_case(extension.as_bytes()) {
                return Some(*format);
            }
            rest = later;
        }
        None
    }
}

/// Why this build cannot read the file, if it cannot. `golden_set!` asks while it is compiled.
#[doc(hidden)]
pub const fn missing_feature(path: &str) -> Option<&'static str> {
    match Format::of(path) {
        Some(Format::Csv | Format::Tsv) if !cfg!(feature = "csv") => {
            Some(needs!("this file", "csv"))
        }
        Some(Format::Yaml) if !cfg!(feature = "yaml") => Some(needs!("this file", "yaml")),
        _ => None,
    }
}

pub(in crate::data) fn is_json(path: &str) -> bool {
    matches!(Format::of(path), Some(Format::Json | Format::JsonLines))
}

/// Gives `sink` the rows of the file that the user wrote as `path`.
pub(in crate::data) fn read(
    root: &Path,
    path: &str,
    wanted: Wanted<'_>,
    sink: Sink<'_>,
) -> Result<()> {
    let parse: fn(&str, Wanted<'_>, Sink<'_>) -> std::result::Result<(), Fault> =
        match Format::of(path) {
            _ if wanted.layout == Layout::Frame => frame::read,
            Some(Format::JsonLines) => json::read_lines,
            Some(Format::Json) => json::read_document,
            #[cfg(feature = "csv")]
            Some(Format::Csv) => |text, wanted, sink| super::csv::read(text, b',', wanted, sink),
            #[cfg(feature = "csv")]
            Some(Format::Tsv) => |text, wanted, sink| super::csv::read(text, b'\t', wanted, sink),
            #[cfg(feature = "yaml")]
            Some(Format::Yaml) => super::yaml::read,
            _ => return Err(no_reader(path)),
        };
    let bytes = bytes(root, path)?;
    let text = decode(path, &bytes)?;
    let text = if is_json(path) { json::without_nan(&text) } else { Cow::from(&*text) };
    parse(&text, wanted, sink).map_err(|(line, cause)| Error::at(path, line, cause))
}

fn no_reader(path: &str) -> Error {
    match missing_feature(path) {
        Some(cause) => Error::new(format_args!("{path}: {cause}")),
        None => Error::new(format_args!("{path}: its name does not tell its format"))
            .help("save it as .jsonl, .json, .csv, .tsv or .yaml"),
    }
}

pub(in crate::data) fn decode<'b>(path: &str, bytes: &'b [u8]) -> Result<Cow<'b, str>> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    // UTF-16 with no byte-order mark decodes as UTF-8 that is full of NULs.
    let Some(at) = text.find(if damaged { '\u{fffd}' } else { '\0' }) else { return Ok(text) };
    let cause = if damaged {
        "this is not UTF-8 text, nor UTF-16 with a byte-order mark"
    } else {
        "it holds a NUL character, as UTF-16 with no byte-order mark does"
    };
    Err(Error::at(path, line_count(&text[..at]) + 1, cause)
        .help("save the file as UTF-8 (in a spreadsheet, as \"CSV UTF-8\")"))
}

pub(in crate::data) fn unreadable(root: &Path, path: &str, cause: &std::io::Error) -> Error {
    Error::io("read", Path::new(path), cause)
        .help(format_args!("paths start at the package root, {}", root.display()))
}

pub(in crate::data) fn bytes(root: &Path, path: &str) -> Result<Vec<u8>> {
    let unreadable = |cause| unreadable(root, path, &cause);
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
