//! Phrases that an output must or must not hold.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::expected::Answers;
use super::fold::{caseless, single_spaced};
use super::reply::{answer_in, grade, grade_against, listed, nothing_to_check};
use crate::score::Score;

/// Passes if `output` holds `expected` anywhere, whatever the case and spacing. "47" holds "7", so
/// check numbers with [`number`](super::number()).
///
/// ```
/// assert!(eval_harness::scorers::contains("It is in PARIS, I think.", "Paris").is_pass());
/// ```
pub fn contains(output: impl AsRef<str>, expected: impl Answers) -> Score {
    let expected = expected.answers();
    grade_against(output.as_ref(), &expected, &|answer| {
        let answer = Haystack::new(answer);
        if expected.iter().any(|phrase| answer.holds(phrase)) {
            return Score::pass();
        }
        Score::fail(format_args!("does not contain {}", listed(&expected, " or ")))
    })
}

/// Passes if `output` [contains] every one of `phrases`. Its value is the share found.
pub fn must_include(output: impl AsRef<str>, phrases: impl Answers) -> Score {
    let (output, phrases) = (output.as_ref(), phrases.answers());
    let check = |answer: &str| {
        let missing = Haystack::new(answer).select(&phrases, false);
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
        match Haystack::new(output).select(&phrases, true).as_slice() {
            [] if answer_in(output).is_none() => Score::truncated(),
            [] => Score::pass(),
            found => Score::fail(format_args!("includes the forbidden {}", listed(found, ", "))),
        }
    });
    score.comparing(output, &format!("does not include {}", phrases.join(", ")))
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

    fn holds(&self, phrase: &str) -> bool {
        // As typed, unless an accent or the like follows and makes its last letter another one.
        if let Some((_, rest)) = self.text.split_once(phrase)
            && !matches!(rest.as_bytes(), [0x80..=0xff, ..])
        {
            return true;
        }
        let text = self.caseless.get_or_init(|| caseless(self.text));
        let phrase = caseless(phrase);
        if !phrase.contains(char::is_whitespace) {
            return !phrase.is_empty() && text.split_once(&phrase).is_some();
        }
        // A space at an end of the phrase asks for the edge of a word, which an end of the text is.
        let edge = |spaced: bool| if spaced { " " } else { "" };
        let before = edge(phrase.starts_with(char::is_whitespace));
        let after = edge(phrase.ends_with(char::is_whitespace));
        let text = self.single_spaced.get_or_init(|| format!(" {} ", single_spaced(text)));
        text.split_once(&format!("{before}{}{after}", single_spaced(&phrase))).is_some()
    }

    fn select<'p>(&self, phrases: &'p [Cow<'_, str>], held: bool) -> Vec<&'p str> {
        phrases.iter().map(AsRef::as_ref).filter(|phrase| self.holds(phrase) == held).collect()
    }
}
