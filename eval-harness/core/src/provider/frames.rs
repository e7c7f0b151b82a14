//! Cutting a stream into events: server-sent events, lines of JSON, or AWS's binary frames.
//!
//! The bytes say which it is, since gateways drop or change the content type.

use serde_json::{Value, json};

pub(super) enum Event {
    Json(Value),
    /// What the stream itself marks as an error.
    Error(String),
    /// It starts as JSON does, and is none.
    Garbled,
    Done,
}

#[derive(Debug, Default)]
pub(super) struct Frames {
    /// What has come of the next line or frame.
    rest: Vec<u8>,
    /// Settled by the first byte, which in a frame is the highest of its length.
    is_binary: Option<bool>,
    /// The data of a server-sent event, while it is not yet whole.
    data: String,
    is_error: bool,
}

/// An AWS frame has two lengths and a checksum before its headers, and a checksum at its end.
const PRELUDE: usize = 12;
const CHECKSUM: usize = 4;

impl Frames {
    pub(super) fn push(&mut self, bytes: &[u8]) -> Vec<Event> {
        let mut events = Vec::new();
        self.is_binary = self.is_binary.or(bytes.first().map(|byte| *byte == 0));
        if self.is_binary == Some(true) {
            self.rest.extend_from_slice(bytes);
            let mut rest = &self.rest[..];
            while let Some((frame, later)) = split_frame(rest) {
                events.push(aws_event(frame).unwrap_or(Event::Garbled));
                rest = later;
            }
            self.rest.drain(..self.rest.len() - rest.len());
            return events;
        }
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.rest.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.rest);
                events.extend(self.line(&String::from_utf8_lossy(&line)));
            }
        }
        events
    }

    /// The events that the end of the stream completes.
    pub(super) fn finish(&mut self) -> Vec<Event> {
        if self.is_binary == Some(true) { Vec::new() } else { self.push(b"\n\n") }
    }

    fn line(&mut self, line: &str) -> Option<Event> {
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() {
            return self.end_event();
        }
        if line.starts_with('{') {
            return Some(serde_json::from_str(line).map_or(Event::Garbled, Event::Json));
        }
        let (field, value) = line.split_once(':')?;
        match (field, value.trim_start()) {
            ("event", name) => self.is_error = name == "error",
            // llama.cpp's.
            ("error", error) => return Some(Event::Error(error.to_owned())),
            ("data", "[DONE]") => return Some(Event::Done),
            ("data", data) => {
                // Some servers leave no blank line between events.
                if let (true, Ok(json)) = (self.data.is_empty(), data.parse()) {
                    let is_error = std::mem::take(&mut self.is_error);
                    return Some(if is_error {
                        Event::Error(data.into())
                    } else {
                        Event::Json(json)
                    });
                }
                self.data.extend([data, "\n"]);
            }
            _ => {}
        }
        None
    }

    fn end_event(&mut self) -> Option<Event> {
        let data = std::mem::take(&mut self.data);
        if std::mem::take(&mut self.is_error) {
            return Some(Event::Error(data));
        }
        data.starts_with('{').then(|| data.parse().map_or(Event::Garbled, Event::Json))
    }
}

fn length_at(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

fn split_frame(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    bytes.split_at_checked(length_at(bytes, 0)?.max(PRELUDE + CHECKSUM))
}

fn aws_event(frame: &[u8]) -> Option<Event> {
    let inside = &frame[PRELUDE..frame.len() - CHECKSUM];
    let (headers, payload) = inside.split_at_checked(length_at(frame, 4)?)?;
    let header = |name| aws_header(headers, name);
    if let Some(kind) = header(":exception-type").or_else(|| header(":error-code")) {
        let message = header(":error-message").unwrap_or_default();
        return Some(Event::Error(format!(
            "{kind}: {message}{}",
            String::from_utf8_lossy(payload)
        )));
    }
    let payload: Value = serde_json::from_slice(payload).ok()?;
    Some(Event::Json(match header(":event-type")? {
        // It wraps an event in the model's own format.
        #[cfg(feature = "endpoint")]
        "chunk" => {
            use base64::prelude::{BASE64_STANDARD, Engine};
            serde_json::from_slice(&BASE64_STANDARD.decode(payload["bytes"].as_str()?).ok()?)
                .ok()?
        }
        kind => json!({ kind: payload }),
    }))
}

/// The text of the header called `wanted`.
fn aws_header<'a>(mut headers: &'a [u8], wanted: &str) -> Option<&'a str> {
    loop {
        let (length, rest) = headers.split_first()?;
        let (name, rest) = rest.split_at_checked(usize::from(*length))?;
        let (kind, rest) = rest.split_first()?;
        let (length, rest) = match kind {
            // Bytes and text say how long they are. The other types have fixed sizes.
            6 | 7 => rest.split_first_chunk().map(|(it, rest)| (u16::from_be_bytes(*it), rest))?,
            _ => (*[0, 0, 1, 2, 4, 8, 0, 0, 8, 16].get(usize::from(*kind))?, rest),
        };
        let (value, rest) = rest.split_at_checked(usize::from(length))?;
        if name == wanted.as_bytes() {
            return str::from_utf8(value).ok();
        }
        headers = rest;
    }
}
