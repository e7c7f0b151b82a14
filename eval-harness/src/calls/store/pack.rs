//! Writing a request as what it adds to those before it.
//!
//! A packed value is JSON, read beside the value at the same place in the request that it is like:
//!
//! | Written | Stands for |
//! | --- | --- |
//! | an object | the other's fields, less those in `"$without"`, with these changed or added |
//! | `{"$same": [from, to]}` | within a list, those items of the other; within a text, those bytes |
//! | `{"$join": [..]}` | a text in pieces |
//! | `{"$text": id}` | a text that an earlier request or reply of the file spells out |
//! | `{"$shared": id}` | the value in `shared/<id>.json` |
//!
//! A field whose own name starts with `$` gets a second one.

use std::collections::{HashSet, VecDeque};

use serde_json::value::to_raw_value;
use serde_json::{Map, Value, json};

use super::line::{Entry, Line, PackedRequest, said};
use super::shared::SharedValues;
use crate::calls::recording::{RecordedCall, Recording};
use crate::fingerprint::Fingerprint;

/// A shorter text is shorter than a reference to it.
pub(super) const SHORTEST: usize = 40;
/// How many requests are kept to compare with: an agent, its helpers and its judge take turns.
const RECENT: usize = 4;

/// Makes the lines of one file, each of which may refer to those before it.
#[derive(Default)]
pub(crate) struct Packer {
    shared: SharedValues,
    pub(super) shared_in_use: HashSet<Fingerprint>,
    texts: HashSet<Fingerprint>,
    requests: HashSet<Fingerprint>,
    recent: VecDeque<(Fingerprint, Value)>,
}

impl Packer {
    pub(super) fn sharing(shared: SharedValues) -> Self {
        Self { shared, ..Self::default() }
    }

    pub(super) fn line(&mut self, call: RecordedCall, is_new: bool) -> Vec<u8> {
        let RecordedCall { request, recording } = call;
        let request = match request {
            Some(request) => self.request(&recording, request),
            None => PackedRequest::default(),
        };
        let long = said(&recording).filter(|text| text.len() >= SHORTEST);
        self.texts.extend(long.map(Fingerprint::of));
        Line::bytes(Entry { recording, request, is_new })
    }

    fn request(&mut self, recording: &Recording, request: Value) -> PackedRequest {
        let (id, mut recent) = (recording.request, std::mem::take(&mut self.recent));
        let packed = if self.requests.insert(id) {
            let nearest = recent.iter().max_by_key(|(_, earlier)| likeness(&request, earlier));
            let change = self.pack(&request, nearest.map_or(&Value::Null, |(_, earlier)| earlier));
            PackedRequest { like: nearest.map(|(id, _)| *id), change: to_raw_value(&change).ok() }
        } else {
            PackedRequest { like: Some(id), change: None }
        };
        if recent.len() == RECENT {
            recent.pop_front();
        }
        recent.push_back((id, request));
        self.recent = recent;
        packed
    }

    fn pack(&mut self, value: &Value, other: &Value) -> Value {
        if let Some((id, _)) = self.shared.iter().find(|(_, shared)| shared == value) {
            self.shared_in_use.insert(*id);
            return json!({"$shared": id});
        }
        match value {
            Value::Object(fields) => self.fields(fields, other).into(),
            Value::Array(items) => self.items(items, other.as_array().map_or(&[], |it| it)).into(),
            Value::String(text) => self.text(text, other.as_str().unwrap_or_default()),
            plain => plain.clone(),
        }
    }

    fn fields(&mut self, fields: &Map<String, Value>, other: &Value) -> Map<String, Value> {
        let mut packed = Map::new();
        for (name, field) in fields.iter().filter(|(name, field)| other.get(name) != Some(field)) {
            let written = if name.starts_with('$') { format!("${name}") } else { name.clone() };
            packed.insert(written, self.pack(field, &other[name]));
        }
        let names = other.as_object().into_iter().flat_map(Map::keys);
        let gone: Vec<_> = names.filter(|name| !fields.contains_key(*name)).collect();
        if !gone.is_empty() {
            packed.insert("$without".into(), json!(gone));
        }
        packed
    }

    fn items(&mut self, items: &[Value], others: &[Value]) -> Vec<Value> {
        let (mut packed, mut at) = (Vec::new(), 0);
        while let Some(item) = items.get(at) {
            let length = |from: usize| {
                items[at..].iter().zip(&others[from..]).take_while(|(a, b)| a == b).count()
            };
            // Messages move when a history is trimmed. Numbers and words are not worth the search.
            let starts =
                if item.is_object() { 0..others.len() } else { at..others.len().min(at + 1) };
            let runs = starts.map(|from| (length(from), from));
            match runs.max_by_key(|&(length, from)| (length, from == at)) {
                Some((length @ 1.., from)) => {
                    packed.push(json!({"$same": [from, from + length]}));
                    at += length;
                }
                _ => {
                    packed.push(self.pack(item, others.get(at).unwrap_or(&Value::Null)));
                    at += 1;
                }
            }
        }
        packed
    }

    fn text(&mut self, text: &str, other: &str) -> Value {
        if text.len() < SHORTEST || self.texts.contains(&Fingerprint::of(text)) {
            return self.piece(text);
        }
        let worthwhile = |length| if length < 2 * SHORTEST { 0 } else { length };
        let start = worthwhile(common_start(text, other));
        let ends = text[start..].chars().rev().zip(other.chars().rev());
        let end = worthwhile(ends.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum());
        let mut pieces = Vec::new();
        pieces.extend((start > 0).then(|| json!({"$same": [0, start]})));
        self.add_pieces(&text[start..text.len() - end], &mut pieces);
        pieces.extend((end > 0).then(|| json!({"$same": [other.len() - end, other.len()]})));
        match &pieces[..] {
            [only] if start + end == 0 => only.clone(),
            _ => json!({"$join": pieces}),
        }
    }

    fn add_pieces(&mut self, text: &str, pieces: &mut Vec<Value>) {
        let around = |(id, shared): &(Fingerprint, Value)| {
            let shared = shared.as_str().filter(|shared| shared.len() <= text.len())?;
            Some((*id, text.split_once(shared)?))
        };
        if let Some((id, (before, after))) = self.shared.iter().find_map(around) {
            self.shared_in_use.insert(id);
            self.add_pieces(before, pieces);
            pieces.push(json!({"$shared": id}));
            self.add_pieces(after, pieces);
        } else if !text.is_empty() {
            pieces.push(self.piece(text));
        }
    }

    /// The text itself the first time, and a reference after that.
    fn piece(&mut self, text: &str) -> Value {
        let id = Fingerprint::of(text);
        if text.len() < SHORTEST || self.texts.insert(id) {
            text.into()
        } else {
            json!({"$text": id})
        }
    }
}

/// Roughly, how many bytes two values have in common at the same places.
fn likeness(value: &Value, other: &Value) -> usize {
    match (value, other) {
        (Value::String(text), Value::String(other)) => common_start(text, other),
        (Value::Array(items), Value::Array(others)) => {
            items.iter().zip(others).map(|(item, other)| likeness(item, other)).sum()
        }
        (Value::Object(fields), _) => {
            fields.iter().map(|(name, field)| likeness(field, &other[name])).sum()
        }
        _ => usize::from(value == other),
    }
}

fn common_start(text: &str, other: &str) -> usize {
    if text.starts_with(other) {
        return other.len();
    }
    text.floor_char_boundary(text.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count())
}
