//! Providers that fail, and the caps on live calls.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Instant;

use super::provider::*;
use super::*;
use crate::calls::Price;

fn failing_twice() -> Provider {
    Provider::new(|number, stream| match number {
        0 => respond(stream, 429, "retry-after-ms: 30\r\n", "slow down"),
        1 => respond(stream, 500, "retry-after: 0\r\n", "oops"),
        _ => complete(stream, "at last"),
    })
}

#[test]
fn a_429_or_500_that_the_client_retries_is_never_recorded() {
    let (project, provider) = (Project::new(), failing_twice());
    let statuses =
        project.live().attempt(|attempt| [(); 3].map(|()| provider.chat(attempt, "hi").0));
    assert_eq!(resolved(statuses), [429, 500, 200]);
    assert_eq!(project.recorded_calls(), 1);
    let replayed = project.replay().attempt(|attempt| provider.chat(attempt, "hi"));
    assert_eq!(resolved(replayed), (200, completion("at last")));
}

#[test]
fn the_endpoint_retries_within_its_bound() {
    let mut project = Project::new();
    project.settings.caps.retries = 1;
    let provider = failing_twice();
    assert_has(&unknown(project.live().attempt(|attempt| provider.chat(attempt, "hi"))), "500");
    assert_eq!((provider.requests().len(), project.recorded_calls()), (2, 0));
    project.settings.caps.retries = 2;
    let (provider, began) = (failing_twice(), Instant::now());
    assert_eq!(resolved(project.live().attempt(|attempt| provider.chat(attempt, "hi"))).0, 200);
    assert!(began.elapsed() >= Duration::from_millis(30));
}

#[test]
fn a_client_that_never_gives_up_is_refused() {
    let (project, provider) =
        (Project::new(), Provider::new(|_, stream| respond(stream, 503, "", "")));
    unknown(project.live().attempt(|attempt| while provider.chat(attempt, "hi").0 == 503 {}));
    assert_eq!(provider.requests().len(), 4);
}

