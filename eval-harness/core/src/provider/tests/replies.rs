//! Messages, endings, usage and errors, whole and streamed.

use serde_json::{Value, json};

use super::samples::{self, frame, sse};
use crate::provider::{Complaint, Ending, Format, Reply, Tokens, transcript};

fn read(body: Value) -> Reply {
    Reply::of_json(None, &body)
}

fn tokens(input: u64, cache_read: u64, writes: [u64; 2], output: u64) -> Option<Tokens> {
    let [cache_write, cache_write_hour] = writes;
    Some(Tokens { input, cache_read, cache_write, cache_write_hour, output })
}

fn chat(reason: &str, usage: Value) -> Value {
    json!({"choices": [{"message": {"content": "Hi"}, "finish_reason": reason}], "usage": usage})
}

#[test]
fn every_format_gives_the_same_reply_whole_and_streamed_with_or_without_a_hint() {
    for sample in samples::all() {
        for body in [sample.whole.to_string().into_bytes(), sample.stream] {
            let reply = Reply::read(Some(sample.format), &body);
            assert!(reply.is_answer(), "{:?}: {reply:?}", sample.format);
            let [call] = &reply.message.calls[..] else { panic!("{reply:?}") };
            assert_eq!((&*call.name, &call.arguments), ("find", &json!({"id": 7})));
            let has_ids = !matches!(sample.format, Format::Gemini | Format::Ollama);
            assert_eq!(call.id, if has_ids { "c1" } else { "" });
            assert_eq!((&*reply.message.reasoning, &*reply.message.text), ("Hm", "Hé"));
            assert_eq!((reply.tokens, &reply.message.unread), (tokens(100, 0, [0, 0], 20), &None));
            assert_eq!(reply.ending, Some(Ending::Whole));
            assert_eq!(Reply::read(None, &body), reply);
        }
        let saved = transcript::messages(&sample.whole).unwrap();
        assert_eq!(saved[0].calls, Reply::of_json(None, &sample.whole).message.calls);
    }
}

