//! The one message type that every format becomes.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::json::{first, keys, one_or_more, shown, text, words};

/// Who speaks in a message.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The application, in its instructions to the model.
    System,
    /// The user, or the application in the user's place.
    User,
    /// The model.
    #[default]
    Assistant,
    /// The message holds only the results of tools, whichever role its format gives it.
    Tool,
}

impl Role {
    /// A role that is not known is the assistant's, so that its calls are not overlooked.
    pub(super) fn named(name: &str) -> Self {
        match &*name.to_ascii_lowercase() {
            "system" | "developer" => Self::System,
            "user" | "human" => Self::User,
            "tool" | "function" => Self::Tool,
            _ => Self::Assistant,
        }
    }
}

/// One turn of a conversation. Images, audio and files are left out.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Message {
    pub role: Role,
    /// What was said, which may be a refusal.
    pub text: String,
    pub reasoning: String,
    pub calls: Vec<ToolUse>,
    /// The assistant's own message has these for the tools that its provider ran.
    pub results: Vec<ToolResult>,
    /// Why a part of the message could not be read. If set, `calls` may lack some.
    pub unread: Option<String>,
}

/// A call of a tool.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ToolUse {
    /// Empty where the format has none.
    pub id: String,
    pub name: String,
    /// Null if none are given. Text that is not JSON stays text.
    pub arguments: Value,
}

/// What a tool gave back. Formats name its call by `id`, by `name` or by both.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ToolResult {
    pub id: String,
    pub name: String,
    pub text: String,
    pub is_error: bool,
}

/// Adds one piece of a message's content to it, and says whether it knew the piece.
pub(super) type ReadBlock = fn(&mut Message, &Value) -> bool;

/// What a call with no arguments may have beside its name.
const BESIDE_A_NAME: [&str; 7] = ["name", "id", "call_id", "toolUseId", "type", "index", "status"];

impl Message {
    pub(super) fn new(role: Role) -> Self {
        Self { role, ..Self::default() }
    }

    /// A message whose `content` is a text or blocks.
    pub(super) fn of(role: Role, content: &Value, read: ReadBlock) -> Self {
        let mut message = Self::new(role);
        message.add_content(content, read);
        if role == Role::User && message.text.is_empty() && !message.results.is_empty() {
            message.role = Role::Tool;
        }
        message
    }

    pub(super) fn add_content(&mut self, content: &Value, read: ReadBlock) {
        for block in one_or_more(content) {
            if block.is_string() {
                self.say(block);
            } else if !read(self, block) {
                self.cannot_read(block);
            }
        }
    }

    pub(super) fn say(&mut self, said: &Value) {
        self.text.push_str(text(said));
    }

    pub(super) fn think(&mut self, thought: &Value) {
        self.reasoning.push_str(&words(thought));
    }

    pub(super) fn cannot_read(&mut self, part: &Value) {
        self.unread.get_or_insert_with(|| format!("{} is not a known shape", shown(part)));
    }

    /// Adds `call`, which has a `name`, and its arguments under one of `argument_keys`.
    pub(super) fn add_named_call(&mut self, id: &Value, call: &Value, argument_keys: &[&str]) {
        let (name, arguments) = (text(&call["name"]), first(call, argument_keys));
        if name.is_empty() {
            return self.cannot_read(call);
        }
        // A misspelt key would otherwise stand for no arguments, which an expected call reads as any.
        let stray = keys(call).find(|key| !BESIDE_A_NAME.contains(key));
        if let (Value::Null, Some(stray)) = (arguments, stray) {
            let right = argument_keys[0];
            self.unread.get_or_insert(format!("the call of {name} has `{stray}` and no `{right}`"));
        }
        self.add_call(id, name, arguments);
    }

    pub(super) fn add_call(&mut self, id: &Value, name: &str, arguments: &Value) {
        let arguments = arguments.as_str().map_or_else(|| arguments.clone(), decoded);
        self.calls.push(ToolUse { id: text(id).to_owned(), name: name.to_owned(), arguments });
    }

    pub(super) fn add_result(&mut self, id: &Value, name: &Value, result: &Value, is_error: bool) {
        let (id, name) = (text(id).to_owned(), text(name).to_owned());
        self.results.push(ToolResult { id, name, text: words(result), is_error });
    }

    /// Adds what `other` holds.
    pub(super) fn append(&mut self, other: Self) {
        self.text.push_str(&other.text);
        self.reasoning.push_str(&other.reasoning);
        self.calls.extend(other.calls);
        self.results.extend(other.results);
        self.unread = self.unread.take().or(other.unread);
    }

    /// Notes calls that `object` holds under a key that is not `known`, such as `toolCalls`.
    pub(super) fn check_other_keys(&mut self, object: &Value, known: &[&str]) {
        let mut others = keys(object).filter(|key| !known.contains(key));
        if self.calls.is_empty() && others.any(|key| holds_call(&object[key])) {
            self.cannot_read(object);
        }
    }
}

/// Arguments that were sent as JSON text.
pub(super) fn decoded(arguments: &str) -> Value {
    if arguments.trim().is_empty() {
        return Value::Object(Map::new());
    }
    serde_json::from_str(arguments).unwrap_or_else(|_| arguments.into())
}

/// Whether anything in `value` has a name and arguments.
fn holds_call(value: &Value) -> bool {
    let has_key = |endings: &[&str]| {
        keys(value).any(|key| endings.iter().any(|end| key.to_ascii_lowercase().ends_with(end)))
    };
    match value {
        Value::Array(items) => items.iter().any(holds_call),
        Value::Object(fields) => {
            let is_call = has_key(&["name", "tool"]) && has_key(&["arguments", "input", "args"]);
            is_call || fields.values().any(holds_call)
        }
        _ => false,
    }
}
