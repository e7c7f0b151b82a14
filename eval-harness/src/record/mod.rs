//! `run.jsonl`: what happened in a run. Everything after it is a function of this data.

mod build;
mod call;
mod cause;
mod folders;
mod line;
mod reader;
mod results;
mod usage;
mod writer;

pub(crate) use build::{Build, Checkout};
pub(crate) use call::{Call, CallOrigin, JudgeUse, Stage};
pub(crate) use cause::Cause;
pub(crate) use folders::{RunFolder, Runs};
pub(crate) use line::{AttemptLine, Ending, Event, Header};
pub(crate) use reader::{Lines, Stored, Strictness};
pub(crate) use results::{Counts, Ended, Results, Span};
pub use usage::Usage;
pub(crate) use writer::Writer;

pub(crate) const FILE_NAME: &str = "run.jsonl";
const VERSION: u32 = 1;
