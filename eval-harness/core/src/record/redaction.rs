//! What is kept of a secret that was taken out of a stored text.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::fingerprint::Fingerprint;

/// Lets whoever has the secret put it back, and tells nobody else what it is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Redaction {
    /// The bytes that stand for it, once the redactions after this one are undone.
    pub at: Range<usize>,
    /// The environment variable that held it, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variable: Option<String>,
    pub salt: Fingerprint,
    /// SHA-256 of the salt, the secret and the text that was taken out.
    pub digest: String,
    /// That text, enciphered with the secret, unless it is the secret as it stands.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub spelling: String,
}
