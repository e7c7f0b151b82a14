//! Messages that were saved with no word of their format: by a provider, a framework or a benchmark.

use serde_json::{Deserializer, Value};

use super::complaint::is_error;
use super::json::{first, keys, list, shown, text};
use super::message::{Message, ReadBlock, Role};
use super::reply::Reply;
use super::{
    anthropic, bedrock, gemini, gemini_interactions, inline, openai_chat, openai_responses,
};

const BLOCKS: [ReadBlock; 9] = [
    openai_chat::tool_call,
    framework_block,
    openai_chat::block,
    anthropic::block,
    openai_responses::block,
    gemini_interactions::block,
    gemini::block,
    bedrock::block,
    bare_call,
];

/// Where a request, an agent's state or a benchmark's row keeps messages or calls.
const HOLDERS: [&str; 9] = [
    "messages",
    "contents",
    "choices",
    "candidates",
    "message",
    "output",
    "content",
    "tool_calls",
    "function_call",
];

/// An assistant's message has at least one of these, if only as null.
const SAID: [&str; 8] = [
    "content",
    "tool_calls",
    "function_call",
    "refusal",
    "reasoning",
    "reasoning_content",
    "thinking",
    "audio",
];

/// The messages in a reply, a request, a message or a call, in a list of those, or in the text of any.
///
/// A shape that is not known is an error, since reading it as "no calls" would pass every check of
/// what must not be called.
pub fn messages(source: &Value) -> Result<Vec<Message>, String> {
    let mut messages = Vec::new();
    match source {
        Value::String(text) => from_text(text, &mut messages)?,
        _ => collect_whole(source, &mut messages)?,
    }
    for message in messages.iter_mut().filter(|message| message.role == Role::Assistant) {
        message.add_inline_calls();
        message.unread.take().map_or(Ok(()), Err)?;
    }
    Ok(messages)
}

impl Message {
    /// Adds the calls that the model wrote into its text, as in `<tool_call>…</tool_call>`.
    pub fn add_inline_calls(&mut self) {
        let mut written = inline::calls(&self.text);
        // Some servers take a call out and leave its text in.
        written.calls.retain(|call| {
            !self.calls.iter().any(|it| it.name == call.name && it.arguments == call.arguments)
        });
        self.append(written);
    }
}

fn from_text(text: &str, messages: &mut Vec<Message>) -> Result<(), String> {
    let values: Result<Vec<Value>, _> = Deserializer::from_str(text).into_iter().collect();
    let cause = match values {
        Ok(values) if values.is_empty() => "the text is empty".to_owned(),
        Ok(values) if values.len() == 1 => return collect_whole(&values[0], messages),
        Ok(lines) => return collect(&lines.into(), messages),
        Err(cause) => cause.to_string(),
    };
    if inline::calls(text) == Message::default() {
        return Err(format!("they are not JSON: {cause}"));
    }
    messages.push(Message { text: text.to_owned(), ..Message::default() });
    Ok(())
}

fn collect_whole(value: &Value, messages: &mut Vec<Message>) -> Result<(), String> {
    // In a list this is a block. Alone it is an application's own type, which may hide its calls.
    if keys(value).eq(["text"]) {
        return Err(format!("{} is not a known shape", shown(value)));
    }
    collect(value, messages)
}

fn collect(value: &Value, messages: &mut Vec<Message>) -> Result<(), String> {
    if let Value::Array(items) = value {
        return items.iter().try_for_each(|item| collect(item, messages));
    }
    if let Some(message) = langchain(value).or_else(|| with_role(value)).or_else(|| reply(value)) {
        messages.push(message);
        return Ok(());
    }
    let is_held = |key: &&str| value[*key].is_array() || value[*key].is_object();
    let holders: Vec<_> = HOLDERS.into_iter().filter(is_held).collect();
    let mut message = Message::default();
    if any_block(&mut message, value) {
        messages.push(message);
        return Ok(());
    }
    if holders.is_empty() {
        return Err(format!("{} is not a known shape", shown(value)));
    }
    let known = messages.len();
    holders.into_iter().try_for_each(|key| collect(&value[key], messages))?;
    let is_failed_reply = is_error(value) || value.get("choices").is_some();
    if is_failed_reply && messages.len() == known {
        return Err(format!("{} holds no message", shown(value)));
    }
    let has_calls = messages[known..].iter().any(|message| !message.calls.is_empty());
    if !has_calls && !value["tool_calls"].is_array() {
        message.check_other_keys(value, &HOLDERS);
    }
    message.unread.map_or(Ok(()), Err)
}

