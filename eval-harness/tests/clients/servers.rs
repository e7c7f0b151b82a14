//! One server on loopback that speaks OpenAI's chat, Ollama's chat and MCP.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::{Value, json};

/// Fixed, since the upstream is part of what makes two requests the same.
pub const URL: &str = "http://127.0.0.1:27813";
const SESSION: &str = "mcp-session-id: 5f0c";

static IS_INITIALIZED: AtomicBool = AtomicBool::new(false);

pub fn start() {
    let listener = TcpListener::bind(URL.trim_start_matches("http://")).expect("a free port");
    std::thread::spawn(move || listener.incoming().flatten().for_each(serve));
}

fn serve(mut stream: TcpStream) {
    let (mut reader, mut head) = (BufReader::new(&stream), String::new());
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head).unwrap() > 0 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let request = serde_json::from_slice(&body).unwrap_or_default();
    let (status, kind, body) = match head.split(' ').nth(1) {
        Some("/v1/chat/completions") => openai(&request),
        Some("/api/chat") => ollama(),
        Some("/mcp") => mcp(&request, head.contains(SESSION)),
        _ => (404, "text/plain", String::new()),
    };
    let head = format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-type: {kind}");
    let _ = write!(stream, "{head}\r\n{SESSION}\r\n\r\n{body}");
}

type Reply = (u16, &'static str, String);

fn openai(request: &Value) -> Reply {
    let call = json!({"index": 0, "id": "c1", "type": "function",
        "function": {"name": "find", "arguments": "{\"city\":\"Lima\"}"}});
    let message = json!({"role": "assistant", "content": "Lima", "tool_calls": [call]});
    let reply = |object, key: &str| {
        json!({"id": "r", "object": object, "created": 1, "model": "small",
            "choices": [{"index": 0, key: message, "finish_reason": "tool_calls"}],
            "usage": {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 11}})
    };
    if request["stream"] == true {
        let chunk = reply("chat.completion.chunk", "delta");
        return (200, "text/event-stream", format!("data: {chunk}\n\ndata: [DONE]\n\n"));
    }
    (200, "application/json", reply("chat.completion", "message").to_string())
}

fn ollama() -> Reply {
    let reply = json!({"model": "small", "created_at": "2025-01-01T00:00:00Z", "done": true,
        "message": {"role": "assistant", "content": "Lima"}, "done_reason": "stop",
        "prompt_eval_count": 9, "eval_count": 2});
    (200, "application/json", reply.to_string())
}

fn mcp(request: &Value, is_in_session: bool) -> Reply {
    let mut reply = json!({"jsonrpc": "2.0", "id": request["id"]});
    match request["method"].as_str() {
        Some("initialize") => {
            reply["result"] = json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                "serverInfo": {"name": "atlas", "version": "1"}});
        }
        Some("notifications/initialized") if is_in_session => {
            IS_INITIALIZED.store(true, SeqCst);
            return (202, "text/plain", String::new());
        }
        _ if !is_in_session || !IS_INITIALIZED.load(SeqCst) => {
            return (422, "text/plain", "no session".into());
        }
        _ if request["params"]["name"] == "capital" => {
            reply["result"] = json!({"content": [{"type": "text", "text": "Lima"}]});
        }
        _ => reply["error"] = json!({"code": -32602, "message": "no such tool"}),
    }
    (200, "text/event-stream", format!("event: message\ndata: {reply}\n\n"))
}
