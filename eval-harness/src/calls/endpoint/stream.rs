//! Passing a live stream on as it arrives, and recording it only if it ends well.

use std::io;
use std::time::Duration;

use http_body_util::Either;
use hyper::body::Bytes;
use tokio::sync::mpsc::{self, UnboundedSender};
use tokio::task::block_in_place;

use super::exchange::{Exchange, quote};
use super::fault::{self, Fault};
use super::reading::{Progress, Reading};
use super::response::{Head, Relay, Response};
use super::upstream;
use crate::calls::secrets::Secrets;

struct Stream {
    client: UnboundedSender<io::Result<Bytes>>,
    secrets: Secrets,
    is_sse: bool,
    reading: Reading,
    /// The lines so far, of which the client has the first `passed_on` bytes.
    body: Vec<u8>,
    passed_on: usize,
    in_error_event: bool,
}

enum Broken {
    ErrorEvent(String),
    Cut(String),
}

/// Reads `reply` to its end even if the client leaves early, since all of it is paid for.
pub(super) fn relay(
    exchange: Exchange,
    head: Head,
    reply: reqwest::Response,
    time_left: Duration,
) -> Response {
    let (client, receiver) = mpsc::unbounded_channel();
    let response = head.with(Either::Right(Relay(receiver)));
    let mut stream = Stream {
        client,
        secrets: exchange.call.caller().state().secrets.clone(),
        is_sse: head.is("event-stream"),
        reading: Reading::default(),
        body: Vec::new(),
        passed_on: 0,
        in_error_event: false,
    };
    tokio::spawn(async move {
        let read = tokio::time::timeout(time_left, stream.read(reply)).await;
        // The call is closed before the client sees the end, so that its next call comes after.
        let ends_cleanly = block_in_place(|| match read {
            Ok(Ok(())) => {
                let reading = std::mem::take(&mut stream.reading);
                exchange.land(reading, head.recorded(&stream.body)).is_ok()
            }
            Ok(Err(Broken::ErrorEvent(event))) => {
                let fault = fault::fatal(&event).unwrap_or(Fault::Lasting);
                let _ = exchange.give_up(&fault, &format!("streamed an error: {}", quote(&event)));
                true
            }
            Ok(Err(Broken::Cut(why))) => {
                let _ = exchange.give_up(&Fault::Lasting, &format!("broke off its stream: {why}"));
                false
            }
            Err(_) => {
                exchange.call.time_out();
                false
            }
        });
        if ends_cleanly {
            stream.pass_on();
        } else {
            let _ = stream.client.send(Err(io::ErrorKind::UnexpectedEof.into()));
        }
    });
    response
}

impl Stream {
    async fn read(&mut self, mut reply: reqwest::Response) -> Result<(), Broken> {
        // Whole lines only, so that a key cannot slip through in two halves.
        let mut line = Vec::new();
        while let Some(chunk) =
            reply.chunk().await.map_err(|e| Broken::Cut(upstream::describe(e)))?
        {
            for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
                line.extend_from_slice(piece);
                if line.ends_with(b"\n") {
                    self.add(std::mem::take(&mut line))?;
                }
            }
            // Some servers keep the connection open after the last event.
            let ends_event = self.body.ends_with(b"\n\n") || self.body.ends_with(b"\n\r\n");
            if self.reading.progress == Progress::Closed && ends_event && line.is_empty() {
                return Ok(());
            }
            if self.reading.progress < Progress::Answered {
                self.pass_on();
            }
        }
        let ends_in_a_line = !line.is_empty();
        self.add(line)?;
        match self.reading.progress {
            _ if self.in_error_event => Err(Broken::ErrorEvent(String::new())),
            Progress::Begun => Err(Broken::Cut("it ended before its last event".into())),
            Progress::Unmarked if self.body.is_empty() => Err(Broken::Cut("it was empty".into())),
            Progress::Unmarked if ends_in_a_line && self.is_sse => {
                Err(Broken::Cut("it ended within an event".into()))
            }
            _ => Ok(()),
        }
    }

    fn add(&mut self, line: Vec<u8>) -> Result<(), Broken> {
        let mut line =
            String::from_utf8(line).map_err(|_| Broken::Cut("it is not UTF-8".into()))?;
        let (field, value) =
            if self.is_sse { line.split_once(':').unwrap_or_default() } else { ("data", &*line) };
        let mut is_error = field == "error";
        match (field, value.trim()) {
            ("event", "error") => self.in_error_event = true,
            ("data", "[DONE]") => self.reading.progress = Progress::Closed,
            ("data", data) => {
                serde_json::from_str(data).iter().for_each(|event| self.reading.add(event));
                is_error = self.in_error_event || self.reading.has_error;
            }
            _ => {}
        }
        if is_error {
            self.secrets.redact_error(&mut line);
            self.body.extend_from_slice(line.as_bytes());
            self.body.push(b'\n');
            return Err(Broken::ErrorEvent(line));
        }
        self.secrets.redact(&mut line);
        self.body.extend_from_slice(line.as_bytes());
        Ok(())
    }

    fn pass_on(&mut self) {
        let new = &self.body[std::mem::replace(&mut self.passed_on, self.body.len())..];
        if !new.is_empty() {
            let _ = self.client.send(Ok(Bytes::copy_from_slice(new)));
        }
    }
}
