//! Looking into JSON that may lack anything.

use serde_json::Value;

/// The items of a list. Anything else has none.
pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The items of a list, or the one value that stands in place of a list.
pub(super) fn one_or_more(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

/// A string. Anything else is empty.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A count. Anything else is 0. Cohere may write one as `12.0`.
pub(super) fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| value.as_f64().unwrap_or_default() as u64)
}

/// The first of `keys` that `object` has a value for, or null.
pub(super) fn first<'a>(object: &'a Value, keys: &[&str]) -> &'a Value {
    keys.iter().map(|key| &object[*key]).find(|value| !value.is_null()).unwrap_or(&Value::Null)
}

/// The keys of `object` that have a value. SDKs save absent fields as null.
pub(super) fn keys(object: &Value) -> impl Iterator<Item = &str> {
    let fields = object.as_object().into_iter().flatten();
    fields.filter(|(_, value)| !value.is_null()).map(|(key, _)| key.as_str())
}

/// The words of a string or of text blocks, and any other value as JSON.
pub(super) fn words(value: &Value) -> String {
    let of_block = |block: &Value| match block.get("text").unwrap_or(block) {
        Value::String(words) => words.clone(),
        other => other.to_string(),
    };
    match value {
        Value::Object(_) => value.to_string(),
        _ => one_or_more(value).iter().map(of_block).collect::<Vec<_>>().join("\n"),
    }
}

/// The start of `value`, for a message.
pub(super) fn shown(value: &Value) -> String {
    let json = value.to_string();
    match json.char_indices().nth(120) {
        Some((end, _)) => format!("{}…", &json[..end]),
        None => json,
    }
}
