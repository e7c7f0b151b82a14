//! What is known of each eval, a function or one row of a set, apart from its code.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use super::Options;
use crate::data::Labels;
use crate::fingerprint::Fingerprint;
use crate::sort::sort;

/// The name of the last test, which carries the verdict on the whole run.
pub const GATE: &str = "gate";

pub const MAX_ATTEMPTS: u32 = 10_000;

pub struct Case {
    pub name: Arc<str>,
    pub origin: Arc<Origin>,
    /// Its place among the rows of its set.
    pub row: usize,
    pub line: u32,
    /// A row's fingerprints. A function has neither.
    pub input: Option<Fingerprint>,
    pub grading: Option<Fingerprint>,
    pub labels: Option<Box<Labels>>,
}

/// The function or set that cases come from, with the suite's defaults filled in.
pub struct Origin {
    pub name: String,
    /// Its place among the suite's functions and sets.
    pub index: usize,
    /// Of the function's body or the set's scorer.
    pub code: Fingerprint,
    pub options: &'static Options,
    pub is_async: bool,
    /// The file that holds its cases, as reports show it.
    pub file: String,
    pub attempts: u32,
    /// How many attempts an entry rests on; never fewer than are declared.
    pub depth: u32,
    pub timeout: Duration,
}

impl Case {
    /// How many attempts are declared.
    pub fn attempts(&self) -> u32 {
        self.origin.attempts
    }

    /// How many attempts its baseline entry is to rest on.
    pub fn depth(&self) -> u32 {
        self.origin.depth
    }

    pub(crate) fn is_critical(&self) -> bool {
        self.origin.options.critical || matches!(&self.labels, Some(labels) if labels.critical)
    }

    /// Why the case is ignored, if it is; empty if it does not say.
    pub fn ignored(&self) -> Option<&str> {
        match &self.labels {
            Some(labels) if labels.ignore.is_some() => labels.ignore.as_deref(),
            _ => self.origin.options.ignore,
        }
    }

    pub fn source(&self) -> Option<&str> {
        let own = self.labels.as_ref().and_then(|labels| labels.source.as_deref());
        own.or(self.origin.options.source).filter(|source| !source.trim().is_empty())
    }

    pub(crate) fn rationale(&self) -> Option<&str> {
        self.labels.as_ref()?.rationale.as_deref()
    }

    /// Its value in the set's `group_by` column.
    pub fn group(&self) -> Option<&str> {
        self.labels.as_ref()?.group.as_deref()
    }

    /// Its columns of `slice_by`, each with its value.
    pub fn columns(&self) -> &[(&'static str, String)] {
        self.labels.as_ref().map_or(&[], |labels| &labels.slices)
    }

    /// Its own tags and its set's, each once.
    pub fn tags(&self) -> Vec<&str> {
        let mut tags = self.origin.options.tags.to_vec();
        tags.extend(self.labels.iter().flat_map(|labels| labels.tags.iter().map(String::as_str)));
        sort(&mut tags);
        tags.dedup();
        tags
    }

    /// The slices that it is in: its tags, and `column=value` for each column of `slice_by`.
    pub fn slices(&self) -> Vec<String> {
        let tags = self.origin.options.tags;
        if tags.is_empty() && self.labels.is_none() {
            return Vec::new();
        }
        let mut slices: Vec<_> = self.tags().into_iter().map(str::to_owned).collect();
        slices.extend(self.columns().iter().map(|(column, value)| format!("{column}={value}")));
        sort(&mut slices);
        slices.dedup();
        slices
    }
}

/// The cases of a suite, in name order. A case is known by its position here.
pub struct Cases {
    pub list: Vec<Case>,
    /// How many the suite says that it has.
    pub pinned: usize,
    /// False if only one case was loaded, so that nothing can be said of the others.
    pub is_whole: bool,
}

impl Deref for Cases {
    type Target = [Case];

    fn deref(&self) -> &[Case] {
        &self.list
    }
}

impl Cases {
    /// One case is loaded alone only once the count is known to be right.
    pub fn pin_holds(&self) -> bool {
        !self.is_whole || self.len() == self.pinned
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.list.binary_search_by(|case| (*case.name).cmp(name)).ok()
    }

    /// The version of the case set: every name, input, grading and count of attempts.
    pub fn version(&self) -> Fingerprint {
        let mut version = Fingerprint::default();
        for case in &self.list {
            let (input, grading) =
                (case.input.unwrap_or_default(), case.grading.unwrap_or_default());
            version.0 ^= input.0 ^ grading.0.rotate_left(1) ^ u64::from(case.attempts());
            version = version.then(case.name.as_bytes());
        }
        version
    }
}
