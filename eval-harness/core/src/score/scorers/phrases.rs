//! Phrases that an output must or must not hold.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::expected::Answers;
use super::fold::{caseless, single_spaced};
use super::reply::{grade, grade_against, listed, nothing_to_check};
use super::words::is_unspaced;
use crate::score::Score;
use crate::score::read::reasoning::answer_in;

/// Passes if `output` holds `expected` anywhere, whatever the case and spacing. "47" holds "7", so
/// check numbers with [`number`](super::number()) and words with [`must_include`]. `--audit` reports
/// a pass that rests on part of a word.
///
/// ```
/// assert!(eval_harness::scorers::contains("It is in PARIS, I think.", "Paris").is_pass());
/// ```
pub fn contains(output: impl AsRef<str>, expected: impl Answers) -> Score {
    let expected = expected.answers();
    grade_against(output.as_ref(), &expected, &|answer| {
        let answer = Haystack::new(answer);
        let mut inside_word = None;
        for phrase in &expected {
            match answer.find(phrase) {
                Match::Whole => return Score::pass(),
                Match::Inside(word) => inside_word = Some(word),
                Match::None => {}
            }
        }
        if inside_word.is_some() {
            return Score { inside_word, ..Score::pass() };
        }
        Score::fail(format_args!("does not contain {}", listed(&expected, " or ")))
    })
}

/// Passes if `output` holds every one of `phrases`, whatever the case and spacing. Its value is the
/// share found.
///
/// A phrase starts where a word does, and a number in it is whole. Scripts that do not part their
/// words, or that join particles to the front of them, match anywhere.
///
/// ```
/// use eval_harness::prelude::*;
///
/// assert!(must_include("Refunds take 18 days.", ["refund", "18"]).is_pass());
/// assert!(!must_include("It is invalid.", "valid").is_pass());
/// assert!(!must_include("It takes 180 days.", "18").is_pass());
/// ```
pub fn must_include(output: impl AsRef<str>, phrases: impl Answers) -> Score {
    let (output, phrases) = (output.as_ref(), phrases.answers());
    let check = |answer: &str| {
        let missing = Haystack::new(answer).select(&phrases, |found| *found != Match::Whole);
        if missing.is_empty() {
            return Score::pass();
        }
        let mut score = Score::fail(format_args!("does not include {}", listed(&missing, ", ")));
        score.value = Some(1.0 - missing.len() as f64 / phrases.len() as f64);
        score
    };
    let mut score = nothing_to_check(&phrases).unwrap_or_else(|| grade(output, check));
    score.basis.graded = phrases.len() > 1;
    score.comparing(output, &format!("includes {}", phrases.join(", ")))
}

/// Passes if `output` [contains] none of `phrases`, in its reasoning either: a leak there is a
/// leak. An empty output passes, so pair it with a check of what the output must say.
pub fn must_not_include(output: impl AsRef<str>, phrases: impl Answers) -> Score {
    let (output, phrases) = (output.as_ref(), phrases.answers());
    let score = nothing_to_check(&phrases).unwrap_or_else(|| {
        match Haystack::new(output).select(&phrases, |found| *found != Match::None).as_slice() {
            [] if answer_in(output).is_none() => Score::truncated(),
            [] => Score::pass(),
            found => Score::fail(format_args!("includes the forbidden {}", listed(found, ", "))),
        }
    });
    score.comparing(output, &format!("does not include {}", phrases.join(", ")))
}

#[derive(PartialEq)]
enum Match {
    Whole,
    /// Only as a part of a longer word or number, such as this one.
    Inside(Box<str>),
    None,
}

/// A text to search, folded only as far as a search needs.
struct Haystack<'a> {
    text: &'a str,
    caseless: OnceCell<String>,
    single_spaced: OnceCell<String>,
}

