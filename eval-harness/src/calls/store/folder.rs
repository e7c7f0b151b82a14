//! The recordings of one variant.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::case::{CaseRecordings, part_path};
use super::file;
use super::pack::Packer;
use super::version_1;
use crate::calls::recording::RecordedCall;
use crate::calls::trace::Identity;
use crate::error::{Error, Result};
use crate::files::children;
use crate::fingerprint::Fingerprint;
use crate::text;

/// Ends a fixture's name, since a long name loses its start when it names a file.
pub(crate) const FIXTURE_MARK: &str = " (shared fixture)";

/// The default has no recordings, and keeps none.
#[derive(Debug, Clone, Default)]
pub(crate) struct Store {
    pub(crate) folder: PathBuf,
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

    /// The recordings of `case`, which has them under its old name until a move is accepted.
    pub(crate) fn case(&self, case: &str, moved_from: Option<&str>) -> Result<CaseRecordings> {
        self.read(case, moved_from, None)
    }

    /// Enough to replay one attempt, and not to read its requests.
    pub(in crate::calls) fn replies(&self, identity: &Identity) -> Result<CaseRecordings> {
        self.read(&identity.case, identity.moved_from.as_deref(), Some(identity.index))
    }

    fn read(
        &self,
        case: &str,
        moved_from: Option<&str>,
        attempt: Option<u32>,
    ) -> Result<CaseRecordings> {
        let mut recordings = CaseRecordings::default();
        for name in moved_from.into_iter().chain([case]).filter(|_| !self.is_nowhere()) {
            recordings.read(&self.folder, &text::file_stem(name), attempt)?;
        }
        Ok(recordings)
    }

    /// `packer` has made only lines that are in the file of `case`.
    pub(crate) fn append(&self, case: &str, call: RecordedCall, packer: &mut Packer) -> Result<()> {
        if self.is_nowhere() {
            return Ok(());
        }
        let path = part_path(&self.folder, &text::file_stem(case), 0);
        file::append(&path, &packer.line(call, true)).map_err(|cause| {
            *packer = Packer::default();
            Error::io("write", &path, &cause)
        })
    }

    /// Removes the recordings of some attempts of `case`.
    pub(crate) fn forget_attempts(&self, case: &str, attempts: &[u32]) -> Result<()> {
        let path = part_path(&self.folder, &text::file_stem(case), 0);
        if path.exists() { file::remove_attempts(&path, attempts) } else { Ok(()) }
    }

    /// What the files of each case are named after. Any other file here is not ours.
    pub(super) fn stems(&self) -> Result<BTreeSet<String>> {
        let mut stems = BTreeSet::new();
        for path in children(&self.folder)? {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let stem = name.split('.').next().unwrap_or_default();
            let is_stem =
                stem.rsplit_once('_').is_some_and(|(_, id)| id.parse::<Fingerprint>().is_ok());
            if is_stem && (name.ends_with(".jsonl") || !version_1::list(&path)?.is_empty()) {
                stems.insert(stem.to_owned());
            }
        }
        Ok(stems)
    }
}

/// The name under which a fixture's recordings are kept. No case has it, since no path has a space.
pub(crate) fn fixture_case(fixture: &str) -> String {
    format!("{fixture}{FIXTURE_MARK}")
}

pub(super) fn is_fixture_stem(stem: &str) -> bool {
    stem.contains("shared-fixture_")
}
