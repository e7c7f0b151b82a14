//! Building and running users' projects.

mod project;
mod puppet;
mod ran;

pub use project::Project;
pub use puppet::{BASELINE, Puppet, names};
pub use ran::Ran;
