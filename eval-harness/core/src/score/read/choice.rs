//! Which lettered option a reply chooses.

use super::cue::cues;
use super::plain::{Plain, strip_word};
use crate::sort::sort;

const OPENING_MARKS: [char; 11] = ['*', '_', '(', '[', '{', '"', '\'', '`', '$', ':', '-'];
const CLOSING_MARKS: [char; 9] = ['*', '_', ')', ']', '}', '"', '`', '$', ' '];
const FILLERS: [&str; 9] = [
    "option ",
    "choice ",
    "letter ",
    "answer ",
    "选项",
    "clearly ",
    "therefore ",
    "likely ",
    "most likely ",
];
const NOUNS: [&str; 8] = [
    "correct option",
    "best option",
    "right option",
    "correct choice",
    "best choice",
    "right choice",
    "final choice",
    "my choice",
];
const VERBS: [&str; 10] = [
    "i choose ",
    "i pick ",
    "i select ",
    "i would choose ",
    "i would pick ",
    "i'd choose ",
    "ll go with ",
    "actually, it's ",
    "actually, it is ",
    "故选",
];
const PRAISES: [&str; 5] =
    [" is correct", " is the correct", " is the answer", " is the best", " is the right"];
const REJECTIONS: [&str; 5] = ["wrong", "incorrect", " not ", "n't", "false"];
/// Words that can follow an option's letter, and never the article "a" or a name as in "B cells".
const CONJUNCTIONS: [&str; 5] = ["because", "since", "or", "and", "which"];
const PREPOSITIONS: [&str; 9] = ["as", "for", "given", "due", "in", "with", "based", "but", "here"];
/// How many bytes after a letter say what the reply makes of it.
const NEAR: usize = 80;

pub(crate) enum Choice {
    One(char),
    Both(char, char),
    None,
}

/// An option's letter as it is written, and the text after it.
#[derive(Clone, Copy)]
struct Label<'a> {
    letter: char,
    rest: &'a str,
}

pub(crate) fn find(answer: &str) -> Choice {
    if let [letter] = answer.as_bytes()
        && letter.is_ascii_alphabetic()
    {
        return Choice::One(char::from(letter.to_ascii_uppercase()));
    }
    let plain = Plain::of(answer);
    let lower = plain.text.to_ascii_lowercase();
    if let Some(label) = last_stated(&plain, &lower) {
        return label.choice(label.next_in_list(false));
    }
    let opening = label(&plain.text, false).filter(|label| !label.is_rejected());
    if let Some(label) = opening.filter(|label| label.next_in_list(true).is_none()) {
        return label.choice(None);
    }
    let mut singled_out = praised(&plain.text, &lower);
    if singled_out.is_empty() {
        singled_out.extend(last_line(&plain.text));
    }
    if singled_out.is_empty() && opening.is_none() {
        let bold =
            plain.bold.iter().filter(|span| label(&plain.text[(*span).clone()], false).is_some());
        singled_out.extend(bold.filter_map(|span| label(&plain.text[span.start..], false)));
        singled_out.retain(|label| label.letter.is_ascii_uppercase() && !label.is_rejected());
    }
    if singled_out.is_empty() && opening.is_none() {
        singled_out.extend(last_word(&plain.text, &lower));
    }
    let Some(first) = singled_out.first() else { return Choice::None };
    first.choice(singled_out.iter().map(|it| it.letter).find(|letter| *letter != first.letter))
}

/// The last option that is boxed, or follows words such as "the answer is".
fn last_stated<'a>(plain: &'a Plain, lower: &str) -> Option<Label<'a>> {
    let cued = cues(lower, &NOUNS).into_iter().map(|cue| cue.end);
    let verbs = VERBS.iter().flat_map(|verb| lower.match_indices(verb));
    let mut starts: Vec<_> = cued.chain(verbs.map(|(at, verb)| at + verb.len())).collect();
    starts.extend(plain.boxes.iter().map(|span| span.start));
    sort(&mut starts);
    let stated = |start: &usize| label(&plain.text[*start..], true).filter(|it| !it.is_rejected());
    let last = starts.iter().rev().find_map(stated)?;
    // In "\boxed{A} or \boxed{B}" the second does not replace the first.
    let is_hedged =
        |label: &Label<'_>| label.beside().is_some_and(|it| it.rest.len() == last.rest.len());
    Some(starts.iter().filter_map(stated).find(is_hedged).unwrap_or(last))
}

