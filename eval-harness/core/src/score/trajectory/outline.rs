//! A trajectory in short, which is kept with the baseline, and where a later one leaves it.

use serde::{Deserialize, Serialize};

use super::whole::Trajectory;
use crate::fingerprint::Fingerprint;
use crate::text;

/// How many bytes are kept of a call, and of a result or a reply.
const OF_A_CALL: usize = 160;
const OF_A_TEXT: usize = 48;

const REPLY: &str = "reply ";

/// A short line for each tool call, tool result and reply of the system.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline(Vec<String>);

/// The first place at which a trajectory is not as the accepted one was.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct Departure {
    /// The index of the step. If the trajectory ends early, the number of its steps.
    pub step: usize,
    /// Each is such as `call refund({"order":7})`, and `None` where its trajectory has ended.
    pub before: Option<String>,
    pub now: Option<String>,
}

impl Outline {
    pub fn of(trajectory: &Trajectory) -> Self {
        Self(lines(trajectory).into_iter().map(|(_, line)| line).collect())
    }

    /// A model words each reply anew, so wording counts only if nothing else differs.
    pub(crate) fn departure(&self, trajectory: &Trajectory) -> Option<Departure> {
        let now = lines(trajectory);
        let pairs = || {
            let pair = |at| (self.0.get(at), now.get(at).map(|(_, line)| line));
            (0..self.0.len().max(now.len())).map(pair)
        };
        let is_reply = |line: Option<&String>| line.is_some_and(|line| line.starts_with(REPLY));
        let in_deed = pairs().position(|(a, b)| a != b && !(is_reply(a) && is_reply(b)));
        let at = in_deed.or_else(|| pairs().position(|(a, b)| a != b))?;
        Some(Departure {
            step: now.get(at).map_or(trajectory.steps.len(), |(step, _)| *step),
            before: self.0.get(at).cloned(),
            now: now.get(at).map(|(_, line)| line.clone()),
        })
    }
}

/// Each line with the index of its step.
fn lines(trajectory: &Trajectory) -> Vec<(usize, String)> {
    let mut lines = Vec::new();
    for (at, step) in trajectory.steps.iter().enumerate().filter(|(_, step)| step.is_reply()) {
        if step.calls.is_empty() {
            lines.push((at, format!("{REPLY}{}", brief(&step.text, OF_A_TEXT))));
        }
        for call in &step.calls {
            lines.push((at, format!("call {}", brief(&call.to_string(), OF_A_CALL))));
        }
        for result in step.calls.iter().filter_map(|call| call.result.as_ref()) {
            lines.push((at, format!("result {}", brief(result, OF_A_TEXT))));
        }
    }
    lines
}

/// The start of `whole`, with a digest in place of the rest.
fn brief(whole: &str, limit: usize) -> String {
    if whole.len() <= limit {
        return whole.to_owned();
    }
    format!("{} #{:08x}", text::shorten(whole, limit), Fingerprint::of(whole).0 as u32)
}
