//! The handle that users' code is given.

use std::fmt::{self, Display};
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use crate::calls::trace::{AsScorer, Identity, Trace, Traced};
use crate::calls::{Caller, Context};
use crate::record::{Stage, Usage};
use crate::run::workspace::Workspace;
use crate::score::{Outcome, Score};

/// One try of one case. A case, system or scorer may take `&Attempt` as its last parameter.
///
/// A clone is a handle to the same attempt, which a spawned task or thread can own. Calls through
/// the system's handle are the system's, and those through the scorer's are the scorer's.
#[derive(Clone)]
pub struct Attempt(pub(crate) Caller, pub(crate) Arc<Workspace>);

/// A judge's handle. While it lives, a function's time is its scorer's.
pub(crate) struct Judging<'a> {
    attempt: Attempt,
    _time: AsScorer<'a>,
}

impl Deref for Judging<'_> {
    type Target = Attempt;

    fn deref(&self) -> &Attempt {
        &self.attempt
    }
}

impl Attempt {
    pub(crate) fn new(identity: Identity, timeout: Duration, context: Arc<Context>) -> Self {
        Self(Caller::new(identity, timeout, context), Arc::default())
    }

    pub(crate) fn trace(&self) -> &Trace {
        self.0.trace()
    }

    /// A handle to the same attempt, whose calls and usage are the scorer's.
    pub(crate) fn for_scorer(&self) -> Self {
        self.for_stage(Stage::Scorer)
    }

    pub(super) fn for_stage(&self, stage: Stage) -> Self {
        Self(self.0.for_stage(stage), Arc::clone(&self.1))
    }

    /// Whose work a judge that is asked through this handle does.
    pub(crate) fn judge_stage(&self) -> Stage {
        if self.trace().may_be_scoring() { Stage::Scorer } else { self.0.stage() }
    }

    pub(crate) fn for_judge(&self) -> Judging<'_> {
        let attempt = self.for_stage(self.judge_stage());
        Judging { attempt, _time: self.trace().as_scorer() }
    }

    /// Does [`Caller::end`], and closes the workspace.
    pub(crate) fn end(&self, mut score: Option<&mut Score>) -> Option<Traced> {
        let mut traced = self.0.end(score.as_deref_mut())?;
        let is_pass = traced.overruled.is_none() && score.is_some_and(|score| score.is_pass());
        self.1.close(&self.0, &mut traced, is_pass);
        Some(traced)
    }

    /// Ends the attempt and its processes at once, without a result.
    pub(crate) fn abandon(&self) {
        self.trace().abandon();
        self.1.discard();
    }

    /// See [`Caller::asking_again`].
    pub(crate) fn asking_again(&self, traced: &Traced, outcome: Outcome) -> Option<Self> {
        self.0.asking_again(traced, outcome).map(|again| Self(again, Arc::default()))
    }

    /// Which try this is, from 0. Confirmation attempts follow the declared ones.
    pub fn index(&self) -> usize {
        self.0.identity().index as usize
    }

    /// The name given to `--variant`, if any.
    pub fn variant(&self) -> Option<&str> {
        self.0.context().variant.as_deref()
    }

    /// Adds a line to the attempt's log, which is shown when the case needs a look.
    pub fn log(&self, line: impl Display) {
        self.0.log(line);
    }

    /// Reports a figure that the suite can bound. A later value replaces an earlier one.
    pub fn metric(&self, name: &str, value: f64) {
        self.trace().metric(name, value);
    }

    /// Adds tokens or cost that were spent outside the attempt's endpoint. Within the closure of
    /// [`recorded`](Self::recorded), they are recorded and replayed with its value.
    pub fn usage(&self, usage: Usage) {
        self.0.spend(usage);
    }
}

impl fmt::Debug for Attempt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Identity { case, index, .. } = self.0.identity();
        f.debug_struct("Attempt").field("case", case).field("index", index).finish_non_exhaustive()
    }
}
