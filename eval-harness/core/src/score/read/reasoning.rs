//! Telling a model's reasoning from its answer.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Opens,
    /// Ends reasoning, even if none was opened: some chat templates open it in the prompt.
    Closes,
    /// Ends reasoning if it is open, and is otherwise a frame around the answer.
    Frames,
}

struct Marker {
    role: Role,
    length: usize,
    /// Set for a name that users' own XML may hold, such as `<reasoning>`.
    is_common: bool,
}

/// Tags, which may have a prefix as in `<seed:think>`.
const MODEL_TAGS: [&str; 2] = ["think", "thinking"];
const COMMON_TAGS: [&str; 5] =
    ["reasoning", "thought", "thoughts", "scratchpad", "inner_monologue"];

const TOKENS: [(&str, Role); 21] = [
    // Mistral, Kimi and Gemma.
    ("[THINK]", Role::Opens),
    ("[/THINK]", Role::Closes),
    ("◁think▷", Role::Opens),
    ("◁/think▷", Role::Closes),
    ("<|channel>thought", Role::Opens),
    ("<channel|>", Role::Closes),
    // OpenAI's harmony.
    ("<|channel|>analysis", Role::Opens),
    (HARMONY_FINAL, Role::Closes),
    ("<|start|>assistant", Role::Frames),
    ("<|end|>", Role::Frames),
    ("<|return|>", Role::Frames),
    // Cohere.
    ("<|START_THINKING|>", Role::Opens),
    ("<|END_THINKING|>", Role::Closes),
    ("<|START_RESPONSE|>", Role::Closes),
    ("<|END_RESPONSE|>", Role::Frames),
    // OpenThinker and Apriel.
    ("<|begin_of_thought|>", Role::Opens),
    ("<|end_of_thought|>", Role::Closes),
    ("<|begin_of_solution|>", Role::Closes),
    ("<|end_of_solution|>", Role::Frames),
    ("[BEGIN FINAL RESPONSE]", Role::Closes),
    ("[END FINAL RESPONSE]", Role::Frames),
];
const HARMONY_FINAL: &str = "<|channel|>final";
const MARKER_STARTS: [char; 3] = ['<', '[', '◁'];

/// Words that open a reply and words that end its reasoning: harmony without its tokens, Granite,
/// and Ollama's command line.
const PHRASES: [(&str, &str); 4] = [
    ("analysis", "assistantfinal"),
    ("Here is my thought process:", "Here is my response:"),
    ("Here's my thought process:", "Here's my response:"),
    ("Thinking...", "...done thinking."),
];
/// Openings that no answer has, so that without their end the reply was cut off.
const SURE_OPENINGS: [&str; 5] =
    ["analysisWe ", "analysisThe ", "analysisUser ", "analysisNeed ", "Thinking...\n"];

const WORDS_AFTER_A_MENTION: [&str; 16] = [
    "and", "or", "tag", "tags", "token", "tokens", "block", "blocks", "is", "to", "in", "at", "as",
    "for", "when", "before",
];

/// `reply` without its reasoning, or `None` if it ends in mid-reasoning.
pub fn answer_in(reply: &str) -> Option<Cow<'_, str>> {
    let reply = after_phrases(reply)?;
    // Most replies have no marker, and looking for one character is far quicker than for any of three.
    if !MARKER_STARTS.into_iter().any(|start| reply.contains(start)) {
        return Some(Cow::Borrowed(reply));
    }
    let quotations = LazyCell::new(|| quotations(reply));
    let mut pieces = Vec::new();
    let (mut from, mut in_own_xml) = (0, false);
    let mut open: Option<Marker> = None;
    for (at, _) in reply.match_indices(MARKER_STARTS) {
        let Some(marker) = marker(&reply[at..]).filter(|_| at >= from) else { continue };
        let (before, end) = (&reply[from..at], at + marker.length);
        if let Some(opener) = &open {
            if marker.role != Role::Opens && (opener.is_common || !marker.is_common) {
                (open, from) = (None, end);
            }
            continue;
        }
        if marker.is_common && marker.role == Role::Opens && !in_own_xml {
            let is_first = before.trim_end().is_empty();
            in_own_xml = !is_first && !before.ends_with('\n');
        }
        let is_quoted = || {
            let next = quotations.partition_point(|span| span.end <= at);
            // A quote that was left open in earlier reasoning does not count.
            quotations.get(next).is_some_and(|span| (from..at).contains(&span.start))
        };
        if (marker.is_common && in_own_xml) || is_mention(before, &reply[end..]) || is_quoted() {
            continue;
        }
        match marker.role {
            Role::Closes => pieces.clear(),
            Role::Opens | Role::Frames => pieces.push(before.trim()),
        }
        from = end;
        open = (marker.role == Role::Opens).then_some(marker);
    }
    if open.is_some() {
        return None;
    }
    if from == 0 {
        return Some(Cow::Borrowed(reply));
    }
    pieces.push(reply[from..].trim_start());
    pieces.retain(|piece| !piece.is_empty());
    Some(Cow::Owned(pieces.join("\n")))
}

