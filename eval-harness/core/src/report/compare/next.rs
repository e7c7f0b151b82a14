//! The commands that follow a comparison: to finish it, or to promote one of its variants.

use std::path::Path;

use super::SideBySide;
use super::findings::lasting_reasons;
use crate::gate::{Candidate, Reason};
use crate::record::{Cause, Replies};
use crate::report::{Step, judges, wording};
use crate::sort::sort_by_key;

impl SideBySide<'_> {
    pub(in crate::report) fn next(&self) -> Vec<Step> {
        let (list, reasons) = (&self.variants.list, &self.variants.reasons);
        if reasons.is_empty() {
            return list.iter().zip(&self.folders).map(|(it, at)| self.promote(it, at)).collect();
        }
        let step = |advice: &str, command| Step { advice: advice.to_owned(), command };
        if reasons.contains_key(&Reason::Stale) {
            return vec![step("another build made these results; run", Some(self.again(&[])))];
        }
        let mut unfit: Vec<_> = list.iter().flat_map(|it| &it.decision.run.judges).collect();
        unfit.retain(|judge| !judge.may_gate());
        sort_by_key(&mut unfit, |judge| &judge.name);
        unfit.dedup_by_key(|judge| &judge.name);
        let target = self.invocation.target;
        let mut steps: Vec<_> = unfit.iter().filter_map(|it| judges::step(it, target)).collect();
        if reasons.keys().any(|reason| *reason != Reason::UnfitJudge) {
            steps.push(self.resume());
        }
        steps
    }

    fn resume(&self) -> Step {
        let mut unresolved = (0..self.folders.len()).flat_map(|at| self.unresolved(at));
        let lacks_recordings =
            unresolved.any(|line| line.cause.is_some_and(Cause::lacks_recording));
        let replies = match self.variants.first().decision.run.header.replies {
            Replies::Replay if !lacks_recordings => None,
            Replies::Replay | Replies::Live => Some("--live".to_owned()),
            Replies::Fresh => Some("--fresh".to_owned()),
        };
        let advice = if lacks_recordings {
            "to make and record the calls that have no recording"
        } else {
            "mend any cause, then run what is left (without --resume if you changed code)"
        };
        // Recordings are made on a developer's machine, where CI's run is not there to resume.
        let is_elsewhere = self.invocation.audience.is_ci && lacks_recordings;
        let resume = (!is_elsewhere).then(|| "--resume".to_owned());
        let out = self.out.filter(|_| !is_elsewhere).map(|out| format!("--out={}", out.display()));
        let cost = self.invocation.max_cost.map(|usd| format!("--max-cost={usd}"));
        let more: Vec<_> = [resume, out, replies, cost].into_iter().flatten().collect();
        Step { advice: advice.to_owned(), command: Some(self.again(&more)) }
    }

    fn again(&self, more: &[String]) -> String {
        let names: Vec<_> = self.variants.list.iter().map(|it| it.variant().to_string()).collect();
        let mut arguments = self.variants.first().decision.run.scope.selection.arguments();
        arguments.push(format!("--compare={}", names.join(",")));
        arguments.extend_from_slice(more);
        self.invocation.target.command(&arguments)
    }

    /// Makes the run in `folder` the default baseline.
    fn promote(&self, candidate: &Candidate<'_>, folder: &Path) -> Step {
        let (decision, name) = (&candidate.decision, candidate.variant());
        // Cargo starts a test binary in the root of its package.
        let folder = folder.strip_prefix(&self.invocation.target.root).unwrap_or(folder);
        let mut arguments = decision.run.scope.selection.arguments();
        arguments.extend([
            "--accept".to_owned(),
            "--from".to_owned(),
            folder.display().to_string(),
        ]);
        let mut remarks = Vec::new();

        // Every declared attempt has its verdict, so it is the baseline that asks for more.
        let needs_attempts = decision.has(Reason::Unresolved);
        let measures = &decision.figures.measures;
        let calls_a_model = measures.live_calls + measures.replayed_calls > 0;
        if needs_attempts {
            arguments.push("--resume".to_owned());
        }
        // Further attempts may show a loss that these results do not.
        let goes_on = needs_attempts || !decision.top_ups(true).attempts.is_empty();
        if needs_attempts && decision.run.header.is_fresh() {
            arguments.push("--fresh".to_owned());
        } else if goes_on && calls_a_model {
            arguments.push("--live".to_owned());
        }
        remarks.extend(goes_on.then(|| "it makes further attempts".to_owned()));
        if goes_on || decision.needs_reason() {
            arguments.extend(["--reason".to_owned(), format!("chose {name} in a comparison")]);
        }
        if decision.needs_reason() {
            let mut settled = decision.reasons.clone();
            settled.retain(|reason, _| reason.is_settled_by_accepting());
            remarks.push(format!("it accepts {}", wording::reasons(&settled)));
        }
        remarks
            .extend(lasting_reasons(candidate).map(|why| format!("the gate still blocks: {why}")));

        let remarks =
            if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join("; ")) };
        let command = Some(self.invocation.target.command(&arguments));
        Step { advice: format!("to promote {name}{remarks}"), command }
    }
}
