//! Which format a request is in, and which model it is for.

use serde_json::Value;

use super::reply::{Progress, Reply};
use super::request::Request;
use super::{
    anthropic, bedrock, cohere, gemini, gemini_interactions, ollama, openai_chat, openai_responses,
};

/// The ends of paths at which a model is named and does no paid work, without their punctuation.
const FREE: [&str; 6] =
    ["counttokens", "inputtokens", "tokenize", "moderations", "apishow", "apipull"];

/// A way of speaking to a model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// With OpenAI's plain completions and embeddings.
    OpenAiChat,
    OpenAiResponses,
    Anthropic,
    Gemini,
    GeminiInteractions,
    Bedrock,
    Ollama,
    Cohere,
}

/// What is known of a request before its reply comes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Route {
    /// Set if this is a model's route, on which nothing but a model's answer is one.
    pub format: Option<Format>,
    /// The model that is asked to do paid work, by the name that users give a price for. Routes in
    /// no known format may have one too, as for speech or images.
    pub model: Option<String>,
}

pub(super) fn is_free(path: &str) -> bool {
    let letters = path.replace(|it: char| !it.is_alphanumeric(), "").to_ascii_lowercase();
    FREE.iter().any(|end| letters.ends_with(end))
}

impl Route {
    /// `url` has no query, and may be only a path. `body` is null if it is not JSON.
    pub fn of(method: &str, url: &str, body: &Value) -> Self {
        let path = url.trim_end_matches('/');
        if is_free(path) {
            return Self::default();
        }
        let serves = |format: &Format| method == "POST" && format.serves(path, body);
        let format = Format::ALL.into_iter().find(serves);
        let named = match format {
            Some(Format::GeminiInteractions) => gemini_interactions::model(body),
            _ => body["model"].as_str(),
        };
        let in_path = openai_chat::deployment(path).or_else(|| gemini::model(path));
        let model = bedrock::model(path).or_else(|| in_path.or(named).map(str::to_owned));
        Self { format, model }
    }

    /// Whether a model is asked, in a known format or not.
    pub fn asks_a_model(&self) -> bool {
        self.format.is_some() || self.model.is_some()
    }
}

impl Format {
    /// Those whose replies are the easiest to mistake for another's come last.
    pub(super) const ALL: [Self; 8] = [
        Self::OpenAiChat,
        Self::OpenAiResponses,
        Self::GeminiInteractions,
        Self::Gemini,
        Self::Bedrock,
        Self::Anthropic,
        Self::Cohere,
        Self::Ollama,
    ];

    fn serves(self, path: &str, body: &Value) -> bool {
        match self {
            Self::OpenAiChat => openai_chat::serves(path, body),
            Self::OpenAiResponses => openai_responses::serves(path, body),
            Self::Anthropic => anthropic::serves(path, body),
            Self::Gemini => gemini::serves(path, body),
            Self::GeminiInteractions => gemini_interactions::serves(path, body),
            Self::Bedrock => bedrock::serves(path, body),
            Self::Ollama => ollama::serves(path, body),
            Self::Cohere => cohere::serves(path, body),
        }
    }

    /// Reads the body of a request.
    pub fn request(self, body: &Value) -> Request {
        match self {
            Self::OpenAiChat => openai_chat::request(body),
            Self::OpenAiResponses => openai_responses::request(body),
            Self::Anthropic => anthropic::request(body),
            Self::Gemini => gemini::request(body),
            Self::GeminiInteractions => gemini_interactions::request(body),
            Self::Bedrock => bedrock::request(body),
            Self::Ollama => ollama::request(body),
            Self::Cohere => cohere::request(body),
        }
    }

    /// Adds a whole body, or one event of a stream, to `reply`. `None` if it is not of this format.
    pub(super) fn read(self, reply: &mut Reply, event: &Value) -> Option<Progress> {
        match self {
            Self::OpenAiChat => openai_chat::read(reply, event),
            Self::OpenAiResponses => openai_responses::read(reply, event),
            Self::Anthropic => anthropic::read(reply, event),
            Self::Gemini => gemini::read(reply, event),
            Self::GeminiInteractions => gemini_interactions::read(reply, event),
            Self::Bedrock => bedrock::read(reply, event),
            Self::Ollama => ollama::read(reply, event),
            Self::Cohere => cohere::read(reply, event),
        }
    }
}