fn after_phrases(reply: &str) -> Option<&str> {
    let text = reply.trim_start();
    let after = |(open, close): &(&str, &str)| text.strip_prefix(open)?.rsplit_once(close);
    match PHRASES.iter().find_map(after) {
        Some((_, answer)) => Some(answer.trim_start()),
        None if SURE_OPENINGS.iter().any(|opening| text.starts_with(opening)) => None,
        None => Some(reply),
    }
}

fn marker(text: &str) -> Option<Marker> {
    let Some(&(token, role)) = TOKENS.iter().find(|(token, _)| text.starts_with(token)) else {
        return tag(text);
    };
    let mut length = token.len();
    if token == HARMONY_FINAL {
        // The header may go on, as in `<|channel|>final <|constrain|>json<|message|>`.
        let header = &text[..text.floor_char_boundary(64)];
        length = header.find("<|message|>").map_or(length, |at| at + "<|message|>".len());
    }
    Some(Marker { role, length, is_common: false })
}

fn tag(text: &str) -> Option<Marker> {
    let inside = text.strip_prefix('<')?;
    let (role, inside) =
        inside.strip_prefix('/').map_or((Role::Opens, inside), |it| (Role::Closes, it));
    let rest =
        inside.trim_start_matches(|c: char| c.is_ascii_alphabetic() || matches!(c, ':' | '_'));
    let name = inside[..inside.len() - rest.len()].rsplit(':').next()?;
    let is_in = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    let is_common = is_in(&COMMON_TAGS);
    let length = text.len() - rest.strip_prefix('>')?.len();
    (is_common || is_in(&MODEL_TAGS)).then_some(Marker { role, length, is_common })
}

/// Whether a marker stands as a word of a sentence, as in "close it with </think> and go on".
fn is_mention(before: &str, after: &str) -> bool {
    let follows_word = before.strip_suffix(' ').is_some_and(|it| it.ends_with(char::is_alphabetic));
    let next_word = after.strip_prefix(' ').and_then(|it| it.split([' ', '.', ',']).next());
    let goes_on = next_word.is_some_and(|word| WORDS_AFTER_A_MENTION.contains(&word));
    follows_word && (goes_on || after.starts_with(['.', ',', ';']))
}

/// The code fences, code spans and strings of `text`, in order. A marker in one is only shown.
fn quotations(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    let (mut fence, mut offset) = (None, 0);
    for line in text.split_inclusive('\n') {
        match (line.trim().strip_prefix("```"), fence) {
            (Some(""), Some(start)) => {
                spans.truncate(spans.partition_point(|span| span.start < start));
                spans.push(start..offset);
                fence = None;
            }
            (Some(_), _) => fence = Some(offset),
            (None, _) => add_quoted(line, offset, &mut spans),
        }
        offset += line.len();
    }
    spans
}

/// A quote opens before a word and closes after one, so that a stray one pairs with nothing.
fn add_quoted(line: &str, offset: usize, spans: &mut Vec<Range<usize>>) {
    let mut open = None;
    for (at, quote) in line.match_indices(['"', '`']) {
        let (before, after) = (&line[..at], &line[at + 1..]);
        if before.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1 {
            continue;
        }
        match open {
            Some((_, other)) if other != quote => {}
            Some((start, _))
                if !after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '`') =>
            {
                spans.push(offset + start..offset + at);
                open = None;
            }
            _ if before.ends_with(|c: char| c.is_ascii_alphanumeric()) => {}
            _ => open = Some((at, quote)),
        }
    }
}
