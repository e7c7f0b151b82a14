//! What a run shows, what it does not, and when its decision lapses.

use serde::Serialize;

use super::coverage::THIN;
use super::{Summary, wording};
use crate::gate::Reason;
use crate::record::Fitness;
use crate::record::Replies;
use crate::text::count;

/// With fewer cases, a 95% interval can be more than 20 points wide.
const SMALL_SET: usize = 100;

#[derive(Debug, Serialize)]
pub struct Claims {
    pub(crate) supports: Vec<String>,
    pub(crate) does_not_support: Vec<String>,
    pub(crate) decide_again_if: Vec<String>,
}

impl Summary<'_> {
    pub fn claims(&self) -> Claims {
        Claims {
            supports: self.supports(),
            does_not_support: self.does_not_support(),
            decide_again_if: self.decide_again_if(),
        }
    }

    fn supports(&self) -> Vec<String> {
        let (decision, names) = (self.decision, &self.names);
        let Some(now) = decision.figures.overall.now.filter(|_| !decision.has(Reason::Count))
        else {
            return vec!["Nothing: no case ran.".to_owned()];
        };
        let build = if self.run.is_stale { "Another build" } else { "This build" };
        let mut lines = vec![format!(
            "{build} passes {} of attempts on {}.",
            wording::rate(&now),
            count(self.coverage.cases, "case")
        )];
        if self.decision.is_accepted() {
            lines.push("These results are now the baseline.".to_owned());
        } else if let Some(difference) = decision.figures.difference {
            let is_real = difference.p_value <= decision.gate.policy.false_alarm_rate;
            let (points, p) = (difference.mean.abs() * 100.0, wording::p_value(difference.p_value));
            let way = if difference.mean > 0.0 { "higher" } else { "lower" };
            lines.push(match (difference.mean == 0.0, is_real) {
                (true, _) => "On the cases compared, the pass rate equals the baseline's.".to_owned(),
                (_, true) => format!(
                    "On the cases compared, the pass rate is {points:.1} points {way} than the baseline's, more than chance explains ({p})."
                ),
                (_, false) => format!(
                    "On the cases compared, the pass rate is {points:.1} points {way} than the baseline's, which chance could explain ({p})."
                ),
            });
            lines.push(format!(
                "Case by case, it shows {} and {} in {}.",
                count(names.regressions.len(), "regression"),
                count(names.wins.len(), "win"),
                count(difference.cases, "paired case"),
            ));
        }
        if !decision.checks.is_empty() {
            let holding = decision.checks.iter().filter(|check| check.holds).count();
            lines.push(format!("It meets {holding} of {}.", count(decision.checks.len(), "rule")));
        }
        lines
    }

    fn does_not_support(&self) -> Vec<String> {
        let (run, figures, coverage) = (self.run, &self.decision.figures, &self.coverage);
        let mut lines = Vec::new();
        let mut add = |applies: bool, line: &dyn Fn() -> String| lines.extend(applies.then(line));
        let unresolved = figures.attempts.unresolved() as usize;
        add(unresolved > 0, &|| {
            format!("An exact rate: there is no verdict for {}.", count(unresolved, "attempt"))
        });
        for judge in self.judges().iter().filter(|judge| judge.fitness != Fitness::Fit) {
            add(true, &|| {
                let name = &judge.name;
                format!(
                    "The verdicts of `{name}`: an uncalibrated judge may pass what should fail."
                )
            });
        }
        add(run.is_stale, &|| {
            "Anything about this build: another made the results, or other labels did.".to_owned()
        });
        add(!run.scope.is_whole, &|| {
            let pinned = count(run.cases.pinned, "case");
            format!("The whole suite: the run covers {} of {pinned}.", run.scope.cases.len())
        });
        add(!self.decision.gate.has_baseline, &|| {
            "Better or worse: there is no baseline.".to_owned()
        });
        add(self.doubtful_gains() > 0, &|| {
            let cases = count(self.doubtful_gains(), "case");
            format!("Better or worse: {cases} gained a pass as the function or scorer changed.")
        });
        if let Some(now) = figures.overall.now {
            add(coverage.cases < SMALL_SET, &|| {
                format!(
                    "A precise rate: the set is small, and {} leave it anywhere from {}.",
                    count(coverage.cases, "case"),
                    wording::range(now.interval)
                )
            });
        }
        add(coverage.with_one_attempt > 0, &|| {
            let cases = count(coverage.with_one_attempt, "case");
            format!("Reliability: {cases} had one attempt, which cannot show how results vary.")
        });
        add(!self.names.suspected.is_empty(), &|| {
            let cases = count(self.names.suspected.len(), "case");
            format!("That nothing else got worse: {cases} fell sharply, short of proof.")
        });
        let thin = coverage.thin_slices().count();
        add(thin > 0, &|| {
            format!("A rate for every slice: {} had fewer than {THIN} cases.", count(thin, "slice"))
        });
        let ignored = self.decision.comparisons.len() - coverage.cases;
        add(ignored > 0 && run.cases.pin_holds(), &|| {
            format!("Anything about the {} that did not run.", count(ignored, "ignored case"))
        });
        add(figures.measures.replayed_calls > 0, &|| {
            let calls = count(figures.measures.replayed_calls, "call");
            format!("How the model answers today: recordings answered {calls}.")
        });
        add(true, &|| {
            "A release: a pass is no permission to release, and covers no input unlike these cases."
                .to_owned()
        });
        lines
    }

    fn decide_again_if(&self) -> Vec<String> {
        let (evidence, measures) = (&self.evidence, &self.decision.figures.measures);
        let mut lines = vec![match &evidence.checkout {
            Some(checkout) if checkout.dirty => {
                "The code or a prompt changes. The tree was dirty, so no commit names what ran."
                    .to_owned()
            }
            Some(checkout) => {
                format!("The code or a prompt changes from commit {:.10}.", checkout.commit)
            }
            None => "The code or a prompt changes.".to_owned(),
        }];
        if !evidence.labels.is_empty() {
            let labels = evidence.labels.iter().map(|(name, value)| format!("{name} ({value})"));
            lines.push(format!("One of these changes: {}.", labels.collect::<Vec<_>>().join(", ")));
        }
        if measures.live_calls + measures.replayed_calls > 0 {
            let check = if evidence.replies == Replies::Fresh { "another" } else { "a" };
            lines.push(format!(
                "The provider changes its model, which only {check} --fresh run shows."
            ));
        }
        if !self.judges().is_empty() {
            lines.push("A judge's rubric, model or settings change.".to_owned());
        }
        lines.push("A case, a data file, a scorer, the baseline or the policy changes.".to_owned());
        lines.push("Real inputs drift away from these cases.".to_owned());
        lines
    }
}
