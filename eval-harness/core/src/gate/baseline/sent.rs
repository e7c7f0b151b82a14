//! One entry on its way to another process, with what `outputs.jsonl` adds to it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Attempts, Entry};
use crate::fingerprint::Fingerprint;
use crate::record::AcceptedAttempt;

#[derive(Serialize, Deserialize)]
pub struct SentEntry {
    name: String,
    entry: Entry,
    plain: Option<Fingerprint>,
    listed: Option<Vec<AcceptedAttempt>>,
}

impl SentEntry {
    pub fn new((name, entry): &(Arc<str>, Entry)) -> Self {
        let (plain, listed) = match &entry.accepted {
            Attempts::Unknown => (None, None),
            Attempts::Plain(output) => (Some(*output), None),
            Attempts::Listed(list) => (None, Some(list.to_vec())),
        };
        Self { name: name.to_string(), entry: entry.clone(), plain, listed }
    }

    pub fn received(self) -> (Arc<str>, Entry) {
        let listed = self.listed.map(|list| Attempts::Listed(Box::new(list)));
        let accepted = listed.or(self.plain.map(Attempts::Plain)).unwrap_or_default();
        (self.name.into(), Entry { accepted, ..self.entry })
    }
}