#[test]
fn a_spent_quota_or_a_bad_key_stops_live_calls_at_once() {
    for (status, body, why) in [
        (429, r#"{"error":{"type":"insufficient_quota"}}"#, "the quota is spent"),
        (401, "Incorrect API key provided: sk-abc***wxyz.", "refuses the key"),
    ] {
        let mut project = Project::new();
        project.settings.caps.retries = 4;
        let provider = Provider::new(move |_, stream| respond(stream, status, "", body));
        let run = project.live();
        for case in ["a", "b", "c"] {
            let reason = unknown(run.case(case, |attempt| provider.chat(attempt, "hi")));
            assert_has(&reason, why);
            assert!(!reason.contains("wxyz"));
        }
        assert_eq!((provider.requests().len(), project.recorded_calls()), (1, 0));
    }
}

#[test]
fn a_provider_that_keeps_failing_stops_live_calls() {
    let (project, provider) =
        (Project::new(), Provider::new(|_, stream| respond(stream, 429, "", "")));
    let run = project.live();
    for case in 0..20 {
        let code = |at: &Attempt| (at.pinned("now", || case), provider.chat(at, "hi"));
        unknown(run.case(&case.to_string(), code));
    }
    assert_eq!(provider.requests().len(), 5);
}

#[test]
fn an_error_under_status_200_or_a_redirect_elsewhere_is_a_fault() {
    let (project, elsewhere) = (Project::new(), Provider::counting());
    let location = format!("location: {}\r\n", elsewhere.url);
    let provider = Provider::new(move |number, stream| match number {
        0 => respond(stream, 200, "", r#"{"error":{"message":"overloaded"}}"#),
        1 => respond(stream, 200, "content-type: application/json\r\n", r#"{"choices":["#),
        2 => respond(stream, 307, &location, ""),
        _ => {}
    });
    for why in ["overloaded", "choices", "307", "gave no reply"] {
        assert_has(&unknown(project.live().attempt(|attempt| provider.chat(attempt, "hi"))), why);
    }
    assert_eq!((elsewhere.requests().len(), project.recorded_calls()), (0, 0));
}

#[test]
fn a_call_that_timed_out_beside_an_answered_one_replays_as_a_timeout_until_the_limit_is_raised() {
    let mut project = Project::new();
    project.timeout = Duration::from_millis(700);
    let provider = Provider::new(|number, stream| match number {
        1 => complete(stream, "yes"),
        _ => std::thread::sleep(Duration::from_secs(60)),
    });
    let first = project.live();
    assert_has(&unknown(first.attempt(|at| provider.chat(at, "hi"))), "no reply within");
    assert!(first.context.calls.blame_timeouts().unwrap().is_empty());
    resolved(first.case("other", |attempt| provider.chat(attempt, "bye")));
    assert_eq!(first.context.calls.blame_timeouts().unwrap(), ["case".to_owned()].into());
    for (run, requests) in [(first, 2), (project.replay(), 2), (project.live(), 3)] {
        let (_, traced) = run.attempt(|attempt| provider.chat(attempt, "hi"));
        assert_eq!((traced.overruled.unwrap().outcome, traced.calls.len()), (Outcome::Timeout, 1));
        assert_eq!(provider.requests().len(), requests);
    }
    project.timeout = Duration::from_secs(5);
    assert_has(&unknown(project.replay().attempt(|at| provider.chat(at, "hi"))), "limit is now 5s");
}

#[test]
fn a_client_that_gives_up_leaves_the_attempt_unknown() {
    let project = Project::new();
    let provider = Provider::new(|_, _| std::thread::sleep(Duration::from_secs(60)));
    let reason = unknown(project.live().attempt(|attempt| {
        let url = attempt.endpoint(&provider.url);
        let (address, path) = url["http://".len()..].split_once('/').unwrap();
        let mut stream = std::net::TcpStream::connect(address).unwrap();
        std::io::Write::write_all(&mut stream, format!("GET /{path} HTTP/1.1\r\n\r\n").as_bytes())
            .unwrap();
        while provider.requests().is_empty() {
            std::thread::sleep(Duration::from_millis(2));
        }
    }));
    assert_has(&reason, "gave up");
}

#[test]
fn max_cost_stops_new_calls_across_processes_and_keeps_what_is_done() {
    let (mut project, provider) = (Project::new(), Provider::counting());
    project.settings.prices.insert("small", Price::per_million(1000.0, 0.0));
    let shared = project.folder.path().join("shared");
    let process = || project.run(Some(Live { max_cost: Some(1.5), shared: Some(&shared) }));
    let chat = |attempt: &Attempt| provider.chat(attempt, "hi");
    resolved(process().case("a", chat));
    resolved(process().case("b", chat));
    assert_has(&unknown(process().case("c", chat)), "$2.0000 is spent");
    resolved(process().case("a", chat));
    assert_eq!((provider.requests().len(), project.recorded_calls()), (2, 2));
}

#[test]
fn max_cost_is_never_silently_unlimited() {
    let mut project = Project::new();
    let provider = Provider::new(|_, stream| respond(stream, 200, "", "{}"));
    let capped = Some(Live { max_cost: Some(9.0), shared: None });
    let chat = |attempt: &Attempt| provider.chat(attempt, "hi");
    assert_has(&unknown(project.run(capped).attempt(chat)), "`small`, which has no price");
    assert_eq!(provider.requests().len(), 0);
    project.settings.prices.insert("small", Price::per_million(1.0, 1.0));
    let run = project.run(capped);
    assert_eq!(run.case("a", chat).1.usage.unwrap().cost_usd, None);
    assert_has(&unknown(run.case("b", chat)), "gives no tokens");
}

#[test]
fn processes_share_the_caps_and_waiting_for_a_turn_is_no_timeout() {
    let mut project = Project::new();
    project.timeout = Duration::from_millis(900);
    (project.settings.caps.concurrent, project.settings.caps.per_minute) = (1, Some(300));
    let open = AtomicUsize::new(0);
    let provider = Provider::new(move |number, stream| {
        let others = open.fetch_add(1, SeqCst);
        std::thread::sleep(Duration::from_millis(if number == 0 { 300 } else { 0 }));
        open.fetch_sub(1, SeqCst);
        complete(stream, &format!("{others} others"));
    });
    let (shared, began) = (project.folder.path().join("shared"), Instant::now());
    std::thread::scope(|scope| {
        for case in 0..7 {
            let (run, provider) =
                (project.run(Some(Live { max_cost: None, shared: Some(&shared) })), &provider);
            scope.spawn(move || {
                let reply = run.case(&case.to_string(), |attempt| provider.chat(attempt, "hi"));
                assert_eq!(resolved(reply).1, completion("0 others"));
            });
        }
    });
    assert!(began.elapsed() >= Duration::from_millis(1200));
}
