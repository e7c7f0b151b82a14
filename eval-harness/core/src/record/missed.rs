//! What is known of a call that had no recording, from the old recordings of its case.

use serde::{Deserialize, Serialize};

use crate::fingerprint::Fingerprint;

/// What making an attempt's calls would take, and what has changed in its request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Missed {
    pub edits: Vec<RequestEdit>,
    pub calls: f64,
    /// `None` if any of them has no price.
    pub cost_usd: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Doubt>,
}

/// One changed sentence or value of a request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RequestEdit {
    /// Such as "the system prompt".
    pub place: String,
    pub before: String,
    pub now: String,
    /// Of the place and the changed words alone, which is the same whatever row surrounds them.
    pub key: Fingerprint,
}

/// Why old recordings may be a poor guide to new calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    NeverRecorded,
    OtherModel,
    ManyCalls,
    SeveralVersions,
}
