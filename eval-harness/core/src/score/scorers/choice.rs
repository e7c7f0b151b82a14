//! Reading which lettered option a reply chose.

use super::expected::Answers;
use super::reply::{grade_parsed, quoted};
use crate::score::Score;
use crate::score::read::choice::{Choice, find};

/// Passes if `output` chooses the option lettered `expected`. The choice is the first of these:
///
/// 1. The last letter that is marked: `\boxed{B}`, `<answer>B</answer>`, "Answer: B", "the correct
///    option is B" or "I choose B". LaTeX and Markdown around it do not count.
/// 2. The letter that opens the reply, unless it opens a list such as "(a) … (b) …".
/// 3. The letter in "so B is correct", alone on the last line, in bold, or in a closing "it is B".
///
/// Naming two options fails. A letter in an option's own text, as in "(C) E. coli", is not one.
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
        let expected = || expected.join(" or ");
        match find(answer) {
            Choice::One(letter) if rights.contains(&letter) => Score::pass(),
            Choice::One(letter) => {
                Score::fail(format_args!("chose {letter}, expected {}", expected()))
            }
            Choice::Both(one, other) => Score::fail(format_args!("names both {one} and {other}")),
            Choice::None => Score::fail(format_args!("no option is chosen in {}", quoted(answer))),
        }
    })
}
