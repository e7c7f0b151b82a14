//! Equality of values and of texts.

use std::borrow::Cow;
use std::fmt::Debug;

use super::expected::{Answers, List};
use super::fold::{caseless, composed, single_spaced};
use super::reply::{grade_against, quoted, verdict};
use crate::score::Score;
use crate::score::confusion::LabelPair;
use crate::score::read::reasoning::answer_in;
use crate::text;

/// Passes if `output` equals `expected`: two values of any `PartialEq + Debug` type, or a text and
/// a list of texts. Case and spacing count; the way an accent is encoded does not.
///
/// ```
/// use eval_harness::prelude::*;
///
/// assert!(exact(Some(3), Some(3)).is_pass());
/// assert!(exact("y", ["yes", "y"]).is_pass());
/// assert_eq!(exact("Yes", "yes").reason(), r#"got "Yes", expected "yes""#);
/// ```
pub fn exact<E, How>(output: impl Comparable<E, How>, expected: E) -> Score {
    output.compare(&expected)
}

/// [`exact`] for labels, which also feeds a confusion table with precision, recall and F1.
///
/// Of a list of right labels, a miss counts against the first. Each [named](Score::named) check has
/// a table of its own, and one under `any` or `not` has none.
///
/// ```
/// let score = eval_harness::scorers::classify("answer", "escalate");
/// assert_eq!(score.reason(), r#"got "answer", expected "escalate""#);
/// ```
pub fn classify<E, How>(output: impl Comparable<E, How>, expected: E) -> Score {
    const LONGEST_LABEL: usize = 200;
    let mut score = output.compare(&expected);
    if score.outcome.is_unresolved() {
        return score;
    }
    let (reply, rights) = output.as_texts(&expected);
    let label = |text: &str| composed(text).into_owned();
    let answer = answer_in(&reply).map(|answer| label(&answer));
    let rights: Vec<_> = rights.iter().map(|right| label(right)).collect();
    let matched = rights.iter().find(|right| Some(*right) == answer.as_ref());
    let expected = matched.unwrap_or(&rights[0]).clone();
    // The table agrees with the verdict, even where equal values show differently or the reverse.
    let predicted = if score.is_pass() {
        Some(expected.clone())
    } else {
        answer.filter(|answer| (1..=LONGEST_LABEL).contains(&answer.len()) && *answer != expected)
    };
    score.labels.push(LabelPair { part: String::new(), expected, predicted });
    score
}

/// Passes if the texts are equal apart from case, spacing, quotes or emphasis around them, and a
/// closing full stop.
///
/// ```
/// assert!(eval_harness::scorers::normalized(" **New  York.** ", "new york").is_pass());
/// ```
pub fn normalized(output: impl AsRef<str>, expected: impl Answers) -> Score {
    let expected = expected.answers();
    grade_against(output.as_ref(), &expected, &|answer| {
        let plain = normal_form(answer);
        verdict(expected.iter().any(|right| normal_form(right) == plain), answer, &expected)
    })
}

fn normal_form(text: &str) -> String {
    let folded = single_spaced(&caseless(text));
    let mut bare = folded.as_str();
    loop {
        let open = bare.trim_end_matches(['.', '!', '。', '।', ' ']);
        let unwrap = |mark| open.strip_prefix(mark)?.strip_suffix(mark);
        match ['"', '\'', '`', '*'].into_iter().find_map(unwrap) {
            Some(inner) => bare = inner.trim_start(),
            None if open.is_empty() => return folded,
            None => return open.to_owned(),
        }
    }
}

/// An output that [`exact`] can compare with an `E`. The compiler infers `How`.
#[diagnostic::on_unimplemented(
    message = "`exact` cannot compare `{Self}` with `{E}`",
    label = "both need `Debug`, and `PartialEq` with each other"
)]
pub trait Comparable<E, How> {
    #[doc(hidden)]
    fn compare(&self, expected: &E) -> Score;

    /// The output and each right answer, as a report shows them.
    #[doc(hidden)]
    fn as_texts(&self, expected: &E) -> (String, Vec<String>);
}

