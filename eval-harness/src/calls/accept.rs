//! What accepting a run does to the recordings.
//!
//! Before the baseline is written come `follow_move` and `copy_from`, which leave every reply of the
//! run on disk. After it come `discard` and `prune`. So a kill at any moment loses none, and
//! accepting again finishes the job.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;

use super::recording::Recording;
use super::store::{RecordingFile, Store, entries, fixture_case, is_fixture_folder};
use crate::error::{Error, Result};
use crate::files::{self, children};
use crate::fingerprint::Fingerprint;
use crate::text;
use crate::trace::{Call, CallOrigin, Stage};

/// The recordings that a run rests on, by the folders of their cases.
#[derive(Debug, Default)]
pub(crate) struct InUse {
    keys: BTreeMap<OsString, (String, BTreeSet<Fingerprint>)>,
    /// The reply that each of a case's own calls got, by the case and the call's key.
    replies: BTreeMap<(String, Fingerprint), Fingerprint>,
    whole: BTreeSet<OsString>,
}

impl InUse {
    pub(crate) fn add(&mut self, case: &str, call: &Call) {
        let (owner, keys) = match &call.origin {
            CallOrigin::Fixture { name, keys } => (fixture_case(name), &keys[..]),
            _ => {
                self.replies.insert((case.to_owned(), call.key), call.reply);
                (case.to_owned(), std::slice::from_ref(&call.key))
            }
        };
        let folder = self.keys.entry(text::file_stem(&owner).into());
        folder.or_insert((owner, BTreeSet::new())).1.extend(keys);
    }

    /// Keeps all of a case whose calls the run does not know, such as an ignored one.
    pub(crate) fn keep_whole(&mut self, case: &str) {
        self.whole.insert(text::file_stem(case).into());
    }

    /// A case that rests on a recording which none of `stores` has, or the first has replaced.
    pub(crate) fn first_lacking(&self, stores: &[Store]) -> Result<Option<&str>> {
        for (case, keys) in self.keys.values() {
            let mut lacking = keys.clone();
            for store in stores {
                for entry in entries(&store.case_folder(case))? {
                    if lacking.remove(&entry.key)
                        && let Some(&reply) = self.replies.get(&(case.clone(), entry.key))
                        && Recording::read(&entry.path)?
                            .is_none_or(|now| now.reply_fingerprint() != reply)
                    {
                        return Ok(Some(case));
                    }
                }
            }
            if !lacking.is_empty() {
                return Ok(Some(case));
            }
        }
        Ok(None)
    }

    /// Whether the run has a say on every case that `store` has recordings of.
    pub(crate) fn covers(&self, store: &Store) -> Result<bool> {
        Ok(store.all()?.iter().all(|(folder, _)| self.keys.contains_key(folder)))
    }

    fn uses(&self, folder: &OsStr, key: Fingerprint) -> bool {
        // There are no keys if the attempt that listed a fixture's is not in the run.
        self.keys.get(folder).is_some_and(|(_, keys)| keys.is_empty() || keys.contains(&key))
    }

    fn keeps(&self, folder: &OsStr, key: Fingerprint) -> bool {
        // Nothing tells which fixtures a case would use if it ran.
        let may_be_needed = || {
            !self.whole.is_empty() && is_fixture_folder(folder) && !self.keys.contains_key(folder)
        };
        self.uses(folder, key) || self.whole.contains(folder) || may_be_needed()
    }
}

impl Store {
    /// Gives the recordings of a case that moved its new name. Those made since the move stand.
    pub(crate) fn follow_move(&self, from: &str, to: &str) -> Result<()> {
        let (old, new) = (self.case_folder(from), self.case_folder(to));
        for entry in entries(&old)? {
            let target = new.join(entry.path.file_name().unwrap_or_default());
            if !target.exists() {
                fs::create_dir_all(&new)
                    .and_then(|()| fs::rename(&entry.path, &target))
                    .map_err(|cause| Error::io("move", &entry.path, &cause))?;
            }
        }
        remove_if_empty(&old);
        Ok(())
    }

    /// Copies a fresh run's recordings, or another variant's: all, or `only` those in use.
    pub(crate) fn copy_from(&self, other: &Self, only: Option<&InUse>) -> Result<()> {
        for (folder, entry) in other.all()? {
            if only.is_none_or(|in_use| in_use.uses(&folder, entry.key))
                && let Some(bytes) = files::read_if_present(&entry.path)?
            {
                let target =
                    self.folder.join(folder).join(entry.path.file_name().unwrap_or_default());
                if files::read_if_present(&target)?.as_ref() != Some(&bytes) {
                    files::replace(&target, |file| file.write_all(&bytes))?;
                }
            }
        }
        Ok(())
    }

    /// Empties a fresh run's store, which frees the run's folder.
    pub(crate) fn discard(&self) -> Result<()> {
        self.prune(&InUse::default())
    }

    /// Removes the recordings that nothing rests on. No run may be adding to the store.
    pub(crate) fn prune(&self, in_use: &InUse) -> Result<()> {
        self.retain(&|folder, entry| Ok(in_use.keeps(folder, entry.key)))
    }

    /// Removes the scorers' recordings from a copy, so that they are made anew.
    pub(crate) fn forget_scorers(&self) -> Result<()> {
        self.retain(&|_, entry| {
            Ok(Recording::read(&entry.path)?.is_none_or(|old| old.place.stage != Stage::Scorer))
        })
    }

    /// Removes the recordings of some attempts of `case`.
    pub(crate) fn forget_attempts(&self, case: &str, attempts: &BTreeSet<u32>) -> Result<()> {
        for entry in entries(&self.case_folder(case))? {
            if attempts.contains(&entry.attempt) {
                let removed = fs::remove_file(&entry.path);
                removed.map_err(|cause| Error::io("remove", &entry.path, &cause))?;
            }
        }
        Ok(())
    }

    fn retain(&self, keeps: &dyn Fn(&OsStr, &RecordingFile) -> Result<bool>) -> Result<()> {
        for (folder, entry) in self.all()? {
            if !keeps(&folder, &entry)? {
                let removed = fs::remove_file(&entry.path);
                removed.map_err(|cause| Error::io("remove", &entry.path, &cause))?;
            }
        }
        for folder in children(&self.folder)? {
            files::remove_drafts(&folder);
            remove_if_empty(&folder);
        }
        self.folder.ancestors().take(2).for_each(remove_if_empty);
        Ok(())
    }
}

fn remove_if_empty(folder: &Path) {
    let _ = fs::remove_dir(folder);
}
