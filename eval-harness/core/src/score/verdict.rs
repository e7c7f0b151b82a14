//! What a scorer says of one output.

use std::fmt::Display;

use super::confusion::LabelPair;
use super::{Outcome, Part};
use crate::text;

/// How many bytes of an output or an expected value a score keeps for reports.
pub const KEPT_BYTES: usize = 4096;

/// A verdict on one output, with a value from 0 to 1 and a reason that a person can act on.
///
/// ```
/// use eval_harness::Score;
///
/// fn is_brief(reply: &str) -> Score {
///     match reply.split_whitespace().count() {
///         1..=3 => Score::pass(),
///         words => Score::fail(format!("{words} words")),
///     }
/// }
/// assert_eq!(is_brief("one two three four").named("brief").reason(), "brief: 4 words");
/// ```
#[derive(Debug, Clone, PartialEq)]
#[must_use = "return the score, or the case passes whatever it says"]
pub struct Score {
    #[doc(hidden)]
    pub outcome: Outcome,
    /// From 0 to 1; `None` when there is no verdict.
    #[doc(hidden)]
    pub value: Option<f64>,
    #[doc(hidden)]
    pub reason: String,
    #[doc(hidden)]
    pub parts: Vec<Part>,
    /// What was compared, for the reports of cases that have no row or system to tell it.
    #[doc(hidden)]
    pub output: Option<String>,
    #[doc(hidden)]
    pub expected: Option<String>,
    pub(crate) labels: Vec<LabelPair>,
    /// For the audit: the longer word that a pass of `contains` found its phrase in.
    #[doc(hidden)]
    pub inside_word: Option<Box<str>>,
    /// Whether it stands for an `Err` or a panic, and not for a verdict on an output.
    #[doc(hidden)]
    pub is_error: bool,
    pub(super) basis: Basis,
}

/// What a verdict rests on, which limits how it may be reworked.
#[derive(Debug, Clone, PartialEq, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Basis {
    /// The reply was cut off, so the failure says nothing of the check and cannot be inverted.
    pub(super) truncated: bool,
    /// A part had no verdict: the outcome is certain, and the value is not.
    pub(super) incomplete: bool,
    /// The value can say more than the outcome does.
    pub(super) graded: bool,
    /// The first part is this score itself.
    pub(super) named: bool,
    /// What a graded value measures, kept so that another threshold can restate the reason.
    pub(super) measure: Option<String>,
}

impl Score {
    #[doc(hidden)]
    pub fn ended(outcome: Outcome, reason: String) -> Self {
        let value = (!outcome.is_unresolved()).then_some(if outcome.is_pass() { 1.0 } else { 0.0 });
        let (parts, output, expected, labels, inside_word, is_error, basis) = Default::default();
        Self {
            outcome,
            value,
            reason,
            parts,
            output,
            expected,
            labels,
            inside_word,
            is_error,
            basis,
        }
    }

    /// Every text that may quote the output.
    #[doc(hidden)]
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let mut texts = vec![&mut self.reason];
        texts.extend(self.output.iter_mut().chain(&mut self.expected));
        texts.extend(self.parts.iter_mut().flat_map(|part| [&mut part.name, &mut part.reason]));
        for LabelPair { part, expected, predicted } in &mut self.labels {
            texts.extend([part, expected].into_iter().chain(predicted));
        }
        texts
    }

    /// Accepts the output.
    pub fn pass() -> Self {
        Self::ended(Outcome::Pass, String::new())
    }

    /// Rejects the output.
    pub fn fail(reason: impl Display) -> Self {
        Self::ended(Outcome::Fail, reason.to_string())
    }

    /// Gives no verdict, which blocks the gate.
    pub fn unknown(reason: impl Display) -> Self {
        Self::ended(Outcome::Unknown, reason.to_string())
    }

    pub(crate) fn truncated() -> Self {
        let mut score = Self::fail("truncated: the reply ends in mid-reasoning, with no answer");
        score.basis.truncated = true;
        score
    }

    /// Names this check, so that reports show it as a part with its own verdict.
    pub fn named(mut self, name: impl Display) -> Self {
        let name = name.to_string();
        for part in &mut self.parts {
            part.name = format!("{name}.{}", part.name);
        }
        for LabelPair { part, .. } in &mut self.labels {
            *part = if part.is_empty() { name.clone() } else { format!("{name}.{part}") };
        }
        let reason = std::mem::take(&mut self.reason);
        if !reason.is_empty() {
            self.reason = format!("{name}: {reason}");
        }
        let (outcome, value, graded) = (self.outcome, self.value, self.basis.graded);
        self.parts.insert(0, Part { name, outcome, value, reason, graded, optional: false });
        self.basis.named = true;
        self
    }

    /// Keeps the start of what was compared, for reports. The built-in scorers do this themselves.
    pub fn comparing(mut self, output: &str, expected: &str) -> Self {
        self.output = Some(text::shorten(output, KEPT_BYTES).into_owned());
        self.expected = Some(text::shorten(expected, KEPT_BYTES).into_owned());
        self
    }

    /// How the check ended.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Whether the output was accepted.
    pub fn is_pass(&self) -> bool {
        self.outcome.is_pass()
    }

    /// From 0 to 1, or `None` when there is no verdict.
    pub fn value(&self) -> Option<f64> {
        self.value
    }

    /// Why the output was not accepted. A pass may have no reason.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The name and outcome of each [named](Self::named) check within this score.
    pub fn parts(&self) -> impl Iterator<Item = (&str, Outcome)> {
        self.parts.iter().map(|part| (part.name.as_str(), part.outcome))
    }

    /// As [`parts`](Self::parts), with each one's [value](Self::value).
    ///
    /// ```
    /// use eval_harness::{Outcome, prelude::*};
    ///
    /// let score = all([token_f1("Ada King", "Ada Lovelace").named("name")]);
    /// assert_eq!(score.parts_with_values().next(), Some(("name", Outcome::Fail, Some(0.5))));
    /// ```
    pub fn parts_with_values(&self) -> impl Iterator<Item = (&str, Outcome, Option<f64>)> {
        self.parts.iter().map(|part| (part.name.as_str(), part.outcome, part.value))
    }

    /// What each `classify` within this score expected and got, unless under `any` or `not`.
    #[doc(hidden)]
    pub fn label_pairs(&self) -> &[LabelPair] {
        &self.labels
    }

    /// The start of the output that was scored.
    pub fn output(&self) -> Option<&str> {
        self.output.as_deref()
    }

    /// The start of what the output was compared with.
    pub fn expected(&self) -> Option<&str> {
        self.expected.as_deref()
    }
}
