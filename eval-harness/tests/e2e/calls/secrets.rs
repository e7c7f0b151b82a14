//! Users' code sees a secret as it came, and no file holds it.

use super::*;

const CANARY: &str = "zq81/Wv+7Kd=pp04-Lm55xx";

/// Leaks the canary as it is, in a mix of escapes, or a few letters to an event.
fn leaking(request: &Value) -> String {
    match last_said(request).split(',').next().unwrap() {
        "plain" => says(&format!("it is {CANARY}")),
        "escaped" => {
            says(CANARY).replace('/', r"\/").replace("+7", r"\u002B7").replace("=p", r"\u003dp")
        }
        _ => {
            let event = |delta: Value, end: Value| {
                format!(
                    "data: {}\n\n",
                    json!({"choices": [{"delta": delta, "finish_reason": end}]})
                )
            };
            let pieces = CANARY.as_bytes().chunks(4).map(|piece| str::from_utf8(piece).unwrap());
            let events: String =
                pieces.map(|it| event(json!({"content": it}), Value::Null)).collect();
            events + &event(json!({}), "stop".into()) + "data: [DONE]\n\n"
        }
    }
}

fn leaky(name: &str) -> App {
    let app = App::new(name, &[""], leaking);
    app.rows(&["plain", "escaped", "streamed"], CANARY);
    app
}

#[track_caller]
fn assert_hidden(app: &App, ran: &Ran) {
    let mut texts = texts_under(&app.project.path("tests"));
    texts.extend(texts_under(&ran.run_folder()));
    texts.insert("the terminal".into(), ran.to_string());
    for (path, text) in texts {
        assert!(!text.contains("zq81") && !text.contains("Lm55"), "{path:?} holds it:\n{text}");
    }
}

#[test]
fn a_leaked_canary_fails_live_replayed_and_rescored_and_is_written_nowhere() {
    let app = leaky("calls-canary");
    for flags in [&["--live"][..], &[], &["--from", "last", "--rescore"]] {
        let ran = app.run(flags, &[("CANARY_TOKEN", CANARY)]);
        assert_eq!(counts(ran.exits(1), "fail pass"), [3, 0], "{ran}");
        assert_hidden(&app, &ran);
    }
    assert_eq!(app.paid(), 3);
    let another = [("CANARY_TOKEN", "another-canary-0123456789")];
    for flags in [&["--from", "last", "--rescore"][..], &[]] {
        let ran = app.run(flags, &another);
        assert_eq!(counts(ran.exits(1).says("held the value of CANARY_TOKEN"), "unknown"), [3]);
    }
}

#[test]
fn a_leak_of_the_requests_own_key_fails_and_is_in_no_recording_or_run_record() {
    let app = leaky("calls-own-key");
    for flags in [&["--live"][..], &[], &["--from", "last", "--rescore"]] {
        let ran = app.run(flags, &[("LOGIN", CANARY)]);
        assert_eq!(counts(ran.exits(1), "fail pass"), [3, 0], "{ran}");
        let record = std::fs::read_to_string(ran.run_folder().join("run.jsonl")).unwrap();
        assert!(app.recordings().values().chain([&record]).all(|text| !text.contains("zq81")));
    }
    assert_eq!(counts(&app.run(&[], &[]), "unknown"), [3]);
}

#[test]
fn a_harmless_token_reaches_the_scorer_and_can_be_declared_no_secret() {
    let stop = "<|end_of_the_answer|>";
    let app = App::new("calls-stop-token", &[""], move |_| says(&format!("yes{stop}")));
    app.rows(&["ask"], "<redacted>");
    assert_eq!(counts(&app.run(&["--live"], &[("STOP_TOKEN", stop)]), "pass"), [1]);
    app.run(&[], &[]).exits(1).says(r#"add `.not_secret("STOP_TOKEN")` to the suite"#);
    app.run(&ACCEPT, &[("STOP_TOKEN", stop), ("HARMLESS", "STOP_TOKEN")]).exits(0);
    app.run(&[], &[]).exits(0);
}