#[test]
fn each_way_of_running_out_of_tokens_is_cut_off() {
    let anthropic = |reason| json!({"content": [], "stop_reason": reason});
    for body in [
        chat("length", Value::Null),
        chat("model_length", Value::Null),
        json!({"choices": [{"finish_reason": "tool_calls", "native_finish_reason": "MAX_TOKENS"}]}),
        anthropic("max_tokens"),
        anthropic("model_context_window_exceeded"),
        json!({"object": "response", "status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}),
        json!({"candidates": [{"finishReason": "MAX_TOKENS"}]}),
        json!({"object": "interaction", "status": "incomplete"}),
        json!({"output": {"message": {"content": []}}, "stopReason": "max_tokens"}),
        json!({"response": "Hi", "done": true, "done_reason": "length"}),
        json!({"message": {"content": []}, "finish_reason": "MAX_TOKENS"}),
    ] {
        let reply = read(body.clone());
        assert!(reply.is_cut_off() && reply.is_answer(), "{body}");
    }
    assert_eq!(read(chat("eos", Value::Null)).ending, Some(Ending::Whole));
    let blocked = read(json!({"promptFeedback": {"blockReason": "SAFETY"}}));
    assert_eq!((blocked.is_answer(), blocked.ending), (true, Some(Ending::Other("SAFETY".into()))));
}

#[test]
fn cached_tokens_are_told_apart() {
    let details = json!({"cached_tokens": 60, "cache_write_tokens": 30});
    let usage =
        json!({"prompt_tokens": 100, "completion_tokens": 7, "prompt_tokens_details": details});
    assert_eq!(read(chat("stop", usage)).tokens, tokens(10, 60, [30, 0], 7));
    let usage = json!({"input_tokens": 100, "output_tokens": 7, "input_tokens_details": details});
    assert_eq!(
        read(json!({"object": "response", "usage": usage})).tokens,
        tokens(10, 60, [30, 0], 7)
    );

    let top = json!({"input_tokens": 12, "cache_read_input_tokens": 200, "cache_creation_input_tokens": 50, "output_tokens": 9});
    let mut first = top.clone();
    first["cache_creation"] =
        json!({"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 50});
    let stream = json!([{"type": "message_start", "message": {"usage": first}}, {"type": "message_delta", "usage": top}]);
    assert_eq!(read(stream).tokens, tokens(12, 200, [0, 50], 9));

    let usage = json!({"inputTokens": 12, "outputTokens": 9, "cacheReadInputTokens": 200,
        "cacheWriteInputTokens": 50, "cacheDetails": [{"ttl": "1h", "inputTokens": 20}]});
    let bedrock = json!({"output": {"message": {}}, "usage": usage});
    assert_eq!(read(bedrock).tokens, tokens(12, 200, [30, 20], 9));
    let usage =
        json!({"promptTokenCount": 50, "cachedContentTokenCount": 20, "candidatesTokenCount": 4});
    assert_eq!(read(json!({"usageMetadata": usage})).tokens, tokens(30, 20, [0, 0], 4));
}

#[test]
fn a_stated_cost_includes_the_upstream_only_with_the_users_own_key() {
    let cost = |is_byok| {
        let usage = json!({"cost": 0.25, "is_byok": is_byok, "cost_details": {"upstream_inference_cost": 5}});
        read(chat("stop", usage)).cost_usd
    };
    assert_eq!((cost(false), cost(true)), (Some(0.25), Some(5.25)));
    assert_eq!(read(chat("stop", json!({"cost_in_usd_ticks": 5e9}))).cost_usd, Some(0.5));
    assert_eq!(read(chat("stop", json!({"cost": -1}))).cost_usd, None);
}

#[test]
fn embeddings_are_answers_in_every_format() {
    let billed = json!({"billed_units": {"input_tokens": 3}});
    for (body, counted) in [
        (json!({"data": [{"embedding": [1, 2]}], "usage": {"prompt_tokens": 3}}), Some(3)),
        (json!({"embeddings": [{"values": [1, 2]}]}), None),
        (json!({"embedding": {"values": [1, 2]}}), None),
        (json!({"embeddings": [[1, 2]], "prompt_eval_count": 3}), Some(3)),
        (json!({"embeddings": [[1, 2]], "meta": billed}), Some(3)),
        (json!({"embeddings": {"float": [[1, 2]]}, "meta": billed}), Some(3)),
        (json!({"embedding": [1, 2], "inputTextTokenCount": 3}), Some(3)),
    ] {
        let reply = read(body.clone());
        assert!(reply.is_answer() && reply.vectors == [[1.0, 2.0]], "{body}");
        assert_eq!(reply.tokens.map(Tokens::all_input), counted, "{body}");
    }
}

#[test]
fn what_only_looks_like_a_reply_is_no_answer_in_any_format() {
    for body in [
        "",
        "{}",
        "[]",
        "null",
        "<html>Sign in</html>",
        ": keep-alive\n\n: keep-alive\n\ndata: [DONE]\n\n",
        "event: ping\ndata: {\"type\": \"ping\"}\n\n",
        r#"{"choices": []}"#,
        r#"{"choices": null, "usage": {"prompt_tokens": 1, "completion_tokens": 0}}"#,
        r#"{"choices": [{"message": {"role": "assistant", "content": ""}}]}"#,
        r#"{"choices": [{"message": {"content": "Hi"}, "finish_reason": "insufficient_system_resource"}]}"#,
        r#"{"data": []}"#,
        r#"{"message": "Please sign in"}"#,
        r#"{"object": "response", "status": "failed"}"#,
        r#"{"message": {"content": "Hi"}, "done": false}"#,
        "data: {\"type\": \"response.created\"}\n\ndata: [DONE]\n\n",
    ] {
        for format in Format::ALL {
            assert!(!Reply::read(Some(format), body.as_bytes()).is_answer(), "{format:?}: {body}");
        }
    }
}

#[test]
fn an_error_in_a_stream_is_found_and_a_json_rpc_error_is_none() {
    let start = frame(":event-type", "messageStart", &json!({}));
    let exception = frame(":exception-type", "throttlingException", &json!({"message": "Slow"}));
    let error = Reply::read(None, &[start, exception].concat()).error.unwrap();
    assert_eq!(Complaint::of(&error), Some(Complaint::Rate));
    let over_lines = b"event: error\r\ndata: {\r\ndata: \"code\": \"tool_use_failed\"}\r\n\r\n";
    assert_eq!(
        Complaint::of(&Reply::read(None, over_lines).error.unwrap()),
        Some(Complaint::Request)
    );
    let rpc = sse(json!([{"jsonrpc": "2.0", "id": 1, "error": {"code": -32602}}]));
    assert_eq!(Reply::read(None, &rpc).error, None);
}

#[test]
fn streamed_calls_are_kept_apart_however_a_server_numbers_them() {
    let piece = |index: Option<u8>, id, name, arguments| {
        let call =
            json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}});
        json!({"choices": [{"delta": {"tool_calls": [call]}}]})
    };
    for events in [
        json!([
            piece(Some(0), "a", "f", "["),
            piece(Some(1), "b", "g", "[2]"),
            piece(Some(0), "", "", "1]")
        ]),
        json!([
            piece(None, "a", "f", "["),
            piece(None, "a", "f", "1]"),
            piece(None, "b", "g", "[2]")
        ]),
        json!([piece(Some(0), "", "f", "[1]"), piece(Some(0), "", "g", "[2]")]),
    ] {
        let calls = read(events).message.calls;
        let calls: Vec<_> = calls.iter().map(|it| format!("{}{}", it.name, it.arguments)).collect();
        assert_eq!(calls, ["f[1]", "g[2]"]);
    }
}

#[test]
fn a_block_that_is_not_known_is_noted_in_a_reply_that_is_still_an_answer() {
    let reply = read(json!({"content": [{"type": "teleport"}], "stop_reason": "end_turn"}));
    assert!(reply.is_answer() && reply.message.unread.unwrap().contains("teleport"));
}
