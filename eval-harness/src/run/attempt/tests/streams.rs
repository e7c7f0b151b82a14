//! Server-sent events.

use std::io::{BufRead, BufReader, Read, Write};
use std::sync::Barrier;

use super::client::*;
use super::provider::*;
use super::*;

const HEAD: &str =
    "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n";
const FIRST: &str = "data: {\"choices\":[{\"delta\":{\"content\":\"Hé\"}}]}\n\n";
const REST: &str = "data: {\"choices\":[{\"delta\":{\"content\":\"llo\"},\"finish_reason\":\"length\"}]}\n\n\
                    data: {\"choices\":[],\"usage\":{\"prompt_tokens\":3,\"completion_tokens\":2}}\n\n\
                    data: [DONE]\n\n";

fn open(provider: &Provider, attempt: &Attempt) -> Result<impl BufRead + use<>, ureq::Error> {
    let response = client().post(attempt.endpoint(&provider.url)).send(chat("hi").to_string())?;
    assert_eq!(response.headers()["content-type"], "text/event-stream");
    Ok(BufReader::new(response.into_body().into_reader()))
}

fn read_all(provider: &Provider, attempt: &Attempt) -> Option<String> {
    let mut text = String::new();
    open(provider, attempt).ok()?.read_to_string(&mut text).ok().map(|_| text)
}

#[test]
fn a_stream_arrives_as_it_is_sent_and_is_recorded_whole_even_if_the_client_leaves() {
    let (project, client_has_first) = (Project::new(), Arc::new(Barrier::new(2)));
    let barrier = Arc::clone(&client_has_first);
    let provider = Provider::new(move |_, stream| {
        write!(stream, "{HEAD}{FIRST}").unwrap();
        barrier.wait();
        std::thread::sleep(Duration::from_millis(50));
        write!(stream, "{REST}").unwrap();
        std::thread::sleep(Duration::from_secs(90));
    });
    let (line, live) = project.live().attempt(|attempt| {
        let line = open(&provider, attempt).unwrap().lines().next().unwrap().unwrap();
        client_has_first.wait();
        line
    });
    assert_eq!((&*line, &*live.calls[0].reply_text), (FIRST.trim(), "Héllo"));
    assert_eq!((live.usage, live.overruled), (Some(crate::Usage::tokens(3, 2)), None));
    assert_has(&live.log, "truncated");
    let replayed = project.replay().attempt(|attempt| read_all(&provider, attempt));
    assert_eq!(resolved(replayed), Some(format!("{FIRST}{REST}")));
}

#[test]
fn a_stream_that_breaks_or_carries_an_error_is_never_recorded() {
    let chunked =
        "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n";
    for (sent, why) in [
        (format!("{HEAD}{FIRST}"), "before its last event"),
        (HEAD.to_owned(), "empty"),
        (format!("{HEAD}data: hal"), "within an event"),
        (format!("{chunked}9\r\ndata: a\n\n\r\n"), "broke off"),
        (format!("{HEAD}{FIRST}data: {{\"error\":{{\"message\":\"oops\"}}}}\n\n{REST}"), "oops"),
        (format!("{HEAD}event: error\ndata: overloaded\n\n"), "overloaded"),
        (format!("{HEAD}data: {{\"type\":\"response.failed\"}}\n\n"), "response.failed"),
    ] {
        let project = Project::new();
        let provider = Provider::new(move |number, stream| {
            let good = format!("{HEAD}{FIRST}{REST}");
            let _ = stream.write_all(if number < 2 { &sent } else { &good }.as_bytes());
        });
        assert_has(&unknown(project.live().attempt(|attempt| read_all(&provider, attempt))), why);
        assert_eq!(project.recorded_calls(), 0);
        let retried =
            project.live().attempt(|attempt| [(); 2].map(|()| read_all(&provider, attempt)));
        let [_, good] = resolved(retried);
        assert_eq!(good, Some(format!("{FIRST}{REST}")));
        assert_eq!(
            resolved(project.replay().attempt(|attempt| read_all(&provider, attempt))),
            good
        );
    }
}
