//! Tool calls that a model writes into its text, where no server has taken them out.

use serde_json::{Deserializer, Map, Value};

use super::json::one_or_more;
use super::message::Message;

/// Reads the call that `text` starts with, and gives the text that follows it.
type ReadCall = for<'a> fn(&mut Message, &'a str) -> Option<&'a str>;

/// What starts a call, in the chat templates of open models.
const MARKS: [(&str, ReadCall); 12] = [
    ("<tool_call>", hermes),
    ("<function=", function_tag),
    ("<|python_tag|>", json_calls),
    ("<|tool_call|>", json_calls),
    ("<TOOLCALL>", json_calls),
    ("[TOOL_CALLS]", mistral),
    ("to=functions.", harmony),
    // Marks whose calls are not read, and so are not taken for none.
    ("<|tool_call>", |_, _| None),
    ("<|tool_call_begin|>", |_, _| None),
    ("<|tool_call_start|>", |_, _| None),
    ("<｜tool▁call▁begin｜>", |_, _| None),
    ("<invoke name=", |_, _| None),
];

/// The calls in `text`, as a message with nothing else. Those in a block of reasoning are drafts.
pub(super) fn calls(text: &str) -> Message {
    let (mut message, mut rest) = (Message::default(), text);
    let mut may_think = true;
    while let Some(first) = rest.chars().next() {
        if let (true, Some(thought)) = (may_think, rest.strip_prefix("<think>")) {
            let closed = thought.split_once("</think>");
            may_think = closed.is_some();
            rest = closed.map_or(thought, |(_, after)| after);
        } else if let Some((mark, read)) = MARKS.iter().find(|(mark, _)| rest.starts_with(mark)) {
            let Some(after) = read(&mut message, &rest[mark.len()..]) else {
                message.unread =
                    Some(format!("what follows `{mark}` in the text is no known call"));
                break;
            };
            rest = after;
        } else {
            rest = &rest[first.len_utf8()..];
        }
    }
    message
}

/// Text that one call passes over, unless another call starts in it.
fn unmarked(text: &str) -> Option<&str> {
    MARKS.iter().all(|(mark, _)| !text.contains(mark)).then_some(text)
}

fn split_json(text: &str) -> Option<(Value, &str)> {
    let mut values = Deserializer::from_str(text).into_iter::<Value>();
    let value = values.next()?.ok()?;
    Some((value, &text[values.byte_offset()..]))
}

/// `{"name": …, "arguments": …}`, or several of them, or a list.
fn json_calls<'a>(message: &mut Message, mut text: &'a str) -> Option<&'a str> {
    loop {
        let (calls, rest) = split_json(text)?;
        for call in one_or_more(&calls) {
            message.add_named_call(&call["id"], call, &["arguments", "parameters"]);
        }
        text = rest.trim_start_matches([' ', '\r', '\n', ';', ',']);
        if !text.starts_with('{') {
            return Some(rest);
        }
    }
}

fn hermes<'a>(message: &mut Message, text: &'a str) -> Option<&'a str> {
    match text.trim_start().strip_prefix("<function=") {
        Some(function) => function_tag(message, function),
        None => json_calls(message, text),
    }
}

/// Llama's `NAME>{…}</function>`, and Qwen's `NAME><parameter=KEY>VALUE</parameter></function>`.
fn function_tag<'a>(message: &mut Message, text: &'a str) -> Option<&'a str> {
    let (name, text) = text.split_once('>')?;
    if text.trim_start().starts_with('{') {
        return with_arguments(message, name, text);
    }
    let (inside, rest) = text.split_once("</function>")?;
    let mut arguments = Map::new();
    for parameter in unmarked(inside)?.split("<parameter=").skip(1) {
        let (key, value) = parameter.split_once('>')?;
        let value = value.split_once("</parameter>")?.0.trim();
        arguments.insert(key.to_owned(), value.parse().unwrap_or_else(|_| value.into()));
    }
    add(message, name, &arguments.into()).map(|()| rest)
}

/// A list of calls, or `NAME[ARGS]{…}`.
fn mistral<'a>(message: &mut Message, text: &'a str) -> Option<&'a str> {
    if text.trim_start().starts_with(['[', '{']) {
        return json_calls(message, text);
    }
    let (name, arguments) = text.split_at(text.find('{')?);
    with_arguments(message, unmarked(name)?.split('[').next()?, arguments)
}

/// `NAME <|constrain|>json<|message|>{…}`.
fn harmony<'a>(message: &mut Message, text: &'a str) -> Option<&'a str> {
    let (head, arguments) = text.split_once("<|message|>")?;
    with_arguments(message, unmarked(head)?.split([' ', '<']).next()?, arguments)
}

fn with_arguments<'a>(message: &mut Message, name: &str, text: &'a str) -> Option<&'a str> {
    let (arguments, rest) = split_json(text)?;
    add(message, name, &arguments).map(|()| rest)
}

fn add(message: &mut Message, name: &str, arguments: &Value) -> Option<()> {
    let name = name.trim();
    let is_name =
        !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "_-.:/".contains(it));
    is_name.then(|| message.add_call(&Value::Null, name, arguments))
}
