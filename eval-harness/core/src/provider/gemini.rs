//! Gemini's `generateContent` and embeddings, on its own API and on Vertex.
//!
//! Google takes each key in snake case too, which is also how its Python SDK saves them.

use serde_json::Value;

use super::json::{count, first, keys, list, one_or_more, text};
use super::message::{Message, Role};
use super::reply::{Endings, Progress, Reply, Tokens};
use super::request::{Placed, Request, items_at};

const ENDINGS: Endings = Endings { whole: &["STOP"], cut_off: &["MAX_TOKENS"], failed: &[] };

const METHODS: [&str; 4] =
    ["generateContent", "streamGenerateContent", "embedContent", "batchEmbedContents"];

pub(super) fn serves(path: &str, _body: &Value) -> bool {
    path.rsplit_once(':').is_some_and(|(_, method)| METHODS.contains(&method))
}

/// As in `models/NAME:generateContent`.
pub(super) fn model(path: &str) -> Option<&str> {
    let folders = ["/models/", "/tunedModels/", "/endpoints/"];
    let (_, rest) = folders.into_iter().find_map(|folder| path.rsplit_once(folder))?;
    Some(rest.rsplit_once(':')?.0)
}

pub(super) fn request(body: &Value) -> Request {
    let mut request = Request::default();
    request.add_system(body, "/systemInstruction/parts");
    request.add_system(body, "/system_instruction/parts");
    request.add_messages(body, "/contents", |content| {
        let role = content["role"].as_str().map_or(Role::User, Role::named);
        Message::of(role, &content["parts"], block)
    });
    for (pointer, tool) in items_at(body, "/tools") {
        for key in keys(tool) {
            let pointer = format!("{pointer}/{key}");
            match key {
                "functionDeclarations" | "function_declarations" => {
                    request.add_tools(body, &pointer, &[]);
                }
                hosted => request.tools.push(Placed { text: hosted.to_owned(), pointer }),
            }
        }
    }
    request
}

pub(super) fn block(message: &mut Message, part: &Value) -> bool {
    // A part has no type, so it is known only if all its keys are.
    let mut read = Message::default();
    for key in keys(part) {
        let (value, id) = (&part[key], &part[key]["id"]);
        match &*key.replace('_', "").to_ascii_lowercase() {
            "text" if part["thought"] == true => read.think(value),
            "text" => read.say(value),
            "functioncall" => read.add_named_call(id, value, &["args"]),
            "functionresponse" => {
                let result = &value["response"];
                read.add_result(id, &value["name"], result, !result["error"].is_null());
            }
            "executablecode" => read.add_call(id, "code_execution", value),
            "codeexecutionresult" => {
                let is_error = value["outcome"] != "OUTCOME_OK";
                read.add_result(id, &"code_execution".into(), &value["output"], is_error);
            }
            "thought" | "thoughtsignature" | "inlinedata" | "filedata" | "videometadata"
            | "mediaresolution" | "partmetadata" => {}
            _ => return false,
        }
    }
    message.append(read);
    part.is_object()
}

pub(super) fn read(reply: &mut Reply, event: &Value) -> Option<Progress> {
    let (candidates, usage) = (list(&event["candidates"]), &event["usageMetadata"]);
    let embeddings = one_or_more(first(event, &["embeddings", "embedding"]));
    let progress = if reply.end(&event["promptFeedback"]["blockReason"], &ENDINGS, event) {
        Progress::Answered
    } else if !embeddings.is_empty() {
        reply.embed(embeddings.iter().map(|embedding| &embedding["values"]).collect())?
    } else if !candidates.is_empty() || usage.is_object() {
        let each = candidates.iter().map(|candidate| read_candidate(reply, candidate));
        each.max().unwrap_or(Progress::Begun)
    } else {
        return None;
    };
    reply.name_model(&event["modelVersion"]);
    if usage["promptTokenCount"].is_number() {
        let of = |key: &str| count(&usage[key]);
        let cache_read = of("cachedContentTokenCount");
        let fresh = of("promptTokenCount").saturating_sub(cache_read);
        reply.count(Tokens {
            input: fresh.saturating_add(of("toolUsePromptTokenCount")),
            cache_read,
            output: of("candidatesTokenCount").saturating_add(of("thoughtsTokenCount")),
            ..Tokens::default()
        });
    }
    Some(progress)
}

fn read_candidate(reply: &mut Reply, candidate: &Value) -> Progress {
    let mut said = Message::of(Role::Assistant, &candidate["content"]["parts"], block);
    // Of several candidates the first is the answer, but no call is overlooked.
    if count(&candidate["index"]) > 0 {
        said = Message { calls: said.calls, unread: said.unread, ..Message::default() };
    }
    reply.message.append(said);
    let reason = first(candidate, &["finishReason", "finish_reason"]);
    let has_ended =
        text(reason) != "FINISH_REASON_UNSPECIFIED" && reply.end(reason, &ENDINGS, candidate);
    if has_ended { Progress::Answered } else { Progress::Begun }
}
