//! A step, with what it takes to know it again in a later request.

use std::collections::HashSet;

use crate::fingerprint::{Fingerprint, sort_keys};
use crate::provider::{Message, ToolResult};
use crate::score::trajectory::{MadeCall, Step};

#[derive(Debug, Default)]
pub(super) struct Entry {
    pub(super) step: Step,
    /// One for each of the step's calls.
    pub(super) ids: Vec<String>,
    pub(super) content: Fingerprint,
    /// Of the system prompts that a reply was asked for with.
    pub(super) instructions: Fingerprint,
}

impl Entry {
    /// The call that `result` is of, among those that are not `answered` yet. Some servers give
    /// calls no ids, or all the same, and a client may have mended a name.
    pub(super) fn call_of(
        &mut self,
        result: &ToolResult,
        answered: &mut HashSet<usize>,
    ) -> Option<&mut MadeCall> {
        let open = || (0..self.ids.len()).filter(|at| !answered.contains(at));
        let by_id = open().find(|&at| !result.id.is_empty() && self.ids[at] == result.id);
        let without_id = || open().filter(|&at| result.id.is_empty() || self.ids[at].is_empty());
        let by_name = || without_id().find(|&at| self.step.calls[at].name == result.name);
        let at = by_id.or_else(by_name).or_else(|| without_id().next())?;
        answered.insert(at);
        self.step.calls.get_mut(at)
    }
}

/// Without the reasoning and the ids, which clients drop or make anew.
pub(super) fn content_of(message: &Message) -> Fingerprint {
    let mut content = Fingerprint::of(message.text.trim());
    for call in &message.calls {
        let mut arguments = call.arguments.clone();
        sort_keys(&mut arguments);
        content = content.then(&call.name).then(arguments.to_string());
    }
    message.results.iter().fold(content, |content, result| content.then(&result.text))
}
