//! All that is known of one case, fetched from disk when a report shows it.

use super::Summary;
use super::facts::Fact;
use super::transcript::Transcript;
use super::wording::{self, headline, remarks};
use crate::data::Shown;
use crate::error::Result;
use crate::gate::Unit;
use crate::gate::{Change, Comparison};
use crate::record::AttemptLine;
use crate::record::Case;
use crate::record::Outputs;
use crate::score::Outcome;
use crate::score::Part;
use crate::score::trajectory::Outline;

pub struct Detail<'a> {
    pub case: &'a Case,
    /// Such as "regression" or "moved, edited".
    pub headline: String,
    pub(crate) remarks: Vec<String>,
    pub input: String,
    pub expected: String,
    /// The accepted output.
    pub before: Option<&'a str>,
    /// Whether the baseline keeps only the start of it.
    pub(crate) is_before_shortened: bool,
    /// The attempt that best shows what happened.
    pub example: Option<AttemptLine>,
    /// The accepted trajectory, if the case is a regression.
    pub(crate) accepted_steps: Option<&'a Outline>,
}

impl Summary<'_> {
    pub fn detail<'a>(&'a self, comparison: &Comparison<'a>) -> Result<Detail<'a>> {
        let case = comparison.case;
        let telling = |outcome: Outcome| match () {
            () if comparison.is_unresolved() => outcome.is_unresolved(),
            () if comparison.has(Change::Win) => outcome.is_pass(),
            () => !outcome.is_pass(),
        };
        let example =
            comparison.example(telling).map(|(_, ended)| self.lines.get(ended)).transpose()?;
        let Shown { input, mut expected } = (self.shown)(case);
        if let Some(said) = example.as_ref().and_then(|line| line.expected.as_ref()) {
            expected.clone_from(said);
        }
        let name = comparison.accepted_name();
        let before = comparison.entry.and_then(|_| self.outputs().get(name));
        Ok(Detail {
            case,
            headline: headline(comparison),
            remarks: remarks(comparison),
            input,
            expected,
            before,
            is_before_shortened: before.is_some() && self.outputs().whole(name).is_none(),
            example,
            accepted_steps: comparison
                .has(Change::Regression)
                .then(|| self.outputs().steps(comparison.accepted_name()))
                .flatten(),
        })
    }

    /// No verdict rests on them, so a report goes without if they cannot be read.
    pub(super) fn outputs(&self) -> &Outputs {
        let folder = || self.invocation.target.baseline_folder(self.invocation.against);
        self.outputs.get_or_init(|| Outputs::read(&folder()).unwrap_or_default())
    }
}

impl Detail<'_> {
    /// What the agent did in `line`, which is any attempt of this case, and for a regression the
    /// first step at which it left the accepted trajectory.
    pub(crate) fn transcript<'a>(&self, line: &'a AttemptLine) -> Option<Transcript<'a>> {
        Transcript::of(line.trajectory.as_ref()?, self.accepted_steps)
    }

    /// Where the case is, and what explains its headline.
    pub(super) fn background(&self) -> Vec<Fact> {
        let mut facts = vec![("at", format!("{}:{}", self.case.origin.file, self.case.line))];
        facts.extend(self.remarks.iter().map(|remark| ("note", remark.clone())));
        facts
    }

    /// The case and its example, for the reports that are plain text.
    pub(super) fn facts(&self) -> Vec<Fact> {
        let mut facts = self.background();
        let rationale = self.case.rationale().unwrap_or("");
        for (label, value) in
            [("input", &*self.input), ("expected", &self.expected), ("rationale", rationale)]
        {
            facts.extend((!value.is_empty()).then(|| (label, value.to_owned())));
        }
        facts.extend(self.before.map(|before| ("before", before.to_owned())));
        if let Some(line) = &self.example {
            facts.extend(line.output_text().map(|output| ("now", output.into_owned())));
            if !line.outcome.is_pass() {
                facts.push(("reason", wording::reason(line.outcome, &line.reason)));
            }
            facts.extend(line.parts.iter().map(|each| ("part", part(each))));
            facts.extend(self.transcript(line).iter().flat_map(Transcript::facts));
            if let Some(used) = &line.workspace {
                facts.extend(used.kept_at.clone().map(|folder| ("workspace", folder)));
                facts.extend((!used.diff.is_empty()).then(|| ("files", used.diff.clone())));
            }
            facts.extend((!line.log.is_empty()).then(|| ("log", line.log.clone())));
        }
        facts
    }
}

/// Such as "tone: pass (0.8)".
pub(super) fn part(part: &Part) -> String {
    let value = part.value.map(|value| format!(" ({})", wording::amount(value, Unit::Number)));
    format!("{}: {}{}", part.name, part.outcome, value.unwrap_or_default())
}

/// How much more a report may read of the record, and embed, before it only lists cases.
#[cfg(any(feature = "html", feature = "junit"))]
pub(super) struct Allowance {
    to_read: usize,
    to_embed: usize,
}

#[cfg(any(feature = "html", feature = "junit"))]
impl Allowance {
    pub(super) fn new(to_embed: usize) -> Self {
        Self { to_read: 4 * to_embed, to_embed }
    }

    pub(super) fn remains(&self) -> bool {
        self.to_read > 0 && self.to_embed > 0
    }

    pub(super) fn read(&mut self, line: &AttemptLine) {
        self.to_read = self.to_read.saturating_sub(line.weight());
    }

    pub(super) fn embed(&mut self, bytes: usize) {
        self.to_embed = self.to_embed.saturating_sub(bytes);
    }
}
