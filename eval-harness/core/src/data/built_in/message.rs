//! The chat messages of a row.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::answers::text;
use crate::data::convert::unpack;
use crate::data::mistake::Mistake;
use crate::data::node::Node;
use crate::provider::transcript;

type Result<T> = std::result::Result<T, Mistake>;

/// One chat message of a [`Row`](crate::Row)'s input. It serializes in OpenAI's chat format.
///
/// A row may write it in that format, or as Anthropic, LangChain or Ragas do. The roles `human`
/// and `ai` of the last two become `user` and `assistant`, and each of Anthropic's `tool_result`
/// blocks becomes a message with the role `tool`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Message {
    /// Who speaks, such as `system`, `user`, `assistant` or `tool`.
    pub role: String,
    /// What is said, or what a tool gave back.
    pub content: String,
    /// The name of the speaker or of the tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The tools that the assistant called.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<PastToolCall>,
    /// The call that a tool's message answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<String>,
}

/// A tool call in a row's history, which the system under test did not make.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct PastToolCall {
    /// What a later message knows it by. If the row gives none, it is `call_1`, `call_2` and so on.
    pub id: String,
    /// The name of the tool.
    pub name: String,
    /// What the tool was given.
    pub arguments: Value,
}

impl Serialize for PastToolCall {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let function = json!({"name": self.name, "arguments": self.arguments_text()});
        json!({"id": self.id, "type": "function", "function": function}).serialize(serializer)
    }
}

impl PastToolCall {
    /// The same whatever the order of the keys.
    pub(super) fn arguments_text(&self) -> String {
        let mut arguments = self.arguments.clone();
        crate::fingerprint::sort_keys(&mut arguments);
        arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned)
    }
}

impl Message {
    pub(super) fn user(content: &str) -> Self {
        Self { role: "user".into(), content: content.into(), ..Self::default() }
    }

    fn shown(&self) -> String {
        let name = self.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        let calls =
            self.tool_calls.iter().map(|it| format!("{}({})", it.name, it.arguments_text()));
        let said = (!self.content.is_empty()).then(|| self.content.clone());
        let lines: Vec<_> = said.into_iter().chain(calls).collect();
        format!("{}{name}: {}", self.role, lines.join("\n"))
    }
}

/// The text of a lone user message, or else each message after its role.
pub(super) fn as_text(messages: &[Message]) -> String {
    match messages {
        [only] if only.role == "user" => only.content.clone(),
        all => all.iter().map(Message::shown).collect::<Vec<_>>().join("\n\n"),
    }
}

pub(super) fn is_message(node: &Node<'_>) -> bool {
    let has_role = matches!(node, Node::Map(fields) if fields.iter().any(|(key, _)| key == "role"));
    has_role || role_by_type(node).is_some()
}

