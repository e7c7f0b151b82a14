//! One attempt as it was accepted: what it rested on, and how it was scored.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::{Aspect, Ended, Scores};
use crate::fingerprint::Fingerprint;
use crate::score::confusion::LabelPair;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AcceptedAttempt {
    pub attempt: u32,
    pub passed: bool,
    /// Of all its recorded calls.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replies: Option<Fingerprint>,
    /// These two are the scorer's evidence: the output, and whatever else it read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Scores::is_empty")]
    pub scores: Scores,
    /// Earlier values on the same replies, which outlast small changes so that those add up.
    #[serde(default, skip_serializing_if = "Scores::is_empty")]
    pub(crate) held_to: Scores,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<LabelPair>,
    /// The scorer was seen to differ on one piece of evidence, so that is no sign of an edit.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(crate) unsteady: bool,
    /// Only a partial run has accepted these replies, and the suite's test has yet to see them.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub partial: bool,
}

impl AcceptedAttempt {
    pub fn new(attempt: u32, ended: &Ended) -> Self {
        Self {
            attempt,
            passed: ended.outcome.is_pass(),
            replies: ended.replies(),
            output: ended.output(),
            read: ended.read(),
            scores: ended.scores().clone(),
            labels: ended.labels().to_vec(),
            ..Self::default()
        }
    }

    /// What the same replies must score from now on.
    pub fn mark(&self, aspect: &Aspect) -> f64 {
        let earlier = self.held_to.0.get(aspect).copied();
        earlier.unwrap_or_else(|| self.scores.get(aspect, self.passed))
    }

    pub(crate) fn has_replies_of(&self, ended: &Ended) -> bool {
        self.replies.is_some() && self.replies == ended.replies()
    }

    pub(crate) fn has_output_of(&self, ended: &Ended) -> bool {
        self.output.is_some() && self.output == ended.output()
    }

    pub(crate) fn has_evidence_of(&self, ended: &Ended) -> bool {
        self.has_output_of(ended) && self.read == ended.read()
    }

    pub(crate) fn is_scored_as(&self, ended: &Ended) -> bool {
        self.passed == ended.outcome.is_pass() && self.scores == *ended.scores()
    }
}
