//! What a user asks for: the suite, its command line, and one module for each command.

mod accept;
mod audit;
mod calibrate;
mod child;
mod compare;
mod console;
mod excerpts;
mod flags;
mod further;
#[cfg(feature = "endpoint")]
mod mutate;
mod nextest;
mod progress;
mod proof;
mod recordings;
mod request;
mod review;
mod run;
mod settings;
mod setup;
mod source;
mod suite;

pub use suite::{Suite, suite};
