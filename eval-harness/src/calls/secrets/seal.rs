//! Taking secrets out of a text so that it can be put together again, byte for byte.

use std::ops::Range;

use hmac_sha256::Hash;
use serde::de::IgnoredAny;

use super::known::{REDACTED, Secrets, variables};
use super::spelling;
use crate::fingerprint::{Fingerprint, sha256};
use crate::record::Redaction;

/// Stands for a whole text, and is JSON in case that text was.
const ALL_REDACTED: &str = "\"<redacted>\"";

impl Secrets {
    /// Blanks the secrets in `text`, and returns what [`restore`](Self::restore) needs. JSON stays
    /// JSON. If a secret is spread over the text, as in a stream, all of the text goes.
    pub(crate) fn seal(
        &self,
        text: &mut String,
        salt: Fingerprint,
        is_error: bool,
    ) -> Vec<Redaction> {
        let found_in = |text: &str, secret: &str| !spelling::find(text, secret).is_empty();
        let held: Vec<_> = self.sought(is_error).filter(|secret| found_in(text, secret)).collect();
        let is_json = |text: &str| serde_json::from_str::<IgnoredAny>(text).is_ok();
        let mut redactions = Vec::new();
        for secret in held {
            let was_json = is_json(text);
            for place in spelling::find(text, secret).into_iter().rev() {
                redactions.push(take_out(text, place, REDACTED, secret, salt));
            }
            if was_json && !is_json(text) {
                redactions.push(take_out(text, 0..text.len(), ALL_REDACTED, secret, salt));
            }
        }
        for secret in self.in_pieces(text) {
            redactions.push(take_out(text, 0..text.len(), ALL_REDACTED, secret, salt));
        }
        redactions
    }

    /// As [`seal`](Self::seal), for `text` that encodes `content`. All of it goes, or none.
    pub(crate) fn seal_encoded(
        &self,
        text: &mut String,
        content: &str,
        salt: Fingerprint,
    ) -> Vec<Redaction> {
        let whole = self.sought(false).filter(|secret| !spelling::find(content, secret).is_empty());
        let held = whole.chain(self.in_pieces(content));
        held.map(|secret| take_out(text, 0..text.len(), ALL_REDACTED, secret, salt)).collect()
    }

    fn in_pieces(&self, text: &str) -> Vec<&str> {
        let mut held: Vec<_> = self.sought(false).collect();
        if !held.is_empty() {
            let joined = spelling::joined_pieces(text);
            held.retain(|secret| joined.iter().any(|it| !spelling::find(it, secret).is_empty()));
        }
        held
    }

    /// Whether the secret of `redaction` has been declared no secret since.
    pub(crate) fn has_cleared(&self, redaction: &Redaction) -> bool {
        self.harmless.iter().any(|value| original(redaction, value).is_some())
    }

    /// Puts the secrets back in `text`, from among the known ones and the values of all variables.
    /// Those that match are learned. Fails with the first redaction that none of them matches.
    pub(crate) fn restore<'a>(
        &mut self,
        text: &mut String,
        redactions: &'a [Redaction],
    ) -> Result<(), &'a Redaction> {
        let known = self.sought(true).map(str::to_owned);
        let candidates: Vec<_> = known.chain(variables().map(|(_, value)| value)).collect();
        for redaction in redactions.iter().rev() {
            text.get(redaction.at.clone()).ok_or(redaction)?;
            let found = candidates.iter().find_map(|it| Some((it, original(redaction, it)?)));
            let (secret, original) = found.ok_or(redaction)?;
            text.replace_range(redaction.at.clone(), &original);
            self.learn(secret);
        }
        Ok(())
    }
}

/// Names the secret of `redaction`, for a message.
pub(crate) fn holder(redaction: &Redaction) -> String {
    match &redaction.variable {
        Some(variable) => format!("the value of {variable}"),
        None => "a credential of a request".to_owned(),
    }
}

fn take_out(
    text: &mut String,
    place: Range<usize>,
    stand_in: &str,
    secret: &str,
    salt: Fingerprint,
) -> Redaction {
    let taken = &text[place.clone()];
    let digest = digest(salt, secret, taken);
    let spelling =
        if taken == secret { Vec::new() } else { cipher(taken.bytes(), secret, &digest) };
    let variable = variables().filter(|(_, value)| value == secret).map(|(name, _)| name).min();
    let at = place.start..place.start + stand_in.len();
    text.replace_range(place, stand_in);
    let spelling = spelling.iter().map(|byte| format!("{byte:02x}")).collect();
    Redaction { at, variable, salt, digest, spelling }
}

/// The text that was taken out, if `secret` is the one that it spelled.
fn original(redaction: &Redaction, secret: &str) -> Option<String> {
    let Redaction { salt, digest: expected, spelling, .. } = redaction;
    let byte = |at| u8::from_str_radix(spelling.get(at..at + 2)?, 16).ok();
    let bytes = (0..spelling.len()).step_by(2).filter_map(byte);
    let taken = match spelling.is_empty() {
        true => secret.to_owned(),
        false => String::from_utf8(cipher(bytes, secret, expected)).ok()?,
    };
    (digest(*salt, secret, &taken) == *expected).then_some(taken)
}

fn digest(salt: Fingerprint, secret: &str, taken: &str) -> String {
    sha256(format!("{salt} {} {secret}{taken}", secret.len()))
}

/// SHA-256 in counter mode, which is its own inverse. No two texts share a `digest`, so no two
/// share a key stream.
fn cipher(bytes: impl Iterator<Item = u8>, secret: &str, digest: &str) -> Vec<u8> {
    let stream =
        (0u64..).flat_map(|block| Hash::hash(format!("{digest} {block} {secret}").as_bytes()));
    bytes.zip(stream).map(|(byte, key)| byte ^ key).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn knowing(known: &[&str]) -> Secrets {
        let mut secrets = Secrets::default();
        known.iter().for_each(|secret| secrets.learn(secret));
        secrets
    }

    #[test]
    fn a_sealed_text_comes_back_only_with_its_secrets() {
        let mut secrets = knowing(&["key/0123456789", "1234567890123456"]);
        for (text, sealed) in [
            (
                r#"["key/0123456789 <redacted>", "key\/0123456789"]"#,
                r#"["<redacted> <redacted>", "<redacted>"]"#,
            ),
            ("[1234567890123456]", ALL_REDACTED),
            ("data: {\"a\":\"key/01\"}\n\ndata: {\"a\":\"23456789\"}\n\n", ALL_REDACTED),
        ] {
            let mut stored = text.to_owned();
            let redactions = secrets.seal(&mut stored, Fingerprint(7), false);
            assert_eq!(stored, sealed);
            assert!(
                knowing(&["key/0123456780"]).restore(&mut stored.clone(), &redactions).is_err()
            );
            secrets.restore(&mut stored, &redactions).unwrap();
            assert_eq!(stored, text);
        }
    }
}
