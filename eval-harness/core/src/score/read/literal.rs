//! One run of digits with the marks within it, such as `1,250.00` or `1.25e3`.

const GROUP_MARKS: [char; 5] = [',', '.', '\'', '_', ' '];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Number {
    pub(crate) value: f64,
    /// The value, if it is written as a whole number: `f64` cannot tell long neighbours apart.
    pub(crate) whole: Option<i128>,
}

impl Number {
    pub(super) fn inexact(value: f64) -> Option<Self> {
        value.is_finite().then_some(Self { value, whole: None })
    }

    pub(super) fn negated(self) -> Self {
        Self { value: -self.value, whole: self.whole.map(|whole| -whole) }
    }
}

/// Splits `text` after the literal that it opens with, which may be empty.
pub(super) fn split(text: &str) -> (&str, &str) {
    let bytes = text.as_bytes();
    let (mut end, mut digits, mut last_mark) = (0, 0, b' ');
    loop {
        // A space groups digits only in threes: "12 500" is one number, and "2020 500" is two.
        let may_group = (last_mark == b' ' && digits <= 3) || (last_mark == b'.' && digits == 3);
        let mark_length = match bytes[end..] {
            [b'0'..=b'9', ..] => {
                (end, digits) = (end + 1, digits + 1);
                continue;
            }
            [b'.', b'0'..=b'9', ..] => 1,
            _ if digits == 0 => break,
            [b',' | b'\'' | b'_' | b':' | b'e' | b'E', b'0'..=b'9', ..] => 1,
            [b'e' | b'E', b'-' | b'+', b'0'..=b'9', ..] => 2,
            [b' ', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', ref rest @ ..]
                if may_group && !matches!(rest, [b'0'..=b'9' | b'/', ..]) =>
            {
                1
            }
            _ => break,
        };
        (last_mark, digits) = (bytes[end], 0);
        end += mark_length;
    }
    text.split_at(end)
}

/// `literal` times ten to the `power`, or `None` for a time, a version or the like.
pub(super) fn value(literal: &str, power: i32) -> Option<Number> {
    let (digits, power) = match literal.split_once(['e', 'E']) {
        Some((digits, own)) => (digits, power.checked_add(own.parse().ok()?)?),
        None => (literal, power),
    };
    let (whole, part) = match digits.rfind(['.', ',']) {
        Some(at) if is_decimal_mark(digits, at) => (&digits[..at], &digits[at + 1..]),
        _ => (digits, ""),
    };
    let groups: Vec<_> = whole.split(GROUP_MARKS).collect();
    // Groups of two before the last are the Indian way: 1,25,000.
    if let [first, middle @ .., last] = groups.as_slice()
        && !(first.len() <= 3 && last.len() == 3 && middle.iter().all(|g| matches!(g.len(), 2 | 3)))
    {
        return None;
    }
    let whole = groups.concat();
    let number = Number::inexact(format!("0{whole}.{part}e{power}").parse().ok()?)?;
    let is_whole = power == 0 && part.bytes().all(|digit| digit == b'0');
    Some(Number { whole: whole.parse().ok().filter(|_| is_whole), ..number })
}

/// Whether the last mark in `digits` starts the decimals. In 1,250 it does not; in 1.250 it does.
fn is_decimal_mark(digits: &str, at: usize) -> bool {
    let (before, mark, after) = (&digits[..at], &digits[at..=at], &digits[at + 1..]);
    !before.contains(mark)
        && (mark == "." || after.len() != 3 || before == "0" || before.contains(GROUP_MARKS))
}
