//! Building and running users' projects.

mod project;
mod puppet;
mod ran;
mod terminal;

pub use project::Project;
pub use puppet::{BASELINE, Puppet, names};
pub use ran::Ran;
#[cfg(unix)]
pub use terminal::Terminal;
