//! Removing the differences between texts that a reader would not call differences.

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// `text` with its accents composed.
pub(super) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.nfc().collect())
    }
}

/// `text` [`lowered`], with plain quotes.
pub(super) fn caseless(text: &str) -> String {
    let lower = lowered(text);
    if lower.is_ascii() {
        lower
    } else {
        lower.replace(['‘', '’'], "'").replace(['“', '”'], "\"")
    }
}

/// `text` in lower case and composed, with ordinary widths and nothing invisible.
pub(super) fn lowered(text: &str) -> String {
    let lower = text.to_lowercase();
    if lower.is_ascii() {
        return lower;
    }
    let mut plain = String::with_capacity(lower.len());
    for c in lower.chars() {
        match c {
            '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' => {}
            // The dot that lowering a Turkish İ leaves behind.
            '\u{307}' if plain.ends_with('i') => {}
            '\u{2010}' | '\u{2011}' | '−' => plain.push('-'),
            'ς' => plain.push('σ'),
            'ß' => plain.push_str("ss"),
            '！'..='～' => plain.extend(c.nfkc()),
            _ => plain.push(c),
        }
    }
    composed(&plain).into_owned()
}

/// `text` trimmed, with each run of white space as one space.
pub(super) fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
