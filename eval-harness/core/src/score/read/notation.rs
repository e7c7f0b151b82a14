//! The ways to write one number with more than one literal or word: `2 1/2`, `3 × 10^8`, `7 million`.

use std::ops::Range;

use super::literal::{self, Number};
use super::plain::strip_word;

pub(super) const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺'];
/// Each with its power of ten.
const SCALES: [(&str, i32); 14] = [
    ("hundred", 2),
    ("thousand", 3),
    ("lakh", 5),
    ("million", 6),
    ("crore", 7),
    ("billion", 9),
    ("bn", 9),
    ("trillion", 12),
    ("千", 3),
    ("万", 4),
    ("萬", 4),
    ("百万", 6),
    ("亿", 8),
    ("億", 8),
];

/// The number, without its sign, whose first digit is at `digit` in `text`. It is `None` if the
/// digits make no number. It starts no earlier than `floor`.
pub(super) fn number_at(text: &str, floor: usize, digit: usize) -> (Range<usize>, Option<Number>) {
    // After a word or an ellipsis, a point ends a sentence and starts no decimals.
    let is_attached = |c: char| c.is_alphanumeric() || ".)]%".contains(c);
    let point =
        text[floor..digit].strip_suffix('.').filter(|before| !before.ends_with(is_attached));
    let start = digit - usize::from(point.is_some());
    let before = &text[floor..start];
    let brace = before.strip_suffix('-').unwrap_or(before).strip_suffix('{');
    for start in brace.map(|it| floor + it.len()).into_iter().chain([start]) {
        if let Some((value, rest)) = fraction(&text[start..]) {
            let (power, rest) = scale(rest, false);
            let number = value.and_then(|value| Number::inexact(value * 10_f64.powi(power)));
            return (start..text.len() - rest.len(), number);
        }
    }
    let (number, rest) = from_literal(&text[start..], before.ends_with(CURRENCIES));
    (start..text.len() - rest.len(), number)
}

fn from_literal(text: &str, is_money: bool) -> (Option<Number>, &str) {
    if let Some((power, rest)) = power_of_ten(text) {
        return (literal::value("1", power), rest);
    }
    let (digits, rest) = literal::split(text);
    if let Some((part, rest)) = mixed_part(rest) {
        let whole = literal::value(digits, 0).filter(|number| number.whole.is_some());
        let part = part.filter(|part| (0.0..1.0).contains(part));
        let (power, rest) = scale(rest, false);
        let sum = whole.zip(part).map(|(whole, part)| whole.value + part);
        return (sum.and_then(|sum| Number::inexact(sum * 10_f64.powi(power))), rest);
    }
    let factor = rest.trim_start_matches(' ').strip_prefix(['×', 'x', '*']);
    let scientific = factor.and_then(|factor| power_of_ten(factor.trim_start_matches(' ')));
    let (power, rest) = scientific.unwrap_or_else(|| scale(rest, is_money));
    (literal::value(digits, power), rest)
}

/// The fraction after the whole part of a mixed number.
fn mixed_part(text: &str) -> Option<(Option<f64>, &str)> {
    if let Some(rest) = text.strip_prefix(" and a half") {
        return Some((Some(0.5), rest));
    }
    fraction(text.strip_prefix(" and ").or_else(|| text.strip_prefix(' '))?)
}

/// `2/5` or `{2}/{5}`. Its value is `None` if a side is no number.
fn fraction(text: &str) -> Option<(Option<f64>, &str)> {
    let (above, rest) = side(text, '{', '}')?;
    let rest = rest.trim_start_matches(' ').strip_prefix('/')?;
    let (below, rest) = side(rest.trim_start_matches(' '), '{', '}')?;
    let value = |side: &str| match side.strip_prefix('-') {
        Some(digits) => Some(-literal::value(digits, 0)?.value),
        None => Some(literal::value(side, 0)?.value),
    };
    Some((value(above).zip(value(below)).map(|(above, below)| above / below), rest))
}

/// A literal that may have a sign and brackets, and what follows it.
fn side(text: &str, open: char, close: char) -> Option<(&str, &str)> {
    let inside = text.strip_prefix(open).unwrap_or(text);
    let (digits, rest) = literal::split(inside.strip_prefix(['-', '+']).unwrap_or(inside));
    let signed = &inside[..inside.len() - rest.len()];
    let rest = if text.starts_with(open) { rest.strip_prefix(close)? } else { rest };
    (!digits.is_empty()).then_some((signed, rest))
}

fn power_of_ten(text: &str) -> Option<(i32, &str)> {
    let exponent = text.strip_prefix("10^")?;
    let (power, rest) = side(exponent, '{', '}').or_else(|| side(exponent, '(', ')'))?;
    Some((power.parse().ok()?, rest))
}

/// The power of ten that the words after a number stand for, and what follows them.
fn scale(text: &str, is_money: bool) -> (i32, &str) {
    let ends_word = |rest: &str| !rest.starts_with(|c: char| c.is_ascii_alphabetic());
    // Without a currency, a capital is a unit: 300K is a temperature.
    match (text.as_bytes().first(), text.get(1..).filter(|rest| ends_word(rest))) {
        (Some(b'k'), Some(rest)) => return (3, rest),
        (Some(b'K'), Some(rest)) if is_money => return (3, rest),
        (Some(b'M'), Some(rest)) if is_money => return (6, rest),
        (Some(b'B'), Some(rest)) if is_money => return (9, rest),
        _ => {}
    }
    let (mut total, mut text) = (0_i32, text);
    loop {
        let word = text.strip_prefix('$').unwrap_or(text);
        let word = word.strip_prefix(' ').unwrap_or(word);
        let scaled = |(name, power): &(&str, i32)| Some((*power, strip_word(word, name)?));
        // 千克 and its like are kilograms.
        let is_scale = |rest: &str| ends_word(rest) && !rest.starts_with(['克', '米', '瓦', '卡']);
        match SCALES.iter().find_map(scaled) {
            Some((power, rest)) if is_scale(rest) => {
                (total, text) = (total.saturating_add(power), rest)
            }
            _ => return (total, text),
        }
    }
}
