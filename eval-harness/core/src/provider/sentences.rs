//! Cutting a system prompt into its sentences and list items.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

/// A shorter line was ended on purpose, and not by wrapping.
const WRAPPED_LINE: usize = 40;
/// Up to so many words before a colon are a heading, as in "House rules:".
const HEADING_WORDS: usize = 3;
const ABBREVIATIONS: [&str; 7] = ["e.g.", "i.e.", "vs.", "Mr.", "Mrs.", "Ms.", "Dr."];

/// A sentence, a list item or a block of code.
#[derive(Debug)]
pub struct Sentence {
    /// Its words with one space between them, and no list marker.
    pub text: String,
    /// Its bytes in the prompt, marker included.
    pub range: Range<usize>,
    pub paragraph: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Prose,
    Item,
    Code,
}

/// Lines that belong together.
struct Block {
    kind: Kind,
    range: Range<usize>,
    paragraph: usize,
}

/// The sentences of `prompt`, in order. Headings, rules and lone tags are none.
pub fn sentences(prompt: &str) -> Vec<Sentence> {
    let mut found = Vec::new();
    for Block { kind, range, paragraph } in blocks(prompt) {
        let ranges = if kind == Kind::Prose { split(prompt, range) } else { vec![range] };
        for range in ranges {
            let written = &prompt[range.clone()];
            let words = after_marker(written).filter(|_| kind == Kind::Item).unwrap_or(written);
            if words.contains(char::is_alphanumeric) {
                found.push(Sentence { text: spaced(words), range, paragraph });
            }
        }
    }
    found
}

/// The words of `text`, with one space between them.
pub(crate) fn spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn blocks(prompt: &str) -> Vec<Block> {
    let mut blocks = Vec::<Block>::new();
    let (mut offset, mut paragraph, mut is_in_code) = (0, 0, false);
    // The line above, if this one could go on from it.
    let mut above = None;
    for whole in prompt.split_inclusive('\n') {
        let (line, indent) = (whole.trim(), whole.len() - whole.trim_start().len());
        let range = offset + indent..offset + indent + line.len();
        offset += whole.len();
        let is_fence = line.starts_with("```") && line.matches("```").count() == 1;
        let kind = match after_marker(line) {
            _ if is_fence || is_in_code => Kind::Code,
            Some(_) => Kind::Item,
            None => Kind::Prose,
        };
        if kind == Kind::Prose && (line.is_empty() || is_heading(line)) {
            (paragraph, above) = (paragraph + 1, None);
            continue;
        }
        let goes_on = |last: &Block| {
            let is_under_item = last.kind == Kind::Item && indent > 0;
            let is_joined = above.is_some_and(|above| is_under_item || wraps(above, line));
            is_in_code || kind == Kind::Prose && is_joined
        };
        match blocks.last_mut() {
            Some(last) if goes_on(last) => last.range.end = range.end,
            _ => blocks.push(Block { kind, range, paragraph }),
        }
        is_in_code ^= is_fence;
        above = (kind != Kind::Code).then_some(line);
    }
    blocks
}

fn after_marker(line: &str) -> Option<&str> {
    let after_digits = line.trim_start_matches(|it: char| it.is_ascii_digit());
    let markers: &[char] = if after_digits == line { &['-', '*', '+', '•'] } else { &['.', ')'] };
    after_digits.strip_prefix(markers)?.strip_prefix([' ', '\t'])
}

fn is_heading(line: &str) -> bool {
    let is_tag = line.starts_with('<') && line.find('>') == Some(line.len() - 1);
    let is_label = line.ends_with(':') && line.split_whitespace().count() <= HEADING_WORDS;
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ') || is_tag || is_label
}

fn wraps(above: &str, line: &str) -> bool {
    let is_unfinished = !above.ends_with(['.', '!', '?', ':']);
    let may_go_on = line.starts_with(char::is_lowercase) || above.ends_with(',');
    above.len() >= WRAPPED_LINE && is_unfinished && may_go_on
}

fn split(prompt: &str, block: Range<usize>) -> Vec<Range<usize>> {
    // Unicode ends a sentence at every line break.
    let unwrapped = prompt[block.clone()].replace(['\r', '\n'], " ");
    let (mut ranges, mut goes_on) = (Vec::<Range<usize>>::new(), false);
    for (offset, sentence) in unwrapped.split_sentence_bound_indices() {
        let start = block.start + offset;
        let end = start + sentence.trim_end().len();
        match ranges.last_mut() {
            Some(last) if goes_on => last.end = end,
            _ => ranges.push(start..end),
        }
        let last_word = sentence.split_whitespace().next_back().unwrap_or_default();
        goes_on = ABBREVIATIONS.contains(&last_word.trim_start_matches('('));
    }
    ranges
}
