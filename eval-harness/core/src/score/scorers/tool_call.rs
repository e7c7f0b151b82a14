//! A tool call, made or expected, and the calls that a value holds.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::fold::composed;
use super::json::{Keys, difference};
use super::pattern::{compile, validate_regex};
use super::reply::quoted;
use crate::feature::RegexIsOn;
use crate::provider::{Role, transcript};
use crate::score::trajectory::Trajectory;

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
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    arguments_match: BTreeMap<String, String>,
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
        let arguments_match = BTreeMap::new();
        Self { name: name.into(), arguments: None, arguments_include: None, arguments_match }
    }

    /// Also expects `argument` to match `pattern`, as [`regex`](super::regex()) does. An argument
    /// that is not text is matched as JSON, and one within another is named as in `/address/zip`.
    /// A data file writes `"arguments_match": {"order": "^A-\\d+$"}`.
    #[must_use]
    pub fn matching(mut self, argument: &str, pattern: impl Into<String> + RegexIsOn) -> Self {
        self.arguments_match.insert(argument.to_owned(), pattern.into());
        self
    }

    fn made(name: String, arguments: Value) -> Self {
        Self { arguments: Some(arguments).filter(|it| !it.is_null()), ..Self::named(name) }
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
            .or_else(|| self.arguments_match.iter().find_map(|(key, it)| mismatch(got, key, it)))
    }
}

/// How `argument` fails to match `pattern`, if it does.
fn mismatch(arguments: &Value, argument: &str, pattern: &str) -> Option<String> {
    let Some(value) = arguments.get(argument).or_else(|| arguments.pointer(argument)) else {
        return Some(format!(".{argument}: missing, expected a match of {}", quoted(pattern)));
    };
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let matches = compile(pattern).is_ok_and(|matches| matches(&composed(&text)));
    (!matches).then(|| format!(".{argument}: {} does not match {}", quoted(&text), quoted(pattern)))
}

impl Display for ToolCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.arguments.as_ref().or(self.arguments_include.as_ref()) {
            Some(arguments) => write!(f, "{}({arguments})", self.name),
            None if self.arguments_match.is_empty() => f.write_str(&self.name),
            None => write!(f, "{}(matching {})", self.name, json!(self.arguments_match)),
        }
    }
}

/// The calls in `source`, or why they cannot be told.
pub fn read_calls(source: serde_json::Result<Value>) -> Result<Vec<ToolCall>, String> {
    let mut source = source.map_err(|error| format!("they are not JSON: {error}"))?;
    if let Some(Ok(json)) = source.as_str().map(serde_json::from_str) {
        source = json;
    }
    if let Some(Ok(trajectory)) = source.get("steps").map(|_| Trajectory::deserialize(&source)) {
        let calls = trajectory.calls().map_err(|unknown| unknown.0)?.into_iter();
        return Ok(calls.map(|it| ToolCall::made(it.name.clone(), it.arguments.clone())).collect());
    }
    let items = source.as_array().map_or(std::slice::from_ref(&source), Vec::as_slice);
    if source.is_array() && items.iter().all(Value::is_string) {
        return Ok(items.iter().filter_map(Value::as_str).map(ToolCall::named).collect());
    }
    let mut calls = Vec::new();
    for item in items {
        if item.get("arguments_include").or(item.get("arguments_match")).is_some() {
            let call = ToolCall::deserialize(item).map_err(|error| error.to_string())?;
            call.arguments_match.values().try_for_each(|pattern| validate_regex(pattern))?;
            calls.push(call);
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
    Ok(own.flat_map(|message| message.calls).map(|call| ToolCall::made(call.name, call.arguments)))
}
