//! Reading a reply from its bytes.

use serde_json::Value;

use super::complaint::is_error;
use super::format::Format;
use super::frames::{Event, Frames};
use super::json::one_or_more;
use super::openai_usage;
use super::reply::{Progress, Reply};

/// Reads a stream as it arrives.
#[derive(Debug)]
pub struct Reader {
    /// The request's, until an event is known. A gateway may answer in another.
    format: Option<Format>,
    frames: Frames,
    reply: Reply,
}

impl Reply {
    /// Reads a body that has come to its end, streamed or not. `format` is that of its request.
    pub fn read(format: Option<Format>, body: &[u8]) -> Self {
        let json = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
        if let Ok(json) = serde_json::from_slice(json) {
            return Self::of_json(format, &json);
        }
        let mut reader = Reader::new(format);
        reader.push(body);
        reader.finish()
    }

    /// Reads a whole reply, or the list of a stream's events, as Gemini may send it.
    pub(crate) fn of_json(format: Option<Format>, body: &Value) -> Self {
        let mut reader = Reader::new(format);
        one_or_more(body).iter().for_each(|event| reader.add_json(event));
        // In these, a whole reply that gives no reason for ending looks like a piece of a stream.
        let may_omit_end = matches!(reader.format, Some(Format::Gemini | Format::OpenAiChat));
        if body.is_object() && may_omit_end && reader.reply.progress == Progress::Begun {
            reader.reply.progress = Progress::Answered;
        }
        reader.finish()
    }
}

impl Reader {
    pub fn new(format: Option<Format>) -> Self {
        Self { format, frames: Frames::default(), reply: Reply::default() }
    }

    /// Takes the next bytes, which may end anywhere.
    pub fn push(&mut self, bytes: &[u8]) {
        self.frames.push(bytes).into_iter().for_each(|event| self.add(event));
    }

    /// The reply so far. The arguments of its calls are filled in by `finish`.
    pub fn so_far(&self) -> &Reply {
        &self.reply
    }

    pub fn finish(mut self) -> Reply {
        self.frames.finish().into_iter().for_each(|event| self.add(event));
        self.reply.close_calls();
        self.reply
    }

    fn add(&mut self, event: Event) {
        match event {
            // Nothing that follows an error is part of an answer.
            _ if self.reply.error.is_some() => {}
            Event::Json(json) => self.add_json(&json),
            Event::Error(error) => self.reply.error = Some(error),
            Event::Garbled => self.reply.message.unread = Some("an event is not JSON".into()),
            // Gateways add this to streams of every format, broken ones too, so it ends only its own.
            Event::Done if self.is_unfinished() && self.format != Some(Format::OpenAiChat) => {}
            Event::Done => self.reply.progress = Progress::Closed,
        }
    }

    fn is_unfinished(&self) -> bool {
        self.reply.progress == Progress::Begun
    }

    fn add_json(&mut self, event: &Value) {
        if is_error(event) {
            return self.reply.fail(event);
        }
        let is_settled = self.reply.progress > Progress::Unmarked;
        let others = if is_settled { &[][..] } else { &Format::ALL };
        for format in self.format.iter().chain(others) {
            if let Some(progress) = format.read(&mut self.reply, event) {
                self.reply.progress = self.reply.progress.max(progress);
                self.format = Some(*format);
                return;
            }
        }
        // Routes in no known format, as for ranking or images, mostly count as OpenAI does.
        openai_usage::read(&mut self.reply, &event["usage"]);
        self.reply.name_model(&event["model"]);
    }
}
