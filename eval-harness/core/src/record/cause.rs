//! Why an attempt did not pass, where what follows depends on it.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// A call has no recording, and the run is not live.
    NoRecording,
    /// As `NoRecording`, but a date or an id in the request would make a new one miss too.
    VolatileRequest,
    /// A reply holds a secret, and this run restores none.
    SecretInReply,
    /// A live call got no reply in time, or an error of an unknown kind, and nothing shows yet
    /// that its request is to blame.
    NoReply,
    /// A request came to the endpoint of an attempt that had ended, and may have been this one's.
    StrayRequest,
    /// The process ran short of file descriptors.
    OutOfFiles,
    /// The reply of the model that plays the user holds no message.
    SimulatedUser,
    /// The scorer reads a workspace, and was given a stored output without one.
    NoWorkspace,
    /// The case or its system returned an error or panicked, and so gave no answer to be wrong.
    Error,
}

impl Cause {
    pub(crate) fn lacks_recording(self) -> bool {
        matches!(self, Self::NoRecording | Self::VolatileRequest)
    }
}
