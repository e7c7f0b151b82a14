//! A policy as plain data.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::sort::distinct;

/// A policy as baselines and reports keep it. A setting's name tells which way is stricter:
/// `max_*` down, `allow_*` off, and any other up or on.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings(pub BTreeMap<String, Value>);

impl Settings {
    fn strictness(&self, name: &str) -> f64 {
        let value = self.0.get(name).map(|value| value.as_f64().unwrap_or(1.0));
        match value {
            _ if name.starts_with("allow_") => -value.unwrap_or(0.0),
            None => f64::NEG_INFINITY,
            Some(value) if name.starts_with("max_") => -value,
            Some(value) => value,
        }
    }

    fn looser_than<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a String> {
        let names = distinct(self.0.keys().chain(other.0.keys()));
        names.into_iter().filter(|name| self.strictness(name) < other.strictness(name))
    }

    /// Each setting that is looser than it was in `before`, as "name: then, now".
    pub(crate) fn loosened_since(&self, before: &Self) -> Vec<String> {
        self.looser_than(before).map(|name| self.change_since(before, name)).collect()
    }

    pub(crate) fn tightened_since(&self, before: &Self) -> Vec<String> {
        before.looser_than(self).map(|name| self.change_since(before, name)).collect()
    }

    fn change_since(&self, before: &Self, name: &str) -> String {
        let shown = |settings: &Self| {
            settings.0.get(name).map_or_else(|| "not set".to_owned(), Value::to_string)
        };
        format!("{name} was {}, and is {}", shown(before), shown(self))
    }

    /// The stricter of the two in each setting.
    pub(crate) fn strictest(&self, other: &Self) -> Self {
        let mut strictest = self.clone();
        for name in self.looser_than(other) {
            match other.0.get(name) {
                Some(value) => strictest.0.insert(name.clone(), value.clone()),
                None => strictest.0.remove(name),
            };
        }
        strictest
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn settings(value: Value) -> Settings {
        serde_json::from_value(value).unwrap()
    }

    #[test]
    fn each_kind_of_setting_loosens_one_way_only() {
        for (strict, loose) in [
            (json!({"min_pass_rate": 0.9}), json!({"min_pass_rate": 0.8})),
            (json!({"min_metric(x)": -5}), json!({})),
            (json!({"max_mean_cost_usd": 1}), json!({"max_mean_cost_usd": 2})),
            (json!({"max_mean_cost_usd": 1}), json!({})),
            (json!({}), json!({"allow_wins": true})),
            (json!({"require_source": true}), json!({})),
            (json!({"false_alarm_rate": 0.05}), json!({"false_alarm_rate": 0.001})),
        ] {
            let (strict, loose) = (settings(strict), settings(loose));
            assert_eq!(loose.loosened_since(&strict).len(), 1, "{loose:?}");
            assert!(strict.loosened_since(&loose).is_empty(), "{strict:?}");
            assert!(strict.loosened_since(&strict).is_empty());
            assert_eq!(loose.strictest(&strict), strict);
            assert_eq!(strict.strictest(&loose), strict);
        }
    }
}
