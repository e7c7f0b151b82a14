//! Cohere's chat, in its versions 2 and 1, and its embeddings.

use serde_json::Value;

use super::json::{first, keys, list, text};
use super::message::{Message, Role};
use super::openai_chat;
use super::reply::{Endings, Progress, Reply, Tokens};
use super::request::Request;

const ENDINGS: Endings = Endings {
    whole: &["COMPLETE", "STOP_SEQUENCE", "TOOL_CALL"],
    cut_off: &["MAX_TOKENS", "ERROR_LIMIT"],
    failed: &["ERROR", "TIMEOUT"],
};

pub(super) fn serves(path: &str, body: &Value) -> bool {
    let has = |key| body["model"].is_string() && body.get(key).is_some();
    let is_embed = path.ends_with("/v1/embed") || path.ends_with("/v2/embed");
    (path.ends_with("/v2/chat") && has("messages"))
        || (path.ends_with("/v1/chat") && has("message"))
        || (is_embed && has("input_type"))
}

pub(super) fn request(body: &Value) -> Request {
    let mut request = Request::default();
    request.add_system(body, "/preamble");
    request.add_messages(body, "/chat_history", |turn| old_message(turn, &turn["message"]));
    request.add_messages(body, "/message", |_| Message::new(Role::User));
    request.add_messages(body, "/tool_results", |result| {
        let mut message = Message::new(Role::Tool);
        message.add_result(&Value::Null, &result["call"]["name"], &result["outputs"], false);
        message
    });
    request.add_messages(body, "/messages", message);
    request.add_tools(body, "/tools", &["function"]);
    request
}

fn message(value: &Value) -> Message {
    let mut message = openai_chat::message(value, openai_chat::block);
    message.think(&value["tool_plan"]);
    message
}

/// A message of version 1.
fn old_message(value: &Value, said: &Value) -> Message {
    let mut message = Message::new(Role::named(text(&value["role"])));
    message.say(said);
    for call in list(&value["tool_calls"]) {
        message.add_named_call(&Value::Null, call, &["parameters"]);
    }
    message
}

pub(super) fn read(reply: &mut Reply, event: &Value) -> Option<Progress> {
    let (delta, said) = (&event["delta"], &event["delta"]["message"]);
    match text(first(event, &["type", "event_type"])) {
        "message-start" | "stream-start" => {}
        "content-start" | "content-delta" | "tool-plan-delta" => {
            reply.message.say(&said["content"]["text"]);
            reply.message.think(&said["content"]["thinking"]);
            reply.message.think(&said["tool_plan"]);
        }
        "tool-call-start" | "tool-call-delta" => {
            let call = &said["tool_calls"];
            openai_chat::stream_call(reply, &event["index"], &call["id"], &call["function"]);
        }
        "message-end" => return Some(read_end(reply, delta)),
        // Version 1 ends a stream with all of the reply.
        "stream-end" => {
            reply.message = old_message(&event["response"], &event["response"]["text"]);
            read_end(reply, &event["response"]);
            return Some(read_end(reply, event));
        }
        _ => return read_whole(reply, event),
    }
    Some(Progress::Begun)
}

fn read_whole(reply: &mut Reply, body: &Value) -> Option<Progress> {
    let has_ended = body["finish_reason"].is_string();
    if has_ended && body["message"].is_object() {
        reply.message = message(&body["message"]);
    } else if body["text"].is_string() && body["generation_id"].is_string() {
        reply.message = old_message(body, &body["text"]);
    } else if body["meta"].is_object() || body["embeddings"].is_object() {
        // Version 2 gives a list for each type of number that was asked for.
        let by_type = &body["embeddings"];
        let kind = keys(by_type).min_by_key(|kind| *kind != "float");
        reply.embed(list(kind.map_or(by_type, |kind| &by_type[kind])).iter().collect())?;
    } else {
        return None;
    }
    Some(read_end(reply, body))
}

fn read_end(reply: &mut Reply, end: &Value) -> Progress {
    reply.end(&end["finish_reason"], &ENDINGS, end);
    // `tokens` includes Cohere's own preamble, which it does not charge for.
    let units = first(first(end, &["usage", "meta"]), &["billed_units", "tokens"]);
    if units["input_tokens"].is_number() {
        reply.count(Tokens::plain(&units["input_tokens"], &units["output_tokens"]));
    }
    Progress::Closed
}
