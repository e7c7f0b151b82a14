//! What is a hit, what is a miss, and what a replay reports.

use std::io::Write;
use std::sync::Barrier;

use serde_json::json;

use super::client::*;
use super::provider::*;
use super::*;
use crate::calls::{Mask, Price};

#[test]
fn five_attempts_and_each_occurrence_replay_their_own_replies() {
    let (project, provider) = (Project::new(), Provider::counting());
    let replies = |run: Run| -> Vec<_> {
        let twice =
            |attempt: &Attempt| [provider.chat(attempt, "hi"), provider.chat(attempt, "hi")];
        (0..5).flat_map(|index| resolved(perform(&run.begin("case", index), twice))).collect()
    };
    let expected: Vec<_> = (0..10).map(|n| (200, completion(&format!("reply {n}")))).collect();
    assert_eq!(replies(project.live()), expected);
    assert_eq!(replies(project.replay()), expected);
    assert_eq!(replies(project.live()), expected);
    assert_eq!((provider.requests().len(), project.recorded_calls()), (10, 10));
    let sixth = perform(&project.replay().begin("case", 5), |attempt| provider.chat(attempt, "hi"));
    assert_has(&unknown(sixth), "for attempt 5");
}

#[test]
fn any_change_that_is_not_masked_is_a_miss_that_shows_what_differs() {
    let (project, provider, other) = (Project::new(), Provider::counting(), Provider::counting());
    let body =
        json!({"system": "Be brief and kind.", "tools": [{"name": "find"}], "max_tokens": 9});
    let send = |run: Run, url: &str, query: &str, headers: &[_], body: &serde_json::Value| {
        run.attempt(|attempt| {
            post(&format!("{}/chat{query}", attempt.endpoint(url)), headers, &body.to_string())
        })
    };
    resolved(send(project.live(), &provider.url, "", &[], &body));
    for (pointer, value, shown) in [
        (
            "/system",
            json!("Be brief and rude."),
            "at /body/system\n  recorded: \"Be brief and kind.\"\n  now:      \"Be brief and rude.\"",
        ),
        (
            "/tools",
            json!([]),
            "at /body/tools/0\n  recorded: {\"name\":\"find\"}\n  now:      (nothing)",
        ),
        ("/max_tokens", json!(10), "at /body/max_tokens\n  recorded: 9\n  now:      10"),
    ] {
        let mut changed = body.clone();
        *changed.pointer_mut(pointer).unwrap() = value;
        let sent = send(project.replay(), &provider.url, "", &[], &changed);
        assert_eq!(sent.0.0, 400);
        let reason = unknown(sent);
        assert_has(&reason, shown);
        assert!(!reason.contains("mask"), "{reason}");
    }
    assert_has(&unknown(send(project.replay(), &other.url, "", &[], &body)), "at /url");
    assert_has(
        &unknown(send(project.replay(), &provider.url, "?api-version=2", &[], &body)),
        "api-version=2",
    );
    let beta = [("anthropic-beta", "long-context")];
    assert_has(&unknown(send(project.replay(), &provider.url, "", &beta, &body)), "long-context");
    assert_eq!((provider.requests().len(), other.requests().len()), (1, 0));
}

