//! One message of a trajectory, and the tool calls in it.

use std::fmt::{self, Display};
use std::ops::Not;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::provider::Role;

/// One message that went to a model or came from one. Images, audio and files are left out.
///
/// Code that calls a model in process makes its own for `Attempt::step`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Step {
    /// Who speaks. A tool has a step of its own only if no call is known for its result.
    pub role: Role,
    /// What was said.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
    /// The reasoning that the provider gave apart from the text.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    /// The tools that the model asked for, each with its result.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<MadeCall>,
    /// Whether it came as earlier conversation, such as a row's `history`, and is not the system's.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_history: bool,
    /// The turn of a conversation that it is in, from 1; or else 0.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub turn: usize,
    /// The tokens of the request that this step answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input_tokens: Option<u64>,
    /// The tokens of this reply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_tokens: Option<u64>,
    /// How long the model took. In a replay, how long it took when it was recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub latency_ms: Option<u64>,
}

/// A call of a tool that a model asked for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MadeCall {
    /// The name of the tool.
    pub name: String,
    /// Null if there are none. Text that is not JSON stays text.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub arguments: Value,
    /// What the tool gave back, if that was sent to the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    /// Whether the result was marked as an error, in the formats that can say so.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_error: bool,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

impl Step {
    #[doc(hidden)]
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self { role, text: text.into(), ..Self::default() }
    }

    /// A system prompt.
    pub fn system(text: impl Into<String>) -> Self {
        Self::new(Role::System, text)
    }

    /// A message of the user.
    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, text)
    }

    /// A reply of the model. Its text may be empty, if it only [calls](Self::call) tools.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self::new(Role::Assistant, text)
    }

    /// Adds a call of a tool, and what the tool gave back.
    #[must_use]
    pub fn call(mut self, name: impl Into<String>, arguments: Value, result: impl Display) -> Self {
        let (name, result) = (name.into(), Some(result.to_string()));
        self.calls.push(MadeCall { name, arguments, result, is_error: false });
        self
    }

    /// Says how many tokens it took. To have them costed, give them to `Attempt::usage` too.
    #[must_use]
    pub fn tokens(self, input: u64, output: u64) -> Self {
        Self { input_tokens: Some(input), output_tokens: Some(output), ..self }
    }

    /// Says how long it took.
    #[must_use]
    pub fn took(self, time: Duration) -> Self {
        Self { latency_ms: time.as_millis().try_into().ok(), ..self }
    }

    /// Whether the system's model said this during the attempt.
    #[doc(hidden)]
    pub fn is_reply(&self) -> bool {
        self.role == Role::Assistant && !self.is_history
    }

    /// Without the tokens and the time, which differ between two runs that did the same.
    #[doc(hidden)]
    pub fn unmeasured(&self) -> Self {
        let mut step = Self { input_tokens: None, output_tokens: None, ..self.clone() };
        step.latency_ms = None;
        // Another crate may have turned on serde_json's `preserve_order`.
        step.calls.iter_mut().for_each(|call| crate::fingerprint::sort_keys(&mut call.arguments));
        step
    }
}

/// As `name({"key":"value"})`, with the keys in order.
impl Display for MadeCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut arguments = self.arguments.clone();
        crate::fingerprint::sort_keys(&mut arguments);
        match arguments {
            Value::Null => write!(f, "{}({{}})", self.name),
            arguments => write!(f, "{}({arguments})", self.name),
        }
    }
}
