//! What calibration has shown of a judge, which a run that used the judge rests on.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::Agreement;
use crate::fingerprint::Fingerprint;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Standing {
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
    pub(crate) sample: Role,
    pub(crate) file: &'static str,
    pub(crate) rows: usize,
    /// The share of the rows that have a verdict.
    pub(crate) coverage: f64,
    #[serde(flatten)]
    pub(crate) figures: Agreement,
    pub(crate) disagreements: Vec<Judged>,
    /// The rows where the judge's reply held no verdict.
    pub(crate) unknown: Vec<Judged>,
    /// The rows with no stored verdict for their text, or with several.
    pub(crate) missing: Vec<String>,
    /// Stored verdicts that are for no row's text.
    pub(crate) extra: Vec<String>,
    /// The rows whose label has changed since they were judged.
    pub(crate) relabelled: Vec<String>,
    pub(crate) cannot_reveal: Vec<&'static str>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Judged {
    pub(crate) row: String,
    pub(crate) line: u32,
    pub(crate) label: Label,
    pub(crate) verdict: Option<Label>,
    pub(crate) input: String,
    pub(crate) output: String,
    pub(crate) reason: String,
}

impl Judged {
    pub(crate) fn kind(&self) -> &'static str {
        match self.verdict {
            Some(Label::Pass) => "false accept",
            Some(Label::Fail) => "false reject",
            None => "no verdict",
        }
    }
}

impl Standing {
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
}

/// What a sample is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    Development,
    HeldOut,
}

impl Display for Role {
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
