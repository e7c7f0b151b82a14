//! One file of a row.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::data::node::then_text;
use crate::fingerprint::Fingerprint;

/// A file that a row names, such as an image or a recording. Its bytes are part of the row's
/// fingerprint, so replacing the file is an edit of the row.
///
/// ```
/// #[derive(serde::Deserialize)]
/// struct Receipt {
///     photo: eval_harness::File, // "photos/lunch.jpg"
///     expected: f64,
/// }
/// ```
///
/// A row writes it as a path, as `{"path": "..."}`, or as `{"text": "..."}` for content of its own.
///
/// A path starts at the folder of the set's file, at the row's own subfolder in a `folder` set, or
/// at the package root for inline rows. It cannot leave that folder, whether by `..`, by being
/// absolute or through a symbolic link. CRLF line ends in a text file are no edit.
#[derive(Debug, Clone, PartialEq)]
pub struct File(Arc<Details>);

#[derive(Debug, PartialEq)]
struct Details {
    name: String,
    content: Content,
    fingerprint: Fingerprint,
}

#[derive(Debug, PartialEq)]
enum Content {
    OnDisk(PathBuf),
    Inline(String),
}

impl File {
    pub(super) fn on_disk(name: &str, path: PathBuf) -> io::Result<Self> {
        let bytes = std::fs::read(&path)?;
        let is_media = !media_type(name).starts_with("text/") && media_type(name) != UNKNOWN;
        let fingerprint = match str::from_utf8(&bytes) {
            Ok(text) if !is_media => then_text(Fingerprint::default(), text),
            _ => Fingerprint::of(&bytes),
        };
        Ok(Self(Arc::new(Details {
            name: name.into(),
            content: Content::OnDisk(path),
            fingerprint,
        })))
    }

    pub(super) fn inline(text: &str) -> Self {
        let fingerprint = then_text(Fingerprint::default(), text);
        let content = Content::Inline(text.into());
        Self(Arc::new(Details { name: String::new(), content, fingerprint }))
    }

    /// Its path from the set's folder; empty if the row holds its text.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its absolute path; `None` if the row holds its text.
    pub fn path(&self) -> Option<&Path> {
        match &self.0.content {
            Content::OnDisk(path) => Some(path),
            Content::Inline(_) => None,
        }
    }

    /// Its content, read anew on each call.
    pub fn bytes(&self) -> io::Result<Vec<u8>> {
        match &self.0.content {
            Content::OnDisk(path) => std::fs::read(path),
            Content::Inline(text) => Ok(text.clone().into_bytes()),
        }
    }

    /// What its extension says that it is, such as `image/png`; else `application/octet-stream`.
    pub fn media_type(&self) -> &'static str {
        if self.path().is_some() { media_type(self.name()) } else { "text/plain" }
    }

    pub(super) fn fingerprint(&self) -> Fingerprint {
        self.0.fingerprint
    }
}

const UNKNOWN: &str = "application/octet-stream";

pub(in crate::data) fn media_type(name: &str) -> &'static str {
    let (_, extension) = name.rsplit_once('.').unwrap_or_default();
    match extension.to_ascii_lowercase().as_str() {
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "heic" => "image/heic",
        "wav" => "audio/wav",
        "mp3" => "audio/mpeg",
        "m4a" => "audio/mp4",
        "aac" => "audio/aac",
        "ogg" | "opus" => "audio/ogg",
        "flac" => "audio/flac",
        "pdf" => "application/pdf",
        "txt" => "text/plain",
        "md" => "text/markdown",
        _ => UNKNOWN,
    }
}
