//! Writing cases' files anew: for accepting a run, and for carrying a fresh run's recordings along.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use super::case::{CaseRecordings, Source, part_path};
use super::file::HEADER;
use super::folder::{Store, is_fixture_stem};
use super::in_use::InUse;
use super::pack::Packer;
use super::shared::{self, Census, SharedValues};
use crate::calls::recording::Recording;
use crate::error::{Error, Result};
use crate::files::{self, Transaction};
use crate::fingerprint::Fingerprint;
use crate::record::Stage;
use crate::sort::{distinct, in_key_order};

/// A larger file goes on in another, since GitHub refuses those of 100 MB.
const LARGEST_FILE: usize = 32 << 20;

/// One case's recordings as they are to be.
struct Merged {
    recordings: CaseRecordings,
    /// Whether its files must change, if the run is to replay from them alone and without complaint.
    must_change: bool,
    replaces_a_reply: bool,
}

impl Store {
    /// Adds to `transaction` what makes this store hold all that `in_use` rests on, some of which is
    /// in `sources`. Files of version 1 and files with conflicts are written anew too. `lock` is
    /// called before a file is read for that, and must keep live runs from appending.
    pub(crate) fn adopt(
        &self,
        sources: &[Store],
        in_use: &InUse,
        lock: &dyn Fn() -> Result<()>,
        transaction: &mut Transaction,
    ) -> Result<()> {
        let mut is_locked = false;
        for stem in distinct(in_use.cases.keys().chain(in_use.moves.keys())) {
            if self.merged(stem, sources, in_use)?.must_change {
                if !std::mem::replace(&mut is_locked, true) {
                    lock()?;
                }
                let recordings = self.merged(stem, sources, in_use)?.recordings;
                self.rewrite(stem, &recordings, &|_| true, None, transaction)?;
            }
        }
        Ok(())
    }

    /// As [`adopt`](Self::adopt), for a whole run: it also drops what nothing rests on, and shares
    /// what many cases have. A file with nothing new stays as it is. No run may be appending.
    pub(crate) fn adopt_whole(
        &self,
        sources: &[Store],
        in_use: &InUse,
        transaction: &mut Transaction,
    ) -> Result<()> {
        files::remove_drafts(&self.folder);
        let mut stems = self.stems()?;
        in_use.moves.values().for_each(|old| _ = stems.remove(old));
        stems.extend(in_use.cases.keys().chain(in_use.moves.keys()).cloned());
        let (mut census, mut changing, mut needed) =
            (Census::default(), Vec::new(), HashSet::new());
        for stem in &stems {
            let Merged { recordings, must_change, .. } = self.merged(stem, sources, in_use)?;
            let keeps = |recording: &Recording| in_use.keeps(stem, recording.key());
            let mut before = Value::Null;
            census.begin_case();
            let shared = recordings.visit(&keeps, &mut |call| {
                let request = call.request.unwrap_or_default();
                census.add(&request, &before);
                before = request;
            });
            let mut entries = recordings.files().flat_map(|file| &file.entries);
            let is_empty = recordings.attempts().is_empty();
            if must_change
                || is_empty
                || entries.any(|entry| entry.is_new || !keeps(&entry.recording))
            {
                changing.push(stem);
            } else {
                needed.extend(shared);
            }
        }
        let chosen = census.choose();
        for stem in changing {
            let recordings = self.merged(stem, sources, in_use)?.recordings;
            let keeps = |recording: &Recording| in_use.keeps(stem, recording.key());
            needed.extend(self.rewrite(stem, &recordings, &keeps, Some(&chosen), transaction)?);
        }
        self.keep_shared(&needed, &chosen, transaction)
    }

    /// A fixture of `in_use` to which `sources` give other replies than this store does.
    pub(crate) fn replaced_fixture(
        &self,
        sources: &[Store],
        in_use: &InUse,
    ) -> Result<Option<String>> {
        for (stem, used) in in_key_order(&in_use.cases) {
            if is_fixture_stem(stem) && self.merged(stem, sources, in_use)?.replaces_a_reply {
                return Ok(Some(used.name.clone()));
            }
        }
        Ok(None)
    }

