//! Tools, histories and scripted turns in the built-in row.

use serde_json::{Value, json};

use super::*;
use crate::Outcome;
use crate::data::Row;

fn set(row: Value) -> Set<Row> {
    load("s.jsonl", row.to_string())
}

fn outcome(row: Value, output: Value) -> Outcome {
    let output = output.as_str().map_or_else(|| output.to_string(), str::to_owned);
    set(row).rows()[0].score(&output).outcome()
}

#[test]
fn expected_and_forbidden_tools_are_graded() {
    let call = |name, order| json!({"name": name, "arguments": {"order": order}});
    let made = json!([call("find", 7), call("refund", 7)]);
    for (mut row, right) in [
        (json!({"expected_tools": ["refund", "find"]}), Outcome::Pass),
        (json!({"expected_tools": ["refund", "find"], "tool_match": "in order"}), Outcome::Fail),
        (json!({"expected_tools": "refund", "tool_match": "only_any_order"}), Outcome::Fail),
        (json!({"expected_tools": [call("refund", 7), "find"]}), Outcome::Pass),
        (
            json!({"reference_tool_calls": [{"name": "refund", "args": {"order": 9}}]}),
            Outcome::Fail,
        ),
        (json!({"expected_tools": []}), Outcome::Fail),
        (json!({"forbidden_tools": "wipe"}), Outcome::Pass),
        (json!({"forbidden_tools": ["wipe", "refund"]}), Outcome::Fail),
    ] {
        row["input"] = "q".into();
        assert_eq!(outcome(row.clone(), made.clone()), right, "{row}");
    }
    let row = json!({"input": "q", "expected": "Done", "forbidden_tools": "wipe"});
    assert_eq!(outcome(row, "Done".into()), Outcome::Unknown);
}

#[test]
fn a_history_keeps_its_calls_and_results_in_any_form() {
    let call = json!({"name": "find", "arguments": r#"{"order":7}"#});
    let openai = json!([
        {"role": "user", "content": "Where is 7?"},
        {"role": "assistant", "content": "", "tool_calls": [{"id": "call_1", "type": "function", "function": call}]},
        {"role": "tool", "content": "late", "tool_call_id": "call_1"},
        {"role": "user", "content": "Refund it"},
    ]);
    let mut no_content = openai.clone();
    no_content[1]["content"] = Value::Null;
    let anthropic = json!([
        {"role": "user", "content": "Where is 7?"},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "call_1", "name": "find", "input": {"order": 7}}]},
        {"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "call_1", "content": "late"},
            {"type": "text", "text": "Refund it"},
        ]},
    ]);
    let ragas = json!([
        {"type": "human", "content": "Where is 7?"},
        {"type": "ai", "content": "", "tool_calls": [{"name": "find", "args": {"order": 7}}]},
        {"type": "tool", "content": "late"},
    ]);
    for mut row in [
        json!({"input": no_content}),
        json!({"messages": anthropic}),
        json!({"history": ragas, "input": "Refund it"}),
    ] {
        row["expected_tools"] = "refund".into();
        assert_eq!(serde_json::to_value(set(row).rows()[0].messages()).unwrap(), openai);
    }
}

#[test]
fn each_turn_is_graded_on_its_own_reply() {
    let row = json!({
        "input": "Hi",
        "turns": [{"user": "Refund 7", "must_include": "sure"}, "Yes"],
        "expected": "Done",
    });
    let set = set(row.clone());
    let turns = set.rows()[0].turns();
    assert_eq!(turns.iter().map(|it| it.input()).collect::<Vec<_>>(), ["Hi", "Refund 7", "Yes"]);
    assert!(turns[0].score("Hello").is_none());
    for (replies, right) in [
        (json!(["Hello", "Are you sure?", "Done"]), Outcome::Pass),
        (json!(["Are you sure?", "Hello", "Done"]), Outcome::Fail),
        (json!(["Hello", "Are you sure?", "No"]), Outcome::Fail),
        (json!(["Are you sure?", "Done"]), Outcome::Unknown),
        (json!("Done"), Outcome::Unknown),
    ] {
        assert_eq!(outcome(row.clone(), replies.clone()), right, "{replies}");
    }
    let forbidding = |column: &str| json!({"turns": ["Hi", "Bye"], column: "wipe"});
    assert_eq!(outcome(forbidding("must_not_include"), json!(["I wipe it", "Bye"])), Outcome::Fail);
    assert_eq!(outcome(forbidding("must_not_include"), json!(["Hello", "Bye"])), Outcome::Pass);
    assert_eq!(outcome(forbidding("forbidden_tools"), json!([["wipe"], ["find"]])), Outcome::Fail);
    assert_eq!(outcome(forbidding("forbidden_tools"), json!(["Hello", "Bye"])), Outcome::Unknown);
    let alone = r#"{"id": "a", "turns": [{"input": "q", "expected": "a"}, {"input": "r", "expected": "b"}]}"#;
    assert_eq!(load::<Row>("s.json", alone).names(), ["a"]);
}

#[test]
fn each_field_is_in_the_fingerprint_of_its_side() {
    let changed = |key: &str, before: Value, after: Value| {
        let [before, after] = [before, after].map(|value| {
            let mut row = json!({"input": "q", "expected_tools": "find"});
            row[key] = value;
            set(row).infos.remove(0)
        });
        (before.input != after.input, before.grading != after.grading)
    };
    let called =
        |n| json!([{"role": "assistant", "tool_calls": [{"name": "f", "arguments": {"n": n}}]}]);
    let checked = |answer| json!([{"input": "r", "expected": answer}]);
    assert_eq!(changed("history", called(1), called(2)), (true, false));
    assert_eq!(changed("turns", json!(["r"]), json!(["s"])), (true, false));
    assert_eq!(changed("turns", checked("a"), checked("b")), (false, true));
    assert_eq!(changed("expected_tools", json!("a"), json!("b")), (false, true));
    assert_eq!(changed("tool_match", Value::Null, json!("in_order")), (false, true));
    assert_eq!(changed("forbidden_tools", Value::Null, json!("a")), (false, true));
}

#[test]
fn what_would_go_unchecked_is_refused() {
    for (mut row, cause) in [
        (json!({"forbidden_tools": "wipe|drop"}), "is not the name of one tool"),
        (json!({"expected_tools": [{"name": "a", "argumnets": {"n": 1}}]}), "argumnets"),
        (json!({"expected_tools": [{"name": "a", "output": "b"}]}), "only a call's name"),
        (json!({"expected": "a", "tool_match": "in_order"}), "has no `expected_tools`"),
        (json!({"turns": ["r"]}), "nothing to check"),
        (json!({"turns": [{"input": "r", "criterion": "polite"}]}), "at `0.criterion`"),
        (json!({"turns": [{"role": "assistant", "content": "r"}]}), "`history`"),
    ] {
        row["input"] = "q".into();
        assert_has(&refusal::<Row>("s.jsonl", row.to_string()), cause);
    }
}
