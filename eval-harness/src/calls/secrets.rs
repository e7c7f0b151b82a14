//! Credentials, and keeping them out of files and output.

use std::sync::LazyLock;

use serde_json::Value;

const REDACTED: &str = "<redacted>";

/// The values of variables such as `OPENAI_API_KEY`, wherever in a request they may turn up.
static FROM_ENVIRONMENT: LazyLock<Vec<String>> = LazyLock::new(|| {
    const ENDINGS: [&str; 6] =
        ["API_KEY", "ACCESS_KEY", "SECRET_KEY", "_TOKEN", "_SECRET", "_PASSWORD"];
    std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
        .filter(|(name, _)| ENDINGS.iter().any(|ending| name.ends_with(ending)))
        .map(|(_, value)| value.trim().to_owned())
        .filter(|value| value.len() >= 16)
        .collect()
});

pub(super) fn any_in_environment() -> bool {
    !FROM_ENVIRONMENT.is_empty()
}

/// The credentials that one attempt has shown, longest first.
#[derive(Debug, Clone, Default)]
pub(super) struct Secrets(Vec<String>);

impl Secrets {
    pub(super) fn learn(&mut self, secret: &str) {
        // Also as it would be written within a JSON string.
        let quoted = Value::from(secret).to_string();
        for form in [secret, &quoted[1..quoted.len() - 1], &secret.replace('/', "\\/")] {
            if form.len() >= 4 && form != REDACTED && !self.0.iter().any(|known| known == form) {
                self.0.push(form.to_owned());
                self.0.sort_by_key(|known| std::cmp::Reverse(known.len()));
            }
        }
    }

    /// Learns and blanks the fields of `value`, at any depth, whose names say that they are secret.
    pub(super) fn take_fields(&mut self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.take_fields(item)),
            Value::Object(fields) => {
                for (name, field) in fields {
                    match field {
                        Value::String(secret) if is_secret_field(name) => {
                            self.learn(&std::mem::replace(secret, REDACTED.into()));
                        }
                        _ => self.take_fields(field),
                    }
                }
            }
            _ => {}
        }
    }

    /// Redacts a prompt or an answer. A stand-in key such as `test` is a word like any other there.
    pub(super) fn redact(&self, text: &mut String) {
        replace(text, self.0.iter().filter(|secret| !is_plain_word(secret)));
    }

    /// Redacts an error message, where even the shortest key may be quoted.
    pub(super) fn redact_error(&self, text: &mut String) {
        replace(text, self.0.iter());
    }
}

fn replace<'a>(text: &mut String, learned: impl Iterator<Item = &'a String>) {
    for secret in learned.chain(FROM_ENVIRONMENT.iter()) {
        if text.contains(secret.as_str()) {
            *text = text.replace(secret.as_str(), REDACTED);
        }
    }
}

fn is_plain_word(secret: &str) -> bool {
    secret.len() < 8 || (secret.len() < 16 && secret.bytes().all(|b| b.is_ascii_alphabetic()))
}

/// Whether `name`, without its case and punctuation, ends in one of `endings`.
pub(super) fn name_ends_in(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| {
        let mut letters = name.bytes().rev().filter(u8::is_ascii_alphanumeric);
        ending.bytes().rev().all(|b| letters.next().is_some_and(|l| l.to_ascii_lowercase() == b))
    })
}

/// Narrow, since a field that is blanked no longer tells one request from another.
pub(super) fn is_secret_field(name: &str) -> bool {
    const ENDINGS: [&str; 8] = [
        "apikey",
        "secretkey",
        "clientsecret",
        "apitoken",
        "authtoken",
        "accesstoken",
        "refreshtoken",
        "authorizationtoken",
    ];
    name_ends_in(name, &ENDINGS) || name.eq_ignore_ascii_case("authorization")
}
