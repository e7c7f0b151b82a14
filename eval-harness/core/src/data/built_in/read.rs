//! Reading the columns of the built-in row.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use super::answers::{answers, phrases, text, texts};
use super::columns::{Given, Sorted};
use super::message::{self, Message};
use super::row::{Rare, Row, Turn};
use super::scorer::Scorer;
use super::tools;
use super::values::{criterion, metadata, one_value, reply_in, set_input};
use crate::data::convert::{to_list, unpack};
use crate::data::deserializer::Feed;
use crate::data::header::Header;
use crate::data::meaning::{Field, Meaning};
use crate::data::mistake::Mistake;
use crate::data::node::{Fields, Node};
use crate::data::phrases::{FORBIDDEN, NEEDED};
use crate::data::request::Columns;
use crate::data::row_files::{File, HeldBackFiles};
use crate::data::source::json;
use crate::data::spelling;
use crate::score::scorers::ToolMatch;

type Result<T> = std::result::Result<T, Mistake>;

/// Whether a row must say how it is checked.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::data) enum Checks {
    Needed,
    Optional,
}

pub(in crate::data) fn read(fields: Fields<'_>, header: &Header, checks: Checks) -> Result<Row> {
    let mut columns = Sorted::new(fields, header)?;
    let input = columns.take(Field::Input);
    let scorer = columns.read(Field::Scorer, |node| Scorer::named(&text(node)?))?;
    let scorer = scorer.unwrap_or(Scorer::Exact);
    let mut row = Row { input: String::new(), expected: Default::default(), scorer, rare: None };
    let has_input = input.is_some();
    if let Some(Given { column, node, .. }) = input {
        let is_plain = columns.has_only_reserved_names;
        let read = one_value(column, node).and_then(|node| set_input(&mut row, node, is_plain));
        read.map_err(|mistake| mistake.inside(column))?;
    }
    if let Some(Given { column, node, .. }) = columns.take(Field::Expected) {
        let read = one_value(column, node).and_then(|node| reply_in(column, node));
        let read = read.and_then(|node| answers(node, scorer));
        row.expected = read.map_err(|mistake| mistake.inside(column))?.into();
    }
    let has_held_back = columns.read(Field::HeldBackFiles, typed::<HeldBackFiles>)?.is_some();
    if !columns.is_empty() {
        read_rare(&mut row, columns)?;
    }
    if !has_input && row.turns().is_empty() && row.attachments().is_empty() {
        let names = spelling::listed(header.current_names());
        return Err(format!("the row needs `input` or `question`, and has only {names}").into());
    }
    let is_checked = || {
        row.checks_reply()
            || row.criterion().or(row.reference_answer()).is_some()
            || row.turns().iter().any(|turn| turn.0.checks_reply())
            || has_held_back
            || row.files().next().is_some()
    };
    if checks == Checks::Needed && !is_checked() {
        return Err(Mistake::new(
            "the row has nothing to check: give it `expected`, `must_include`, `must_not_include` \
             or `criterion`, or give the set a row type of its own",
        ));
    }
    Ok(row)
}

fn read_rare(row: &mut Row, mut columns: Sorted<'_, '_>) -> Result<()> {
    let mut rare = row.rare.take().unwrap_or_default();
    let is_filled = |text: &String| !text.trim().is_empty();
    rare.must_include =
        columns.read(Field::MustInclude, |node| phrases(NEEDED, node))?.unwrap_or_default();
    rare.must_not_include =
        columns.read(Field::MustNotInclude, |node| phrases(FORBIDDEN, node))?.unwrap_or_default();
    rare.wrong = columns.read(Field::Wrong, |node| texts(node, row.scorer))?.unwrap_or_default();
    let may_be_object = !columns.has_only_reserved_names;
    rare.criterion =
        columns.read(Field::Criterion, |node| criterion(node, may_be_object))?.filter(is_filled);
    rare.reference_answer = columns.read(Field::ReferenceAnswer, text)?.filter(is_filled);
    rare.metadata = metadata(&mut columns);
    read_tools(&mut rare, &mut columns)?;
    rare.files = columns.read(Field::Files, typed)?.unwrap_or_default();
    for Given { column, node, .. } in columns.take_all(Field::Attachments) {
        rare.attachments.extend(attachments(node).map_err(|mistake| mistake.inside(column))?);
    }
    read_conversation(&mut row.input, &mut rare, &mut columns)?;
    row.rare = (*rare != Rare::default()).then_some(rare);
    Ok(())
}

