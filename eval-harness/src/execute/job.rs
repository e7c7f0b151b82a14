//! One attempt: running it, or rescoring it, and writing down how it went.

use std::sync::Arc;

use serde_json::value::to_raw_value;

use super::Executor;
use crate::attempt::{Attempt, catch_panic};
use crate::error::Result;
use crate::outcome::Outcome;
use crate::plan::Case;
use crate::record::{AttemptLine, Ended};
use crate::score::Score;
use crate::text;
use crate::trace::{Identity, Stage, Traced};

/// Longer reasons are shortened: a failed `assert_eq!` can hold two whole outputs.
const REASON_LIMIT: usize = 8192;

#[derive(Debug, Clone)]
pub(super) struct Job {
    /// Where the board keeps its case.
    pub(super) slot: usize,
    pub(super) case: usize,
    pub(super) index: u32,
    /// The earlier result, when rescoring.
    pub(super) stored: Option<Box<Ended>>,
}

/// A job under way.
pub(super) struct Started {
    pub(super) job: Job,
    pub(super) attempt: Attempt,
    stored: Option<Box<AttemptLine>>,
}

impl Executor {
    /// `again` is the attempt to use, if the job is being asked again.
    pub(super) fn start(&self, job: Job, again: Option<Attempt>) -> Result<Started> {
        let case = &self.plan.cases[job.case];
        let stored = match (&self.rescore, &job.stored) {
            (Some(lines), Some(ended)) => Some(Box::new(lines.get(ended)?)),
            _ => None,
        };
        let identity = Identity {
            case: Arc::clone(&case.name),
            moved_from: self.guide.moved_from(job.case),
            index: job.index,
        };
        let attempt = again.unwrap_or_else(|| {
            Attempt::new(identity, case.origin.timeout, Arc::clone(&self.context))
        });
        Ok(Started { job, attempt, stored })
    }

    /// Runs users' code.
    pub(super) fn perform(&self, started: &Started) -> Score {
        let case = &self.plan.cases[started.job.case];
        let run = || match &started.stored {
            None => case.run(&started.attempt),
            Some(stored) => rescore(case, stored, &started.attempt),
        };
        catch_panic(run).unwrap_or_else(Score::fail)
    }

    /// Appends the attempt to the run record. `score` counts only if nothing overruled it.
    pub(super) fn record(
        &self,
        started: &Started,
        mut traced: Traced,
        score: Score,
    ) -> Result<Ended> {
        let (case, index) = (&self.plan.cases[started.job.case], started.job.index);
        let mut score = traced.overruled.take().unwrap_or(score);
        let mut unscorable = !traced.scorable;
        if case.origin.registration.options.uses_model
            && !score.outcome.is_unresolved()
            && score.outcome != Outcome::Timeout
            && !traced
                .calls
                .iter()
                .any(|call| call.stage == Stage::System && call.origin.is_model())
            && started.stored.is_none()
        {
            score = Score::unknown(
                "it is marked `uses_model`, and made no call through `attempt.endpoint` or `attempt.recorded`",
            );
            unscorable = true;
        }
        let is_function = case.set().is_none();
        let said = || score.output.as_ref().and_then(|output| to_raw_value(output).ok());
        let line = AttemptLine {
            case: String::from(&*case.name),
            attempt: index,
            confirmation: index >= case.attempts(),
            outcome: score.outcome,
            score: score.value,
            latency_us: traced.latency.as_micros() as u64,
            input: case.input,
            grading: case.grading,
            output: traced.output.or_else(said),
            unscorable,
            reason: text::shorten(&score.reason, REASON_LIMIT).into_owned(),
            cause: traced.cause,
            parts: score.parts,
            expected: score.expected.filter(|_| is_function),
            log: traced.log,
            metrics: traced.metrics,
            usage: traced.usage,
            scorer_usage: traced.scorer_usage,
            calls: traced.calls,
            judges: traced.judges,
        };
        self.writer.attempt(match &started.stored {
            None => line,
            Some(stored) => rescored(stored, line),
        })
    }
}

fn rescore(case: &Case, stored: &AttemptLine, attempt: &Attempt) -> Score {
    let (Some(set), Some(output), false) = (case.set(), &stored.output, stored.unscorable) else {
        return Score::unknown("there is no output to score");
    };
    attempt.trace().begin_scoring(output.clone());
    set.score(case.row, output.get(), attempt).unwrap_or_else(|error| {
        Score::unknown(format_args!("the stored output is not of the system's type: {error}"))
    })
}

/// What the system did then, with what the scorer says now.
fn rescored(then: &AttemptLine, now: AttemptLine) -> AttemptLine {
    if then.unscorable {
        return AttemptLine { grading: now.grading, ..then.clone() };
    }
    let mut metrics = then.metrics.clone();
    metrics.extend(now.metrics);
    let system_calls = then.calls.iter().filter(|call| call.stage == Stage::System).cloned();
    let system_judges = then.judges.iter().filter(|judge| judge.stage == Stage::System).cloned();
    AttemptLine {
        judges: system_judges.chain(now.judges).collect(),
        latency_us: then.latency_us,
        usage: then.usage,
        log: then.log.clone() + &now.log,
        calls: system_calls.chain(now.calls).collect(),
        metrics,
        ..now
    }
}
