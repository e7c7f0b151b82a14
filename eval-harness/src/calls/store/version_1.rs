//! Recordings of version 1: a folder for each case, and in it `<attempt>-<key>.json` for each call.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::file::damaged;
use crate::calls::price::Bill;
use crate::calls::recording::{Place, RecordedCall, Recording, Reply, canonical};
use crate::calls::trace::timeline::Overlap;
use crate::error::Result;
use crate::files::{self, Versioned};
use crate::fingerprint::Fingerprint;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u32,
    place: Place,
    request: Value,
    #[serde(default)]
    answer: String,
    #[serde(default)]
    truncated: bool,
    reply: Reply,
    usage: Option<Bill>,
    latency_ms: u64,
    #[serde(default)]
    overlap: Overlap,
}

/// A recording's file, and what its name tells.
pub(super) struct CallFile {
    pub(super) path: PathBuf,
    pub(super) attempt: u32,
    key: Fingerprint,
}

/// The recordings in a case's folder. Any other file there is not ours.
pub(super) fn list(folder: &Path) -> Result<Vec<CallFile>> {
    let named = |path: PathBuf| {
        let (attempt, key) = path.file_name()?.to_str()?.strip_suffix(".json")?.split_once('-')?;
        Some(CallFile { attempt: attempt.parse().ok()?, key: key.parse().ok()?, path })
    };
    Ok(files::children(folder)?.into_iter().filter_map(named).collect())
}

impl CallFile {
    /// `None` if the file has gone since it was listed.
    pub(super) fn read(&self) -> Result<Option<RecordedCall>> {
        let Some(bytes) = files::read_if_present(&self.path)? else { return Ok(None) };
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let stored = serde_json::from_slice::<Stored>(json).or_else(|cause| {
            if let Ok(Versioned { version }) = serde_json::from_slice(json) {
                files::check_version(&self.path, version, 1)?;
            }
            Err(damaged(&self.path, cause.line().max(1), cause))
        })?;
        let Stored {
            version,
            place,
            mut request,
            answer,
            truncated,
            reply,
            usage,
            latency_ms,
            overlap,
        } = stored;
        files::check_version(&self.path, version, 1)?;
        let (id, redactions) = (canonical(&mut request), Vec::new());
        if place.key(id) != self.key {
            return Err(damaged(
                &self.path,
                1,
                "its request is not the one that it is named after",
            ));
        }
        let recording = Recording {
            place,
            request: id,
            answer,
            truncated,
            reply,
            redactions,
            usage,
            latency_ms,
            overlap,
        };
        Ok(Some(RecordedCall { request: Some(request), recording }))
    }
}
