//! What a baseline holds: the policy, and an entry for each case.

use std::io::{self, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Attempts, Entry};
use crate::record::{OutputLine, Outputs, Settings};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Baseline {
    pub policy: AcceptedPolicy,
    /// In name order.
    pub entries: Vec<(Arc<str>, Entry)>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AcceptedPolicy {
    pub settings: Settings,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<String>,
}

impl Baseline {
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.position(name).map(|position| &self.entries[position].1)
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.entries.binary_search_by(|(entry, _)| (**entry).cmp(name)).ok()
    }

    /// A function that gives each line of `outputs.jsonl` to its entry.
    pub fn taking_outputs(&mut self) -> impl FnMut(OutputLine<'_>) {
        let mut next = 0;
        move |line| {
            // Both files are in name order, so the search is seldom needed.
            let is_next = self.entries.get(next).is_some_and(|(name, _)| **name == *line.case);
            let found = if is_next { Some(next) } else { self.position(&line.case) };
            let Some(position) = found else { return };
            let entry = &mut self.entries[position].1;
            entry.accepted.add(line, entry.tally());
            next = position + 1;
        }
    }

    /// Writes `outputs.jsonl`.
    pub fn write_outputs(&self, outputs: &Outputs, out: &mut dyn Write) -> io::Result<()> {
        Outputs::write_version(out)?;
        for (name, entry) in &self.entries {
            let attempts = |shown| match entry.accepted {
                Attempts::Plain(output) if shown == Some(output) => Vec::new(),
                _ => entry.accepted().into_owned(),
            };
            outputs.write_case(name, attempts, out)?;
        }
        Ok(())
    }
}
