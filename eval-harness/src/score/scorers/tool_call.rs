//! A tool call, made or expected, and the calls that a value holds.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::json::{Keys, difference};
use crate::provider::{Role, ToolUse, transcript};

/// A call of a tool, made or expected.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolCall {
    name: String,
    #[serde(default, alias = "input", alias = "kwargs", alias = "args", alias = "parameters")]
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

    pub(crate) fn of(call: ToolUse) -> Self {
        let arguments = Some(call.arguments).filter(|arguments| !arguments.is_null());
        Self { arguments, ..Self::named(call.name) }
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

/// The calls in `source`, or why they cannot be told.
pub(crate) fn read_calls(source: serde_json::Result<Value>) -> Result<Vec<ToolCall>, String> {
    let mut source = source.map_err(|error| format!("they are not JSON: {error}"))?;
    if let Some(Ok(json)) = source.as_str().map(serde_json::from_str) {
        source = json;
    }
    let items = source.as_array().map_or(std::slice::from_ref(&source), Vec::as_slice);
    if source.is_array() && items.iter().all(Value::is_string) {
        return Ok(items.iter().filter_map(Value::as_str).map(ToolCall::named).collect());
    }
    let mut calls = Vec::new();
    for item in items {
        if item.get("arguments_include").is_some() {
            calls.push(ToolCall::deserialize(item).map_err(|error| error.to_string())?);
        } else if source.is_array() {
            calls.extend(calls_in(&json!([item]))?);
        } else {
            calls.extend(calls_in(item)?);
        }
    }
    Ok(calls)
}

fn calls_in(source: &Value) -> Result<impl Iterator<Item = ToolCall> + use<>, String> {
    let messages = transcript::messages(source)?.into_iter();
    let own = messages.filter(|message| message.role == Role::Assistant);
    Ok(own.flat_map(|message| message.calls).map(ToolCall::of))
}
