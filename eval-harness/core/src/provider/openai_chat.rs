//! OpenAI's chat completions, plain completions and embeddings, which Azure and most others speak.

use serde_json::Value;

use super::json::{count, first, list, one_or_more, text};
use super::message::{Message, ReadBlock, Role, ToolUse};
use super::openai_usage;
use super::reply::{Ending, Endings, Progress, Reply};
use super::request::Request;
use crate::sort::sort_by_key;

const ENDINGS: Endings = Endings {
    whole: &[
        "stop",
        "tool_calls",
        "function_call",
        // Together, Hugging Face, and gateways that pass on another format's word.
        "eos",
        "eos_token",
        "stop_sequence",
        "end_turn",
        "tool_use",
    ],
    cut_off: &[
        "length",
        "model_length",
        "max_tokens",
        "max_output_tokens",
        "model_context_window_exceeded",
    ],
    failed: &["error", "abort", "network_error", "insufficient_system_resource"],
};

pub(super) fn serves(path: &str, body: &Value) -> bool {
    let is_for_a_model = body["model"].is_string() || deployment(path).is_some();
    let has = |key| is_for_a_model && body.get(key).is_some();
    path.ends_with("/chat/completions")
        || (path.ends_with("/completions") && has("prompt"))
        || (path.ends_with("/embeddings") && has("input"))
}

/// On Azure the deployment in the path is the model, whatever the body says.
pub(super) fn deployment(path: &str) -> Option<&str> {
    Some(path.split_once("/openai/deployments/")?.1.split_once('/')?.0)
}

pub(super) fn request(body: &Value) -> Request {
    let mut request = Request::default();
    request.add_messages(body, "/messages", |value| message(value, block));
    request.add_messages(body, "/prompt", |_| Message::new(Role::User));
    request.add_tools(body, "/tools", &["function", "custom"]);
    request.add_tools(body, "/functions", &[]);
    request
}

/// Other formats have messages of this shape, with blocks of their own that `read` knows.
pub(super) fn message(value: &Value, read: ReadBlock) -> Message {
    let mut message = Message::new(Role::named(text(&value["role"])));
    if message.role == Role::Tool {
        let name = first(value, &["name", "tool_name"]);
        message.add_result(&value["tool_call_id"], name, &value["content"], false);
        return message;
    }
    add_words(&mut message, value, read);
    for call in one_or_more(&value["tool_calls"]) {
        if !tool_call(&mut message, call) && !read(&mut message, call) {
            message.cannot_read(call);
        }
    }
    if !value["function_call"].is_null() {
        message.add_named_call(&Value::Null, &value["function_call"], &["arguments"]);
    }
    message.check_other_keys(value, &["content"]);
    message
}

fn add_words(message: &mut Message, value: &Value, read: ReadBlock) {
    message.think(first(value, &["reasoning_content", "reasoning"]));
    message.add_content(&value["content"], read);
    message.say(&value["refusal"]);
    message.say(&value["audio"]["transcript"]);
}

pub(super) fn tool_call(message: &mut Message, call: &Value) -> bool {
    let inner = first(call, &["function", "custom"]);
    if inner.is_object() {
        message.add_named_call(&call["id"], inner, &["arguments", "input", "parameters"]);
    }
    inner.is_object()
}

pub(super) fn block(message: &mut Message, block: &Value) -> bool {
    match text(&block["type"]) {
        "text" => message.say(&block["text"]),
        "refusal" => message.say(&block["refusal"]),
        // Mistral's and Cohere's.
        "thinking" => message.think(&block["thinking"]),
        "image_url" | "input_audio" | "file" | "video_url" | "document_url" | "reference" => {}
        _ => return false,
    }
    true
}

pub(super) fn read(reply: &mut Reply, event: &Value) -> Option<Progress> {
    let progress = match event["choices"].as_array() {
        Some(choices) => {
            let each = choices.iter().filter(|choice| choice.is_object());
            each.map(|choice| read_choice(reply, choice)).max().unwrap_or_default()
        }
        None => read_embeddings(reply, event)?,
    };
    reply.name_model(&event["model"]);
    openai_usage::read(reply, &event["usage"]);
    openai_usage::read(reply, &event["x_groq"]["usage"]);
    Some(progress)
}

fn read_choice(reply: &mut Reply, choice: &Value) -> Progress {
    let is_whole = choice["message"].is_object() && !choice["delta"].is_object();
    let mut said = Message::default();
    if is_whole {
        said = message(&choice["message"], block);
    } else {
        add_words(&mut said, &choice["delta"], block);
        said.say(&choice["text"]);
        stream_calls(reply, &choice["delta"]);
    }
    // Of several choices the first is the answer, but no call is overlooked.
    if count(&choice["index"]) > 0 {
        said = Message { calls: said.calls, unread: said.unread, ..Message::default() };
    }
    reply.message.append(said);
    if choice["error"].is_object() {
        reply.fail(&choice["error"]);
    }
    let has_ended = reply.end(&choice["finish_reason"], &ENDINGS, choice);
    // OpenRouter says `tool_calls` of a reply that was cut off within one.
    if ENDINGS.cut_off.contains(&&*text(&choice["native_finish_reason"]).to_ascii_lowercase()) {
        reply.ending = Some(Ending::CutOff);
    }
    if has_ended || is_whole { Progress::Answered } else { Progress::Begun }
}

fn stream_calls(reply: &mut Reply, delta: &Value) {
    for call in list(&delta["tool_calls"]) {
        stream_call(reply, &call["index"], &call["id"], first(call, &["function", "custom"]));
    }
    if delta["function_call"].is_object() {
        stream_call(reply, &Value::Null, &Value::Null, &delta["function_call"]);
    }
}

pub(super) fn stream_call(reply: &mut Reply, index: &Value, id: &Value, function: &Value) {
    let name = text(&function["name"]);
    // Some servers repeat the name in each piece, and some give all calls one index.
    let goes_on = |(open, so_far): (&ToolUse, &str)| match text(id) {
        "" => {
            open.name == name
                && !(so_far.ends_with('}') && text(&function["arguments"]).starts_with('{'))
        }
        id => open.id == id && open.name == name,
    };
    if !name.is_empty() && !reply.streamed_call(index).is_some_and(goes_on) {
        reply.start_block(index, |message| message.add_call(id, name, &Value::Null));
    }
    reply.stream_arguments(index, first(function, &["arguments", "input"]));
}

fn read_embeddings(reply: &mut Reply, event: &Value) -> Option<Progress> {
    let mut items: Vec<_> = list(&event["data"]).iter().collect();
    sort_by_key(&mut items, |item| count(&item["index"]));
    reply.embed(items.into_iter().map(|item| &item["embedding"]).collect())
}
