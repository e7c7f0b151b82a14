//! What a trace keeps of each call, and of each judge.

use serde::{Deserialize, Serialize};

use super::usage::Usage;
use crate::fingerprint::Fingerprint;

/// Whose work a call is. Only the system's counts as latency and against a cost budget.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    #[default]
    System,
    Scorer,
    /// Part of the test, such as a model that plays the user.
    Aside,
}

impl Stage {
    /// As reports show it. It is in the key of every recording too.
    pub fn name(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::Scorer => "scorer",
            Self::Aside => "aside",
        }
    }
}

/// What a [`Call`] stands for.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallOrigin {
    /// A request through the endpoint, or a recorded closure.
    #[default]
    Model,
    /// A value such as the time, recorded once.
    Pinned,
    /// All the calls that built a fixture. Only the attempt that had it built lists their keys.
    Fixture { name: String, keys: Vec<Fingerprint> },
}

impl CallOrigin {
    pub fn is_model(&self) -> bool {
        matches!(self, Self::Model)
    }

    pub fn is_fixture(&self) -> bool {
        matches!(self, Self::Fixture { .. })
    }
}

/// A model call, or any other recorded call, as run records and reports keep it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// Names the recording among those of its case.
    pub key: Fingerprint,
    /// Of the reply, so that a new reply to the same request is told apart.
    pub reply: Fingerprint,
    pub stage: Stage,
    #[serde(default, skip_serializing_if = "CallOrigin::is_model")]
    pub origin: CallOrigin,
    pub replayed: bool,
    /// Whether the model stopped at its token limit, or at the end of its context.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut_off: bool,
    pub latency_ms: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    /// Shortened and free of credentials, for people to read.
    pub request_text: String,
    pub reply_text: String,
}

/// A verdict of a judge, with all that it was shown, so that a person can correct it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    pub judge: String,
    /// The task and the output, as the JSON object that the judge was given.
    pub material: String,
    /// `pass`, `fail` or a level.
    pub verdict: String,
}

/// A judge that was asked for a verdict.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct JudgeUse {
    pub name: String,
    pub digest: Fingerprint,
    pub stage: Stage,
}
