//! One reply in every format, whole and streamed: it thinks "Hm", says "Hé", and calls
//! `find({"id": 7})`, for 100 tokens in and 20 out.

use serde_json::{Value, json};

use crate::provider::Format;

pub struct Sample {
    pub format: Format,
    pub whole: Value,
    pub stream: Vec<u8>,
}

pub fn sse(events: Value) -> Vec<u8> {
    let events = events.as_array().unwrap().iter();
    events.map(|event| format!("data: {event}\n\n")).collect::<String>().into()
}

/// A frame of AWS's event stream, with blank checksums.
pub fn frame(header: &str, kind: &str, payload: &Value) -> Vec<u8> {
    let name = [&[header.len() as u8], header.as_bytes()].concat();
    let headers = [&name[..], &[7, 0, kind.len() as u8], kind.as_bytes()].concat();
    let payload = payload.to_string().into_bytes();
    let lengths = [16 + headers.len() + payload.len(), headers.len(), 0];
    let prelude = lengths.map(|length| (length as u32).to_be_bytes()).concat();
    [prelude, headers, payload, vec![0; 4]].concat()
}

pub fn all() -> [Sample; 8] {
    [chat(), responses(), anthropic(), gemini(), interactions(), bedrock(), ollama(), cohere()]
}

fn function_call(arguments: &str) -> Value {
    json!({"id": "c1", "type": "function", "function": {"name": "find", "arguments": arguments}})
}

fn chat() -> Sample {
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 20});
    let message = json!({"role": "assistant", "reasoning_content": "Hm", "content": "Hé",
        "tool_calls": [function_call("{\"id\":7}")]});
    let delta = |delta| json!({"choices": [{"index": 0, "delta": delta}]});
    Sample {
        format: Format::OpenAiChat,
        whole: json!({"choices": [{"message": message, "finish_reason": "tool_calls"}], "usage": usage}),
        stream: sse(json!([
            delta(json!({"reasoning_content": "Hm"})),
            delta(json!({"content": "H"})),
            delta(json!({"content": "é", "tool_calls": [function_call("{\"id\"")]})),
            delta(json!({"tool_calls": [{"index": 0, "function": {"arguments": ":7}"}}]})),
            {"choices": [{"delta": {}, "finish_reason": "tool_calls"}], "usage": usage},
        ])),
    }
}

fn responses() -> Sample {
    let output = json!([
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm"}]},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Hé"}]},
        {"type": "function_call", "call_id": "c1", "name": "find", "arguments": "{\"id\":7}"},
    ]);
    let usage = json!({"input_tokens": 100, "output_tokens": 20});
    let done = |at: usize| json!({"type": "response.output_item.done", "item": output[at]});
    Sample {
        format: Format::OpenAiResponses,
        stream: sse(json!([
            {"type": "response.created", "response": {"error": null}},
            done(0),
            {"type": "response.output_text.delta", "delta": "Hé"},
            done(1),
            done(2),
            {"type": "response.completed", "response": {"output": [], "usage": usage}},
        ])),
        whole: json!({"object": "response", "status": "completed", "output": output, "usage": usage}),
    }
}

fn anthropic() -> Sample {
    let call = |input| json!({"type": "tool_use", "id": "c1", "name": "find", "input": input});
    let delta = |at, delta| json!({"type": "content_block_delta", "index": at, "delta": delta});
    Sample {
        format: Format::Anthropic,
        whole: json!({"type": "message", "role": "assistant", "stop_reason": "tool_use",
            "content": [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Hé"},
                call(json!({"id": 7}))],
            "usage": {"input_tokens": 100, "output_tokens": 20}}),
        stream: sse(json!([
            {"type": "message_start", "message": {"usage": {"input_tokens": 100, "output_tokens": 1}}},
            {"type": "ping"},
            delta(0, json!({"type": "thinking_delta", "thinking": "Hm"})),
            delta(1, json!({"type": "text_delta", "text": "Hé"})),
            {"type": "content_block_start", "index": 2, "content_block": call(json!({}))},
            delta(2, json!({"type": "input_json_delta", "partial_json": "{\"id\":7}"})),
            {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 20}},
            {"type": "message_stop"},
        ])),
    }
}

fn gemini() -> Sample {
    let parts = [
        json!({"text": "Hm", "thought": true}),
        json!({"text": "Hé"}),
        json!({"functionCall": {"name": "find", "args": {"id": 7}}, "thoughtSignature": "x"}),
    ];
    let usage =
        json!({"promptTokenCount": 100, "candidatesTokenCount": 5, "thoughtsTokenCount": 15});
    let reply = |parts: &[Value], reason: Option<&str>| {
        let candidate =
            json!({"content": {"role": "model", "parts": parts}, "finishReason": reason});
        json!({"candidates": [candidate], "usageMetadata": usage})
    };
    Sample {
        format: Format::Gemini,
        whole: reply(&parts, Some("STOP")),
        stream: sse(json!([reply(&parts[..2], None), reply(&parts[2..], Some("STOP"))])),
    }
}

