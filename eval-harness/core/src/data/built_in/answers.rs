//! The texts that an output is compared with.

use super::scorer::Scorer;
use crate::data::convert::{not_a_list, parse_cell};
use crate::data::mistake::Mistake;
use crate::data::node::Node;
use crate::data::phrases::check_is_one;
use crate::data::source::{json, python};

type Result<T> = std::result::Result<T, Mistake>;

pub(super) fn text(node: Node<'_>) -> Result<String> {
    match node {
        Node::Text(text) => Ok(text.into_owned()),
        // A CRLF checkout must give the same verdicts.
        Node::Cell(text) if text.contains('\r') => Ok(text.replace("\r\n", "\n")),
        _ => match node.text() {
            Some(text) => Ok(text.to_owned()),
            None => Err(format!("{} is not text", node.described()).into()),
        },
    }
}

pub(super) fn answers(mut node: Node<'_>, scorer: Scorer) -> Result<Vec<String>> {
    if let Node::Cell(cell) = &node
        && scorer.reads_json()
        && json::parse(cell).is_err()
        && let Ok(inside @ (Node::Map(_) | Node::List(_))) = python::parse(cell)
    {
        node = inside;
    }
    let is_list = matches!(node, Node::List(_));
    let answers = if let Node::Null = node { Vec::new() } else { texts(node, scorer)? };
    for answer in &answers {
        if answer.trim_start().is_empty() {
            let is_alone = answers.len() == 1 && !is_list;
            return if is_alone { Ok(Vec::new()) } else { Err(Mistake::new("an answer is empty")) };
        }
        scorer.validate(answer)?;
    }
    Ok(answers)
}

pub(super) fn phrases(column: &str, node: Node<'_>) -> Result<Vec<String>> {
    if !matches!(&node, Node::Cell(cell) if list_in_cell(cell, Scorer::Contains)?.is_some()) {
        check_is_one(column, &node)?;
    }
    let phrases = texts(node, Scorer::Contains)?;
    if phrases.iter().any(|phrase| phrase.trim().is_empty()) {
        return Err(Mistake::new("a phrase is empty, and every output holds that: delete it"));
    }
    Ok(phrases)
}

/// One value or a list of them, each as the text that `scorer` compares with.
pub(super) fn texts(node: Node<'_>, scorer: Scorer) -> Result<Vec<String>> {
    let one = |node: Node<'_>| match node {
        Node::Map(_) | Node::List(_) => Ok(canonical(&node)),
        _ if scorer.reads_json() => {
            let text = text(node)?;
            Ok(json::parse(&text).map_or_else(|_| text.clone(), |node| canonical(&node)))
        }
        _ => text(node),
    };
    let items = match node {
        Node::List(items) => items,
        Node::Cell(ref cell) => match list_in_cell(cell, scorer)? {
            Some(items) => items,
            None => return Ok(vec![one(node)?]),
        },
        _ => return Ok(vec![one(node)?]),
    };
    let texts = items.into_iter().map(one).collect::<Result<Vec<_>>>()?;
    if scorer.reads_json() && !texts.iter().all(|text| text.starts_with(['{', '['])) {
        return Err(Mistake::new(
            "a list holds answers of which any may match: for one answer that is a JSON list, put \
             it in a list of its own, as in [[1, 2]]",
        ));
    }
    Ok(texts)
}

/// Brackets are common in text, as in `[1]` or `[a-z]`, so only a list of strings is a list,
/// unless the scorer has no use for text.
fn list_in_cell(cell: &str, scorer: Scorer) -> Result<Option<Vec<Node<'static>>>> {
    let Some(inside) = cell.trim().strip_prefix('[') else { return Ok(None) };
    let is_text = |item: &Node<'_>| matches!(item, Node::Text(_));
    match json::parse(cell).map(Node::into_owned) {
        Ok(Node::List(items))
            if items.iter().any(is_text)
                || items.is_empty()
                || scorer == Scorer::Number
                || scorer.reads_json() =>
        {
            Ok(Some(items))
        }
        Ok(_) => Ok(None),
        Err(_) if scorer != Scorer::Regex && inside.trim_start().starts_with(['"', '\'', '“']) => {
            match parse_cell(cell).map_err(|cause| not_a_list(cell, &cause))? {
                Node::List(items) => Ok(Some(items)),
                _ => Ok(None),
            }
        }
        // As one pattern, a list of patterns is a class of characters that nearly any text has.
        Err(_) if scorer == Scorer::Regex && python::is_list_of_texts(cell) => {
            Err(not_a_list(cell, "write patterns in double quotes"))
        }
        Err(_) if inside.starts_with("np.str_(") => {
            Err(not_a_list(cell, "save the NumPy array with `.tolist()`"))
        }
        _ => Ok(None),
    }
}

fn canonical(node: &Node<'_>) -> String {
    let mut value = node.to_json();
    crate::fingerprint::sort_keys(&mut value);
    value.to_string()
}
