//! The part of each attempt that the gate keeps in memory. Outputs and logs stay on disk.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::Missed;
use super::{Aspect, AttemptLine, Cause, Scores, Stage, output_digest};
use crate::fingerprint::Fingerprint;
use crate::score::Outcome;
use crate::score::confusion::LabelPair;
use crate::sort::sort;

use super::{Call, JudgeUse, Usage};
use crate::stats::Tally;

/// Where a line is in its run record. Packed, which saves each attempt 8 bytes.
#[derive(Debug, Clone, Copy)]
#[repr(Rust, packed(4))]
pub struct Span {
    pub(super) start: u64,
    pub(super) length: u32,
}

/// Something that attempts may report, and a budget may rest on.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    Usage,
    Metric(String),
}

/// An attempt that has a result.
#[derive(Debug, Clone)]
pub struct Ended {
    pub outcome: Outcome,
    pub cause: Option<Cause>,
    pub is_top_up: bool,
    /// Of its output; 0 if it has none.
    output: Fingerprint,
    pub score: Option<f64>,
    pub latency_us: u64,
    pub span: Span,
    /// Boxed, since the attempts of most large sets have none.
    pub extras: Option<Box<Extras>>,
}

#[derive(Debug, Clone, Default)]
pub struct Extras {
    pub usage: Option<Usage>,
    pub scorer_usage: Option<Usage>,
    pub aside_usage: Option<Usage>,
    pub metrics: BTreeMap<String, f64>,
    /// Of all the requests and replies that the attempt rests on, in any order.
    pub replies: Option<Fingerprint>,
    /// Of all that the scorer read beside the output: its own replies, and the trajectory.
    read: Option<Fingerprint>,
    scores: Scores,
    labels: Vec<LabelPair>,
    /// Whether a reply to the system was cut off at its token limit.
    pub cut_off: bool,
    pub(crate) live_calls: usize,
    pub(crate) replayed_calls: usize,
    pub missed: Option<Box<Missed>>,
    pub unused_recordings: usize,
    pub(crate) fixtures: Vec<FixtureUse>,
    pub judges: Vec<JudgeUse>,
}

/// The calls that built a fixture, which every attempt that used it repeats.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FixtureUse {
    pub key: Fingerprint,
    pub replayed: bool,
    pub usage: Option<Usage>,
}

impl Ended {
    pub fn new(line: AttemptLine, span: Span) -> Self {
        let output = line.output.as_ref().map(|json| output_digest::digest(json.get()));
        let AttemptLine {
            top_up: is_top_up,
            gated,
            labels,
            trajectory_read,
            workspace,
            outcome,
            cause,
            score,
            latency_us,
            usage,
            scorer_usage,
            aside_usage,
            metrics,
            calls,
            judges,
            missed,
            unused_recordings,
            ..
        } = line;
        let scores = Scores::new(outcome.is_pass(), gated);
        let workspace_read = workspace.and_then(|used| used.read);
        let is_plain = usage.is_none()
            && scores.is_empty()
            && labels.is_empty()
            && trajectory_read.is_none()
            && workspace_read.is_none()
            && scorer_usage.is_none()
            && aside_usage.is_none()
            && metrics.is_empty()
            && calls.is_empty()
            && missed.is_none()
            && judges.is_empty();
        let extras = (!is_plain).then(|| {
            let of_scorer = digest_of(calls.iter().filter(|call| call.stage == Stage::Scorer));
            let of_models = |replayed| {
                calls
                    .iter()
                    .filter(|call| call.origin.is_model() && call.replayed == replayed)
                    .count()
            };
            let fixtures = calls.iter().filter(|call| call.origin.is_fixture());
            Box::new(Extras {
                usage,
                scorer_usage,
                aside_usage,
                metrics,
                replies: digest_of(calls.iter()),
                read: of_scorer
                    .into_iter()
                    .chain(trajectory_read)
                    .chain(workspace_read)
                    .reduce(Fingerprint::then_fingerprint),
                scores,
                labels,
                cut_off: calls.iter().any(|call| call.cut_off && call.stage == Stage::System),
                live_calls: of_models(false),
                replayed_calls: of_models(true),
                missed,
                unused_recordings,
                fixtures: fixtures
                    .map(|&Call { key, replayed, usage, .. }| FixtureUse { key, replayed, usage })
                    .collect(),
                judges,
            })
        });
        let output = output.unwrap_or_default();
        Self { outcome, cause, is_top_up, output, score, latency_us, span, extras }
    }

    #[cfg(test)]
    pub(crate) fn unrecorded(outcome: Outcome) -> Self {
        Self {
            outcome,
            cause: None,
            is_top_up: false,
            output: Fingerprint::default(),
            score: None,
            latency_us: 0,
            span: Span { start: 0, length: 0 },
            extras: None,
        }
    }

    /// An attempt with this score, and these stand-ins for its output and its replies.
    #[cfg(test)]
    pub(crate) fn made_up(score: &crate::Score, output: u64, replies: Option<u64>) -> Self {
        let scores = Scores::new(score.is_pass(), score.gated_parts());
        let extras = Extras { scores, replies: replies.map(Fingerprint), ..Extras::default() };
        Self {
            score: score.value(),
            output: Fingerprint(output),
            extras: Some(Box::new(extras)),
            ..Self::unrecorded(score.outcome())
        }
    }

    pub fn reports(&self, figure: &Figure) -> bool {
        self.extras.as_ref().is_some_and(|extras| match figure {
            Figure::Usage => extras.usage.is_some(),
            Figure::Metric(name) => extras.metrics.contains_key(name),
        })
    }

