//! The built-in row type.

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use super::content::Declared;
use super::header::Header;
use super::node::then_text;
use super::source::json;
use super::{Columns, Shown, name, row_fields};
use crate::fingerprint::Fingerprint;
use crate::score::Score;
use crate::scorers::{self, Expected};

/// A row that says how it is scored: the row type of a set that names none.
///
/// ```
/// use eval_harness::Row;
///
/// let row: Row = serde_json::from_str(
///     r#"{"input": "What is 6 × 7?", "expected": 42, "scorer": "number", "must_not_include": "sorry"}"#,
/// )?;
/// assert_eq!(row.input, "What is 6 × 7?");
/// assert!(row.score("It is 42.").is_pass());
/// assert!(!row.score("Sorry, 42?").is_pass());
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// What the system is asked. Chat messages give the text of a lone user message, or else a
    /// transcript with each message after its role; see [`messages`](Self::messages).
    pub input: String,
    /// The right answers, of which any may match. Empty if the row has only other checks.
    pub expected: Expected,
    pub(super) scorer: Scorer,
    pub(super) rare: Option<Box<Rare>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Rare {
    pub(super) messages: Vec<Message>,
    /// JSON, as text because a tree is many times larger, and its fingerprint.
    pub(super) metadata: Option<(String, Fingerprint)>,
    pub(super) must_include: Vec<String>,
    pub(super) must_not_include: Vec<String>,
    pub(super) wrong: Vec<String>,
    pub(super) criterion: Option<String>,
    pub(super) reference_answer: Option<String>,
}

/// One chat message of a [`Row`]'s input.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Message {
    /// Who speaks, such as `system`, `user` or `assistant`.
    pub role: String,
    /// What is said.
    pub content: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Scorer {
    Exact,
    Normalized,
    Contains,
    Regex,
    Number,
    Json,
    ShortAnswer,
    TokenF1,
}

impl Scorer {
    pub(super) const ALL: [Self; 8] = {
        use Scorer::*;
        [Exact, Normalized, Contains, Regex, Number, Json, ShortAnswer, TokenF1]
    };

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Normalized => "normalized",
            Self::Contains => "contains",
            Self::Regex => "regex",
            Self::Number => "number",
            Self::Json => "json",
            Self::ShortAnswer => "short_answer",
            Self::TokenF1 => "token_f1",
        }
    }

    fn score(self, output: &str, expected: &Expected) -> Score {
        match self {
            Self::Exact => scorers::exact(output, expected),
            Self::Normalized => scorers::normalized(output, expected),
            Self::Contains => scorers::contains(output, expected),
            Self::Regex => scorers::regex(output, expected),
            Self::Number => scorers::number(output, expected),
            Self::Json => scorers::json(output, expected),
            Self::ShortAnswer => scorers::short_answer(output, expected),
            Self::TokenF1 => scorers::token_f1(output, expected),
        }
    }
}

impl Row {
    /// Applies the row's own scorer, `must_include` and `must_not_include`.
    ///
    /// A row with a `criterion` needs a judge, so here it has no verdict.
    pub fn score(&self, output: &str) -> Score {
        match self.score_without_criterion(output) {
            Some(score) if self.criterion().is_none() => score,
            None if self.criterion().is_none() => Score::unknown(
                "the row has only a `reference_answer`: give its set a judge as `scorer`",
            ),
            _ => Score::unknown("the row has a `criterion`: give its set a judge as `scorer`"),
        }
    }

    /// `None` if the criterion is all that the row checks.
    pub(crate) fn score_without_criterion(&self, output: &str) -> Option<Score> {
        let main = (!self.expected.is_empty()).then(|| self.scorer.score(output, &self.expected));
        let (needed, forbidden) = (self.must_include(), self.must_not_include());
        if needed.is_empty() && forbidden.is_empty() {
            return main;
        }
        let mut parts = Vec::from_iter(main.map(|score| score.named(self.scorer.name())));
        if !needed.is_empty() {
            parts.push(scorers::must_include(output, needed).named("must_include"));
        }
        if !forbidden.is_empty() {
            parts.push(scorers::must_not_include(output, forbidden).named("must_not_include"));
        }
        Some(scorers::all(parts))
    }

