//! The rules that a suite sets for itself.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde_json::Value;

use crate::error::{Error, Result};
use crate::record::{Figure, Settings};

#[derive(Debug, Clone)]
pub(crate) struct Policy {
    pub(crate) limits: BTreeMap<Rule, f64>,
    pub(crate) allow_wins: bool,
    pub(crate) require_source: bool,
    pub(crate) false_alarm_rate: f64,
    /// A suspicious case is tried until it has had this many attempts in all.
    pub(crate) confirm_up_to: u32,
    /// How far a graded value may fall below its entry.
    pub(crate) max_score_drop: f64,
    /// Where judges depart from the default limits.
    pub(crate) judges: BTreeMap<String, Value>,
}

/// A figure of the whole suite that the policy limits.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rule {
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
pub(crate) enum LabelFigure {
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

impl Rule {
    fn name(&self) -> String {
        match self {
            Self::MinPassRate => "min_pass_rate".to_owned(),
            Self::MinSlicePassRate => "min_slice_pass_rate".to_owned(),
            Self::MinTagPassRate(tag) => format!("min_tag_pass_rate({tag})"),
            Self::MaxP95Latency => "max_p95_latency_ms".to_owned(),
            Self::MaxMeanCost => "max_mean_cost_usd".to_owned(),
            Self::MinMetric(name) => format!("min_metric({name})"),
            Self::MaxMetric(name) => format!("max_metric({name})"),
            Self::MinMacroF1 => "min_macro_f1".to_owned(),
            Self::MinOfLabel(figure, label) => {
                format!("min_{}({label})", figure.name().to_lowercase())
            }
        }
    }
}

pub(crate) fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            limits: BTreeMap::new(),
            allow_wins: false,
            require_source: false,
            false_alarm_rate: 0.05,
            confirm_up_to: 60,
            max_score_drop: 0.05,
            judges: BTreeMap::new(),
        }
    }
}

impl Policy {
    /// The mistakes in it, such as a floor given in percent.
    pub(crate) fn check(&self, file: &str, line: u32) -> Result<()> {
        let wrong = |name: &str, value: f64, wanted: &str| {
            Error::at(file, line, format_args!("`{name}` is {value}, and must be {wanted}"))
        };
        let mut errors = Vec::new();
        for (rule, &limit) in &self.limits {
            let (range, wanted) = match rule {
                Rule::MinPassRate
                | Rule::MinSlicePassRate
                | Rule::MinTagPassRate(_)
                | Rule::MinMacroF1
                | Rule::MinOfLabel(..) => (0.0..=1.0, "from 0 to 1"),
                Rule::MaxP95Latency | Rule::MaxMeanCost => (0.0..=f64::MAX, "0 or more"),
                Rule::MinMetric(_) | Rule::MaxMetric(_) => (f64::MIN..=f64::MAX, "a finite number"),
            };
            errors.extend((!range.contains(&limit)).then(|| wrong(&rule.name(), limit, wanted)));
        }
        if !(self.false_alarm_rate > 0.0 && self.false_alarm_rate <= 0.5) {
            errors.push(wrong("false_alarm_rate", self.false_alarm_rate, "above 0, up to 0.5"));
        }
        if !(0.0..=1.0).contains(&self.max_score_drop) {
            errors.push(wrong("max_score_drop", self.max_score_drop, "from 0 to 1"));
        }
        Error::all(errors)
    }

    /// Brings the settings of a version 1 baseline up to today's defaults, since a default that a
    /// release changes is no change of the user's policy.
    pub(super) fn add_new_defaults(&self, Settings(recorded): &mut Settings) {
        if recorded.contains_key("max_score_drop") {
            return;
        }
        let defaults = Self::default();
        recorded.insert("max_score_drop".to_owned(), defaults.max_score_drop.into());
        if let Some(attempts) = recorded.get_mut("confirm_up_to")
            && *attempts == 30
            && self.confirm_up_to == defaults.confirm_up_to
        {
            *attempts = defaults.confirm_up_to.into();
        }
    }

    /// The figures that its budgets rest on.
    pub(crate) fn figures(&self) -> BTreeSet<Figure> {
        let figure = |rule: &Rule| match rule {
            Rule::MaxMeanCost => Some(Figure::Usage),
            Rule::MinMetric(name) | Rule::MaxMetric(name) => Some(Figure::Metric(name.clone())),
            _ => None,
        };
        self.limits.keys().filter_map(figure).collect()
    }

    pub(crate) fn settings(&self) -> Settings {
        let mut settings: BTreeMap<_, _> =
            self.limits.iter().map(|(rule, &limit)| (rule.name(), Value::from(limit))).collect();
        settings.insert("false_alarm_rate".to_owned(), self.false_alarm_rate.into());
        settings.insert("confirm_up_to".to_owned(), self.confirm_up_to.into());
        settings.insert("max_score_drop".to_owned(), self.max_score_drop.into());
        for (name, on) in [("allow_wins", self.allow_wins), ("require_source", self.require_source)]
        {
            settings.extend(on.then(|| (name.to_owned(), true.into())));
        }
        settings.extend(self.judges.clone());
        Settings(settings)
    }
}
