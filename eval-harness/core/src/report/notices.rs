//! What a reader should know beside the decision.

use super::Summary;
use super::facts::Fact;
use crate::gate::Sensitivity;
use crate::text::count;

impl Summary<'_> {
    /// What the files tell ahead of the figures. The terminal has more room for some of it.
    pub(super) fn notices(&self) -> Vec<Fact> {
        let mut facts = self.ending();
        if !self.run.cases.pin_holds() {
            facts.push(("count", self.wrong_count()));
        }
        facts.extend(
            self.decision.loosened.iter().map(|setting| ("looser policy", setting.clone())),
        );
        facts.extend(self.decision.tightened.iter().map(|it| ("stricter policy", it.clone())));
        facts.extend(self.rescoring());
        facts.extend(self.misses.iter().flat_map(|misses| misses.facts()));
        facts.extend(self.judge_warnings().map(|warning| ("judge", warning)));
        facts.extend(self.notes().into_iter().map(|note| ("note", note)));
        facts
    }

    /// How many recordings the attempts that have a verdict did not ask for.
    pub(super) fn unused_recordings(&self) -> usize {
        let attempts = self.decision.comparisons.iter().flat_map(|it| it.results.iter());
        let resolved = attempts.filter(|(_, ended)| !ended.outcome.is_unresolved());
        resolved.filter_map(|(_, ended)| Some(ended.extras.as_ref()?.unused_recordings)).sum()
    }

    /// What a reader should know, and that blocks nothing by itself.
    pub fn notes(&self) -> Vec<String> {
        let (run, mut notes) = (self.run, Vec::new());
        if !run.cases.pin_holds() {
            return notes;
        }
        let unused = self.unused_recordings();
        if unused > 0 && !self.decision.is_accepted() {
            notes.push(format!(
                "no case used {}, which accepting the whole suite removes",
                count(unused, "recording")
            ));
        }
        if !run.scope.is_whole {
            notes.push(format!(
                "partial run, {} of {}: the rules for the whole suite were not applied",
                run.scope.cases.len(),
                count(run.cases.pinned, "case"),
            ));
        }
        if self.decision.is_accepted()
            && self.decision.comparisons.iter().any(|it| it.awaits_the_suite())
        {
            let note = "run the whole suite with --live before you commit: its test may need further attempts of these cases";
            notes.push(note.to_owned());
        }
        notes.extend(self.cut_off.note());
        let entries = self.decision.comparisons.iter().filter_map(|comparison| comparison.entry);
        if entries.into_iter().any(|entry| entry.verdicts_only) {
            let note =
                "the baseline keeps only verdicts; accepting once will protect values and parts";
            notes.push(note.to_owned());
        }
        if let Some(Sensitivity { attempts, caught_at, attempts_for_half }) = self.sensitivity {
            notes.push(format!(
                "with a baseline of {attempts} attempts, a case that always passed is caught only if it falls to {:.0}%; \
                 catching a fall to 50% takes `.baseline_attempts({attempts_for_half})`",
                caught_at * 100.0
            ));
        }
        notes
    }
}
