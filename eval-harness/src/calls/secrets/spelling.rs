//! Finding a secret however it is written: escaped for JSON, a URL or HTML, or cut into pieces.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;

use crate::sort::sort;

/// The characters that begin an escape.
const LEADS: [char; 3] = ['\\', '%', '&'];

/// Enough for a quote within four layers of JSON.
const MOST_READINGS: usize = 17;

/// Where `text` spells `secret`, in any mix of escapes. The places are in order and do not overlap.
pub(super) fn find(text: &str, secret: &str) -> Vec<Range<usize>> {
    if !may_be_escaped(text, secret) {
        return text.match_indices(secret).map(|(at, _)| at..at + secret.len()).collect();
    }
    let mut places: Vec<Range<usize>> = Vec::new();
    for (at, c) in text.char_indices() {
        if (secret.starts_with(c) || LEADS.contains(&c))
            && places.last().is_none_or(|last| last.end <= at)
            && let Some(length) = spelled(&text[at..], secret)
        {
            places.push(at..at + length);
        }
    }
    places
}

/// Whether any escape in `text` stands for a character of `secret`. Few texts have one.
fn may_be_escaped(text: &str, secret: &str) -> bool {
    let stands_in = |(at, _)| readings(&text[at..]).skip(1).any(|(c, _)| secret.contains(c));
    secret.contains(' ') || LEADS.iter().any(|lead| text.match_indices(*lead).any(stands_in))
}

/// How many bytes at the start of `text` spell `secret`, if any do.
fn spelled(text: &str, secret: &str) -> Option<usize> {
    // A backslash in the secret can be read in several ways, so there may be several ends.
    let mut ends = vec![0];
    for wanted in secret.chars() {
        let fits = |c| c == wanted || (c, wanted) == ('+', ' ');
        let next = |end: usize| {
            readings(&text[end..]).filter(move |(c, _)| fits(*c)).map(move |(_, more)| end + more)
        };
        ends = ends.into_iter().flat_map(next).collect();
        sort(&mut ends);
        ends.dedup();
        ends.first()?;
    }
    ends.pop()
}

/// Each character that the start of `text` may stand for, with the bytes that it takes. Escapes
/// nest: `%252F` is a `%` in one byte, a `%` in three, or a `/` in five.
fn readings(text: &str) -> impl Iterator<Item = (char, usize)> {
    let first = text.chars().next().map(|c| (c, c.len_utf8()));
    let deeper = |&(lead, taken): &(char, usize)| {
        let rest = &text[taken..];
        let (c, more) = match lead {
            '\\' => after_backslash(rest)?,
            '%' => after_percent(rest)?,
            '&' => after_ampersand(rest)?,
            _ => return None,
        };
        Some((c, taken + more))
    };
    std::iter::successors(first, deeper).take(MOST_READINGS)
}

fn after_backslash(rest: &str) -> Option<(char, usize)> {
    if let Some(braced) = rest.strip_prefix("u{") {
        let digits = until(braced, '}')?;
        return Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, digits.len() + 3));
    }
    match rest.chars().next()? {
        'u' => {
            let unit = |digits: &str| u16::from_str_radix(digits.get(..4)?, 16).ok();
            let first = unit(&rest[1..])?;
            if let Some(c) = char::from_u32(first.into()) {
                return Some((c, 5));
            }
            let second = rest[5..].trim_start_matches('\\').strip_prefix('u')?;
            let c = char::decode_utf16([first, unit(second)?]).next()?.ok()?;
            Some((c, rest.len() - second.len() + 4))
        }
        'x' => Some((byte(&rest[1..])?.into(), 3)),
        'n' => Some(('\n', 1)),
        'r' => Some(('\r', 1)),
        't' => Some(('\t', 1)),
        c => c.is_ascii_punctuation().then_some((c, 1)),
    }
}

fn after_percent(rest: &str) -> Option<(char, usize)> {
    let (mut bytes, mut left) = (vec![byte(rest)?], &rest[2..]);
    for _ in 1..bytes[0].leading_ones() {
        let digits = left.strip_prefix('%')?;
        bytes.push(byte(digits)?);
        left = &digits[2..];
    }
    Some((str::from_utf8(&bytes).ok()?.chars().next()?, rest.len() - left.len()))
}

fn after_ampersand(rest: &str) -> Option<(char, usize)> {
    let name = until(rest, ';')?;
    let c = match name {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" => '\'',
        _ => {
            let number = name.strip_prefix('#')?;
            let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |x| (x, 16));
            char::from_u32(u32::from_str_radix(digits, radix).ok()?)?
        }
    };
    Some((c, name.len() + 1))
}

fn byte(digits: &str) -> Option<u8> {
    u8::from_str_radix(digits.get(..2)?, 16).ok()
}

/// What comes before `end`, if that is as near as the end of an escape can be.
fn until(text: &str, end: char) -> Option<&str> {
    Some(text[..text.floor_char_boundary(10)].split_once(end)?.0)
}

/// The strings of the JSON within `text`, joined wherever several have the same path. A model
/// streams its answer a few letters to an event, and this gives the answer.
pub(super) fn joined_pieces(text: &str) -> Vec<String> {
    let (mut joined, mut rest) = (BTreeMap::new(), text);
    while let Some(start) = rest.find(['{', '[']) {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter();
        let length = values.next().and_then(Result::ok).map_or(1, |value| {
            join(&value, String::new(), &mut joined);
            values.byte_offset()
        });
        rest = &rest[start + length..];
    }
    joined.into_values().collect()
}

fn join(value: &Value, path: String, joined: &mut BTreeMap<String, String>) {
    match value {
        Value::String(piece) => joined.entry(path).or_default().push_str(piece),
        Value::Array(items) => {
            let nested = items.iter().filter(|item| !item.is_number());
            nested.for_each(|item| join(item, path.clone(), joined));
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| join(field, format!("{path}/{name}"), joined));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_found_in_any_mix_of_escapes() {
        let secret = r#"a/b+c="é😀\%41 z"#;
        for spelling in [
            secret,
            r#"a\/b\u002Bc\u003d\"\u00e9\ud83d\ude00\\%41 z"#,
            r#"\u0061\\\/b+c\\u003D\\\"é\\ud83d\\ude00\\\\%41 z"#,
            "a%2Fb%2bc%253D%22%C3%A9%F0%9F%98%80%5C%2541+z",
            r"a&#x2F;b&#43;c\x3d\u0026quot;\u{e9}😀\%41%20z",
        ] {
            let text = format!(r"100% & \n{spelling}, {spelling}");
            let found: Vec<_> = find(&text, secret).into_iter().map(|at| &text[at]).collect();
            assert_eq!(found, [spelling, spelling]);
        }
        assert_eq!(find(r"a\/b+c=\u00 %F0%9F &#; \ud83d \u{", secret).len(), 0);
    }
}
