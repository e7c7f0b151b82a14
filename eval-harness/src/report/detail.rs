//! All that is known of one case, fetched from disk when a report shows it.

use super::Summary;
use super::wording::{headline, remarks};
use crate::baseline::Outputs;
use crate::compare::{Change, Comparison};
use crate::data::Shown;
use crate::error::Result;
use crate::outcome::Outcome;
use crate::plan::Case;
use crate::record::AttemptLine;

pub(crate) struct Detail<'a> {
    pub(crate) case: &'a Case,
    /// Such as "regression" or "moved, edited".
    pub(crate) headline: String,
    pub(crate) remarks: Vec<String>,
    pub(crate) input: String,
    pub(crate) expected: String,
    /// The accepted output.
    pub(crate) before: Option<&'a str>,
    /// The attempt that best shows what happened.
    pub(crate) example: Option<AttemptLine>,
}

impl Summary<'_> {
    pub(crate) fn detail(&self, comparison: &Comparison) -> Result<Detail<'_>> {
        let case = self.run.case(comparison);
        let telling = |outcome: Outcome| match () {
            () if comparison.is_unresolved() => outcome.is_unresolved(),
            () if comparison.has(Change::Win) => outcome.is_pass(),
            () => !outcome.is_pass(),
        };
        let example =
            comparison.example(telling).map(|(_, ended)| self.lines.get(ended)).transpose()?;
        let Shown { input, mut expected } = case.shown();
        if let Some(said) = example.as_ref().and_then(|line| line.expected.as_ref()) {
            expected.clone_from(said);
        }
        Ok(Detail {
            case,
            headline: headline(&self.run.comparer, comparison, self.policy),
            remarks: remarks(&self.run.comparer, comparison),
            input,
            expected,
            before: self
                .run
                .comparer
                .entry(comparison.case)
                .and_then(|(name, _)| self.outputs().get(name)),
            example,
        })
    }

    /// No verdict rests on them, so a report goes without if they cannot be read.
    fn outputs(&self) -> &Outputs {
        self.outputs.get_or_init(|| Outputs::read(self.baseline_folder).unwrap_or_default())
    }
}
