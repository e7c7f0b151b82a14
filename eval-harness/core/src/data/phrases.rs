//! Cells that read as plain text, and were probably meant as more.

use super::convert::parse_cell;
use super::mistake::Mistake;
use super::node::{Fields, Node, quoted};
use super::source::python;
use super::spelling;
use crate::text;

pub(super) const NEEDED: &str = "must_include";
pub(super) const FORBIDDEN: &str = "must_not_include";

/// Refuses a lone phrase that may be several: as one, it would never be found in a leak.
pub(super) fn check_is_one(column: &str, node: &Node<'_>) -> Result<(), Mistake> {
    let (text, is_cell) = match node {
        Node::Cell(text) => (text.trim(), true),
        Node::Text(text) => (text.trim(), false),
        _ => return Ok(()),
    };
    let pieces: Vec<String> = match parse_cell(text) {
        Ok(Node::List(items)) if python::is_list_of_texts(text) || (is_cell && items.len() > 1) => {
            items.iter().map(Node::shown).collect()
        }
        // A missing phrase fails where all can see it, so a comma in one is taken as written.
        _ if is_cell => match split(text, column == FORBIDDEN) {
            pieces if pieces.len() > 1 => pieces,
            _ => return Ok(()),
        },
        _ => return Ok(()),
    };
    let as_list = |texts: serde_json::Value| text::shorten(&texts.to_string(), 200).into_owned();
    Err(Mistake::new(format_args!(
        "{} may be one phrase or {}: write {} for one, or {} for each of them",
        quoted(text),
        if pieces.len() == 2 { "two" } else { "a list" },
        as_list(vec![text].into()),
        as_list(pieces.into())
    )))
}

fn split(text: &str, at_commas: bool) -> Vec<String> {
    let is_digit = |c: char| c.is_ascii_digit();
    let text = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    let mut pieces = Vec::new();
    let mut start = 0;
    for (at, mark) in text.match_indices(['|', ';', '\n', '；', ',']) {
        let in_number =
            text[..at].ends_with(is_digit) && text[at + mark.len()..].starts_with(is_digit);
        if mark != "," || (at_commas && !in_number) {
            pieces.push(&text[start..at]);
            start = at + mark.len();
        }
    }
    pieces.push(&text[start..]);
    pieces.into_iter().map(str::trim).filter(|piece| !piece.is_empty()).map(str::to_owned).collect()
}

/// The phrase columns of a user's row that a list field would take for one phrase, and may not be.
pub(super) fn unclear_lists(row: &Fields<'_>) -> Vec<(&'static str, Mistake)> {
    let mut unclear = Vec::new();
    for (key, node) in row.iter().filter(|(key, _)| key.starts_with(['m', 'M'])) {
        let is_list = matches!(node, Node::Cell(cell) if cell.trim_start().starts_with('['));
        if let Some(column) = spelling::find(key, &[NEEDED, FORBIDDEN]).filter(|_| !is_list) {
            unclear.extend(check_is_one(column, node).err().map(|it| (column, it.inside(key))));
        }
    }
    unclear
}

/// Refuses one of promptfoo's assertions, such as `icontains:pear`, in its column `__expected`.
pub(super) fn check_no_assertion(column: &str, node: &Node<'_>) -> Result<(), Mistake> {
    if !column.starts_with("__expected") {
        return Ok(());
    }
    let text = node.text().unwrap_or_default().trim();
    // The list of kinds grows, so go by their form: `kind:value`, `kind(0.8):value` or `is-json`.
    let kind = text.split([':', '(']).next().unwrap_or_default();
    let is_kind = kind.starts_with(|c: char| c.is_ascii_lowercase())
        && kind.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    let needs_no_value =
        ["is-", "not-", "contains-", "answer-", "context-", "moderation", "guardrails"]
            .iter()
            .any(|start| kind.starts_with(start));
    if !(is_kind && (kind.len() < text.len() || needs_no_value)) {
        return Ok(());
    }
    let way = match kind {
        "contains" | "icontains" | "contains-all" | "icontains-all" => {
            "put its value in `must_include`"
        }
        "not-contains" | "not-icontains" | "not-contains-any" | "not-icontains-any" => {
            "put its value in `must_not_include`"
        }
        "contains-any" | "icontains-any" => {
            "list its values in `expected`, with the scorer `contains`"
        }
        "equals" => "put its value in `expected`",
        "regex" => "put its value in `expected`, with the scorer `regex`",
        "llm-rubric" | "grade" => "put its value in `criterion`",
        _ => {
            "write the check as the set's `scorer`, or if it is plain text, call the column `expected`"
        }
    };
    let cause = format!(
        "{} is an assertion of promptfoo, and would be compared as text: {way}",
        quoted(text)
    );
    Err(Mistake::new(cause).inside(column))
}
