//! What a baseline holds: the policy, and an entry for each case.

use std::fmt::{self, Display};
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::fingerprint::Fingerprint;
use crate::record::{Figure, Settings};
use crate::stats::Tally;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Baseline {
    pub(crate) policy: AcceptedPolicy,
    /// In name order.
    pub(crate) entries: Vec<(Arc<str>, Entry)>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AcceptedPolicy {
    pub(crate) settings: Settings,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) reasons: Vec<String>,
}

/// What was accepted for one case.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    /// The reference counts, which noise does not rewrite.
    pub(crate) passes: u32,
    pub(crate) attempts: u32,
    #[serde(default, skip_serializing_if = "Status::is_run")]
    pub(crate) status: Status,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) critical: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) input: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) grading: Option<Fingerprint>,
    pub(crate) code: Fingerprint,
    /// Of the judges that scored it, if any did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) judges: Option<Fingerprint>,
    /// For each attempt, the recorded replies that it rested on, if any.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub(crate) replies: Box<[Option<AcceptedReplies>]>,
    /// The budgeted figures that every attempt reported, so that a budget cannot lose its data.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub(crate) figures: Box<[Figure]>,
    /// Every reason that was given for this case, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) reasons: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    #[default]
    Run,
    Ignored,
    /// The case is gone, and the entry stays only to keep the reason.
    Removed,
}

/// The replies of one attempt, and whether it passed on them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct AcceptedReplies {
    pub(crate) replies: Fingerprint,
    pub(crate) passed: bool,
}

impl Baseline {
    pub(crate) fn entry(&self, name: &str) -> Option<&Entry> {
        let found = self.entries.binary_search_by(|(entry, _)| (**entry).cmp(name));
        found.ok().map(|index| &self.entries[index].1)
    }
}

impl Entry {
    pub(crate) fn tally(&self) -> Tally {
        Tally::new(self.passes, self.attempts)
    }

    /// Whether losing this entry loses something that the gate protects.
    pub(crate) fn protects_anything(&self) -> bool {
        self.passes > 0 || self.critical
    }
}

impl Status {
    pub(super) fn is_run(&self) -> bool {
        matches!(self, Self::Run)
    }
}

/// Adds to `reasons` those of `more` that it lacks.
pub(crate) fn add_reasons<'a>(
    reasons: &mut Vec<String>,
    more: impl IntoIterator<Item = &'a String>,
) {
    for reason in more {
        if !reasons.contains(reason) {
            reasons.push(reason.clone());
        }
    }
}

impl Display for AcceptedReplies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.replies, if self.passed { "pass" } else { "fail" })
    }
}

impl From<AcceptedReplies> for String {
    fn from(accepted: AcceptedReplies) -> Self {
        accepted.to_string()
    }
}

impl TryFrom<String> for AcceptedReplies {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.split_once(' ').map(|(digits, word)| (Fingerprint::from_str(digits), word)) {
            Some((Ok(replies), word @ ("pass" | "fail"))) => {
                Ok(Self { replies, passed: word == "pass" })
            }
            _ => Err(format!("{text:?} is not a fingerprint followed by pass or fail")),
        }
    }
}
