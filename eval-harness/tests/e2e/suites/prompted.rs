//! An application that sends `prompt.txt` and `TOOLS` to a model, in the `FORMAT` of a provider.

use eval_harness::Price;
use eval_harness::prelude::*;
use serde_json::{Value, json};

type Failure = Box<dyn std::error::Error + Send + Sync>;

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}

fn ask(base: &str, said: &str) -> Result<String, Failure> {
    let prompt = std::fs::read_to_string("prompt.txt")?.replace("{topic}", said);
    let user = json!({"role": "user", "content": said});
    let tools: Vec<_> = variable("TOOLS").split_whitespace().map(|it| json!({"name": it})).collect();
    let (path, mut body, offered, answer) = match &*variable("FORMAT") {
        "anthropic" => (
            "messages",
            json!({"model": "small", "max_tokens": 9, "system": [{"type": "text", "text": prompt}], "messages": [user]}),
            json!(tools),
            "/content/0/text",
        ),
        "gemini" => (
            "models/small:generateContent",
            json!({"systemInstruction": {"parts": [{"text": prompt}]}, "contents": [{"parts": [{"text": said}]}]}),
            json!([{"functionDeclarations": tools}]),
            "/candidates/0/content/parts/0/text",
        ),
        _ => (
            "chat/completions",
            json!({"model": "small", "messages": [{"role": "system", "content": prompt}, user]}),
            tools.iter().map(|tool| json!({"type": "function", "function": tool})).collect(),
            "/choices/0/message/content",
        ),
    };
    if !tools.is_empty() {
        body["tools"] = offered;
    }
    let post = ureq::post(format!("{base}/{path}")).content_type("application/json");
    let reply: Value = serde_json::from_reader(post.send(body.to_string())?.body_mut().as_reader())?;
    Ok(reply.pointer(answer).and_then(Value::as_str).ok_or("no answer")?.to_owned())
}

/// With `HELPERS`, a simulated user and a judge send the very same prompt.
fn helper(attempt: &Attempt, name: &str) {
    if !variable("HELPERS").is_empty() {
        let _ = ask(&attempt.endpoint(variable("MODEL_URL")), name);
    }
}

golden_set! {
    name: desk,
    file: "rows.jsonl",
    system: |row, attempt| {
        helper(&attempt.aside(), "user");
        let base = std::env::var("APP_URL").unwrap_or_else(|_| attempt.endpoint(variable("MODEL_URL")));
        ask(&base, &row.input)
    },
    scorer: |reply, _, attempt| {
        helper(attempt, "judge");
        exact(reply, "right")
    },
}

fn main() -> std::process::ExitCode {
    let mut suite = eval_harness::suite!(expected_cases = 4)
        .price("small", Price::per_million(100.0, 0.0))
        .max_retries(0);
    for (text, reason) in variable("WAIVE").split(';').filter_map(|it| it.split_once('=')) {
        suite = suite.waive(text, reason);
    }
    if !variable("REDIRECT").is_empty() {
        suite = suite.redirect("APP_URL", variable("MODEL_URL"));
    }
    suite.run()
}