fn is_mark(c: char) -> bool {
    CLOSING_MARKS.contains(&c) || OPENING_MARKS.contains(&c)
}

/// The capital that ends `text[..end]`, and the lowered words before it but for an "option".
fn label_before<'a, 'l>(text: &'a str, lower: &'l str, end: usize) -> Option<(&'l str, Label<'a>)> {
    let named = text[..end].trim_end_matches(is_mark);
    let before = named.strip_suffix(|c: char| c.is_ascii_uppercase())?;
    let lead = lower[..before.len()].trim_end_matches(is_mark);
    let noun = ["option", "choice", "answer"].iter().find_map(|noun| lead.strip_suffix(noun));
    let label = Label { letter: named.chars().next_back()?, rest: &text[named.len()..] };
    let starts_word = !before.ends_with(|c: char| c.is_ascii_alphanumeric());
    starts_word.then_some((noun.unwrap_or(lead).trim_end_matches(is_mark), label))
}

/// The option that ends the reply, as in "I think it is (B)."
fn last_word<'a>(text: &'a str, lower: &str) -> Option<Label<'a>> {
    let end = text.trim_end_matches(|c: char| is_mark(c) || "\n.!。".contains(c)).len();
    let (lead, label) = label_before(text, lower, end)?;
    let sentence = lead.rsplit(['.', '\n']).next()?;
    let is_rejected = REJECTIONS.iter().any(|word| sentence.contains(word));
    ([" is", "it's", "选"].iter().any(|verb| lead.ends_with(verb)) && !is_rejected).then_some(label)
}

/// The options that open a clause such as "so (B) is correct".
fn praised<'a>(text: &'a str, lower: &str) -> Vec<Label<'a>> {
    let praised =
        PRAISES.iter().flat_map(|praise| lower.match_indices(praise)).filter_map(|(at, _)| {
            let (lead, label) = label_before(text, lower, at)?;
            let opens_clause = lead.is_empty()
                || lead.ends_with(['.', ',', ';', '\n'])
                || [" so", "\nso", "therefore", "thus", "hence", "only"]
                    .iter()
                    .any(|it| lead.ends_with(it));
            opens_clause.then_some(label)
        });
    praised.collect()
}

/// A capital on the last line by itself, unless it ends a list of them.
fn last_line(text: &str) -> Option<Label<'_>> {
    let (above, line) = text.trim_end().rsplit_once('\n')?;
    let last = label(line, false).filter(|it| it.letter.is_ascii_uppercase())?;
    let ends_list = label(above.rsplit('\n').next()?, false).is_some();
    (!ends_list && !last.rest.contains(char::is_alphanumeric)).then_some(last)
}

/// The option that `text` opens with. Unless it `is_stated` as the answer, a letter that runs on
/// into a sentence is not one.
fn label(text: &str, is_stated: bool) -> Option<Label<'_>> {
    let mut near = &text[..text.floor_char_boundary(NEAR)];
    let end = near.len();
    loop {
        near = near.trim_start_matches(|c: char| c.is_whitespace() || OPENING_MARKS.contains(&c));
        let Some(rest) = FILLERS.iter().find_map(|filler| strip_word(near, filler)) else { break };
        near = rest;
    }
    let letter = near.chars().next().filter(char::is_ascii_alphabetic)?;
    let rest = &text[end - near.len() + 1..];
    let is_label = match rest.as_bytes() {
        [next, ..] | [b'.' | b'\'' | b'-' | b'_', next, ..] if next.is_ascii_alphanumeric() => {
            false
        }
        // A formula, or a name such as C++.
        [b'=' | b'+' | b'^' | b'#' | b'(', ..] | [b' ', b'=' | b'+', ..] => false,
        [b' ', next, ..] if next.is_ascii_alphanumeric() => {
            let word = rest[1..].split(|c: char| !c.is_ascii_alphabetic()).next()?;
            let can_be_word = letter.is_ascii_lowercase() || matches!(letter, 'A' | 'I');
            let goes_on = !next.is_ascii_lowercase() || PREPOSITIONS.contains(&word);
            CONJUNCTIONS.contains(&word) || (is_stated && goes_on && !can_be_word)
        }
        // A word such as "réponse" or "tôi".
        _ => !rest.starts_with(|c: char| c.is_lowercase() || c.is_uppercase()),
    };
    is_label.then_some(Label { letter, rest })
}

