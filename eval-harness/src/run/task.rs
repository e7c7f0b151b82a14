//! What users' code is asked to do in one attempt, in this process or in another.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::workspace::{Origin, Start};
use super::{Attempt, Plan, catch_panic};
use crate::record::{AttemptLine, Case, Stage};
use crate::score::Score;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Task {
    /// Run the function, or the system and its scorer.
    Run,
    /// Score the output of an earlier attempt.
    Rescore(Box<AttemptLine>),
    /// Score this JSON, which no system gave.
    Probe(String),
}

/// Where an attempt's workspace goes: see [`Start`].
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Folders {
    pub(super) own: Option<PathBuf>,
    pub(super) of_run: Option<PathBuf>,
}

impl Task {
    pub(super) fn prepare_workspace(
        &self,
        plan: &Plan,
        case: &Case,
        folders: &Folders,
        attempt: &Attempt,
    ) {
        let origin = match self {
            Self::Run => Origin::New,
            Self::Rescore(stored) => match &stored.workspace {
                // The system never asked for it.
                None => Origin::New,
                Some(used) => used.changes.clone().map_or(Origin::Lost, Origin::Stored),
            },
            Self::Probe(_) => Origin::Lost,
        };
        let Folders { own: folder, of_run: run_folder } = folders.clone();
        attempt.1.prepare(Start { files: plan.files(case), origin, folder, run_folder });
    }

    pub(super) fn perform(&self, plan: &Plan, case: &Case, attempt: &Attempt) -> Score {
        match self {
            Self::Run => plan.run(case, attempt),
            Self::Rescore(stored) => rescore(plan, case, stored, attempt),
            Self::Probe(json) => probe(plan, case, json, attempt),
        }
    }
}

fn rescore(plan: &Plan, case: &Case, stored: &AttemptLine, attempt: &Attempt) -> Score {
    let (Some(set), Some(output), false) = (plan.set(case), &stored.output, stored.unscorable)
    else {
        return Score::unknown("there is no output to score");
    };
    attempt.trace().begin_scoring(output.clone());
    let has_calls = stored.calls.iter().any(|it| it.stage == Stage::System && it.origin.is_model());
    let mut trajectory = stored.trajectory.clone();
    if let Some(trajectory) = trajectory.as_mut().filter(|_| stored.workspace.is_some()) {
        attempt.1.choose_folder(&attempt.0);
        let paths = attempt.0.paths();
        trajectory.edit_texts(&|text| paths.reveal(text));
    }
    attempt.0.restore_trajectory(trajectory.as_deref(), has_calls);
    let output = match attempt.0.restore(output.get(), &stored.redactions) {
        Ok(output) => attempt.with_todays_workspace(output),
        Err(unknown) => return Score::unknown(unknown),
    };
    set.score(case.row, &output, attempt).unwrap_or_else(|error| {
        Score::unknown(format_args!("the stored output is not of the system's type: {error}"))
    })
}

fn probe(plan: &Plan, case: &Case, json: &str, attempt: &Attempt) -> Score {
    let Some(set) = plan.set(case) else { return Score::unknown("a function has no scorer") };
    attempt.trace().begin_scoring(Box::default());
    let json = attempt.with_todays_workspace(json.to_owned());
    match catch_panic(|| set.score(case.row, &json, attempt)) {
        Ok(Ok(score)) => score,
        Ok(Err(cause)) => Score::unknown(format_args!("it is not of the output type: {cause}")),
        Err(panic) => Score::unknown(format_args!("reading it {panic}")),
    }
}
