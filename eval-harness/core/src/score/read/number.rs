//! Which number a reply gives as its answer: the one that it marks, else the last.

use std::borrow::Cow;
use std::ops::Range;

use super::cue::{Cue, cues};
pub(crate) use super::literal::Number;
use super::plain::Plain;
use super::term::{Term, is_dress, terms};

/// Words that may stand between "the answer is" and the number.
const HEDGES: [&str; 14] = [
    "equal",
    "to",
    "about",
    "approximately",
    "around",
    "roughly",
    "exactly",
    "just",
    "therefore",
    "indeed",
    "actually",
    "still",
    "usd",
    "eur",
];
const RETRACTIONS: [&str; 6] = ["hmm", "let me re", "wait,", "actually,", "correction", "i mean"];
/// Signs that the number after "Answer:" opens a calculation.
const WORKING: [&str; 7] = ["=", " is ", " are ", " make", " cost", " equal", " give"];
/// How many bytes around a term are looked at, or shown.
const NEAR: usize = 48;

pub(crate) struct Found<'a> {
    /// The text that was read, without its markup.
    pub(crate) text: Cow<'a, str>,
    /// `None` if that text is not one number.
    pub(crate) number: Option<Number>,
    pub(crate) place: Place,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Marked,
    Only,
    Last,
}

/// `None` if `answer` has no digits and marks nothing.
pub(crate) fn find(answer: &str) -> Option<Found<'_>> {
    // Most expected values and many answers are a bare integer.
    if let Ok(whole) = answer.parse::<i64>() {
        let number = Some(Number { value: whole as f64, whole: Some(whole.into()) });
        return Some(Found { text: Cow::Borrowed(answer), number, place: Place::Only });
    }
    let plain = Plain::of(answer);
    let reply = Reply { plain: &plain, text: &plain.text, terms: terms(&plain.text) };
    let stated = reply.stated();
    let last_box = plain.boxes.last();
    if plain.has_open_box {
        return Some(reply.unclear(plain.text.len()..plain.text.len(), Place::Marked));
    }
    if let Some(span) = last_box.filter(|span| stated.is_none_or(|it| it.span.start < span.end)) {
        return Some(reply.boxed(span));
    }
    if let Some(term) = stated.or_else(|| reply.bold()) {
        return Some(reply.found(term, Place::Marked));
    }
    let place = if reply.terms.len() == 1 { Place::Only } else { Place::Last };
    Some(reply.found(reply.terms.last()?, place))
}

struct Reply<'a> {
    plain: &'a Plain,
    text: &'a str,
    terms: Vec<Term>,
}

