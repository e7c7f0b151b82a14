//! On a model's route, only the model's answer or a refusal of that very request is recorded.

use serde_json::{Value, json};

use super::client::*;
use super::provider::*;
use super::samples::{frame, sse};
use super::*;

const JSON: &str = "content-type: application/json\r\n";
const EVENTS: &str = "content-type: text/event-stream\r\n";
const ODD: &str = r#"{"error":{"message":"The moon is full","id":"req_ID"}}"#;

/// The reply's body, or `None` if it broke off.
fn complete_at(
    provider: &Provider,
    path: &str,
    prompt: &str,
    attempt: &Attempt,
) -> Option<Vec<u8>> {
    let request = client().post(format!("{}/{path}", attempt.endpoint(&provider.url)));
    request.send(chat(prompt).to_string()).ok()?.body_mut().read_to_vec().ok()
}

fn ask(provider: &Provider, prompt: &str, attempt: &Attempt) -> Option<Vec<u8>> {
    complete_at(provider, "chat/completions", prompt, attempt)
}

fn error(fields: Value) -> Vec<u8> {
    json!({ "error": fields }).to_string().into()
}

/// The status, header and body of each, and a part of the reason that it gets.
fn outages() -> Vec<(u16, &'static str, Vec<u8>, &'static str)> {
    let exception = frame(":exception-type", "modelStreamErrorException", &json!({}));
    let aws = [frame(":event-type", "messageStart", &json!({})), exception].concat();
    let failed = sse(json!([{"type": "response.created"}, {"type": "response.failed"}]));
    let mistral = r#"{"object":"error","message":"Invalid model: smal","type":"invalid_model"}"#;
    vec![
        (200, "content-type: text/html\r\n", "<h1>Sign in</h1>".into(), "Sign in"),
        (200, JSON, "{}".into(), "no answer of a model"),
        (200, "", Vec::new(), "no answer of a model"),
        (200, EVENTS, ": PROCESSING\n\n: PROCESSING\n\n".into(), "no answer of a model"),
        (200, EVENTS, ": PROCESSING\n\ndata: [DONE]\n\n".into(), "no answer of a model"),
        (200, "", failed, "response.failed"),
        (200, "content-type: application/vnd.amazon.eventstream\r\n", aws, "modelStreamError"),
        (400, JSON, error(json!({"code": "model_not_found"})), "model_not_found"),
        (400, JSON, error(json!({"message": "smal is not a valid model ID"})), "valid model"),
        (400, JSON, mistral.into(), "Invalid model"),
        (400, JSON, error(json!({"type": "budget_exceeded"})), "the budget is spent"),
    ]
}

/// Gives `first` once, and an answer from then on.
fn recovering(status: u16, header: &'static str, first: Vec<u8>) -> Provider {
    Provider::new(move |number, stream| match number {
        0 => respond(stream, status, header, &first),
        _ => complete(stream, "back"),
    })
}

#[test]
fn an_outage_is_unknown_and_not_recorded_and_is_asked_again() {
    for (status, header, body, why) in outages() {
        let (project, provider) = (Project::new(), recovering(status, header, body));
        assert_has(&unknown(project.live().attempt(|at| ask(&provider, "hi", at))), why);
        assert_eq!(project.recorded_calls(), 0, "{why}");
        let back = resolved(project.live().attempt(|at| ask(&provider, "hi", at)));
        assert_eq!(back, Some(completion("back").into()));
    }
}

#[test]
fn a_refusal_of_this_very_request_is_recorded_whole_or_streamed() {
    let groq = json!({"code": "tool_use_failed", "failed_generation": "invalid_api_key"});
    let streamed = [
        sse(json!([{"choices": [{"delta": {}}]}])),
        "event: error\n".into(),
        sse(json!([{"error": groq}])),
    ];
    for (status, header, body) in [
        (400, JSON, error(json!({"code": "context_length_exceeded"}))),
        (400, JSON, error(json!({"message": "prompt is too long: 9 tokens > 8 maximum"}))),
        (400, JSON, error(json!({"code": "content_filter"}))),
        (413, "", "<h1>Too large</h1>".into()),
        (400, JSON, error(groq.clone())),
        (200, EVENTS, streamed.concat()),
    ] {
        let (project, provider) = (Project::new(), recovering(status, header, body.clone()));
        for run in [project.live(), project.replay(), project.live()] {
            assert_eq!(resolved(run.attempt(|at| ask(&provider, "hi", at))).as_ref(), Some(&body));
        }
    }
}

#[test]
fn other_routes_record_whatever_comes() {
    let (project, provider) = (Project::new(), recovering(200, JSON, "{}".into()));
    for run in [project.live(), project.replay()] {
        let body = resolved(run.attempt(|at| complete_at(&provider, "search", "hi", at)));
        assert_eq!(body, Some("{}".into()));
    }
}

fn odd_for(requests: &'static [usize]) -> Provider {
    Provider::new(|number, stream| match requests.contains(&number) {
        true => respond(stream, 400, JSON, ODD.replace("ID", &number.to_string())),
        false => complete(stream, "fine"),
    })
}

#[test]
fn an_unheard_of_error_for_unlike_requests_stops_the_run() {
    let (project, provider) = (Project::new(), odd_for(&[0, 1, 2]));
    let run = project.live();
    let reason = |case: &str| unknown(run.case(case, |at| ask(&provider, case, at)));
    assert_has(&reason("a"), "may be about the account");
    assert_has(&reason("b"), "The moon is full");
    assert_has(&reason("c"), "stopped: unlike requests meet the same error");
    assert!(run.context.calls.blame_timeouts().unwrap().is_empty());
    assert_eq!((provider.requests().len(), project.recorded_calls()), (2, 0));
}

#[test]
fn an_unheard_of_error_is_an_answer_beside_an_answer_and_is_asked_again_when_live() {
    let (project, provider) = (Project::new(), odd_for(&[0, 2]));
    let body = |run: &Run, case: &str| {
        String::from_utf8(resolved(run.case(case, |at| ask(&provider, case, at))).unwrap()).unwrap()
    };
    let run = project.live();
    unknown(run.case("bad", |at| ask(&provider, "bad", at)));
    assert_has(&body(&run, "good"), "fine");
    assert_eq!(run.context.calls.blame_timeouts().unwrap(), ["bad".to_owned()].into());
    assert_has(&body(&project.replay(), "bad"), "req_0");
    assert_has(&body(&project.live(), "bad"), "The moon is full");
    assert_has(&body(&project.live(), "bad"), "fine");
}

#[test]
fn an_answer_to_the_same_request_does_not_make_an_error_its_own() {
    let (project, provider) = (Project::new(), odd_for(&[1]));
    let run = project.live();
    resolved(run.case("a", |at| ask(&provider, "hi", at)));
    assert_has(&unknown(run.case("b", |at| ask(&provider, "hi", at))), "The moon is full");
    assert!(run.context.calls.blame_timeouts().unwrap().is_empty());
}
