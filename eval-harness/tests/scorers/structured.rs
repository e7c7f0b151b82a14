//! Scorers of JSON and tool calls.

use eval_harness::Outcome::{Fail, Pass, Unknown};
use eval_harness::prelude::*;
use eval_harness::scorers::ToolMatch::{AnyOrder, InOrder, OnlyAnyOrder, OnlyInOrder};
use serde_json::json;

use crate::assert_all;

#[test]
fn json_is_found_and_never_repaired() {
    let right = r#"{"a": "x,} ``` </think>", "n": 1}"#;
    let replies = [
        format!("Here:\n```json\n{right}\n```\nDone."),
        format!("<think>{{\"a\": 2}} or {{</think>{right}"),
        format!("For {{name}}, see [1]: {}", right.replace('1', "1.0")),
    ];
    assert_all(Pass, replies.map(|reply| json(reply, right)));
    let broken = [r#"{"n": 1,}"#, "{'n': 1}", r#"{"outer": {"n": 1}"#, r#"{"n": "1"}"#];
    assert_all(Fail, broken.map(|reply| json(reply, r#"{"n": 1}"#)));
    assert_all(Unknown, [json("{}", "{"), json_subset("{}", "{}")]);
}

#[test]
fn a_subset_may_leave_keys_out() {
    let (got, part) = (json!({"a": {"b": 1, "c d": 2}}), json!({"a": {"b": 1}}));
    assert_all(Pass, [json_subset(&got, &part)]);
    assert_eq!(json(&got, &part).reason(), r#"$.a["c d"]: not expected"#);
    assert_eq!(json_subset(&part, &got).reason(), r#"$.a["c d"]: missing, expected 2"#);
}

#[test]
#[cfg(feature = "schema")]
fn a_schema_names_the_place_at_fault() {
    let schema = json!({"properties": {"n": {"type": "integer"}}});
    assert_all(Pass, [json_schema(r#"{"n": 1}"#, &schema)]);
    assert!(json_schema(r#"{"n": "1"}"#, &schema).reason().starts_with("#/n: "));
    assert_all(Unknown, [json_schema("1", "{}"), json_schema("1", r#"{"type": 3}"#)]);
}

#[test]
fn calls_are_read_from_each_provider() {
    let function = json!({"name": "find", "arguments": "{\"id\": 1}"});
    let replies = [
        json!({"choices": [{"message": {"role": "assistant", "content": null,
            "tool_calls": [{"id": "c", "type": "function", "function": function}]}}]}),
        json!({"output": [{"type": "reasoning"}, {"type": "function_call", "name": "find", "arguments": "{\"id\":1}"}]}),
        json!({"type": "message", "role": "assistant", "content": [{"type": "text", "text": "On it"},
            {"type": "tool_use", "id": "t", "name": "find", "input": {"id": 1}}]}),
        json!([{"role": "user", "content": "Hi"}, {"role": "assistant", "tool_calls": [function]},
            {"role": "tool", "name": "find", "content": "ok"}]),
        json!([{"name": "find", "kwargs": {"id": 1}}]),
    ];
    let expected = [ToolCall::new("find", json!({"id": 1}))];
    for reply in &replies {
        assert_all(
            Pass,
            [tool_calls(reply, &expected, OnlyInOrder), max_tool_calls(reply.to_string(), 1)],
        );
        assert_all(Fail, [forbidden_tools(reply, "find"), max_tool_calls(reply, 0)]);
    }
    let strange = [
        json!({"role": "model", "parts": []}),
        json!("prose"),
        json!(null),
        json!({"name": "a", "argz": 1}),
    ];
    assert_all(Unknown, strange.map(|reply| forbidden_tools(reply, "find")));
}

#[test]
fn calls_match_one_to_one() {
    let call = |id: u8| ToolCall::new("find", json!({"id": id}));
    assert_all(
        Pass,
        [
            tool_calls([call(1), call(1)], [call(1), call(1)], OnlyAnyOrder),
            tool_calls([call(1), call(2)], [ToolCall::named("find"), call(1)], AnyOrder),
            tool_calls(["a", "x", "b"], ["a", "b"], InOrder),
        ],
    );
    assert_all(
        Fail,
        [
            tool_calls([call(1)], [call(1), call(1)], AnyOrder),
            tool_calls(["b", "a"], ["a", "b"], InOrder),
            tool_calls(["a", "a"], ["a"], OnlyAnyOrder),
        ],
    );
    assert_all(Unknown, [tool_calls(["a"], json!([]), AnyOrder)]);
    let score = tool_calls([call(2)], [call(1)], AnyOrder);
    assert_eq!(score.reason(), "find has other arguments: $.id: got 2, expected 1");
}

#[test]
fn calls_under_an_unknown_key_are_never_read_as_no_calls() {
    let beside_prose =
        |key: &str, value| json!({"role": "assistant", "content": "Done.", key: value});
    let hidden = [
        beside_prose("toolCalls", json!([{"function": {"name": "drop", "arguments": "{}"}}])),
        beside_prose("toolInvocations", json!([{"toolName": "drop", "args": {}}])),
        beside_prose("tool_call", json!({"name": "drop", "input": {}})),
    ];
    assert_all(Unknown, hidden.map(|reply| forbidden_tools(reply, "drop")));
    let offered = beside_prose("tools", json!([{"name": "drop", "parameters": {}}]));
    assert_all(Pass, [forbidden_tools(offered, "drop")]);
}
