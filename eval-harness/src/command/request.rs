//! What the command line asks for, once it is parsed.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crate::record::{FILE_NAME, Replies, SampleKind, Selection, Variant};
use crate::report::Audience;

pub(super) enum Command {
    List,
    Run {
        source: Source,
        accept: Option<Accept>,
    },
    /// One test of the nextest run with this id.
    Nextest {
        run_id: String,
        accept: Option<Accept>,
    },
    Compare {
        variants: Vec<Variant>,
        source: Source,
    },
    Review {
        source: Source,
        reason: Option<String>,
    },
    Audit,
    Mutate,
    Calibrate(SampleKind),
}

/// Where a run's results come from.
pub(super) enum Source {
    New,
    Resume(StoredRun),
    /// One run, or the parts of one.
    Stored(Vec<StoredRun>),
    Rescore(StoredRun),
}

/// What `--from` calls the last run.
pub(super) const LAST: &str = "last";

pub(super) enum StoredRun {
    Last,
    At(PathBuf),
}

impl StoredRun {
    /// From `last`, a run's folder, or the record in it.
    pub(super) fn named(path: &Path) -> Self {
        match path.parent() {
            _ if path == Path::new(LAST) => Self::Last,
            Some(folder) if path.ends_with(FILE_NAME) => Self::At(folder.to_owned()),
            _ => Self::At(path.to_owned()),
        }
    }
}

pub(super) struct Accept {
    pub(super) reason: Option<String>,
}

/// What all commands share.
#[derive(Clone)]
pub(super) struct RunOptions {
    pub(super) selection: Selection,
    pub(super) variant: Variant,
    pub(super) against: Option<Variant>,
    pub(super) replies: Replies,
    pub(super) max_cost: Option<f64>,
    pub(super) in_flight: Option<NonZeroUsize>,
    pub(super) no_capture: bool,
    pub(super) out: Option<PathBuf>,
    /// Where Cargo says that the package is.
    pub(super) root: Option<PathBuf>,
    pub(super) test_lines: libtest_mimic::Arguments,
    pub(super) audience: Audience,
}
