//! How a run was started, which its reports suit and its next command has to repeat.

use std::path::{Path, PathBuf};

use crate::record::{Target, Variant};

pub(crate) struct Invocation<'a> {
    pub(crate) target: &'a Target,
    pub(crate) audience: &'a Audience,
    /// The variant whose baseline the run is compared with.
    pub(crate) against: &'a Variant,
    /// The run's folder, if it has one.
    pub(crate) folder: Option<&'a Path>,
    pub(crate) is_accepting: bool,
    /// Whether the results are those of `--from`.
    pub(crate) is_stored: bool,
    pub(crate) max_cost: Option<f64>,
}

/// Who reads the reports, and what they asked for.
#[derive(Clone)]
pub(crate) struct Audience {
    pub(crate) wants_html: bool,
    pub(crate) wants_junit: bool,
    /// Those of unchanged cases too.
    pub(crate) wants_logs: bool,
    pub(crate) is_ci: bool,
    pub(crate) github: Option<GitHub>,
}

/// A job of GitHub Actions.
#[derive(Clone)]
pub(crate) struct GitHub {
    /// The file of its step's summary.
    pub(crate) summary: Option<PathBuf>,
    /// The root of its repository.
    pub(crate) workspace: Option<PathBuf>,
}
