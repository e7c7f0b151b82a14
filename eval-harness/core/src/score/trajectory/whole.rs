//! All the steps of an attempt.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::step::{MadeCall, Step};
use crate::fingerprint::Fingerprint;
use crate::provider::Role;
use crate::score::Unknown;

const NO_CALL: &str = "the system made no model call through `attempt.endpoint` and added no \
    `attempt.step`: if it may answer without a model, check `attempt.trajectory().may_be_empty()`";

/// The messages, tool calls and tool results of the system's model calls, in the order in which it
/// made them. `Attempt::trajectory` gives it.
///
/// - History that is sent again counts once, and so does a call that failed and was retried. If
///   one request is answered twice, the second reply is kept unless it is the same as the first.
/// - Tool calls that came as history, such as a row's, are not the system's, and no check counts them.
/// - A call is here if the model asked for it, whether or not the system then ran the tool.
/// - Calls in a model's text count too, as in `<tool_call>…</tool_call>`. Their results are those
///   in `<tool_response>` tags.
/// - A check has no verdict if a model call could not be read, or if there was none.
///
/// ```
/// use eval_harness::prelude::*;
/// use eval_harness::trajectory::{Step, Trajectory};
/// use serde_json::json;
///
/// let steps = Trajectory::from_iter([
///     Step::user("Where is order 7?"),
///     Step::assistant("").call("find_order", json!({"order": 7}), "shipped"),
///     Step::assistant("It has shipped."),
/// ]);
/// assert_eq!(steps.calls()?[0].result.as_deref(), Some("shipped"));
/// # Ok::<(), Unknown>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trajectory {
    #[doc(hidden)]
    pub steps: Vec<Step>,
    /// Each text that the system sent and that no step holds, such as a tool's description.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub also_sent: Vec<String>,
    /// Why steps may be lacking.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub unread: Option<String>,
    /// Whether a secret was taken out when it was written down.
    #[serde(default, skip_serializing_if = "Not::not")]
    #[doc(hidden)]
    pub is_redacted: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    #[doc(hidden)]
    pub may_be_empty: bool,
    /// Of the calls and added steps that it was made of, once its attempt has ended. Unlike the
    /// texts, it does not change with what a mask hides.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub digest: Option<Fingerprint>,
}

impl Trajectory {
    /// Says that the system may answer without a model, as from a cache. Checks then take a
    /// trajectory with no model call for one with no tool call, and give a verdict.
    #[must_use]
    pub fn may_be_empty(self) -> Self {
        Self { may_be_empty: true, ..self }
    }

    /// Every step, system prompts and history included.
    ///
    /// # Errors
    ///
    /// If a model call could not be read, or there was none. Return the error from the scorer.
    pub fn steps(&self) -> Result<&[Step], Unknown> {
        if let Some(cause) = &self.unread {
            return Err(Unknown::new(format_args!("the trajectory is not whole: {cause}")));
        }
        // A model that refuses a request gives no reply, and was called all the same.
        if self.steps.is_empty() && !self.may_be_empty {
            return Err(Unknown::new(NO_CALL));
        }
        Ok(&self.steps)
    }

    /// The steps in which the system's model replied.
    ///
    /// # Errors
    ///
    /// As for [`steps`](Self::steps).
    pub fn replies(&self) -> Result<Vec<&Step>, Unknown> {
        Ok(self.steps()?.iter().filter(|step| step.is_reply()).collect())
    }

    /// The system's tool calls, in order.
    ///
    /// # Errors
    ///
    /// As for [`steps`](Self::steps).
    pub fn calls(&self) -> Result<Vec<&MadeCall>, Unknown> {
        Ok(self.replies()?.into_iter().flat_map(|step| &step.calls).collect())
    }

    /// The part that belongs to one turn of a conversation, from 1.
    /// A turn may be without a model call, if a later one has any.
    #[must_use]
    pub fn turn(&self, number: usize) -> Self {
        let steps = self.steps.iter().filter(|step| step.turn == number).cloned().collect();
        let last = self.steps.iter().map(|step| step.turn).max().unwrap_or(0);
        let unmarked = (last == 0 && !self.steps.is_empty()).then(|| {
            "its turns are not known: hold the conversation with `attempt.converse`".into()
        });
        Self {
            steps,
            also_sent: self.also_sent.clone(),
            unread: self.unread.clone().or(unmarked),
            is_redacted: self.is_redacted,
            digest: None,
            may_be_empty: self.may_be_empty || (1..=last).contains(&number),
        }
    }

    /// Finds the turns of a conversation that was held by hand, if each of `said` is in a message
    /// of the user.
    pub(crate) fn with_turns<'a>(&self, said: impl Iterator<Item = &'a str>) -> Self {
        let (mut marked, mut said, mut turn) = (self.clone(), said.peekable(), 0);
        for step in &mut marked.steps {
            let is_user = step.role == Role::User && !step.is_history;
            if said.next_if(|said| is_user && step.text.contains(said.trim())).is_some() {
                turn += 1;
            }
            step.turn = turn;
        }
        let has_turns = self.steps.iter().any(|step| step.turn > 0);
        if has_turns || said.peek().is_some() { self.clone() } else { marked }
    }

    /// Whether it holds more than one question and its answer.
    pub(crate) fn is_eventful(&self) -> bool {
        let replies = || self.steps.iter().filter(|step| step.is_reply());
        replies().count() > 1 || replies().any(|step| !step.calls.is_empty())
    }

    /// Lets `change` edit every text, and says whether it changed any.
    #[doc(hidden)]
    pub fn edit_texts(&mut self, change: &dyn Fn(&mut String)) -> bool {
        let mut is_changed = false;
        let mut edit = |text: &mut String| {
            let before = text.clone();
            change(text);
            is_changed |= *text != before;
        };
        for step in &mut self.steps {
            edit(&mut step.text);
            edit(&mut step.reasoning);
            for call in &mut step.calls {
                let mut json = call.arguments.to_string();
                edit(&mut json);
                // Only a secret that is a bare number could leave this unreadable.
                call.arguments = serde_json::from_str(&json).unwrap_or(Value::String(json));
                call.result.iter_mut().chain([&mut call.name]).for_each(&mut edit);
            }
        }
        self.also_sent.iter_mut().chain(&mut self.unread).for_each(&mut edit);
        is_changed
    }

    /// About how many bytes it holds.
    pub(crate) fn weight(&self) -> usize {
        let of_call = |call: &MadeCall| 100 + call.result.as_ref().map_or(0, String::len);
        let of_step = |step: &Step| {
            step.text.len() + step.reasoning.len() + step.calls.iter().map(of_call).sum::<usize>()
        };
        self.steps.iter().map(of_step).chain(self.also_sent.iter().map(String::len)).sum()
    }
}

/// For a unit test of a scorer.
impl FromIterator<Step> for Trajectory {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self { steps: steps.into_iter().collect(), ..Self::default() }
    }
}
