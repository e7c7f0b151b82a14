//! One call as a line of a case's file.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::calls::price::Bill;
use crate::calls::recording::{Place, Recording, Reply, SHOWN};
use crate::calls::trace::timeline::Overlap;
use crate::fingerprint::Fingerprint;
use crate::record::{Redaction, Stage};
use crate::text;

/// A request as it is written: see [`Packer`](super::pack::Packer).
#[derive(Debug, Default)]
pub(super) struct PackedRequest {
    /// The fingerprint of the earlier request that this one is a change to.
    pub(super) like: Option<Fingerprint>,
    /// `None` if there is no change, or if the request is lost.
    pub(super) change: Option<Box<RawValue>>,
}

/// A recording that has been read.
#[derive(Debug)]
pub(super) struct Entry {
    pub(super) recording: Recording,
    pub(super) request: PackedRequest,
    /// Whether no whole run has been accepted since it was written.
    pub(super) is_new: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Line {
    /// Comes first, so that an attempt can pass over the lines of the others.
    attempt: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    stage: Stage,
    #[serde(default, skip_serializing_if = "is_default")]
    occurrence: u32,
    id: Fingerprint,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    like: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    request: Option<Box<RawValue>>,
    /// The text, or which of the reply's strings it is.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    answer: Value,
    #[serde(default, skip_serializing_if = "Not::not")]
    truncated: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    redactions: Vec<Redaction>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    usage: Option<Bill>,
    latency_ms: u64,
    #[serde(default, skip_serializing_if = "Overlap::is_none")]
    overlap: Overlap,
    #[serde(default, skip_serializing_if = "Not::not")]
    new: bool,
    /// Comes last, so that a long one can be cut off the line.
    reply: Reply,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Line {
    /// The attempt of the line in `bytes`, read from its start alone.
    pub(super) fn attempt_of(bytes: &[u8]) -> Option<u32> {
        let digits = bytes.strip_prefix(br#"{"attempt":"#)?.split(|byte| *byte == b',').next()?;
        str::from_utf8(digits).ok()?.parse().ok()
    }

    /// Reads a line whose reply is long JSON without reading that through, which for thousands of
    /// embeddings takes most of a replay. `None` for any other line.
    pub(super) fn with_long_reply(bytes: &[u8]) -> Option<Self> {
        const LONG: usize = 4096;
        let line = str::from_utf8(bytes.get(LONG..).and(bytes.strip_suffix(b"\n"))?).ok()?;
        let (head, reply) = line.trim_end().split_once(r#","reply":{"#)?;
        let (start, end) = match reply.starts_with(r#""value":"#) {
            true => (r#""value":"#, "}}"),
            false => (r#""body":{"json":"#, "}}}}"),
        };
        let (status, json) = reply.strip_suffix(end)?.split_once(start)?;
        let hollow = format!(r#"{head},"reply":{{{status}{start}0{end}"#);
        let mut line: Self = serde_json::from_str(&hollow).ok()?;
        line.reply.set_text(json.to_owned());
        Some(line)
    }

    pub(super) fn bytes(entry: Entry) -> Vec<u8> {
        let Entry { recording, request: PackedRequest { like, change }, is_new } = entry;
        let mut texts = strings(&recording.reply);
        let answer = match texts.position(|it| text::shorten(&it, SHOWN) == recording.answer) {
            _ if recording.answer.is_empty() => Value::Null,
            Some(index) => index.into(),
            None => recording.answer.into(),
        };
        let line = Self {
            attempt: recording.place.attempt,
            stage: recording.place.stage,
            occurrence: recording.place.occurrence,
            id: recording.request,
            like,
            request: change,
            answer,
            truncated: recording.truncated,
            redactions: recording.redactions,
            usage: recording.usage,
            latency_ms: recording.latency_ms,
            overlap: recording.overlap,
            new: is_new,
            reply: recording.reply,
        };
        let mut bytes = serde_json::to_vec(&line).expect("its maps have texts for keys");
        // A formatter may have spread a reply of version 1 over several lines.
        if bytes.contains(&b'\n') {
            bytes.retain(|byte| *byte != b'\n');
        }
        bytes.push(b'\n');
        bytes
    }

    pub(super) fn into_entry(self) -> Entry {
        let answer = match self.answer {
            Value::String(answer) => answer,
            index => {
                let string = index.as_u64().and_then(|it| strings(&self.reply).nth(it as usize));
                text::shorten(&string.unwrap_or_default(), SHOWN).into_owned()
            }
        };
        let recording = Recording {
            place: Place { attempt: self.attempt, stage: self.stage, occurrence: self.occurrence },
            request: self.id,
            answer,
            truncated: self.truncated,
            reply: self.reply,
            redactions: self.redactions,
            usage: self.usage,
            latency_ms: self.latency_ms,
            overlap: self.overlap,
        };
        let request = PackedRequest { like: self.like, change: self.request };
        Entry { recording, request, is_new: self.new }
    }
}

/// The texts that the next request of a conversation may repeat from `recording`.
pub(super) fn said(recording: &Recording) -> impl Iterator<Item = String> {
    strings(&recording.reply).chain([recording.answer.clone()])
}

/// The JSON strings in a reply, in order. Its numbers, of which there may be thousands, are not read.
fn strings(reply: &Reply) -> impl Iterator<Item = String> + use<> {
    let (text, mut at) = (reply.whole_text(), 0);
    std::iter::from_fn(move || {
        at += text[at..].find('"')?;
        let mut values = serde_json::Deserializer::from_str(&text[at..]).into_iter();
        let string = values.next()?.ok()?;
        at += values.byte_offset();
        Some(string)
    })
}
