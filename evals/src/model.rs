//! A client for a chat server that speaks OpenAI's protocol, such as llama.cpp's.

use serde_json::{Value, json};

/// The model that the desk is tested with.
pub(crate) const MODEL: &str = "SmolLM2-360M-Instruct";

/// Where the evals find their models. Only `--live` needs a server there.
#[cfg(feature = "evals")]
pub(crate) const MODEL_URL: &str = "http://127.0.0.1:8089/v1";

/// Why the model gave no reply.
pub type ModelError = Box<dyn std::error::Error>;

/// One request to the model.
pub(crate) struct Chat<'a> {
    pub(crate) system: &'a str,
    pub(crate) user: &'a str,
    pub(crate) temperature: Option<f64>,
    pub(crate) max_tokens: Option<u32>,
    /// The JSON Schema that the reply must follow, if any.
    pub(crate) schema: Option<&'a Value>,
}

impl Chat<'_> {
    /// The reply of the server at `base_url`.
    pub(crate) fn send(&self, base_url: &str) -> Result<String, ModelError> {
        let mut request = json!({
            "model": MODEL,
            "messages": [
                {"role": "system", "content": self.system},
                {"role": "user", "content": self.user},
            ],
            "temperature": self.temperature,
            "max_tokens": self.max_tokens,
        });
        if let Some(schema) = self.schema {
            let schema = json!({"name": "reply", "strict": true, "schema": schema});
            request["response_format"] = json!({"type": "json_schema", "json_schema": schema});
        }
        complete(base_url, &request)
    }
}

/// The text with which the server at `base_url` replies to `request`.
pub(crate) fn complete(base_url: &str, request: &Value) -> Result<String, ModelError> {
    // The server is local, where a proxy cannot reach it.
    let client = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let post = client.post(format!("{base_url}/chat/completions"));
    let mut response = post.content_type("application/json").send(request.to_string())?;
    let response: Value = serde_json::from_reader(response.body_mut().as_reader())?;
    let text = response["choices"][0]["message"]["content"].as_str();
    Ok(text.ok_or("the server's response holds no reply")?.trim().to_owned())
}
