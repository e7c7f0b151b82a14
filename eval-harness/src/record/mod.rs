//! A run as plain data: its cases, attempts and calls, and their stored forms.

mod accepted_attempt;
mod agreement;
mod aspect;
mod build;
mod call;
mod case;
mod cause;
mod folders;
mod judge_status;
mod line;
mod missed;
#[doc(hidden)]
mod options;
mod output_digest;
mod outputs;
mod reader;
mod redaction;
mod results;
mod run;
mod selection;
mod settings;
mod target;
mod usage;
mod variant;
mod workspace;
mod writer;

pub(crate) use accepted_attempt::AcceptedAttempt;
pub(crate) use agreement::{LevelAgreement, VerdictCounts};
pub(crate) use aspect::{Aspect, Scores};
pub(crate) use build::{Build, Checkout};
pub(crate) use call::{Call, CallOrigin, JudgeUse, Judgement, Stage};
pub(crate) use case::{Case, Cases, GATE, MAX_ATTEMPTS, Origin};
pub(crate) use cause::Cause;
pub(crate) use folders::{RunFolder, Runs};
pub(crate) use judge_status::{
    Fitness, JudgeStatus, Label, Limits, Remedy, SampleKind, SampleResult, WrongRow,
};
pub(crate) use line::{AttemptLine, Ending, Event, FILE_NAME, Header, Replies, even_null};

pub(crate) use missed::{Doubt, Missed, RequestEdit};
pub use options::{NO_OPTIONS, Options};
pub(crate) use outputs::{OutputLine, Outputs};
pub(crate) use reader::{Lines, Stored, Strictness};
pub(crate) use redaction::Redaction;
pub(crate) use results::{Counts, Ended, Figure, Results, Span};
pub(crate) use run::{Rescored, Run};
pub(crate) use selection::{Also, IgnoredCases, Scope, Selection, Shard};
pub(crate) use settings::Settings;
pub use target::Declaration;
pub(crate) use target::Target;
pub use usage::Usage;
pub(crate) use variant::Variant;
pub(crate) use workspace::{Changes, FileChange, WorkspaceUse};
pub(crate) use writer::Writer;
