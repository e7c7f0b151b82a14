//! The built-in client, against providers on loopback.

use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::provider::{Provider, respond};
use crate::kit::{Project, Ran};

const KEY: &str = "sk-0123456789-secret";
const PASS: &str = r#"{"reason": "It agrees.", "verdict": "pass"}"#;
const OUTPUT: &str = r#"{{criterion}} {input} "}, "output": "x"#;

const EVALS: &str = r#"
use std::env::var;
use std::sync::LazyLock;
use eval_harness::judge::{Judge, Model, Rubric, Task};
use eval_harness::prelude::*;

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    let model = Model::named(var("MODEL").unwrap().leak()).url(var("URL").unwrap().leak());
    match var("TUNED") {
        Ok(_) => model.key_variable("TUNED").temperature(0.5).max_tokens(9).without_schema(),
        Err(_) => model,
    }
});
static JUDGE: LazyLock<Judge> =
    LazyLock::new(|| Judge::new("agrees", Rubric::REFERENCE, *MODEL).uncalibrated("a test"));

#[eval_case]
fn judged(attempt: &Attempt) -> Score {
    let task = Task::new("{{output}}").criterion("is short").reference_answer("{{name}}");
    JUDGE.score(&var("OUTPUT").unwrap(), task, attempt)
}

#[eval_case]
async fn embedded(attempt: &Attempt) -> Score {
    MODEL.similarity_async("near", "close", attempt).await.threshold(0.97)
}

fn main() -> std::process::ExitCode {
    eval_harness::suite!(expected_cases = 2).judge(&JUDGE).run()
}
"#;

struct Bench {
    project: Project,
    provider: Provider,
    model: &'static str,
}

impl Bench {
    fn new(name: &str, model: &'static str, response: Value) -> Self {
        static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
            Project::with_features("judge-client", &["judge"], EVALS).build().binary()
        });
        let project = Project::empty(name);
        project.install(&BINARY);
        let provider = Provider::new(move |_, stream| {
            respond(stream, 200, "content-type: application/json\r\n", response.to_string());
        });
        Self { project, provider, model }
    }

    fn run(&self, flags: &[&str], more: &[(&str, &str)]) -> Ran {
        let usual = [("MODEL", self.model), ("URL", &self.provider.url), ("OUTPUT", OUTPUT)];
        Ran::of(self.project.evals(flags).envs(usual).envs(more.to_vec()))
    }

    /// The head and the body of the only request.
    fn request(&self) -> (String, Value) {
        let [request] = &self.provider.requests()[..] else { panic!("not one request") };
        let (head, body) = request.split_once("\r\n\r\n").unwrap();
        (head.to_owned(), serde_json::from_str(body).unwrap())
    }
}

fn openai(text: &str, finish: &str) -> Value {
    json!({"choices": [{"message": {"content": text}, "finish_reason": finish}]})
}

const RECORD: &[&str] = &["judged", "--live", "--accept"];

#[test]
fn it_asks_for_a_schema_forces_no_parameter_and_expands_nothing() {
    let bench = Bench::new("judge-openai", "openai::small", openai(PASS, "stop"));
    bench.run(RECORD, &[("OPENAI_API_KEY", KEY)]).exits(0).says("test judged ... ok");
    let (head, body) = bench.request();
    assert!(head.starts_with("POST /v1/chat/completions ") && !head.contains(KEY), "{head}");
    let mut fields: Vec<_> = body.as_object().unwrap().keys().collect();
    fields.sort();
    assert_eq!(fields, ["messages", "model", "response_format", "stream"]);
    assert_eq!(body["response_format"]["json_schema"]["strict"], true);
    assert_eq!(
        serde_json::from_str::<Value>(body["messages"][1]["content"].as_str().unwrap()).unwrap(),
        json!({"input": "{{output}}", "criterion": "is short", "reference_answer": "{{name}}", "output": OUTPUT})
    );
    bench.run(&["judged"], &[("OUTPUT", " ")]).exits(1).says("the output is empty");
}

#[test]
fn settings_and_a_key_are_sent_when_given_and_a_replay_needs_no_key() {
    let bench = Bench::new("judge-tuned", "openai::small", openai(PASS, "stop"));
    bench.run(RECORD, &[("TUNED", KEY)]).exits(0).never_says(KEY);
    bench.run(&["judged"], &[("TUNED", "")]).exits(0).says("1 replayed");
    let (head, body) = bench.request();
    assert!(head.contains(KEY));
    let sent = ["temperature", "max_tokens", "response_format"].map(|name| body[name].clone());
    assert_eq!(sent, [json!(0.5), json!(9), Value::Null]);
}

#[test]
fn anthropic_and_gemini_are_asked_for_the_schema_in_their_own_ways() {
    let claude = json!({"content": [{"type": "text", "text": PASS}], "stop_reason": "end_turn", "usage": {}});
    let gemini =
        json!({"candidates": [{"content": {"parts": [{"text": PASS}]}, "finishReason": "STOP"}]});
    for (model, response, schema) in [
        ("claude-haiku-4-5", claude, "/output_config/format/schema"),
        ("gemini-2.5-flash", gemini, "/generationConfig/responseJsonSchema"),
    ] {
        let bench = Bench::new(&format!("judge-{model}"), model, response);
        bench.run(RECORD, &[]).exits(0).says("test judged ... ok");
        let (_, body) = bench.request();
        assert_eq!(body.pointer(schema).unwrap()["required"], json!(["reason", "verdict"]));
        assert!(!body.to_string().contains("temperature"), "{body}");
    }
}

#[test]
fn a_reply_that_did_not_end_of_itself_is_no_verdict() {
    for (finish, why) in
        [("length", "truncated"), ("content_filter", "stopped with `content_filter`")]
    {
        let bench = Bench::new(&format!("judge-{finish}"), "openai::small", openai(PASS, finish));
        bench.run(RECORD, &[]).exits(1).says("unresolved").says(why).says(PASS);
    }
}

#[test]
fn similarity_is_the_cosine_of_two_recorded_embeddings() {
    let data = [(0, [3, 4]), (1, [8, 6])]
        .map(|(index, vector)| json!({"object": "embedding", "index": index, "embedding": vector}));
    let usage = json!({"prompt_tokens": 2, "total_tokens": 2});
    let response = json!({"object": "list", "model": "small", "data": data, "usage": usage});
    let bench = Bench::new("judge-embeddings", "openai::small", response);
    for flags in [&["embedded", "--live"][..], &["embedded"]] {
        bench.run(flags, &[]).exits(1).says("0.960 is under the threshold 0.97");
    }
    assert_eq!(bench.request().1["input"], json!(["near", "close"]));
}
