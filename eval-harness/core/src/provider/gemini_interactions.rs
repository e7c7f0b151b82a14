//! Gemini's Interactions.

use serde_json::Value;

use super::json::{count, first, text};
use super::message::{Message, Role};
use super::reply::{Endings, Progress, Reply, Tokens};
use super::request::Request;

const ENDINGS: Endings = Endings {
    whole: &["completed", "requires_action"],
    cut_off: &["incomplete"],
    failed: &["failed"],
};

pub(super) fn serves(path: &str, body: &Value) -> bool {
    path.ends_with("/interactions") && model(body).is_some() && body.get("input").is_some()
}

pub(super) fn model(body: &Value) -> Option<&str> {
    first(body, &["model", "agent"]).as_str()
}

pub(super) fn request(body: &Value) -> Request {
    let mut request = Request::default();
    request.add_system(body, "/system_instruction");
    request.add_messages(body, "/input", message);
    request.join_turns();
    request.add_tools(body, "/tools", &[]);
    request
}

fn message(step: &Value) -> Message {
    match (step["role"].as_str(), text(&step["type"])) {
        (Some(role), _) => Message::of(Role::named(role), &step["content"], block),
        (None, "user_input") => Message::of(Role::User, &step["content"], block),
        (None, "text" | "image" | "audio" | "video" | "document" | "function_result") => {
            Message::of(Role::User, step, block)
        }
        _ => Message::of(Role::Assistant, step, block),
    }
}

/// Reads a step, or a part of the content of one.
pub(super) fn block(message: &mut Message, step: &Value) -> bool {
    match text(&step["type"]) {
        "model_output" => message.add_content(&step["content"], block),
        "text" => message.say(&step["text"]),
        "thought" => message.think(&step["summary"]),
        "function_call" => message.add_named_call(&step["id"], step, &["arguments"]),
        "user_input" | "image" | "audio" | "video" | "document" => {}
        kind if kind.ends_with("_result") => {
            let is_error = step["is_error"] == true;
            message.add_result(&step["call_id"], &step["name"], &step["result"], is_error);
        }
        kind => match kind.strip_suffix("_call") {
            Some(tool) => {
                let name = step["name"].as_str().unwrap_or(tool);
                message.add_call(&step["id"], name, &step["arguments"]);
            }
            None => return false,
        },
    }
    true
}

pub(super) fn read(reply: &mut Reply, event: &Value) -> Option<Progress> {
    let (index, delta) = (&event["index"], &event["delta"]);
    match text(&event["event_type"]) {
        "interaction.created" => reply.name_model(&event["interaction"]["model"]),
        "step.start" => reply.start_block(index, |it| it.add_content(&event["step"], block)),
        "step.delta" => match text(&delta["type"]) {
            "text" => reply.message.say(&delta["text"]),
            "thought_summary" => reply.message.think(&delta["content"]["text"]),
            kind if kind.ends_with("_result") => {
                // It fills in the result that its step began.
                let id = reply.message.results.pop().unwrap_or_default().id.into();
                let is_error = delta["is_error"] == true;
                reply.message.add_result(&id, &delta["name"], &delta["result"], is_error);
            }
            _ => reply.stream_arguments(index, &delta["arguments"]),
        },
        "interaction.completed" => return Some(read_end(reply, &event["interaction"])),
        "" if event["object"] == "interaction" || event["usage"]["total_input_tokens"].is_u64() => {
            reply.message.add_content(first(event, &["steps", "outputs"]), block);
            return Some(read_end(reply, event));
        }
        _ => return None,
    }
    Some(Progress::Begun)
}

fn read_end(reply: &mut Reply, interaction: &Value) -> Progress {
    let (status, usage) = (&interaction["status"], &interaction["usage"]);
    reply.end(status, &ENDINGS, interaction);
    if status == "in_progress" {
        reply.message.unread = Some("the model answers in the background".into());
    }
    reply.name_model(&interaction["model"]);
    if usage["total_input_tokens"].is_number() {
        let of = |key: &str| count(&usage[key]);
        let cache_read = of("total_cached_tokens");
        let fresh = of("total_input_tokens").saturating_sub(cache_read);
        reply.count(Tokens {
            input: fresh.saturating_add(of("total_tool_use_tokens")),
            cache_read,
            output: of("total_output_tokens").saturating_add(of("total_thought_tokens")),
            ..Tokens::default()
        });
    }
    Progress::Closed
}
