use eval_harness::{Attempt, Price, eval_case};

/// Part of each recording's key. Replay never connects to it.
const UPSTREAM: &str = "http://127.0.0.1:47811/v1";

fn post(attempt: &Attempt, path: &str) -> (u16, Vec<u8>) {
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
    let request = ureq::Agent::from(config.build())
        .post(format!("{}/{path}?api-version=1", attempt.endpoint(UPSTREAM)))
        .header("content-type", "application/json")
        .header("authorization", "Bearer not-a-real-key-0123");
    let body = format!(r#"{{"model": "small", "input": "Grüße", "id": {}}}"#, std::process::id());
    let mut reply = request.send(body).unwrap();
    (reply.status().as_u16(), reply.body_mut().read_to_vec().unwrap())
}

#[eval_case(uses_model)]
fn whole(attempt: &Attempt) -> bool {
    let body = r#"{"choices": [{"message": {"content": "Hello"}, "finish_reason": "stop"}], "usage": {"prompt_tokens": 1000, "completion_tokens": 500}}"#;
    post(attempt, "whole") == (200, body.into())
}

#[eval_case(uses_model)]
fn streamed(attempt: &Attempt) -> bool {
    let body = concat!(
        "data: {\"choices\": [{\"delta\": {\"content\": \"Hel\"}}]}\r\n\r\n",
        "data: {\"choices\": [{\"delta\": {\"content\": \"lo\"}, \"finish_reason\": \"stop\"}], ",
        "\"usage\": {\"prompt_tokens\": 1000, \"completion_tokens\": 2}}\r\n\r\n",
        "data: [DONE]\r\n\r\n",
    );
    post(attempt, "streamed") == (200, body.into())
}

#[eval_case(uses_model)]
fn binary(attempt: &Attempt) -> bool {
    post(attempt, "binary") == (200, vec![0xff, 0xfe, 0, 1])
}

#[eval_case(uses_model)]
fn refused(attempt: &Attempt) -> bool {
    post(attempt, "refused") == (400, r#"{"error": {"code": "context_length_exceeded"}}"#.into())
}

#[eval_case(uses_model, timeout = "3s")]
fn hung(attempt: &Attempt) -> bool {
    post(attempt, "hung").0 == 200
}

fn main() -> std::process::ExitCode {
    eval_harness::suite!(expected_cases = 5)
        .mask_pointer("/id")
        .price("small", Price::per_million(2.0, 10.0))
        .run()
}
