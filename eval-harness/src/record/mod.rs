//! A run as plain data: its cases, attempts and calls, and their stored forms.

mod agreement;
mod build;
mod call;
mod case;
mod cause;
mod folders;
mod line;
#[doc(hidden)]
mod options;
mod outputs;
mod reader;
mod results;
mod run;
mod selection;
mod settings;
mod standing;
mod target;
mod usage;
mod variant;
mod writer;

pub(crate) use agreement::{Agreement, Confusion};
pub(crate) use build::{Build, Checkout};
pub(crate) use call::{Call, CallOrigin, JudgeUse, Stage};
pub(crate) use case::{Case, Cases, GATE, MAX_ATTEMPTS, Origin};
pub(crate) use cause::Cause;
pub(crate) use folders::{RunFolder, Runs};
pub(crate) use line::{AttemptLine, Ending, Event, FILE_NAME, Header, Replies};
pub use options::{NO_OPTIONS, Options};
pub(crate) use outputs::Outputs;
pub(crate) use reader::{Lines, Stored, Strictness};
pub(crate) use results::{Counts, Ended, Figure, Results, Span};
pub(crate) use run::{Rescored, Run};
pub(crate) use selection::{IgnoredCases, Scope, Selection, Shard};
pub(crate) use settings::Settings;
pub(crate) use standing::{Fitness, Judged, Label, Limits, Remedy, Role, SampleResult, Standing};
pub use target::Declaration;
pub(crate) use target::Target;
pub use usage::Usage;
pub(crate) use variant::Variant;
pub(crate) use writer::Writer;
