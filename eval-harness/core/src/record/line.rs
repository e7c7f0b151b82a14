//! The three kinds of line in a run record: a header, then attempts and events.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Checkout;
use super::Missed;
use crate::fingerprint::Fingerprint;

use super::{Selection, Settings, Variant};
use crate::score::Outcome;

use super::{Call, JudgeUse, Usage};
use crate::score::Part;
use crate::score::confusion::LabelPair;
use crate::score::gated::Gated;
use crate::score::trajectory::{Conversation, Trajectory};

pub const FILE_NAME: &str = "run.jsonl";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Header {
    pub version: u32,
    /// The package and the test target.
    pub suite: String,
    pub variant: Variant,
    pub binary: Fingerprint,
    /// The version of the case set.
    pub cases: Fingerprint,
    /// How many cases a whole run runs: those that are not ignored.
    pub cases_to_run: usize,
    pub policy: Settings,
    pub timeout_ms: f64,
    pub labels: BTreeMap<String, String>,
    pub selection: Selection,
    pub replies: Replies,
    /// Set if `--rescore --fresh` made this run from one that was not fresh.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub only_scorers_are_fresh: bool,
    /// `NEXTEST_RUN_ID`, if nextest's processes write this record together.
    pub nextest: Option<String>,
}

impl Header {
    pub const VERSION: u32 = 1;

    pub fn is_fresh(&self) -> bool {
        self.replies == Replies::Fresh
    }
}

/// Where the replies to recorded calls come from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Replies {
    #[default]
    Replay,
    Live,
    Fresh,
}

/// One attempt, written as it ends.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AttemptLine {
    pub case: String,
    pub attempt: u32,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub confirmation: bool,
    /// Set, along with `confirmation`, if it was made only to deepen a baseline entry.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub top_up: bool,
    pub outcome: Outcome,
    pub score: Option<f64>,
    #[serde(default, skip_serializing_if = "Gated::is_empty")]
    pub gated: Gated,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<LabelPair>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<super::cause::Cause>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
    pub latency_us: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grading: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "even_null")]
    pub output: Option<Box<RawValue>>,
    /// How to put back the secrets that were taken out of `output`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub redactions: Vec<super::redaction::Redaction>,
    /// Set if `output` is not one that the system handed to its scorer, and so cannot be rescored.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub unscorable: bool,
    /// What a function's scorer expected. A row says that itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub log: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub metrics: BTreeMap<String, f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scorer_usage: Option<Usage>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aside_usage: Option<Usage>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Call>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missed: Option<Box<Missed>>,
    /// How many of this attempt's recordings it did not ask for.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unused_recordings: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub judges: Vec<JudgeUse>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workspace: Option<Box<super::workspace::WorkspaceUse>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub judgements: Vec<super::Judgement>,
    /// What the system did, if it made any call or added any step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trajectory: Option<Box<Trajectory>>,
    /// The digest of the trajectory, if the scorer read it. It is then part of the evidence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trajectory_read: Option<Fingerprint>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// A system may return `None`, which is an output and not the lack of one.
pub fn even_null<'de, D: serde::Deserializer<'de>>(
    json: D,
) -> Result<Option<Box<RawValue>>, D::Error> {
    Box::deserialize(json).map(Some)
}

impl AttemptLine {
    /// About how many bytes were read for it.
    pub fn weight(&self) -> usize {
        let calls = self.calls.iter().map(|call| call.request_text.len() + call.reply_text.len());
        let output = self.output.as_ref().map_or(0, |output| output.get().len());
        let steps = self.trajectory.as_ref().map_or(0, |trajectory| trajectory.weight());
        output + steps + self.reason.len() + self.log.len() + calls.sum::<usize>()
    }

    /// The output for people to read: text as it is, a conversation turn by turn, and any other value as JSON.
    pub(crate) fn output_text(&self) -> Option<Cow<'_, str>> {
        let json = self.output.as_ref()?.get();
        if let Some(conversation) = Conversation::in_output(json) {
            return Some(conversation.to_string().into());
        }
        Some(serde_json::from_str::<String>(json).map_or(Cow::Borrowed(json), Cow::Owned))
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Checkout(Checkout),
    /// The run goes on, with replies from here.
    Resumed(Replies),
    End(Ending),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Finished,
    /// By a signal, or by a crash that left no ending.
    Interrupted,
    /// By the harness, for this reason.
    Stopped(String),
}
