//! Finding the answer in a reply, as models write it. Each reader takes time in proportion to the
//! length of the reply, and where a reply is unclear it says so and does not guess.

mod citation;
mod cue;
mod latex;
mod literal;
mod notation;
mod plain;
mod term;

pub(super) mod choice;
pub(super) mod number;
pub(super) mod reasoning;
