//! Short answers, compared word by word as question-answering benchmarks do.

use std::collections::HashMap;

use super::expected::Answers;
use super::fold::lowered;
use super::reply::{grade_against, listed, quoted, verdict};
use crate::score::Score;

/// Passes if the texts have the same words in the same order, apart from case, punctuation and the
/// articles "a", "an" and "the": the exact match of SQuAD and Natural Questions. A minus sign and a
/// decimal point are kept, and in scripts without spaces each character is a word.
///
/// ```
/// assert!(eval_harness::scorers::short_answer("The Beatles!", ["Beatles", "Wings"]).is_pass());
/// ```
pub fn short_answer(output: impl AsRef<str>, expected: impl Answers) -> Score {
    let expected = expected.answers();
    grade_against(output.as_ref(), &expected, &|answer| {
        let got = answer_words(answer);
        verdict(expected.iter().any(|right| answer_words(right) == got), answer, &expected)
    })
}

/// The F1 of the words that [`short_answer`] compares, against the closest right answer, as a
/// [graded](Score::graded) score.
///
/// ```
/// let score = eval_harness::scorers::token_f1("Ada King", "Ada Lovelace");
/// assert_eq!(score.value(), Some(0.5));
/// assert!(score.threshold(0.5).is_pass());
/// ```
pub fn token_f1(output: impl AsRef<str>, expected: impl Answers) -> Score {
    let expected = expected.answers();
    grade_against(output.as_ref(), &expected, &|answer| {
        let got = answer_words(answer);
        closest(expected.iter().map(|text| {
            let right = answer_words(text);
            let missing = missing_from(&got, &right);
            let shared = right.len() - missing.len();
            let mut measure = format!("token F1 against {}", quoted(text));
            if !missing.is_empty() {
                measure += &format!(", lacks {}", listed(&missing, ", "));
            }
            if got.len() > shared {
                measure += &format!(", {} of {} words extra", got.len() - shared, got.len());
            }
            Score::graded(f1(shared, got.len(), right.len()), measure)
        }))
    })
}

pub(super) fn f1(shared: usize, got: usize, right: usize) -> f64 {
    2.0 * shared as f64 / (got + right).max(1) as f64
}

/// The score with the highest value.
pub(super) fn closest(scores: impl Iterator<Item = Score>) -> Score {
    let best = scores.reduce(|best, next| if next.value > best.value { next } else { best });
    best.unwrap_or_else(|| Score::unknown("there is nothing to check"))
}

fn missing_from<'a>(got: &[String], right: &'a [String]) -> Vec<&'a str> {
    let mut unused: HashMap<&str, usize> = HashMap::new();
    for word in got {
        *unused.entry(word).or_default() += 1;
    }
    let is_missing = |word: &&str| match unused.get_mut(*word) {
        Some(left @ 1..) => {
            *left -= 1;
            false
        }
        _ => true,
    };
    right.iter().map(String::as_str).filter(is_missing).collect()
}

/// An answer that is only articles, such as "A", keeps them: else it would equal any other.
fn answer_words(text: &str) -> Vec<String> {
    let is_article = |word: &String| matches!(word.as_str(), "a" | "an" | "the");
    let mut words = words(text, Punctuation::Dropped);
    if !words.iter().all(is_article) {
        words.retain(|word| !is_article(word));
    }
    words
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Punctuation {
    /// "U.S." is "us".
    Dropped,
    /// "well-known" is two words.
    Splits,
}

/// The words of `text` in lower case. In scripts that use no spaces each character is a word, and
/// a text of punctuation alone is one word.
pub(super) fn words(text: &str, punctuation: Punctuation) -> Vec<String> {
    let text = lowered(text);
    let (mut words, mut word) = (Vec::new(), String::new());
    let mut after_unspaced = false;
    for (at, c) in text.char_indices() {
        let (ends_word, kept) = match c {
            'a'..='z' | '0'..='9' => (after_unspaced, true),
            _ if c.is_whitespace() => (true, false),
            '-' | '.' if is_part_of_number(text.as_bytes(), at) => (after_unspaced, true),
            // SQuAD's script counts a curly quote between spaces as a word, and figures must compare.
            '‘'..='”'
                if text[..at].ends_with(' ') && text[at + c.len_utf8()..].starts_with(' ') =>
            {
                (true, true)
            }
            _ if is_punctuation(c) => (punctuation == Punctuation::Splits, false),
            _ => (after_unspaced || is_unspaced(c), true),
        };
        if ends_word && !word.is_empty() {
            words.push(std::mem::take(&mut word));
        }
        if kept {
            word.push(c);
            after_unspaced = is_unspaced(c);
        }
    }
    if !word.is_empty() {
        words.push(word);
    }
    if words.is_empty() { vec![text.trim().to_owned()] } else { words }
}

/// Without its sign or its point, -7 would equal 7 and 1.7 would equal 17.
fn is_part_of_number(text: &[u8], at: usize) -> bool {
    matches!(
        (&text[..at], &text[at..]),
        ([] | [.., b' ' | b'\n' | b'('], [b'-', b'0'..=b'9', ..])
            | ([.., b'0'..=b'9'], [b'.', b'0'..=b'9', ..])
    )
}

fn is_punctuation(c: char) -> bool {
    c.is_ascii_punctuation()
        || matches!(c, '¡' | '¿' | '«' | '»' | '‘'..='„' | '…' | '،' | '؛' | '؟' | '۔' | '।' | '॥' | '։'
            | '።' | '・' | '、' | '。' | '〈'..='】' | '〔'..='〟')
}

/// Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{30ff}'
        | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}
