//! What was accepted for one case.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::Attempts;
use crate::fingerprint::Fingerprint;
use crate::record::{AcceptedAttempt, Aspect, Ended, Figure};
use crate::stats::{Sample, Tally};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// The reference counts, which noise does not rewrite. `attempts` is the entry's depth.
    pub passes: u32,
    pub attempts: u32,
    /// How many attempts the case declared, if not as many as its depth.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(in crate::gate) declared: Option<NonZeroU32>,
    /// Its parts, and the values that say more than their verdicts. Most rows have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[allow(clippy::box_collection, reason = "a third of the size where there is none")]
    pub(in crate::gate) scores: Option<Box<BTreeMap<Aspect, Sample>>>,
    #[serde(default, skip_serializing_if = "Status::is_run")]
    pub status: Status,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub critical: bool,
    /// Whether it rests on recorded replies.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub calls: bool,
    /// Set until an entry of format version 1, which kept no values or parts, is accepted again.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(crate) verdicts_only: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grading: Option<Fingerprint>,
    pub code: Fingerprint,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(in crate::gate) judges: Option<Box<Judges>>,
    /// Kept in `outputs.jsonl`. Version 1 had their replies here.
    #[serde(default, skip_serializing, rename = "replies")]
    pub(in crate::gate) accepted: Attempts,
    /// The budgeted figures that every attempt reported, so that a budget cannot lose its data.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub figures: Box<[Figure]>,
    /// Every reason that was given for this case, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Run,
    Ignored,
    /// The case is gone, and the entry stays only to keep the reason.
    Removed,
}

/// The judges that every pass of a case went through.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(in crate::gate) enum Judges {
    /// Each with the digest of its rubric, model and settings.
    Named(BTreeMap<String, Fingerprint>),
    /// One digest of them all, as version 1 has it.
    Unnamed(Fingerprint),
}

impl Entry {
    pub fn tally(&self) -> Tally {
        Tally::new(self.passes, self.attempts)
    }

    pub fn declared(&self) -> u32 {
        self.declared.map_or(self.attempts, NonZeroU32::get)
    }

    /// What it keeps beside its verdicts.
    pub(crate) fn aspects(&self) -> impl Iterator<Item = &Aspect> {
        self.scores.iter().flat_map(|scores| scores.keys())
    }

    pub fn has(&self, aspect: &Aspect) -> bool {
        self.scores.as_ref().is_some_and(|scores| scores.contains_key(aspect))
    }

    pub fn sample(&self, aspect: &Aspect) -> Cow<'_, Sample> {
        match (self.scores.as_ref().and_then(|scores| scores.get(aspect)), aspect.stand_in()) {
            (Some(sample), _) => Cow::Borrowed(sample),
            (None, Some(stand_in)) => self.sample(&stand_in),
            (None, None) => Cow::Owned(self.tally().into()),
        }
    }

    /// The declared attempts of the run that was accepted, as far as they are known.
    pub fn accepted(&self) -> Cow<'_, [AcceptedAttempt]> {
        self.accepted.list(self.passes > 0)
    }

    /// The accepted attempt that `ended`, the attempt at `index`, is a replay of.
    pub(in crate::gate) fn replayed(&self, index: u32, ended: &Ended) -> Option<&AcceptedAttempt> {
        let Attempts::Listed(accepted) = &self.accepted else { return None };
        accepted.iter().find(|then| then.attempt == index && then.has_replies_of(ended))
    }

    /// Whether losing this entry loses something that the gate protects.
    pub(crate) fn protects_anything(&self) -> bool {
        self.passes > 0 || self.critical || self.aspects().any(|it| self.sample(it).mean() > 0.0)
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
