//! Reading tool calls out of the shapes in which providers and benchmarks write them.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::json::{Keys, difference};
use super::reply::quoted;

const ARGUMENT_KEYS: [&str; 4] = ["arguments", "input", "kwargs", "args"];
/// Where a response, a message or a transcript keeps what may hold calls.
const HOLDER_KEYS: [&str; 8] = [
    "tool_calls",
    "function_call",
    "function",
    "content",
    "choices",
    "message",
    "messages",
    "output",
];

/// A call of a tool, made or expected.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolCall {
    name: String,
    #[serde(default, alias = "input", alias = "kwargs", alias = "args")]
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    arguments_include: Option<Value>,
}

impl ToolCall {
    /// A call with exactly these arguments.
    pub fn new(name: impl Into<String>, arguments: Value) -> Self {
        Self { arguments: Some(arguments), ..Self::named(name) }
    }

    /// An expected call with at least these arguments.
    pub fn including(name: impl Into<String>, arguments: Value) -> Self {
        Self { arguments_include: Some(arguments), ..Self::named(name) }
    }

    /// An expected call with any arguments.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), arguments: None, arguments_include: None }
    }

    /// The name of the tool.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How the arguments of `made` differ from those that this call expects.
    pub(super) fn difference(&self, made: &Self) -> Option<String> {
        let none = Value::Object(Map::new());
        let got = made.arguments.as_ref().unwrap_or(&none);
        let differs = |right: &Option<Value>, keys| difference(got, right.as_ref()?, keys);
        differs(&self.arguments, Keys::Same)
            .or_else(|| differs(&self.arguments_include, Keys::AtLeast))
    }
}

impl Display for ToolCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.arguments.as_ref().or(self.arguments_include.as_ref()) {
            Some(arguments) => write!(f, "{}({arguments})", self.name),
            None => f.write_str(&self.name),
        }
    }
}

/// The calls in `source`. A shape that is not known is an error, since reading it as "no calls"
/// would pass every check of what must not be called.
pub(super) fn read_calls(source: serde_json::Result<Value>) -> Result<Vec<ToolCall>, String> {
    let source = match source {
        Ok(Value::String(text)) => serde_json::from_str(&text),
        other => other,
    };
    let source = source.map_err(|error| format!("they are not JSON: {error}"))?;
    let mut calls = Vec::new();
    match source.as_array() {
        Some(names) if names.iter().all(Value::is_string) => {
            calls.extend(names.iter().filter_map(Value::as_str).map(ToolCall::named));
        }
        _ => collect(&source, &mut calls)?,
    }
    Ok(calls)
}

fn collect(value: &Value, calls: &mut Vec<ToolCall>) -> Result<(), String> {
    let unknown = || Err(format!("{} is not a known shape", quoted(&value.to_string())));
    let fields = match value {
        Value::Array(items) => return items.iter().try_for_each(|item| collect(item, calls)),
        Value::Object(fields) => fields,
        _ => return unknown(),
    };
    let text = |key| fields.get(key).and_then(Value::as_str);
    let kind = text("type").unwrap_or_default();
    if matches!(text("role"), Some("user" | "system" | "developer" | "tool" | "function"))
        || ["text", "thinking", "reasoning", "refusal", "_result", "_output"]
            .iter()
            .any(|end| kind.ends_with(end))
    {
        return Ok(());
    }
    // OpenAI's hosted tools have no name: a web search is a `web_search_call`.
    if let (None, Some(name)) = (text("role"), text("name").or(kind.strip_suffix("_call"))) {
        let arguments = ARGUMENT_KEYS.iter().find_map(|key| fields.get(*key)).map(decoded);
        let arguments_include = fields.get("arguments_include").cloned();
        let is_bare = arguments.is_none() && arguments_include.is_none();
        // A misspelt key would otherwise stand for any arguments.
        if is_bare && kind.is_empty() && fields.keys().any(|key| key != "name" && key != "id") {
            return unknown();
        }
        calls.push(ToolCall { name: name.to_owned(), arguments, arguments_include });
        return Ok(());
    }
    let held: Vec<_> = HOLDER_KEYS.iter().filter_map(|key| fields.get(*key)).collect();
    let is_message = text("role").is_some();
    let is_prose = |value: &Value| value.is_null() || value.is_string();
    if held.is_empty() || (!is_message && held.iter().all(|value| is_prose(value))) {
        return unknown();
    }
    let known = calls.len();
    held.into_iter().filter(|value| !is_prose(value)).try_for_each(|it| collect(it, calls))?;
    // Calls under another key, such as `toolCalls`, must not be read as none.
    let mut others = fields.iter().filter(|(key, _)| !HOLDER_KEYS.contains(&key.as_str()));
    let lists_them = fields.get("tool_calls").is_some_and(Value::is_array);
    if calls.len() == known && !lists_them && others.any(|(_, value)| holds_call(value)) {
        return unknown();
    }
    Ok(())
}

/// Whether anything in `value` has a name and arguments.
fn holds_call(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_call),
        Value::Object(fields) => {
            let is_named = fields.keys().any(|key| key.ends_with("name") || key.ends_with("Name"));
            is_named && ARGUMENT_KEYS.iter().any(|key| fields.contains_key(*key))
                || fields.values().any(holds_call)
        }
        _ => false,
    }
}

/// OpenAI sends arguments as JSON text. Text that is not JSON stays text, and equals no object.
fn decoded(arguments: &Value) -> Value {
    match arguments.as_str() {
        Some("") => Value::Object(Map::new()),
        Some(text) => serde_json::from_str(text).unwrap_or_else(|_| arguments.clone()),
        None => arguments.clone(),
    }
}
