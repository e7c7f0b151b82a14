//! Making users' text safe and short enough to show.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;

use crate::fingerprint::Fingerprint;

/// `text` cut to about `limit` bytes, between whole characters, with an ellipsis if it was cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    // One character past the limit shows whether a cluster goes on there.
    let head = &text[..text.ceil_char_boundary(limit + 1)];
    let end = head.grapheme_indices(true).next_back().map_or(0, |(start, _)| start);
    Cow::Owned(format!("{}…", &text[..end]))
}

/// About `each_end` bytes from the start of `text` and as many from its end.
pub fn shorten_middle(text: &str, each_end: usize) -> Cow<'_, str> {
    if text.len() <= 2 * each_end {
        return Cow::Borrowed(text);
    }
    let clusters = text.grapheme_indices(true).rev().map(|(start, _)| start);
    let tail = clusters.take_while(|start| text.len() - start <= each_end).last();
    Cow::Owned(format!("{} {}", shorten(text, each_end), &text[tail.unwrap_or(text.len())..]))
}

/// `text` on one line, with whatever could steer a terminal or a CI log written as an escape.
pub fn one_line(text: &str) -> Cow<'_, str> {
    let shown = escape(text, steers);
    // GitHub's and Azure's runners act on these anywhere in a line.
    if shown.contains("##") {
        return Cow::Owned(shown.replace("##[", "##\\[").replace("##vso[", "##vso\\["));
    }
    shown
}

/// `text` with its line breaks and tabs kept, and every other steering character escaped.
#[cfg(any(feature = "html", feature = "junit", test))]
pub fn visible(text: &str) -> Cow<'_, str> {
    escape(text, |c| steers(c) && c != '\n' && c != '\t')
}

fn steers(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

fn escape(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if needs_escape(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    Cow::Owned(shown)
}

/// A file name for `name` that is short, and distinct and legal on Linux, macOS and Windows.
pub fn file_stem(name: &str) -> String {
    const READABLE: usize = 48;
    let words: Vec<_> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let words = words.join("-").to_ascii_lowercase();
    let tail = words[words.len().saturating_sub(READABLE)..].trim_start_matches('-');
    format!("{tail}_{}", Fingerprint::of(name))
}

/// The first `limit` of `items`, and how many more there are.
pub fn some_of(items: impl ExactSizeIterator<Item: AsRef<str>>, limit: usize) -> String {
    let more = items.len().saturating_sub(limit);
    let mut named = Vec::new();
    for item in items.take(limit) {
        named.push(item.as_ref().to_owned());
    }
    match more {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// "1 case" or "2 cases".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortening_cuts_between_whole_characters() {
        assert_eq!(shorten("short", 5), "short");
        assert_eq!(shorten_middle("日本語のテキストe\u{301}", 7), "日本… トe\u{301}");
        assert_eq!(shorten("日本語のテキスト", 7), "日本…");
        assert_eq!(shorten("ae\u{301}e\u{301}", 5), "ae\u{301}…");
    }

    #[test]
    fn steering_characters_become_escapes() {
        assert_eq!(one_line("a\n::error::\u{1b}[2J\u{202e}"), r"a\n::error::\u{1b}[2J\u{202e}");
        assert_eq!(one_line("##[error]x"), r"##\[error]x");
        assert_eq!(visible("a\n\tb\r\0"), "a\n\tb\\r\\u{0}");
    }

    #[test]
    fn file_stems_are_portable_and_distinct() {
        let long = "x".repeat(300);
        let names = ["a/b", "a::b", "A::b", "..", "con", "line\nbreak", "日本", &long];
        let stems: std::collections::BTreeSet<_> = names.map(file_stem).into();
        assert_eq!(stems.len(), names.len());
        for stem in stems {
            assert!(stem.len() <= 65, "{stem}");
            assert!(stem.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_')));
        }
    }
}
