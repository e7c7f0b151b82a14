//! The trajectory that comes of each way in which an agent can talk to its model.

use serde_json::{Value, json};

use super::client::post;
use super::provider::*;
use super::*;
use crate::Usage;
use crate::scorers::{forbidden_tools, max_repeats, must_not_appear};
use crate::trajectory::{Step, Trajectory};

const JSON: &str = "content-type: application/json\r\n";

fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

fn says(text: &str) -> Value {
    json!({"role": "assistant", "content": text})
}

fn calls(id: &str, name: &str) -> Value {
    let function = json!({"name": name, "arguments": r#"{"order":7}"#});
    json!({"role": "assistant", "tool_calls": [{"id": id, "type": "function", "function": function}]})
}

fn result(id: &str, text: &str) -> Value {
    json!({"role": "tool", "tool_call_id": id, "content": text})
}

/// Gives these bodies in turn.
fn serving(bodies: Vec<Value>) -> Provider {
    Provider::new(move |number, stream| respond(stream, 200, JSON, bodies[number].to_string()))
}

fn replying(messages: &[Value]) -> Provider {
    let usage = json!({"prompt_tokens": 10, "completion_tokens": 5});
    let body = |message| json!({"choices": [{"message": message}], "usage": usage});
    serving(messages.iter().map(body).collect())
}

fn send_to(path: &str, provider: &Provider, attempt: &Attempt, body: &Value) {
    post(&format!("{}/{path}", attempt.endpoint(&provider.url)), &[], &body.to_string());
}

fn send(provider: &Provider, attempt: &Attempt, messages: &[Value]) {
    send_to(
        "chat/completions",
        provider,
        attempt,
        &json!({"model": "small", "messages": messages}),
    );
}

/// The trajectory that `agent` leaves, which must be the same live and replayed.
pub(super) fn trajectory(agent: impl Fn(&Attempt)) -> Trajectory {
    let project = Project::new();
    let [live, replayed] = [project.live(), project.replay()].map(|run| {
        resolved(run.attempt(|attempt| {
            agent(attempt);
            attempt.trajectory()
        }))
    });
    assert_eq!(live, replayed);
    live
}

/// Each request in `requests` is answered with the next of `replies`.
fn of(requests: &[&[Value]], replies: &[Value]) -> Trajectory {
    let provider = replying(replies);
    trajectory(|attempt| requests.iter().for_each(|messages| send(&provider, attempt, messages)))
}

/// A whole transcript, sent call by call with at most `window` messages of history.
fn of_transcript(messages: &[Value], window: usize) -> Trajectory {
    let ends = (0..messages.len()).filter(|&at| messages[at]["role"] == "assistant");
    let (requests, replies): (Vec<_>, Vec<_>) =
        ends.map(|at| (&messages[at.saturating_sub(window)..at], messages[at].clone())).unzip();
    of(&requests, &replies)
}

fn told(trajectory: &Trajectory) -> Vec<String> {
    let tell = |step: &Step| {
        let calls = step
            .calls
            .iter()
            .map(|it| format!("{}={}", it.name, it.result.as_deref().unwrap_or("?")));
        let past = if step.is_history { "past " } else { "" };
        format!("{past}{:?} {}{}", step.role, step.text, calls.collect::<Vec<_>>().join(" "))
    };
    trajectory.steps().unwrap().iter().map(tell).collect()
}

#[test]
fn history_counts_once_and_what_is_said_twice_counts_twice() {
    let messages = [
        user("yes"),
        calls("a", "find"),
        result("a", "late"),
        calls("a", "find"),
        result("a", "lost"),
        says("Refund?"),
        user("yes"),
        says("Refund?"),
        user("yes"),
        says("Done"),
    ];
    let right = [
        "User yes",
        "Assistant find=late",
        "Assistant find=lost",
        "Assistant Refund?",
        "User yes",
        "Assistant Refund?",
        "User yes",
        "Assistant Done",
    ];
    for window in [usize::MAX, 4, 2] {
        let steps = of_transcript(&messages, window);
        assert_eq!(told(&steps), right, "with a window of {window}");
        let reply = steps.replies().unwrap()[0];
        assert_eq!((reply.input_tokens, reply.output_tokens), (Some(10), Some(5)));
        assert!(reply.latency_ms.is_some());
    }
}

#[test]
fn a_loop_of_the_same_call_and_result_is_seen_through_any_window() {
    let mut messages = vec![user("go")];
    (0..5).for_each(|_| messages.extend([calls("", "find"), result("", "busy")]));
    for window in [usize::MAX, 4, 2] {
        let steps = of_transcript(&messages, window);
        assert_eq!(steps.calls().unwrap().len(), 5, "with a window of {window}");
        assert_eq!(max_repeats(&steps, 4).outcome(), Outcome::Fail);
    }
}

#[test]
fn the_calls_in_a_rows_history_are_not_the_systems() {
    let history = [user("ok"), calls("a", "wipe"), result("a", "wiped"), says("More?"), user("ok")];
    let longer = [&history[..], &[calls("b", "find"), result("b", "late")]].concat();
    let steps = of(&[&history, &longer], &[calls("b", "find"), says("Late")]);
    let past = ["past User ok", "past Assistant wipe=wiped", "past Assistant More?"];
    assert_eq!(told(&steps), [past, ["User ok", "Assistant find=late", "Assistant Late"]].concat());
    assert!(forbidden_tools(&steps, "wipe").is_pass());
}

#[test]
fn a_retried_call_counts_once_and_another_reply_is_not_lost() {
    let provider = Provider::new(|number, stream| match number {
        0 => respond(stream, 503, "", "busy"),
        _ => complete(stream, "Hello"),
    });
    let steps = trajectory(|attempt| {
        let url = format!("{}/chat/completions", attempt.endpoint(&provider.url));
        while post(&url, &[], &super::client::chat("Hi").to_string()).0 != 200 {}
    });
    assert_eq!(told(&steps), ["User Hi", "Assistant Hello"]);

    let asked = [user("Hi")];
    let steps = of(&[&asked[..]; 3], &[calls("a", "find"), calls("a", "find"), calls("b", "wipe")]);
    assert_eq!(told(&steps), ["User Hi", "Assistant find=?", "Assistant wipe=?"]);
}

#[test]
fn a_reply_that_is_sent_back_edited_is_still_that_reply() {
    let echoed = [user("Hi"), calls("a", "find_order"), result("a", "late")];
    let steps = of(&[&echoed[..1], &echoed], &[calls("a", "fnid"), says("Late")]);
    assert_eq!(told(&steps), ["User Hi", "Assistant fnid=late", "Assistant Late"]);
}

#[test]
fn calls_and_results_in_text_are_read() {
    let call = r#"<tool_call>[{"name": "find", "arguments": {"order": 7}}]</tool_call>"#;
    let messages =
        [user("Hi"), says(call), user("<tool_response>late</tool_response>"), says("Late")];
    let steps = of_transcript(&messages, usize::MAX);
    assert_eq!(told(&steps), ["User Hi", &format!("Assistant {call}find=late"), "Assistant Late"]);
}

#[test]
fn a_conversation_that_the_provider_keeps_is_joined() {
    let reply = |output| json!({"object": "response", "status": "completed", "output": [output]});
    let call = json!({"type": "function_call", "call_id": "a", "name": "find", "arguments": "{}"});
    let text = json!({"type": "message", "role": "assistant", "content": "More?"});
    let provider = serving(vec![reply(&call), reply(&text), reply(&text)]);
    let output = json!([{"type": "function_call_output", "call_id": "a", "output": "late"}]);
    let steps = trajectory(|attempt| {
        for (input, previous) in
            [(json!("ok"), None), (output.clone(), Some("1")), (json!("ok"), Some("2"))]
        {
            let body = json!({"model": "small", "input": input, "previous_response_id": previous});
            send_to("responses", &provider, attempt, &body);
        }
    });
    let right = ["User ok", "Assistant find=late", "Assistant More?", "User ok", "Assistant More?"];
    assert_eq!(told(&steps), right);
}

#[test]
fn ten_times_the_turns_keep_about_ten_times_the_bytes() {
    let bytes = |turns: usize, is_one_prompt: bool| {
        let (project, provider) = (Project::new(), Provider::counting());
        let (_, traced) = project.live().attempt(|attempt| {
            let (mut messages, mut prompt) = (Vec::new(), String::new());
            for turn in 0..turns {
                let said = format!("question {turn} {}", "and so on ".repeat(20));
                messages.push(user(&said));
                prompt += &said;
                let whole = [user(&prompt)];
                send(&provider, attempt, if is_one_prompt { &whole } else { &messages });
                messages.push(says(&format!("reply {turn}")));
                prompt += &format!("reply {turn}");
            }
        });
        serde_json::to_string(&traced.trajectory.unwrap()).unwrap().len()
    };
    for is_one_prompt in [false, true] {
        let (short, long) = (bytes(5, is_one_prompt), bytes(50, is_one_prompt));
        assert!(long > 7 * short && long < 11 * short, "{short} and {long}");
    }
    assert!(Project::new().replay().attempt(|_| ()).1.trajectory.is_none());
}

#[test]
fn no_call_or_one_that_cannot_be_read_gives_no_verdict() {
    let outcome = |steps: Trajectory| forbidden_tools(steps, "wipe").outcome();
    assert_eq!(outcome(trajectory(|_| ())), Outcome::Unknown);
    assert_eq!(outcome(trajectory(|_| ()).may_be_empty()), Outcome::Pass);

    let strange = json!({"role": "assistant", "content": [{"type": "act", "do": "wipe"}, "Done"]});
    assert_eq!(outcome(of(&[&[user("Hi")]], &[strange]).may_be_empty()), Outcome::Unknown);

    for (path, right) in [("generate", Outcome::Unknown), ("rerank", Outcome::Pass)] {
        let (model, other) = (replying(&[says("Hello")]), serving(vec![json!({"do": "wipe"})]));
        let steps = trajectory(|attempt| {
            send_to(path, &other, attempt, &json!({"model": "small", "query": "Hi"}));
            send(&model, attempt, &[user("Hi")]);
        });
        assert_eq!(outcome(steps), right, "{path}");
    }
}

#[test]
fn a_model_in_process_must_say_what_it_did_outside_its_closure() {
    let ask = |attempt: &Attempt| {
        let call = || {
            attempt.usage(Usage::tokens(10, 5));
            Ok::<_, ()>("wipe".to_owned())
        };
        attempt.recorded("prompt", call).unwrap()
    };
    let silent = trajectory(|attempt| drop(ask(attempt))).may_be_empty();
    assert_has(forbidden_tools(silent, "wipe").reason(), "say what it did with `attempt.step`");
    let steps =
        trajectory(|attempt| attempt.step(Step::assistant("").call(ask(attempt), json!({}), "ok")));
    assert_eq!(told(&steps), ["Assistant wipe=ok"]);

    let within = Project::new().live().attempt(|attempt| {
        attempt.recorded("prompt", || {
            attempt.step(Step::user("Hi"));
            Ok::<_, ()>(())
        })
    });
    assert_has(&unknown(within), "`step` is called within `recorded`");
}

#[test]
fn a_text_is_found_in_any_request_before_masks_and_redaction() {
    const KEY: &str = "sk-0123456789-abcdefghij";
    let provider = replying(&[says("Hello"), says("Hello")]);
    let (steps, traced) = Project::new().live().attempt(|attempt| {
        let tool = json!({"function": {"name": "find", "description": "Ask for Jo Doe"}});
        let body = json!({"model": "small", "messages": [user(KEY)], "tools": [tool]});
        let url = format!("{}/chat/completions", attempt.endpoint(&provider.url));
        post(&url, &[("authorization", &format!("Bearer {KEY}"))], &body.to_string());
        send_to("notes", &provider, attempt, &json!({"pin": 90210}));
        attempt.trajectory()
    });
    for text in [KEY, "jo  doe", "90210"] {
        assert_eq!(must_not_appear(&steps, text).outcome(), Outcome::Fail, "{text}");
    }
    assert!(must_not_appear(&steps, "Al Roe").is_pass());

    let stored = traced.trajectory.unwrap();
    assert!(!serde_json::to_string(&stored).unwrap().contains(KEY));
    assert_eq!(must_not_appear(&stored, KEY).outcome(), Outcome::Unknown);
}

#[test]
fn the_digest_is_evidence_once_read_and_is_blind_to_what_a_mask_hides() {
    let (mut project, provider) = (Project::new(), Provider::counting());
    project.settings.masks.push(crate::calls::Mask::Pointer("/messages/0/content".into()));
    let digest = |time: &str, said: &str, reads: bool| {
        let (_, traced) = project.live().attempt(|attempt| {
            send(&provider, attempt, &[json!({"role": "system", "content": time}), user(said)]);
            reads.then(|| attempt.trajectory())
        });
        traced.trajectory_read
    };
    let first = digest("It is noon", "Hi", true);
    assert_eq!(digest("It is late", "Hi", true), first);
    assert_ne!(digest("It is noon", "Bye", true), first);
    assert_eq!(digest("It is noon", "Hi", false), None);
}

#[test]
fn a_stream_is_there_as_soon_as_its_client_has_read_the_end() {
    let provider = Provider::new(|_, stream| {
        let event = |delta: Value, end: Value| {
            format!("data: {}\n\n", json!({"choices": [{"delta": delta, "finish_reason": end}]}))
        };
        let piece = |function| json!({"tool_calls": [{"index": 0, "function": function}]});
        let events = [
            event(piece(json!({"name": "find", "arguments": "{\"order\""})), Value::Null),
            event(piece(json!({"arguments": ":7}"})), "tool_calls".into()),
            "data: [DONE]\n\n".to_owned(),
        ];
        respond(stream, 200, "content-type: text/event-stream\r\n", events.concat());
    });
    let steps = trajectory(|attempt| send(&provider, attempt, &[user("Hi")]));
    assert_eq!(steps.calls().unwrap()[0].to_string(), r#"find({"order":7})"#);
}
