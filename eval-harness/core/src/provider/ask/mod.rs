//! The requests that the harness makes itself: a judge's one question, and embeddings.
//!
//! A recording is found by its request, so a change to any of these makes users' recordings miss.

mod anthropic;
mod gemini;
mod ollama;
mod openai;
mod question;
mod service;

pub use question::{Effort, Question, Request};
use service::Api;
pub use service::Hosted;

impl Hosted<'_> {
    pub fn chat(&self, question: &Question<'_>) -> Request {
        match self.service.api {
            Api::Chat => openai::chat(self, question),
            Api::Responses => openai::responses(self.name, question),
            Api::Anthropic => anthropic::messages(self.name, question),
            Api::Gemini => gemini::generate(self.name, question),
            Api::Interactions => gemini::interact(self.name, question),
            Api::Ollama => ollama::chat(self.name, question),
        }
    }

    pub fn embed(&self, texts: &[&str]) -> Result<Request, String> {
        match self.service.api {
            Api::Chat | Api::Responses => Ok(openai::embed(self, texts)),
            Api::Gemini | Api::Interactions => Ok(gemini::embed(self.name, texts)),
            Api::Ollama => Ok(ollama::embed(self.name, texts)),
            Api::Anthropic => Err(format!("`{}::` has no embeddings", self.service.prefix)),
        }
    }

    /// The headers of every request. Without a `key`, a stand-in goes to a service that has keys,
    /// since some local servers want one and take any.
    pub fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let mut headers = vec![("content-type", "application/json".to_owned())];
        let key = key.or(self.service.key_variable.map(|_| "no-key-is-set"));
        headers.extend(key.map(|key| match self.service.api {
            Api::Anthropic => ("x-api-key", key.to_owned()),
            Api::Gemini | Api::Interactions => ("x-goog-api-key", key.to_owned()),
            Api::Chat | Api::Responses | Api::Ollama => ("authorization", format!("Bearer {key}")),
        }));
        let version = match (self.service.api, self.service.prefix) {
            (Api::Anthropic, _) => Some(("anthropic-version", "2023-06-01")),
            (Api::Interactions, _) => Some(("api-revision", "2026-05-20")),
            (_, "github_copilot") => Some(("accept", "application/vnd.github+json")),
            _ => None,
        };
        headers.extend(version.map(|(name, value)| (name, value.to_owned())));
        headers
    }
}
