//! A provider that does as a test tells it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::json;

pub(crate) struct Provider {
    pub(crate) url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Provider {
    /// `answer` gets the number of the request, from 0, and the connection to write to.
    pub(crate) fn new(answer: impl Fn(usize, &mut TcpStream) + Send + Sync + 'static) -> Self {
        Self::reading(move |number, _, stream| answer(number, stream))
    }

    /// As `new`, with the request too.
    pub(crate) fn reading(
        answer: impl Fn(usize, &str, &mut TcpStream) + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let (seen, answer) = (Arc::clone(&requests), Arc::new(answer));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (seen, answer) = (Arc::clone(&seen), Arc::clone(&answer));
                std::thread::spawn(move || {
                    let request = read_request(&stream);
                    let mut seen = seen.lock().unwrap();
                    seen.push(request.clone());
                    let number = seen.len() - 1;
                    drop(seen);
                    answer(number, &request, &mut stream);
                });
            }
        });
        Self { url, requests }
    }

    /// Says "reply 0", "reply 1" and so on.
    pub(crate) fn counting() -> Self {
        Self::new(|number, stream| complete(stream, &format!("reply {number}")))
    }

    pub(crate) fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

fn read_request(stream: &TcpStream) -> String {
    let (mut reader, mut request) = (BufReader::new(stream), String::new());
    while !request.ends_with("\r\n\r\n") && reader.read_line(&mut request).unwrap() > 0 {}
    let length = request.lines().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    request + &String::from_utf8_lossy(&body)
}

/// `headers` are whole lines.
pub(crate) fn respond(stream: &mut TcpStream, status: u16, headers: &str, body: impl AsRef<[u8]>) {
    let length = body.as_ref().len();
    let head = format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n");
    let _ = stream.write_all(&[format!("{head}{headers}\r\n").as_bytes(), body.as_ref()].concat());
}

pub(crate) fn completion(text: &str) -> String {
    let usage = json!({"prompt_tokens": 1000, "completion_tokens": 500});
    json!({"choices": [{"message": {"content": text}, "finish_reason": "stop"}], "usage": usage})
        .to_string()
}

pub(crate) fn complete(stream: &mut TcpStream, text: &str) {
    respond(stream, 200, "content-type: application/json\r\n", completion(text));
}
