//! What accepting a run does to the recordings.
//!
//! Before the baseline is written: `follow_move`, then `copy_from`, which only add. After it:
//! `discard` and `prune`, which only remove. So a kill at any moment loses no reply, and accepting
//! again finishes the job.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use super::fixture::{self, is_fixture_folder};
use super::store::{Store, children, entries};
use crate::attempt::{Call, Origin};
use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;
use crate::{files, text};

/// The recordings that a full run rests on.
#[derive(Debug, Default)]
pub(crate) struct InUse {
    keys: BTreeMap<OsString, BTreeSet<Fingerprint>>,
    whole: BTreeSet<OsString>,
}

impl InUse {
    pub(crate) fn add(&mut self, case: &str, call: &Call) {
        let (owner, keys) = match &call.origin {
            Origin::Fixture { name, keys } => (&*fixture::case_name(name), &keys[..]),
            _ => (case, std::slice::from_ref(&call.key)),
        };
        self.keys.entry(text::file_stem(owner).into()).or_default().extend(keys);
    }

    /// Keeps all of a case whose calls the run does not know, such as an ignored one.
    pub(crate) fn keep_whole(&mut self, case: &str) {
        self.whole.insert(text::file_stem(case).into());
    }

    fn keeps(&self, folder: &std::ffi::OsStr, key: Fingerprint) -> bool {
        match self.keys.get(folder) {
            _ if self.whole.contains(folder) => true,
            // Empty if the attempt that listed a fixture's keys is no longer in the run.
            Some(keys) => keys.is_empty() || keys.contains(&key),
            // Nothing tells which fixtures a case would use if it ran.
            None => !self.whole.is_empty() && is_fixture_folder(folder),
        }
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

    /// Takes a copy of all that `other` holds: a fresh run's recordings, or another variant's.
    pub(crate) fn copy_from(&self, other: &Self) -> Result<()> {
        for folder in children(&other.folder)? {
            let target = self.folder.join(folder.file_name().unwrap_or_default());
            for entry in entries(&folder)? {
                let Some(bytes) = files::read_if_present(&entry.path)? else { continue };
                let target = target.join(entry.path.file_name().unwrap_or_default());
                if files::read_if_present(&target)?.as_ref() != Some(&bytes) {
                    files::replace(&target, |file| file.write_all(&bytes))?;
                }
            }
        }
        Ok(())
    }

    /// Removes a fresh run's recordings once they are accepted, which frees its folder.
    pub(crate) fn discard(&self) -> Result<()> {
        if self.folder.exists() {
            let removed = fs::remove_dir_all(&self.folder);
            removed.map_err(|cause| Error::io("remove", &self.folder, &cause))?;
        }
        self.folder.parent().into_iter().for_each(remove_if_empty);
        Ok(())
    }

    /// Removes the recordings that nothing rests on, and says how many there were.
    pub(crate) fn prune(&self, in_use: &InUse) -> Result<usize> {
        let mut pruned = 0;
        for folder in children(&self.folder)? {
            for entry in entries(&folder)? {
                if !in_use.keeps(folder.file_name().unwrap_or_default(), entry.key) {
                    let removed = fs::remove_file(&entry.path);
                    removed.map_err(|cause| Error::io("remove", &entry.path, &cause))?;
                    pruned += 1;
                }
            }
            remove_if_empty(&folder);
        }
        self.folder.ancestors().take(2).for_each(remove_if_empty);
        Ok(pruned)
    }
}

fn remove_if_empty(folder: &Path) {
    let _ = fs::remove_dir(folder);
}