/// LangChain and Ragas say who speaks under `type`.
fn role_by_type(node: &Node<'_>) -> Option<&'static str> {
    match node.get("type")?.text()? {
        "human" => Some("user"),
        "ai" => Some("assistant"),
        "system" => Some("system"),
        "tool" => Some("tool"),
        _ => None,
    }
}

fn refuse() -> Mistake {
    Mistake::new(
        "a list here holds chat messages, each a `role` and a `content` of text or tool calls: put \
         an image or a recording in the column `attachments`, and for anything else give the set a \
         row type of its own",
    )
}

pub(super) fn read_all(mut node: Node<'_>) -> Result<Vec<Message>> {
    unpack(&mut node);
    let Node::List(items) = node else { return Err(refuse()) };
    let mut messages = Vec::new();
    for (at, item) in items.into_iter().enumerate() {
        messages.extend(read(item).map_err(|mistake| mistake.inside(at))?);
    }
    link_calls(&mut messages);
    Ok(messages)
}

/// Providers refuse calls and results without ids, which Ragas and people leave out.
fn link_calls(messages: &mut [Message]) {
    let (mut count, mut open) = (0, std::collections::VecDeque::new());
    for message in messages {
        if !message.tool_calls.is_empty() {
            open.clear();
        }
        for call in &mut message.tool_calls {
            count += 1;
            if call.id.is_empty() {
                call.id = format!("call_{count}");
            }
            open.push_back(call.id.clone());
        }
        match &message.tool_call_id {
            Some(id) => open.retain(|waiting| waiting != id),
            None if message.role == "tool" => message.tool_call_id = open.pop_front(),
            None => {}
        }
    }
}

/// The results that a message holds, each as a message, and then the message itself.
pub(super) fn read(node: Node<'_>) -> Result<Vec<Message>> {
    let mut role = role_by_type(&node).map(str::to_owned);
    let inner = node.get("data").filter(|_| role.is_some()).cloned();
    let node = inner.unwrap_or(node);
    let Node::Map(fields) = &node else { return Err(refuse()) };
    let (mut message, mut content, mut has_tools) = (Message::default(), None, false);
    let lists_calls = node.get("tool_calls").is_some();
    for (key, node) in fields {
        match (&**key, node) {
            ("role", node) => role = Some(text(node.clone())?),
            ("content", Node::List(parts)) => {
                let (tools, said): (Vec<_>, Vec<_>) =
                    parts.iter().partition(|it| is_tool_block(it));
                has_tools |= !tools.is_empty();
                content = Some(said.into_iter().map(part).collect::<Result<Vec<_>>>()?.join("\n"));
            }
            ("content", node) if lists_calls && node.is_absent() => {}
            ("content", node) => content = Some(text(node.clone())?),
            (_, node) if node.is_absent() => {}
            ("name", node) => message.name = Some(text(node.clone())?),
            ("tool_call_id", node) => message.tool_call_id = Some(text(node.clone())?),
            ("tool_calls", _) => has_tools = true,
            // The bookkeeping of Inspect and LangChain, which no model sees.
            ("id" | "source" | "metadata" | "type" | "example" | "status", _) => {}
            ("response_metadata" | "usage_metadata", _) => {}
            ("additional_kwargs", _) if lists_calls => {}
            (_, Node::Map(empty)) if empty.is_empty() => {}
            (_, Node::List(empty)) if empty.is_empty() => {}
            _ => return Err(refuse().inside(key)),
        }
    }
    message.role = role.ok_or_else(refuse)?;
    message.content = content.or(has_tools.then(String::new)).ok_or_else(refuse)?;
    if has_tools { with_tools(message, node.to_json()) } else { Ok(vec![message]) }
}

fn is_tool_block(part: &Node<'_>) -> bool {
    matches!(part.get("type").and_then(Node::text), Some("tool_use" | "tool_result"))
}

fn part(part: &Node<'_>) -> Result<String> {
    let Node::Map(fields) = part else { return text(part.clone()) };
    let (_, said) = fields.iter().find(|(key, _)| key == "text").ok_or_else(refuse)?;
    text(said.clone())
}

fn with_tools(mut message: Message, written: Value) -> Result<Vec<Message>> {
    let tools = json!({
        "role": message.role,
        "content": written["content"],
        "tool_calls": written["tool_calls"],
    });
    let mut messages = Vec::new();
    for read in transcript::messages(&tools)? {
        for call in read.calls {
            if message.tool_calls.iter().all(|known| call.id.is_empty() || known.id != call.id) {
                let arguments = if call.arguments.is_null() { json!({}) } else { call.arguments };
                message.tool_calls.push(PastToolCall { id: call.id, name: call.name, arguments });
            }
        }
        messages.extend(read.results.into_iter().map(|result| Message {
            role: "tool".into(),
            content: result.text,
            tool_call_id: Some(result.id).filter(|id| !id.is_empty()),
            ..Message::default()
        }));
    }
    if messages.is_empty() || !message.content.is_empty() || !message.tool_calls.is_empty() {
        messages.push(message);
    }
    Ok(messages)
}
