//! One call through the endpoint for each row, by a blocking client.

use eval_harness::prelude::*;

static CLIENT: std::sync::LazyLock<ureq::Agent> = std::sync::LazyLock::new(ureq::Agent::new_with_defaults);

golden_set! {
    name: model,
    file: "rows.jsonl",
    system: |row, attempt| {
        let url = attempt.endpoint(&std::env::var("UPSTREAM").unwrap()) + "/chat/completions";
        let body = serde_json::json!({"model": "echo", "messages": [{"role": "user", "content": row.input}]});
        CLIENT.post(url).content_type("application/json").send(body.to_string())?.body_mut().read_to_string()
    },
    scorer: |output, row| contains(output, &row.expected),
}
