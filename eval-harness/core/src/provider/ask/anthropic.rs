//! Requests for Anthropic's Messages API.

use serde_json::json;

use super::question::{Effort, Question, Request};

/// This API has no seed, and requires `max_tokens`.
pub(super) fn messages(name: &str, question: &Question<'_>) -> Request {
    let body = json!({
        "model": name,
        "stream": false,
        "system": question.system,
        "messages": [{"role": "user", "content": question.user}],
        "max_tokens": question.max_tokens.unwrap_or_else(|| most_tokens(name)),
    });
    let mut request = Request::new("messages", body);
    let format = |schema| json!({"type": "json_schema", "schema": schema});
    request.set("output_config.format", question.schema.map(format));
    request.set("temperature", question.temperature);
    if let Some(effort) = question.effort {
        set_effort(&mut request, name, effort);
    }
    request
}

/// Newer models take an effort, and older ones a number of tokens to think with.
fn set_effort(request: &mut Request, name: &str, effort: Effort) {
    let (opus, sonnet) = (version(name, "opus"), version(name, "sonnet"));
    let thinks_unasked = opus.max(sonnet).max(version(name, "haiku")) >= Some((5, 0));
    let has_every_effort = thinks_unasked || always_thinks(name) || opus >= Some((4, 7));
    let is_adaptive = has_every_effort || opus.max(sonnet) >= Some((4, 6));
    if effort == Effort::Off {
        request.set("thinking.type", thinks_unasked.then_some("disabled"));
    } else if is_adaptive || opus >= Some((4, 5)) {
        let offered = match effort {
            Effort::Minimal => Effort::Low,
            Effort::ExtraHigh if !has_every_effort => Effort::High,
            Effort::Max if !is_adaptive => Effort::High,
            effort => effort,
        };
        request.set("output_config.effort", Some(offered.word()));
        request.set("thinking.type", is_adaptive.then_some("adaptive"));
    } else {
        request.set("thinking.type", Some("enabled"));
        request.set("thinking.budget_tokens", effort.budget(1_024));
    }
}

/// The longest reply that the model can give.
fn most_tokens(name: &str) -> u32 {
    let has = |part| name.contains(part);
    // A gateway's name for a model gets the cautious figure.
    let own = |family| version(name, family).filter(|_| name.starts_with("claude-"));
    if always_thinks(name) || own("opus") >= Some((4, 8)) || own("haiku") >= Some((5, 0)) {
        128_000
    } else if own("opus") >= Some((4, 5)) || has("claude-opus-4-5") {
        64_000
    } else if has("claude-opus-4") {
        32_000
    } else if has("claude-3-5") {
        8_192
    } else if has("3-opus") || has("3-haiku") {
        4_096
    } else {
        64_000
    }
}

fn always_thinks(name: &str) -> bool {
    name.contains("fable") || name.contains("mythos")
}

/// `(4, 5)` for `claude-opus-4-5-20251101`, if it is of `family`.
fn version(name: &str, family: &str) -> Option<(u32, u32)> {
    let (_, rest) = name.split_once(&format!("claude-{family}-"))?;
    let is_no_date = |part: &&str| part.len() <= 2;
    let mut numbers = rest.split('-').take_while(is_no_date).map_while(|part| part.parse().ok());
    Some((numbers.next()?, numbers.next().unwrap_or(0)))
}
