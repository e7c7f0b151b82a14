//! The floors and budgets that a policy can have.

use serde::Serialize;

/// A figure of the whole suite that the policy limits.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    MinPassRate,
    MinSlicePassRate,
    MinTagPassRate(String),
    MaxP95Latency,
    MaxMeanCost,
    MinMetric(String),
    MaxMetric(String),
    MinMacroF1,
    MinOfLabel(LabelFigure, String),
}

/// A figure of one label of `classify`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LabelFigure {
    Precision,
    Recall,
    F1,
}

impl LabelFigure {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Precision => "precision",
            Self::Recall => "recall",
            Self::F1 => "F1",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    AtLeast,
    AtMost,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Rate,
    Milliseconds,
    Usd,
    Number,
    Cases,
}

impl Rule {
    /// What it is about in a stored policy, which way it bounds that, and in which unit.
    pub(super) fn terms(&self) -> (String, Bound, Unit) {
        use Bound::{AtLeast, AtMost};
        match self {
            Self::MinPassRate => ("pass_rate".into(), AtLeast, Unit::Rate),
            Self::MinSlicePassRate => ("slice_pass_rate".into(), AtLeast, Unit::Rate),
            Self::MinTagPassRate(tag) => (format!("tag_pass_rate({tag})"), AtLeast, Unit::Rate),
            Self::MaxP95Latency => ("p95_latency_ms".into(), AtMost, Unit::Milliseconds),
            Self::MaxMeanCost => ("mean_cost_usd".into(), AtMost, Unit::Usd),
            Self::MinMetric(name) => (format!("metric({name})"), AtLeast, Unit::Number),
            Self::MaxMetric(name) => (format!("metric({name})"), AtMost, Unit::Number),
            Self::MinMacroF1 => ("macro_f1".into(), AtLeast, Unit::Rate),
            Self::MinOfLabel(figure, label) => {
                (format!("{}({label})", figure.name().to_lowercase()), AtLeast, Unit::Rate)
            }
        }
    }

    /// Its name in a stored policy, whose start tells later runs which way is looser.
    pub(super) fn name(&self) -> String {
        match self.terms() {
            (subject, Bound::AtLeast, _) => format!("min_{subject}"),
            (subject, Bound::AtMost, _) => format!("max_{subject}"),
        }
    }

    pub(super) fn unit(&self) -> Unit {
        self.terms().2
    }
}
