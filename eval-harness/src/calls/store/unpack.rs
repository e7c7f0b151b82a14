//! Reading back the requests that a [`Packer`](super::pack::Packer) wrote.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use serde_json::{Map, Value};

use super::line::{Entry, said};
use super::pack::SHORTEST;
use super::shared;
use crate::fingerprint::Fingerprint;

/// Takes the entries of one file in order.
pub(super) struct Unpacker<'a> {
    store: &'a Path,
    /// Each shared value that was asked for, if it is there.
    pub(super) shared: HashMap<Fingerprint, Option<Value>>,
    texts: HashMap<Fingerprint, String>,
    /// The requests that later entries are like, each with how many those are.
    needed: HashMap<Fingerprint, (usize, Option<Value>)>,
}

impl<'a> Unpacker<'a> {
    pub(super) fn new(store: &'a Path, entries: &[Entry]) -> Self {
        let mut needed = HashMap::new();
        for like in entries.iter().filter_map(|entry| entry.request.like) {
            needed.entry(like).or_insert((0, None)).0 += 1;
        }
        Self { store, shared: HashMap::new(), texts: HashMap::new(), needed }
    }

    /// The request of the next entry, unless a merge or an edit has taken away what it refers to.
    pub(super) fn next(&mut self, entry: &Entry) -> Option<Value> {
        let request = self.request(entry);
        if let Some((1.., kept @ None)) = self.needed.get_mut(&entry.recording.request) {
            kept.clone_from(&request);
        }
        said(&entry.recording).for_each(|text| self.remember(&text));
        request
    }

    fn request(&mut self, entry: &Entry) -> Option<Value> {
        let other = match entry.request.like {
            None => Value::Null,
            Some(like) => {
                let (users, other) = self.needed.get_mut(&like)?;
                *users -= 1;
                if *users == 0 { other.take() } else { other.clone() }?
            }
        };
        match &entry.request.change {
            Some(change) => self.unpack(serde_json::from_str(change.get()).ok()?, other),
            None => Some(other).filter(|other| !other.is_null()),
        }
    }

    fn unpack(&mut self, packed: Value, other: Value) -> Option<Value> {
        let id = |mark: &str| packed.get(mark)?.as_str()?.parse().ok();
        if let Some(id) = id("$shared") {
            let store = self.store;
            return self.shared.entry(id).or_insert_with(|| shared::read(store, id)).clone();
        }
        if let Some(id) = id("$text") {
            return Some(self.texts.get(&id)?.as_str().into());
        }
        if let Some(Value::Array(pieces)) = packed.get("$join") {
            let mut text = String::new();
            for piece in pieces {
                match same(piece) {
                    Some(bytes) => text.push_str(other.as_str()?.get(bytes)?),
                    None => text.push_str(self.unpack(piece.clone(), Value::Null)?.as_str()?),
                }
            }
            return Some(text.into());
        }
        match packed {
            Value::Object(changes) => self.fields(changes, other).map(Value::from),
            Value::Array(items) => {
                self.items(items, other.as_array().map_or(&[], |it| it)).map(Value::from)
            }
            plain => {
                plain.as_str().inspect(|text| self.remember(text));
                Some(plain)
            }
        }
    }

    fn fields(&mut self, changes: Map<String, Value>, other: Value) -> Option<Map<String, Value>> {
        let mut fields = if let Value::Object(fields) = other { fields } else { Map::new() };
        for (name, change) in changes {
            if name == "$without" {
                let gone = change.as_array()?;
                fields.retain(|name, _| !gone.iter().any(|gone| gone == name));
            } else {
                let field =
                    fields.entry(name.strip_prefix('$').unwrap_or(&name)).or_insert(Value::Null);
                *field = self.unpack(change, field.take())?;
            }
        }
        Some(fields)
    }

    fn items(&mut self, packed: Vec<Value>, others: &[Value]) -> Option<Vec<Value>> {
        let mut items = Vec::new();
        for item in packed {
            match same(&item) {
                Some(run) => items.extend_from_slice(others.get(run)?),
                None => {
                    let other = others.get(items.len()).cloned().unwrap_or_default();
                    items.push(self.unpack(item, other)?);
                }
            }
        }
        Some(items)
    }

    fn remember(&mut self, text: &str) {
        if text.len() >= SHORTEST {
            self.texts.entry(Fingerprint::of(text)).or_insert_with(|| text.to_owned());
        }
    }
}

fn same(packed: &Value) -> Option<Range<usize>> {
    let bound = |index: usize| packed.get("$same")?.get(index)?.as_u64()?.try_into().ok();
    Some(bound(0)?..bound(1)?)
}
