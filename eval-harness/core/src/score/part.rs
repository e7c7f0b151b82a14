//! A named check within a score.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::Outcome;

/// A named check within a combined score.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub name: String,
    pub outcome: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// Whether `value` can say more than the outcome does.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub graded: bool,
    /// Set under `any` or `not`, where a failure of this part need not be a loss.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub optional: bool,
}
