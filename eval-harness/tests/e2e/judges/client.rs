//! The built-in client, against providers on loopback.

use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::provider::{Provider, respond};
use crate::kit::{Project, Ran};

const KEY: &str = "sk-0123456789-secret";
pub(super) const PASS: &str = r#"{"reason": "It agrees.", "verdict": "pass"}"#;
const OUTPUT: &str = r#"{{criterion}} {input} "}, "output": "x"#;

/// An empty project that runs `suites/asked.rs`.
pub(super) fn project(name: &str) -> Project {
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
        let source = include_str!("../suites/asked.rs");
        Project::with_features("judge-client", &["judge"], source).build().binary()
    });
    let project = Project::empty(name);
    project.install(&BINARY);
    project
}

/// The head and the body of a request.
pub(super) fn parts(request: &str) -> (String, Value) {
    let (head, body) = request.split_once("\r\n\r\n").unwrap();
    (head.to_owned(), serde_json::from_str(body).unwrap())
}

struct Bench {
    project: Project,
    provider: Provider,
    model: &'static str,
}

impl Bench {
    fn new(name: &str, model: &'static str, response: Value) -> Self {
        let project = project(name);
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
        parts(request)
    }
}

pub(super) fn openai(text: &str, finish: &str) -> Value {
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
fn each_provider_is_asked_for_the_schema_in_its_own_way() {
    let claude = json!({"content": [{"type": "text", "text": PASS}], "stop_reason": "end_turn", "usage": {}});
    let gemini =
        json!({"candidates": [{"content": {"parts": [{"text": PASS}]}, "finishReason": "STOP"}]});
    let step = json!({"type": "model_output", "content": [{"type": "text", "text": PASS}]});
    let interaction = json!({"object": "interaction", "status": "completed", "steps": [step]});
    let ollama = json!({"message": {"role": "assistant", "content": PASS}, "done": true});
    for (model, response, schema) in [
        ("claude-haiku-4-5", claude, "/output_config/format/schema"),
        ("gemini-2.5-flash", gemini, "/generationConfig/responseJsonSchema"),
        ("gemini-4-argon", interaction, "/response_format/schema"),
        ("llama3.2", ollama, "/format"),
        ("command-a", openai(PASS, "stop"), "/response_format/schema"),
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

#[test]
fn gemini_ollama_and_cohere_have_embeddings_too() {
    let (near, close) = ([3, 4], [8, 6]);
    for (model, response) in [
        ("gemini-embedding-001", json!({"embeddings": [{"values": near}, {"values": close}]})),
        ("nomic-embed-text", json!({"embeddings": [near, close]})),
        ("embed-v4.0", json!({"data": [{"embedding": near}, {"embedding": close}]})),
    ] {
        let bench = Bench::new(&format!("judge-{model}"), model, response);
        bench.run(&["embedded", "--live"], &[]).exits(1).says("0.960 is under the threshold");
    }
    let bench = Bench::new("judge-no-embeddings", "claude-haiku-4-5", json!({}));
    bench.run(&["embedded", "--live"], &[]).exits(1).says("`anthropic::` has no embeddings");
    assert_eq!(bench.provider.requests().len(), 0);
}

#[test]
fn a_seed_is_not_sent_to_responses_which_would_refuse_it() {
    let content = [json!({"type": "output_text", "text": PASS})];
    let output = [json!({"type": "message", "role": "assistant", "content": content})];
    let response = json!({"object": "response", "status": "completed", "output": output});
    let bench = Bench::new("judge-seed", "gpt-5-mini", response);
    bench.run(RECORD, &[("SEED", "7")]).exits(0).says("test judged ... ok");
    let (head, body) = bench.request();
    assert!(head.starts_with("POST /v1/responses ") && body.get("seed").is_none(), "{body}");
}

#[test]
fn a_name_that_ends_like_an_effort_is_sent_whole() {
    for (model, sent) in [("aliyun::qwen-max", "qwen-max"), ("o3-mini-high", "o3-mini-high")] {
        let bench = Bench::new(&format!("judge-{sent}"), model, openai(PASS, "eos"));
        bench.run(RECORD, &[]).exits(0).says("test judged ... ok");
        let (_, body) = bench.request();
        assert_eq!([&body["model"], &body["reasoning_effort"]], [&json!(sent), &Value::Null]);
    }
}

#[test]
fn a_model_that_cannot_be_asked_is_refused_at_the_start() {
    let bench = Bench::new("judge-refused", "openai::small", openai(PASS, "stop"));
    for (setting, cause) in [
        (("MODEL", "vertex::gemini-2.5-flash"), "no client for `vertex::`"),
        (("MODEL", "bedrock_api::amazon.nova-lite-v1:0"), "use `Model::function`"),
        (("EFFORT", "hard"), "the reasoning effort `hard` is not one of none, minimal, low"),
    ] {
        bench.run(RECORD, &[setting]).exits(2).says(cause).says("in the judge `agrees`");
    }
    assert_eq!(bench.provider.requests().len(), 0);
}
