//! The numbers and expressions of a plain text, so that a piece of one is never taken for the whole.

use std::ops::Range;

use super::literal::Number;
use super::notation::{CURRENCIES, number_at};

const OPENERS: [char; 3] = ['(', '[', '{'];
const CLOSERS: [char; 3] = [')', ']', '}'];
const SYMBOLS: [char; 7] = ['π', '√', '∛', 'θ', 'α', 'β', '∞'];
const ARITHMETIC: [&str; 9] = ["+", "-", "*", "×", "x", "÷", "/", "^", "±"];
const OTHER_OPERATORS: [&str; 11] =
    ["<", ">", "≤", "≥", "plus", "minus", "times", "divided by", "multiplied by", "out of", "mod"];
const FUNCTIONS: [&str; 8] =
    ["sqrt", "ln", "sin", "cos", "tan", "root of", "power of", "divided by"];
/// Units that a smaller one follows, as in "3 hours 20 minutes".
const LARGER_UNITS: [(&[&str], &[&str]); 5] = [
    (&["hour", "hr", "h"], &["min"]),
    (&["minute", "min"], &["sec"]),
    (&["feet", "foot", "ft"], &["in"]),
    (&["pound", "lb"], &["ounce", "oz"]),
    (&["dollar", "euro"], &["cent"]),
];
/// Numbers further apart than this are not joined by what is between them.
const LONGEST_JOINT: usize = 32;

/// A number, or as much of an expression as runs from its first digit to its last.
pub(super) struct Term {
    pub(super) span: Range<usize>,
    /// `None` for an expression, a range, a date or the like.
    pub(super) number: Option<Number>,
}

pub(super) fn terms(text: &str) -> Vec<Term> {
    let (mut terms, mut from) = (Vec::<Term>::new(), 0);
    while let Some(offset) = text.as_bytes()[from..].iter().position(u8::is_ascii_digit) {
        let (span, number) = number_at(text, from, from + offset);
        let mut term = Term { span, number };
        let (before, after) = (&text[..term.span.start], &text[term.span.end..]);
        let digits = &text[term.span.clone()];
        from = term.span.end;
        if is_raised_or_lowered(before, digits) {
            continue;
        }
        if let Some(last) = terms.last_mut().filter(|last| are_joined(text, last, &term)) {
            (last.span.end, last.number) = (term.span.end, None);
            continue;
        }
        if continues_from(before) || continues_into(after) || is_point(before, digits, after) {
            term.number = None;
        }
        if let Some(start) = minus_sign(before) {
            (term.span.start, term.number) = (start, term.number.map(Number::negated));
        } else if ends_in_name(before) {
            continue;
        }
        terms.push(term);
    }
    terms
}

/// Whether `c` is only dress around a number.
pub(super) fn is_dress(c: char) -> bool {
    matches!(c, ' ' | '\t' | '%' | '°')
        || CURRENCIES.contains(&c)
        || OPENERS.contains(&c)
        || CLOSERS.contains(&c)
}

/// Splits off the ASCII letters that end `text`.
fn last_word(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len())
}

/// Splits off the ASCII letters that open `text`.
fn first_word(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count())
}

/// One small letter that is no common unit.
fn is_variable(word: &str) -> bool {
    matches!(word.as_bytes(), [letter @ b'a'..=b'z'] if !b"cdfghlmpstvw".contains(letter))
}

fn ends_in_symbol(text: &str) -> bool {
    let (rest, word) = last_word(text);
    text.ends_with(SYMBOLS) || (!word.is_empty() && rest.ends_with('\\'))
}

fn ends_in_operand(text: &str) -> bool {
    let text = text.trim_end_matches(is_dress);
    let (rest, word) = last_word(text);
    // The letter of an HTML tag is none.
    ends_in_symbol(text) || (is_variable(word) && !rest.ends_with('<') && !rest.ends_with("</"))
}

fn opens_with_operand(text: &str) -> bool {
    let text = text.trim_start_matches(is_dress);
    let (word, rest) = first_word(text);
    let is_prose =
        (word == "a" && rest.starts_with(' ')) || rest.starts_with(".g") || rest.starts_with(".e");
    text.starts_with(SYMBOLS) || text.starts_with('\\') || (is_variable(word) && !is_prose)
}

