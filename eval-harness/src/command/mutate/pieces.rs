//! Finding what the cases share: the sentences of their system prompts, and their tools.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::sender::Sender;
use crate::calls::has_placeholder;
use crate::provider::{Sentence, sentences};
use crate::report::mutants::{Kind, Mutant, Span};
use crate::sort::{distinct, in_key_order, sort_by_cached_key};

/// A prompt of more pieces goes by paragraph first.
const LONG_PROMPT: usize = 12;

pub(super) struct Piece {
    pub(super) kind: Kind,
    /// The sentence, or the tool's name.
    pub(super) text: String,
    /// Places in the list of senders.
    pub(super) senders: BTreeSet<usize>,
    /// Of all the system's input, by length.
    pub(super) token_share: f64,
    /// Which prompt it is first in, and which paragraph of that, if the prompt is long.
    paragraph: Option<(usize, usize)>,
}

pub(super) struct Pieces<'a> {
    /// In the order of the prompts, and then the tools.
    pub(super) list: Vec<Piece>,
    /// The sentences that vary with the row, those that most cases send first.
    pub(super) varying: Vec<String>,
    /// Enough of the prompts to show every piece.
    prompts: Vec<&'a str>,
}

/// Who sends something, and how many bytes that takes in all.
#[derive(Default)]
struct Use {
    senders: BTreeSet<usize>,
    bytes: usize,
}

/// One sender's system prompt.
struct Prompt<'a> {
    sender: usize,
    text: &'a str,
    sentences: Vec<Sentence>,
}

impl<'a> Pieces<'a> {
    pub(super) fn of(senders: &'a [Sender]) -> Self {
        let (mut prompts, mut texts, mut tools) = (Vec::new(), HashMap::new(), HashMap::new());
        for (sender, Sender { prompts: own, tools: offered, .. }) in senders.iter().enumerate() {
            for (text, times) in own {
                let mut sentences = sentences(text);
                // What was sent in its place is not known, and differs from run to run.
                sentences.retain(|sentence| !has_placeholder(&sentence.text));
                for sentence in &sentences {
                    add_use(&mut texts, &sentence.text, sender, times * sentence.range.len());
                }
                prompts.push(Prompt { sender, text, sentences });
            }
            offered.iter().for_each(|(name, bytes)| add_use(&mut tools, name, sender, *bytes));
        }

        let all_bytes: usize = senders.iter().map(|sender| sender.bytes).sum();
        let piece = |kind, text: &str, used: &Use, paragraph| Piece {
            kind,
            text: text.to_owned(),
            senders: used.senders.clone(),
            token_share: used.bytes as f64 / all_bytes as f64,
            paragraph,
        };
        let mut unlisted = fixed_text(&prompts, &texts, senders);
        let mut varying: Vec<_> =
            distinct(texts.keys().filter(|it| !unlisted.contains(it.as_str())).cloned());
        sort_by_cached_key(&mut varying, |text| Reverse(texts[text].senders.len()));
        let mut pieces = Self { list: Vec::new(), varying, prompts: Vec::new() };
        for (index, prompt) in prompts.iter().enumerate() {
            let new: Vec<_> =
                prompt.sentences.iter().filter(|it| unlisted.remove(&*it.text)).collect();
            pieces.prompts.extend((!new.is_empty()).then_some(prompt.text));
            for Sentence { text, paragraph, .. } in &new {
                let paragraph = (new.len() > LONG_PROMPT).then_some((index, *paragraph));
                pieces.list.push(piece(Kind::Instruction, text, &texts[text], paragraph));
            }
        }
        tools.retain(|_, used| used.is_shared(senders));
        pieces.list.extend(
            in_key_order(&tools)
                .into_iter()
                .map(|(name, used)| piece(Kind::Tool, name, used, None)),
        );
        pieces
    }

    /// Each prompt and then the list of tools, cut up so that the `mutants` can be marked in them.
    pub(super) fn spans(&self, mutants: &[Mutant]) -> Vec<Vec<Span>> {
        let mut shown = Vec::new();
        for prompt in &self.prompts {
            let (mut spans, mut end) = (Vec::new(), 0);
            for Sentence { text, range, .. } in sentences(prompt) {
                let is_it = |it: &Mutant| it.kind == Kind::Instruction && it.text == text;
                if let Some(mutant) = mutants.iter().position(is_it) {
                    spans.push(Span { text: prompt[end..range.start].to_owned(), mutant: None });
                    end = range.end;
                    spans.push(Span { text: prompt[range].to_owned(), mutant: Some(mutant) });
                }
            }
            spans.push(Span { text: prompt[end..].to_owned(), mutant: None });
            shown.extend((end > 0).then_some(spans));
        }
        let tools = mutants.iter().enumerate().filter(|(_, mutant)| mutant.kind == Kind::Tool);
        let span =
            |(at, it): (_, &Mutant)| Span { text: format!("tool {}", it.text), mutant: Some(at) };
        shown.push(tools.map(span).collect());
        shown.retain(|spans| !spans.is_empty());
        shown
    }
}

