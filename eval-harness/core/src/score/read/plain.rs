//! A reply as plain text: without LaTeX, Markdown or citations, and with ASCII digits and signs.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::citation;
use super::latex::{Command, command};
use crate::sort::sort_by_key;

/// The zero of each script's digits.
const ZEROS: [u32; 19] = [
    0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xde6,
    0xe50, 0xed0, 0xf20, 0x1040, 0x17e0, 0x1810,
];
const ANSWER_TAGS: [(&str, &str); 4] = [
    ("<answer>", "</answer>"),
    ("<final_answer>", "</final_answer>"),
    ("[answer]", "[/answer]"),
    ("<|begin_of_box|>", "<|end_of_box|>"),
];
const SPELLINGS: [(&str, &str); 7] = [
    ("{,}", ","),
    (",\\,", ","),
    ("^\\circ", "°"),
    ("^{\\circ}", "°"),
    ("<sup>", "^{"),
    ("</sup>", "}"),
    ("&nbsp;", " "),
];

#[derive(Default)]
pub(super) struct Plain {
    /// A `$` stands at each edge of a formula, a box or bold text. A fraction is `{2}/{5}`.
    pub(super) text: String,
    /// What is in each `\boxed{…}` or `<answer>…</answer>` that is not empty, in order of opening.
    pub(super) boxes: Vec<Range<usize>>,
    pub(super) bold: Vec<Range<usize>>,
    /// The reply ends inside a `\boxed{`.
    pub(super) has_open_box: bool,
}

/// What a pair of braces holds.
enum Group {
    Ordinary,
    Styled,
    Numerator,
    Box { from: usize },
}

#[derive(Default)]
struct Writer {
    plain: Plain,
    groups: Vec<Group>,
    tag_from: Option<usize>,
    bold_from: Option<usize>,
    in_superscript: bool,
}

impl Plain {
    pub(super) fn of(reply: &str) -> Self {
        let mut writer = Writer::default();
        writer.plain.text.reserve(reply.len());
        let mut rest = reply;
        while let Some(c) = rest.chars().next() {
            let after_markup = match c {
                'a'..='g' | 'i'..='z' | 'A'..='Z' | '0'..='9' | ' ' => None,
                _ => writer.markup(rest),
            };
            rest = after_markup.unwrap_or_else(|| {
                writer.character(c);
                &rest[c.len_utf8()..]
            });
        }
        // A stop sequence takes the closing tag away.
        if let Some(from) = writer.tag_from {
            writer.end_box(from);
        }
        let Writer { mut plain, groups, .. } = writer;
        plain.has_open_box = groups.iter().any(|group| matches!(group, Group::Box { .. }));
        sort_by_key(&mut plain.boxes, |span| span.start);
        plain
    }
}

impl Writer {
    fn write(&mut self, text: &str) {
        self.plain.text.push_str(text);
    }

    /// Writes an edge, and returns where the text after it starts.
    fn edge(&mut self) -> usize {
        self.write("$");
        self.plain.text.len()
    }

    fn end_box(&mut self, from: usize) {
        let is_filled = |c: char| !c.is_whitespace() && !matches!(c, '$' | '.' | '…');
        let inside = &self.plain.text[from..];
        // A long box counts as filled, so that nested ones are not each searched to their end.
        if inside.len() > 32 || inside.contains(is_filled) {
            self.plain.boxes.push(from..self.plain.text.len());
        }
        self.edge();
    }

