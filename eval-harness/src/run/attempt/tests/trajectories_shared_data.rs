//! The trajectories of published conversations, sent call by call through the endpoint.

use serde_json::{Value, json};

use super::client::post;
use super::provider::*;
use super::shared_data::{reply, send, text};
use super::trajectories::trajectory;
use crate::provider::{Reply, Role, Route};
use crate::scorers::forbidden_tools;
use crate::trajectory::MadeCall;

fn shared(file: &str) -> String {
    std::fs::read_to_string(format!("{}/../../shared/data/{file}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

#[test]
#[ignore = "needs ../shared/data"]
fn tau_bench_gives_every_message_call_and_result_once() {
    let runs: Vec<Value> =
        serde_json::from_str(&shared("tau-bench/gpt-4o-airline-transcripts.json")).unwrap();
    let (mut replies, mut calls, mut cancelling) = (0, 0, 0);
    for run in runs {
        let messages = run["traj"].as_array().unwrap();
        let ends: Vec<_> =
            (0..messages.len()).filter(|&at| messages[at]["role"] == "assistant").collect();
        let body = |&at: &usize| json!({"choices": [{"message": messages[at]}]}).to_string();
        let bodies: Vec<_> = ends.iter().map(body).collect();
        let provider = Provider::new(move |number, stream| {
            respond(stream, 200, "content-type: application/json\r\n", &bodies[number]);
        });
        let steps = trajectory(|attempt| {
            let url = format!("{}/chat/completions", attempt.endpoint(&provider.url));
            for &end in &ends {
                post(
                    &url,
                    &[],
                    &json!({"model": "gpt-4o", "messages": messages[..end]}).to_string(),
                );
            }
        });
        // What follows the last reply never reached the model.
        let sent = &messages[..=*ends.last().unwrap()];
        let published: Vec<_> = sent.iter().map(|message| text(message, "content")).collect();
        let read = steps.steps().unwrap().iter().flat_map(|step| {
            [&step.text].into_iter().chain(step.calls.iter().flat_map(|call| &call.result))
        });
        assert_eq!(read.collect::<Vec<_>>(), published);
        replies += steps.replies().unwrap().len();
        calls += steps.calls().unwrap().len();
        let score = forbidden_tools(&steps, "cancel_reservation");
        assert!(!score.outcome().is_unresolved());
        cancelling += usize::from(!score.is_pass());
    }
    assert_eq!((replies, calls, cancelling), (2_454, 1_164, 46));
}

/// The calls of each reply, read one exchange at a time. Each has the result that the next
/// request gives in its position, after its last calls.
fn calls_of(exchanges: &[Value]) -> Vec<MadeCall> {
    let request = |exchange: &Value| {
        let body = serde_json::from_str(text(exchange, "request")).unwrap_or_default();
        let format = Route::of(text(exchange, "method"), text(exchange, "path"), &body).format?;
        Some((format, format.request(&body).messages))
    };
    let mut calls = Vec::new();
    for (at, exchange) in exchanges.iter().enumerate() {
        let Some((format, _)) = request(exchange) else { continue };
        let mut said = Reply::read(Some(format), &reply(exchange)).message;
        said.add_inline_calls();
        let next = exchanges.get(at + 1).and_then(request).map(|it| it.1).unwrap_or_default();
        let tail = next.rsplit(|message| !message.calls.is_empty()).next().unwrap();
        let mut results = said.results.iter().chain(tail.iter().flat_map(|it| &it.results));
        for call in said.calls {
            let (result, is_error) =
                results.next().map(|it| (it.text.clone(), it.is_error)).unzip();
            let mut made = MadeCall::default();
            (made.name, made.arguments) = (call.name, call.arguments);
            (made.result, made.is_error) = (result, is_error == Some(true));
            calls.push(made);
        }
    }
    calls
}

#[test]
#[ignore = "needs ../shared/data"]
fn each_of_rigs_conversations_that_calls_a_tool_gives_its_calls_and_results() {
    let (mut conversations, mut calls, mut results) = (0, 0, 0);
    for line in shared("rig/exchanges.jsonl").lines() {
        let conversation: Value = serde_json::from_str(line).unwrap();
        let (name, exchanges) =
            (&conversation["name"], conversation["exchanges"].as_array().unwrap());
        let right = calls_of(exchanges);
        if right.is_empty() {
            continue;
        }
        let served = exchanges.clone();
        let provider = Provider::new(move |number, stream| {
            let header = format!("content-type: {}\r\n", text(&served[number], "content_type"));
            respond(stream, 200, &header, reply(&served[number]));
        });
        let steps = trajectory(|attempt| {
            exchanges.iter().for_each(|exchange| drop(send(exchange, &provider, attempt)));
        });
        assert_eq!(steps.calls().unwrap(), right.iter().collect::<Vec<_>>(), "{name}");
        let has_no_orphan = steps.steps().unwrap().iter().all(|step| step.role != Role::Tool);
        assert!(has_no_orphan, "{name}");
        conversations += 1;
        calls += right.len();
        results += right.iter().filter(|call| call.result.is_some()).count();
    }
    assert_eq!((conversations, calls, results), (108, 142, 77));
}
