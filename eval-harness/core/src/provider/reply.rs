//! What a model's reply holds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::json::{count, list, text};
use super::message::{Message, ToolUse, decoded};

/// A reply, gathered from a whole body or from each event of a stream in turn.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reply {
    pub message: Message,
    /// The embeddings, in the order of their texts. One that came as base64 is empty.
    pub vectors: Vec<Vec<f32>>,
    pub ending: Option<Ending>,
    pub progress: Progress,
    /// The error that came in place of an answer, or in the middle of one, as it was sent.
    pub error: Option<String>,
    /// The model as the reply names it.
    pub model: Option<String>,
    pub tokens: Option<Tokens>,
    /// The tokens of other models that the provider asked on the way.
    pub consulted: BTreeMap<String, Tokens>,
    /// What the provider says that it charged.
    pub cost_usd: Option<f64>,
    /// By their index in the stream: where each call is in the message, and its arguments so far.
    streamed_calls: Vec<(u64, usize, String)>,
}

/// Why a model stopped.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    /// It had finished, or it wants a tool.
    Whole,
    /// It reached its token limit, or the end of its context.
    CutOff,
    /// For this reason, in the provider's words, such as `content_filter`.
    Other(String),
}

/// How far a reply has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    /// Nothing so far is in a known format.
    #[default]
    Unmarked,
    Begun,
    /// The answer is whole, though its usage may follow.
    Answered,
    Closed,
}

/// Tokens as a reply counts them. The kinds of input do not overlap.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cache_read: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cache_write: u64,
    /// Written to a cache that lasts an hour, which costs more.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cache_write_hour: u64,
    pub output: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Tokens {
    pub(super) fn plain(input: &Value, output: &Value) -> Self {
        Self { input: count(input), output: count(output), ..Self::default() }
    }

    pub fn all_input(self) -> u64 {
        let cached = [self.cache_read, self.cache_write, self.cache_write_hour];
        cached.into_iter().fold(self.input, u64::saturating_add)
    }

    pub(super) fn combine(self, other: Self, how: fn(u64, u64) -> u64) -> Self {
        Self {
            input: how(self.input, other.input),
            cache_read: how(self.cache_read, other.cache_read),
            cache_write: how(self.cache_write, other.cache_write),
            cache_write_hour: how(self.cache_write_hour, other.cache_write_hour),
            output: how(self.output, other.output),
        }
    }
}

/// The words in which a format says why a model stopped.
pub(super) struct Endings {
    pub(super) whole: &'static [&'static str],
    pub(super) cut_off: &'static [&'static str],
    /// The provider broke down.
    pub(super) failed: &'static [&'static str],
}

impl Reply {
    /// Whether this is recognisably a model's answer, to its end.
    pub fn is_answer(&self) -> bool {
        let Message { text, reasoning, calls, .. } = &self.message;
        let is_silent = text.is_empty() && reasoning.is_empty() && calls.is_empty();
        let says_something = self.ending.is_some() || !is_silent;
        self.error.is_none() && self.progress >= Progress::Answered && says_something
    }

    pub fn is_cut_off(&self) -> bool {
        self.ending == Some(Ending::CutOff)
    }

    /// Notes the `reason` for stopping that `event` gives, and says whether it gave one.
    pub(super) fn end(&mut self, reason: &Value, endings: &Endings, event: &Value) -> bool {
        let reason = text(reason);
        let is_in = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(reason));
        if reason.is_empty() {
            return false;
        } else if is_in(endings.failed) {
            self.fail(event);
        } else if is_in(endings.cut_off) {
            self.ending = Some(Ending::CutOff);
        } else if is_in(endings.whole) {
            self.ending.get_or_insert(Ending::Whole);
        } else {
            self.ending = Some(Ending::Other(reason.to_owned()));
        }
        true
    }

    pub(super) fn fail(&mut self, event: &Value) {
        self.error.get_or_insert_with(|| event.to_string());
    }

    pub(super) fn name_model(&mut self, name: &Value) {
        if self.model.is_none() && !text(name).is_empty() {
            self.model = Some(text(name).to_owned());
        }
    }

    /// Counts in a stream are running totals, and an event may leave some of them out.
    pub(super) fn count(&mut self, new: Tokens) {
        let latest = |old, new| if new > 0 { new } else { old };
        self.tokens = Some(self.tokens.unwrap_or_default().combine(new, latest));
    }

    /// Takes the `vectors` of a reply that holds embeddings, if they are some.
    pub(super) fn embed(&mut self, vectors: Vec<&Value>) -> Option<Progress> {
        let is_vector = |vector: &&Value| vector[0].is_number() || !text(vector).is_empty();
        if vectors.is_empty() || !vectors.iter().all(is_vector) {
            return None;
        }
        let number = |number: &Value| number.as_f64().unwrap_or(f64::NAN) as f32;
        self.vectors = vectors.iter().map(|it| list(it).iter().map(number).collect()).collect();
        self.ending = Some(Ending::Whole);
        Some(Progress::Closed)
    }

    /// Reads the start of a streamed block. If that is a call, its arguments follow under `index`.
    pub(super) fn start_block(&mut self, index: &Value, read: impl FnOnce(&mut Message)) {
        let place = self.message.calls.len();
        read(&mut self.message);
        if self.message.calls.len() > place {
            self.streamed_calls.push((count(index), place, String::new()));
        }
    }

    /// The latest call that was started under `index`, and its arguments so far.
    pub(super) fn streamed_call(&self, index: &Value) -> Option<(&ToolUse, &str)> {
        let (_, place, so_far) = self.streamed_calls.iter().rfind(|call| call.0 == count(index))?;
        Some((self.message.calls.get(*place)?, so_far))
    }

    /// Adds a piece of JSON text to the arguments of the call under `index`.
    pub(super) fn stream_arguments(&mut self, index: &Value, piece: &Value) {
        let call = self.streamed_calls.iter_mut().rfind(|call| call.0 == count(index));
        match (call, piece) {
            (_, Value::Null) => {}
            (Some((.., so_far)), Value::String(piece)) => so_far.push_str(piece),
            (Some((.., so_far)), whole) => *so_far = whole.to_string(),
            (None, _) => self.message.cannot_read(piece),
        }
    }

    pub(super) fn close_calls(&mut self) {
        for (_, place, arguments) in std::mem::take(&mut self.streamed_calls) {
            let Some(call) = self.message.calls.get_mut(place) else { continue };
            if !arguments.is_empty() || call.arguments.is_null() {
                call.arguments = decoded(&arguments);
            }
        }
    }
}
