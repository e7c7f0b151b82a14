//! Finding the JSON in a reply. It is never repaired.

use serde_json::Value;

use super::reply::grade;
use crate::score::Score;

/// Scores the JSON in the answer of `reply`, which must have some.
pub(super) fn grade_json(reply: &str, check: impl FnOnce(Value) -> Score) -> Score {
    grade(reply, |answer| find_json(answer).map_or_else(Score::fail, check))
}

/// The whole text, else its last JSON code fence, else its longest object or array.
pub(super) fn find_json(text: &str) -> Result<Value, String> {
    serde_json::from_str(text).or_else(|_| {
        let found = last_fence(text).or_else(|| longest_bracketed(text));
        serde_json::from_str(found.ok_or("there is no JSON in the output")?)
            .map_err(|error| format!("the JSON in the output is not valid: {error}"))
    })
}

/// A JSON string cannot hold a line break, so a fence at the start of a line is outside any.
fn last_fence(text: &str) -> Option<&str> {
    let (mut open, mut last, mut offset) = (None, None, 0);
    for line in text.split_inclusive('\n') {
        if let Some(label) = line.trim().strip_prefix("```").map(|s| s.trim_start_matches('`')) {
            match open.take() {
                None => open = Some((label.trim(), offset + line.len())),
                Some((label, start)) => {
                    let body = &text[start..offset];
                    let is_json = || serde_json::from_str::<Value>(body).is_ok();
                    if label.eq_ignore_ascii_case("json") || (label.is_empty() && is_json()) {
                        last = Some(body);
                    }
                }
            }
        }
        offset += line.len();
    }
    last
}

/// Only outermost brackets count, so that a piece of a broken document is not taken for the whole.
fn longest_bracketed(text: &str) -> Option<&str> {
    let (mut longest, mut rest) = ("", text);
    while let Some(start) = rest.find(['{', '[']) {
        rest = &rest[start..];
        let length = if opens_json(rest) { bracketed_length(rest) } else { 1 };
        if length >= longest.len().max(2) {
            longest = &rest[..length];
        }
        rest = &rest[length..];
    }
    (!longest.is_empty()).then_some(longest)
}

/// Tells JSON, even with bad quoting, from prose such as `{name}` or `[see below]`.
fn opens_json(text: &str) -> bool {
    let inside = text[1..].trim_start();
    let after_word = inside.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    if text.starts_with('{') {
        inside.starts_with(['"', '\'', '}', '/']) || after_word.starts_with(':')
    } else {
        inside.starts_with(|c: char| c.is_ascii_digit() || "\"'[]{-".contains(c))
            || matches!(&inside[..inside.len() - after_word.len()], "true" | "false" | "null")
    }
}

/// How far the bracket that opens `text` reaches: to the end, if it is never closed.
fn bracketed_length(text: &str) -> usize {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return at + 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}
