//! What a user and a system said to each other.

use serde::{Deserialize, Serialize};

/// A conversation as its user saw it, which a system can return as its output.
/// [`Attempt::converse`](crate::Attempt::converse) and [`SimulatedUser`](crate::SimulatedUser) give it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Conversation {
    /// Why it ended.
    pub ended: Closing,
    /// What the user said, turn by turn.
    pub said: Vec<String>,
    /// The system's reply to each of those.
    pub replies: Vec<String>,
}

/// Why a [`Conversation`] ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Closing {
    /// Every scripted turn was taken.
    EndOfScript,
    /// The simulated user had no more to ask. Whether its goal was met is for the scorer to say.
    UserDone,
    /// The simulated user would have gone on.
    TurnLimit,
    /// The simulated user gave no usable message. The attempt is `unknown`.
    SimulatorFailed,
}

impl Conversation {
    pub(crate) fn new(ended: Closing) -> Self {
        Self { ended, said: Vec::new(), replies: Vec::new() }
    }

    /// The system's last reply, or `""` if it gave none.
    pub fn last_reply(&self) -> &str {
        self.replies.last().map_or("", String::as_str)
    }

    /// The conversation that `output` is the JSON of, if it is one.
    pub(crate) fn in_output(output: &str) -> Option<Self> {
        output.starts_with(r#"{"ended":"#).then(|| serde_json::from_str(output).ok())?
    }
}
