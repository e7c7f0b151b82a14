//! The accepted attempts of an entry, which take no room of their own for a plain row.

use std::borrow::Cow;

use serde::Deserialize;

use crate::fingerprint::Fingerprint;
use crate::record::{AcceptedAttempt, OutputLine};
use crate::stats::Tally;

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(try_from = "Vec<Option<String>>")]
pub(in crate::gate) enum Attempts {
    #[default]
    Unknown,
    /// One attempt with this output, the entry's verdict, and nothing else to it.
    Plain(Fingerprint),
    #[allow(clippy::box_collection, reason = "it keeps a plain row small")]
    Listed(Box<Vec<AcceptedAttempt>>),
}

impl Attempts {
    /// The attempts of an entry with these counts.
    pub(in crate::gate) fn new(list: Vec<AcceptedAttempt>, tally: Tally) -> Self {
        match list.first().and_then(|first| first.output) {
            Some(output) if is_unanimous(tally) && list == [plain(output, tally.passes > 0)] => {
                Self::Plain(output)
            }
            _ if list.is_empty() => Self::Unknown,
            _ => Self::Listed(Box::new(list)),
        }
    }

    pub(super) fn list(&self, passed: bool) -> Cow<'_, [AcceptedAttempt]> {
        match self {
            Self::Unknown => Cow::Borrowed(&[]),
            Self::Plain(output) => Cow::Owned(vec![plain(*output, passed)]),
            Self::Listed(list) => Cow::Borrowed(list),
        }
    }

    /// Takes in what `outputs.jsonl` says. A merge may have left a line from each branch.
    pub(super) fn add(&mut self, line: OutputLine<'_>, tally: Tally) {
        match (&mut *self, line.digest()) {
            (Self::Listed(list), _) if !line.attempts.is_empty() => list.extend(line.attempts),
            _ if !line.attempts.is_empty() => *self = Self::Listed(Box::new(line.attempts)),
            // Version 1 kept the output of the first attempt that ended as most of them did.
            (Self::Listed(list), output) => {
                let shown = list.iter_mut().find(|then| then.passed == (tally.rate() >= 0.5));
                if let Some(shown) = shown.filter(|shown| shown.attempt == 0) {
                    shown.output = shown.output.or(output);
                }
            }
            (_, Some(output)) if is_unanimous(tally) => *self = Self::Plain(output),
            _ => {}
        }
    }
}

fn plain(output: Fingerprint, passed: bool) -> AcceptedAttempt {
    AcceptedAttempt { passed, output: Some(output), ..AcceptedAttempt::default() }
}

/// Only then do the counts tell how the attempt with the accepted output ended.
fn is_unanimous(tally: Tally) -> bool {
    tally.passes == 0 || tally.is_all_passes()
}

/// From version 1, which gives each attempt that made calls as `"0123456789abcdef pass"`.
impl TryFrom<Vec<Option<String>>> for Attempts {
    type Error = String;

    fn try_from(stored: Vec<Option<String>>) -> Result<Self, String> {
        let mut list = Vec::new();
        for (attempt, text) in (0..).zip(stored) {
            let Some(text) = text else { continue };
            let read = text.split_once(' ').map(|(digits, word)| (digits.parse(), word));
            let Some((Ok(replies), word @ ("pass" | "fail"))) = read else {
                return Err(format!("{text:?} is not a fingerprint followed by pass or fail"));
            };
            let (replies, passed) = (Some(replies), word == "pass");
            list.push(AcceptedAttempt { attempt, passed, replies, ..AcceptedAttempt::default() });
        }
        Ok(Self::Listed(Box::new(list)))
    }
}
