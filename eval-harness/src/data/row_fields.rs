//! Reading and checking the columns of the built-in row.

use super::convert::{not_a_list, unpack_if_json};
use super::header::{Header, LABELS};
use super::mistake::Mistake;
use super::node::{Fields, Node};
use super::row::{Message, Rare, Row, Scorer};
use super::source::json;
use super::spelling;
use crate::scorers;

type Result<T> = std::result::Result<T, Mistake>;

/// The fields in the order that `read` takes them, then their other names.
pub(super) const NAMES: &[&str] = &[
    "input",
    "expected",
    "scorer",
    "must_include",
    "must_not_include",
    "wrong",
    "criterion",
    "reference_answer",
    "metadata",
    "question",
    "target",
    "answer",
];

/// The names by which a header, or the list that holds the rows, is known.
pub(super) const TELLING: &[&str] = &[
    "input",
    "question",
    "expected",
    "target",
    "answer",
    "must_include",
    "must_not_include",
    "criterion",
];

const FIELDS: usize = 9;

fn slot(name: usize) -> usize {
    match name {
        ..FIELDS => name,
        FIELDS => 0,
        _ => 1,
    }
}

/// A field's value, with the name that the file gives its column.
type Given<'h, 'a> = Option<(&'h str, Node<'a>)>;

pub(super) fn read(fields: Fields<'_>, header: &Header) -> Result<Row> {
    let mut slots: [Given<'_, '_>; FIELDS] = [const { None }; FIELDS];
    let (mut at, mut has_rare) = (0, false);
    for (_, node) in fields {
        let column = header.column(at);
        at += 1;
        let Some((name, _)) = column.field else {
            if column.is_label {
                continue;
            }
            return Err(unknown(&column.name));
        };
        let slot = slot(name);
        has_rare |= slot > 2;
        if let Some((first, _)) = slots[slot].replace((&column.name, node)) {
            let cause = format!("it and `{first}` both give the row's `{}`: keep one", NAMES[slot]);
            return Err(Mistake::new(cause).inside(&column.name));
        }
    }
    let [input, expected, scorer, needed, forbidden, wrong, criterion, reference, metadata] = slots;
    let Some((column, input)) = input else {
        let names = spelling::listed(header.current_names());
        return Err(format!("the row needs `input` or `question`, and has only {names}").into());
    };
    let (input, messages) = self::input(input).map_err(|mistake| mistake.inside(column))?;
    let scorer = optional(scorer, self::scorer)?.unwrap_or(Scorer::Exact);
    let expected = match expected {
        Some((column, node)) => answers(node, scorer).map_err(|mistake| mistake.inside(column))?,
        None => Vec::new(),
    };
    let mut row = Row { input, expected: expected.into(), scorer, rare: None };
    if has_rare || !messages.is_empty() {
        let rare = Rare {
            messages,
            must_include: optional(needed, phrases)?.unwrap_or_default(),
            must_not_include: optional(forbidden, phrases)?.unwrap_or_default(),
            wrong: optional(wrong, |node| texts(node, scorer))?.unwrap_or_default(),
            criterion: optional(criterion, text)?.filter(|text| !text.trim().is_empty()),
            reference_answer: optional(reference, text)?.filter(|text| !text.trim().is_empty()),
            metadata: optional(metadata, |mut node| {
                unpack_if_json(&mut node);
                Ok((node.to_json().to_string(), node.fingerprint()))
            })?,
        };
        row.rare = (rare != Rare::default()).then(|| Box::new(rare));
    }
    if row.expected.is_empty()
        && row.must_include().is_empty()
        && row.must_not_include().is_empty()
        && row.criterion().or(row.reference_answer()).is_none()
    {
        return Err(Mistake::new(
            "the row has nothing to check: give it `expected`, `must_include`, `must_not_include` \
             or `criterion`, or give the set a row type of its own",
        ));
    }
    Ok(row)
}

fn unknown(column: &str) -> Mistake {
    let cause = match NAMES.iter().chain(LABELS).find(|name| spelling::is_slip(column, name)) {
        Some(meant) => format!("a row has no such field: did you mean `{meant}`?"),
        None => format!(
            "a row has no such field, only {}: name the column in `slice_by`, move it under \
             `metadata`, or give the set a row type of its own",
            spelling::listed(NAMES[..FIELDS].iter().chain(LABELS).copied())
        ),
    };
    Mistake::new(cause).inside(column)
}

fn optional<'a, T>(
    given: Given<'_, 'a>,
    read: impl Fn(Node<'a>) -> Result<T>,
) -> Result<Option<T>> {
    match given {
        Some((column, node)) if !node.is_absent() => {
            read(node).map(Some).map_err(|mistake| mistake.inside(column))
        }
        _ => Ok(None),
    }
}

