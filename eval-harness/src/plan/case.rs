//! One eval: a function, or one row of a set.

use std::sync::Arc;
use std::time::Duration;

use crate::attempt::Attempt;
use crate::data::{Labels, Shown};
use crate::fingerprint::Fingerprint;
use crate::registry::{Function, GoldenSet, Registration, Set};
use crate::score::Score;

pub(crate) struct Case {
    pub(crate) name: Arc<str>,
    pub(crate) origin: Arc<Origin>,
    /// Its place among the rows of its set.
    pub(crate) row: usize,
    pub(crate) line: u32,
    /// A row's fingerprints. A function has neither.
    pub(crate) input: Option<Fingerprint>,
    pub(crate) grading: Option<Fingerprint>,
    pub(super) labels: Option<Box<Labels>>,
}

/// The function or set that cases come from, with the suite's defaults filled in.
pub(crate) struct Origin {
    pub(crate) name: String,
    pub(crate) registration: &'static Registration,
    /// The file that holds its cases, as reports show it.
    pub(crate) file: String,
    pub(crate) attempts: u32,
    pub(crate) timeout: Duration,
    pub(crate) runner: Runner,
}

pub(crate) enum Runner {
    Function(&'static dyn Function),
    Set(Box<dyn Set>),
}

impl Case {
    /// A row that is in no suite, and so has no labels or fingerprints.
    pub(crate) fn bare(name: String, origin: &Arc<Origin>, row: usize) -> Self {
        let (name, origin) = (name.into(), Arc::clone(origin));
        Self { name, origin, row, line: 0, input: None, grading: None, labels: None }
    }

    /// How many attempts are declared.
    pub(crate) fn attempts(&self) -> u32 {
        self.origin.attempts
    }

    pub(crate) fn code(&self) -> Fingerprint {
        Fingerprint(self.origin.registration.code)
    }

    pub(crate) fn is_critical(&self) -> bool {
        self.origin.registration.options.critical
            || matches!(&self.labels, Some(labels) if labels.critical)
    }

    /// Why the case is ignored, if it is; empty if it does not say.
    pub(crate) fn ignored(&self) -> Option<&str> {
        match &self.labels {
            Some(labels) if labels.ignore.is_some() => labels.ignore.as_deref(),
            _ => self.origin.registration.options.ignore,
        }
    }

    pub(crate) fn source(&self) -> Option<&str> {
        let own = self.labels.as_ref().and_then(|labels| labels.source.as_deref());
        own.or(self.origin.registration.options.source).filter(|source| !source.trim().is_empty())
    }

    pub(crate) fn rationale(&self) -> Option<&str> {
        self.labels.as_ref()?.rationale.as_deref()
    }

    /// Its value in the set's `group_by` column.
    pub(crate) fn group(&self) -> Option<&str> {
        self.labels.as_ref()?.group.as_deref()
    }

    /// Its columns of `slice_by`, each with its value.
    pub(crate) fn columns(&self) -> &[(&'static str, String)] {
        self.labels.as_ref().map_or(&[], |labels| &labels.slices)
    }

    /// Its own tags and its set's, each once.
    pub(crate) fn tags(&self) -> Vec<&str> {
        let mut tags = self.origin.registration.options.tags.to_vec();
        tags.extend(self.labels.iter().flat_map(|labels| labels.tags.iter().map(String::as_str)));
        tags.sort_unstable();
        tags.dedup();
        tags
    }

    /// The slices that it is in: its tags, and `column=value` for each column of `slice_by`.
    pub(crate) fn slices(&self) -> Vec<String> {
        let tags = self.origin.registration.options.tags;
        if tags.is_empty() && self.labels.is_none() {
            return Vec::new();
        }
        let mut slices: Vec<_> = self.tags().into_iter().map(str::to_owned).collect();
        slices.extend(self.columns().iter().map(|(column, value)| format!("{column}={value}")));
        slices.sort();
        slices.dedup();
        slices
    }

    pub(crate) fn set(&self) -> Option<&dyn Set> {
        match &self.origin.runner {
            Runner::Function(_) => None,
            Runner::Set(set) => Some(&**set),
        }
    }

    pub(crate) fn golden_set(&self) -> Option<&dyn GoldenSet> {
        self.set()?.golden()
    }

    pub(crate) fn shown(&self) -> Shown {
        self.set().map(|set| set.shown(self.row)).unwrap_or_default()
    }

    pub(crate) fn run(&self, attempt: &Attempt) -> Score {
        match &self.origin.runner {
            Runner::Function(function) => {
                attempt.trace().begin_function();
                function.run(attempt)
            }
            Runner::Set(set) => set.run(self.row, attempt),
        }
    }
}
