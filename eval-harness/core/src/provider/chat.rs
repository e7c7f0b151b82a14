//! Telling a call that holds a conversation from any other, and reading it in whatever format.

use serde_json::Value;

use super::format::{Format, Route, is_free};
use super::json::first;
use super::message::Message;
use super::reply::Reply;
use super::transcript;

/// Words in the last part of a path at which a model does work that is no conversation.
const OTHER_WORK: [&str; 11] = [
    "embed",
    "rank",
    "speech",
    "transcription",
    "translation",
    "classif",
    "generations",
    "edits",
    "variations",
    "cachedcontents",
    "ocr",
];

/// With one of these, the provider has the earlier messages, and a request holds only the new ones.
const CONTINUATIONS: [&str; 4] =
    ["previous_response_id", "previous_interaction_id", "conversation", "conversation_id"];

/// A request for a model's next message.
#[derive(Debug)]
pub struct Chat {
    pub format: Option<Format>,
    pub messages: Vec<Message>,
    /// Whether it goes on from a reply that it does not repeat.
    pub continues: bool,
}

impl Chat {
    /// `None` for embeddings, speech and the like, and for a request that is not to a model.
    pub fn of(method: &str, url: &str, body: &Value) -> Option<Self> {
        let (route, path) = (Route::of(method, url, body), url.trim_end_matches('/'));
        let work = path.rsplit(['/', ':']).next().unwrap_or_default().to_ascii_lowercase();
        // A gateway may choose the model itself.
        let is_for_a_model = route.asks_a_model() || body["messages"][0]["role"].is_string();
        if !is_for_a_model || is_free(path) || OTHER_WORK.iter().any(|word| work.contains(word)) {
            return None;
        }
        let messages = match route.format {
            Some(format) => format.request(body).messages,
            None => transcript::messages(body).unwrap_or_default(),
        };
        let continues = !first(body, &CONTINUATIONS).is_null();
        Some(Self { format: route.format, messages, continues })
    }
}

impl Message {
    /// Makes results of the `<tool_response>` tags that start its text, which is how open models
    /// are given the results of the calls that they wrote.
    pub fn take_inline_results(&mut self) {
        while let Some(inside) = self.text.trim_start().strip_prefix("<tool_response>")
            && let Some((result, after)) = inside.split_once("</tool_response>")
        {
            let (result, after) = (result.trim().into(), after.trim().to_owned());
            self.add_result(&Value::Null, &Value::Null, &result, false);
            self.text = after;
        }
    }
}

impl Reply {
    /// The model's message, or `None` if it gave embeddings.
    pub fn into_message(self) -> Result<Option<Message>, String> {
        if !self.is_answer() {
            return Err("its reply is in no known format".into());
        }
        Ok(self.vectors.is_empty().then_some(self.message))
    }
}
