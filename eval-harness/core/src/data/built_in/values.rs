//! The values of columns whose form differs from tool to tool.

use super::answers::text;
use super::columns::{Given, Sorted};
use super::message::{self, is_message};
use super::row::{Rare, Row};
use crate::data::convert::{parse_cell, unpack, unpack_if_json};
use crate::data::meaning::Field;
use crate::data::mistake::Mistake;
use crate::data::node::Node;
use crate::data::source::json;
use crate::data::spelling;
use crate::fingerprint::Fingerprint;
use crate::sort::sort;

type Result<T> = std::result::Result<T, Mistake>;

/// The one value inside LangSmith's `inputs` or `outputs`. Other columns are their own value.
pub(super) fn one_value<'a>(column: &str, mut node: Node<'a>) -> Result<Node<'a>> {
    if !column.ends_with(['s', 'S']) || !spelling::folded(column).ends_with("puts") {
        return Ok(node);
    }
    unpack(&mut node);
    let Node::Map(mut values) = node else { return Ok(node) };
    values.retain(|(_, value)| !value.is_absent());
    if values.len() > 1 {
        let keys = spelling::listed(values.iter().map(|(key, _)| &**key));
        let way = "keep one, or give the set a row type of its own";
        return Err(format!("it holds several values, under {keys}: {way}").into());
    }
    Ok(values.pop().map_or(Node::Null, |(_, value)| value))
}

/// LangSmith keeps the right answer of a chat as a message, or as the last of several.
pub(super) fn reply_in<'a>(column: &str, node: Node<'a>) -> Result<Node<'a>> {
    if !column.contains("outputs") && !column.starts_with("output") {
        return Ok(node);
    }
    let mut inside = node.clone();
    unpack(&mut inside);
    let last = if let Node::List(mut items) = inside { items.pop() } else { Some(inside) };
    let Some(last) = last.filter(is_message) else { return Ok(node) };
    match message::read(last)?.pop().filter(|reply| reply.tool_calls.is_empty()) {
        Some(reply) => Ok(Node::Text(reply.content.into())),
        None => Err(Mistake::new("the message calls tools: list them in `expected_tools`")),
    }
}

/// `is_plain` says that the row has no column of another tool.
pub(super) fn set_input(row: &mut Row, node: Node<'_>, is_plain: bool) -> Result<()> {
    let starts_with_message = |list: &Node<'_>| matches!(list, Node::List(items) if items.first().is_some_and(is_message));
    let mut known_by = None;
    let list = match node {
        Node::List(ref items) if !items.is_empty() => node,
        Node::Cell(ref cell)
            if cell.starts_with('[')
                && let Some(list) = parse_cell(cell).ok().filter(starts_with_message) =>
        {
            // Baselines of format 1 know such a row by the cell's text, unless it is OpenAI's JSON.
            let has_role = |first: &Node<'_>| first.get("role").is_some();
            let is_openai =
                matches!(json::parse(cell), Ok(Node::List(items)) if has_role(&items[0]));
            known_by = (is_plain && !is_openai).then(|| cell.replace("\r\n", "\n"));
            list
        }
        Node::Map(_) => {
            return Err(Mistake::new("an object is not text: give the set a row type of its own"));
        }
        _ => return text(node).map(|text| row.input = text),
    };
    let messages = message::read_all(list)?;
    row.input = message::as_text(&messages);
    row.rare = Some(Box::new(Rare { messages, known_by, ..Rare::default() }));
    Ok(())
}

/// Ragas and DeepEval write an object, which becomes a line for each of its keys.
pub(super) fn criterion(mut node: Node<'_>, may_be_object: bool) -> Result<String> {
    if may_be_object {
        unpack(&mut node);
    }
    let Node::Map(parts) = node else { return text(node) };
    let given = parts.iter().filter(|(_, part)| !part.is_absent());
    let mut lines: Vec<_> = given.map(|(key, part)| format!("{key}: {}", part.shown())).collect();
    sort(&mut lines);
    Ok(lines.join("\n"))
}

/// As JSON text, with its fingerprint.
pub(super) fn metadata(columns: &mut Sorted<'_, '_>) -> Option<(String, Fingerprint)> {
    let own = columns.take_all(Field::Metadata).pop().map(|given| given.node);
    let extras = columns.take_all(Field::Extra);
    if extras.is_empty() {
        let mut own = own?;
        unpack_if_json(&mut own);
        // Baselines of format 1 hold the fingerprint of a Python dictionary's text.
        let fingerprint = own.fingerprint();
        unpack(&mut own);
        return Some((own.to_json().to_string(), fingerprint));
    }
    let unpacked = |mut node| {
        unpack(&mut node);
        node
    };
    let mut all = match own.map(unpacked) {
        Some(Node::Map(keys)) => keys,
        other => Vec::from_iter(other.map(|node| ("metadata".into(), node))),
    };
    for Given { column, node, .. } in extras {
        let key = column.strip_prefix("metadata").and_then(|rest| rest.get(1..)).unwrap_or(column);
        all.push((spelling::snake_case(key).into(), unpacked(node)));
    }
    let all = Node::Map(all);
    Some((all.to_json().to_string(), all.fingerprint()))
}
