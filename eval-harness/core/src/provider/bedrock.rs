//! Amazon Bedrock's Converse, and Titan's embeddings.

use serde_json::Value;

use super::json::{count, first, keys, list, text};
use super::message::{Message, Role};
use super::reply::{Endings, Progress, Reply, Tokens};
use super::request::Request;

const ENDINGS: Endings = Endings {
    whole: &["end_turn", "stop_sequence", "tool_use"],
    cut_off: &["max_tokens", "model_context_window_exceeded"],
    failed: &[],
};

pub(super) fn serves(path: &str, _body: &Value) -> bool {
    matches!(model_and_action(path), Some((_, "converse" | "converse-stream")))
}

/// As in `model/NAME/converse`. What is sent to `invoke` is in the model's own format.
pub(super) fn model(path: &str) -> Option<String> {
    let (model, action) = model_and_action(path)?;
    let is_paid = action.starts_with("converse") || action.starts_with("invoke");
    let escapes = [("%3A", ":"), ("%3a", ":"), ("%2F", "/"), ("%2f", "/")];
    is_paid
        .then(|| escapes.iter().fold(model.to_owned(), |name, (from, to)| name.replace(from, to)))
}

fn model_and_action(path: &str) -> Option<(&str, &str)> {
    path.split_once("/model/")?.1.rsplit_once('/')
}

pub(super) fn request(body: &Value) -> Request {
    let mut request = Request::default();
    request.add_system(body, "/system");
    request.add_messages(body, "/messages", |value| {
        Message::of(Role::named(text(&value["role"])), &value["content"], block)
    });
    request.add_tools(body, "/toolConfig/tools", &["toolSpec", "systemTool"]);
    request
}

pub(super) fn block(message: &mut Message, block: &Value) -> bool {
    // A block's one key is its type.
    let [kind] = keys(block).collect::<Vec<_>>()[..] else { return false };
    let (inner, id) = (&block[kind], &block[kind]["toolUseId"]);
    match kind {
        "text" => message.say(inner),
        "reasoningContent" => message.think(&inner["reasoningText"]["text"]),
        "citationsContent" => message.add_content(&inner["content"], self::block),
        "guardContent" => message.say(&inner["text"]["text"]),
        "toolUse" => message.add_named_call(id, inner, &["input"]),
        "toolResult" => {
            let unwrapped = |part: &Value| part.get("json").unwrap_or(part).clone();
            let result = list(&inner["content"]).iter().map(unwrapped).collect();
            message.add_result(id, &Value::Null, &result, inner["status"] == "error");
        }
        "image" | "document" | "video" | "audio" | "cachePoint" | "searchResult" => {}
        _ => return false,
    }
    true
}

/// An event of a stream is an object whose one key is its type, as AWS's SDKs give it.
pub(super) fn read(reply: &mut Reply, event: &Value) -> Option<Progress> {
    let inner = first(event, &["contentBlockStart", "contentBlockDelta"]);
    let (index, delta) = (&inner["contentBlockIndex"], &inner["delta"]);
    if event["output"]["message"].is_object() {
        reply.message.add_content(&event["output"]["message"]["content"], block);
        reply.end(&event["stopReason"], &ENDINGS, event);
        read_usage(reply, &event["usage"]);
        Some(Progress::Closed)
    } else if inner.is_object() || event["messageStart"].is_object() {
        reply.start_block(index, |message| message.add_content(&inner["start"], block));
        reply.message.say(&delta["text"]);
        reply.message.think(&delta["reasoningContent"]["text"]);
        reply.stream_arguments(index, &delta["toolUse"]["input"]);
        Some(Progress::Begun)
    } else if reply.end(&event["messageStop"]["stopReason"], &ENDINGS, event) {
        Some(Progress::Answered)
    } else if event["metadata"]["usage"]["inputTokens"].is_number() {
        read_usage(reply, &event["metadata"]["usage"]);
        Some(Progress::Begun)
    } else if event["inputTextTokenCount"].is_number() {
        let progress = reply.embed(vec![&event["embedding"]])?;
        reply.count(Tokens::plain(&event["inputTextTokenCount"], &Value::Null));
        Some(progress)
    } else {
        None
    }
}

fn read_usage(reply: &mut Reply, usage: &Value) {
    if !usage["inputTokens"].is_number() {
        return;
    }
    let for_an_hour = list(&usage["cacheDetails"]).iter().find(|detail| detail["ttl"] == "1h");
    let cache_write_hour = for_an_hour.map_or(0, |detail| count(&detail["inputTokens"]));
    reply.count(Tokens {
        cache_read: count(&usage["cacheReadInputTokens"]),
        cache_write: count(&usage["cacheWriteInputTokens"]).saturating_sub(cache_write_hour),
        cache_write_hour,
        ..Tokens::plain(&usage["inputTokens"], &usage["outputTokens"])
    });
}