fn text(node: Node<'_>) -> Result<String> {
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

fn input(node: Node<'_>) -> Result<(String, Vec<Message>)> {
    let is_message = |item: &Node<'_>| matches!(item, Node::Map(fields) if fields.iter().any(|(key, _)| key == "role"));
    let items = match node {
        Node::List(items) if !items.is_empty() => items,
        Node::Cell(ref cell) if cell.starts_with('[') => match json::parse(cell) {
            Ok(Node::List(items)) if items.first().is_some_and(is_message) => {
                items.into_iter().map(Node::into_owned).collect()
            }
            _ => return Ok((text(node)?, Vec::new())),
        },
        Node::Map(_) => {
            return Err(Mistake::new("an object is not text: give the set a row type of its own"));
        }
        _ => return Ok((text(node)?, Vec::new())),
    };
    let messages = (items.into_iter().enumerate())
        .map(|(at, item)| message(item).map_err(|mistake| mistake.inside(at)))
        .collect::<Result<Vec<_>>>()?;
    let input = match &messages[..] {
        [only] if only.role == "user" => only.content.clone(),
        all => {
            let turns = all.iter().map(|Message { role, content }| format!("{role}: {content}"));
            turns.collect::<Vec<_>>().join("\n\n")
        }
    };
    Ok((input, messages))
}

fn message(node: Node<'_>) -> Result<Message> {
    let refuse = || {
        Mistake::new(
            "a list here holds chat messages, each a `role` and a `content` of text: for anything \
             else, give the set a row type of its own",
        )
    };
    let part = |part: Node<'_>| match part {
        Node::Map(fields) => {
            let found = fields.into_iter().find(|(key, _)| key == "text");
            text(found.ok_or_else(refuse)?.1)
        }
        other => text(other),
    };
    let Node::Map(fields) = node else { return Err(refuse()) };
    let (mut role, mut content) = (None, None);
    for (key, node) in fields {
        match (&*key, node) {
            ("role", node) => role = Some(text(node)?),
            ("content", Node::List(parts)) => {
                content = Some(parts.into_iter().map(part).collect::<Result<Vec<_>>>()?.join("\n"));
            }
            ("content", node) => content = Some(text(node)?),
            // Inspect's bookkeeping, which no model sees.
            ("id" | "source" | "metadata", _) => {}
            (_, node) if node.is_absent() => {}
            _ => return Err(refuse().inside(key)),
        }
    }
    role.zip(content).map(|(role, content)| Message { role, content }).ok_or_else(refuse)
}

fn scorer(node: Node<'_>) -> Result<Scorer> {
    let name = text(node)?;
    let others = [
        ("substring", Scorer::Contains),
        ("exact_match", Scorer::Normalized),
        ("numeric_tolerance", Scorer::Number),
    ];
    let known = || Scorer::ALL.iter().map(|scorer| (scorer.name(), *scorer)).chain(others);
    let found = known().find(|(known, _)| *known == name);
    let found = found.or_else(|| known().find(|(known, _)| spelling::same(known, &name)));
    found
        .map(|(_, scorer)| scorer)
        .ok_or_else(|| Mistake::not_one_of(&name, &Scorer::ALL.map(Scorer::name)))
}

fn answers(node: Node<'_>, scorer: Scorer) -> Result<Vec<String>> {
    let is_list = matches!(node, Node::List(_));
    let answers = if let Node::Null = node { Vec::new() } else { texts(node, scorer)? };
    for answer in &answers {
        if answer.trim_start().is_empty() {
            let is_alone = answers.len() == 1 && !is_list;
            return if is_alone { Ok(Vec::new()) } else { Err(Mistake::new("an answer is empty")) };
        }
        match scorer {
            Scorer::Regex => scorers::validate_regex(answer)?,
            Scorer::Number => scorers::validate_number(answer)?,
            Scorer::Json => scorers::validate_json(answer)?,
            _ => {}
        }
    }
    Ok(answers)
}

fn phrases(node: Node<'_>) -> Result<Vec<String>> {
    let phrases = texts(node, Scorer::Contains)?;
    if phrases.iter().any(|phrase| phrase.trim().is_empty()) {
        return Err(Mistake::new("a phrase is empty, and every output holds that: delete it"));
    }
    Ok(phrases)
}

/// One value or a list of them, each as the text that `scorer` compares with.
fn texts(node: Node<'_>, scorer: Scorer) -> Result<Vec<String>> {
    let one = |node: Node<'_>| match node {
        Node::Map(_) | Node::List(_) => Ok(canonical(&node)),
        _ if scorer == Scorer::Json => {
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
    if scorer == Scorer::Json && !texts.iter().all(|text| text.starts_with(['{', '['])) {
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
                || matches!(scorer, Scorer::Number | Scorer::Json) =>
        {
            Ok(Some(items))
        }
        Err(cause)
            if scorer != Scorer::Regex && inside.trim_start().starts_with(['"', '\'', '“']) =>
        {
            Err(not_a_list(cell, &cause))
        }
        _ => Ok(None),
    }
}

fn canonical(node: &Node<'_>) -> String {
    let mut value = node.to_json();
    value.sort_all_objects();
    value.to_string()
}
