//! What is asked of a model, and the request that asks it.

use serde_json::{Value, json};

pub struct Question<'a> {
    pub system: &'a str,
    pub user: &'a str,
    /// Of the reply.
    pub schema: Option<&'a Value>,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u32>,
    pub seed: Option<u64>,
    pub effort: Option<Effort>,
}

impl Question<'_> {
    pub(super) fn messages(&self) -> Value {
        json!([{"role": "system", "content": self.system}, {"role": "user", "content": self.user}])
    }
}

/// How hard a reasoning model is to think.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    Off,
    Minimal,
    Low,
    Medium,
    High,
    ExtraHigh,
    Max,
}

impl Effort {
    const ALL: [Self; 7] =
        [Self::Off, Self::Minimal, Self::Low, Self::Medium, Self::High, Self::ExtraHigh, Self::Max];

    pub fn parse(word: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|effort| effort.word() == word);
        known.or((word == "zero").then_some(Self::Off)).ok_or_else(|| {
            let words = Self::ALL.map(Self::word).join(", ");
            format!("the reasoning effort `{word}` is not one of {words}")
        })
    }

    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Off => "none",
            Self::Minimal => "minimal",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::ExtraHigh => "xhigh",
            Self::Max => "max",
        }
    }

    /// Tokens to think with, for a model that takes no effort. `least` is that of a low effort.
    pub(super) fn budget(self, least: u32) -> Option<u32> {
        match self {
            Self::Off => None,
            Self::Minimal | Self::Low => Some(least),
            Self::Medium => Some(8_000),
            Self::High | Self::ExtraHigh | Self::Max => Some(24_000),
        }
    }
}

/// A POST of JSON.
pub struct Request {
    /// Follows the service's base URL and a slash.
    pub path: String,
    pub body: Value,
}

impl Request {
    pub(super) fn new(path: impl Into<String>, body: Value) -> Self {
        Self { path: path.into(), body }
    }

    /// Sets the field at a path such as `options.seed`, if there is a value for it.
    pub(super) fn set(&mut self, path: &str, value: Option<impl Into<Value>>) {
        if let Some(value) = value {
            *path.split('.').fold(&mut self.body, |object, name| &mut object[name]) = value.into();
        }
    }
}
