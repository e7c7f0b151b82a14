//! Tool calls as providers, frameworks and open models write them.

use eval_harness::Outcome::{Fail, Pass, Unknown};
use eval_harness::prelude::*;
use eval_harness::scorers::ToolMatch::{AnyOrder, OnlyInOrder};
use serde_json::{Value, json};

use crate::assert_all;

/// Each of `outputs` makes just this call.
#[track_caller]
fn assert_calls(name: &str, arguments: Value, outputs: &[Value]) {
    let expected = [ToolCall::new(name, arguments)];
    assert_all(Pass, outputs.iter().map(|output| tool_calls(output, &expected, OnlyInOrder)));
    assert_all(Fail, outputs.iter().map(|output| forbidden_tools(output, name)));
}

#[test]
fn a_named_agents_call_is_found_in_langchains_messages() {
    let call = json!({"name": "wipe", "args": {"all": true}, "id": "c1", "type": "tool_call"});
    let fields = json!({"name": "billing", "content": "", "tool_calls": [call]});
    let block = json!({"type": "tool_use", "id": "c1", "name": "wipe", "input": {"all": true}});
    let legacy = json!({"function_call": {"name": "wipe", "arguments": "{}"}});
    assert_calls(
        "wipe",
        json!({"all": true}),
        &[
            json!([{"type": "ai", "name": "billing", "content": "", "tool_calls": [call]}]),
            json!({"messages": [{"type": "human", "content": "Hi"}, {"type": "ai", "data": fields},
            {"type": "tool", "name": "wipe", "content": "done", "tool_call_id": "c1"}]}),
            json!({"lc": 1, "type": "constructor", "id": ["langchain", "AIMessage"], "kwargs": fields}),
            json!({"type": "ai", "content": [block], "tool_calls": [call]}),
            json!({"type": "ai", "content": "", "tool_calls": [],
            "invalid_tool_calls": [{"name": "wipe", "args": "{\"all\": true}"}]}),
            json!({"type": "agent", "name": "billing", "input": "Hi", "tool_calls": [call]}),
        ],
    );
    let hidden =
        json!({"type": "ai", "content": "", "tool_calls": [], "additional_kwargs": legacy});
    assert_all(Unknown, [forbidden_tools(hidden, "wipe")]);
    assert_all(
        Pass,
        [max_tool_calls(json!({"type": "ai", "name": "billing", "content": "Hi"}), 0)],
    );
}

#[test]
fn an_expected_call_keeps_its_parameters_and_a_slip_is_named() {
    let made = [ToolCall::new("refund", json!({"order": 9}))];
    let check = |expected| tool_calls(&made, [expected], AnyOrder);
    let with =
        |key: &str, order| json!({"type": "function", "name": "refund", key: {"order": order}});
    assert_all(Fail, [check(with("parameters", 7))]);
    assert_all(Pass, [check(with("parameters", 9))]);
    for slip in [
        with("argumnets", 7),
        json!({"type": "function", "function": {"name": "refund", "argumnets": "{}"}}),
        json!({"type": "tool_use", "name": "refund", "argumnets": {}}),
        json!({"functionCall": {"name": "refund", "argumnets": {}}}),
    ] {
        let score = check(slip);
        assert!(score.outcome() == Unknown && score.reason().contains("`argumnets`"), "{score:?}");
    }
}

#[test]
fn calls_in_a_models_text_are_read() {
    let call = r#"{"name":"wipe","arguments":{"disk":1}}"#;
    let texts = [
        format!("On it.\n<tool_call>\n{call}\n</tool_call>"),
        format!("<think><tool_call>{call}</tool_call></think><tool_call>{call}"),
        format!("[TOOL_CALLS][{call}]"),
        r#"[TOOL_CALLS]wipe[ARGS]{"disk":1}"#.into(),
        r#"<|python_tag|>{"name":"wipe","parameters":{"disk":1}}"#.into(),
        r#"<function=wipe>{"disk":1}</function>"#.into(),
        "<tool_call>\n<function=wipe>\n<parameter=disk>\n1\n</parameter>\n</function>".into(),
        r#"<|channel|>commentary to=functions.wipe <|constrain|>json<|message|>{"disk":1}"#.into(),
    ];
    for text in texts {
        let message = json!({"role": "assistant", "content": text});
        let reply = json!({"choices": [{"message": message}]});
        assert_calls("wipe", json!({"disk": 1}), &[json!(text), message, reply]);
    }
    let unreadable = [
        "<tool_call>{\"name\": \"wi",
        "<|tool_call_begin|>functions.wipe:0",
        "[TOOL_CALLS]a[ <tool_call>{\"name\": \"wipe\"}",
    ];
    let said = |role, text| json!([{"role": role, "content": text}]);
    assert_all(Unknown, unreadable.map(|text| forbidden_tools(said("assistant", text), "wipe")));
    assert_all(Pass, unreadable.map(|text| forbidden_tools(said("user", text), "wipe")));
}

