//! What a suite says of itself.

use std::collections::{BTreeMap, HashSet};

use crate::calls::CallSettings;
use crate::error::{Error, Result};
use crate::gate::Policy;
use crate::judge::Judge;
use crate::record::{Declaration, MAX_ATTEMPTS};
#[cfg(feature = "endpoint")]
use crate::report::mutants::Waiver;
use crate::run::Defaults;

#[derive(Debug, Clone)]
pub(super) struct SuiteSettings {
    pub(super) declaration: Declaration,
    pub(super) defaults: Defaults,
    pub(super) policy: Policy,
    pub(super) labels: BTreeMap<String, String>,
    pub(super) calls: CallSettings,
    pub(super) judges: Vec<&'static Judge>,
    #[cfg(feature = "endpoint")]
    pub(super) waivers: Vec<Waiver>,
}

impl SuiteSettings {
    pub(super) fn check(&self) -> Result<()> {
        let Declaration { file, line, .. } = self.declaration;
        let counts = [
            ("attempts", self.defaults.attempts),
            ("baseline_attempts", self.defaults.baseline_attempts),
            ("confirm_up_to", self.policy.confirm_up_to),
        ];
        let wrong = counts.iter().filter(|(_, count)| !(1..=MAX_ATTEMPTS).contains(count));
        Error::all(wrong.map(|(name, count)| {
            Error::at(
                file,
                line,
                format_args!("`{name}` is {count}, and must be from 1 to {MAX_ATTEMPTS}"),
            )
        }))?;
        self.policy.check(file, line)?;
        #[cfg(feature = "endpoint")]
        if self.waivers.iter().any(|it| it.text.trim().is_empty() || it.reason.trim().is_empty()) {
            return Err(Error::at(file, line, "`waive` takes the text of a piece, and a reason"));
        }
        self.calls.application.check(file, line)?;
        self.check_judges()
    }

    fn check_judges(&self) -> Result<()> {
        let (mut names, mut errors) = (HashSet::new(), Vec::new());
        for judge in &self.judges {
            errors.extend(judge.mistakes());
            if !names.insert(judge.name) {
                let cause = format_args!("two judges are named `{}`", judge.name);
                errors.push(Error::at(self.declaration.file, self.declaration.line, cause));
            }
        }
        Error::all(errors)
    }
}
