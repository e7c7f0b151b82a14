//! rig's recorded exchanges with real providers, through the endpoint.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::client::client;
use super::provider::*;
use super::*;
use crate::provider::{Reply, Role, Route, ToolUse};

pub(super) fn text<'a>(exchange: &'a Value, key: &str) -> &'a str {
    exchange[key].as_str().unwrap_or_default()
}

pub(super) fn reply(exchange: &Value) -> Vec<u8> {
    match exchange.get("reply_encoding") {
        Some(_) => BASE64_STANDARD.decode(text(exchange, "reply")).unwrap(),
        None => text(exchange, "reply").into(),
    }
}

pub(super) fn send(exchange: &Value, provider: &Provider, attempt: &Attempt) -> Vec<u8> {
    let base = attempt.endpoint(provider.url.trim_end_matches("/v1"));
    let request = ureq::http::Request::builder().method(text(exchange, "method"));
    let request = request.uri(base + text(exchange, "path")).body(text(exchange, "request"));
    client().run(request.unwrap()).unwrap().body_mut().read_to_vec().unwrap()
}

/// All the tokens that a reply states, found in its text without reading its format.
fn stated_tokens(provider: &str, reply: &str) -> u64 {
    let after = |text: &str, key: &str| -> Option<u64> {
        let rest = text.split_once(&format!("\"{key}\":"))?.1.trim_start();
        rest.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
    };
    let last = |key: &str| after(&reply[reply.rfind(&format!("\"{key}\":"))?..], key);
    let billed = reply.rsplit_once("billed_units").map_or("", |(_, rest)| rest);
    let counts = match provider {
        "anthropic" => [
            "input_tokens",
            "cache_read_input_tokens",
            "cache_creation_input_tokens",
            "output_tokens",
        ]
        .map(last)
        .to_vec(),
        "cohere" => vec![after(billed, "input_tokens"), after(billed, "output_tokens")],
        // The size of a cache that was made, which is not what making it cost.
        "gemini" if reply.contains("expireTime") => Vec::new(),
        "ollama" => vec![last("prompt_eval_count"), last("eval_count")],
        _ => ["total_tokens", "totalTokenCount", "totalTokens", "inputTextTokenCount"]
            .map(last)
            .to_vec(),
    };
    counts.into_iter().flatten().sum()
}

fn named(calls: &[ToolUse]) -> Vec<(&str, &Value)> {
    calls.iter().map(|call| (&*call.name, &call.arguments)).collect()
}

#[derive(Debug, Default, PartialEq)]
struct Counts {
    conversations: usize,
    recorded: usize,
    faults: usize,
    tool_calls: usize,
    /// The calls that rig sent back as history in its next request, as it had read them.
    confirmed_calls: usize,
    cut_off: usize,
}

impl Counts {
    fn read_calls(&mut self, name: &str, exchange: &Value, next: Option<&Value>) {
        let body = |it: &Value| serde_json::from_str(text(it, "request")).unwrap_or(Value::Null);
        let route = Route::of(text(exchange, "method"), text(exchange, "path"), &body(exchange));
        let Some(format) = route.format else { return };
        let (asked, said) =
            (format.request(&body(exchange)), Reply::read(route.format, &reply(exchange)).message);
        for message in asked.messages.iter().chain([&said]) {
            assert_eq!(message.unread, None, "{name}");
        }
        self.tool_calls += said.calls.len();
        let history = next.map(|next| format.request(&body(next)).messages).unwrap_or_default();
        let echo = history.get(asked.messages.len()).filter(|it| it.role == Role::Assistant);
        // In these, rig mends a wrong call before it sends it back.
        let is_faithful = history.starts_with(&asked.messages) && !name.contains("repair");
        if let Some(echo) = echo.filter(|_| is_faithful) {
            assert_eq!(named(&said.calls), named(&echo.calls), "{name}");
            self.confirmed_calls += said.calls.len();
        }
    }

    fn converse(&mut self, name: &str, exchanges: &[Value]) {
        let (project, served) = (Project::new(), exchanges.to_vec());
        let provider = Provider::new(move |number, stream| {
            let exchange = &served[number];
            let header = format!("content-type: {}\r\n", text(exchange, "content_type"));
            respond(stream, exchange["status"].as_u64().unwrap() as u16, &header, reply(exchange));
        });
        for (at, exchange) in exchanges.iter().enumerate() {
            let run = |run: Run| run.case(&at.to_string(), |it| send(exchange, &provider, it));
            let (live, replayed) = (run(project.live()), run(project.replay()));
            let bytes = reply(exchange);
            let words = String::from_utf8_lossy(&bytes);
            // The one error in a route of no known format is recorded as any tool's is.
            let is_refusal =
                words.contains("exceed_context_size") || words.contains("'rig-invalid'");
            if exchange["status"] != 200 && !is_refusal {
                assert_has(&unknown(live), &exchange["status"].to_string());
                assert_has(&unknown(replayed), "no recording");
                self.faults += 1;
                continue;
            }
            for (body, traced) in [&live, &replayed] {
                assert!(traced.overruled.is_none() && *body == bytes, "{name}: {traced:?}");
                let usage = traced.usage.unwrap_or_default();
                let provider = name.split('/').next().unwrap();
                let stated = stated_tokens(provider, &words);
                assert_eq!(usage.input_tokens + usage.output_tokens, stated, "{name}");
            }
            self.recorded += 1;
            self.cut_off += usize::from(replayed.1.calls[0].cut_off);
            self.read_calls(name, exchange, exchanges.get(at + 1));
        }
        self.conversations += 1;
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_answers_replay_byte_for_byte_with_their_tokens_and_calls_and_faults_are_not_recorded() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/data/rig/exchanges.jsonl");
    let mut counts = Counts::default();
    for line in std::fs::read_to_string(path).unwrap().lines() {
        let conversation: Value = serde_json::from_str(line).unwrap();
        counts.converse(text(&conversation, "name"), conversation["exchanges"].as_array().unwrap());
    }
    let right = Counts {
        conversations: 265,
        recorded: 325,
        faults: 28,
        tool_calls: 142,
        confirmed_calls: 71,
        cut_off: 19,
    };
    assert_eq!(counts, right);
}