    fn merged(&self, stem: &str, sources: &[Store], in_use: &InUse) -> Result<Merged> {
        let read = |store: &Store, into: &mut CaseRecordings| {
            let mut stems = in_use.moves.get(stem).map(String::as_str).into_iter().chain([stem]);
            stems.try_for_each(|stem| into.read(&store.folder, stem, None))
        };
        let (mut recordings, mut incoming) = (CaseRecordings::default(), CaseRecordings::default());
        read(self, &mut recordings)?;
        let is_in_place = |source: &Source| match source {
            Source::File(file) => file.conflict.is_none() && has_stem(&file.path, stem),
            Source::Version1(..) => false,
        };
        let mut must_change = !recordings.sources.iter().all(is_in_place);

        sources.iter().try_for_each(|source| read(source, &mut incoming))?;
        let (own, facts) =
            (recordings.latest(), |it: &Recording| (it.reply_fingerprint(), it.latency_ms));
        let mut arriving = incoming.latest();
        arriving.retain(|key, _| in_use.uses(stem, *key));
        must_change |=
            arriving.iter().any(|(key, new)| own.get(key).map(|it| facts(it)) != Some(facts(new)));
        let replaces_a_reply = arriving.iter().any(|(key, new)| {
            own.get(key).is_some_and(|old| old.reply_fingerprint() != new.reply_fingerprint())
        });
        let keys = arriving.into_keys().collect();
        recordings.add_only(incoming, keys);

        let latest = recordings.latest();
        if let Some(used) = in_use.cases.get(stem)
            && !used.replies.iter().all(|(key, reply)| {
                latest
                    .get(key)
                    .is_some_and(|now| reply.is_none_or(|it| it == now.reply_fingerprint()))
            })
        {
            return Err(Error::new(format_args!(
                "cannot accept this run: a recording that `{}` rests on is no longer there, or was replaced",
                used.name
            ))
            .help("if the run was made elsewhere with --live, bring its recordings here too")
            .help("otherwise run again with --live"));
        }
        Ok(Merged { recordings, must_change, replaces_a_reply })
    }

    /// Makes the `recordings` that it `keeps` the only ones of `stem`, and returns the shared values
    /// that they need. With no `shared` values, they are left for the next whole run to share.
    fn rewrite(
        &self,
        stem: &str,
        recordings: &CaseRecordings,
        keeps: &dyn Fn(&Recording) -> bool,
        shared: Option<&SharedValues>,
        transaction: &mut Transaction,
    ) -> Result<HashSet<Fingerprint>> {
        let mut parts: Vec<(Packer, Vec<u8>)> = Vec::new();
        for attempt in recordings.attempts() {
            recordings.visit(&|it| it.place.attempt == attempt && keeps(it), &mut |call| {
                let mut part =
                    parts.pop_if(|(_, bytes)| bytes.len() < LARGEST_FILE).unwrap_or_else(|| {
                        (Packer::sharing(shared.cloned().unwrap_or_default()), HEADER.to_vec())
                    });
                part.1.extend(part.0.line(call, shared.is_none()));
                parts.push(part);
            });
        }
        let mut obsolete: Vec<_> =
            recordings.paths().filter(|path| path.starts_with(&self.folder)).collect();
        let (mut needed, count) = (HashSet::new(), parts.len());
        for (index, (packer, bytes)) in parts.into_iter().enumerate() {
            let path = part_path(&self.folder, stem, (index + 1) % count);
            transaction.write(&path, |out| out.write_all(&bytes))?;
            obsolete.retain(|old| **old != path);
            needed.extend(packer.shared_in_use);
        }
        distinct(obsolete).into_iter().for_each(|path| transaction.remove(path));
        Ok(needed)
    }

    fn keep_shared(
        &self,
        needed: &HashSet<Fingerprint>,
        chosen: &SharedValues,
        transaction: &mut Transaction,
    ) -> Result<()> {
        files::remove_drafts(&self.folder.join("shared"));
        for (id, value) in chosen.iter().filter(|(id, _)| needed.contains(id)) {
            if shared::read(&self.folder, *id).is_none() {
                transaction
                    .write(&shared::path(&self.folder, *id), |out| shared::write(value, out))?;
            }
        }
        for id in shared::list(&self.folder)?.into_iter().filter(|id| !needed.contains(id)) {
            transaction.remove(&shared::path(&self.folder, id));
        }
        Ok(())
    }

    /// Adds the recordings of a fresh run: all, or all but the scorers' so that those are made anew.
    pub(crate) fn copy_from(&self, other: &Self, without_scorers: bool) -> Result<()> {
        let mut transaction = Transaction::default();
        for stem in other.stems()? {
            let mut recordings = CaseRecordings::default();
            [self, other]
                .iter()
                .try_for_each(|store| recordings.read(&store.folder, &stem, None))?;
            let keeps = |it: &Recording| !without_scorers || it.place.stage != Stage::Scorer;
            self.rewrite(&stem, &recordings, &keeps, None, &mut transaction)?;
        }
        transaction.commit()
    }

    /// Empties a fresh run's store, which frees the run's folder.
    pub(crate) fn discard(&self) -> Result<()> {
        let mut transaction = Transaction::default();
        for stem in self.stems()? {
            let mut recordings = CaseRecordings::default();
            recordings.read(&self.folder, &stem, None)?;
            recordings.paths().for_each(|path| transaction.remove(path));
        }
        transaction.commit()
    }
}

fn has_stem(path: &Path, stem: &str) -> bool {
    path.file_prefix().is_some_and(|own| own == stem)
}