#[test]
fn key_order_user_agent_request_id_and_the_key_itself_do_not_matter() {
    let (project, provider) = (Project::new(), Provider::counting());
    let send = |run: Run, query: &str, headers: &[_], body| {
        resolved(run.attempt(|at| {
            post(&format!("{}/chat?{query}", at.endpoint(&provider.url)), headers, body)
        }))
    };
    let first =
        [("user-agent", "a/1"), ("x-request-id", "1"), ("authorization", "Bearer sk-first-123")];
    let live = send(project.live(), "a=1&b=2&key=abc12345", &first, r#"{"a":1,"b":{"c":2,"d":3}}"#);
    let second = [("user-agent", "b/2"), ("x-request-id", "2"), ("x-stainless-retry-count", "1")];
    assert_eq!(
        send(project.replay(), "b=2&a=1", &second, r#"{ "b": {"d":3, "c":2}, "a": 1 }"#),
        live
    );
    assert_has(&provider.requests()[0], "authorization: Bearer sk-first-123");
    assert_has(&provider.requests()[0], "POST /v1/chat?a=1&b=2&key=abc12345 ");
}

#[test]
fn a_miss_suggests_a_mask_which_then_needs_no_new_recording() {
    let (mut project, provider) = (Project::new(), Provider::counting());
    let send = |run: Run, day: &str, id: &str| {
        let body = json!({"input": [{"text": format!("今日は {day} です"), "id": id}]}).to_string();
        run.attempt(|attempt| post(&attempt.endpoint(&provider.url), &[], &body))
    };
    let live = resolved(send(project.live(), "2031-04-09", "req_0a1b2c3d4e5f6a"));
    let reason = unknown(send(project.replay(), "2031-04-10", "req_ffeeddccbbaa99"));
    assert_has(&reason, r#".mask_regex(r"\d{4}-\d\d-\d\d")"#);
    assert_has(&reason, r#".mask_pointer("/input/0/id")"#);
    project.settings.masks =
        vec![Mask::Regex(r"\d{4}-\d\d-\d\d".into()), Mask::Pointer("/input/*/id".into())];
    assert_eq!(resolved(send(project.replay(), "2031-04-10", "req_ffeeddccbbaa99")), live);
    unknown(send(project.replay(), "tomorrow", "1"));
}

#[test]
fn a_key_in_a_header_the_query_the_body_or_an_error_is_in_no_file_and_no_output() {
    const KEYS: &str = "sk-header-12345 query/key+678 body-key-91011 odd-header-1213";
    let project = Project::new();
    let provider = Provider::new(|number, stream| {
        let error = json!({"error": {"message": format!("you sent {}", &KEYS[..44])}}).to_string();
        respond(stream, [400, 500, 401][number], "", error);
    });
    let mut output = String::new();
    for case in ["recorded", "fault", "fatal"] {
        let (reply, traced) = project.live().case(case, |attempt| {
            let url = format!("{}/chat?key=query%2Fkey%2B678", attempt.endpoint(&provider.url));
            let headers = [("x-api-key", "sk-header-12345"), ("x-pass", "odd-header-1213")];
            let reply = post(&url, &headers, r#"{"api_key":"body-key-91011"}"#);
            attempt.log(format_args!("failed for {url}"));
            reply
        });
        assert_eq!(traced.log, format!("failed for {}/chat?key=<redacted>\n", provider.url));
        output += &format!("{traced:?}");
        // The application gets the provider's error as it came, unless the run stops on it.
        assert_eq!(reply.1.contains("sk-header-12345"), case != "fatal");
    }
    output += &project.recorded_text();
    assert_eq!(project.recorded_calls(), 1);
    assert_has(&output, "you sent <redacted> <redacted> <redacted>");
    for key in KEYS.split(' ').chain(["query%2Fkey"]) {
        assert!(!output.contains(key), "{key} is in {output}");
    }
}

#[test]
fn a_stand_in_key_that_is_a_word_is_left_alone_in_prompts_and_answers() {
    let (project, provider) = (Project::new(), Provider::counting());
    let reply = resolved(project.live().attempt(|attempt| {
        post(&attempt.endpoint(&provider.url), &[("authorization", "Bearer reply")], "reply now")
    }));
    assert_eq!(reply.1, completion("reply 0"));
    assert_has(&project.recorded_text(), "reply now");
}

#[test]
fn compressed_replies_are_recorded_as_text_and_bytes_come_back_whole() {
    let project = Project::new();
    let provider = Provider::new(|number, stream| {
        if number == 1 {
            return respond(stream, 200, "content-type: audio/mpeg\r\n", [0xff, 0, 0xfe]);
        }
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(b"{\r\n \"text\": \"unzipped\"\n}\n").unwrap();
        respond(stream, 200, "content-encoding: gzip\r\n", gzip.finish().unwrap());
    });
    let both = |attempt: &Attempt| {
        let speech = || client().get(attempt.endpoint(&provider.url)).call().unwrap();
        (provider.chat(attempt, "hi").1, speech().body_mut().read_to_vec().unwrap())
    };
    let expected = ("{\r\n \"text\": \"unzipped\"\n}\n".to_owned(), vec![0xff, 0, 0xfe]);
    assert_eq!(resolved(project.live().attempt(both)), expected);
    assert_has(&project.recorded_text(), "unzipped");
    for file in project.files() {
        std::fs::write(&file, std::fs::read_to_string(&file).unwrap().replace('\n', "\r\n"))
            .unwrap();
    }
    assert_eq!(resolved(project.replay().attempt(both)), expected);
}

#[test]
fn replay_reports_the_recorded_tokens_cost_and_latency() {
    let mut project = Project::new();
    project.settings.prices.insert("small", Price::per_million(2.0, 10.0));
    let provider = Provider::new(|_, stream| {
        std::thread::sleep(Duration::from_millis(60));
        complete(stream, "yes");
    });
    let twice = |attempt: &Attempt| ["a", "b"].map(|prompt| provider.chat(attempt, prompt));
    let (live, replay) = (project.live().attempt(twice).1, project.replay().attempt(twice).1);
    for traced in [&live, &replay] {
        assert_eq!(traced.usage, Some(crate::Usage::tokens(2000, 1000).cost(0.014)));
        assert!(traced.latency >= Duration::from_millis(120));
        assert_eq!(traced.calls[0].reply_text, "yes");
    }
    let facts = |traced: &Traced| -> Vec<_> {
        traced.calls.iter().map(|c| (c.key, c.reply, c.latency_ms)).collect()
    };
    assert_eq!(facts(&live), facts(&replay));
}

#[test]
fn parallel_calls_do_not_add_up_in_replay() {
    let project = Project::new();
    let all_here = Barrier::new(4);
    let provider = Provider::new(move |_, stream| {
        all_here.wait();
        complete(stream, "yes");
    });
    resolved(project.live().attempt(|attempt| {
        std::thread::scope(|scope| {
            for prompt in ["a", "b", "c", "d"] {
                let provider = &provider;
                scope.spawn(move || provider.chat(attempt, prompt));
            }
        });
    }));
    let slow = regex::Regex::new(r#""latency_ms":\d+"#).unwrap();
    let slow = slow.replace_all(&project.recorded_text(), r#""latency_ms":40000"#).into_owned();
    std::fs::write(&project.files()[0], slow).unwrap();
    let replay =
        project.replay().attempt(|at| ["d", "b", "a", "c"].map(|prompt| provider.chat(at, prompt)));
    assert!(replay.1.latency >= Duration::from_secs(40));
    resolved(replay);
}

#[test]
fn the_endpoint_serves_its_own_path_and_upstream_and_attempt_alone() {
    let (project, provider) = (Project::new(), Provider::counting());
    let run = project.live();
    let (url, traced) = run.attempt(|attempt| {
        let url = attempt.endpoint(&provider.url);
        assert_eq!(attempt.endpoint(format!("{}/", provider.url)).split('/').count(), 6);
        let server = url.rsplitn(3, '/').last().unwrap();
        assert_eq!(post(&format!("{server}/v1/chat"), &[], "{}").0, 404);
        assert_eq!(post(&format!("{url}/../other"), &[], "{}").0, 400);
        url
    });
    assert!(url.starts_with("http://127.0.0.1:") && url.ends_with("/v1"), "{url}");
    assert_has(&unknown(((), traced)), "outside the upstream's path");
    let kept = resolved(run.case("first", |attempt| attempt.endpoint(&provider.url)));
    assert_has(&unknown(run.case("second", |_| post(&kept, &[], "{}"))), "endpoint of `first`");
    assert_has(&unknown(run.attempt(|attempt| attempt.endpoint("localhost:80"))), "http://");
    assert_eq!(provider.requests().len(), 0);
}
