//! The tools that a row expects or forbids.

use serde_json::Value;

use crate::data::convert::{to_list, unpack};
use crate::data::mistake::Mistake;
use crate::data::node::{Node, quoted};
use crate::data::spelling;
use crate::score::scorers::{ToolCall, ToolMatch};

type Result<T> = std::result::Result<T, Mistake>;

const MATCHES: [(&str, ToolMatch); 4] = [
    ("any_order", ToolMatch::AnyOrder),
    ("in_order", ToolMatch::InOrder),
    ("only_any_order", ToolMatch::OnlyAnyOrder),
    ("only_in_order", ToolMatch::OnlyInOrder),
];

pub(super) fn tool_match(node: Node<'_>) -> Result<ToolMatch> {
    let name = node.shown();
    let found = MATCHES.iter().find(|(known, _)| spelling::same(known, &name));
    let unknown = || Mistake::not_one_of(&name, &MATCHES.map(|(name, _)| name));
    found.map(|(_, how)| *how).ok_or_else(unknown)
}

pub(super) fn name_of(how: ToolMatch) -> &'static str {
    MATCHES.iter().find(|(_, known)| *known == how).map_or("", |(name, _)| name)
}

pub(super) fn expected(node: Node<'_>) -> Result<Vec<ToolCall>> {
    let mut calls = Vec::new();
    for (at, item) in items(node)?.into_iter().enumerate() {
        let read = match item {
            Node::Map(_) => call(item.to_json()),
            _ => name(&item).map(|name| vec![ToolCall::named(name)]),
        };
        calls.extend(read.map_err(|mistake| mistake.inside(at))?);
    }
    Ok(calls)
}

pub(super) fn names(node: Node<'_>) -> Result<Vec<String>> {
    items(node)?.iter().map(name).collect()
}

fn items(mut node: Node<'_>) -> Result<Vec<Node<'_>>> {
    unpack(&mut node);
    if !matches!(node, Node::Map(_)) {
        to_list(&mut node)?;
    }
    Ok(if let Node::List(items) = node { items } else { vec![node] })
}

/// A forbidden name that is really two names, or a pattern, would never be found.
fn name(node: &Node<'_>) -> Result<String> {
    let is_plain = |c: char| c.is_alphanumeric() || "_-.:/@ ".contains(c);
    match node.text().map(str::trim) {
        Some(name) if !name.is_empty() && name.chars().all(is_plain) && !is_two_words(node) => {
            Ok(name.to_owned())
        }
        _ => Err(Mistake::new(format_args!(
            r#"{} is not the name of one tool: write names as a list, such as ["search", "refund"]"#,
            node.described()
        ))),
    }
}

/// In quotes, as in a list, a name may have a space.
fn is_two_words(node: &Node<'_>) -> bool {
    matches!(node, Node::Cell(text) | Node::Plain(text) if text.trim().contains(' '))
}

fn call(mut written: Value) -> Result<Vec<ToolCall>> {
    if let Some(keys) = written.as_object_mut() {
        keys.retain(|_, value| !value.is_null());
        // DeepEval's notes on a call, and its name for the arguments.
        keys.remove("description");
        keys.remove("reasoning");
        if keys.get("type").is_some_and(|kind| kind == "FUNCTION" || kind == "MCP") {
            keys.remove("type");
        }
        if let Some(given) = keys.remove("inputParameters").or(keys.remove("input_parameters")) {
            keys.insert("arguments".into(), given);
        }
        if let Some(key) = ["output", "turn"].into_iter().find(|key| keys.contains_key(*key)) {
            let cause = "only a call's name and arguments are compared: delete this";
            return Err(Mistake::new(cause).inside(key));
        }
    }
    let text = written.to_string();
    match crate::score::read_calls(Ok(Value::Array(vec![written])))? {
        calls if calls.is_empty() => Err(format!("{} is not a tool call", quoted(&text)).into()),
        calls => Ok(calls),
    }
}
