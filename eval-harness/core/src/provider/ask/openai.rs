//! Requests for OpenAI's APIs, and for the services that copy them.

use serde_json::json;

use super::question::{Effort, Question, Request};
use super::service::{Hosted, gpt_version};

pub(super) fn chat(model: &Hosted<'_>, question: &Question<'_>) -> Request {
    let (prefix, name) = (model.service.prefix, model.name);
    let body = json!({"model": name, "stream": false, "messages": question.messages()});
    let mut request = Request::new("chat/completions", body);
    let format = question.schema.map(|schema| match prefix {
        "cohere" => json!({"type": "json_object", "schema": schema}),
        _ => json!({
            "type": "json_schema",
            "json_schema": {"name": "verdict", "strict": true, "schema": schema},
        }),
    });
    request.set("response_format", format);
    request.set("temperature", question.temperature);
    let reasons = ["gpt-5", "gpt-6", "o1", "o3", "o4"].iter().any(|it| name.starts_with(it));
    let limit = if reasons { "max_completion_tokens" } else { "max_tokens" };
    request.set(limit, question.max_tokens);
    request.set(if prefix == "mistral" { "random_seed" } else { "seed" }, question.seed);

    match (prefix, question.effort) {
        ("deepseek", Some(Effort::Off)) => request.set("thinking.type", Some("disabled")),
        (_, effort) => request.set("reasoning_effort", effort.map(Effort::word)),
    }
    match (prefix, question.effort) {
        ("deepseek", Some(effort)) if effort != Effort::Off => {
            request.set("thinking.type", Some("enabled"));
        }
        ("omlx", Some(effort)) => {
            request.body["chat_template_kwargs"] = json!({
                "enable_thinking": true,
                "reasoning_effort": effort.word(),
                "preserve_thinking": false,
            });
        }
        // These models charge for writing to a cache, unless told to wait for a breakpoint.
        ("openai", _) if gpt_version(name) >= Some((5, 6)) => {
            request.set("prompt_cache_options.mode", Some("explicit"));
        }
        ("fireworks", _) => {
            let in_full =
                (!name.contains('/')).then(|| format!("accounts/fireworks/models/{name}"));
            request.set("model", in_full);
            // Its own default is too short for a model that reasons.
            let most = if name.contains("muse-glimmer-30b") { 68_000 } else { 512_000 };
            request.set("max_tokens", question.max_tokens.or(Some(most)));
        }
        _ => {}
    }
    request
}

/// This API has no seed, and refuses a request that has one.
pub(super) fn responses(name: &str, question: &Question<'_>) -> Request {
    let body = json!({
        "model": name,
        "store": false,
        "stream": false,
        "instructions": question.system,
        "input": [{"role": "user", "content": question.user}],
    });
    let mut request = Request::new("responses", body);
    let format = |schema| json!({"type": "json_schema", "name": "verdict", "strict": true, "schema": schema});
    request.set("text.format", question.schema.map(format));
    request.set("temperature", question.temperature);
    request.set("max_output_tokens", question.max_tokens);
    request.set("reasoning.effort", question.effort.map(Effort::word));
    request
}

pub(super) fn embed(model: &Hosted<'_>, texts: &[&str]) -> Request {
    let mut request = Request::new("embeddings", json!({"model": model.name, "input": texts}));
    request.set("encoding_format", (model.service.prefix == "cohere").then_some("float"));
    request
}
