//! What an attempt did to its workspace, as the run record keeps it.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::fingerprint::Fingerprint;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct WorkspaceUse {
    /// Enough to build it again from the row's files. `None` if it held more than a record keeps.
    pub changes: Option<Changes>,
    /// A digest of the changes, if the scorer read them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read: Option<Fingerprint>,
    /// These two are for an attempt that did not pass.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub diff: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept_at: Option<String>,
}

impl WorkspaceUse {
    /// For a new score that does not rest on it.
    pub fn unread(&self) -> Box<Self> {
        Box::new(Self { read: None, ..self.clone() })
    }
}

/// Each path that differs from the row's files, with `/` between its parts.
pub type Changes = BTreeMap<String, FileChange>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileChange {
    Removed,
    EmptyFolder,
    Text {
        text: String,
        #[serde(default, skip_serializing_if = "Not::not")]
        is_executable: bool,
    },
    /// A link, or a file that is not text or is too large: known by its digest alone.
    Opaque(Fingerprint),
}
