//! The texts of requests, each kept once.

use std::collections::HashSet;

use serde_json::Value;

use crate::fingerprint::Fingerprint;

/// Encoded data of this length, such as an image, is not kept.
const LONG_DATA: usize = 512;

#[derive(Debug, Default)]
pub(super) struct Sent {
    /// Of the texts that a step or `others` holds.
    known: HashSet<Fingerprint>,
    pub(super) others: Vec<String>,
    /// The latest request, most of which the next one repeats.
    latest: Value,
}

impl Sent {
    /// Notes a text that a step holds.
    pub(super) fn know(&mut self, text: &str) {
        self.known.insert(Fingerprint::of(text));
    }

    pub(super) fn keep(&mut self, text: &str) {
        if !is_data(text) && self.known.insert(Fingerprint::of(text)) {
            self.others.push(text.to_owned());
        }
    }

    /// Keeps each text of `request` that is not known yet.
    pub(super) fn add(&mut self, request: &Value) {
        let mut latest = self.latest.take();
        self.catch_up(&mut latest, request);
        self.latest = latest;
    }

    /// Makes `old` equal to `new`, and keeps the texts in which they differ. Comparing is far
    /// cheaper than taking the fingerprint of a whole conversation at every call.
    fn catch_up(&mut self, old: &mut Value, new: &Value) {
        match (old, new) {
            (Value::Array(old), Value::Array(new)) => {
                old.resize(new.len(), Value::Null);
                for (old, new) in old.iter_mut().zip(new).filter(|(old, new)| old != new) {
                    self.catch_up(old, new);
                }
            }
            (Value::Object(old), Value::Object(new)) => {
                for (key, new) in new {
                    self.catch_up(old.entry(key).or_insert(Value::Null), new);
                }
            }
            (old, new) if old == new => {}
            (old, new) => {
                new_texts(new, &mut |text| self.keep(text));
                old.clone_from(new);
            }
        }
    }
}

fn new_texts(value: &Value, found: &mut dyn FnMut(&str)) {
    match value {
        Value::String(text) => found(text),
        Value::Number(number) => found(&number.to_string()),
        Value::Array(items) => items.iter().for_each(|item| new_texts(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| new_texts(field, found)),
        Value::Null | Value::Bool(_) => {}
    }
}

fn is_data(text: &str) -> bool {
    let after_type = text.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"));
    let digits = after_type.map_or(text, |(_, digits)| digits);
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || b"+/-_=".contains(&byte);
    digits.len() >= LONG_DATA && digits.bytes().all(is_digit)
}
