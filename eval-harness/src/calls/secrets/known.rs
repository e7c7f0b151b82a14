//! Which values are secret, and blanking them in a text.

use std::sync::OnceLock;

use std::collections::BTreeSet;

use serde_json::Value;

use super::spelling;
use crate::sort::sort_by_key;

pub(in crate::calls) const REDACTED: &str = "<redacted>";

/// The shortest start of a secret that is blanked where a text was cut short within the secret.
const SHORTEST_START: usize = 6;

/// Hears of each secret that this process learns. See [`Secrets::tell`].
static LISTENER: OnceLock<fn(&str)> = OnceLock::new();

/// The secrets of the environment, and the credentials that one attempt has shown.
#[derive(Debug, Clone)]
pub(crate) struct Secrets {
    /// Longest first, since one may hold another.
    known: Vec<String>,
    /// The values of the variables that the suite declares no secret.
    pub(super) harmless: Vec<String>,
    /// Texts of requests that hold no known secret. A conversation sends each again at every turn.
    clean: BTreeSet<String>,
}

impl Default for Secrets {
    fn default() -> Self {
        Self::of_environment(&[])
    }
}

/// The variables of the environment, with their values trimmed.
pub(super) fn variables() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os().filter_map(|(name, value)| {
        Some((name.into_string().ok()?, value.to_str()?.trim().to_owned()))
    })
}

impl Secrets {
    /// The values of variables such as `OPENAI_API_KEY`, but for those that are `not_secret`.
    pub(crate) fn of_environment(not_secret: &[String]) -> Self {
        const ENDINGS: [&str; 6] =
            ["API_KEY", "ACCESS_KEY", "SECRET_KEY", "_TOKEN", "_SECRET", "_PASSWORD"];
        let harmless = variables().filter(|(name, _)| not_secret.contains(name));
        let mut this = Self::but_for(harmless.map(|it| it.1).collect());
        for (name, value) in variables() {
            if value.len() >= 16 && ENDINGS.iter().any(|ending| name.ends_with(ending)) {
                this.learn(&value);
            }
        }
        this
    }

    /// Passes on what an isolated attempt's process learns, since its parent redacts what it prints.
    pub(crate) fn tell(listener: fn(&str)) {
        let _ = LISTENER.set(listener);
    }

    fn but_for(harmless: Vec<String>) -> Self {
        Self { known: Vec::new(), harmless, clean: BTreeSet::new() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    pub(crate) fn learn(&mut self, secret: &str) {
        let is_new = !self.known.iter().chain(&self.harmless).any(|known| known == secret);
        if is_new && secret.len() >= 4 && secret != REDACTED {
            LISTENER.get().inspect(|listener| listener(secret));
            self.clean.clear();
            self.known.push(secret.to_owned());
            sort_by_key(&mut self.known, |known| std::cmp::Reverse(known.len()));
        }
    }

    /// What to take out of a text. A stand-in key such as `test` is a word like any other in a
    /// prompt or an answer, but an error may quote even the shortest key.
    pub(super) fn sought(&self, in_error: bool) -> impl Iterator<Item = &str> {
        self.known.iter().map(String::as_str).filter(move |it| in_error || !is_plain_word(it))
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

    /// A reply without the tokens that it grants, which are learned. No later run can have them,
    /// so a replay hands out the blank as the token. Secrets of the `environment` are left.
    pub(crate) fn without_grants(&mut self, reply: &str, environment: &Self) -> String {
        let mut granted = Self::but_for(environment.known.clone());
        granted.harmless.extend_from_slice(&self.harmless);
        granted.take_fields(&mut serde_json::from_str(reply).unwrap_or_default());
        let mut reply = reply.to_owned();
        for token in granted.sought(false) {
            blank(&mut reply, token);
            self.learn(token);
        }
        reply
    }

    /// Blanks the secrets in every text and field name of a request.
    pub(crate) fn redact_request(&mut self, request: &mut Value) {
        match request {
            Value::String(text) if !self.is_empty() && !self.clean.contains(text) => {
                self.sought(false).for_each(|secret| blank(text, secret));
                self.clean.insert(text.clone());
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_request(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.redact_request(field));
                for secret in self.sought(false) {
                    let holds =
                        |name: &&String| name.len() >= secret.len() && name.contains(secret);
                    for name in fields.keys().filter(holds).cloned().collect::<Vec<_>>() {
                        let field = fields.remove(&name).unwrap_or_default();
                        fields.insert(name.replace(secret, REDACTED), field);
                    }
                }
            }
            _ => {}
        }
    }

    /// Blanks the secrets in a text for people to read, which a scorer may have shortened or folded.
    pub(crate) fn redact(&self, text: &mut String) {
        for secret in self.sought(false) {
            blank(text, secret);
            blank(text, &secret.to_lowercase());
            blank_remains(text, secret);
        }
    }

    /// As [`redact`](Self::redact), for an error message.
    pub(crate) fn redact_error(&self, text: &mut String) {
        self.redact(text);
        self.sought(true).for_each(|secret| blank(text, secret));
    }
}

fn blank(text: &mut String, secret: &str) {
    if text.len() >= secret.len() {
        for place in spelling::find(text, secret).into_iter().rev() {
            text.replace_range(place, REDACTED);
        }
    }
}

/// Blanks what is left of `secret` on either side of an ellipsis.
fn blank_remains(text: &mut String, secret: &str) {
    if !text.contains('…') {
        return;
    }
    for length in (SHORTEST_START..secret.len()).rev() {
        if let Some(start) = secret.get(..length) {
            *text = text.replace(&format!("{start}…"), "<redacted>…");
        }
        if let Some(end) = secret.get(secret.len() - length..) {
            *text = text.replace(&format!("…{end}"), "…<redacted>");
            *text = text.replace(&format!("… {end}"), "… <redacted>");
        }
    }
}

fn is_plain_word(secret: &str) -> bool {
    secret.len() < 8 || (secret.len() < 16 && secret.bytes().all(|b| b.is_ascii_alphabetic()))
}

/// Whether `name`, without its case and punctuation, ends in one of `endings`.
pub(crate) fn name_ends_in(name: &str, endings: &[&str]) -> bool {
    endings.iter().filter(|ending| ending.len() <= name.len()).any(|ending| {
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

    #[test]
    fn what_shortening_leaves_of_a_secret_is_blanked_too() {
        let mut secrets = Secrets::default();
        secrets.learn("canary-0123456789");
        let mut text = "said canary-01234… and later … y-0123456789, a can…".to_owned();
        secrets.redact(&mut text);
        assert_eq!(text, "said <redacted>… and later … <redacted>, a can…");
    }
}