    /// The name of the scorer that compares an output with `expected`.
    pub fn scorer(&self) -> &'static str {
        self.scorer.name()
    }

    /// The input, if it was written as chat messages; else empty.
    pub fn messages(&self) -> &[Message] {
        self.rare.as_ref().map_or(&[], |rare| &rare.messages)
    }

    /// Phrases that an output must all hold.
    pub fn must_include(&self) -> &[String] {
        self.rare.as_ref().map_or(&[], |rare| &rare.must_include)
    }

    /// Phrases that an output must not hold.
    pub fn must_not_include(&self) -> &[String] {
        self.rare.as_ref().map_or(&[], |rare| &rare.must_not_include)
    }

    /// Answers that the scorer must reject, which `--audit` tries.
    pub fn wrong(&self) -> &[String] {
        self.rare.as_ref().map_or(&[], |rare| &rare.wrong)
    }

    /// What a judge is to decide.
    pub fn criterion(&self) -> Option<&str> {
        self.rare.as_ref()?.criterion.as_deref()
    }

    /// A good answer, for a judge to compare with.
    pub fn reference_answer(&self) -> Option<&str> {
        self.rare.as_ref()?.reference_answer.as_deref()
    }

    /// What the row keeps under `metadata`, parsed anew on each call; null if it keeps nothing.
    pub fn metadata(&self) -> Value {
        let text = self.rare.as_ref().and_then(|rare| rare.metadata.as_ref());
        text.and_then(|(text, _)| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    /// Of the input and of the grading. A system can read the metadata, so that is input.
    pub(super) fn fingerprints(&self) -> (Fingerprint, Fingerprint) {
        let mut input = then_text(Fingerprint(0), &self.input);
        let mut grading = then_set(Fingerprint(0), self.scorer.name(), &self.expected);
        if let Some(rare) = &self.rare {
            for Message { role, content } in &rare.messages {
                input = then_text(input.then(role), content);
            }
            if let Some((_, metadata)) = rare.metadata {
                input = input.then_fingerprint(metadata);
            }
            for (name, texts) in [
                ("must_include", &rare.must_include[..]),
                ("must_not_include", &rare.must_not_include),
                ("wrong", &rare.wrong),
                ("criterion", rare.criterion.as_slice()),
                ("reference_answer", rare.reference_answer.as_slice()),
            ] {
                grading = then_set(grading, name, texts);
            }
        }
        (input, grading)
    }

    pub(super) fn name(&self) -> String {
        let asked = self.messages().iter().rfind(|message| message.role == "user");
        let words = asked.map_or(&self.input, |message| &message.content);
        name::from_content(words, then_text(Fingerprint(0), &self.input))
    }

    pub(super) fn shown(&self) -> Shown {
        let mut lines =
            Vec::from_iter((!self.expected.is_empty()).then(|| self.expected.to_string()));
        for (name, texts) in
            [("must include", self.must_include()), ("must not include", self.must_not_include())]
        {
            lines.extend((!texts.is_empty()).then(|| format!("{name}: {}", texts.join(", "))));
        }
        lines.extend(self.criterion().map(|criterion| format!("criterion: {criterion}")));
        lines.extend(self.reference_answer().map(|answer| format!("reference: {answer}")));
        Shown { input: self.input.clone(), expected: lines.join("\n") }
    }

    pub(super) fn expected_json(&self) -> Option<Value> {
        match &self.expected[..] {
            [] => None,
            [only] => Some(only.as_str().into()),
            several => Some(several.into()),
        }
    }

    pub(super) fn is_bare(&self) -> bool {
        self.rare.as_ref().is_none_or(|rare| {
            rare.metadata.is_none()
                && rare.criterion.is_none()
                && rare.must_include.is_empty()
                && rare.must_not_include.is_empty()
        })
    }

    pub(super) fn declared(&self) -> Declared {
        Declared {
            wrong: self.wrong().iter().map(|text| text.as_str().into()).collect(),
            must_not_include: self.must_not_include().to_vec(),
        }
    }
}

/// Adds texts whose order means nothing; nothing, if there are none.
fn then_set(all: Fingerprint, name: &str, mut texts: &[String]) -> Fingerprint {
    if texts.is_empty() {
        return all;
    }
    let (seed, mut sum) = (all.then(name), 0_u64);
    while let [text, later @ ..] = texts {
        sum = sum.wrapping_add(then_text(seed, text).0);
        texts = later;
    }
    Fingerprint(sum)
}

/// Reads a row by the rules of a set's file.
impl<'de> Deserialize<'de> for Row {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_json(&Value::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

fn from_json(value: &Value) -> Result<Row, super::mistake::Mistake> {
    let text = value.to_string();
    let fields = json::row(&text)?;
    let mut header = Header::new(Columns::default(), row_fields::NAMES, true);
    header.enter(&fields);
    row_fields::read(fields, &header)
}
