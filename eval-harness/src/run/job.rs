//! One attempt of a run: making it, or scoring it again, and writing down how it went.

use std::sync::Arc;

use serde_json::value::to_raw_value;

use super::{Context, Job, Order, Plan, Stop, Task, Worker};
use crate::calls::trace::{Identity, Traced};
use crate::error::Result;
use crate::record::{AttemptLine, Case, Cause, Ended, Lines, Stage, WorkspaceUse, Writer};
use crate::score::{Outcome, Score};
use crate::text;

/// Longer reasons are shortened: a failed `assert_eq!` can hold two whole outputs.
const REASON_LIMIT: usize = 8192;

/// What the attempts of one run are made with.
pub(crate) struct Recorder {
    pub(crate) plan: Arc<Plan>,
    pub(crate) context: Arc<Context>,
    pub(crate) writer: Writer,
    /// If set, stored outputs are scored again from here, and no system runs.
    pub(crate) rescore: Option<Lines>,
}

pub(super) struct AttemptJob {
    pub(super) recorder: Arc<Recorder>,
    /// Which of the runs that share the executor it belongs to.
    pub(super) run: usize,
    pub(super) position: usize,
    pub(super) index: u32,
    pub(super) is_top_up: bool,
    pub(super) moved_from: Option<Arc<str>>,
    /// The earlier result, when rescoring.
    pub(super) stored: Option<Box<Ended>>,
}

impl Job for AttemptJob {
    type Output = Ended;

    fn is_async(&self) -> bool {
        self.case().origin.is_async
    }

    fn is_serial(&self) -> bool {
        self.case().origin.options.serial
    }

    fn run(&self, worker: &Worker) -> std::result::Result<Ended, Stop> {
        let (Recorder { plan, context, writer, .. }, case) = (&*self.recorder, self.case());
        let stored = self.stored_line()?;
        let identity = Identity {
            case: Arc::clone(&case.name),
            moved_from: self.moved_from.clone(),
            index: self.index,
        };
        let task = stored.clone().map_or(Task::Run, |stored| Task::Rescore(Box::new(stored)));
        let order = Order { plan, case, context, identity, task, run_folder: writer.folder() };
        let (traced, score) = super::carry_out(&order, worker)?;
        Ok(self.record(stored.as_ref(), traced, score)?)
    }

    fn timed_out(&self, traced: Traced) -> Result<Ended> {
        self.record(self.stored_line()?.as_ref(), traced, Score::unknown("it was cut short"))
    }
}

impl AttemptJob {
    fn case(&self) -> &Case {
        &self.recorder.plan.cases[self.position]
    }

    fn stored_line(&self) -> Result<Option<AttemptLine>> {
        let stored = self.recorder.rescore.as_ref().zip(self.stored.as_ref());
        stored.map(|(lines, ended)| lines.get(ended)).transpose()
    }

    /// Appends the attempt to the run record. `score` counts only if nothing overruled it.
    fn record(
        &self,
        stored: Option<&AttemptLine>,
        mut traced: Traced,
        score: Score,
    ) -> Result<Ended> {
        let (case, index) = (self.case(), self.index);
        let mut score = traced.overruled.take().unwrap_or(score);
        let mut unscorable = !traced.scorable;
        let mut calls = traced.calls.iter().chain(stored.into_iter().flat_map(|it| &it.calls));
        if case.origin.options.uses_model
            && !score.outcome.is_unresolved()
            && score.outcome != Outcome::Timeout
            && !calls.any(|call| call.stage == Stage::System && call.origin.is_model())
        {
            let no_call = "it is marked `uses_model`, and made no call through `attempt.endpoint` or `attempt.recorded`";
            // A panic or an error comes first, since it is why no call was made.
            score = Score::unknown(format!("{}\n{no_call}", score.reason).trim_start());
            unscorable = true;
        }
        let is_error = score.is_error && score.outcome == Outcome::Fail;
        let is_function = self.recorder.plan.set(case).is_none();
        let said = || score.output.as_ref().and_then(|output| to_raw_value(output).ok());
        let line = AttemptLine {
            case: String::from(&*case.name),
            attempt: index,
            confirmation: index >= case.attempts(),
            top_up: self.is_top_up,
            outcome: score.outcome,
            score: score.value,
            gated: score.gated_parts(),
            labels: score.label_pairs().to_vec(),
            latency_us: traced.latency.as_micros() as u64,
            input: case.input,
            grading: case.grading,
            output: traced.output.or_else(said),
            redactions: traced.redactions,
            unscorable,
            reason: text::shorten(&score.reason, REASON_LIMIT).into_owned(),
            cause: traced.cause.or(is_error.then_some(Cause::Error)),
            parts: score.parts,
            expected: score.expected.filter(|_| is_function),
            log: traced.log,
            metrics: traced.metrics,
            usage: traced.usage,
            scorer_usage: traced.scorer_usage,
            aside_usage: traced.aside_usage,
            calls: traced.calls,
            missed: traced.missed,
            unused_recordings: traced.unused_recordings,
            judges: traced.judges,
            workspace: traced.workspace,
            judgements: traced.judgements,
            trajectory: traced.trajectory,
            trajectory_read: traced.trajectory_read,
        };
        self.recorder.writer.attempt(match stored {
            None => line,
            Some(stored) => rescored(stored, line),
        })
    }
}

/// What the system did then, with what the scorer says now.
fn rescored(then: &AttemptLine, now: AttemptLine) -> AttemptLine {
    if then.unscorable {
        return AttemptLine { grading: now.grading, ..then.clone() };
    }
    let mut metrics = then.metrics.clone();
    metrics.extend(now.metrics);
    let system_calls = then.calls.iter().filter(|call| call.stage != Stage::Scorer).cloned();
    let system_judges = then.judges.iter().filter(|judge| judge.stage != Stage::Scorer).cloned();
    AttemptLine {
        judges: system_judges.chain(now.judges).collect(),
        latency_us: then.latency_us,
        redactions: then.redactions.iter().cloned().chain(now.redactions).collect(),
        usage: then.usage,
        aside_usage: then.aside_usage,
        log: then.log.clone() + &now.log,
        calls: system_calls.chain(now.calls).collect(),
        workspace: now.workspace.or_else(|| then.workspace.as_deref().map(WorkspaceUse::unread)),
        metrics,
        ..now
    }
}