/// Whether `digits` are a unit's power, a footnote or a subscript: `cm^2`, `m2`, `hours.^2`, `x_1`.
fn is_raised_or_lowered(before: &str, digits: &str) -> bool {
    let script = before.strip_suffix('-').unwrap_or(before);
    let script = script.strip_suffix(OPENERS).unwrap_or(script);
    if let Some(base) = script.strip_suffix('^') {
        let is_word = base.ends_with(|c: char| c.is_alphabetic() || matches!(c, '.' | ','));
        return is_word && !ends_in_operand(base);
    }
    if let Some(base) = script.strip_suffix('_') {
        return base.ends_with(char::is_alphabetic) && !ends_in_symbol(base);
    }
    matches!(digits, "2" | "3") && matches!(last_word(before).1, "m" | "cm" | "mm" | "km" | "ft")
}

/// As `(1,2)` is, whose comma is no decimal mark.
fn is_point(before: &str, digits: &str, after: &str) -> bool {
    let is_pair = digits.rsplit_once(',').is_some_and(|(_, last)| last.len() < 3);
    is_pair && before.ends_with(OPENERS) && after.starts_with(CLOSERS)
}

/// As in CO2 and GPT-4. Three capitals are a currency, as in USD40.
fn ends_in_name(before: &str) -> bool {
    if let Some(hyphenated) = before.strip_suffix('-') {
        let word = last_word(hyphenated).1;
        return word.starts_with(char::is_uppercase) && word.len() > 1;
    }
    let word = last_word(before).1;
    let is_currency = word.len() == 3 && word.bytes().all(|letter| letter.is_ascii_uppercase());
    !word.is_empty() && !is_currency && !ends_in_symbol(before) && !FUNCTIONS.contains(&word)
}

/// Where the minus sign that ends `before` starts. A dash after a word is a hyphen.
fn minus_sign(before: &str) -> Option<usize> {
    let before = before.trim_end_matches(CURRENCIES);
    if let Some(rest) = before.strip_suffix('-') {
        let is_hyphen = rest.ends_with(|c: char| c.is_ascii_alphanumeric() || "-%)".contains(c));
        return (!is_hyphen).then_some(rest.len());
    }
    // With a space after it, a dash is a sign only where a formula or a value starts.
    if let Some(rest) = before.strip_suffix("- ") {
        let opens_formula =
            rest.strip_suffix('$').is_some_and(|it| !it.ends_with(char::is_alphanumeric));
        return (opens_formula || rest.trim_end_matches(' ').ends_with(['=', '{']))
            .then_some(rest.len());
    }
    let (rest, word) = last_word(before.strip_suffix(' ')?);
    ["minus", "negative"].iter().any(|it| it.eq_ignore_ascii_case(word)).then_some(rest.len())
}

/// Whether what stands between two terms makes them one expression.
fn are_joined(text: &str, left: &Term, right: &Term) -> bool {
    let gap = &text[left.span.end..right.span.start];
    if gap.len() > LONGEST_JOINT {
        return false;
    }
    let joint = gap.trim_matches(is_dress);
    // The right side may have a sign of its own.
    let unsigned = joint.strip_suffix('-').map(|it| it.trim_end_matches(is_dress));
    let joint = unsigned.filter(|it| !it.is_empty()).unwrap_or(joint);
    let after = &text[right.span.end..];
    let (unit, operator) = first_word(joint);
    match joint {
        "" => {
            let ends_in_scale = text[..left.span.end].ends_with(char::is_alphabetic);
            !gap.contains([' ', '\t']) || (gap == " " && (left.number.is_none() || ends_in_scale))
        }
        // A point or a set.
        "," => text[..left.span.start].ends_with(OPENERS),
        ":" => gap == " : ",
        "and" => word_before(text, left).eq_ignore_ascii_case("between"),
        // A range, and not a change as in "from 5 to 7".
        "to" => {
            let rises = left.number.zip(right.number).is_some_and(|(a, b)| a.value < b.value);
            let lead = word_before(text, left).to_ascii_lowercase();
            rises && !matches!(lead.as_str(), "from" | "by" | "add" | "adding" | "round")
        }
        "of" => gap.starts_with('%'),
        // "6 or 7" hedges, and "1/2 or 0.5" and "0.5 or 50%" restate.
        "or" => {
            let restates =
                text[left.span.clone()].contains('/') || text[right.span.clone()].contains('/');
            let is_share = gap.contains('%') != after.starts_with('%');
            left.number != right.number && !restates && !is_share
        }
        _ if ARITHMETIC.contains(&joint) || OTHER_OPERATORS.contains(&joint) => true,
        // As in 5h30.
        _ if gap == unit => true,
        _ if is_larger_unit(unit, after) => matches!(operator, "" | "," | " and"),
        // After a unit, a dash with no space before it is a hyphen.
        _ if unit.is_empty() || operator == "-" => false,
        _ if operator.is_empty() => gap.contains(" - "),
        _ => ARITHMETIC.contains(&operator.trim_start()),
    }
}

