//! A run as plain data: its cases, attempts and calls, and their stored forms.

mod accepted_attempt;
mod agreement;
mod aspect;
mod build;
mod call;
mod case;
mod cause;
mod folders;
mod judge_limits;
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
pub use agreement::{LevelAgreement, VerdictCounts};
pub(crate) use aspect::{Aspect, Scores};
pub use build::{Build, Checkout};
pub use call::{Call, CallOrigin, JudgeUse, Judgement, Stage};
pub use case::{Case, Cases, GATE, MAX_ATTEMPTS, Origin};
pub use cause::Cause;
pub use folders::{RunFolder, Runs};
pub use judge_status::{
    Fitness, JudgeStatus, Label, Limits, Remedy, SampleKind, SampleResult, WrongRow,
};
pub use line::{AttemptLine, Ending, Event, FILE_NAME, Header, Replies, even_null};

pub use missed::{Doubt, Missed, RequestEdit};
pub use options::{NO_OPTIONS, Options};
pub use outputs::{OutputLine, Outputs};
pub use reader::{Lines, Stored, Strictness};
pub use redaction::Redaction;
pub use results::{Counts, Ended, Figure, Results, Span};
pub use run::{Rescored, Run};
pub(crate) use selection::Also;
pub use selection::{IgnoredCases, Scope, Selection, Shard};
pub(crate) use settings::Settings;
pub use target::Declaration;
pub use target::Target;
pub use usage::Usage;
pub use variant::Variant;
pub use workspace::{Changes, FileChange, WorkspaceUse};
pub use writer::Writer;
