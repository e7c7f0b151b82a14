//! Requests for Ollama's own API.

use serde_json::{Value, json};

use super::question::{Effort, Question, Request};

pub(super) fn chat(name: &str, question: &Question<'_>) -> Request {
    let body = json!({"model": name, "stream": false, "messages": question.messages()});
    let mut request = Request::new("api/chat", body);
    request.set("format", question.schema.cloned());
    request.set("options.temperature", question.temperature);
    request.set("options.num_predict", question.max_tokens);
    request.set("options.seed", question.seed);
    request.set("think", question.effort.map(think));
    request
}

pub(super) fn embed(name: &str, texts: &[&str]) -> Request {
    Request::new("api/embed", json!({"model": name, "input": texts}))
}

fn think(effort: Effort) -> Value {
    match effort {
        Effort::Off => false.into(),
        Effort::Minimal => Effort::Low.word().into(),
        Effort::ExtraHigh => Effort::Max.word().into(),
        effort => effort.word().into(),
    }
}
