//! The scorers that a row can name.

use crate::data::mistake::Mistake;
use crate::data::spelling;
use crate::score::scorers::{self, Expected};
use crate::score::{Outcome, Score};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Scorer {
    Exact,
    Normalized,
    Contains,
    Regex,
    Number,
    Json,
    JsonSubset,
    ShortAnswer,
    TokenF1,
    MultipleChoice,
    RougeL,
    EditSimilarity,
    Classify,
}

/// In the order of the variants.
const NAMES: [(&str, Scorer); 13] = [
    ("exact", Scorer::Exact),
    ("normalized", Scorer::Normalized),
    ("contains", Scorer::Contains),
    ("regex", Scorer::Regex),
    ("number", Scorer::Number),
    ("json", Scorer::Json),
    ("json_subset", Scorer::JsonSubset),
    ("short_answer", Scorer::ShortAnswer),
    ("token_f1", Scorer::TokenF1),
    ("multiple_choice", Scorer::MultipleChoice),
    ("rouge_l", Scorer::RougeL),
    ("edit_similarity", Scorer::EditSimilarity),
    ("classify", Scorer::Classify),
];

const OTHER_NAMES: [(&str, Scorer); 3] = [
    ("substring", Scorer::Contains),
    ("exact_match", Scorer::Normalized),
    ("numeric_tolerance", Scorer::Number),
];

impl Scorer {
    pub(super) fn named(name: &str) -> Result<Self, Mistake> {
        let known = || NAMES.iter().chain(&OTHER_NAMES);
        let found = known().find(|(known, _)| *known == name);
        let found = found.or_else(|| known().find(|(known, _)| spelling::same(known, name)));
        let unknown = || Mistake::not_one_of(name, &NAMES.map(|(name, _)| name));
        found.map(|(_, scorer)| *scorer).ok_or_else(unknown)
    }

    pub(super) fn name(self) -> &'static str {
        NAMES[self as usize].0
    }

    pub(super) fn reads_json(self) -> bool {
        matches!(self, Self::Json | Self::JsonSubset)
    }

    /// Why it cannot compare outputs with `answer`, if it cannot.
    pub(super) fn validate(self, answer: &str) -> Result<(), String> {
        match self {
            Self::Regex => scorers::validate_regex(answer),
            Self::Number => scorers::validate_number(answer),
            Self::Json => scorers::validate_json(answer),
            Self::JsonSubset | Self::MultipleChoice => match self.score(answer, &answer.into()) {
                score if score.outcome() == Outcome::Unknown => Err(score.reason().to_owned()),
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    pub(super) fn score(self, output: &str, expected: &Expected) -> Score {
        match self {
            Self::Exact => scorers::exact(output, expected),
            Self::Classify => scorers::classify(output, expected),
            Self::Normalized => scorers::normalized(output, expected),
            Self::Contains => scorers::contains(output, expected),
            Self::Regex => scorers::match_any(output, expected),
            Self::Number => scorers::number(output, expected),
            Self::Json => scorers::json(output, expected),
            Self::JsonSubset => scorers::json_subset(output, expected),
            Self::ShortAnswer => scorers::short_answer(output, expected),
            Self::TokenF1 => scorers::token_f1(output, expected),
            Self::MultipleChoice => scorers::multiple_choice(output, expected),
            Self::RougeL => scorers::rouge_l(output, expected),
            Self::EditSimilarity => scorers::edit_similarity(output, expected),
        }
    }
}
