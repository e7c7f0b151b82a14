//! How a run was started, which its reports suit and its next command has to repeat.

use std::path::{Path, PathBuf};

use crate::record::{Target, Variant};

pub struct Invocation<'a> {
    pub target: &'a Target,
    pub audience: &'a Audience,
    /// The variant whose baseline the run is compared with.
    pub against: &'a Variant,
    /// The run's folder, if it has one.
    pub folder: Option<&'a Path>,
    pub is_accepting: bool,
    /// Whether the results are those of `--from`.
    pub is_stored: bool,
    pub max_cost: Option<f64>,
}

/// Who reads the reports, and what they asked for.
#[derive(Clone)]
pub struct Audience {
    /// The names of the optional reports that are asked for.
    pub reports: Vec<String>,
    /// Those of unchanged cases too.
    pub wants_logs: bool,
    pub is_ci: bool,
    pub github: Option<GitHub>,
}

impl Audience {
    pub(super) fn wants(&self, report: &str) -> bool {
        self.reports.iter().any(|name| name == report)
    }
}

/// A job of GitHub Actions.
#[derive(Clone)]
pub struct GitHub {
    /// The file of its step's summary.
    pub summary: Option<PathBuf>,
    /// The root of its repository.
    pub workspace: Option<PathBuf>,
}