    /// Takes the markup that `text` opens with, if any, and returns what follows it.
    fn markup<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        for (written, meant) in SPELLINGS {
            if let Some(rest) = text.strip_prefix(written) {
                self.write(meant);
                return Some(rest);
            }
        }
        match text.as_bytes() {
            [b'\\', ..] => command(text).map(|(command, rest)| self.command(command, rest)),
            [b'{', ..] => Some(self.open(Group::Ordinary, &text[1..])),
            [b'}', ..] => Some(self.close(&text[1..])),
            [b'*', b'*', ..] => Some(self.stars(&text[2..])),
            _ => self.answer_tag(text).or_else(|| citation::skip(&self.plain.text, text)),
        }
    }

    fn answer_tag<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        for (open, close) in ANSWER_TAGS {
            if let Some(rest) = strip_word(text, open) {
                self.tag_from = Some(self.edge());
                return Some(rest);
            }
            if let Some(rest) = strip_word(text, close) {
                let from = self.tag_from.take()?;
                self.end_box(from);
                return Some(rest);
            }
        }
        None
    }

    /// `**` starts or ends bold text, unless it is a power as in `2**3` or `x**2`.
    fn stars<'a>(&mut self, rest: &'a str) -> &'a str {
        let has_base = match self.plain.text.as_bytes() {
            [.., b'0'..=b'9' | b')'] => true,
            [.., b'a'..=b'z' | b'A'..=b'Z', _] => false,
            before => before.last().is_some_and(u8::is_ascii_lowercase),
        };
        if let Some(from) = self.bold_from.take() {
            self.plain.bold.push(from..self.plain.text.len());
            self.edge();
        } else if has_base && rest.starts_with(|c: char| c.is_ascii_digit()) {
            self.write("^");
        } else {
            self.bold_from = Some(self.edge());
        }
        rest
    }

    fn command<'a>(&mut self, command: Command<'_>, rest: &'a str) -> &'a str {
        match (command, rest.trim_start_matches(' ').strip_prefix('{')) {
            (Command::Text(text), _) => self.write(text),
            (Command::Fraction, _) => {
                if self.plain.text.ends_with(|c: char| c.is_ascii_alphanumeric()) {
                    self.write(" ");
                }
                return self.argument(Group::Numerator, rest);
            }
            (_, None) => {}
            (Command::Style, Some(inside)) => return self.open(Group::Styled, inside),
            (Command::Box, Some(inside)) => {
                let from = self.edge();
                return self.open(Group::Box { from }, inside);
            }
            (Command::Hidden, Some(inside)) => {
                let end = inside[..inside.floor_char_boundary(64)].find('}');
                return end.map_or(rest, |end| &inside[end + 1..]);
            }
        }
        rest
    }

    /// An argument is in braces, or is one command or character as in `\frac12`.
    fn argument<'a>(&mut self, group: Group, text: &'a str) -> &'a str {
        let text = text.trim_start_matches(' ');
        if let Some(inside) = text.strip_prefix('{') {
            return self.open(group, inside);
        }
        let rest = command(text).map_or(&text[text.ceil_char_boundary(1)..], |(_, rest)| rest);
        self.open(group, rest);
        self.write(&text[..text.len() - rest.len()]);
        self.close(rest)
    }

    fn open<'a>(&mut self, group: Group, rest: &'a str) -> &'a str {
        if matches!(group, Group::Ordinary | Group::Numerator) {
            self.write("{");
        }
        self.groups.push(group);
        rest
    }

    fn close<'a>(&mut self, rest: &'a str) -> &'a str {
        match self.groups.pop() {
            Some(Group::Ordinary) | None => self.write("}"),
            Some(Group::Styled) => {}
            Some(Group::Box { from }) => self.end_box(from),
            Some(Group::Numerator) => {
                self.write("}/");
                return self.argument(Group::Ordinary, rest);
            }
        }
        rest
    }

    fn character(&mut self, c: char) {
        let text = &mut self.plain.text;
        let is_superscript = matches!(c, '¹' | '²' | '³' | '⁰' | '⁴'..='⁻');
        if is_superscript && !self.in_superscript {
            text.push('^');
        }
        self.in_superscript = is_superscript;
        match c {
            '\r' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {}
            '\0'..='\x7f' => text.push(c),
            '¼'..='¾' | '⅐'..='⅞' => {
                if text.ends_with(|c: char| c.is_ascii_digit()) {
                    text.push(' ');
                }
                text.extend(c.nfkc().map(ascii));
            }
            // A wide comma parts clauses, never digits.
            '，' => text.push_str(", "),
            _ if is_superscript || matches!(c, '！'..='～') => text.extend(c.nfkc().map(ascii)),
            _ => text.push(ascii(c)),
        }
    }
}

fn ascii(c: char) -> char {
    match c {
        '−' | '–' | '\u{2010}'..='\u{2012}' => '-',
        '٫' => '.',
        '٬' => ',',
        '⁄' | '∕' => '/',
        '’' => '\'',
        '≈' | '≃' => '=',
        '·' | '⋅' => '×',
        _ if c.is_whitespace() => ' ',
        _ if c.is_numeric() => {
            let digit = |zero: &u32| char::from_digit(u32::from(c).checked_sub(*zero)?, 10);
            ZEROS.iter().find_map(digit).unwrap_or(c)
        }
        _ => c,
    }
}

/// `text` after `word`, if it opens with that in any ASCII case.
pub(super) fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(word.len())?;
    head.eq_ignore_ascii_case(word).then_some(rest)
}
