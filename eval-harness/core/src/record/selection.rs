//! Which cases a run is about.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Case, Cases, GATE};
use crate::error::{Error, Result};
use crate::sort::distinct;

/// The filters of a run. The default selects everything.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    pub filters: Vec<String>,
    pub skip: Vec<String>,
    pub exact: bool,
    pub tags: Vec<String>,
    pub shard: Option<Shard>,
    pub ignored: IgnoredCases,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IgnoredCases {
    #[default]
    Left,
    Too,
    Only,
}

/// Every `of`-th case in name order, starting with the `number`-th.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    number: usize,
    of: usize,
}

/// A selection applied to a suite's cases.
#[derive(Debug, Clone)]
pub struct Scope {
    pub selection: Selection,
    /// The positions, in order, of the selected cases, ignored ones among them.
    pub cases: Vec<usize>,
    /// Whether every case is selected, so that the rules for the whole suite apply.
    pub is_whole: bool,
    pub(crate) also: Option<Also>,
}

/// A matter of the whole suite, which `--review` accepts apart from the rest of a whole run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Also {
    Policy,
    /// A broad drop or gain, without the cases that have a change of their own.
    Shift,
}

impl Selection {
    pub fn apply(self, all: &Cases) -> Result<Scope> {
        self.check_tags(all)?;
        let mut cases: Vec<_> = if self == Self::default() {
            (0..all.len()).collect()
        } else {
            (0..all.len()).filter(|&index| self.selects(index, &all[index])).collect()
        };
        // Leaving out only cases that would not run anyway makes no run partial.
        if self.ignored == IgnoredCases::Left && cases.len() < all.len() {
            let runs = |case: &&Case| case.ignored().is_none();
            let running = cases.iter().map(|&index| &all[index]).filter(runs).count();
            if running > 0 && running == all.iter().filter(runs).count() {
                cases = (0..all.len()).collect();
            }
        }
        let is_whole = all.is_whole && cases.len() == all.len();
        Ok(Scope { selection: self, cases, is_whole, also: None })
    }

    /// `--exact gate` asks for the checks that belong to no case that runs.
    pub(crate) fn names_gate(&self) -> bool {
        self.exact && self.filters.iter().any(|filter| filter == GATE)
    }

    pub fn matches_name(&self, name: &str) -> bool {
        let matches =
            |filter: &String| if self.exact { name == filter } else { name.contains(filter) };
        (self.filters.is_empty() || self.filters.iter().any(matches))
            && !self.skip.iter().any(matches)
    }

    fn selects(&self, index: usize, case: &Case) -> bool {
        let is_ignored = case.ignored().is_some();
        if is_ignored && self.ignored == IgnoredCases::Left && self.names_gate() {
            return true;
        }
        self.matches_name(&case.name)
            && (is_ignored || self.ignored != IgnoredCases::Only)
            && self.shard.is_none_or(|shard| index % shard.of + 1 == shard.number)
            && (self.tags.is_empty() || case.slices().iter().any(|tag| self.tags.contains(tag)))
    }

    /// A misspelt tag would select nothing, and pass.
    fn check_tags(&self, all: &Cases) -> Result<()> {
        if self.tags.is_empty() || !all.is_whole {
            return Ok(());
        }
        let known = distinct(all.iter().flat_map(Case::slices));
        Error::all(self.tags.iter().filter(|tag| !known.contains(*tag)).map(|tag| {
            let some: Vec<_> = known.iter().take(30).map(String::as_str).collect();
            Error::new(format_args!("no case has the tag `{tag}`"))
                .help(format_args!("tags in this suite: [{}]", some.join(", ")))
        }))
    }

    /// The arguments that make this selection again.
    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = self.filters.clone();
        arguments.extend(self.exact.then(|| "--exact".to_owned()));
        arguments.extend(self.skip.iter().map(|filter| format!("--skip={filter}")));
        arguments.extend(self.tags.iter().map(|tag| format!("--tag={tag}")));
        arguments.extend(self.shard.map(|shard| format!("--shard={shard}")));
        match self.ignored {
            IgnoredCases::Left => {}
            IgnoredCases::Too => arguments.push("--include-ignored".to_owned()),
            IgnoredCases::Only => arguments.push("--ignored".to_owned()),
        }
        arguments
    }
}

impl Scope {
    pub fn part(selection: Selection, cases: Vec<usize>) -> Self {
        Self { selection, cases, is_whole: false, also: None }
    }

    /// Whether a selected case is run, and not just listed as ignored.
    pub fn runs(&self, case: &Case) -> bool {
        self.selection.ignored != IgnoredCases::Left || case.ignored().is_none()
    }

    /// Whether a selected case has a test line. An ignored one may be here only for the gate's sake.
    pub fn shows(&self, case: &Case) -> bool {
        case.ignored().is_none() || self.selection.matches_name(&case.name)
    }

    /// Whether the run answers for the policy.
    pub fn covers_policy(&self) -> bool {
        self.is_whole || self.selection.names_gate() || self.also == Some(Also::Policy)
    }

    /// Whether the run answers for a baseline entry whose case is gone.
    pub fn covers_gone(&self, name: &str) -> bool {
        let selection = &self.selection;
        self.is_whole
            || selection.names_gate()
            || selection.tags.is_empty()
                && selection.ignored != IgnoredCases::Only
                && selection.matches_name(name)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        text.split_once('/')
            .and_then(|(number, of)| {
                Some(Self { number: number.parse().ok()?, of: of.parse().ok()? })
            })
            .filter(|shard| (1..=shard.of).contains(&shard.number))
            .ok_or("expected I/N with I from 1 to N, such as 2/4")
    }
}

impl Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}
