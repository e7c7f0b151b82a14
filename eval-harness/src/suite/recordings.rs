//! Which recordings a run uses, and what becomes of them when it is merged, replaced or accepted.

use std::fs::{self, File};
use std::path::Path;

use super::session::Session;
use super::source::{OpenRecord, is_same_folder};
use crate::calls::{Calls, InUse, Live, Store};
use crate::error::{Error, Result};
use crate::flags::Replies;
use crate::gate::Run;
use crate::plan::Variant;
use crate::record::{self, Header, Lines, Stored};
use crate::{files, text};

/// The recordings of an accepted run, which are among the committed ones now.
pub(super) struct Adopted {
    in_use: InUse,
    fresh: Option<Store>,
}

fn store(parent: &Path, variant: &Variant) -> Store {
    Store::under(parent, &variant.folder_name())
}

/// The recordings in the run's own folder, if it was made with `--fresh` and still has them.
fn fresh_store(record: &OpenRecord) -> Option<Store> {
    let folder = record.folder.as_ref().filter(|_| record.header.replies == Replies::Fresh)?;
    Some(store(&folder.path, &record.header.variant)).filter(Store::exists)
}

impl Session {
    fn committed(&self, variant: &Variant) -> Store {
        store(&self.target.committed(), variant)
    }

    /// Shared by the runs that add to the committed recordings, and taken alone to prune them.
    fn recordings_lock(&self, variant: &Variant) -> Result<File> {
        files::open_lock(&self.target.scratch().join(variant.folder_name() + ".recordings.lock"))
    }

    /// What the run's attempts call through, and a lock to hold while they do.
    pub(super) fn calls(&self, record: &OpenRecord) -> Result<(Calls, Option<File>)> {
        let (replies, Header { variant, nextest, .. }) = (self.flags.replies(), &record.header);
        let folder = record.folder.as_ref().map(|folder| &folder.path);
        let recordings = match folder.filter(|_| replies == Replies::Fresh) {
            Some(folder) if is_same_folder(folder, &self.target.committed()) => {
                let cause = "--fresh would write over the committed recordings in this folder";
                let error = Error::new(format_args!("{}: {cause}", folder.display()));
                return Err(error.help("name another --out"));
            }
            Some(folder) => store(folder, variant),
            None => fresh_store(record).unwrap_or_else(|| self.committed(variant)),
        };
        let lock = (replies == Replies::Live).then(|| self.recordings_lock(variant)).transpose()?;
        if let Some(lock) = &lock {
            lock.lock_shared()
                .map_err(|cause| Error::io("lock", &self.target.scratch(), &cause))?;
        }
        let shared = folder.zip(nextest.as_ref());
        let shared =
            shared.map(|(folder, id)| folder.join(format!(".calls-{}", text::file_stem(id))));
        let live = Live { max_cost: self.flags.max_cost, shared: shared.as_deref() };
        let live = matches!(replies, Replies::Live | Replies::Fresh).then_some(live);
        Ok((Calls::new(&self.suite.calls, recordings, live)?, lock))
    }

    /// Moves a fresh run that was never accepted out of `folder`, which a new run is to take. Its
    /// replies are paid for, and must be neither lost nor taken for new ones.
    pub(super) fn set_fresh_run_aside(&self, folder: &Path) -> Result<()> {
        let Ok(Stored { header, .. }) = Stored::open(folder) else { return Ok(()) };
        let old = store(folder, &header.variant);
        if header.replies != Replies::Fresh
            || !old.exists()
            || is_same_folder(folder, &self.target.committed())
        {
            return Ok(());
        }
        let aside = record::Runs::of(&self.target, &header.variant).new_folder();
        store(&aside, &header.variant).copy_from(&old, None)?;
        let (from, to) = (folder.join(record::FILE_NAME), aside.join(record::FILE_NAME));
        let copied = fs::create_dir_all(&aside).and_then(|()| fs::copy(from, &to));
        copied.map_err(|cause| Error::io("write", &to, &cause))?;
        old.discard()
    }

    /// Gives a merged or rescored run the fresh recordings of the runs that it is made from.
    pub(super) fn carry_recordings(&self, runs: &[Stored], folder: &Path) -> Result<()> {
        for run in runs.iter().filter(|run| run.header.replies == Replies::Fresh) {
            let carried = store(folder, &run.header.variant);
            carried.copy_from(&store(&run.folder, &run.header.variant), None)?;
            if self.flags.rescore && self.flags.replies() == Replies::Fresh {
                carried.forget_scorers()?;
            }
        }
        Ok(())
    }

    /// Brings all that `run` rests on among the committed recordings, before the baseline is written.
    pub(super) fn adopt_recordings(
        &self,
        run: &Run,
        record: &OpenRecord,
        lines: &Lines,
    ) -> Result<Adopted> {
        let (variant, fresh) = (&record.header.variant, fresh_store(record));
        let committed = self.committed(&self.flags.variant);
        let promoted = (*variant != self.flags.variant).then(|| self.committed(variant));
        // The first one that has a recording is where the run got it.
        let mut stores: Vec<_> = fresh.iter().cloned().collect();
        stores.push(promoted.clone().unwrap_or_else(|| committed.clone()));

        let mut in_use = InUse::default();
        for comparison in &run.comparisons {
            let case = run.case(comparison);
            if let Some((old, _)) =
                run.comparer.entry(comparison.case).filter(|(old, _)| *old != case.name)
            {
                promoted
                    .iter()
                    .chain([&committed])
                    .try_for_each(|store| store.follow_move(old, &case.name))?;
            }
            if case.ignored().is_some() {
                in_use.keep_whole(&case.name);
            }
            for (_, ended) in
                comparison.results.iter().filter(|(_, ended)| ended.replies().is_some())
            {
                lines.get(ended)?.calls.iter().for_each(|call| in_use.add(&case.name, call));
            }
        }
        if let Some(case) = in_use.first_lacking(&stores)? {
            return Err(Error::new(format_args!(
                "cannot accept this run: a recording that `{case}` rests on is no longer there, or was replaced"
            ))
            .help("if the run was made elsewhere with --live, bring its recordings here too")
            .help("otherwise run again with --live"));
        }
        for source in promoted.iter().chain(&fresh) {
            committed.copy_from(source, Some(&in_use))?;
        }
        Ok(Adopted { in_use, fresh })
    }

    /// Removes the recordings that the new baseline has no use for, after it is written.
    pub(super) fn prune_recordings(&self, run: &Run, adopted: Adopted) -> Result<()> {
        let (Adopted { in_use, fresh }, is_whole) = (adopted, run.scope.is_whole);
        // Under nextest, other processes go on using the run's folder.
        if let Some(fresh) = fresh
            && (is_whole || !self.is_under_nextest() && in_use.covers(&fresh)?)
        {
            fresh.discard()?;
        }
        let committed = self.committed(&self.flags.variant);
        if is_whole && committed.exists() {
            let lock = self.recordings_lock(&self.flags.variant)?;
            // What a live run is recording now is paid for, and in no baseline yet.
            if lock.try_lock().is_ok() {
                committed.prune(&in_use)?;
            }
        }
        Ok(())
    }
}
