//! A transcript as the page draws it, cut to a bounded size.

use serde::Serialize;

use crate::report::transcript::Transcript;
use crate::score::trajectory::{Departure, Role, Step};

/// Of a longer transcript, these are the steps around its departure, or else the last.
const STEPS: usize = 200;

#[derive(Serialize)]
pub(super) struct Steps {
    /// The index of the first of `shown`, among `all`.
    first: usize,
    all: usize,
    shown: Vec<Said>,
    departure: Option<Departure>,
    unread: Option<String>,
}

#[derive(Serialize)]
struct Said {
    role: Role,
    text: String,
    reasoning: String,
    /// Each as text, with its result and whether that is an error.
    calls: Vec<(String, Option<String>, bool)>,
    is_history: bool,
    turn: usize,
}

impl Steps {
    /// `keep` shortens a long text.
    pub(super) fn new(transcript: Transcript<'_>, mut keep: impl FnMut(&str) -> String) -> Self {
        let window = transcript.window(STEPS);
        let said = |step: &Step| Said {
            role: step.role,
            text: keep(&step.text),
            reasoning: keep(&step.reasoning),
            calls: (step.calls.iter())
                .map(|it| (keep(&it.to_string()), it.result.as_deref().map(&mut keep), it.is_error))
                .collect(),
            is_history: step.is_history,
            turn: step.turn,
        };
        Self {
            first: window.start,
            all: transcript.steps.len(),
            shown: transcript.steps[window].iter().map(said).collect(),
            departure: transcript.departure,
            unread: transcript.unread.map(str::to_owned),
        }
    }
}
