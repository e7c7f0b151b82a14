//! What is compared of an attempt: its verdict, its graded value, and those of its named parts.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::score::gated::Gated;

/// One figure of an attempt, from 0 to 1. A verdict is 1 for a pass.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Aspect {
    Verdict,
    Value,
    Part(Arc<str>),
    PartValue(Arc<str>),
}

/// The parts of one attempt, and the values that say more than their verdicts.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Scores(pub BTreeMap<Aspect, f64>);

impl Aspect {
    /// What stands in where this one is absent: a failure with no value is worth 0, and an attempt
    /// that failed before it came to a part has not passed that part.
    pub fn stand_in(&self) -> Option<Self> {
        match self {
            Self::Verdict => None,
            Self::Value | Self::Part(_) => Some(Self::Verdict),
            Self::PartValue(name) => Some(Self::Part(Arc::clone(name))),
        }
    }

    pub(crate) fn is_graded(&self) -> bool {
        matches!(self, Self::Value | Self::PartValue(_))
    }

    pub fn part(&self) -> Option<&Arc<str>> {
        match self {
            Self::Part(name) | Self::PartValue(name) => Some(name),
            Self::Verdict | Self::Value => None,
        }
    }
}

impl Scores {
    pub(crate) const NONE: &Self = &Self(BTreeMap::new());

    pub fn new(passed: bool, gated: Gated) -> Self {
        let mut scores = Self::default();
        scores.add_value(Aspect::Value, gated.value, passed);
        for (name, part) in gated.parts {
            let (name, passed) = (Arc::<str>::from(name), part.outcome.is_pass());
            scores.0.insert(Aspect::Part(Arc::clone(&name)), f64::from(passed));
            scores.add_value(Aspect::PartValue(name), part.value, passed);
        }
        scores
    }

    /// Four decimals keep committed files short, and alike on machines that round differently.
    fn add_value(&mut self, aspect: Aspect, value: Option<f64>, passed: bool) {
        if let Some(value) = value.map(|value| (value * 1e4).round() / 1e4)
            && value != f64::from(passed)
        {
            self.0.insert(aspect, value);
        }
    }

    /// The figure of an attempt that has these scores and this verdict.
    pub fn get(&self, aspect: &Aspect, passed: bool) -> f64 {
        match (self.0.get(aspect), aspect.stand_in()) {
            (Some(&score), _) => score,
            (None, Some(stand_in)) => self.get(&stand_in, passed),
            (None, None) => f64::from(passed),
        }
    }

    pub fn has(&self, aspect: &Aspect) -> bool {
        self.0.contains_key(aspect)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Display for Aspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Verdict => f.write_str("verdict"),
            Self::Value => f.write_str("value"),
            Self::Part(name) => write!(f, "part {name}"),
            Self::PartValue(name) => write!(f, "value of {name}"),
        }
    }
}

impl From<Aspect> for String {
    fn from(aspect: Aspect) -> Self {
        aspect.to_string()
    }
}

impl TryFrom<String> for Aspect {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text == "value" {
            Ok(Self::Value)
        } else if let Some(name) = text.strip_prefix("part ") {
            Ok(Self::Part(name.into()))
        } else if let Some(name) = text.strip_prefix("value of ") {
            Ok(Self::PartValue(name.into()))
        } else {
            Err(format!("{text:?} is not `value`, `part NAME` or `value of NAME`"))
        }
    }
}