impl Reply<'_> {
    fn found(&self, term: &Term, place: Place) -> Found<'static> {
        let Some(number) = term.number else { return self.unclear(term.span.clone(), place) };
        let text = self.text[term.span.clone()].replace(['{', '}'], "");
        Found { text: text.into(), number: Some(number), place }
    }

    /// `span` with a little of its line on each side, which shows what it is a piece of.
    fn unclear(&self, span: Range<usize>, place: Place) -> Found<'static> {
        let from = self.text.ceil_char_boundary(span.start.saturating_sub(NEAR / 3));
        let to = self.text.floor_char_boundary(span.end + NEAR / 3);
        let before = self.text[from..span.start].rsplit('\n').next().unwrap_or_default();
        let after = self.text[span.end..to].split('\n').next().unwrap_or_default();
        let text = [before, &self.text[span], after].concat().replace('$', "");
        Found { text: text.trim().to_owned().into(), number: None, place }
    }

    /// The terms that end after `at`.
    fn terms_after(&self, at: usize) -> &[Term] {
        &self.terms[self.terms.partition_point(|term| term.span.end <= at)..]
    }

    /// The first of `terms`, or in "3 + 4 = 7" the side that the chain ends in, and those after it.
    fn result<'t>(&self, mut terms: &'t [Term]) -> &'t [Term] {
        while let [left, right, ..] = terms
            && let gap = &self.text[left.span.end..right.span.start]
            && let Some(unit) = gap.trim_matches(is_dress).strip_suffix('=')
            && (unit.is_empty() || (left.number.is_none() && !unit.trim().contains([' ', '\n'])))
        {
            terms = &terms[1..];
        }
        terms
    }

    /// A box holds one number or one chain of equals, and is not one of a list of boxes.
    fn boxed(&self, span: &Range<usize>) -> Found<'static> {
        if let [.., other, _] = self.plain.boxes.as_slice()
            && let Some(gap) = self.text.get(other.end..span.start)
            && matches!(gap.trim_matches(is_dress), "," | "and" | "or")
            && self.text[other.clone()] != self.text[span.clone()]
        {
            return self.unclear(other.start..span.end, Place::Marked);
        }
        let terms = self.terms_after(span.start);
        let inside = &terms[..terms.partition_point(|term| term.span.start < span.end)];
        let is_factorial = |term: &Term| self.text[term.span.end..].starts_with("!$");
        match self.result(inside) {
            [only] if only.number.is_some() && !is_factorial(only) => {
                self.found(only, Place::Marked)
            }
            [only] if only.span.start < span.start || only.span.end > span.end => {
                self.found(only, Place::Marked)
            }
            _ => {
                let text = self.text[span.clone()].trim().replace('$', "");
                Found { text: text.into(), number: None, place: Place::Marked }
            }
        }
    }

    /// The number after the last "the answer is" or `####` that has one, unless it is taken back.
    fn stated(&self) -> Option<&Term> {
        let lower = self.text.to_ascii_lowercase();
        let by_cue = cues(&lower, &[]).iter().rev().find_map(|cue| self.after_cue(&lower, cue));
        let candidates = by_cue.into_iter().chain(self.after_hashes());
        let term = candidates.max_by_key(|term| term.span.start)?;
        let later = &lower[term.span.end..self.terms.last()?.span.end];
        (!RETRACTIONS.iter().any(|word| later.contains(word))).then_some(term)
    }

    fn after_cue(&self, lower: &str, cue: &Cue) -> Option<&Term> {
        let terms = self.terms_after(cue.end);
        let first = terms.first()?;
        let gap = lower.get(cue.end..first.span.start).filter(|gap| gap.len() <= NEAR)?;
        let lead = gap.trim_start_matches(|c: char| is_dress(c) || c == '\n' || c == ':');
        let mut words = lead.split(|c: char| !c.is_alphabetic());
        let is_slight = |word: &str| word.chars().count() <= 1 || HEDGES.contains(&word);
        if lead.trim_end_matches(is_dress).contains(['.', ',', ';', '\n']) || !words.all(is_slight)
        {
            return None;
        }
        let after = &lower[first.span.end..lower.floor_char_boundary(first.span.end + NEAR)];
        let is_step = gap.contains('\n') && (after.starts_with(". ") || after.starts_with(") "));
        let result = self.result(terms).first()?;
        let clause = after.split([',', ';', '.', '(', '\n']).next()?;
        let is_worked = |sign: &&str| {
            clause.split_once(sign).is_some_and(|(unit, rest)| {
                !unit.contains("because")
                    && !unit.contains("since")
                    && rest.contains(char::is_numeric)
            })
        };
        let opens_working = result.span == first.span && WORKING.iter().any(is_worked);
        (!(cue.is_label && (is_step || opens_working))).then_some(result)
    }

    /// GSM8K's `#### 7`, which is not a heading such as `#### 2. Costs`.
    fn after_hashes(&self) -> Option<&Term> {
        let (before, line) = self.text.rsplit_once("####")?;
        let from = before.len() + "####".len();
        let term = self.terms_after(from).first()?;
        let gap = self.text.get(from..term.span.start)?;
        let rest = &line[term.span.end - from..];
        let ends_line = rest.split('\n').next()?.chars().all(|c| is_dress(c) || c == '.');
        (gap.chars().all(is_dress) && ends_line).then_some(term)
    }

    /// The one number that opens bold text in the sentence of the last number.
    fn bold(&self) -> Option<&Term> {
        let end = self.plain.bold.last().and(self.terms.last())?.span.start;
        let before = &self.text[..end];
        let start = [". ", "\n", "=", "。"].iter().filter_map(|stop| before.rfind(stop)).max();
        let spans = self.plain.bold.iter().filter(|span| span.start >= start.unwrap_or(0));
        let mut bold = spans.filter_map(|span| {
            let term = self.terms_after(span.start).first()?;
            let gap = self.text.get(span.start..term.span.start)?;
            let is_heading = self.text.get(term.span.end..span.end)?.contains([':', ')'])
                || self.text[term.span.end..].starts_with(". ")
                || self.text[span.end..].starts_with("$:");
            (gap.chars().all(is_dress) && !is_heading).then_some(term)
        });
        bold.next().filter(|_| bold.next().is_none())
    }
}
