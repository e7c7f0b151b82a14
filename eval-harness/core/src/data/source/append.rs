//! Adding a row to a file in the format, spelling and encoding that the file has.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::Path;

use serde_json::Value;
use serde_json::value::RawValue;

use super::file::{self, Format};
use super::reader::{Layout, Wanted};
use crate::data::spelling;
use crate::error::Result;
use crate::sort::in_key_order;

/// One value of a new row.
pub struct NewField {
    /// The names that its column may have, the usual one first.
    pub names: &'static [&'static str],
    pub value: Value,
    /// It is left out of a file that has no such column.
    pub is_optional: bool,
}

/// What the file at `path` would hold with `row` after its last. Readers take many layouts and this
/// writes the usual ones, so read the result before saving it.
pub fn with_row(root: &Path, path: &str, row: &[NewField]) -> Result<Vec<u8>> {
    let columns: Vec<_> = row.iter().flat_map(|field| field.names).copied().collect();
    let wanted = Wanted { columns: &columns, layout: Layout::Any };
    let (mut last_line, mut keys) = (0, Vec::new());
    file::read(root, path, wanted, &mut |line, fields| {
        last_line = line as usize;
        keys = fields.iter().flatten().map(|(key, _)| key.to_string()).collect();
        ControlFlow::Continue(())
    })?;
    let pair = |field: &NewField| {
        let key = keys.iter().find(|key| spelling::find(key, field.names).is_some());
        let key = key.map(String::as_str).or((!field.is_optional).then_some(field.names[0]))?;
        Some(format!("{}: {}", Value::from(key), field.value))
    };
    let pairs: Vec<_> = row.iter().filter_map(pair).collect();

    let bytes = file::bytes(root, path)?;
    let mut text = file::decode(path, &bytes)?.into_owned();
    let (at, addition) = match Format::of(path) {
        #[cfg(feature = "csv")]
        Some(format @ (Format::Csv | Format::Tsv)) => {
            let usual = if format == Format::Csv { b',' } else { b'\t' };
            let record = table_row(&text, usual, wanted, row);
            as_last_line(
                &text,
                &record.map_err(|cause| crate::error::Error::new(format!("{path}: {cause}")))?,
            )
        }
        Some(Format::Yaml) => yaml_row(&text, last_line, &pairs),
        _ => json_row(&text, &format!("{{{}}}", pairs.join(", "))),
    };
    text.insert_str(at, &addition);
    Ok(encoded(&text, &bytes))
}

fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn as_last_line(text: &str, line: &str) -> (usize, String) {
    let ending = line_ending(text);
    let gap = if text.is_empty() || text.ends_with('\n') { "" } else { ending };
    (text.len(), format!("{gap}{line}{ending}"))
}

#[cfg(feature = "csv")]
fn table_row(
    text: &str,
    usual: u8,
    wanted: Wanted<'_>,
    row: &[NewField],
) -> std::result::Result<String, String> {
    let (delimiter, header) = super::csv::header(text, usual, wanted).ok_or("it has no header")?;
    let mut cells = vec![String::new(); header.len()];
    for NewField { names, value, is_optional } in row {
        match header.iter().position(|name| spelling::find(name, names).is_some()) {
            Some(at) => cells[at] = value.as_str().map_or_else(|| value.to_string(), str::to_owned),
            None if *is_optional => {}
            None => return Err(format!("it has no column `{}`: add one", names[0])),
        }
    }
    let delimiter = char::from(delimiter);
    for cell in cells.iter_mut().filter(|cell| cell.contains([delimiter, '"', '\r', '\n'])) {
        *cell = format!("\"{}\"", cell.replace('"', "\"\""));
    }
    Ok(cells.join(&delimiter.to_string()))
}

/// Goes after the last item of the list of rows, or on a line of its own if there is no list.
fn json_row(text: &str, object: &str) -> (usize, String) {
    let last_object = |list| {
        let items: Vec<&RawValue> = serde_json::from_str(list).ok()?;
        items.last().map(|item| item.get()).filter(|item| item.starts_with('{'))
    };
    let fields: HashMap<String, &RawValue> = serde_json::from_str(text).unwrap_or_default();
    let fields = in_key_order(fields).into_iter().map(|(_, value)| value.get());
    let mut lists = std::iter::once(text).chain(fields);
    let Some(last) = lists.find_map(last_object) else { return as_last_line(text, object) };
    let start = last.as_ptr().addr() - text.as_ptr().addr();
    let spacing = &text[text[..start].trim_end().len()..start];
    (start + last.len(), format!(",{spacing}{object}"))
}

/// Goes after the item whose first field is on `last_line`. JSON's strings are YAML's too.
fn yaml_row(text: &str, last_line: usize, pairs: &[String]) -> (usize, String) {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let (above, below) = lines.split_at(last_line.min(lines.len()));
    let depth = |line: &str| line.len() - line.trim_start().len();
    let dash = above.iter().rfind(|line| line.trim_start().starts_with('-'));
    let indent = " ".repeat(dash.map_or(0, |line| depth(line)));
    let is_inside = |line: &&&str| {
        line.trim().is_empty() || line.trim_start().starts_with('#') || depth(line) > indent.len()
    };
    let end = above.iter().chain(below.iter().take_while(is_inside)).map(|line| line.len()).sum();
    let between = format!("{}{indent}  ", line_ending(text));
    as_last_line(&text[..end], &format!("{indent}- {}", pairs.join(&between)))
}

/// `text` in the encoding that the byte-order mark of `original` tells.
fn encoded(text: &str, original: &[u8]) -> Vec<u8> {
    let units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
    match original {
        [0xff, 0xfe, ..] => units.flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => units.flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => format!("\u{feff}{text}").into_bytes(),
        _ => text.as_bytes().to_vec(),
    }
}