impl<'a> Label<'a> {
    fn choice(self, listed: Option<char>) -> Choice {
        let letter = self.letter.to_ascii_uppercase();
        let other = self.beside().map(|label| label.letter).or(listed);
        match other.map(|other| other.to_ascii_uppercase()) {
            Some(other) if other != letter => Choice::Both(letter, other),
            _ => Choice::One(letter),
        }
    }

    /// The rest of the sentence that the letter is in, or that it heads.
    fn sentence(self) -> &'a str {
        let near = &self.rest[..self.rest.floor_char_boundary(NEAR)];
        near.trim_start_matches(CLOSING_MARKS).split(['.', '\n']).next().unwrap_or_default()
    }

    /// As in "(A) is wrong".
    fn is_rejected(self) -> bool {
        let verdicts =
            ["is wrong", "is incorrect", "is not", "isn't", "is false", "cannot", "can't be"];
        verdicts.iter().any(|verdict| self.sentence().starts_with(verdict))
    }

    /// Another option that is offered with this one, as in "A or B" and "(A)(B)".
    fn beside(self) -> Option<Self> {
        let near = &self.rest[..self.rest.floor_char_boundary(NEAR)];
        let unjoined = near.trim_start_matches(CLOSING_MARKS);
        let mut next = unjoined.trim_start_matches([',', ';', '/', '&', '、', '或', '和', ' ']);
        for joint in ["and/or ", "or ", "and ", "maybe ", "possibly ", "perhaps "] {
            next = next.strip_prefix(joint).unwrap_or(next);
        }
        if next.starts_with(['\n', '-', ':']) {
            return None;
        }
        let next = next.strip_prefix("(or ").unwrap_or(next);
        let other = label(&self.rest[near.len() - next.len()..], true)?;
        // With no word between, it is the option's own text unless it stands alone: "(C) E. coli".
        let is_joined = next.len() < unjoined.len();
        let line = other.rest[..other.rest.floor_char_boundary(NEAR)].split('\n').next()?;
        let is_alone = !line.contains(char::is_alphanumeric);
        let is_initial =
            line.strip_prefix(". ").is_some_and(|it| it.starts_with(char::is_lowercase));
        let is_option = other.letter.to_ascii_uppercase() <= 'J' && !other.is_rejected();
        (is_option && !is_initial && (is_joined || is_alone)).then_some(other)
    }

    /// The next letter, if it labels a later item in the same way: the reply lists the options or
    /// the parts of a question, and chooses none. A reply that opens with A is searched to its end.
    fn next_in_list(self, opens_reply: bool) -> Option<char> {
        let marked = self.rest.trim_start_matches('$');
        let mark = marked.chars().next().filter(|mark| matches!(mark, ')' | '.' | ':'))?;
        let first_line = marked[1..].split('\n').next()?;
        let is_first = opens_reply && self.letter.eq_ignore_ascii_case(&'a');
        if !is_first && (first_line.starts_with('.') || !first_line.contains(char::is_alphanumeric))
        {
            return None;
        }
        let next = char::from(self.letter as u8 + 1);
        let mut lines = self.rest.split('\n').take(if is_first { usize::MAX } else { 2 });
        let is_item = |line: &str, at: usize| {
            let (before, after) = (&line[..at], line[at + 1..].trim_start_matches('$'));
            let Some(text) = after.strip_prefix(mark) else { return false };
            let opens_line = before.trim_end_matches([' ', '(', '$', '-', '*']).is_empty();
            let in_line = mark == ')' && before.ends_with([' ', '(', '$']);
            let sentence = Label { letter: next, rest: text }.sentence();
            let is_discussed = !opens_reply && sentence.starts_with(char::is_lowercase);
            let is_rejected = REJECTIONS.iter().any(|word| sentence.contains(word));
            (opens_line || (in_line && !is_discussed)) && !is_rejected
        };
        let has_item = |line: &str| line.match_indices(next).any(|(at, _)| is_item(line, at));
        lines.any(has_item).then_some(next)
    }
}
