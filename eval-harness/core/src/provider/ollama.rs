//! Ollama's own chat, generation and embeddings.

use serde_json::Value;

use super::json::{list, text};
use super::message::{Message, Role};
use super::openai_chat;
use super::reply::{Endings, Progress, Reply, Tokens};
use super::request::Request;

const ENDINGS: Endings = Endings { whole: &["stop"], cut_off: &["length"], failed: &[] };

pub(super) fn serves(path: &str, body: &Value) -> bool {
    // Many an application has an `api/chat` of its own.
    let has = |key| body["model"].is_string() && body.get(key).is_some();
    match path.rsplit_once("/api/") {
        Some((_, "chat")) => has("messages"),
        Some((_, "generate" | "embeddings")) => has("prompt"),
        Some((_, "embed")) => has("input"),
        _ => false,
    }
}

pub(super) fn request(body: &Value) -> Request {
    let mut request = Request::default();
    request.add_system(body, "/system");
    request.add_messages(body, "/messages", message);
    request.add_messages(body, "/prompt", |_| Message::new(Role::User));
    request.add_tools(body, "/tools", &["function"]);
    request
}

fn message(value: &Value) -> Message {
    let mut message = openai_chat::message(value, openai_chat::block);
    message.think(&value["thinking"]);
    message
}

pub(super) fn read(reply: &mut Reply, event: &Value) -> Option<Progress> {
    let speaks = event["message"].is_object() || event["response"].is_string();
    let progress = match event["done"].as_bool() {
        Some(is_done)
            if speaks || event["model"].is_string() || !text(&event["done_reason"]).is_empty() =>
        {
            reply.message.append(message(&event["message"]));
            reply.message.say(&event["response"]);
            reply.message.think(&event["thinking"]);
            reply.end(&event["done_reason"], &ENDINGS, event);
            if is_done { Progress::Answered } else { Progress::Begun }
        }
        _ if event["embedding"].is_array() => reply.embed(vec![&event["embedding"]])?,
        _ => reply.embed(list(&event["embeddings"]).iter().collect())?,
    };
    reply.name_model(&event["model"]);
    // The first is left out when all of the prompt was cached.
    let (input, output) = (&event["prompt_eval_count"], &event["eval_count"]);
    if input.is_number() || output.is_number() {
        reply.count(Tokens::plain(input, output));
    }
    Some(progress)
}
