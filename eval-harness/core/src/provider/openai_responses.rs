//! OpenAI's Responses.

use serde_json::{Value, json};

use super::json::{first, list, text};
use super::message::{Message, Role};
use super::openai_usage;
use super::reply::{Endings, Progress, Reply};
use super::request::Request;

const ENDINGS: Endings = Endings {
    whole: &["completed"],
    cut_off: &["max_output_tokens", "max_tokens", "length"],
    failed: &["failed"],
};

pub(super) fn serves(path: &str, body: &Value) -> bool {
    // A stored prompt names its own model.
    let is_for_a_model = body["model"].is_string() || body["prompt"]["id"].is_string();
    path.ends_with("/responses") && is_for_a_model
}

pub(super) fn request(body: &Value) -> Request {
    let mut request = Request::default();
    request.add_system(body, "/instructions");
    request.add_messages(body, "/input", message);
    request.join_turns();
    request.add_tools(body, "/tools", &[]);
    request
}

fn message(item: &Value) -> Message {
    match item["role"].as_str() {
        Some(role) => Message::of(Role::named(role), &item["content"], block),
        None if text(&item["type"]).ends_with("_output") => Message::of(Role::Tool, item, block),
        None => Message::of(Role::Assistant, item, block),
    }
}

/// Reads an item, or a part of the content of one.
pub(super) fn block(message: &mut Message, item: &Value) -> bool {
    let id = first(item, &["call_id", "id"]);
    match text(&item["type"]) {
        "message" => message.add_content(&item["content"], block),
        "input_text" | "output_text" | "text" => message.say(&item["text"]),
        "refusal" => message.say(&item["refusal"]),
        "reasoning" if list(&item["content"]).is_empty() => message.think(&item["summary"]),
        "reasoning" => message.think(&item["content"]),
        "function_call" => message.add_named_call(id, item, &["arguments"]),
        "custom_tool_call" => message.add_named_call(id, item, &["input"]),
        "input_image" | "input_file" | "input_audio" | "item_reference" | "compaction" => {}
        // An approved call follows as an `mcp_call`.
        "mcp_list_tools" | "mcp_approval_request" | "mcp_approval_response" => {}
        kind if kind.ends_with("_call_output") || kind == "tool_search_output" => {
            message.add_result(id, &Value::Null, &item["output"], item["status"] == "failed");
        }
        kind => match kind.strip_suffix("_call") {
            Some(tool) => hosted_call(message, id, tool, item),
            None => return false,
        },
    }
    true
}

/// Most hosted tools have no name: a web search is a `web_search_call`.
fn hosted_call(message: &mut Message, id: &Value, tool: &str, item: &Value) {
    let name = item["name"].as_str().unwrap_or(tool);
    let bare = ["queries", "code", "actions"].into_iter().find(|key| !item[*key].is_null());
    let arguments = match (first(item, &["arguments", "action", "operation", "input"]), bare) {
        (Value::Null, Some(key)) => &json!({ key: item[key] }),
        (Value::Null, None) if item["name"].is_string() => {
            return message.add_named_call(id, item, &["arguments", "args"]);
        }
        (arguments, _) => arguments,
    };
    message.add_call(id, name, arguments);
    let result = first(item, &["error", "output", "outputs", "results"]);
    if !result.is_null() {
        message.add_result(id, &name.into(), result, !item["error"].is_null());
    }
}

pub(super) fn read(reply: &mut Reply, event: &Value) -> Option<Progress> {
    let Some(kind) = text(&event["type"]).strip_prefix("response.") else {
        let is_response = event["object"] == "response" || event["output"][0]["type"].is_string();
        return is_response.then(|| read_whole(reply, event, &event["status"]));
    };
    match kind {
        "completed" | "incomplete" | "failed" => {
            return Some(read_whole(reply, &event["response"], &kind.into()));
        }
        "output_text.delta" | "refusal.delta" => reply.message.say(&event["delta"]),
        "output_item.done" => {
            let item = message(&event["item"]);
            // Its words have come in pieces, unless the server sends none.
            let has_come = reply.message.text.ends_with(&item.text);
            let text = if has_come { String::new() } else { item.text };
            reply.message.append(Message { text, ..item });
        }
        _ => {}
    }
    Some(Progress::Begun)
}

fn read_whole(reply: &mut Reply, response: &Value, status: &Value) -> Progress {
    // The last event of a stream repeats all items, except on some servers.
    if !list(&response["output"]).is_empty() {
        reply.message = Message::of(Role::Assistant, &response["output"], block);
    }
    if !reply.end(&response["incomplete_details"]["reason"], &ENDINGS, response) {
        reply.end(
            status,
            &ENDINGS,
            &json!({ "type": "response.failed", "error": response["error"] }),
        );
    }
    if matches!(text(status), "queued" | "in_progress") {
        reply.message.unread = Some("the model answers in the background".into());
    }
    reply.name_model(&response["model"]);
    openai_usage::read(reply, &response["usage"]);
    Progress::Closed
}
