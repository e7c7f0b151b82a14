//! What the macros register at compile time.

pub(crate) mod dispatch;
pub(crate) mod inline;
pub(crate) mod stages;
#[cfg(test)]
mod tests;

use crate::attempt::Attempt;
use crate::data::{Columns, Request, RowInfo, Rows, Shown};
use crate::error::Error;
use crate::score::Score;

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

/// The options that both macros take.
#[derive(Debug)]
pub struct Options {
    pub tags: &'static [&'static str],
    pub critical: bool,
    pub source: Option<&'static str>,
    pub attempts: Option<u32>,
    pub timeout: Option<std::time::Duration>,
    /// Why it is ignored; empty if it does not say.
    pub ignore: Option<&'static str>,
    /// An attempt that makes no recorded call is `unknown`.
    pub uses_model: bool,
}

/// The options of a case that gives none.
pub const NO_OPTIONS: &Options = &Options {
    tags: &[],
    critical: false,
    source: None,
    attempts: None,
    timeout: None,
    ignore: None,
    uses_model: false,
};

#[derive(Debug)]
pub enum Body {
    Function(fn(&Attempt) -> Score),
    Set(&'static SetSpec),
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
}