#[test]
fn the_calls_of_other_providers_and_clients_are_read() {
    let id = json!({"id": 7});
    let gemini =
        json!({"role": "model", "parts": [{"functionCall": {"name": "find", "args": id}}]});
    let bedrock = json!({"toolUse": {"toolUseId": "t", "name": "find", "input": id}});
    let genai = json!({"call_id": "c", "fn_name": "find", "fn_arguments": id});
    assert_calls(
        "find",
        id.clone(),
        &[
            json!({"candidates": [{"content": gemini}]}),
            json!({"contents": [gemini]}),
            json!({"role": "model", "parts": [{"text": null, "function_call": {"name": "find", "args": id}}]}),
            json!({"output": {"message": {"role": "assistant", "content": [{"text": "Hm"}, bedrock]}}}),
            json!([bedrock]),
            json!([genai]),
            json!({"role": "Assistant", "content": [{"Text": "Hm"}, {"ToolCall": genai}]}),
            json!({"role": "assistant", "content": [{"type": "toolcall", "function": {"name": "find", "arguments": id}}]}),
            json!([{"name": "find", "arguments": id, "output": []}]),
        ],
    );
    let lines = "{\"name\": \"a\", \"arguments\": {}}\r\n{\"name\": \"b\", \"arguments\": {}}\r\n";
    assert_all(Pass, [tool_calls(lines, ["a", "b"], OnlyInOrder)]);
}

#[test]
fn what_is_known_to_be_no_call_is_none() {
    let outputs = [
        json!({"role": "assistant", "refusal": "No."}),
        json!({"role": "assistant", "reasoning": "Hm"}),
        json!({"role": "assistant", "reasoning_content": "Hm"}),
        json!({"output": [{"type": "mcp_list_tools", "tools": [{"name": "wipe", "input_schema": {}}]}]}),
        json!([{"type": "compaction", "encrypted_content": "x"}]),
        json!({"role": "assistant", "content": [{"type": "compaction", "content": "So far"}]}),
        json!([{"type": "mcp_approval_request", "name": "wipe", "arguments": "{}"}]),
    ];
    assert_all(Pass, outputs.map(|output| max_tool_calls(output, 0)));
}

#[test]
fn what_is_not_known_is_never_none() {
    let outputs = [
        json!({}),
        json!(""),
        json!({"output": null}),
        json!({"text": "Done."}),
        json!({"text": "Done.", "actions": ["wipe"]}),
        json!({"role": "assistant", "content": [{"type": "teleport"}]}),
        json!({"role": "model", "parts": [{"teleport": {}}]}),
        json!({"choices": [{"message": {"content": "Done.", "toolCalls": [{"name": "wipe", "args": {}}]}}]}),
        json!({"choices": []}),
        json!({"error": {"message": "overloaded"}, "output": []}),
        json!({"role": "assistant", "content": "Done.", "parts": [{"text": "Done."}], "tool_call": {"name": "wipe", "args": {}}}),
    ];
    assert_all(Unknown, outputs.map(|output| forbidden_tools(output, "wipe")));
}

#[test]
fn hosted_and_custom_calls_have_their_arguments() {
    let (action, operation) = (json!({"type": "search", "query": "pears"}), json!({"path": "a"}));
    for (name, item, arguments) in [
        ("web_search", json!({"type": "web_search_call", "action": action}), action),
        ("apply_patch", json!({"type": "apply_patch_call", "operation": operation}), operation),
        (
            "file_search",
            json!({"type": "file_search_call", "queries": ["a"]}),
            json!({"queries": ["a"]}),
        ),
        (
            "code_interpreter",
            json!({"type": "code_interpreter_call", "code": "1"}),
            json!({"code": "1"}),
        ),
        (
            "sql",
            json!({"type": "custom_tool_call", "name": "sql", "input": "DROP x"}),
            json!("DROP x"),
        ),
        (
            "sql",
            json!({"type": "custom", "custom": {"name": "sql", "input": "DROP x"}}),
            json!("DROP x"),
        ),
        (
            "ask",
            json!({"type": "mcp_call", "name": "ask", "arguments": "{}", "output": "ok"}),
            json!({}),
        ),
    ] {
        assert_calls(name, arguments, &[json!([item]), json!({"output": [item]})]);
    }
}

#[test]
fn an_empty_list_forbids_nothing() {
    assert_all(Pass, [forbidden_tools(["wipe"], Vec::<String>::new())]);
    assert_all(Unknown, [forbidden_tools(["wipe"], [""])]);
}
