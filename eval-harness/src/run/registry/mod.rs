//! What the macros register at compile time.

pub(crate) mod inline;
pub(crate) mod shapes;
pub(crate) mod stages;
#[cfg(test)]
mod tests;

use crate::data::{AnswerKey, Columns, Request, RowInfo, Rows, Shown};
use crate::error::Error;
use crate::fingerprint::Fingerprint;
use crate::record::Options;
use crate::run::Attempt;
use crate::score::{IntoScore, Score};

/// One `#[eval_case]` or `golden_set!`.
#[derive(Debug)]
pub struct Registration {
    pub package: &'static str,
    /// `CARGO_MANIFEST_DIR` at compile time.
    pub manifest_dir: &'static str,
    pub module: &'static str,
    pub name: &'static str,
    pub file: &'static str,
    pub line: u32,
    /// A fingerprint of the function's body or of the set's scorer, blind to formatting.
    pub code: u64,
    pub is_async: bool,
    pub options: &'static Options,
    pub body: Body,
}

inventory::collect!(Registration);

#[derive(Debug)]
pub enum Body {
    Function(&'static dyn Function),
    Set(&'static SetSpec),
}

/// A pointer to an `#[eval_case]`, or to a shim that calls it. A plain function needs no shim, and
/// thousands of shims are what would make cases slower to build than tests.
#[diagnostic::on_unimplemented(
    message = "a case cannot have the type `{Self}`",
    label = "return `Score`, `bool`, `()` or a `Result` of one"
)]
pub trait Function: Sync + std::fmt::Debug {
    fn run(&self, attempt: &Attempt) -> Score;
}

impl<S: IntoScore> Function for fn() -> S {
    fn run(&self, _: &Attempt) -> Score {
        shapes::case_score(self())
    }
}

impl Function for fn(&Attempt) -> Score {
    fn run(&self, attempt: &Attempt) -> Score {
        self(attempt)
    }
}

#[derive(Debug)]
pub struct SetSpec {
    pub rows: Rows,
    pub columns: Columns,
    pub load: fn(&Request<'_>) -> Result<LoadedSet, Error>,
}

/// A set with its rows read. `rows[i]` describes the row that `set` knows as `i`.
pub struct LoadedSet {
    pub(crate) rows: Vec<RowInfo>,
    pub(crate) set: Box<dyn Set>,
}

/// Rows, system and scorer, with their types erased.
pub(crate) trait Set: Send + Sync {
    /// Runs the system, hands its output to `Trace::begin_scoring`, and scores it.
    /// A panic in the system is left to the caller; one in the scorer is not.
    fn run(&self, row: usize, attempt: &Attempt) -> Score;

    /// Scores an output stored as JSON. Fails if that is not a value of the system's output type.
    fn score(&self, row: usize, output: &str, attempt: &Attempt) -> serde_json::Result<Score>;

    fn shown(&self, row: usize) -> Shown;

    /// Whether `output` is the JSON of a value of the system's output type.
    fn read(&self, output: &str) -> serde_json::Result<()>;

    /// Whether the rows say how they are scored, and the set has no scorer of its own.
    fn is_scored_by_row(&self) -> bool;

    fn answer_key(&self, row: usize) -> AnswerKey<'_>;

    fn input_without_id(&self, row: usize) -> Option<Fingerprint>;
}