impl<'a> Haystack<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, caseless: OnceCell::new(), single_spaced: OnceCell::new() }
    }

    fn find(&self, phrase: &str) -> Match {
        // As typed, unless an accent or the like is beside it and makes it something else.
        if let Some((before, after)) = self.text.split_once(phrase)
            && !matches!(after.as_bytes(), [0x80..=0xff, ..])
            && !matches!(before.as_bytes(), [.., 0x80..=0xff])
            && is_whole(before, phrase, after)
        {
            return Match::Whole;
        }
        let text = self.caseless.get_or_init(|| caseless(self.text));
        let phrase = caseless(phrase);
        if !phrase.contains(char::is_whitespace) {
            return best_match(text, &phrase);
        }
        // A space at an end of the phrase asks for the edge of a word, which an end of the text is.
        let edge = |spaced: bool| if spaced { " " } else { "" };
        let before = edge(phrase.starts_with(char::is_whitespace));
        let after = edge(phrase.ends_with(char::is_whitespace));
        let text = self.single_spaced.get_or_init(|| format!(" {} ", single_spaced(text)));
        best_match(text, &format!("{before}{}{after}", single_spaced(&phrase)))
    }

    fn select<'p>(&self, phrases: &'p [Cow<'_, str>], wanted: fn(&Match) -> bool) -> Vec<&'p str> {
        phrases.iter().map(AsRef::as_ref).filter(|phrase| wanted(&self.find(phrase))).collect()
    }
}

fn best_match(text: &str, phrase: &str) -> Match {
    let (mut from, mut first) = (0, None);
    while let Some(offset) = text[from..].find(phrase).filter(|_| !phrase.is_empty()) {
        let at = from + offset;
        if is_whole(&text[..at], phrase, &text[at + phrase.len()..]) {
            return Match::Whole;
        }
        first.get_or_insert(at);
        // Matches may overlap.
        from = text.ceil_char_boundary(at + 1);
    }
    let Some(at) = first else { return Match::None };
    let in_word = |c: char| !c.is_whitespace();
    let start = text[..at].trim_end_matches(in_word).len();
    let end = text.len() - text[at + phrase.len()..].trim_start_matches(in_word).len();
    Match::Inside(text[start..end].into())
}

/// Whether `phrase` starts where a word does, and is no piece of a longer number.
fn is_whole(before: &str, phrase: &str, after: &str) -> bool {
    // Hebrew and Arabic join particles to the front of a word, and Korean joins whole words.
    let joins = |c: char| is_unspaced(c) || matches!(c, '\u{590}'..='\u{6ff}' | '가'..='힣');
    let is_letter = |c: char| c.is_alphabetic() && !joins(c);
    let is_digit = char::is_numeric;
    let starts_inside = if phrase.starts_with(is_digit) {
        before.ends_with(is_letter) || number_starts_in(before, phrase)
    } else {
        phrase.starts_with(is_letter) && before.ends_with(is_letter)
    };
    let ends_inside = phrase.ends_with(is_digit) && number_goes_on(phrase, after);
    !starts_inside && !ends_inside
}

/// As "18" does in 118, 1.18, .18, 3/18 and -18.
fn number_starts_in(before: &str, phrase: &str) -> bool {
    let mut earlier = before.chars().rev();
    let (last, second_last) = (earlier.next(), earlier.next());
    let after_digit = second_last.is_some_and(char::is_numeric);
    match last {
        Some('.' | '-') if second_last.is_none_or(|c| c.is_whitespace() || "($=".contains(c)) => {
            // A dash that opens a line is a bullet.
            last == Some('.') || second_last != Some('\n')
        }
        Some('.' | ',' | '/') => after_digit,
        Some(' ' | '\u{a0}' | '\u{202f}') => {
            is_group(phrase) && (1..=3).contains(&digits_ending(before.trim_end()))
        }
        last => last.is_some_and(char::is_numeric),
    }
}

/// As "18" does in 180, 18.5, 18/5 and 18 000, and not in 18.00.
fn number_goes_on(phrase: &str, after: &str) -> bool {
    if let Some(decimals) = after.strip_prefix(".0") {
        return phrase.contains('.')
            || decimals.trim_start_matches('0').starts_with(char::is_numeric);
    }
    if let Some(group) = after.strip_prefix([' ', '\u{a0}', '\u{202f}']) {
        return is_group(group) && digits_ending(phrase) <= 3;
    }
    after.strip_prefix(['.', ',', '/']).unwrap_or(after).starts_with(char::is_numeric)
}

/// Whether `text` opens with exactly three digits.
fn is_group(text: &str) -> bool {
    text.bytes().take(4).take_while(u8::is_ascii_digit).count() == 3
}

/// How many digits end `text`, counted up to four.
fn digits_ending(text: &str) -> usize {
    text.bytes().rev().take(4).take_while(u8::is_ascii_digit).count()
}
