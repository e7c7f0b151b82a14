//! Requests for Gemini's APIs.

use serde_json::json;

use super::question::{Effort, Question, Request};

pub(super) fn generate(name: &str, question: &Question<'_>) -> Request {
    let body = json!({
        "systemInstruction": {"parts": [{"text": question.system}]},
        "contents": [{"role": "user", "parts": [{"text": question.user}]}],
    });
    let mut request = Request::new(format!("models/{name}:generateContent"), body);
    request.set("generationConfig.responseMimeType", question.schema.map(|_| "application/json"));
    request.set("generationConfig.responseJsonSchema", question.schema.cloned());
    request.set("generationConfig.temperature", question.temperature);
    request.set("generationConfig.maxOutputTokens", question.max_tokens);
    request.set("generationConfig.seed", question.seed);
    // Not every model can stop thinking, so `none` leaves it to the model.
    let effort = question.effort.filter(|effort| *effort != Effort::Off);
    if name.contains("gemini-3") || name.contains("gemma-4") {
        let level = effort.map(|effort| level(effort).to_uppercase());
        request.set("generationConfig.thinkingConfig.thinkingLevel", level);
    } else {
        let budget = effort.and_then(|effort| effort.budget(1_000));
        request.set("generationConfig.thinkingConfig.thinkingBudget", budget);
    }
    request
}

pub(super) fn interact(name: &str, question: &Question<'_>) -> Request {
    let body = json!({
        "model": name,
        "store": true,
        "stream": false,
        "system_instruction": question.system,
        "input": [{"type": "user_input", "content": [{"type": "text", "text": question.user}]}],
    });
    let mut request = Request::new("interactions", body);
    let format =
        |schema| json!({"type": "text", "mime_type": "application/json", "schema": schema});
    request.set("response_format", question.schema.map(format));
    request.set("generation_config.temperature", question.temperature);
    request.set("generation_config.max_output_tokens", question.max_tokens);
    request.set("generation_config.seed", question.seed);
    request.set("generation_config.thinking_level", question.effort.map(level));
    request
}

pub(super) fn embed(name: &str, texts: &[&str]) -> Request {
    let model = format!("models/{name}");
    let one = |text| {
        let content = json!({"parts": [{"text": text}]});
        json!({"model": model, "content": content, "taskType": "SEMANTIC_SIMILARITY"})
    };
    let requests: Vec<_> = texts.iter().map(one).collect();
    Request::new(format!("{model}:batchEmbedContents"), json!({"requests": requests}))
}

fn level(effort: Effort) -> &'static str {
    effort.clamp(Effort::Minimal, Effort::High).word()
}
