//! Reading numbers as people write them.

use std::borrow::Cow;
use std::ops::Range;

/// The zero of each script's digits.
const ZEROS: [u32; 20] = [
    0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xde6,
    0xe50, 0xed0, 0xf20, 0x1040, 0x17e0, 0x1810, 0xff10,
];
const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺'];

#[derive(Debug)]
pub(super) struct Number {
    pub(super) value: f64,
    /// The value, if it is whole: `f64` cannot tell long neighbours apart.
    pub(super) whole: Option<i128>,
}

/// The last run of digits in a text, with its sign and the marks within it.
pub(super) struct Found {
    pub(super) written: String,
    /// `None` for a date, a time, a version or the like.
    pub(super) number: Option<Number>,
    pub(super) is_only: bool,
}

pub(super) fn last_number(text: &str) -> Option<Found> {
    let text = with_ascii_digits(text);
    let span = last_span(&text)?;
    let (before, digits) = (&text[..span.start], &text[span]);
    let sign = if ends_in_minus(before) { "-" } else { "" };
    let number = match digits.split_once('/') {
        Some((above, below)) => fraction(sign, above, below),
        None => decimal(sign, digits),
    };
    let is_only = last_span(before).is_none();
    Some(Found { written: format!("{sign}{digits}"), number, is_only })
}

fn with_ascii_digits(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        plain.push(match c {
            '\0'..='\x7f' => c,
            '−' | '－' | '–' | '\u{2011}' => '-',
            '٫' | '．' => '.',
            '٬' => ',',
            '⁄' => '/',
            '\u{a0}' | '\u{2009}' | '\u{202f}' | '’' => '\'',
            _ if c.is_numeric() => {
                let digit = |zero: &u32| char::from_digit(u32::from(c).checked_sub(*zero)?, 10);
                ZEROS.iter().find_map(digit).unwrap_or(c)
            }
            _ => c,
        });
    }
    Cow::Owned(plain)
}

/// Skips digits that end a name, as in CO2 or m2.
fn last_span(text: &str) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let mut start = bytes.len();
    loop {
        while start > 0 && !bytes[start - 1].is_ascii_digit() {
            start -= 1;
        }
        if start == 0 {
            return None;
        }
        let end = start;
        loop {
            start -= match bytes[..start] {
                [.., b'0'..=b'9'] => 1,
                [.., b'0'..=b'9', b'.' | b',' | b'\'' | b'/' | b':' | b'^' | b'e' | b'E'] => 1,
                [.., b'0'..=b'9', b'e' | b'E' | b'^', b'-' | b'+'] => 2,
                [.., b'0'..=b'9', b'{', b',', b'}'] => 3,
                _ => break,
            };
        }
        match bytes[..start] {
            [b'.'] | [.., b' ' | b'\n' | b'-' | b'$' | b'(' | b'=' | b'*', b'.'] => {
                return Some(start - 1..end);
            }
            // A currency code.
            [.., b'A'..=b'Z', b'A'..=b'Z', b'A'..=b'Z'] => return Some(start..end),
            [.., b'a'..=b'z' | b'A'..=b'Z'] => {}
            _ => return Some(start..end),
        }
    }
}

/// A dash after a word or a number is a hyphen or a range, as in 3-7.
fn ends_in_minus(before: &str) -> bool {
    let joins = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '%' | ')');
    let before = before.trim_end_matches(CURRENCIES).trim_end_matches('\\');
    before.strip_suffix('-').is_some_and(|rest| !rest.ends_with(joins))
}

fn fraction(sign: &str, above: &str, below: &str) -> Option<Number> {
    let value = decimal(sign, above)?.value / decimal("", below)?.value;
    value.is_finite().then_some(Number { value, whole: None })
}

fn decimal(sign: &str, written: &str) -> Option<Number> {
    let written = written.replace("{,}", ",");
    let (digits, exponent) = written.split_at(written.find(['e', 'E']).unwrap_or(written.len()));
    let (whole, part) = match digits.rfind(['.', ',']) {
        Some(at) if is_decimal_mark(digits, at) => (&digits[..at], &digits[at + 1..]),
        _ => (digits, ""),
    };
    let groups: Vec<_> = whole.split([',', '.', '\'']).collect();
    // Groups of two before the last are the Indian way: 1,25,000.
    if let [first, middle @ .., last] = groups.as_slice()
        && !(first.len() <= 3 && last.len() == 3 && middle.iter().all(|g| matches!(g.len(), 2 | 3)))
    {
        return None;
    }
    let whole = format!("{sign}0{}", groups.concat());
    let value: f64 = format!("{whole}.{part}{exponent}").parse().ok()?;
    let is_whole = exponent.is_empty() && part.bytes().all(|digit| digit == b'0');
    value.is_finite().then(|| Number { value, whole: whole.parse().ok().filter(|_| is_whole) })
}

/// Whether the last mark in `digits` starts the decimals. In 1,250 it does not; in 1.250 it does.
fn is_decimal_mark(digits: &str, at: usize) -> bool {
    let (before, mark, after) = (&digits[..at], &digits[at..=at], &digits[at + 1..]);
    !before.contains(mark)
        && (mark == "." || after.len() != 3 || before == "0" || before.contains('.'))
}
