//! Attempts in processes of their own.
//!
//! The parent starts this same binary and hands it one case. The child makes the attempt as any
//! process would, with its own executor, endpoint and recordings, and shares the run's caps through
//! files. It tells the parent of each step, so that the parent can end the attempt if it dies.

mod channel;
mod child;
mod message;
mod parent;
mod watch;

pub(crate) use child::serve;
pub(crate) use message::FLAG;
pub(crate) use parent::carry_out;
