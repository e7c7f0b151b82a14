//! One call and its reply, as a file holds them.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::price::Bill;
use super::secrets::Secrets;
use super::trace::timeline::Overlap;
use crate::error::{Error, Result};
use crate::files::{self, Versioned};
use crate::fingerprint::Fingerprint;
use crate::record::{Redaction, Stage};

pub(crate) const VERSION: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recording {
    pub(crate) version: u32,
    pub(crate) place: Place,
    /// In canonical form, masked and free of credentials.
    pub(crate) request: Value,
    /// The start of the model's answer, for people to read.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) answer: String,
    /// Whether the model stopped at its token limit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) truncated: bool,
    pub(crate) reply: Reply,
    /// How to put back the secrets that were taken out of the reply.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) redactions: Vec<Redaction>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) usage: Option<Bill>,
    pub(crate) latency_ms: u64,
    #[serde(default, skip_serializing_if = "Overlap::is_none")]
    pub(crate) overlap: Overlap,
}

/// Which of a case's calls with one request this is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) attempt: u32,
    pub(crate) stage: Stage,
    pub(crate) occurrence: u32,
}

impl Place {
    /// Names the recording of the request with this fingerprint.
    pub(crate) fn key(self, request: Fingerprint) -> Fingerprint {
        let stage = self.stage.name();
        request.then(self.attempt.to_le_bytes()).then(stage).then(self.occurrence.to_le_bytes())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Reply {
    Http {
        status: u16,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        content_type: Option<String>,
        /// Set only if the endpoint could not undo it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        content_encoding: Option<String>,
        body: Body,
    },
    Value(Box<RawValue>),
    /// None came before the attempt reached this limit.
    Timeout {
        limit_ms: u64,
        /// Whether the provider answered other requests in that run. Version 1 did not ask.
        #[serde(default)]
        others_answered: bool,
    },
}

/// A body, byte for byte, in the most readable form that a change of line endings cannot alter.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Body {
    Json(Box<RawValue>),
    /// Lines, or the events of a stream, each with its ending.
    Text(Vec<String>),
    Base64(String),
}

impl Reply {
    pub(crate) fn fingerprint(&self) -> Fingerprint {
        match self {
            Self::Value(value) => Fingerprint::of(value.get()),
            Self::Timeout { .. } => Fingerprint::default(),
            Self::Http { status, body, .. } => {
                let status = Fingerprint::of(status.to_le_bytes());
                match body {
                    Body::Json(json) => status.then(json.get()),
                    Body::Text(parts) => parts.iter().fold(status, Fingerprint::then),
                    Body::Base64(digits) => status.then(digits),
                }
            }
        }
    }

    /// Takes the secrets out, and returns what it takes to [`restore`](Self::restore) them.
    pub(super) fn seal(&mut self, secrets: &Secrets, salt: Fingerprint) -> Vec<Redaction> {
        let is_error = matches!(self, Self::Http { status: 300.., .. });
        let mut text = self.whole_text();
        let redactions = match self {
            #[cfg(feature = "endpoint")]
            Self::Http { body: Body::Base64(_), .. } => {
                secrets.seal_encoded(&mut text, &String::from_utf8_lossy(&self.body()), salt)
            }
            _ => secrets.seal(&mut text, salt, is_error),
        };
        if !redactions.is_empty() {
            self.set_text(text);
        }
        redactions
    }

    pub(super) fn restore<'a>(
        &mut self,
        secrets: &mut Secrets,
        redactions: &'a [Redaction],
    ) -> std::result::Result<(), &'a Redaction> {
        let mut text = self.whole_text();
        secrets.restore(&mut text, redactions)?;
        self.set_text(text);
        Ok(())
    }

    /// The bytes of an HTTP reply's body.
    pub(super) fn body(&self) -> Vec<u8> {
        match self {
            #[cfg(feature = "endpoint")]
            Self::Http { body: Body::Base64(digits), .. } => {
                use base64::prelude::{BASE64_STANDARD, Engine};
                BASE64_STANDARD.decode(digits).unwrap_or_default()
            }
            _ => self.whole_text().into_bytes(),
        }
    }

    fn whole_text(&self) -> String {
        match self {
            Self::Value(json) | Self::Http { body: Body::Json(json), .. } => json.get().to_owned(),
            Self::Http { body: Body::Text(parts), .. } => parts.concat(),
            Self::Http { body: Body::Base64(digits), .. } => digits.clone(),
            Self::Timeout { .. } => String::new(),
        }
    }

    fn set_text(&mut self, text: String) {
        match self {
            Self::Value(json) | Self::Http { body: Body::Json(json), .. } => {
                *json = RawValue::from_string(text).unwrap_or_default();
            }
            Self::Http { body: Body::Text(parts), .. } => {
                *parts = text.split_inclusive('\n').map(str::to_owned).collect();
            }
            Self::Http { body: Body::Base64(digits), .. } => *digits = text,
            Self::Timeout { .. } => {}
        }
    }

    /// The reply, or its first part, for people to read.
    pub(crate) fn text(&self) -> &str {
        match self {
            Self::Value(json) | Self::Http { body: Body::Json(json), .. } => json.get(),
            Self::Http { body: Body::Text(parts), .. } => parts.first().map_or("", String::as_str),
            Self::Http { .. } => "(not text)",
            Self::Timeout { .. } => "(no reply in time)",
        }
    }
}

impl Recording {
    /// Of the reply as it came, with any secrets in it.
    pub(crate) fn reply_fingerprint(&self) -> Fingerprint {
        let digests = self.redactions.iter().map(|redaction| &redaction.digest);
        digests.fold(self.reply.fingerprint(), Fingerprint::then)
    }

    pub(crate) fn read(path: &Path) -> Result<Option<Self>> {
        let Some(bytes) = files::read_if_present(path)? else { return Ok(None) };
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        match serde_json::from_slice::<Self>(json) {
            Ok(recording) => {
                files::check_version(path, recording.version, VERSION)?;
                Ok(Some(recording))
            }
            Err(cause) => {
                if let Ok(Versioned { version }) = serde_json::from_slice(json) {
                    files::check_version(path, version, VERSION)?;
                }
                Err(damaged(path, cause.line().max(1), cause))
            }
        }
    }

    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        files::replace(path, |file| {
            serde_json::to_writer_pretty(&mut *file, self)?;
            file.write_all(b"\n")
        })
    }
}

pub(crate) fn damaged(path: &Path, line: usize, cause: impl std::fmt::Display) -> Error {
    Error::at(path.display(), line, format_args!("this recording is damaged: {cause}"))
        .help("restore it (after a merge, keep either side), or delete it and run with --live")
}

/// Puts `request` in canonical form, and fingerprints it.
pub(crate) fn canonical(request: &mut Value) -> Fingerprint {
    crate::fingerprint::sort_keys(request);
    Fingerprint::of(serde_json::to_vec(request).unwrap_or_default())
}
