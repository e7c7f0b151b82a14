//! Data frames saved as one JSON object: by column, by index, or split into names and data.

use std::borrow::Cow;

use super::json;
use super::reader::{Fault, Sink, Wanted};
use crate::data::node::{Fields, Node, check_distinct};
use crate::data::spelling;

/// A row, with its label in the frame's index if it has one.
type Indexed<'a> = (Option<Cow<'a, str>>, Fields<'a>);

/// Gives no rows if the text is no frame. A row has no line of its own, so it gets its number.
pub(super) fn read(text: &str, wanted: Wanted<'_>, sink: Sink<'_>) -> Result<(), Fault> {
    let Ok(Node::Map(frame)) = json::parse(text) else { return Ok(()) };
    let rows = match frame.first() {
        _ if is_split(&frame) => split(&Node::Map(frame)),
        Some((_, Node::Map(first))) if wanted.count_in(first) > wanted.count_in(&frame) => {
            by_index(frame)
        }
        Some((_, first)) if first.get("0").is_some() && wanted.count_in(&frame) > 0 => {
            let cause = "this is a data frame by column, and its columns differ in their rows";
            Some(by_column(frame).ok_or((1, cause.to_owned()))?)
        }
        _ if wanted.count_in(&frame) > 0 => by_column(frame),
        _ => None,
    };
    for (number, (label, mut fields)) in (1..).zip(rows.unwrap_or_default()) {
        // An index of numbers is a row's position, which must not name it.
        let name = label.filter(|label| label.parse::<u64>().is_err());
        if !fields.iter().any(|(key, _)| spelling::same(key, "id")) {
            fields.extend(name.map(|name| ("id".into(), Node::Text(name))));
        }
        if sink(number, check_distinct(&fields).map(|()| fields)).is_break() {
            break;
        }
    }
    Ok(())
}

fn is_split(frame: &Fields<'_>) -> bool {
    frame.iter().all(|(key, _)| ["columns", "index", "data"].contains(&&**key))
}

fn split<'a>(frame: &Node<'a>) -> Option<Vec<Indexed<'a>>> {
    let list = |key| if let Node::List(items) = frame.get(key)? { Some(items) } else { None };
    let (names, index) = (list("columns")?, list("index"));
    let row = |(at, values): (usize, &Node<'a>)| {
        let Node::List(values) = values else { return None };
        let label = index.and_then(|index| index.get(at)).map(|label| label.shown().into());
        let fields = names.iter().map(|name| name.shown().into()).zip(values.iter().cloned());
        (values.len() == names.len()).then(|| (label, fields.collect()))
    };
    list("data")?.iter().enumerate().map(row).collect()
}

fn by_index(frame: Fields<'_>) -> Option<Vec<Indexed<'_>>> {
    let row =
        |(label, row)| if let Node::Map(fields) = row { Some((Some(label), fields)) } else { None };
    frame.into_iter().map(row).collect()
}

/// Each column is a list, or an object by the index. All must have the same rows.
fn by_column(frame: Fields<'_>) -> Option<Vec<Indexed<'_>>> {
    let mut rows: Option<Vec<Indexed<'_>>> = None;
    for (name, column) in frame {
        let cells: Vec<_> = match column {
            Node::List(values) => values.into_iter().map(|value| (None, value)).collect(),
            Node::Map(values) => values.into_iter().map(|(at, value)| (Some(at), value)).collect(),
            _ => return None,
        };
        let empty_rows = || cells.iter().map(|(label, _)| (label.clone(), Vec::new())).collect();
        let rows = rows.get_or_insert_with(empty_rows);
        if !rows.iter().map(|(label, _)| label).eq(cells.iter().map(|(label, _)| label)) {
            return None;
        }
        for ((_, fields), (_, value)) in rows.iter_mut().zip(cells) {
            fields.push((name.clone(), value));
        }
    }
    rows
}
