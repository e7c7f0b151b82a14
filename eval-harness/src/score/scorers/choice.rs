//! Reading which lettered option a reply chose.

use super::expected::Answers;
use super::reply::{grade_parsed, quoted};
use crate::score::Score;

const MARKS: [char; 12] = ['*', '(', '[', '{', '"', '\'', '`', '$', ':', '：', '（', '-'];
const CUES: [&str; 3] = ["answer", "\\boxed", "答案"];
const FILLERS: [&str; 8] = ["is ", "is:", "would be ", "option ", "choice ", "letter ", "是", "为"];

/// Passes if `output` chooses the option lettered `expected`. The choice is the letter after the
/// last "answer" that has one, else the letter that opens the reply. Naming two options fails.
///
/// ```
/// use eval_harness::prelude::*;
///
/// assert!(multiple_choice("A whale is no fish, so the answer is (C).", "C").is_pass());
/// assert!(!multiple_choice("Answer: C or D", "C").is_pass());
/// ```
pub fn multiple_choice(output: impl AsRef<str>, expected: impl Answers) -> Score {
    let expected = expected.answers();
    let parse = |text: &str| match text.trim_matches(|c: char| !c.is_alphanumeric()).as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => Ok(char::from(letter.to_ascii_uppercase())),
        _ => Err(format!("the expected value {} is not one letter", quoted(text))),
    };
    grade_parsed(output.as_ref(), &expected, parse, |answer, rights| {
        let Some((letter, rest)) = after_last_cue(answer).or_else(|| label(answer, false)) else {
            return Score::fail(format_args!("no option is chosen in {}", quoted(answer)));
        };
        match second_option(rest).filter(|other| *other != letter) {
            Some(other) => Score::fail(format_args!("names both {letter} and {other}")),
            None if rights.contains(&letter) => Score::pass(),
            None => Score::fail(format_args!("chose {letter}, expected {}", expected.join(" or "))),
        }
    })
}

fn after_last_cue(answer: &str) -> Option<(char, &str)> {
    let lower = answer.to_ascii_lowercase();
    let ends = CUES.iter().flat_map(|cue| lower.match_indices(cue).map(|(at, _)| at + cue.len()));
    let chosen = ends.filter_map(|end| {
        // "Answer A is wrong" discusses an option; "answer: A" and "answer is A" choose it.
        let joint = lower[end..].trim_start_matches(['*', ' ', '"']);
        let is_stated = joint.starts_with([':', '：']) || joint.starts_with("is");
        Some((end, label(&answer[end..], is_stated)?))
    });
    chosen.max_by_key(|(end, _)| *end).map(|(_, choice)| choice)
}

/// The option that `text` opens with, and what follows it. Unless it `is_stated` as the answer, a
/// letter that runs on into a sentence is not one.
fn label(mut text: &str, is_stated: bool) -> Option<(char, &str)> {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || MARKS.contains(&c));
        let opens =
            |word: &&&str| text.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
        let Some(filler) = FILLERS.iter().find(opens) else { break };
        text = &text[filler.len()..];
    }
    let letter = text.chars().next().filter(char::is_ascii_alphabetic)?;
    let rest = &text[1..];
    let is_label = match rest.as_bytes() {
        [next, ..] | [b'.' | b'\'' | b'-', next, ..] if next.is_ascii_alphanumeric() => false,
        [b' ', next, ..] if next.is_ascii_alphanumeric() => {
            let goes_on =
                [" because", " since", " or ", " and "].iter().any(|w| rest.starts_with(w));
            goes_on || (is_stated && letter.is_ascii_uppercase() && !matches!(letter, 'A' | 'I'))
        }
        _ => true,
    };
    is_label.then_some((letter.to_ascii_uppercase(), rest))
}

/// Another option straight after the first, or on the next line as in an echoed list.
fn second_option(rest: &str) -> Option<char> {
    let mut next = rest.trim_start_matches([')', ']', '*', ',', '/', '&', ' ']);
    for joint in ["or ", "and ", "maybe "] {
        next = next.strip_prefix(joint).unwrap_or(next);
    }
    let is_listed = rest.starts_with([')', '.']) && !rest[1..].starts_with('\n');
    let below = || label(rest.lines().nth(1).filter(|_| is_listed)?, false);
    let beside = if next.starts_with('\n') { None } else { label(next, true) };
    beside.or_else(below).map(|(letter, _)| letter)
}
