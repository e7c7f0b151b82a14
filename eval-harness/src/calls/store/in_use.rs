//! The recordings that a run rests on.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::folder::{Store, fixture_case, is_fixture_stem};
use crate::error::Result;
use crate::fingerprint::Fingerprint;
use crate::record::{Call, CallOrigin};
use crate::text::file_stem;

/// Cases go by the stems of their files.
#[derive(Debug, Default)]
pub(crate) struct InUse {
    pub(super) cases: HashMap<String, Used>,
    /// For each case that has moved, its old name.
    pub(super) moves: BTreeMap<String, String>,
    whole: BTreeSet<String>,
}

#[derive(Debug, Default)]
pub(super) struct Used {
    pub(super) name: String,
    /// Each key, with the reply that it gave. A run keeps only the keys of a fixture's calls.
    pub(super) replies: HashMap<Fingerprint, Option<Fingerprint>>,
}

impl InUse {
    pub(crate) fn add(&mut self, case: &str, call: &Call) {
        let (name, keys, reply) = match &call.origin {
            CallOrigin::Fixture { name, keys } => (fixture_case(name), &keys[..], None),
            _ => (case.to_owned(), std::slice::from_ref(&call.key), Some(call.reply)),
        };
        let used = self.cases.entry(file_stem(&name)).or_default();
        used.replies.extend(keys.iter().map(|key| (*key, reply)));
        used.name = name;
    }

    pub(crate) fn note_move(&mut self, from: &str, to: &str) {
        self.moves.insert(file_stem(to), file_stem(from));
    }

    /// Keeps all of a case whose calls the run does not know, such as an ignored one.
    pub(crate) fn keep_whole(&mut self, case: &str) {
        self.whole.insert(file_stem(case));
    }

    /// The same moves, and no calls.
    pub(crate) fn moves_alone(&self) -> Self {
        Self { moves: self.moves.clone(), ..Self::default() }
    }

    /// Whether the run has a say on every case that `store` has recordings of.
    pub(crate) fn covers(&self, store: &Store) -> Result<bool> {
        Ok(store.stems()?.iter().all(|stem| self.cases.contains_key(stem)))
    }

    pub(super) fn uses(&self, stem: &str, key: Fingerprint) -> bool {
        // There are no keys if the attempt that listed a fixture's is not in the run.
        self.cases
            .get(stem)
            .is_some_and(|used| used.replies.is_empty() || used.replies.contains_key(&key))
    }

    pub(super) fn keeps(&self, stem: &str, key: Fingerprint) -> bool {
        // Nothing tells which fixtures a case would use if it ran.
        let may_be_needed =
            || !self.whole.is_empty() && is_fixture_stem(stem) && !self.cases.contains_key(stem);
        self.uses(stem, key) || self.whole.contains(stem) || may_be_needed()
    }
}
