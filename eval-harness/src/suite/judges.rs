//! The judges of a suite, and which of them a run rests on.

use std::collections::BTreeSet;

use super::Suite;
use super::session::Session;
use crate::error::{Error, Result};
use crate::gate::Run;
use crate::judge::Judge;
use crate::judge::calibration::{Calibration, Ledger, Standing};

impl Suite {
    /// Declares a judge that cases use, so that `--calibrate` can test it. A run blocks if it uses a
    /// judge that is not declared, or not fit.
    ///
    /// ```no_run
    /// # #[cfg(feature = "judge")] mod evals {
    /// use eval_harness::judge::{Judge, Model, Rubric};
    ///
    /// static REFUSES: Judge = Judge::new("refuses", Rubric::REFUSAL, Model::named("gpt-4.1-mini"))
    ///     .held_out("golden/refusals-held-out.csv");
    ///
    /// fn main() -> std::process::ExitCode {
    ///     eval_harness::suite!(expected_cases = 12).judge(&REFUSES).run()
    /// }
    /// # }
    /// # fn main() {}
    /// ```
    pub fn judge(mut self, judge: &'static Judge) -> Self {
        self.policy.judges.extend(judge.settings());
        self.judges.push(judge);
        self
    }

    pub(super) fn check_judges(&self) -> Result<()> {
        let (mut names, mut errors) = (BTreeSet::new(), Vec::new());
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

impl Session {
    /// Of each judge that the run record says an attempt used.
    pub(super) fn standings(&self, run: &Run) -> Result<Vec<Standing>> {
        let mut used = BTreeSet::new();
        for comparison in &run.comparisons {
            for judge in comparison.results.judges() {
                used.insert((&*judge.name, judge.digest));
            }
        }
        if used.is_empty() {
            return Ok(Vec::new());
        }
        let ledger = Ledger::read(&self.target.committed())?;
        let standing = |(name, digest)| match self
            .suite
            .judges
            .iter()
            .find(|it| it.name == name && it.digest() == digest)
        {
            Some(judge) => Ok(Calibration::read(judge, &self.target.root)?.standing(&ledger)),
            None => Ok(Standing::undeclared(name, digest)),
        };
        used.into_iter().map(standing).collect()
    }
}
