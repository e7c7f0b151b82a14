//! One call and its reply.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::paths::Paths;
use super::price::Bill;
use super::secrets::Secrets;
use super::trace::timeline::Overlap;
use crate::fingerprint::Fingerprint;
use crate::record::{Redaction, Stage};

/// How much of a request and of a reply the reports show.
pub(crate) const SHOWN: usize = 2_000;

/// A recording with its request.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RecordedCall {
    /// In canonical form, masked and free of secrets: `method`, `url`, `headers` and `body` for the
    /// endpoint, `key` for a closure, or `pinned`. `None` if a merge or an edit has spoiled it.
    pub(crate) request: Option<Value>,
    pub(crate) recording: Recording,
}

/// All that a replay needs of a call.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Recording {
    pub(crate) place: Place,
    pub(crate) request: Fingerprint,
    /// The start of the model's answer, for people to read.
    pub(crate) answer: String,
    /// Whether the model stopped at its token limit.
    pub(crate) truncated: bool,
    pub(crate) reply: Reply,
    /// How to put back the secrets that were taken out of the reply.
    pub(crate) redactions: Vec<Redaction>,
    pub(crate) usage: Option<Bill>,
    pub(crate) latency_ms: u64,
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
    Value(Json),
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
    Json(Json),
    /// Lines, or the events of a stream, each with its ending.
    Text(Vec<String>),
    Base64(String),
}

/// JSON as it was written. Unlike a `RawValue`, it can be made without reading it through.
#[derive(Debug, Clone, Deserialize)]
#[serde(from = "Box<RawValue>")]
pub(crate) struct Json(String);

impl Json {
    pub(crate) fn get(&self) -> &str {
        &self.0
    }
}

impl From<Box<RawValue>> for Json {
    fn from(raw: Box<RawValue>) -> Self {
        Self(Box::<str>::from(raw).into())
    }
}

impl Serialize for Json {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A text that was damaged in its file is kept as a string.
        match serde_json::from_str::<&RawValue>(&self.0) {
            Ok(raw) => raw.serialize(serializer),
            Err(_) => self.0.serialize(serializer),
        }
    }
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

    /// Takes the secrets out, and returns what it takes to put them back.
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

    /// The reply with today's folders in place of their names.
    pub(super) fn with_todays(&self, paths: &Paths) -> Cow<'_, Self> {
        let mut reply = Cow::Borrowed(self);
        if !paths.is_empty() {
            reply.to_mut().edit_text(|text| paths.reveal(text));
        }
        reply
    }

    pub(super) fn edit_text(&mut self, edit: impl FnOnce(&mut String)) {
        let mut text = self.whole_text();
        edit(&mut text);
        if text != self.whole_text() && !matches!(self, Self::Http { body: Body::Base64(_), .. }) {
            self.set_text(text);
        }
    }

    /// The value or the body as it is stored. A body that is no text is in Base64.
    pub(crate) fn whole_text(&self) -> String {
        match self {
            Self::Value(json) | Self::Http { body: Body::Json(json), .. } => json.get().to_owned(),
            Self::Http { body: Body::Text(parts), .. } => parts.concat(),
            Self::Http { body: Body::Base64(digits), .. } => digits.clone(),
            Self::Timeout { .. } => String::new(),
        }
    }

    pub(super) fn set_text(&mut self, text: String) {
        match self {
            Self::Value(json) | Self::Http { body: Body::Json(json), .. } => {
                *json = Json(text);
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

    pub(crate) fn key(&self) -> Fingerprint {
        self.place.key(self.request)
    }

    /// With its reply as it came, or else the redaction whose secret this process does not have.
    pub(crate) fn restored(&self, secrets: &mut Secrets) -> Result<Self, &Redaction> {
        let (mut restored, mut text) = (self.clone(), self.reply.whole_text());
        secrets.restore(&mut text, &self.redactions)?;
        restored.reply.set_text(text);
        Ok(restored)
    }
}

/// Puts `request` in canonical form, and fingerprints it.
pub(crate) fn canonical(request: &mut Value) -> Fingerprint {
    crate::fingerprint::sort_keys(request);
    Fingerprint::of(serde_json::to_vec(request).unwrap_or_default())
}
