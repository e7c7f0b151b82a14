//! What calibration has shown of a judge, which a run that used the judge rests on.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::agreement::{Agreement, LevelAgreement};
use crate::fingerprint::Fingerprint;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct JudgeStatus {
    pub(crate) name: String,
    pub(crate) digest: Fingerprint,
    pub(crate) model: Option<String>,
    pub(crate) fitness: Fitness,
    /// Why the code lets it gate all the same, if it does.
    pub(crate) uncalibrated: Option<&'static str>,
    /// Why it is not fit.
    pub(crate) problems: Vec<String>,
    #[serde(skip)]
    pub(crate) remedy: Option<Remedy>,
    pub(crate) limits: Option<Limits>,
    pub(crate) samples: Vec<SampleResult>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fitness {
    Fit,
    Unfit,
    /// A run used it, and the suite has no judge of that name and digest.
    Undeclared,
}

/// What would mend a problem, the most pressing first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Remedy {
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
pub(crate) struct SampleResult {
    pub(crate) sample: SampleKind,
    pub(crate) file: &'static str,
    pub(crate) rows: usize,
    /// The share of the rows that have a verdict.
    pub(crate) coverage: f64,
    #[serde(flatten)]
    pub(crate) figures: Agreement,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) levels: Option<LevelAgreement>,
    pub(crate) disagreements: Vec<WrongRow>,
    /// The rows where the judge's reply held no verdict.
    pub(crate) unknown: Vec<WrongRow>,
    /// The rows with no stored verdict for their text, or with several.
    pub(crate) missing: Vec<String>,
    /// Stored verdicts that are for no row's text.
    pub(crate) extra: Vec<String>,
    /// The rows whose label has changed since they were judged.
    pub(crate) relabelled: Vec<String>,
    pub(crate) cannot_reveal: Vec<&'static str>,
}

/// A row on which the judge disagreed with the label, or gave no verdict.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct WrongRow {
    pub(crate) row: String,
    pub(crate) line: u32,
    pub(crate) label: Label,
    pub(crate) verdict: Option<Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) label_level: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) verdict_level: Option<u8>,
    pub(crate) input: String,
    pub(crate) output: String,
    pub(crate) reason: String,
}

impl WrongRow {
    pub(crate) fn kind(&self) -> &'static str {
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
    pub(crate) fn undeclared(name: &str, digest: Fingerprint) -> Self {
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

    pub(crate) fn may_gate(&self) -> bool {
        self.fitness == Fitness::Fit || self.uncalibrated.is_some()
    }
}

#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Limits {
    pub(crate) min_rows_per_label: u32,
    pub(crate) max_false_accept_rate: f64,
    pub(crate) max_false_reject_rate: f64,
    pub(crate) min_weighted_kappa: f64,
}

impl Limits {
    pub(crate) const DEFAULT: Self = Self {
        min_rows_per_label: 20,
        max_false_accept_rate: 0.0,
        max_false_reject_rate: 0.1,
        min_weighted_kappa: 0.7,
    };
}

/// What a sample is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SampleKind {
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
pub(crate) enum Label {
    Pass,
    Fail,
}

impl Label {
    pub(crate) fn pass_if(passes: bool) -> Self {
        if passes { Self::Pass } else { Self::Fail }
    }

    pub(crate) fn word(self) -> &'static str {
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
