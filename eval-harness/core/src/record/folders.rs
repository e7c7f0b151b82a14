//! Where runs are kept: making a folder, finding the last one, and pruning old ones.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::{Target, Variant};
use crate::error::{Error, Result};
use crate::files;
use crate::fingerprint::Fingerprint;
use crate::sort::sort;

/// How many runs of a target and variant are kept, beside those that are still needed.
const KEPT_RUNS: usize = 20;
const LOCK: &str = ".lock";
/// Holds the fingerprint of the binary that could still resume or merge the run.
const NEEDED: &str = ".needed";
/// Paid replies that only accepting takes out of a run's folder.
const RECORDINGS: &str = "recordings";

/// The runs of one target and variant.
#[derive(Debug, Clone)]
pub struct Runs(PathBuf);

/// A run's folder, which no other run may write to or prune while this lives.
#[derive(Debug)]
pub struct RunFolder {
    pub path: PathBuf,
    _lock: File,
}

impl Runs {
    pub fn of(target: &Target, variant: &Variant) -> Self {
        Self(target.scratch().join(variant.folder_name()))
    }

    pub fn folder(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn new_folder(&self) -> PathBuf {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        self.folder(&format!("{}-{}", now.as_millis(), std::process::id()))
    }

    pub fn last(&self) -> Result<PathBuf> {
        let pointer = files::read_if_present(&self.0.join("last"))?.unwrap_or_default();
        let folder = self.0.join(&*String::from_utf8_lossy(&pointer));
        if folder.join(super::FILE_NAME).exists() {
            return Ok(folder);
        }
        Err(Error::new(format_args!("{}: there is no last run", self.0.display()))
            .help("run the evals first, with the same --variant if any, or name a run's folder"))
    }

    pub fn set_last(&self, folder: &Path) -> Result<()> {
        files::overwrite(&self.0.join("last"), |out| {
            let folder = std::path::absolute(folder)?;
            out.write_all(
                folder.strip_prefix(&self.0).unwrap_or(&folder).to_string_lossy().as_bytes(),
            )
        })
    }

    /// Makes room for the run in `new` by removing old ones that nothing needs. Failing to is no
    /// reason to fail a run.
    pub fn prune(&self, new: &Path) {
        let Ok(binary) = super::Build::this_binary() else { return };
        let mut runs: Vec<_> = fs::read_dir(&self.0)
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.path() != new)
            .filter_map(|entry| {
                // A run that the pin blocked has reports, and no record.
                let made = |file| entry.path().join(file).metadata().ok();
                Some((
                    made(super::FILE_NAME).or_else(|| made(LOCK))?.modified().ok()?,
                    entry.path(),
                ))
            })
            .collect();
        sort(&mut runs);
        let last = self.last().ok();
        for (_, run) in runs.into_iter().rev().skip(KEPT_RUNS - 1) {
            let is_needed = last.as_ref() == Some(&run)
                || run.join(RECORDINGS).exists()
                || fs::read_to_string(run.join(NEEDED)).is_ok_and(|by| by == binary.to_string());
            if !is_needed && let Ok(_idle) = RunFolder::take(&run) {
                let _ = fs::remove_dir_all(&run);
            }
        }
    }
}

impl RunFolder {
    /// Creates the folder if need be, and fails if another run is using it.
    pub fn take(path: &Path) -> Result<Self> {
        Self::lock(path, File::try_lock)
    }

    /// As `take`, for processes that make one run together.
    pub fn share(path: &Path) -> Result<Self> {
        Self::lock(path, File::try_lock_shared)
    }

    fn lock(path: &Path, lock: fn(&File) -> std::result::Result<(), TryLockError>) -> Result<Self> {
        let file = files::try_lock(&path.join(LOCK), lock)?.ok_or_else(|| {
            Error::new(format_args!("{}: another run is using this folder", path.display()))
                .help("wait for it, or give this run its own --out")
        })?;
        Ok(Self { path: path.to_owned(), _lock: file })
    }

    /// Keeps the run from being pruned for as long as `binary` is the current build.
    pub fn keep_for(&self, binary: Fingerprint) -> Result<()> {
        let marker = self.path.join(NEEDED);
        fs::write(&marker, binary.to_string()).map_err(|cause| Error::io("write", &marker, &cause))
    }

    /// Lets the run be pruned once it is old.
    pub fn release(&self) {
        let _ = fs::remove_file(self.path.join(NEEDED));
    }
}
