//! Cutting prompts into sentences, and leaving a sentence or a tool out of a request.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::provider::{Omission, sentences};

const CHAT: &str = "/v1/chat/completions";
const GEMINI: &str = "/v1beta/models/m:generateContent";

fn texts(prompt: &str) -> Vec<String> {
    sentences(prompt).into_iter().map(|sentence| sentence.text).collect()
}

fn without(omission: &Omission, url: &str, body: &Value) -> Option<Value> {
    let changed = omission.apply("POST", url, body.to_string().as_bytes())?;
    Some(serde_json::from_str(&changed).unwrap())
}

fn sentence(text: &str) -> Omission {
    Omission::Sentences(vec![text.into()])
}

#[test]
fn a_prompt_is_cut_as_a_reader_would_cut_it() {
    let prompt = "# Role\r\nYou help, e.g. Dr. Lee. Quote prices such as $4.50 in full, and never\r\n\
                  round them.\r\n\r\nHouse rules:\n1. Be brief. Very brief.\n- Use English\n  Always.\n\
                  <format>\n```json\n{\"a\": 1}\n\n- no item\n```\n</format>\n---\nNo emoji\nname: Ada\n丁寧に。短く。";
    let expected = [
        "You help, e.g. Dr. Lee.",
        "Quote prices such as $4.50 in full, and never round them.",
        "Be brief. Very brief.",
        "Use English Always.",
        "```json {\"a\": 1} - no item ```",
        "No emoji",
        "name: Ada",
        "丁寧に。",
        "短く。",
    ];
    assert_eq!(texts(prompt), expected);
}

#[test]
fn a_sentence_goes_whole_with_its_marker_and_nothing_else_does() {
    let chat = |prompt: &str| {
        let user = json!({"role": "user", "content": "Be brief."});
        json!({"model": "m", "messages": [{"role": "system", "content": prompt}, user]})
    };
    for (before, after) in [
        ("Be brief. Be kind.", "Be kind."),
        ("Be kind. Be brief.\n\nBe fair.", "Be kind.\n\nBe fair."),
        ("Be kind.\n\nBe brief. Be fair.", "Be kind.\n\nBe fair."),
        ("- Be kind.\n- Be brief.\n- Be fair.\n", "- Be kind.\n- Be fair.\n"),
        ("Be brief. Never say: Be brief. Be brief.", "Never say: Be brief."),
    ] {
        assert_eq!(without(&sentence("Be brief."), CHAT, &chat(before)), Some(chat(after)));
    }
    assert_eq!(without(&sentence("Be brief."), CHAT, &chat("Be kind.")), None);
    let both = Omission::Sentences(vec!["Be brief.".into(), "Be fair.".into()]);
    assert_eq!(without(&both, CHAT, &chat("Be kind. Be brief.")), None);
}

#[test]
fn the_last_sentence_takes_its_empty_prompt_with_it() {
    let (user, text) = (json!({"role": "user", "content": "Hi"}), json!({"text": "Be brief."}));
    let plain = json!({"model": "m", "max_tokens": 9, "messages": [user]});
    let contents = json!({"contents": [{"parts": [{"text": "Hi"}]}]});
    let system = json!({"role": "system", "content": [{"type": "text", "text": "Be brief."}]});
    for (url, bare, key, prompt) in [
        (CHAT, &plain, "messages", json!([system, user])),
        (
            "/v1/responses",
            &json!({"model": "m", "input": "Hi"}),
            "instructions",
            json!("Be brief."),
        ),
        ("/v1/messages", &plain, "system", json!("Be brief.")),
        ("/v1/messages", &plain, "system", json!([{"type": "text", "text": "Be brief."}])),
        ("/model/m/converse", &plain, "system", json!([text, {"cachePoint": {"type": "default"}}])),
        (GEMINI, &contents, "systemInstruction", json!({"role": "user", "parts": [text]})),
    ] {
        let mut body = bare.clone();
        body[key] = prompt;
        assert_eq!(without(&sentence("Be brief."), url, &body).as_ref(), Some(bare), "{body}");
    }
}