fn word_before<'a>(text: &'a str, term: &Term) -> &'a str {
    last_word(text[..term.span.start].trim_end_matches(is_dress)).1
}

fn is_larger_unit(unit: &str, after: &str) -> bool {
    let unit = unit.strip_suffix('s').unwrap_or(unit);
    let next = first_word(after.trim_start_matches(' ')).0;
    let is_pair = |(larger, smaller): &(&[&str], &[&str])| {
        larger.contains(&unit) && smaller.iter().any(|start| next.starts_with(start))
    };
    LARGER_UNITS.iter().any(is_pair)
}

/// Whether `before` ends inside an expression, as `x + `, `√` and `f(` do.
fn continues_from(before: &str) -> bool {
    let is_opening = |c: char| c == ' ' || c == '$' || OPENERS.contains(&c);
    let unsigned = before.strip_suffix('-').filter(|it| it.ends_with(['^', '(', '{', '/']));
    let before = unsigned.unwrap_or(before);
    let is_applied =
        |it: &str| it.ends_with(|c: char| c.is_ascii_alphanumeric() || "]}_".contains(c));
    if before.strip_suffix(OPENERS).is_some_and(is_applied) {
        return true;
    }
    let near = before.trim_end_matches(is_opening);
    let Some(operator) = near.chars().next_back() else { return false };
    let left = &near[..near.len() - operator.len_utf8()];
    let follows_word =
        || left.strip_suffix(' ').is_some_and(|it| it.ends_with(char::is_alphanumeric));
    let is_function =
        |name: &&str| near.strip_suffix(name).is_some_and(|it| last_word(it).1.is_empty());
    match operator {
        '^' | '×' | '÷' | '/' | '±' | '≤' | '≥' | '≠' => true,
        '+' | '*' => {
            ends_in_operand(left) || (follows_word() && before[near.len()..].starts_with(' '))
        }
        '-' | '<' | '>' => ends_in_operand(left),
        '_' => ends_in_symbol(left),
        _ => ends_in_symbol(near) || FUNCTIONS.iter().any(is_function),
    }
}

/// Whether `after` goes on with an expression, as `π`, `x` and ` + y` do.
fn continues_into(after: &str) -> bool {
    let (letters, rest) = first_word(after);
    if is_variable(letters) {
        // "3x faster" is a factor.
        let next = first_word(rest.strip_prefix(' ').unwrap_or_default()).0;
        return letters != "x"
            || !(next.ends_with("er") || matches!(next, "more" | "less" | "as" | "the"));
    }
    if after.starts_with("_{") || after.starts_with(".\\") || after.starts_with(".(") {
        return true;
    }
    if let Some(inside) = after.strip_prefix('(') {
        return opens_with_operand(inside);
    }
    let near = after.trim_start_matches(|c: char| c == ' ' || c == '$' || CLOSERS.contains(&c));
    let Some(operator) = near.chars().next() else { return false };
    let right = &near[operator.len_utf8()..];
    match operator {
        '^' | '÷' | '±' | '\\' => true,
        // "18+ years" is no sum.
        '+' if after.starts_with("+ ") => opens_with_operand(right),
        '+' => {
            opens_with_operand(right)
                || right.trim_start_matches(' ').starts_with(char::is_alphabetic)
        }
        '-' | '*' | '×' | '/' => opens_with_operand(right),
        _ if is_variable(first_word(near).0) => right.is_empty() || right.starts_with('$'),
        _ => SYMBOLS.contains(&operator) || matches!(first_word(near).0, "squared" | "cubed"),
    }
}
