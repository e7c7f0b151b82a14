//! An application's blocking client.

use serde_json::{Value, json};

use super::provider::Provider;
use crate::run::Attempt;

impl Provider {
    pub(super) fn chat(&self, attempt: &Attempt, prompt: &str) -> (u16, String) {
        post(&format!("{}/chat", attempt.endpoint(&self.url)), &[], &chat(prompt).to_string())
    }
}

pub(super) fn chat(prompt: &str) -> Value {
    json!({"model": "small", "messages": [{"role": "user", "content": prompt}]})
}

pub(super) fn client() -> ureq::Agent {
    ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into()
}

pub(super) fn post(url: &str, headers: &[(&str, &str)], body: &str) -> (u16, String) {
    let request = client().post(url).content_type("application/json");
    let request =
        headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    let mut response = request.send(body).unwrap();
    (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
}
