//! `suites/calling.rs` and a model on loopback: secrets, time, trouble and the files of recordings.

#![cfg(feature = "endpoint")]

mod cut_off;
mod files;
mod secrets;
mod shared_data;
mod timeouts;
mod trouble;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};

use crate::kit::{Project, Ran};

const ACCEPT: [&str; 4] = ["--live", "--accept", "--reason", "as expected"];

struct App {
    project: Project,
    url: String,
    calls: Arc<AtomicUsize>,
}

impl App {
    /// Each of `inputs` is a row that expects "yes". `model` turns a request into the body of its reply.
    fn new(
        name: &str,
        inputs: &[impl AsRef<str>],
        model: impl Fn(&Value) -> String + Send + Sync + 'static,
    ) -> Self {
        static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
            crate::endpoint::built("calling", include_str!("../suites/calling.rs")).binary()
        });
        let calls = Arc::<AtomicUsize>::default();
        let counted = Arc::clone(&calls);
        let url = serve_model(move |request| {
            counted.fetch_add(1, SeqCst);
            model(request)
        });
        let app = Self { project: Project::empty(name), url, calls };
        app.project.install(&BINARY).write("prompt.txt", "Be brief.");
        app.rows(inputs, "yes");
        app
    }

    fn rows(&self, inputs: &[impl AsRef<str>], expected: &str) {
        let row = |(index, input): (usize, &str)| {
            format!(
                "{}\n",
                json!({"id": format!("r{index}"), "input": input, "expected": expected})
            )
        };
        let rows: String = inputs.iter().map(AsRef::as_ref).enumerate().map(row).collect();
        self.project.write("rows.jsonl", rows);
    }

    fn command(&self, flags: &[&str]) -> Command {
        let mut command = self.project.evals(flags);
        command.env("MODEL_URL", &self.url).env("NO_PROXY", "127.0.0.1");
        command
    }

    fn run(&self, flags: &[&str], variables: &[(&str, &str)]) -> Ran {
        Ran::of(self.command(flags).envs(variables.iter().copied()))
    }

    /// How many requests the model got since this was last asked.
    fn paid(&self) -> usize {
        self.calls.swap(0, SeqCst)
    }

    fn recorded_bytes(&self) -> usize {
        self.recordings().values().map(String::len).sum()
    }

    fn recordings(&self) -> BTreeMap<PathBuf, String> {
        texts_under(&self.project.path("tests/evals/recordings"))
    }
}

/// The URL of a server that answers each request with what `model` makes of it.
pub(crate) fn serve_model(model: impl Fn(&Value) -> String + Send + Sync + 'static) -> String {
    let (listener, model) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(model));
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let model = Arc::clone(&model);
            std::thread::spawn(move || serve(stream, &*model));
        }
    });
    url
}

fn serve(mut stream: TcpStream, model: &dyn Fn(&Value) -> String) -> Option<()> {
    let mut reader = BufReader::new(stream.try_clone().ok()?);
    loop {
        let head = reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty());
        let lengths = head.filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; lengths.last()?];
        reader.read_exact(&mut body).ok()?;
        let reply = model(&serde_json::from_slice(&body).ok()?);
        let kind =
            if reply.starts_with("data:") { "text/event-stream" } else { "application/json" };
        let head =
            format!("HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\ncontent-length: {}", reply.len());
        stream.write_all(format!("{head}\r\n\r\n{reply}").as_bytes()).ok()?;
    }
}

fn last_said(request: &Value) -> &str {
    request["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap()
}

fn completion(message: &Value) -> String {
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 10});
    json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}).to_string()
}

pub(crate) fn says(text: &str) -> String {
    completion(&json!({"role": "assistant", "content": text}))
}

pub(crate) fn texts_under(path: &Path) -> BTreeMap<PathBuf, String> {
    match path.read_dir() {
        Ok(children) => children.flat_map(|child| texts_under(&child.unwrap().path())).collect(),
        Err(_) => {
            std::fs::read_to_string(path).map(|it| (path.to_owned(), it)).into_iter().collect()
        }
    }
}

/// How many attempts had each of the space-separated `outcomes`.
#[track_caller]
fn counts(ran: &Ran, outcomes: &str) -> Vec<u64> {
    let attempts = &ran.report()["attempts"];
    outcomes.split(' ').map(|outcome| attempts[outcome].as_u64().unwrap()).collect()
}
