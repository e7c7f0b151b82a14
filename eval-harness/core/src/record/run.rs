//! A run as one plain value, whether it was just made, resumed, merged or scored again.

use std::sync::Arc;

use serde::Serialize;

use super::{Cases, Checkout, Ending, Header, JudgeStatus, Results, Scope};
use crate::score::Outcome;

#[derive(Clone)]
pub struct Run {
    pub header: Header,
    pub cases: Arc<Cases>,
    pub scope: Scope,
    /// By the position of their case.
    pub results: Vec<Results>,
    pub ending: Ending,
    pub checkout: Option<Checkout>,
    /// Whether another build made the results.
    pub is_stale: bool,
    /// Of each judge that an attempt used.
    pub judges: Vec<JudgeStatus>,
    /// Set if stored outputs were scored again.
    pub rescored: Option<Vec<Rescored>>,
}

/// A stored verdict that today's scorer changes.
#[derive(Debug, Clone, Serialize)]
pub struct Rescored {
    pub case: String,
    pub attempt: u32,
    pub before: Outcome,
    pub now: Outcome,
}

impl Rescored {
    /// The verdicts of `run` that are not what they were in `before`.
    pub fn between(before: &[Results], run: &Run) -> Vec<Self> {
        let mut changed = Vec::new();
        for position in run.running() {
            for (attempt, ended) in before[position].iter() {
                let (case, now) =
                    (&run.cases[position].name, run.results[position].outcome(attempt));
                if now != ended.outcome {
                    changed.push(Self {
                        case: case.to_string(),
                        attempt,
                        before: ended.outcome,
                        now,
                    });
                }
            }
        }
        changed
    }
}

impl Run {
    /// A run with no results yet.
    pub fn new(header: Header, cases: &Arc<Cases>, scope: Scope) -> Self {
        Self {
            header,
            cases: Arc::clone(cases),
            scope,
            results: vec![Results::default(); cases.len()],
            ending: Ending::Finished,
            checkout: None,
            is_stale: false,
            judges: Vec::new(),
            rescored: None,
        }
    }

    /// The positions of the selected cases, less those that are only listed as ignored.
    pub fn running(&self) -> impl Iterator<Item = usize> {
        self.scope.cases.iter().copied().filter(|&case| self.scope.runs(&self.cases[case]))
    }
}
