//! Passing a live stream on as it arrives, and recording it only if it ends well.

use std::io;
use std::time::Duration;

use http_body_util::Either;
use hyper::body::Bytes;
use hyper::header::HeaderMap;
use tokio::sync::mpsc::{self, UnboundedSender};
use tokio::task::block_in_place;

use super::fault::{self, Fault};
use super::outgoing::{Exchange, quote};
use super::response::{Head, Relay, Response};
use super::upstream;
use crate::provider::{Progress, Reader, Reply, Route};

/// How long to wait for a `[DONE]` after the last event. Some servers keep the connection open.
const LINGER: Duration = Duration::from_millis(250);

struct Stream {
    client: UnboundedSender<io::Result<Bytes>>,
    is_sse: bool,
    /// Only then does its format say where it ends. A tool may pass on several replies in one stream.
    is_of_a_model: bool,
    reader: Reader,
    /// The lines so far, of which the client has the first `passed_on` bytes.
    body: Vec<u8>,
    passed_on: usize,
}

enum Broken {
    ErrorEvent(Fault, String),
    Cut(String),
}

/// Reads `reply` to its end even if the client leaves early, since all of it is paid for.
pub(super) fn relay(
    exchange: Exchange,
    head: Head,
    reply: upstream::Reply,
    time_left: Duration,
) -> Response {
    let (client, receiver) = mpsc::unbounded_channel();
    let response = head.with(Either::Right(Relay(receiver)));
    let mut stream = Stream {
        client,
        is_sse: head.is("event-stream"),
        is_of_a_model: exchange.reading.route.asks_a_model(),
        reader: Reader::new(exchange.reading.route.format),
        body: Vec::new(),
        passed_on: 0,
    };
    tokio::spawn(async move {
        let read = tokio::time::timeout(time_left, stream.read(reply)).await;
        let read =
            read.map(|read| read.and_then(|()| stream.finish(&exchange.reading.route, &head)));
        // The call is closed before the client sees the end, so that its next call comes after.
        let ends_cleanly = block_in_place(|| match read {
            Ok(Ok(said)) => exchange.record(said, head.recorded(&stream.body)).is_ok(),
            Ok(Err(Broken::ErrorEvent(fault, event))) => {
                let _ = exchange.give_up(
                    &fault,
                    &format!("streamed an error: {}", quote(&exchange.redacted(&event))),
                );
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
    async fn read(&mut self, mut reply: upstream::Reply) -> Result<(), Broken> {
        // Whole lines only, so that no character is cut in two.
        let mut line = Vec::new();
        while let Some(chunk) = self.next_chunk(&mut reply).await? {
            for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
                line.extend_from_slice(piece);
                if line.ends_with(b"\n") {
                    self.add(std::mem::take(&mut line))?;
                }
            }
            if self.body.ends_with(b"data: [DONE]\n\n") && line.is_empty() {
                return Ok(());
            }
            let so_far = self.reader.so_far();
            if so_far.error.is_none() && so_far.progress < Progress::Answered {
                self.pass_on();
            }
        }
        self.add(line)
    }

    async fn next_chunk(&self, reply: &mut upstream::Reply) -> Result<Option<Bytes>, Broken> {
        let so_far = self.reader.so_far();
        if (self.is_of_a_model && so_far.progress == Progress::Closed) || so_far.error.is_some() {
            let last = tokio::time::timeout(LINGER, reply.chunk()).await;
            let last = last.ok().and_then(Result::ok).flatten();
            // Keep-alives after the last event could go on for ever.
            let has_ended = self.body.ends_with(b"\n\n") || self.body.ends_with(b"\n\r\n");
            let is_wanted =
                |chunk: &Bytes| !has_ended || chunk.windows(6).any(|it| it == b"[DONE]");
            return Ok(last.filter(is_wanted));
        }
        reply.chunk().await.map_err(|cause| Broken::Cut(upstream::describe(cause)))
    }

    fn add(&mut self, line: Vec<u8>) -> Result<(), Broken> {
        self.reader.push(&line);
        str::from_utf8(&line).map_err(|_| Broken::Cut("it is not UTF-8".into()))?;
        self.body.extend(line);
        Ok(())
    }

    /// What the stream said, if it may be recorded.
    fn finish(&mut self, route: &Route, head: &Head) -> Result<Reply, Broken> {
        let said = std::mem::replace(&mut self.reader, Reader::new(None)).finish();
        if let Some(error) = &said.error {
            return match fault::classify(route, head.status, &HeaderMap::new(), error) {
                Some(fault) => Err(Broken::ErrorEvent(fault, error.clone())),
                None => Ok(said),
            };
        }
        let why = match said.progress {
            Progress::Begun => "it ended before its last event",
            Progress::Unmarked if self.body.is_empty() => "it was empty",
            Progress::Unmarked if self.is_sse && !self.body.ends_with(b"\n") => {
                "it ended within an event"
            }
            _ if route.format.is_some() && !said.is_answer() => "it held no answer of a model",
            _ => return Ok(said),
        };
        Err(Broken::Cut(why.into()))
    }

    fn pass_on(&mut self) {
        let new = &self.body[std::mem::replace(&mut self.passed_on, self.body.len())..];
        if !new.is_empty() {
            let _ = self.client.send(Ok(Bytes::copy_from_slice(new)));
        }
    }
}