    pub fn replies(&self) -> Option<Fingerprint> {
        self.extras.as_ref()?.replies
    }

    /// Whether it made calls whose recordings are kept, as those of a top-up are not.
    pub fn has_recordings(&self) -> bool {
        self.replies().is_some() && !self.is_top_up
    }

    pub fn output(&self) -> Option<Fingerprint> {
        (self.output.0 != 0).then_some(self.output)
    }

    pub fn read(&self) -> Option<Fingerprint> {
        self.extras.as_ref()?.read
    }

    pub fn scores(&self) -> &Scores {
        self.extras.as_ref().map_or(Scores::NONE, |extras| &extras.scores)
    }

    pub(crate) fn figure(&self, aspect: &Aspect) -> f64 {
        self.scores().get(aspect, self.outcome.is_pass())
    }

    pub fn labels(&self) -> &[LabelPair] {
        self.extras.as_ref().map_or(&[], |extras| &extras.labels)
    }

    pub fn judges(&self) -> &[JudgeUse] {
        self.extras.as_ref().map_or(&[], |extras| &extras.judges)
    }

    /// Whether it ended in an error, a panic or a timeout, and so gave no answer to be wrong.
    pub(crate) fn broke_down(&self) -> bool {
        self.outcome == Outcome::Timeout || matches!(self.cause, Some(Cause::Error))
    }
}

/// Of the requests and replies of `calls`, in any order.
fn digest_of<'a>(calls: impl Iterator<Item = &'a Call>) -> Option<Fingerprint> {
    let mut digests: Vec<_> = calls.map(|call| call.key.then_fingerprint(call.reply)).collect();
    sort(&mut digests);
    digests.into_iter().reduce(Fingerprint::then_fingerprint)
}

/// The attempts of one case, by index: the declared ones, then any confirmations.
#[derive(Debug, Clone, Default)]
pub struct Results(Vec<Option<Ended>>);

impl Results {
    pub(crate) const NONE: &Self = &Self(Vec::new());

    pub fn get(&self, index: u32) -> Option<&Ended> {
        self.0.as_slice().get(index as usize)?.as_ref()
    }

    pub fn outcome(&self, index: u32) -> Outcome {
        match self.get(index) {
            Some(ended) => ended.outcome,
            None => Outcome::Missing,
        }
    }

    pub fn set(&mut self, index: u32, ended: Ended) {
        let index = index as usize;
        if self.0.is_empty() {
            // Most cases have one attempt, where the usual spare room would be three.
            self.0.reserve_exact(index + 1);
        }
        while self.0.len() <= index {
            self.0.push(None);
        }
        self.0[index] = Some(ended);
    }

    /// Every attempt that has a result, with its index.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Ended)> {
        (0..).zip(&self.0).filter_map(|(index, ended)| Some((index, ended.as_ref()?)))
    }

    /// The attempts up to the first that has no verdict.
    pub fn resolved(&self) -> impl Iterator<Item = &Ended> {
        self.0.iter().map_while(|ended| ended.as_ref().filter(|it| !it.outcome.is_unresolved()))
    }

    /// The judges that any attempt used, with repeats.
    pub fn judges(&self) -> Vec<&JudgeUse> {
        let mut judges = Vec::new();
        for ended in &self.0 {
            if let Some(Ended { extras: Some(extras), .. }) = ended {
                judges.extend(&extras.judges);
            }
        }
        judges
    }

    /// Changes with the rubric, model or settings of any of those judges.
    pub(crate) fn judges_digest(&self) -> Option<Fingerprint> {
        let mut digests: Vec<_> = self.judges().iter().map(|judge| judge.digest).collect();
        sort(&mut digests);
        digests.dedup();
        digests.into_iter().reduce(Fingerprint::then_fingerprint)
    }

    /// The outcomes of the first `declared` attempts.
    pub fn counts(&self, declared: u32) -> Counts {
        let mut counts = Counts { declared, ..Counts::default() };
        for index in 0..declared {
            *match self.outcome(index) {
                Outcome::Pass => &mut counts.pass,
                Outcome::Fail => &mut counts.fail,
                Outcome::NotEarned => &mut counts.not_earned,
                Outcome::Timeout => &mut counts.timeout,
                Outcome::Unknown => &mut counts.unknown,
                Outcome::Missing => &mut counts.missing,
            } += 1;
        }
        counts
    }
}

/// Declared attempts, each under one of the six outcomes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub declared: u32,
    pub pass: u32,
    pub fail: u32,
    pub(crate) not_earned: u32,
    pub timeout: u32,
    pub unknown: u32,
    pub missing: u32,
}

impl Counts {
    pub fn unresolved(&self) -> u32 {
        self.unknown + self.missing
    }

    pub(crate) fn unsuccessful(&self) -> u32 {
        self.fail + self.not_earned + self.timeout
    }

    /// The tally if every unresolved attempt failed.
    pub(crate) fn worst(&self) -> Tally {
        Tally::new(self.pass, self.declared)
    }

    /// The tally if every unresolved attempt passed.
    pub fn best(&self) -> Tally {
        Tally::new(self.pass + self.unresolved(), self.declared)
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.declared += other.declared;
        self.pass += other.pass;
        self.fail += other.fail;
        self.not_earned += other.not_earned;
        self.timeout += other.timeout;
        self.unknown += other.unknown;
        self.missing += other.missing;
    }
}
