//! What an agent did, turn by turn, for the terminal and the page.

use std::ops::Range;

use serde::Serialize;

use crate::score::trajectory::{Departure, Outline, Role, Step, Trajectory};
use crate::text::{count, shorten_middle};

/// The terminal shows so many steps, and so many bytes from each end of a text.
const STEPS_SHOWN: usize = 14;
const EACH_END: usize = 110;

#[derive(Debug, Serialize)]
pub(crate) struct Transcript<'a> {
    /// People see them numbered from 1.
    pub steps: &'a [Step],
    /// Where it first left the accepted trajectory, if it was compared with one.
    pub(crate) departure: Option<Departure>,
    /// Why steps may be lacking.
    pub unread: Option<&'a str>,
}

impl<'a> Transcript<'a> {
    /// `None` for one question and its answer, which the input and the output show already.
    pub fn of(trajectory: &'a Trajectory, accepted: Option<&Outline>) -> Option<Self> {
        (trajectory.is_eventful() || accepted.is_some()).then(|| Self {
            steps: &trajectory.steps,
            departure: accepted.and_then(|accepted| accepted.departure(trajectory)),
            unread: trajectory.unread.as_deref(),
        })
    }

    /// At most `size` steps: those around the departure, or else the last.
    pub(super) fn window(&self, size: usize) -> Range<usize> {
        let latest_start = self.steps.len().saturating_sub(size);
        let lead_in = (size - 1) / 2;
        let wanted_start = self.departure.as_ref().map(|it| it.step.saturating_sub(lead_in));
        let start = wanted_start.map_or(latest_start, |start| start.min(latest_start));
        start..self.steps.len().min(start + size)
    }

    /// A label and a line of text for each message, call and result, or of a long transcript for some.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let Range { start, end } = self.window(STEPS_SHOWN);
        let mut heading = count(self.steps.len(), "step");
        if end - start < self.steps.len() {
            heading += &format!(", of which {} to {end} follow", start + 1);
        }
        let mut facts = vec![("transcript", heading)];
        for at in start..end {
            facts.extend(step_facts(at + 1, &self.steps[at]));
        }
        facts.extend(self.unread.map(|cause| ("unread", cause.to_owned())));
        facts.extend(self.departure.as_ref().map(|it| ("departs", departure(it))));
        facts
    }
}

fn step_facts(number: usize, step: &Step) -> Vec<(&'static str, String)> {
    let speaker = match step.role {
        Role::System => "system",
        Role::User => "user",
        Role::Assistant => "assistant",
        Role::Tool => "tool",
    };
    let mark = if step.is_history { format!("[{number}, history]") } else { format!("[{number}]") };
    let line = |text: &str| format!("{mark} {}", excerpt(text));
    let mut facts = Vec::new();
    if !step.text.trim().is_empty() || step.calls.is_empty() {
        facts.push((speaker, line(&step.text)));
    }
    for call in &step.calls {
        facts.push(("calls", line(&call.to_string())));
        let label = if call.is_error { "tool error" } else { "result" };
        facts.extend(call.result.as_ref().map(|result| (label, line(result))));
    }
    facts
}

fn departure(Departure { step, before, now }: &Departure) -> String {
    let shown = |line: &Option<String>| line.as_deref().map_or("nothing more".to_owned(), excerpt);
    let place = if now.is_some() { format!("at step {}", step + 1) } else { "at its end".into() };
    format!(
        "from the accepted trajectory {place}\nbefore: {}\nnow:    {}",
        shown(before),
        shown(now)
    )
}

/// On one line, so that each line of a transcript starts with its label.
fn excerpt(text: &str) -> String {
    shorten_middle(text, EACH_END).split_whitespace().collect::<Vec<_>>().join(" ")
}
