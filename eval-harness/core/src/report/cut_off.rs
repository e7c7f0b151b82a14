//! Replies that the model could not finish, whose failures may be the token limit's and not its own.

use serde::Serialize;

use super::wording;
use crate::gate::Comparison;
use crate::text::some_of;

const NAMED: usize = 10;

#[derive(Debug, Default, Serialize)]
pub struct CutOff<'a> {
    attempts: usize,
    cases: Vec<&'a str>,
}

impl<'a> CutOff<'a> {
    pub(super) fn of(comparisons: &[Comparison<'a>]) -> Self {
        let mut cut_off = Self::default();
        for comparison in comparisons {
            let attempts = comparison.cut_off_attempts();
            cut_off.attempts += attempts;
            cut_off.cases.extend((attempts > 0).then_some(&*comparison.case.name));
        }
        cut_off
    }

    pub(super) fn note(&self) -> Option<String> {
        Some(format!("{}: {}", wording::cut_off(self.attempts)?, some_of(self.cases.iter(), NAMED)))
    }
}
