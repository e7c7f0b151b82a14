//! The rules that a suite sets for itself.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::Value;

use super::{Rule, Unit};
use crate::error::{Error, Result};
use crate::record::{Figure, Settings};
use crate::sort::distinct;

#[derive(Debug, Clone)]
pub struct Policy {
    pub limits: BTreeMap<Rule, f64>,
    pub allow_wins: bool,
    pub require_source: bool,
    pub false_alarm_rate: f64,
    /// A suspicious case is tried until it has had this many attempts in all.
    pub confirm_up_to: u32,
    /// How far a graded value may fall below its entry.
    pub max_score_drop: f64,
    /// Where judges depart from the default limits.
    pub judges: BTreeMap<String, Value>,
}

pub fn milliseconds(duration: Duration) -> f64 {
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
    pub fn check(&self, file: &str, line: u32) -> Result<()> {
        let wrong = |name: &str, value: f64, wanted: &str| {
            Error::at(file, line, format_args!("`{name}` is {value}, and must be {wanted}"))
        };
        let mut errors = Vec::new();
        for (rule, &limit) in &self.limits {
            let (range, wanted) = match rule.unit() {
                Unit::Rate => (0.0..=1.0, "from 0 to 1"),
                Unit::Milliseconds | Unit::Usd | Unit::Cases => (0.0..=f64::MAX, "0 or more"),
                Unit::Number => (f64::MIN..=f64::MAX, "a finite number"),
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
    pub fn figures(&self) -> Vec<Figure> {
        let figure = |rule: &Rule| match rule {
            Rule::MaxMeanCost => Some(Figure::Usage),
            Rule::MinMetric(name) | Rule::MaxMetric(name) => Some(Figure::Metric(name.clone())),
            _ => None,
        };
        distinct(self.limits.keys().filter_map(figure))
    }

    pub fn settings(&self) -> Settings {
        let mut settings = self.judges.clone();
        settings.extend(self.limits.iter().map(|(rule, &limit)| (rule.name(), Value::from(limit))));
        settings.insert("false_alarm_rate".to_owned(), self.false_alarm_rate.into());
        settings.insert("confirm_up_to".to_owned(), self.confirm_up_to.into());
        settings.insert("max_score_drop".to_owned(), self.max_score_drop.into());
        for (name, on) in [("allow_wins", self.allow_wins), ("require_source", self.require_source)]
        {
            settings.extend(on.then(|| (name.to_owned(), true.into())));
        }

        Settings(settings)
    }
}
