//! Anthropic's Messages, also as Vertex and Bedrock serve them.

use serde_json::Value;

use super::json::{count, list, text};
use super::message::{Message, Role};
use super::reply::{Endings, Progress, Reply, Tokens};
use super::request::Request;

const ENDINGS: Endings = Endings {
    whole: &["end_turn", "stop_sequence", "tool_use"],
    cut_off: &["max_tokens", "model_context_window_exceeded"],
    failed: &["error"],
};

pub(super) fn serves(path: &str, body: &Value) -> bool {
    let is_direct = path.ends_with("/messages") && body["model"].is_string();
    (is_direct || body["anthropic_version"].is_string()) && body["messages"].is_array()
}

pub(super) fn request(body: &Value) -> Request {
    let mut request = Request::default();
    request.add_system(body, "/system");
    request.add_messages(body, "/messages", |value| {
        Message::of(Role::named(text(&value["role"])), &value["content"], block)
    });
    request.add_tools(body, "/tools", &[]);
    request
}

pub(super) fn block(message: &mut Message, block: &Value) -> bool {
    match text(&block["type"]) {
        "text" => message.say(&block["text"]),
        "thinking" => message.think(&block["thinking"]),
        "tool_use" | "server_tool_use" | "mcp_tool_use" => {
            message.add_named_call(&block["id"], block, &["input"]);
        }
        kind if kind.ends_with("tool_result") => {
            let (id, result) = (&block["tool_use_id"], &block["content"]);
            let is_error = block["is_error"] == true || text(&result["type"]).ends_with("_error");
            message.add_result(id, &Value::Null, result, is_error);
        }
        "redacted_thinking" | "compaction" | "image" | "document" | "search_result"
        | "container_upload" => {}
        _ => return false,
    }
    true
}

pub(super) fn read(reply: &mut Reply, event: &Value) -> Option<Progress> {
    let (index, delta) = (&event["index"], &event["delta"]);
    match text(&event["type"]) {
        "message_start" => read_whole(reply, &event["message"]),
        "content_block_start" => {
            reply.start_block(index, |message| message.add_content(&event["content_block"], block));
        }
        "content_block_delta" => {
            reply.message.say(&delta["text"]);
            reply.message.think(&delta["thinking"]);
            reply.stream_arguments(index, &delta["partial_json"]);
        }
        "message_delta" => {
            reply.end(&delta["stop_reason"], &ENDINGS, event);
            read_usage(reply, &event["usage"]);
        }
        "message_stop" => return Some(Progress::Closed),
        _ if event["stop_reason"].is_string() || event["content"][0]["type"].is_string() => {
            read_whole(reply, event);
            return Some(Progress::Closed);
        }
        _ => return None,
    }
    Some(Progress::Begun)
}

fn read_whole(reply: &mut Reply, message: &Value) {
    reply.message.add_content(&message["content"], block);
    reply.end(&message["stop_reason"], &ENDINGS, message);
    reply.name_model(&message["model"]);
    read_usage(reply, &message["usage"]);
}

fn read_usage(reply: &mut Reply, usage: &Value) {
    let iterations = list(&usage["iterations"]);
    if iterations.is_empty() {
        if usage["input_tokens"].is_number() || usage["output_tokens"].is_number() {
            // The last event repeats the cache writes without saying how long they last.
            let known = reply.tokens.unwrap_or_default().cache_write_hour;
            reply.count(tokens(usage, known));
        }
        return;
    }
    // The counts at the top leave out the iterations that compact the context or ask an advisor.
    let mut own = Tokens::default();
    reply.consulted.clear();
    for iteration in iterations {
        let total = match (text(&iteration["type"]), iteration["model"].as_str()) {
            ("message" | "compaction", _) | (_, None) => &mut own,
            (_, Some(model)) => reply.consulted.entry(model.to_owned()).or_default(),
        };
        *total = total.combine(tokens(iteration, 0), u64::saturating_add);
    }
    reply.tokens = Some(own);
}

fn tokens(usage: &Value, known_for_an_hour: u64) -> Tokens {
    let for_an_hour = usage["cache_creation"]["ephemeral_1h_input_tokens"].as_u64();
    let cache_write_hour = for_an_hour.unwrap_or(known_for_an_hour);
    Tokens {
        cache_read: count(&usage["cache_read_input_tokens"]),
        cache_write: count(&usage["cache_creation_input_tokens"]).saturating_sub(cache_write_hour),
        cache_write_hour,
        ..Tokens::plain(&usage["input_tokens"], &usage["output_tokens"])
    }
}
