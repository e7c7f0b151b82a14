//! A tool server that speaks MCP over HTTP.

use serde_json::json;

use super::client::*;
use super::provider::*;
use super::*;

const FAILED: &str = "data: {\"jsonrpc\":\"2.0\",\"id\":1,\"error\":{\"code\":-32602}}\n\n";

/// Initializes a session, calls each of `tools`, and ends the session.
fn converse(provider: &Provider, tools: &[&str], attempt: &Attempt) -> Vec<String> {
    let url = attempt.endpoint(&provider.url);
    let initialize = json!({"method": "initialize", "params": {"protocolVersion": "2025-06-18"}});
    let begun = client().post(&url).send(initialize.to_string()).unwrap();
    let session = begun.headers()["mcp-session-id"].to_str().unwrap();
    let listening = client().get(&url).header("mcp-session-id", session).call().unwrap();
    assert_eq!(listening.status(), 405);
    let send = |method: &str| {
        post(&url, &[("mcp-session-id", session)], &json!({"method": method}).to_string()).1
    };
    send("notifications/initialized");
    let replies = tools.iter().map(|tool| send(tool)).collect();
    client().delete(&url).header("mcp-session-id", session).call().unwrap();
    replies
}

#[test]
fn a_session_works_live_in_replay_and_when_only_its_last_call_is_new() {
    let project = Project::new();
    let provider = Provider::new(|number, stream| match number % 4 {
        0 => respond(stream, 200, &format!("mcp-session-id: real-{number}\r\n"), "{}"),
        2 => respond(stream, 200, "content-type: text/event-stream\r\n", FAILED),
        _ => respond(stream, 202, "", ""),
    });
    let runs =
        [(project.live(), &["a"][..]), (project.replay(), &["a"]), (project.live(), &["a", "b"])];
    for (run, tools) in runs {
        let replies = resolved(run.attempt(|attempt| converse(&provider, tools, attempt)));
        assert_eq!(replies, vec![FAILED; tools.len()]);
    }
    let requests = provider.requests();
    let sessions =
        requests.iter().map(|it| it.lines().find_map(|it| it.strip_prefix("mcp-session-id: ")));
    let [first, second] = [Some("real-0"), Some("real-4")];
    assert_eq!(
        sessions.collect::<Vec<_>>(),
        [None, first, first, first, None, second, second, second]
    );
    assert!(requests[6].ends_with(r#"{"method":"b"}"#) && requests[7].starts_with("DELETE"));
}
