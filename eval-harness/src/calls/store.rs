//! Where recordings lie: a folder for each variant, in it one for each case, and a file for each call.
//!
//! A file for each call is written in one step and needs no lock, two branches never touch the same
//! one unless they made the same call, and a replay reads only what it uses.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::recording::{Place, Recording, canonical, damaged};
use crate::error::Result;
use crate::files::children;
use crate::fingerprint::Fingerprint;
use crate::text;
use crate::trace::Identity;

/// Ends a fixture's name, since a long name loses its start when it names a folder.
pub(crate) const FIXTURE_MARK: &str = " (shared fixture)";

/// The recordings of one variant. The default has none, and keeps none.
#[derive(Debug, Clone, Default)]
pub(crate) struct Store {
    pub(crate) folder: PathBuf,
}

/// A recording's file, and what its name tells.
pub(crate) struct RecordingFile {
    pub(crate) path: PathBuf,
    pub(crate) attempt: u32,
    pub(crate) key: Fingerprint,
}

impl Store {
    /// The recordings under `parent`, which is `tests/<target>` or the folder of a fresh run.
    pub(crate) fn under(parent: &Path, variant_folder: &str) -> Self {
        Self { folder: parent.join("recordings").join(variant_folder) }
    }

    fn is_nowhere(&self) -> bool {
        self.folder.as_os_str().is_empty()
    }

    pub(crate) fn exists(&self) -> bool {
        self.folder.exists()
    }

    /// Every recording, with the name of its case's folder.
    pub(crate) fn all(&self) -> Result<Vec<(OsString, RecordingFile)>> {
        let mut all = Vec::new();
        for folder in children(&self.folder)? {
            let name = folder.file_name().unwrap_or_default();
            all.extend(entries(&folder)?.into_iter().map(|entry| (name.to_owned(), entry)));
        }
        Ok(all)
    }

    pub(crate) fn case_folder(&self, case: &str) -> PathBuf {
        self.folder.join(text::file_stem(case))
    }

    /// A case that has moved finds its recordings under its old name until that is accepted.
    fn case_folders(&self, identity: &Identity) -> impl Iterator<Item = PathBuf> {
        std::iter::once(&identity.case)
            .chain(&identity.moved_from)
            .filter(|_| !self.is_nowhere())
            .map(|case| self.case_folder(case))
    }

    pub(crate) fn read(
        &self,
        identity: &Identity,
        key: Fingerprint,
        request: Option<(&serde_json::Value, Place)>,
    ) -> Result<Option<Recording>> {
        for folder in self.case_folders(identity) {
            let path = folder.join(file_name(identity.index, key));
            let Some(mut recording) = Recording::read(&path)? else { continue };
            // Comparing is cheaper than fingerprinting, and settles nearly every case.
            let is_expected = request == Some((&recording.request, recording.place));
            if !is_expected && recording.place.key(canonical(&mut recording.request)) != key {
                return Err(damaged(&path, 1, "its request is not the one that it is named after"));
            }
            return Ok(Some(recording));
        }
        Ok(None)
    }

    pub(crate) fn write(&self, case: &str, key: Fingerprint, recording: &Recording) -> Result<()> {
        if self.is_nowhere() {
            return Ok(());
        }
        recording.write(&self.case_folder(case).join(file_name(recording.place.attempt, key)))
    }

    /// The recordings of every attempt of a case.
    pub(crate) fn entries(&self, identity: &Identity) -> Result<Vec<RecordingFile>> {
        let mut all = Vec::new();
        for folder in self.case_folders(identity) {
            all.extend(entries(&folder)?);
        }
        Ok(all)
    }
}

/// The name under which a fixture's recordings are kept. No case has it, since no path has a space.
pub(crate) fn fixture_case(fixture: &str) -> String {
    format!("{fixture}{FIXTURE_MARK}")
}

pub(super) fn is_fixture_folder(name: &OsStr) -> bool {
    name.to_string_lossy().contains("shared-fixture_")
}

fn file_name(attempt: u32, key: Fingerprint) -> String {
    format!("{attempt}-{key}.json")
}

/// The recordings in a case's folder. Any other file there is not ours.
pub(crate) fn entries(case_folder: &Path) -> Result<Vec<RecordingFile>> {
    let entry = |path: PathBuf| {
        let name = path.file_name()?.to_str()?;
        let (attempt, key) = name.strip_suffix(".json")?.split_once('-')?;
        let (attempt, key) =
            (attempt.parse().ok()?, Fingerprint(u64::from_str_radix(key, 16).ok()?));
        (name == file_name(attempt, key)).then_some(RecordingFile { path, attempt, key })
    };
    Ok(children(case_folder)?.into_iter().filter_map(entry).collect())
}
