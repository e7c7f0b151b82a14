//! JSON and JSON Lines. Values are taken raw, so that numbers keep the digits that were typed.

use std::borrow::Cow;
use std::ops::ControlFlow;

use serde_json::value::RawValue;

use super::json_object::{Written, entries};
use super::reader::{Fault, Lines, Sink, Wanted, into_row};
use crate::data::limits;
use crate::data::node::{Fields, Node, check_distinct, keys_of};

pub(super) fn read_lines(text: &str, wanted: Wanted<'_>, sink: Sink<'_>) -> Result<(), Fault> {
    // An array or indented objects are also saved under this name.
    let (first, _) = first_line(text);
    if (first.starts_with('[') || !is_json(first))
        && let Ok(values) = values(text)
    {
        return read_values(text, &values, wanted, sink);
    }
    let (mut rest, mut number) = (text, 0);
    while !rest.is_empty() {
        let line;
        (line, rest) = rest.split_once('\n').unwrap_or((rest, ""));
        number += 1;
        // Files that were joined keep their byte-order marks.
        let line = if line.starts_with('{') { line } else { line.trim_matches(is_padding) };
        if !line.is_empty() && sink(number, row(line)).is_break() {
            break;
        }
    }
    Ok(())
}

pub(super) fn read_document(text: &str, wanted: Wanted<'_>, sink: Sink<'_>) -> Result<(), Fault> {
    let (first, rest) = first_line(text);
    if !rest.trim_start().is_empty() && first.starts_with('{') && is_json(first) {
        return read_lines(text, wanted, sink);
    }
    let values = values(text).map_err(|error| fault_in(text, &error))?;
    read_values(text, &values, wanted, sink)
}

/// `text` with `null` for each bare `NaN`, which is how Python writes a value that pandas lacks.
pub(super) fn without_nan(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") {
        return text.into();
    }
    let (mut mended, mut copied) = (String::new(), 0);
    let (mut in_string, mut escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'\n' => (in_string, escaped) = (false, false),
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            b'N' if !in_string && at >= copied && text[at..].starts_with("NaN") => {
                mended.extend([&text[copied..at], "null"]);
                copied = at + "NaN".len();
            }
            _ => {}
        }
    }
    if copied == 0 { text.into() } else { (mended + &text[copied..]).into() }
}

/// Where it only skips values, serde_json does not tell a trailing comma from a missing value.
fn fault_in(text: &str, error: &serde_json::Error) -> Fault {
    let above = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let read = text.get(..above.map(str::len).sum::<usize>() + error.column());
    let before_bracket = read.and_then(|read| read.strip_suffix([']', '}']));
    let cause = match before_bracket.filter(|it| error.is_syntax() && it.trim_end().ends_with(','))
    {
        Some(_) => "invalid JSON: trailing comma before this line's closing bracket".to_owned(),
        None => syntax(error),
    };
    (error.line() as u32, cause)
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

fn first_line(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches(is_padding);
    text.split_once('\n').unwrap_or((text, ""))
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<&RawValue>(text).is_ok()
}

fn values(text: &str) -> serde_json::Result<Vec<&RawValue>> {
    serde_json::Deserializer::from_str(text).into_iter().collect()
}

fn read_values(
    text: &str,
    values: &[&RawValue],
    wanted: Wanted<'_>,
    sink: Sink<'_>,
) -> Result<(), Fault> {
    let mut lines = Lines::new(text);
    let mut line_of = |part: &str| lines.at(part.as_ptr().addr() - text.as_ptr().addr());
    for value in values {
        let line = line_of(value.get());
        let rows = rows_in(value, values.len() == 1, wanted).map_err(|cause| (line, cause))?;
        for raw in rows.iter().map(|raw| raw.get()) {
            if let ControlFlow::Break(()) = sink(line_of(raw), row(raw)) {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn rows_in<'a>(
    value: &'a RawValue,
    alone: bool,
    wanted: Wanted<'_>,
) -> Result<Vec<&'a RawValue>, String> {
    if alone && value.get().starts_with('[') {
        return items(value.get());
    }
    if !alone || !value.get().starts_with('{') {
        return Ok(vec![value]);
    }
    let own = entries(value.get()).map_err(|error| syntax(&error))?;
    check_distinct(&keys_of(&own))?;
    let items_at = |at: usize| match own[at].1 {
        Written::Raw(raw) if raw.starts_with('[') => items(raw),
        _ => Ok(Vec::new()),
    };
    let mut lists = Vec::new();
    for at in 0..own.len() {
        let first = items_at(at)?.first().and_then(|first| entries(first.get()).ok());
        lists.extend(first.map(|first| (at, keys_of(&first))));
    }
    let keys: Vec<_> = own.iter().map(|(key, _)| &**key).collect();
    wanted.key_of_rows(&keys, &lists)?.map_or(Ok(vec![value]), items_at)
}

/// One row, from text that starts at its first character.
pub(in crate::data) fn row(text: &str) -> Result<Fields<'_>, String> {
    limits::check_row_size(text.len())?;
    if text.starts_with('{') { object(text, 0) } else { into_row(parse(text)?) }
}

pub(in crate::data) fn parse(text: &str) -> Result<Node<'_>, String> {
    let raw: &RawValue = serde_json::from_str(text).map_err(|error| syntax(&error))?;
    node(raw.get(), 0)
}

fn items(text: &str) -> Result<Vec<&RawValue>, String> {
    serde_json::from_str(text).map_err(|error| syntax(&error))
}

fn object(text: &str, depth: usize) -> Result<Fields<'_>, String> {
    limits::check_depth(depth)?;
    let entries = entries(text).map_err(|error| syntax(&error))?;
    let mut fields = Vec::with_capacity(entries.len());
    for (key, value) in entries {
        let value = match value {
            Written::Text(text) => Node::Text(text),
            Written::Raw(raw) => node(raw, depth + 1)?,
        };
        fields.push((key, value));
    }
    check_distinct(&fields)?;
    Ok(fields)
}

/// `raw` is one valid value with no space around it.
fn node(raw: &str, depth: usize) -> Result<Node<'_>, String> {
    Ok(match raw.as_bytes()[0] {
        b'"' if raw.contains('\\') => {
            Node::Text(Cow::Owned(serde_json::from_str(raw).map_err(|error| syntax(&error))?))
        }
        b'"' => Node::Text(Cow::Borrowed(&raw[1..raw.len() - 1])),
        b'{' => Node::Map(object(raw, depth)?),
        b'[' => {
            limits::check_depth(depth)?;
            let items = items(raw)?.into_iter().map(|item| node(item.get(), depth + 1));
            Node::List(items.collect::<Result<_, _>>()?)
        }
        b't' => Node::Bool(true),
        b'f' => Node::Bool(false),
        b'n' => Node::Null,
        _ => Node::Number(Cow::Borrowed(raw)),
    })
}

fn syntax(error: &serde_json::Error) -> String {
    format!("invalid JSON at column {}: {}", error.column(), crate::files::json_cause(error))
}
