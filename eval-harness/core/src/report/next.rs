//! What to do next, as commands to paste.

use super::{Step, Summary};

use crate::gate::{Accepted, Change, Reason, Refusal};

use crate::record::{Cause, Ending, Replies, Selection};

/// Stands for the reason in a suggested command, and is itself none.
pub const REASON_TO_FILL_IN: &str = "why this is right";

impl Summary<'_> {
    pub(super) fn next(&self) -> Vec<Step> {
        steps(self)
    }

    /// The command that runs `case` alone, as this run did.
    #[cfg(feature = "html")]
    pub(super) fn rerun(&self, case: &crate::record::Case) -> String {
        let ignored = self.run.scope.selection.ignored;
        let filters = vec![case.name.to_string()];
        let alone = Selection { filters, exact: true, ignored, ..Selection::default() };
        let replies = match self.evidence.replies {
            Replies::Replay => None,
            Replies::Live => Some("--live".to_owned()),
            Replies::Fresh => Some("--fresh".to_owned()),
        };
        Commands(self).run(&alone, replies.as_slice())
    }

    pub(super) fn review_command(&self) -> String {
        let mut arguments = self.run.scope.selection.arguments();
        arguments.extend(self.evidence.variant.name().map(|name| format!("--variant={name}")));
        arguments.push("--review".to_owned());
        arguments.extend(self.decision.top_ups(true).calls_a_model.then(|| "--live".to_owned()));
        self.invocation.target.command(&arguments)
    }
}

fn steps(summary: &Summary<'_>) -> Vec<Step> {
    let Summary { decision, run, invocation, .. } = summary;
    let commands = Commands(summary);
    let step = |advice: &str, command| Step { advice: advice.to_owned(), command };
    let mut steps = Vec::new();

    if decision.has(Reason::Count) {
        let suite = &summary.invocation.target.declaration;
        let (found, names) = (run.cases.len(), &summary.names);
        if found == 0 {
            return vec![step("restore the cases: a suite cannot be empty", None)];
        }
        let restore = if names.removed.is_empty() { "" } else { "restore what is gone, or " };
        let advice = format!("{restore}set the count at {}:{} to {found}", suite.file, suite.line);
        return vec![if names.added.is_empty() && names.removed.is_empty() {
            step(&advice, None)
        } else {
            step(&format!("{advice} and run"), Some(commands.accept(&Selection::default(), false)))
        }];
    }
    if decision.has(Reason::Stale) {
        let again = if run.header.is_fresh() {
            // Resuming makes every attempt again, on the replies that are paid for.
            commands.again(&["--fresh".to_owned(), "--resume".to_owned()])
        } else if invocation.is_accepting {
            commands.accept(&run.scope.selection, false)
        } else {
            commands.again(&[])
        };
        return vec![step(
            "another build made these results, or a tracked file has changed; run again",
            Some(again),
        )];
    }
    let unfit = summary.judges().iter().filter(|judge| !judge.may_gate());
    steps.extend(unfit.filter_map(|judge| super::judges::step(judge, summary.invocation.target)));
    if commands.is_unresolved_for(|cause| cause == Cause::VolatileRequest) {
        let advice = "if the date or id above changes on every run, pin or mask it first; then run";
        steps.push(step(advice, Some(commands.again(&["--live".to_owned()]))));
        return steps;
    }
    if run.ending != Ending::Finished || decision.has(Reason::Unresolved) {
        let is_missing = decision.figures.attempts.missing > 0;
        if is_missing && run.ending == Ending::Finished && invocation.is_stored {
            steps.push(step(
                "if a shard or partition is not among the runs given to --from, add it",
                None,
            ));
        }
        let advice = if is_missing {
            "run what is left"
        } else if commands.lacks_recordings() {
            "to make and record the calls that have no recording"
        } else if invocation.is_stored && !decision.wanted.is_empty() {
            "the suite may have shifted; make the further attempts that tell"
        } else {
            "mend the cause, then run what is unresolved (without --resume if you changed code)"
        };
        steps.push(step(advice, Some(commands.resume())));
        return steps;
    }

    if let Some(Accepted::Refused(Refusal::DoesNotReplay { .. })) = decision.accepted {
        let advice = "make the case give the same result on the same replies, with calls of its own \
                  (`serial` and `.redirect` keep shared setup apart); then run";
        steps.push(step(advice, Some(commands.again(&["--live", "--accept"].map(str::to_owned)))));
        return steps;
    }
    if decision.has(Reason::NoSource) {
        steps.push(step("give each added case a `source`: the policy requires one", None));
    }
    if decision.has(Reason::CriticalFailure) {
        steps.push(step("fix the critical cases: accepting cannot make their failure pass", None));
        if matches!(decision.accepted, Some(Accepted::Refused(Refusal::Because(_)))) {
            return steps;
        }
    }
    if decision.has(Reason::Floor) || decision.has(Reason::Budget) {
        steps.push(step(
            "meet each broken rule, or change the policy and accept that with a reason",
            None,
        ));
    }
    steps.extend(noise_advice(summary).map(|advice| step(&advice, None)));
    let has_wins = !summary.names.wins.is_empty()
        || !summary.names.improved.is_empty()
        || decision.shifts.iter().any(|shift| shift.proven);
    let is_other_variant = summary.evidence.variant != summary.evidence.against;
    if is_other_variant && summary.decision.is_accepted() {
        let (from, to) = (&summary.evidence.variant, &summary.evidence.against);
        steps.push(step(
            &format!("now make the system do for `{to}` what it does for `{from}`"),
            None,
        ));
        return steps;
    }
    // A variant that changes no verdict is the likeliest to be promoted.
    let is_refused = matches!(
        decision.accepted,
        Some(Accepted::Refused(Refusal::NeedsReason | Refusal::NeedsTopUps))
    );
    let is_as_good = is_other_variant && decision.reasons.is_empty();
    if !decision.has(Reason::NoSource)
        && !decision.has(Reason::UnfitJudge)
        && (has_wins
            || is_as_good
            || is_refused
            || decision.reasons.keys().any(|reason| reason.is_settled_by_accepting()))
    {
        let advice = match summary.decision.accepted {
            Some(Accepted::Refused(Refusal::NeedsReason)) => {
                "say why in your own words, to accept it"
            }
            Some(Accepted::Refused(Refusal::NeedsTopUps)) => "to make those attempts, and accept",
            _ if is_other_variant => {
                "to promote this run to the baseline that it was compared with"
            }
            _ if decision.has(Reason::NoBaseline) => "to make these results the baseline",
            _ if decision.needs_reason() => "fix what got worse, or accept it with a reason",
            _ => "to accept these changes",
        };
        steps.push(step(
            advice,
            Some(commands.accept(&run.scope.selection, commands.accepts_stored_run())),
        ));
        steps
            .extend(commands.review().map(|it| step("or go through them one at a time", Some(it))));
    }
    steps
}

