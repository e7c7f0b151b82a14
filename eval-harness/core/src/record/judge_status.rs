//! What calibration has shown of a judge, which a run that used the judge rests on.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::agreement::{Agreement, LevelAgreement};
use crate::fingerprint::Fingerprint;

#[derive(Debug, Clone, Serialize)]
pub struct JudgeStatus {
    pub name: String,
    pub digest: Fingerprint,
    pub model: Option<String>,
    pub fitness: Fitness,
    /// Why the code lets it gate all the same, if it does.
    pub uncalibrated: Option<&'static str>,
    /// Why it is not fit.
    pub problems: Vec<String>,
    #[serde(skip)]
    pub remedy: Option<Remedy>,
    pub limits: Option<Limits>,
    pub samples: Vec<SampleResult>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fitness {
    Fit,
    Unfit,
    /// A run used it, and the suite has no judge of that name and digest.
    Undeclared,
}

/// What would mend a problem, the most pressing first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remedy {
    Declare,
    RestoreRecord,
    NewSample,
    Revise,
    RestoreRows,
    MoreRows,
    Calibrate,
}

/// How the judge did on one sample.
#[derive(Debug, Clone, Serialize)]
pub struct SampleResult {
    pub sample: SampleKind,
    pub file: &'static str,
    pub rows: usize,
    /// The share of the rows that have a verdict.
    pub coverage: f64,
    #[serde(flatten)]
    pub figures: Agreement,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub levels: Option<LevelAgreement>,
    pub disagreements: Vec<WrongRow>,
    /// The rows where the judge's reply held no verdict.
    pub unknown: Vec<WrongRow>,
    /// The rows with no stored verdict for their text, or with several.
    pub missing: Vec<String>,
    /// Stored verdicts that are for no row's text.
    pub extra: Vec<String>,
    /// The rows whose label has changed since they were judged.
    pub relabelled: Vec<String>,
    pub cannot_reveal: Vec<&'static str>,
}

/// A row on which the judge disagreed with the label, or gave no verdict.
#[derive(Debug, Clone, Serialize)]
pub struct WrongRow {
    pub row: String,
    pub line: u32,
    pub label: Label,
    pub verdict: Option<Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label_level: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict_level: Option<u8>,
    pub input: String,
    pub output: String,
    pub reason: String,
}

impl WrongRow {
    pub fn kind(&self) -> &'static str {
        match self.verdict {
            Some(verdict) if verdict == self.label => "wrong level",
            Some(Label::Pass) => "false accept",
            Some(Label::Fail) => "false reject",
            None => "no verdict",
        }
    }

    /// Such as "pass", or "pass, level 4".
    pub(crate) fn shown_label(&self) -> String {
        let level = self.label_level.map(|level| format!(", level {level}"));
        format!("{}{}", self.label.word(), level.unwrap_or_default())
    }
}

impl JudgeStatus {
    pub fn undeclared(name: &str, digest: Fingerprint) -> Self {
        Self {
            name: name.to_owned(),
            digest,
            model: None,
            fitness: Fitness::Undeclared,
            uncalibrated: None,
            problems: vec![
                "the suite has no judge of this name, rubric, model and settings".into(),
            ],
            remedy: Some(Remedy::Declare),
            limits: None,
            samples: Vec::new(),
        }
    }

    pub fn may_gate(&self) -> bool {
        self.fitness == Fitness::Fit || self.uncalibrated.is_some()
    }
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Limits {
    pub min_rows_per_label: u32,
    pub max_false_accept_rate: f64,
    pub max_false_reject_rate: f64,
    pub min_weighted_kappa: f64,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        min_rows_per_label: 20,
        max_false_accept_rate: 0.0,
        max_false_reject_rate: 0.1,
        min_weighted_kappa: 0.7,
    };
}

/// What a sample is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SampleKind {
    Development,
    HeldOut,
}

impl Display for SampleKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::HeldOut { "held-out" } else { "development" })
    }
}

/// A label, or a judge's verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", try_from = "String")]
pub enum Label {
    Pass,
    Fail,
}

impl Label {
    pub fn pass_if(passes: bool) -> Self {
        if passes { Self::Pass } else { Self::Fail }
    }

    pub fn word(self) -> &'static str {
        if self == Self::Pass { "pass" } else { "fail" }
    }
}

impl TryFrom<String> for Label {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match &*text.trim().to_ascii_lowercase() {
            "pass" | "yes" | "true" => Ok(Self::Pass),
            "fail" | "no" | "false" => Ok(Self::Fail),
            _ => Err(format!("{text:?} is not one of pass, fail, yes, no, true, false")),
        }
    }
}
