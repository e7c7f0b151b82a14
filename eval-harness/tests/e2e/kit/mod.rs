//! Building and running users' projects.

mod project;
mod ran;

pub use project::Project;
pub use ran::Ran;
