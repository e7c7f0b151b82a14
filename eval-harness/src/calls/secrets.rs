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

pub(crate) fn any_in_environment() -> bool {
    !FROM_ENVIRONMENT.is_empty()
}

/// The credentials that one attempt has shown, longest first.
#[derive(Debug, Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub(crate) fn learn(&mut self, secret: &str) {
        // Also as it would be written within a JSON string, by PHP, Gson and .NET too.
        let quoted = Value::from(secret).to_string();
        let json = &quoted[1..quoted.len() - 1];
        let dialects =
            [('/', r"\/"), ('=', r"\u003d"), ('+', r"\u002B")].map(|(c, to)| json.replace(c, to));
        for form in [secret, json].into_iter().chain(dialects.iter().map(String::as_str)) {
            if form.len() >= 4 && form != REDACTED && !self.0.iter().any(|known| known == form) {
                self.0.push(form.to_owned());
                self.0.sort_by_key(|known| std::cmp::Reverse(known.len()));
            }
        }
    }

    /// Learns and blanks the fields of `value`, at any depth, whose names say that they are secret.
    pub(crate) fn take_fields(&mut self, value: &mut Value) {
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
    pub(crate) fn redact(&self, text: &mut String) {
        replace(text, self.0.iter().filter(|secret| !is_plain_word(secret)));
    }

    /// Redacts an error message, where even the shortest key may be quoted.
    pub(crate) fn redact_error(&self, text: &mut String) {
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
pub(crate) fn name_ends_in(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| {
        let mut letters = name.bytes().rev().filter(u8::is_ascii_alphanumeric);
        ending.bytes().rev().all(|b| letters.next().is_some_and(|l| l.to_ascii_lowercase() == b))
    })
}

/// Narrow, since a field that is blanked no longer tells one request from another.
pub(crate) fn is_secret_field(name: &str) -> bool {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_found_however_a_server_escapes_it() {
        let mut secrets = Secrets::default();
        secrets.learn(r#"ab/cd+ef"gh=="#);
        for written in [r#"ab\/cd+ef\"gh=="#, r#"ab/cd+ef\"gh\u003d\u003d"#] {
            let mut text = format!("no such key: {written}");
            secrets.redact(&mut text);
            assert_eq!(text, "no such key: <redacted>");
        }
        secrets.learn("abcd+0123");
        let mut text = r"abcd\u002B0123".to_owned();
        secrets.redact(&mut text);
        assert_eq!(text, REDACTED);
    }
}
