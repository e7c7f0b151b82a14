//! What a user and a system said to each other.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// A conversation as its user saw it, which a system can return as its output.
/// `Attempt::converse` and `SimulatedUser` give it.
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
    #[doc(hidden)]
    pub fn new(ended: Closing) -> Self {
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

/// A line for each message and each reply, and then why it ended, unless its script did.
impl Display for Conversation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let turn = |(said, reply)| format!("user: {said}\nreply: {reply}");
        let turns: Vec<_> = self.said.iter().zip(&self.replies).map(turn).collect();
        f.write_str(&turns.join("\n"))?;
        f.write_str(match self.ended {
            Closing::EndOfScript => "",
            Closing::UserDone => "\nended: the user was done",
            Closing::TurnLimit => "\nended: at the turn limit",
            Closing::SimulatorFailed => "\nended: the simulated user failed",
        })
    }
}
