//! A summary's figures and evidence in words, as labelled lines that any report can lay out.

use super::{Summary, wording};
use crate::gate::{Accepted, Refusal, Unit};
use crate::record::Ending;
use crate::record::Replies;
use crate::record::Usage;
use crate::stats::Difference;
use crate::text::{count, some_of};

/// How many of a list are named.
const NAMED: usize = 3;

/// On fewer cases an interval spans most of the scale, and a p-value can hardly be small.
const ENOUGH_CASES: usize = 10;

/// A label and its text.
pub(super) type Fact = (&'static str, String);

impl Summary<'_> {
    /// Such as "block (2 regressions)".
    pub(super) fn conclusion(&self) -> String {
        if self.decision.passes() {
            return "pass".to_owned();
        }
        format!("block ({})", wording::reasons(&self.decision.reasons))
    }

    /// Why the run ended as it did, and what came of accepting it.
    pub(super) fn ending(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        if let Ending::Stopped(why) = &self.run.ending {
            facts.push(("stopped", why.clone()));
        }
        facts.extend(self.decision.accepted.as_ref().map(|accepted| match accepted {
            Accepted::Written(settled, _) if settled.is_empty() => {
                ("accepted", "no change of verdict".to_owned())
            }
            Accepted::Written(settled, _) => ("accepted", wording::reasons(settled)),
            Accepted::Refused(Refusal::Because(reason)) => {
                ("refused", format!("the baseline is unchanged: {reason}"))
            }
            Accepted::Refused(Refusal::DoesNotReplay { case, replayed }) => {
                ("refused", format!("`{case}` does not replay as it ran: {replayed}"))
            }
            Accepted::Refused(Refusal::NeedsReason) => {
                ("refused", "a loss, a lower entry or a looser gate needs --reason".to_owned())
            }
            Accepted::Refused(Refusal::NeedsTopUps) => {
                ("refused", format!("it takes {}", wording::top_ups(&self.decision.top_ups(true))))
            }
        }));
        facts
    }

    pub(super) fn wrong_count(&self) -> String {
        wording::wrong_count(&self.run.cases)
    }

    pub(super) fn rescoring(&self) -> Option<Fact> {
        let changed = count(self.run.rescored.as_ref()?.len(), "stored verdict");
        Some(("rescored", format!("{changed} changed")))
    }

    pub(super) fn rates(&self) -> Vec<Fact> {
        let overall = &self.decision.figures.overall;
        let rates = [("before", &overall.before), ("now", &overall.now)].into_iter();
        let words =
            if self.coverage.cases < ENOUGH_CASES { wording::rate } else { wording::estimate };
        rates.filter_map(|(label, rate)| Some((label, words(rate.as_ref()?)))).collect()
    }

    /// Where a run repeats the baseline's own conditions exactly, each change is a fact, and a
    /// large p-value beside it would only suggest that it is noise.
    fn is_worth_testing(&self, difference: &Difference) -> bool {
        let Self { decision, evidence, .. } = self;
        let is_exact = decision.figures.measures.live_calls == 0
            && evidence.variant == evidence.against
            && !decision.comparisons.iter().any(|comparison| comparison.is_left_to_chance());
        let is_proven = difference.p_value <= decision.gate.policy.false_alarm_rate;
        is_proven || !is_exact && difference.cases >= ENOUGH_CASES
    }

    /// All that bears on the result, apart from the rates.
    pub(super) fn results(&self) -> Vec<Fact> {
        let (figures, names) = (&self.decision.figures, &self.names);
        let mut facts = Vec::new();
        if let Some(difference) = self
            .decision
            .figures
            .difference
            .filter(|d| d.mean != 0.0 || d.interval.is_some_and(|i| i.high > 0.0))
        {
            let is_tested = self.is_worth_testing(&difference);
            let words = if is_tested { wording::difference } else { wording::points };
            facts.push(("change", words(&difference)));
        }
        facts.extend(self.shifts());
        facts.extend(self.quality());
        if figures.attempts.declared > 0 {
            facts.push(("attempts", wording::attempts(&figures.attempts)));
        }
        if let (Some(&(k @ 2.., at)), Some(&(_, all))) =
            (figures.pass_at_k.last(), figures.pass_all_k.last())
        {
            let (at, all) = (wording::range(at), wording::range(all));
            facts.push(("repeats", format!("pass@{k} {at}, pass^{k} {all}")));
        }
        if figures.measures.confirmation_attempts > 0 {
            let attempts = count(figures.measures.confirmation_attempts, "more attempt");
            facts.push(("confirmed", format!("with {attempts}, outside the rates")));
        }
        if figures.measures.top_up_attempts > 0 {
            let attempts = count(figures.measures.top_up_attempts, "more attempt");
            facts.push(("deepened", format!("with {attempts}, outside the rates")));
        }
        let kinds = [
            (names.known_failures.len(), "known to fail"),
            (names.flaky.len(), "flaky"),
            (names.suspected.len(), "suspected"),
            (names.ignored.len(), "ignored"),
        ];
        let kinds: Vec<_> =
            kinds.iter().filter(|(n, _)| *n > 0).map(|(n, kind)| format!("{n} {kind}")).collect();
        facts.extend((!kinds.is_empty()).then(|| ("cases", kinds.join(", "))));
        facts.extend(
            (!names.flaky.is_empty()).then(|| ("flaky", some_of(names.flaky.iter(), NAMED))),
        );
        facts
    }

    pub(super) fn spending(&self) -> Vec<Fact> {
        let measures = &self.decision.figures.measures;
        let mut facts = Vec::new();
        for (label, usage) in [
            ("system", measures.usage),
            ("scorers", measures.scorer_usage),
            ("aside", measures.aside_usage),
            ("fixtures", measures.fixture_usage),
            ("confirming", measures.confirmation_usage),
            ("deepening", measures.top_up_usage),
        ] {
            let spent = |usage: Usage| ("usage", format!("{label}: {}", wording::usage(usage)));
            facts.extend(usage.map(spent));
        }
        let (live, replayed) = (measures.live_calls, measures.replayed_calls);
        if live + replayed > 0 {
            facts.push(("calls", format!("{live} live, {replayed} replayed")));
        }
        facts
    }

    pub(super) fn measures(&self) -> Vec<Fact> {
        let measures = &self.decision.figures.measures;
        let mut facts = Vec::new();
        if let Some(latency) = measures.latency_ms {
            let [p50, p95, max] = [latency.p50, latency.p95, latency.max]
                .map(|ms| wording::amount(ms, Unit::Milliseconds));
            facts.push(("latency", format!("median {p50}, p95 {p95}, slowest {max}")));
        }
        facts.push(match measures.mean_cost_usd {
            Some(usd) => ("cost", format!("{} an attempt", wording::amount(usd, Unit::Usd))),
            None if measures.usage.is_some() => ("cost", "unknown: usage has no price".to_owned()),
            None => ("cost", "no usage was reported".to_owned()),
        });
        facts.extend(self.spending());
        facts.extend(measures.mean_score.map(|mean| ("mean score", format!("{mean:.3}"))));
        for (name, &mean) in &measures.metrics {
            facts.push(("metric", format!("{name}: mean {}", wording::amount(mean, Unit::Number))));
        }
        facts
    }

    pub(super) fn covered(&self) -> Vec<Fact> {
        let coverage = &self.coverage;
        let share = |cases: usize| format!("{cases} of {}", count(coverage.cases, "case"));
        let pinned = count(self.run.cases.pinned, "pinned case");
        let mut facts = vec![
            ("ran", format!("{} of {pinned}", coverage.cases)),
            ("critical", share(coverage.critical)),
            ("with a source", share(coverage.with_source)),
            ("repeated", share(coverage.cases - coverage.with_one_attempt)),
            ("in a slice", share(coverage.cases - coverage.in_no_slice)),
        ];
        let thin: Vec<_> = coverage.thin_slices().collect();
        facts.extend((!thin.is_empty()).then(|| ("thin slices", some_of(thin.iter(), NAMED))));
        facts
    }

    pub(super) fn grounds(&self) -> Vec<Fact> {
        let (evidence, sources) = (&self.evidence, &self.evidence.sources);
        let measures = &self.decision.figures.measures;
        let commit = evidence.checkout.as_ref().map_or("none".to_owned(), |checkout| {
            format!("{}, tree {}", checkout.commit, if checkout.dirty { "dirty" } else { "clean" })
        });
        let live = measures.live_calls + measures.live_fixtures;
        let replayed = measures.replayed_calls + measures.replayed_fixtures;
        let replies = match (live, replayed, evidence.replies) {
            (0, 0, _) => "no call went through the harness",
            (0, ..) => "replayed",
            (_, 0, Replies::Fresh) => "live, every call made anew",
            (_, 0, _) => "live",
            _ => "some live, some replayed",
        };
        let policy: Vec<_> =
            evidence.policy.0.iter().map(|(name, value)| format!("{name} {value}")).collect();
        let mut facts = vec![
            ("commit", commit),
            ("variant", format!("{}, against {}", evidence.variant, evidence.against)),
            ("replies", replies.to_owned()),
            ("policy", policy.join(", ")),
            ("case set", evidence.case_set.to_string()),
        ];
        facts.extend(evidence.labels.iter().map(|(k, value)| ("label", format!("{k}: {value}"))));
        let baseline = sources.baseline.iter().map(|file| ("baseline", file));
        for (label, hashed) in baseline.chain(sources.data.iter().map(|file| ("data", file))) {
            facts.push((label, format!("{}, SHA-256 {}", hashed.file, hashed.sha256)));
        }
        facts
    }
}