#[test]
fn a_tool_takes_with_it_whatever_names_it_or_needs_a_tool() {
    let function = |name| json!({"type": "function", "function": {"name": name}});
    let allowed = |tools| json!({"type": "allowed_tools", "allowed_tools": {"tools": tools}});
    let (a, b) = (function("a"), function("b"));
    let declared = |names: &[&str]| {
        let functions: Vec<_> = names.iter().map(|name| json!({"name": name})).collect();
        let config = json!({"mode": "ANY", "allowedFunctionNames": names});
        json!({"tools": [{"functionDeclarations": functions}], "toolConfig": {"functionCallingConfig": config}})
    };
    let spec = |name| json!({"toolSpec": {"name": name}});
    for (url, before, after) in [
        (
            CHAT,
            json!({"tools": [a], "tool_choice": "required", "parallel_tool_calls": false}),
            json!({}),
        ),
        (CHAT, json!({"tools": [a, b], "tool_choice": a}), json!({"tools": [b]})),
        (CHAT, json!({"tools": [a, b], "tool_choice": b}), json!({"tools": [b], "tool_choice": b})),
        (
            CHAT,
            json!({"tools": [a, b], "tool_choice": allowed(json!([a, b]))}),
            json!({"tools": [b], "tool_choice": allowed(json!([b]))}),
        ),
        (CHAT, json!({"functions": [{"name": "a"}], "function_call": {"name": "a"}}), json!({})),
        (
            "/v1/responses",
            json!({"tools": [{"type": "a"}, {"type": "b"}], "tool_choice": {"type": "a"}}),
            json!({"tools": [{"type": "b"}]}),
        ),
        (
            "/v1/messages",
            json!({"tools": [{"name": "a"}], "tool_choice": {"type": "any"}}),
            json!({}),
        ),
        (
            "/v1/messages",
            json!({"tools": [{"name": "b"}, {"name": "a"}], "tool_choice": {"type": "tool", "name": "a"}}),
            json!({"tools": [{"name": "b"}]}),
        ),
        (GEMINI, declared(&["a"]), json!({})),
        (GEMINI, declared(&["a", "b"]), declared(&["b"])),
        (
            GEMINI,
            json!({
                "tools": [{"function_declarations": [{"name": "a"}]}, {"googleSearch": {}}],
                "tool_config": {"function_calling_config": {"mode": "AUTO"}},
            }),
            json!({"tools": [{"googleSearch": {}}]}),
        ),
        (
            "/model/m/converse",
            json!({"toolConfig": {"tools": [spec("a")], "toolChoice": {"any": {}}}}),
            json!({}),
        ),
        (
            "/model/m/converse",
            json!({"toolConfig": {"tools": [spec("a"), spec("b")], "toolChoice": {"tool": {"name": "a"}}}}),
            json!({"toolConfig": {"tools": [spec("b")]}}),
        ),
        ("/api/chat", json!({"tools": [a]}), json!({})),
        (
            "/v2/chat",
            json!({"tools": [a], "tool_choice": "REQUIRED", "strict_tools": true}),
            json!({}),
        ),
    ] {
        let whole = |mut body: Value| {
            for key in ["messages", "contents", "input"] {
                body[key] = json!([{"role": "user", "content": "Hi"}]);
            }
            (body["model"], body["max_tokens"]) = ("m".into(), 9.into());
            body
        };
        let (tool, before, after) = (Omission::Tool("a".into()), whole(before), whole(after));
        assert_eq!(without(&tool, url, &before).as_ref(), Some(&after), "{before}");
        assert_eq!(without(&tool, url, &after), None);
    }
}

#[test]
fn the_fields_of_schemas_keep_their_order() {
    let body = |prompt: &str, tool: &str| {
        format!(
            r#"{{"model":"m","messages":[{{"role":"system","content":"{prompt}"}}],"tools":[{tool}{{"name":"b","why":1.0,"answer":2}}],"response_format":{{"why":1,"answer":2}}}}"#
        )
    };
    let (tool, prompt) = (r#"{"name":"a"},"#, "Be brief. Be kind.");
    let apply = |omission: Omission| omission.apply("POST", CHAT, body(prompt, tool).as_bytes());
    assert_eq!(apply(sentence("Be brief.")), Some(body("Be kind.", tool)));
    assert_eq!(apply(Omission::Tool("a".into())), Some(body(prompt, "")));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_sentence_of_any_prompt_can_be_left_out(
        prompt in "(Go|é|短|。|\\. |- |1\\. |```|<a>|# |:| |\u{a0}|\u{2028}|\r|\n){0,30}",
    ) {
        let body = json!({"model": "m", "instructions": prompt, "input": "Hi"});
        for text in texts(&prompt) {
            let left = without(&sentence(&text), "/v1/responses", &body).unwrap();
            prop_assert!(left["instructions"].as_str().unwrap_or_default().len() < prompt.len());
        }
    }
}
