//! What is particular to some providers and clients: where models are named, and what calls cost.

use serde_json::{Value, json};

use super::client::*;
use super::provider::*;
use super::samples;
use super::*;
use crate::calls::Price;

const CAPPED: Option<Live<'static>> = Some(Live { max_cost: Some(9.0), shared: None });

fn always(body: impl Into<Vec<u8>>) -> Provider {
    let body = body.into();
    Provider::new(move |_, stream| respond(stream, 200, "", &body))
}

fn send(provider: &Provider, path: &str, attempt: &Attempt) {
    let body = json!({"model": "small", "messages": [], "input": "hi"});
    let request = client().post(format!("{}{path}", attempt.endpoint(&provider.url)));
    request.send(body.to_string()).unwrap().body_mut().read_to_vec().unwrap();
}

/// What a call costs under a cap, live and in replay alike, where `small` has `price`.
fn cost(path: &str, price: Price, reply: impl Into<Vec<u8>>) -> Option<f64> {
    let (mut project, provider) = (Project::new(), always(reply));
    project.settings.prices.insert("small", price);
    project.settings.prices.insert("large", Price::per_million(1e7, 0.0));
    let [live, replayed] = [project.run(CAPPED), project.replay()]
        .map(|run| run.attempt(|attempt| send(&provider, path, attempt)).1.usage);
    assert_eq!(live, replayed);
    live?.cost_usd
}

const DOLLAR_A_TOKEN: Price = Price::per_million(1e6, 1e6);

#[test]
fn every_format_is_counted_whole_and_streamed() {
    let paths = [
        "/chat/completions",
        "/responses",
        "/messages",
        "/models/small:generateContent",
        "/interactions",
        "/model/small/converse",
        "/api/chat",
        "/v2/chat",
    ];
    for (path, sample) in paths.into_iter().zip(samples::all()) {
        assert_eq!(cost(path, DOLLAR_A_TOKEN, sample.whole.to_string()), Some(120.0), "{path}");
        assert_eq!(cost(path, DOLLAR_A_TOKEN, sample.stream), Some(120.0), "{path}");
    }
}

#[test]
fn a_model_in_the_path_needs_a_price_and_is_priced_by_it() {
    let azure = "/openai/deployments/large/chat/completions";
    assert_eq!(cost(azure, DOLLAR_A_TOKEN, completion("hi")), Some(10_000.0));
    let (project, provider) = (Project::new(), Provider::counting());
    let ended = project.run(CAPPED).attempt(|at| send(&provider, "/model/nova%3A0/converse", at));
    assert_has(&unknown(ended), "`nova:0`, which has no price");
    assert_eq!(provider.requests().len(), 0);
}

#[test]
fn cache_writes_iterations_and_a_stated_cost_are_in_the_cost() {
    let price = DOLLAR_A_TOKEN.cache_write(1.25e6);
    let chat = |usage: Value| {
        let reply = json!({"choices": [{"message": {"content": "Hi"}}], "usage": usage});
        cost("/chat/completions", price, reply.to_string())
    };
    let written = json!({"prompt_tokens": 10, "prompt_tokens_details": {"cache_write_tokens": 8}});
    assert_eq!(chat(written), Some(12.0));
    assert_eq!(chat(json!({"prompt_tokens": 10, "cost": 77.5})), Some(77.5));
    let anthropic = |usage: Value| {
        cost("/messages", price, json!({"stop_reason": "end_turn", "usage": usage}).to_string())
    };
    let cached = json!({"input_tokens": 1, "cache_creation_input_tokens": 14,
        "cache_creation": {"ephemeral_5m_input_tokens": 4, "ephemeral_1h_input_tokens": 10}});
    assert_eq!(anthropic(cached), Some(26.0));
    let iterated = |advisor| {
        json!({"input_tokens": 2, "iterations": [
        {"type": "compaction", "input_tokens": 100, "output_tokens": 5},
        {"type": "advisor_message", "model": advisor, "input_tokens": 3},
        {"type": "message", "input_tokens": 2}]})
    };
    assert_eq!(
        (anthropic(iterated("large")), anthropic(iterated("unpriced"))),
        (Some(137.0), None)
    );
}

#[test]
fn a_reply_with_no_tokens_stops_a_capped_run_until_it_is_given_a_price() {
    let (path, reply) = ("/models/small:batchEmbedContents", r#"{"embeddings":[{"values":[1]}]}"#);
    let (mut project, provider) = (Project::new(), always(reply));
    project.settings.prices.insert("small", DOLLAR_A_TOKEN);
    let run = project.run(CAPPED);
    resolved(run.case("a", |attempt| send(&provider, path, attempt)));
    let reason = unknown(run.case("b", |attempt| send(&provider, path, attempt)));
    assert!(
        reason.contains("per_uncounted_call") && !reason.contains("stream_options"),
        "{reason}"
    );
    assert_eq!(cost(path, DOLLAR_A_TOKEN.per_uncounted_call(0.5), reply), Some(0.5));
}

#[test]
fn a_call_says_whether_its_reply_was_cut_off_live_and_in_replay() {
    for (reason, is_cut_off) in [("length", true), ("eos", false)] {
        let (project, provider) = (Project::new(), always(completion("6").replace("stop", reason)));
        for run in [project.live(), project.replay()] {
            let (_, traced) = run.attempt(|at| send(&provider, "/chat/completions", at));
            assert_eq!(traced.calls[0].cut_off, is_cut_off);
        }
    }
}

#[test]
fn a_path_may_follow_the_base_url_with_no_slash() {
    let (project, provider) = (Project::new(), Provider::counting());
    resolved(project.live().attempt(|attempt| {
        let base = attempt.endpoint(provider.url.trim_end_matches("/v1"));
        post(&format!("{base}api/chat"), &[], &chat("hi").to_string())
    }));
    assert!(provider.requests()[0].starts_with("POST /api/chat "));
}

#[test]
fn a_signed_request_that_is_refused_names_the_cause_and_stops_the_run() {
    let provider = Provider::new(|_, stream| respond(stream, 403, "", "signature does not match"));
    let (project, signed) = (Project::new(), [("authorization", "AWS4-HMAC-SHA256 Credential=a")]);
    let run = project.live();
    for case in ["a", "b"] {
        let ask =
            |at: &Attempt| post(&(at.endpoint(&provider.url) + "/model/m/converse"), &signed, "{}");
        let reason = unknown(run.case(case, ask));
        ["SigV4", "API key", "recorded"].iter().for_each(|part| assert_has(&reason, part));
    }
    assert_eq!(provider.requests().len(), 1);
}

#[test]
fn a_session_header_is_sent_on_and_does_not_count() {
    let (project, provider) = (Project::new(), Provider::counting());
    for (run, session) in [(project.live(), "one"), (project.replay(), "two")] {
        let headers = [("session_id", session), ("x-session-id", session)];
        resolved(run.attempt(|attempt| post(&attempt.endpoint(&provider.url), &headers, "{}")));
    }
    assert_has(&provider.requests()[0], "session_id: one");
}
