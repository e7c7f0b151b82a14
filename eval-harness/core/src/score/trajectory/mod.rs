//! What an agent did during an attempt, as plain data.

mod conversation;
#[doc(hidden)]
mod outline;
mod step;
mod whole;

pub use crate::provider::Role;
pub use conversation::{Closing, Conversation};
pub(crate) use outline::{Departure, Outline};
pub use step::{MadeCall, Step};
pub use whole::Trajectory;