fn interactions() -> Sample {
    let usage =
        json!({"total_input_tokens": 100, "total_output_tokens": 5, "total_thought_tokens": 15});
    let text = |text| json!({"type": "text", "text": text});
    let call =
        |with| json!({"type": "function_call", "id": "c1", "name": "find", "arguments": with});
    let delta = |at, delta| json!({"event_type": "step.delta", "index": at, "delta": delta});
    Sample {
        format: Format::GeminiInteractions,
        whole: json!({"object": "interaction", "status": "requires_action", "usage": usage, "steps": [
            {"type": "thought", "summary": [text("Hm")]},
            {"type": "model_output", "content": [text("Hé")]},
            call(json!({"id": 7})),
        ]}),
        stream: sse(json!([
            {"event_type": "interaction.created", "interaction": {"status": "in_progress"}},
            delta(0, json!({"type": "thought_summary", "content": text("Hm")})),
            delta(1, text("Hé")),
            {"event_type": "step.start", "index": 2, "step": call(json!({}))},
            delta(2, json!({"type": "arguments_delta", "arguments": "{\"id\":7}"})),
            {"event_type": "interaction.completed",
                "interaction": {"status": "requires_action", "usage": usage}},
        ])),
    }
}

fn bedrock() -> Sample {
    let usage = json!({"inputTokens": 100, "outputTokens": 20});
    let content = json!([{"reasoningContent": {"reasoningText": {"text": "Hm"}}}, {"text": "Hé"},
        {"toolUse": {"toolUseId": "c1", "name": "find", "input": {"id": 7}}}]);
    let delta = |at, delta| ("contentBlockDelta", json!({"contentBlockIndex": at, "delta": delta}));
    let start = json!({"toolUse": {"toolUseId": "c1", "name": "find"}});
    let events = [
        ("messageStart", json!({"role": "assistant"})),
        delta(0, json!({"reasoningContent": {"text": "Hm"}})),
        delta(1, json!({"text": "Hé"})),
        ("contentBlockStart", json!({"contentBlockIndex": 2, "start": start})),
        delta(2, json!({"toolUse": {"input": "{\"id\":7}"}})),
        ("messageStop", json!({"stopReason": "tool_use"})),
        ("metadata", json!({"usage": usage})),
    ];
    Sample {
        format: Format::Bedrock,
        whole: json!({"output": {"message": {"role": "assistant", "content": content}},
            "stopReason": "tool_use", "usage": usage}),
        stream: events.map(|(kind, payload)| frame(":event-type", kind, &payload)).concat(),
    }
}

fn ollama() -> Sample {
    let calls = json!([{"function": {"name": "find", "arguments": {"id": 7}}}]);
    let message =
        json!({"role": "assistant", "thinking": "Hm", "content": "Hé", "tool_calls": calls});
    let last = |message: &Value| {
        json!({"message": message, "done": true, "done_reason": "stop",
            "prompt_eval_count": 100, "eval_count": 20})
    };
    let first = json!({"message": message, "done": false});
    Sample {
        format: Format::Ollama,
        whole: last(&message),
        stream: format!("{first}\n{}\n", last(&json!({"content": ""}))).into(),
    }
}

fn cohere() -> Sample {
    let usage = json!({"billed_units": {"input_tokens": 100, "output_tokens": 20.0},
        "tokens": {"input_tokens": 600, "output_tokens": 31}});
    let event = |kind, message| json!({"type": kind, "index": 0, "delta": {"message": message}});
    Sample {
        format: Format::Cohere,
        whole: json!({"finish_reason": "TOOL_CALL", "usage": usage, "message": {"role": "assistant",
            "tool_plan": "Hm", "content": [{"type": "text", "text": "Hé"}],
            "tool_calls": [function_call("{\"id\":7}")]}}),
        stream: sse(json!([
            event("message-start", json!({"role": "assistant"})),
            event("tool-plan-delta", json!({"tool_plan": "Hm"})),
            event("content-delta", json!({"content": {"text": "Hé"}})),
            event("tool-call-start", json!({"tool_calls": function_call("")})),
            event("tool-call-delta", json!({"tool_calls": {"function": {"arguments": "{\"id\":7}"}}})),
            {"type": "message-end", "delta": {"finish_reason": "TOOL_CALL", "usage": usage}},
        ])),
    }
}
