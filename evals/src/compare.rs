//! Comparing plans or shipping methods by the figures in the handbook.

use crate::handbook::{PASSAGES, Passage, search};
use crate::words::{mention, words};

#[derive(Clone, Copy)]
enum Wanted {
    Least,
    Most,
}

/// The words of a comparison, the topic that they imply, if any, and which end they ask for.
const COMPARATIVES: [(&[&str], Option<&str>, Wanted); 6] = [
    (&["cheaper", "cheapest"], Some("cost"), Wanted::Least),
    (&["expensive", "dearer"], Some("cost"), Wanted::Most),
    (&["faster", "fastest", "sooner"], Some("takes"), Wanted::Least),
    (&["slower", "slowest"], Some("takes"), Wanted::Most),
    (&["less", "least", "fewer"], None, Wanted::Least),
    (&["more", "most", "longer", "longest"], None, Wanted::Most),
];

/// The facts on each thing that `question` compares, the winner's first.
pub(crate) fn compare(question: &str) -> Option<Vec<&'static Passage>> {
    let asked = words(question);
    let (comparatives, topic, wanted) =
        COMPARATIVES.iter().find(|(comparatives, ..)| mention(&asked, comparatives))?;
    let rivals = rivals(&asked);
    let is_topic = |word: &&str| {
        !comparatives.contains(word) && !rivals.iter().any(|rival| mention(&words(rival), &[word]))
    };
    let rest: Vec<_> = asked.iter().map(String::as_str).filter(is_topic).collect();
    let topic = topic.map_or_else(|| rest.join(" "), str::to_owned);

    let mut facts = Vec::new();
    for rival in &rivals {
        let passage =
            search(&format!("{rival} {topic}")).filter(|found| found.section == *rival)?;
        facts.push((figure(passage.text)?, passage));
    }
    facts.sort_by(|(a, _), (b, _)| match wanted {
        Wanted::Least => a.total_cmp(b),
        Wanted::Most => b.total_cmp(a),
    });
    (facts.len() > 1).then(|| facts.into_iter().map(|(_, passage)| passage).collect())
}

/// The sections, titled like "Family plan", that are named; or else all of the kind that is named.
fn rivals(asked: &[String]) -> Vec<&'static str> {
    let mut sections: Vec<_> = PASSAGES.iter().map(|passage| passage.section).collect();
    sections.dedup();
    let matching = |part: usize| -> Vec<_> {
        let is_asked = |title: Vec<String>| title.len() == 2 && asked.contains(&title[part]);
        sections.iter().copied().filter(|section| is_asked(words(section))).collect()
    };
    let named = matching(0);
    if named.len() > 1 { named } else { matching(1) }
}

/// The first number of a sentence, with terabytes as gigabytes.
fn figure(sentence: &str) -> Option<f64> {
    let number: f64 = words(sentence).iter().find_map(|word| word.parse().ok())?;
    Some(if sentence.contains(" TB") { number * 1000.0 } else { number })
}

#[cfg(feature = "evals")]
mod evals {
    use eval_harness::prelude::*;

    use super::*;

    golden_set! {
        name: winners,
        rows: [
            { id: "cheaper-plan", input: "Which is cheaper, Family or Studio?", expected: "Family plan" },
            { id: "other-order", input: "Which is cheaper, Studio or Family?", expected: "Family plan" },
            { id: "dearest-plan", input: "What is your most expensive plan?", expected: "Studio plan" },
            { id: "faster-shipping", input: "Is standard or express faster?", expected: "Express shipping" },
            { id: "cheapest-shipping", input: "What is the cheapest shipping?", expected: "Standard shipping" },
            { id: "longest-retention", input: "Which plan keeps deleted photos longest?", expected: "Studio plan" },
            {
                id: "across-units",
                input: "Does Family or Studio have more storage?",
                expected: "Studio plan",
                rationale: "4 TB is more than 800 GB, though 4 is less than 800",
            },
            {
                id: "dearer-is-not-more",
                input: "Which allows more users, Studio or Family?",
                expected: "Family plan",
                rationale: "the one figure on which the dearest plan does not lead",
            },
            {
                id: "per-user",
                input: "Which plan is cheapest per user?",
                expected: "Family plan",
                rationale: "$9 for 6 users is $1.50 each, against $3 and $8",
            },
        ],
        tags: ["comparison"],
        system: |row| compare(&row.input).map_or("no comparison", |facts| facts[0].section),
    }

    #[eval_case(tags = ["comparison"])]
    fn a_plain_question_is_no_comparison() -> bool {
        compare("What does the Family plan cost?").is_none()
    }
}