fn reply(value: &Value) -> Option<Message> {
    let mut reply = Reply::of_json(None, value);
    // An application's own type may look like a reply, and list its calls beside it.
    let lists_more = ["tool_calls", "messages"].iter().any(|key| value.get(key).is_some());
    if lists_more || !reply.is_answer() || reply.ending.is_none() || reply.message.unread.is_some()
    {
        return None;
    }
    reply.message.check_other_keys(value, &["choices", "output", "content", "steps", "candidates"]);
    Some(reply.message)
}

fn with_role(value: &Value) -> Option<Message> {
    let role = Role::named(value["role"].as_str()?);
    if !list(&value["parts"]).is_empty() && value["tool_calls"].is_null() {
        let mut message = Message::of(role, &value["parts"], any_block);
        message.check_other_keys(value, &["parts"]);
        return Some(message);
    }
    let mut message = openai_chat::message(value, any_block);
    if !SAID.iter().any(|key| value.get(key).is_some()) {
        message.cannot_read(value);
    }
    Some(message)
}

/// LangChain's and LangGraph's messages, whose `name` is the agent's.
fn langchain(value: &Value) -> Option<Message> {
    let (kind, fields) = match value["id"].as_array() {
        Some(class) if value["type"] == "constructor" => (text(class.last()?), &value["kwargs"]),
        _ if value["data"].is_object() => (text(&value["type"]), &value["data"]),
        _ => (text(&value["type"]), value),
    };
    let kind = kind.trim_end_matches("Chunk").trim_end_matches("Message").to_ascii_lowercase();
    let is_message = ["ai", "human", "system", "tool", "function"].contains(&&*kind);
    if !is_message || fields.get("content").or(fields.get("tool_calls")).is_none() {
        return None;
    }
    let mut fields = fields.clone();
    fields["role"] = kind.into();
    let mut listed = Message::default();
    for call in [&fields["tool_calls"], &fields["invalid_tool_calls"]].into_iter().flat_map(list) {
        if !openai_chat::tool_call(&mut listed, call) && !bare_call(&mut listed, call) {
            listed.cannot_read(call);
        }
    }
    // Its lists repeat the calls that the provider's own blocks hold.
    fields["tool_calls"] = Value::Null;
    let mut message = if listed.calls.is_empty() {
        openai_chat::message(&fields, any_block)
    } else {
        Message::of(Role::Assistant, &fields["content"], any_block)
    };
    message.calls.retain(|call| !listed.calls.iter().any(|it| it.id == call.id));
    message.append(listed);
    Some(message)
}

fn any_block(message: &mut Message, block: &Value) -> bool {
    keys(block).next().is_some() && BLOCKS.iter().any(|read| read(message, block))
}

/// The blocks of genai, rig and LangChain.
fn framework_block(message: &mut Message, block: &Value) -> bool {
    if let Some(name) = block["fn_name"].as_str().filter(|_| block.get("content").is_none()) {
        message.add_call(&block["call_id"], name, &block["fn_arguments"]);
        return true;
    }
    match (text(&block["type"]), &keys(block).collect::<Vec<_>>()[..]) {
        ("tool_call" | "server_tool_call", _) => return bare_call(message, block),
        ("reasoning", _) if block["text"].is_string() => message.think(&block["text"]),
        ("", ["ToolCall"]) => return framework_block(message, &block["ToolCall"]),
        ("", ["Text"]) => message.say(&block["Text"]),
        ("", ["ReasoningContent"]) => message.think(&block["ReasoningContent"]),
        ("", ["ThoughtSignature" | "Binary" | "ToolResponse"]) => {}
        _ => return false,
    }
    true
}

/// A name with arguments, as benchmarks and people write a call.
fn bare_call(message: &mut Message, call: &Value) -> bool {
    const ARGUMENTS: [&str; 5] = ["arguments", "input", "kwargs", "args", "parameters"];
    // With a description, `parameters` is the schema of a tool on offer.
    let is_offer = call.get("description").is_some() && call.get("parameters").is_some();
    // An agent's state may have a name and an input too.
    let is_state = ["messages", "tool_calls"].iter().any(|key| call[*key].is_array());
    let is_call = call["name"].is_string() && !is_offer && !is_state;
    if is_call {
        message.add_named_call(first(call, &["call_id", "id"]), call, &ARGUMENTS);
    }
    is_call
}
