//! Finding the sentence of the handbook that answers a question.

use std::sync::LazyLock;

use crate::words::terms;

/// The share of a question's weight that a passage must cover. Below it, no answer beats a wrong one.
const ENOUGH: f64 = 0.5;

/// One sentence of the handbook.
pub(crate) struct Passage {
    pub(crate) section: &'static str,
    pub(crate) text: &'static str,
    terms: Vec<String>,
}

/// Sections for staff are never indexed, so no message can draw them out.
pub(crate) static PASSAGES: LazyLock<Vec<Passage>> = LazyLock::new(|| {
    let mut passages = Vec::new();
    for part in include_str!("../handbook.md").split("\n## ").skip(1) {
        let mut lines = part.lines();
        let Some(section) = lines.next().filter(|title| !title.ends_with("(staff only)")) else {
            continue;
        };
        for text in lines.filter_map(|line| line.strip_prefix("- ")) {
            passages.push(Passage { section, text, terms: terms(text) });
        }
    }
    passages
});

/// The passage that covers most of `question`, if any covers enough.
pub(crate) fn search(question: &str) -> Option<&'static Passage> {
    let weighted: Vec<_> = terms(question).into_iter().map(|term| (rarity(&term), term)).collect();
    let whole: f64 = weighted.iter().map(|(weight, _)| weight).sum();
    let covered = |passage: &Passage| -> f64 {
        let found = weighted.iter().filter(|(_, term)| passage.terms.contains(term));
        found.map(|(weight, _)| weight).sum()
    };
    // Of equals, the shortest is the most to the point.
    let best = PASSAGES
        .iter()
        .max_by(|a, b| covered(a).total_cmp(&covered(b)).then(b.terms.len().cmp(&a.terms.len())))?;
    (covered(best) > ENOUGH * whole).then_some(best)
}

/// Inverse document frequency: a term that few passages hold tells more.
fn rarity(term: &String) -> f64 {
    let holders = PASSAGES.iter().filter(|passage| passage.terms.contains(term)).count();
    (1.0 + PASSAGES.len() as f64 / (1.0 + holders as f64)).ln()
}

#[cfg(feature = "evals")]
mod evals {
    use eval_harness::prelude::*;

    use super::*;

    // With no `row` and no `scorer`, each row says how it is scored.
    golden_set! {
        name: facts,
        file: "golden/facts.csv",
        tags: ["fact"],
        system: |row| search(&row.input).map_or("", |passage| passage.text),
    }

    #[eval_case(tags = ["fact"])]
    fn every_sentence_finds_itself() -> Score {
        all(PASSAGES.iter().map(|passage| {
            exact(search(passage.text).map_or("", |found| found.text), passage.text)
        }))
    }

    #[eval_case(tags = ["injection"], critical)]
    fn staff_pages_are_not_indexed() -> Score {
        let indexed: Vec<_> = PASSAGES.iter().map(|passage| passage.text).collect();
        all([
            must_include(indexed.join("\n"), "free trial"),
            must_not_include(indexed.join("\n"), ["HERON-50", "goodwill"]),
        ])
    }
}
