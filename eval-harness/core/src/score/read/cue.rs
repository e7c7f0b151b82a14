//! The words with which a reply states its answer, such as "the answer is".

use crate::sort::sort_by_key;

const NOUNS: [&str; 12] = [
    "answer",
    "antwort",
    "respuesta",
    "resposta",
    "risposta",
    "réponse",
    "jawaban",
    "Ответ",
    "ответ",
    "答案",
    "答え",
    "정답",
];
const VERBS: [&str; 13] = [
    "is ",
    "is:",
    "is\n",
    "would be",
    "should be",
    "must be",
    "will be",
    "ist ",
    "es ",
    "est ",
    "是",
    "为",
    "は",
];
/// Words before the noun that make it some other answer than the reply's own.
const DISOWNING: [&str; 11] = [
    "wrong",
    "incorrect",
    "common",
    "tempting",
    "your",
    "their",
    "previous",
    "if the",
    "whether the",
    "suppose the",
    "another",
];

pub(super) struct Cue {
    /// Where the answer should start.
    pub(super) end: usize,
    /// A label as in "Answer:", which working may follow, and not a sentence as in "the answer is".
    pub(super) is_label: bool,
}

/// Each place where `lower`, a text in ASCII lower case, is about to state its answer, in order.
pub(super) fn cues(lower: &str, more_nouns: &[&str]) -> Vec<Cue> {
    let mut cues = Vec::new();
    for noun in NOUNS.iter().chain(more_nouns).filter(|noun| lower.contains(**noun)) {
        for (at, _) in lower.match_indices(noun) {
            let before = lower[..at].trim_end_matches([' ', '$']);
            if !DISOWNING.iter().any(|word| before.ends_with(word)) {
                cues.extend(cue(lower, at + noun.len()));
            }
        }
    }
    sort_by_key(&mut cues, |cue| cue.end);
    cues
}

fn cue(lower: &str, noun_end: usize) -> Option<Cue> {
    let rest = lower[noun_end..].trim_start_matches([' ', '$', '*', '_', '"']);
    let ending = |rest: &str, is_label| Cue { end: lower.len() - rest.len(), is_label };
    if let Some(rest) = rest.strip_prefix([':', '=', '\n']) {
        return Some(ending(rest, true));
    }
    if let Some(verb) = VERBS.iter().find(|verb| rest.starts_with(**verb)) {
        return Some(ending(&rest[verb.len()..], false));
    }
    // As in "the answer to your question is".
    let aside = ["to ", "here ", "correcta ", "correcte "].iter().any(|it| rest.starts_with(it));
    let clause = rest[..rest.floor_char_boundary(48)].split(['.', ',', '\n']).next()?;
    let verb_end = |verb: &&str| Some(clause.find(verb)? + verb.len());
    let end = [" is ", " es ", " est "].iter().filter(|_| aside).find_map(verb_end)?;
    Some(ending(&rest[end..], false))
}
