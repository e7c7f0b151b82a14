//! The digest by which an output is known again.

use crate::fingerprint::Fingerprint;

/// Of an output as JSON. It is that of its text as `outputs.jsonl` holds it, which then needs no other.
pub(super) fn digest(json: &str) -> Fingerprint {
    if json.starts_with('"') { Fingerprint::of(json) } else { Fingerprint::of(quoted(json)) }
}

pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
