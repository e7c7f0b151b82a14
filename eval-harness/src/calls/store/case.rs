//! All the recordings of one case, in whatever files and versions they are.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::file::CaseFile;
use super::unpack::Unpacker;
use super::version_1;
use crate::calls::recording::{RecordedCall, Recording, canonical};
use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;
use crate::sort::distinct;

#[derive(Default)]
pub(crate) struct CaseRecordings {
    /// In order. A later recording replaces an earlier one with its key.
    pub(super) sources: Vec<Source>,
    /// From this source on, only these keys count.
    only: Option<(usize, HashSet<Fingerprint>)>,
}

pub(super) enum Source {
    Version1(PathBuf, Box<RecordedCall>),
    File(CaseFile),
}

/// The file that calls are appended to is part 0. Accepting fills further ones if it grows too large.
pub(super) fn part_path(store: &Path, stem: &str, part: usize) -> PathBuf {
    store.join(if part == 0 { format!("{stem}.jsonl") } else { format!("{stem}.{part}.jsonl") })
}

impl CaseRecordings {
    /// Adds what `store` has under `stem`, of one attempt or of all.
    pub(super) fn read(&mut self, store: &Path, stem: &str, attempt: Option<u32>) -> Result<()> {
        for file in version_1::list(&store.join(stem))? {
            if attempt.is_none_or(|attempt| attempt == file.attempt)
                && let Some(call) = file.read()?
            {
                self.sources.push(Source::Version1(file.path, Box::new(call)));
            }
        }
        let mut part = 1;
        while let Some(file) = CaseFile::read(&part_path(store, stem, part), attempt)? {
            self.sources.push(Source::File(file));
            part += 1;
        }
        self.sources.extend(CaseFile::read(&part_path(store, stem, 0), attempt)?.map(Source::File));
        Ok(())
    }

    /// Adds those of `other` that have one of `keys`. The rest may hold the texts of their requests.
    pub(super) fn add_only(&mut self, other: Self, keys: HashSet<Fingerprint>) {
        self.only = Some((self.sources.len(), keys));
        self.sources.extend(other.sources);
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &CaseFile> {
        self.sources.iter().filter_map(|source| match source {
            Source::File(file) => Some(file),
            Source::Version1(..) => None,
        })
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.sources
            .iter()
            .map(|(Source::Version1(path, _) | Source::File(CaseFile { path, .. }))| path)
    }

    /// The recordings that count, by their keys.
    pub(super) fn latest(&self) -> HashMap<Fingerprint, &Recording> {
        let mut latest = HashMap::new();
        for (index, source) in self.sources.iter().enumerate() {
            let recordings = match source {
                Source::Version1(_, call) => vec![&call.recording],
                Source::File(file) => file.entries.iter().map(|it| &it.recording).collect(),
            };
            let counts = |key: &_| {
                self.only.as_ref().is_none_or(|(from, keys)| index < *from || keys.contains(key))
            };
            latest.extend(
                recordings.into_iter().map(|it| (it.key(), it)).filter(|(key, _)| counts(key)),
            );
        }
        latest
    }

    pub(crate) fn into_latest(self) -> HashMap<Fingerprint, Recording> {
        let recordings = self.sources.into_iter().flat_map(|source| match source {
            Source::Version1(_, call) => vec![call.recording],
            Source::File(file) => file.entries.into_iter().map(|it| it.recording).collect(),
        });
        recordings.map(|recording| (recording.key(), recording)).collect()
    }

    /// The first merge conflict, if there is one.
    pub(crate) fn conflict(&self) -> Option<Error> {
        let at = |file: &CaseFile| {
            Some(Error::at(file.path.display(), file.conflict?, "it holds a merge conflict"))
        };
        self.files().find_map(at)
    }

    pub(crate) fn attempts(&self) -> Vec<u32> {
        distinct(self.latest().values().map(|recording| recording.place.attempt))
    }

    /// The calls of `attempt` with their requests whole, in the order in which they were recorded
    /// (version 1 kept none). Replies are as they are stored: see [`Recording::restored`].
    pub(crate) fn calls(&self, attempt: u32) -> Vec<RecordedCall> {
        let mut calls = Vec::new();
        self.visit(&|recording| recording.place.attempt == attempt, &mut |call| calls.push(call));
        calls
    }

    /// Hands `take` each recording that counts and is `wanted`, one at a time, since a long
    /// conversation's requests are large together. Returns the shared values that were needed.
    pub(super) fn visit(
        &self,
        wanted: &dyn Fn(&Recording) -> bool,
        take: &mut dyn FnMut(RecordedCall),
    ) -> HashSet<Fingerprint> {
        let (latest, mut shared) = (self.latest(), HashSet::new());
        let is_wanted = |it: &Recording| {
            latest.get(&it.key()).is_some_and(|last| std::ptr::eq(*last, it)) && wanted(it)
        };
        for source in &self.sources {
            let file = match source {
                Source::File(file) => file,
                Source::Version1(_, call) => {
                    if is_wanted(&call.recording) {
                        take(RecordedCall::clone(call));
                    }
                    continue;
                }
            };
            let store = file.path.parent().unwrap_or(&file.path);
            let mut unpacker = Unpacker::new(store, &file.entries);
            for entry in &file.entries {
                let (mut request, recording) = (unpacker.next(entry), &entry.recording);
                if is_wanted(recording) {
                    // A request that was edited in the file is not the one that was answered.
                    request.take_if(|request| canonical(request) != recording.request);
                    take(RecordedCall { request, recording: recording.clone() });
                }
            }
            shared.extend(unpacker.shared.into_keys());
        }
        shared
    }
}