/// Verdicts that flip both ways on new replies are what an unchanged, noisy model gives.
fn noise_advice(summary: &Summary<'_>) -> Option<String> {
    let flipped =
        |change| summary.notable.iter().any(|it| it.has(change) && it.flipped_on_new_replies());
    let suite = &summary.invocation.target.declaration;
    (flipped(Change::Regression) && flipped(Change::Win)).then(|| {
        format!(
            "cases flipped both ways on new replies, which looks like noise; to tell it from \
             change, add `.baseline_attempts(20)` to the suite at {}:{}",
            suite.file, suite.line
        )
    })
}

struct Commands<'a>(&'a Summary<'a>);

impl Commands<'_> {
    /// A stored run is the one that was reviewed, but is of no use on another machine.
    fn accepts_stored_run(&self) -> bool {
        let (summary, invocation) = (self.0, &self.0.invocation);
        summary.evidence.variant != summary.evidence.against
            || summary.evidence.replies == Replies::Fresh
            || invocation.is_stored
            || summary.decision.figures.measures.top_up_attempts > 0
            || !(invocation.audience.is_ci
                || summary.is_under_nextest()
                || summary.decision.has(Reason::NoBaseline))
    }

    fn accept(&self, selection: &Selection, from_stored: bool) -> String {
        let (summary, evidence) = (self.0, &self.0.evidence);
        let mut arguments = selection.arguments();
        arguments.extend(evidence.against.name().map(|name| format!("--variant={name}")));
        arguments.push("--accept".to_owned());
        if let Some(folder) = summary.invocation.folder.filter(|_| from_stored) {
            let is_last = evidence.variant == evidence.against;
            let run = if is_last { "last".to_owned() } else { folder.display().to_string() };
            arguments.extend(["--from".to_owned(), run]);
        }
        if summary.decision.top_ups(summary.decision.needs_reason()).calls_a_model {
            arguments.push("--live".to_owned());
        }
        if summary.decision.needs_reason() {
            arguments.extend(["--reason".to_owned(), REASON_TO_FILL_IN.to_owned()]);
        }
        summary.invocation.target.command(&arguments)
    }

    /// For a person who has several changes to decide on.
    fn review(&self) -> Option<String> {
        let Summary { decision, evidence, invocation, .. } = self.0;
        let is_of_use = decision.gate.has_baseline
            && evidence.variant == evidence.against
            && !(invocation.audience.is_ci || self.0.is_under_nextest())
            && decision.agenda().len() > 1;
        is_of_use.then(|| self.0.review_command())
    }

    fn lacks_recordings(&self) -> bool {
        self.is_unresolved_for(Cause::lacks_recording)
    }

    fn is_unresolved_for(&self, is_cause: fn(Cause) -> bool) -> bool {
        let unresolved = self.0.notable.iter().take_while(|comparison| comparison.is_unresolved());
        let mut attempts = unresolved.flat_map(|comparison| comparison.results.iter());
        attempts.any(|(_, ended)| {
            ended.outcome.is_unresolved()
                && self.0.lines.get(ended).is_ok_and(|line| line.cause.is_some_and(is_cause))
        })
    }

    fn resume(&self) -> String {
        let replies = match self.0.evidence.replies {
            Replies::Replay if !self.lacks_recordings() => None,
            Replies::Replay | Replies::Live => Some("--live".to_owned()),
            Replies::Fresh => Some("--fresh".to_owned()),
        };
        let cost = self.0.invocation.max_cost.map(|usd| format!("--max-cost={usd}"));
        // Recordings are made on a developer's machine, where CI's run is not there to resume.
        let is_elsewhere = self.0.invocation.audience.is_ci && self.lacks_recordings();
        let resume = (!self.0.is_under_nextest() && !is_elsewhere).then(|| "--resume".to_owned());
        self.again(&[resume, replies, cost].into_iter().flatten().collect::<Vec<_>>())
    }

    fn again(&self, more: &[String]) -> String {
        self.run(&self.0.run.scope.selection, more)
    }

    fn run(&self, selection: &Selection, more: &[String]) -> String {
        let evidence = &self.0.evidence;
        let mut arguments = selection.arguments();
        arguments.extend(evidence.variant.name().map(|name| format!("--variant={name}")));
        if evidence.against != evidence.variant {
            arguments.push(format!("--against={}", evidence.against));
        }
        arguments.extend_from_slice(more);
        self.0.invocation.target.command(&arguments)
    }
}
