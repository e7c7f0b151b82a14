//! Routes, and what requests hold.

use serde_json::{Value, json};

use crate::provider::{Format, Role, Route};

/// One conversation in every format: a system prompt, a question, a call of `find` and its result.
fn conversations() -> Vec<(&'static str, Format, Value)> {
    let arguments = json!({"id": 7});
    let chat = json!({"model": "m", "tools": [{"type": "function", "function": {"name": "find"}}], "messages": [
        {"role": "system", "content": [{"type": "text", "text": "Be brief."}]},
        {"role": "user", "content": "Hi"},
        {"role": "assistant", "content": "Wait", "tool_calls": [
            {"id": "c1", "function": {"name": "find", "arguments": "{\"id\":7}"}}]},
        {"role": "tool", "tool_call_id": "c1", "content": "found"},
    ]});
    let text = |text| json!({"type": "text", "text": text});
    let responses = json!({"model": "m", "instructions": "Be brief.", "input": [
        {"role": "user", "content": "Hi"},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Wait"}]},
        {"type": "function_call", "call_id": "c1", "name": "find", "arguments": "{\"id\":7}"},
        {"type": "function_call_output", "call_id": "c1", "output": "found"},
    ], "tools": [{"type": "function", "name": "find"}]});
    let anthropic = json!({"model": "m", "system": "Be brief.", "tools": [{"name": "find"}], "messages": [
        {"role": "user", "content": "Hi"},
        {"role": "assistant", "content": [text("Wait"),
            {"type": "tool_use", "id": "c1", "name": "find", "input": arguments}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": [text("found")]}]},
    ]});
    let gemini = json!({"systemInstruction": {"parts": [{"text": "Be brief."}]}, "contents": [
        {"parts": [{"text": "Hi"}]},
        {"role": "model", "parts": [{"text": "Wait"}, {"functionCall": {"name": "find", "args": arguments}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "find", "response": {"result": "found"}}}]},
    ], "tools": [{"functionDeclarations": [{"name": "find"}]}]});
    let interactions = json!({"model": "m", "system_instruction": "Be brief.", "input": [
        {"type": "user_input", "content": [text("Hi")]},
        {"type": "model_output", "content": [text("Wait")]},
        {"type": "function_call", "id": "c1", "name": "find", "arguments": arguments},
        {"type": "function_result", "call_id": "c1", "result": "found"},
    ], "tools": [{"type": "function", "name": "find"}]});
    let bedrock = json!({"system": [{"text": "Be brief."}, {"cachePoint": {}}], "messages": [
        {"role": "user", "content": [{"text": "Hi"}]},
        {"role": "assistant", "content": [{"text": "Wait"},
            {"toolUse": {"toolUseId": "c1", "name": "find", "input": arguments}}]},
        {"role": "user", "content": [{"toolResult": {"toolUseId": "c1", "content": [{"json": "found"}]}}]},
    ], "toolConfig": {"tools": [{"toolSpec": {"name": "find"}}, {"cachePoint": {}}]}});
    vec![
        ("/v1/chat/completions", Format::OpenAiChat, chat.clone()),
        ("/api/chat", Format::Ollama, chat.clone()),
        ("/v2/chat", Format::Cohere, chat),
        ("/v1/responses", Format::OpenAiResponses, responses),
        ("/v1/messages", Format::Anthropic, anthropic),
        ("/v1beta/models/m:streamGenerateContent", Format::Gemini, gemini),
        ("/v1beta/interactions", Format::GeminiInteractions, interactions),
        ("/model/m/converse", Format::Bedrock, bedrock),
    ]
}

pub(super) fn bodies() -> Vec<Value> {
    conversations().into_iter().map(|(.., body)| body).collect()
}

#[test]
fn every_format_gives_the_same_conversation_and_the_places_of_its_prompt_and_tools() {
    for (path, format, body) in conversations() {
        let route = Route { format: Some(format), model: Some("m".into()) };
        assert_eq!(Route::of("POST", path, &body), route);
        let request = format.request(&body);
        let turns: Vec<_> = request.messages.iter().map(|it| (it.role, &*it.text)).collect();
        let right = [
            (Role::System, "Be brief."),
            (Role::User, "Hi"),
            (Role::Assistant, "Wait"),
            (Role::Tool, ""),
        ];
        assert_eq!(turns, right, "{path}");
        let (call, result) = (&request.messages[2].calls[0], &request.messages[3].results[0]);
        assert_eq!(
            (&*call.name, &call.arguments, &call.id),
            ("find", &json!({"id": 7}), &result.id)
        );
        assert!(
            result.text.contains("found") && request.messages.iter().all(|it| it.unread.is_none())
        );
        let ([prompt], [tool]) = (&request.instructions[..], &request.tools[..]) else {
            panic!("{request:?}")
        };
        assert_eq!(body.pointer(&prompt.pointer).unwrap(), "Be brief.");
        assert!(tool.text == "find" && tool.pointer.ends_with("/0"), "{tool:?}");
        assert!(body.pointer(&tool.pointer).unwrap().to_string().contains("find"));
    }
}

#[test]
fn a_model_in_the_path_outranks_one_in_the_body() {
    let body = json!({"model": "other", "messages": [], "anthropic_version": "v"});
    for (path, model) in [
        ("/openai/deployments/cheap/chat/completions", "cheap"),
        ("/model/us.amazon.nova-lite-v1%3A0/converse-stream", "us.amazon.nova-lite-v1:0"),
        ("/model/arn%3Aaws%3Aprofile%2Fx/invoke", "arn:aws:profile/x"),
        ("/v1/projects/p/locations/l/publishers/google/models/flash:generateContent", "flash"),
        ("/v1/projects/p/locations/l/publishers/anthropic/models/claude@1:rawPredict", "claude@1"),
    ] {
        let route = Route::of("POST", path, &body);
        assert!(route.format.is_some() && route.model.as_deref() == Some(model), "{route:?}");
    }
}

#[test]
fn free_routes_and_those_of_other_services_are_no_models() {
    let named = json!({"model": "m", "messages": []});
    for (method, path, body) in [
        ("POST", "/v1/messages/count_tokens", &named),
        ("POST", "/v1beta/models/m:countTokens", &named),
        ("POST", "/api/show", &named),
        ("GET", "/v1/chat/completions", &Value::Null),
        ("POST", "/v1/threads/t/messages", &json!({"content": "Hi"})),
        ("POST", "/surveys/1/responses", &json!({"input": "Yes"})),
        ("POST", "/api/chat", &json!({"messages": []})),
    ] {
        assert_eq!(Route::of(method, path, body), Route::default(), "{path}");
    }
}
