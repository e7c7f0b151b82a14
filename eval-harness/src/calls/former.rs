//! Requests that an earlier version sent in another form, and whose recordings still serve.

use serde_json::Value;

/// A judge's canonical request to Ollama as version 0.1 sent it: with no schema, and with no
/// reasoning effort for Ollama's cloud.
pub(crate) fn former_request(request: &Value) -> Option<Value> {
    let url = request["url"].as_str().filter(|url| url.ends_with("/api/chat"))?;
    let instructions = request.pointer("/body/messages/0/content")?.as_str()?;
    if !instructions.starts_with("You grade the output of an AI system by this rubric:") {
        return None;
    }
    let mut former = request.clone();
    let body = former["body"].as_object_mut()?;
    body.remove("format");
    if url.starts_with("https://ollama.com/") {
        body.remove("think");
    }
    Some(former)
}
