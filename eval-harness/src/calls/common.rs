//! A value that all the processes of a run have in common.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::files;
use crate::lock::locked;

#[derive(Default)]
pub(super) struct Common<T> {
    /// Where it is kept, if there are other processes.
    file: Option<PathBuf>,
    value: Mutex<T>,
}

impl<T: Default + Serialize + DeserializeOwned> Common<T> {
    pub(super) fn new(folder: Option<&Path>, name: &str) -> Self {
        Self { file: folder.map(|folder| folder.join(name)), value: Mutex::default() }
    }

    /// The value as this process last saw it.
    pub(super) fn last_seen(&self) -> MutexGuard<'_, T> {
        locked(&self.value)
    }

    pub(super) fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> Result<R> {
        let mut value = locked(&self.value);
        let Some(path) = &self.file else { return Ok(change(&mut value)) };
        let _lock = files::lock(&path.with_extension("lock"))?;

        let invalid = |cause: serde_json::Error| Error::at(path.display(), cause.line(), cause);
        if let Some(bytes) = files::read_if_present(path)? {
            *value = serde_json::from_slice(&bytes).map_err(invalid)?;
        }
        // Not the file's own bytes, since a hash map is written in another order each time it is read.
        let before = serde_json::to_vec(&*value).map_err(invalid)?;
        let result = change(&mut value);
        let after = serde_json::to_vec(&*value).map_err(invalid)?;
        if before != after {
            files::replace(path, |file| file.write_all(&after))?;
        }
        Ok(result)
    }
}