fn read_tools(rare: &mut Rare, columns: &mut Sorted<'_, '_>) -> Result<()> {
    let how = columns.read(Field::ToolMatch, tools::tool_match)?;
    rare.expected_tools = match columns.read(Field::ExpectedTools, tools::expected)? {
        Some(calls) if calls.is_empty() => Some((calls, ToolMatch::OnlyAnyOrder)),
        Some(calls) => Some((calls, how.unwrap_or(ToolMatch::AnyOrder))),
        None if how.is_some() => {
            return Err(Mistake::new("the row has no `expected_tools`").inside("tool_match"));
        }
        None => None,
    };
    rare.forbidden_tools = columns.read(Field::ForbiddenTools, tools::names)?.unwrap_or_default();
    Ok(())
}

fn typed<T: DeserializeOwned>(mut node: Node<'_>) -> Result<T> {
    T::deserialize(Feed::new(&mut node))
}

fn attachments(mut node: Node<'_>) -> Result<Vec<File>> {
    unpack(&mut node);
    typed(if let Node::Map(_) = node { Node::List(vec![node]) } else { node })
}

fn read_conversation(
    input: &mut String,
    rare: &mut Rare,
    columns: &mut Sorted<'_, '_>,
) -> Result<()> {
    let mut turns = columns.read(Field::Turns, turns)?.unwrap_or_default();
    let mut history = columns.read(Field::History, message::read_all)?.unwrap_or_default();
    if turns.is_empty() {
        if !history.is_empty() && rare.messages.is_empty() {
            history.push(Message::user(input));
        }
    } else if !rare.messages.is_empty() {
        let cause = "beside `turns`, the input is text: put earlier messages in `history`";
        return Err(Mistake::new(cause));
    } else if input.is_empty() {
        turns[0].input().clone_into(input);
    } else {
        turns.insert(0, turn(Node::Text(input.as_str().into()))?);
    }
    rare.messages.splice(..0, history);
    rare.turns = turns;
    Ok(())
}

fn turns(mut node: Node<'_>) -> Result<Vec<Turn>> {
    if node.literal().is_some() {
        return Err(format!("{} is not a list of the user's turns", node.described()).into());
    }
    to_list(&mut node)?;
    let Node::List(items) = node else { return Ok(Vec::new()) };
    let read = |(at, item)| turn(item).map_err(|mistake| mistake.inside(at));
    items.into_iter().enumerate().map(read).collect()
}

fn turn(node: Node<'_>) -> Result<Turn> {
    use Field::*;
    let mut fields =
        if let Node::Map(fields) = node { fields } else { vec![("input".into(), node)] };
    fields
        .retain(|(key, node)| !(node.is_absent() || key == "role" && node.text() == Some("user")));
    for (key, _) in &mut fields {
        if key == "user" || key == "content" {
            *key = "input".into();
        }
        let field = Meaning::of(key).map(|meaning| meaning.field);
        let is_text_check = matches!(field, Some(Expected | Scorer | MustInclude | MustNotInclude));
        if !(is_text_check
            || matches!(field, Some(Input | ExpectedTools | ForbiddenTools | ToolMatch)))
        {
            let cause = "a turn is what the user says, as `input`, with checks of the reply such \
                         as `expected`, `must_include` or `expected_tools`: put earlier messages in \
                         `history`, and anything else on the row";
            return Err(Mistake::new(cause).inside(key));
        }
    }
    let row = read_alone(fields, Checks::Optional)?;
    if row.input.trim().is_empty() || !row.messages().is_empty() {
        return Err(Mistake::new("a turn needs the text that the user says"));
    }
    Ok(Turn(row))
}

fn read_alone(fields: Fields<'_>, checks: Checks) -> Result<Row> {
    let mut header = Header::built_in(Columns::default());
    header.enter(&fields);
    read(fields, &header, checks)
}

/// Reads a row by the rules of a set's file.
impl<'de> Deserialize<'de> for Row {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let text = Value::deserialize(deserializer)?.to_string();
        let fields = json::row(&text).map_err(de::Error::custom)?;
        read_alone(fields, Checks::Needed).map_err(de::Error::custom)
    }
}
