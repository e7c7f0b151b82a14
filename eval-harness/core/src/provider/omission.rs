//! Leaving a piece out of a request, so that what is left is a request that its provider takes.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::format::{Format, Route};
use super::sentences::sentences;
use crate::sort::sort_by_key;

/// Where Gemini is told which functions to call, which it refuses if none is declared.
const FUNCTION_CHOICES: [&str; 4] = [
    "/toolConfig/functionCallingConfig",
    "/toolConfig/function_calling_config",
    "/tool_config/functionCallingConfig",
    "/tool_config/function_calling_config",
];
/// Where the other formats may name a tool that is to be called.
const CHOICES: [&str; 4] =
    ["/tool_choice", "/function_call", "/toolConfig/toolChoice", "/generation_config/tool_choice"];
/// Settings that are refused in a request without tools, as the choices are.
const NEED_TOOLS: [&str; 3] = ["/parallel_tool_calls", "/max_tool_calls", "/strict_tools"];
/// What has one of these keys is nothing without it.
const SUBSTANCE: [&str; 3] = ["text", "content", "parts"];

/// What to leave out.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Omission {
    /// Of the system prompts, each as [`sentences`] gives its text.
    Sentences(Vec<String>),
    Tool(String),
}

impl Omission {
    /// The body of a request without it. `None` unless the request holds all of it.
    pub fn apply(&self, method: &str, url: &str, body: &[u8]) -> Option<String> {
        let original: &RawValue = serde_json::from_slice(body).ok()?;
        let mut body: Value = serde_json::from_str(original.get()).ok()?;
        let format = Route::of(method, url, &body).format?;
        let was_there = match self {
            Self::Sentences(texts) => remove_sentences(format, &mut body, texts),
            Self::Tool(name) => remove_tool(format, &mut body, name),
        };
        was_there.then(|| written_like(original, &body))
    }
}

fn remove_sentences(format: Format, body: &mut Value, texts: &[String]) -> bool {
    let mut removed = BTreeSet::new();
    // From the end, so that the pointers and ranges that are left stay true.
    for instruction in format.request(body).instructions.into_iter().rev() {
        let mut prompt = instruction.text;
        for sentence in sentences(&prompt).into_iter().rev().filter(|it| texts.contains(&it.text)) {
            cut(&mut prompt, sentence.range);
            removed.insert(sentence.text);
        }
        match body.pointer_mut(&instruction.pointer) {
            Some(text) if *text == prompt => {}
            Some(text) if !prompt.trim().is_empty() => *text = prompt.into(),
            _ => remove(body, &instruction.pointer),
        }
    }
    texts.iter().all(|text| removed.contains(text))
}

/// Removes `range`, and the lesser of the gaps on its two sides.
fn cut(prompt: &mut String, range: Range<usize>) {
    let start = prompt[..range.start].trim_end().len();
    let end = prompt.len() - prompt[range.end..].trim_start().len();
    let breaks = |gap: Range<usize>| prompt[gap].matches('\n').count();
    let keeps_first_gap = end < prompt.len() && breaks(start..range.start) > breaks(range.end..end);
    let gone = if start == 0 || keeps_first_gap { range.start..end } else { start..range.end };
    prompt.replace_range(gone, "");
}

fn remove_tool(format: Format, body: &mut Value, name: &str) -> bool {
    let (named, others): (Vec<_>, Vec<_>) =
        format.request(body).tools.into_iter().partition(|tool| tool.text == name);
    named.iter().rev().for_each(|tool| remove(body, &tool.pointer));

    let has_tools = !others.is_empty();
    let has_functions = others.iter().any(|tool| tool.pointer.contains("/function"));
    for (pointers, may_stay) in
        [(&FUNCTION_CHOICES[..], has_functions), (&CHOICES, has_tools), (&NEED_TOOLS, has_tools)]
    {
        for pointer in pointers {
            if body.pointer_mut(pointer).is_some_and(|it| !may_stay || !strike_out(it, name)) {
                remove(body, pointer);
            }
        }
    }
    !named.is_empty()
}

/// Takes the tool `name` out of a choice of tools, and says whether that leaves anything to choose.
fn strike_out(choice: &mut Value, name: &str) -> bool {
    match choice {
        Value::Array(allowed) if !allowed.is_empty() => {
            allowed.retain_mut(|tool| strike_out(tool, name));
            !allowed.is_empty()
        }
        Value::Object(fields) => fields.values_mut().all(|field| strike_out(field, name)),
        other => *other != name,
    }
}

/// Removes the value at `pointer`, and whatever that leaves empty, which providers refuse.
fn remove(body: &mut Value, pointer: &str) {
    let Some((parent, key)) = pointer.rsplit_once('/') else { return };
    let is_left_empty = match body.pointer_mut(parent) {
        Some(Value::Object(fields)) => {
            fields.remove(key);
            fields.is_empty() || SUBSTANCE.contains(&key)
        }
        Some(Value::Array(items)) => {
            if let Some(index) = key.parse().ok().filter(|index| *index < items.len()) {
                items.remove(index);
            }
            // Bedrock's mark for what to cache needs something before it.
            items.iter().all(|item| item.get("cachePoint").is_some())
        }
        _ => false,
    };
    if is_left_empty {
        remove(body, parent);
    }
}

/// `value` as JSON, with its keys in the order of `original`. A model follows the order of a
/// schema's fields, so sorting them would be a second change.
fn written_like(original: &RawValue, value: &Value) -> String {
    let is_same = |raw: &RawValue, value: &Value| {
        serde_json::from_str::<Value>(raw.get()).is_ok_and(|parsed| parsed == *value)
    };
    match value {
        _ if is_same(original, value) => original.get().to_owned(),
        Value::Object(fields) => {
            let old: HashMap<String, &RawValue> =
                serde_json::from_str(original.get()).unwrap_or_default();
            let mut old: Vec<_> = old.into_iter().collect();
            sort_by_key(&mut old, |(_, raw)| raw.get().as_ptr());
            let written = old.into_iter().filter_map(|(key, raw)| {
                let field = written_like(raw, fields.get(&key)?);
                Some(format!("{}:{field}", Value::from(key)))
            });
            format!("{{{}}}", written.collect::<Vec<_>>().join(","))
        }
        Value::Array(items) => {
            let old: Vec<&RawValue> = serde_json::from_str(original.get()).unwrap_or_default();
            let removed = old.len().saturating_sub(items.len());
            let written = items.iter().enumerate().map(|(index, item)| {
                let mut candidates = old.iter().skip(index).take(removed + 1);
                match candidates.find(|raw| is_same(raw, item)) {
                    Some(raw) => raw.get().to_owned(),
                    None if removed == 0 => written_like(old[index], item),
                    None => item.to_string(),
                }
            });
            format!("[{}]", written.collect::<Vec<_>>().join(","))
        }
        _ => value.to_string(),
    }
}