pub enum AsGiven {}
pub enum BehindReference {}
pub enum AnyOfList {}

impl<T: PartialEq<E> + Debug, E: Debug> Comparable<E, AsGiven> for T {
    fn compare(&self, expected: &E) -> Score {
        values(self == expected, self, expected)
    }

    fn as_texts(&self, expected: &E) -> (String, Vec<String>) {
        (shown(self), vec![shown(expected)])
    }
}

impl<T: PartialEq + Debug> Comparable<T, BehindReference> for &T {
    fn compare(&self, expected: &T) -> Score {
        values(*self == expected, self, expected)
    }

    fn as_texts(&self, expected: &T) -> (String, Vec<String>) {
        (shown(self), vec![shown(expected)])
    }
}

impl<T: AsRef<str>, E: List> Comparable<E, AnyOfList> for T {
    fn compare(&self, expected: &E) -> Score {
        let expected = expected.answers();
        grade_against(self.as_ref(), &expected, &|answer| same_text(answer, &expected))
    }

    fn as_texts(&self, expected: &E) -> (String, Vec<String>) {
        (self.as_ref().to_owned(), expected.answers().into_iter().map(Cow::into_owned).collect())
    }
}

/// A text as it is, and any other value in its `Debug` form.
fn shown(value: &dyn Debug) -> String {
    let debug = format!("{value:?}");
    unquoted(&debug).map(Cow::into_owned).unwrap_or(debug)
}

fn values(equal: bool, output: &dyn Debug, expected: &dyn Debug) -> Score {
    let (output, expected) = (format!("{output:?}"), format!("{expected:?}"));
    // Stable Rust cannot ask whether a generic value is a text, but its `Debug` form tells.
    let (Some(reply), Some(right)) = (unquoted(&output), unquoted(&expected)) else {
        let score = if equal {
            Score::pass()
        } else {
            let [got, right] = [&output, &expected].map(|shown| text::shorten(shown, 200));
            Score::fail(format_args!("got {got}, expected {right}"))
        };
        return score.comparing(&output, &expected);
    };
    let score = match answer_in(&reply) {
        _ if equal => Score::pass(),
        _ if reply == right => Score::fail(format_args!("unequal, though both show as {output}")),
        None => Score::truncated(),
        Some(answer) => same_text(&answer, std::slice::from_ref(&right)),
    };
    score.comparing(&reply, &right)
}

fn same_text(answer: &str, expected: &[Cow<'_, str>]) -> Score {
    let same = expected.iter().any(|right| right == answer || composed(right) == composed(answer));
    if let (false, [right]) = (same, expected) {
        // A reason shows only the start of each side, which may be the part that they share.
        let shared = answer.bytes().zip(right.bytes()).take_while(|(a, b)| a == b).count();
        if shared > 80 {
            let from = answer.floor_char_boundary(shared - 20);
            let (got, right) = (quoted(&answer[from..]), quoted(&right[from..]));
            return Score::fail(format_args!("from byte {from}: got {got}, expected {right}"));
        }
    }
    verdict(same, answer, expected)
}

/// The text whose `Debug` form is `debug`, if it is that of a text.
fn unquoted(debug: &str) -> Option<Cow<'_, str>> {
    let mut rest = debug.strip_prefix('"')?.strip_suffix('"')?;
    let mut text = String::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        let (c, length) = match escape.as_bytes().first()? {
            b'n' => ('\n', 1),
            b'r' => ('\r', 1),
            b't' => ('\t', 1),
            b'0' => ('\0', 1),
            b'u' => {
                let (hex, _) = escape.strip_prefix("u{")?.split_once('}')?;
                (char::from_u32(u32::from_str_radix(hex, 16).ok()?)?, hex.len() + 3)
            }
            &byte @ (b'"' | b'\'' | b'\\') => (char::from(byte), 1),
            _ => return None,
        };
        text.push_str(plain);
        text.push(c);
        rest = &escape[length..];
    }
    Some(if text.is_empty() { Cow::Borrowed(rest) } else { Cow::Owned(text + rest) })
}
