//! Child processes: reading what they print, and making sure that none is left behind.

mod group;
mod printed;

pub(super) use group::{Group, remove_at_exit};
pub(super) use printed::Printed;