impl Piece {
    /// Whether leaving both out at once could show that neither is protected.
    pub(super) fn goes_with(&self, other: &Self) -> bool {
        self.paragraph.is_some()
            && (self.paragraph, &self.senders) == (other.paragraph, &other.senders)
    }
}

impl Use {
    /// What one row of several sends alone is that row's own.
    fn is_shared(&self, senders: &[Sender]) -> bool {
        let has_no_peer = |&only: &usize| {
            let set = senders[only].set;
            set.is_none() || senders.iter().filter(|other| other.set == set).nth(1).is_none()
        };
        self.senders.len() > 1 || self.senders.iter().all(has_no_peer)
    }
}

fn add_use(uses: &mut HashMap<String, Use>, text: &str, sender: usize, bytes: usize) {
    let used = uses.entry(text.to_owned()).or_default();
    used.senders.insert(sender);
    used.bytes += bytes;
}

/// The sentences that do not vary with the row. The prompts of a set that open with the same shared
/// sentence are made from one template, whose fixed text is what all of their cases send.
fn fixed_text<'a>(
    prompts: &'a [Prompt<'_>],
    texts: &HashMap<String, Use>,
    senders: &[Sender],
) -> BTreeSet<&'a str> {
    let mut templates = HashMap::<_, Vec<&Prompt<'_>>>::new();
    for prompt in prompts {
        let is_shared = |sentence: &&Sentence| texts[&sentence.text].is_shared(senders);
        if let Some(opening) = prompt.sentences.iter().find(is_shared) {
            templates.entry((senders[prompt.sender].set, &opening.text)).or_default().push(prompt);
        }
    }
    let mut fixed = BTreeSet::new();
    for ((set, _), prompts) in templates {
        let sent = distinct(prompts.iter().flat_map(|it| &it.sentences).map(|it| &*it.text));
        // A function has no row to vary with.
        let is_fixed = |used: &Use| {
            let is_in_all = || prompts.iter().all(|prompt| used.senders.contains(&prompt.sender));
            set.is_none() || is_in_all() && used.is_shared(senders)
        };
        fixed.extend(sent.into_iter().filter(|text| is_fixed(&texts[*text])));
    }
    fixed
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each prompt is one case's, after the number of its set.
    fn pieces(prompts: &[(usize, &str)]) -> Vec<(String, usize)> {
        let sender = |&(set, prompt): &(usize, &str)| Sender {
            set: Some(set),
            prompts: [(prompt.to_owned(), 1)].into(),
            bytes: prompt.len(),
            ..Sender::default()
        };
        let senders: Vec<_> = prompts.iter().map(sender).collect();
        Pieces::of(&senders).list.into_iter().map(|it| (it.text, it.senders.len())).collect()
    }

    #[test]
    fn text_that_varies_with_the_row_is_no_piece_though_some_rows_share_it() {
        let found = pieces(&[
            (0, "You help Ada. Be kind. Tier: gold. Today is <masked>. Be brief."),
            (0, "You help Bo. Be kind. Tier: gold. Today is <masked>. Be brief."),
            (0, "You help Cy. Be kind. Tier: free. Today is <masked>. Be brief."),
            (0, "This row brings its own prompt."),
        ]);
        assert_eq!(found, [("Be kind.".into(), 3), ("Be brief.".into(), 3)]);
    }

    #[test]
    fn each_agent_and_each_set_has_its_own_fixed_text() {
        let (billing, sales) = ("You bill. Be kind.", "You sell. Be kind.");
        let found = pieces(&[
            (0, billing),
            (0, billing),
            (0, sales),
            (0, sales),
            (1, "You bill. Be exact."),
        ]);
        let expected = [("You bill.", 3), ("Be kind.", 4), ("You sell.", 2), ("Be exact.", 1)];
        assert_eq!(found, expected.map(|(text, cases)| (text.to_owned(), cases)));
    }
}
