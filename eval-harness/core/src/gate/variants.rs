//! Runs of several variants on the same cases, each set against the first.

use std::collections::BTreeMap;

use serde::Serialize;

use super::figures::Clusters;
use super::{Comparison, Decision, Gate, Reason};
use crate::record::{Aspect, IgnoredCases, Variant};
use crate::stats::{Corrected, holm, mean};

pub struct Variants<'a> {
    /// In the order given.
    pub list: Vec<Candidate<'a>>,
    /// Why the results are not fit to choose by.
    pub reasons: BTreeMap<Reason, usize>,
}

pub struct Candidate<'a> {
    /// What the gate would make of its run, were that promoted.
    pub decision: Decision<'a>,
    /// In pass rate, over the cases that have all their verdicts here and in the first.
    pub difference: Option<Corrected>,
    /// Only where scores say more than verdicts do.
    pub(crate) score_difference: Option<Corrected>,
    /// How many cases pass more often than in the first, and less often.
    pub(crate) cases_better: usize,
    pub(crate) cases_worse: usize,
}

/// How a variant does against the first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Contrast {
    Better,
    Worse,
    NoProvenDifference,
}

/// The differences of one variant from the first, case by case.
#[derive(Default)]
struct Paired<'a> {
    rates: Clusters<'a, (f64, usize)>,
    scores: Clusters<'a, (f64, usize)>,
    is_graded: bool,
    better: usize,
    worse: usize,
}

impl Gate {
    /// A gate that asks for no attempt beyond the declared ones. It still knows the old names of
    /// moved cases, under which their recordings lie.
    pub fn asking_nothing(mut self) -> Self {
        self.is_settled = true;
        self
    }
}

impl<'a> Variants<'a> {
    /// `decisions` are on the same selection of cases.
    pub fn new(decisions: Vec<Decision<'a>>) -> Self {
        let pairs: Vec<_> =
            decisions[1..].iter().map(|it| Paired::new(&decisions[0], it)).collect();
        let rates: Vec<_> = pairs.iter().map(|pair| pair.rates.values.clone()).collect();
        let graded = pairs.iter().any(|pair| pair.is_graded);
        let scores = |pair: &Paired<'_>| if graded { pair.scores.values.clone() } else { vec![] };
        let (rates, scores) = (holm(&rates), holm(&pairs.iter().map(scores).collect::<Vec<_>>()));

        let reasons = reasons(&decisions);
        let mut list: Vec<_> = decisions.into_iter().map(Candidate::new).collect();
        for (at, candidate) in list[1..].iter_mut().enumerate() {
            (candidate.difference, candidate.score_difference) = (rates[at], scores[at]);
            (candidate.cases_better, candidate.cases_worse) = (pairs[at].better, pairs[at].worse);
        }
        Self { list, reasons }
    }

    pub fn first(&self) -> &Candidate<'a> {
        &self.list[0]
    }

    pub fn is_complete(&self) -> bool {
        self.reasons.is_empty()
    }

    /// `None` for the first, and for all while any evidence is lacking.
    pub(crate) fn contrast(&self, candidate: &Candidate<'_>) -> Option<Contrast> {
        let rate = candidate.difference.filter(|_| self.is_complete())?;
        let both = [Some(rate), candidate.score_difference];
        let proven = || both.iter().flatten().filter(|difference| difference.proven);
        Some(if proven().any(|difference| difference.mean < 0.0) {
            Contrast::Worse
        } else if proven().next().is_some() {
            Contrast::Better
        } else {
            Contrast::NoProvenDifference
        })
    }

    /// Those that are proven better than the first.
    pub(crate) fn better(&self) -> impl Iterator<Item = &Candidate<'a>> {
        self.list.iter().filter(|it| self.contrast(it) == Some(Contrast::Better))
    }

    /// The cheapest of those that have a price and are not shown to be worse. The first is shown
    /// to be worse by any that is better.
    pub(crate) fn cheapest(&self) -> Option<&Candidate<'a>> {
        let is_fit = |it: &&Candidate<'_>| match self.contrast(it) {
            Some(contrast) => contrast != Contrast::Worse,
            None => self.better().next().is_none(),
        };
        let fit = self.list.iter().filter(|_| self.is_complete()).filter(is_fit);
        let priced = fit.filter_map(|candidate| Some((candidate.cost()?, candidate)));
        // Among equals, one that is proven better comes first, and then the order given.
        let is_plain = |it| self.contrast(it) != Some(Contrast::Better);
        let cheapest =
            priced.min_by(|a, b| a.0.total_cmp(&b.0).then(is_plain(a.1).cmp(&is_plain(b.1))));
        cheapest.map(|(_, candidate)| candidate)
    }
}

impl<'a> Candidate<'a> {
    fn new(decision: Decision<'a>) -> Self {
        Self { decision, difference: None, score_difference: None, cases_better: 0, cases_worse: 0 }
    }

    pub fn variant(&self) -> &'a Variant {
        &self.decision.run.header.variant
    }

    pub(crate) fn part_rate(&self, part: &str) -> Option<f64> {
        self.decision.figures.quality.parts.get(part)?.now
    }

    /// The mean value of `part`, if that says more than its pass rate.
    pub(crate) fn part_value(&self, part: &str) -> Option<f64> {
        let (verdict, aspect) = (Aspect::Part(part.into()), Aspect::PartValue(part.into()));
        let (mut values, mut is_graded) = (Vec::new(), false);
        for Comparison { results, counts, .. } in &self.decision.comparisons {
            for ended in results.resolved().take(counts.declared as usize) {
                let is_checked = ended.scores().has(&verdict);
                is_graded |= ended.scores().has(&aspect);
                values.extend(is_checked.then(|| ended.figure(&aspect)));
            }
        }
        is_graded.then(|| mean(&values))
    }

    /// In US dollars for an attempt.
    pub fn cost(&self) -> Option<f64> {
        self.decision.figures.measures.mean_cost_usd
    }
}

impl<'a> Paired<'a> {
    fn new(first: &Decision<'a>, other: &Decision<'a>) -> Self {
        let mut paired = Self::default();
        for (then, now) in first.comparisons.iter().zip(&other.comparisons) {
            let is_resolved = then.counts.unresolved() + now.counts.unresolved() == 0;
            // As in the rates, an ignored case counts only where no other runs.
            let is_counted = now.case.ignored().is_none()
                || first.run.scope.selection.ignored == IgnoredCases::Only;
            if !is_resolved || !is_counted {
                continue;
            }
            let rate = now.counts.worst().rate() - then.counts.worst().rate();
            let score = mean_score(now) - mean_score(then);
            for (clusters, difference) in [(&mut paired.rates, rate), (&mut paired.scores, score)] {
                let cluster = clusters.of(now.case.group());
                *cluster = (cluster.0 + difference, cluster.1 + 1);
            }
            paired.is_graded |= (score - rate).abs() > 1e-9;
            paired.better += usize::from(rate > 0.0);
            paired.worse += usize::from(rate < 0.0);
        }
        paired
    }
}

fn mean_score(comparison: &Comparison<'_>) -> f64 {
    let declared = comparison.counts.declared;
    let attempts = (0..declared).filter_map(|index| comparison.results.get(index));
    attempts.filter_map(|ended| ended.score).sum::<f64>() / f64::from(declared)
}

/// The reasons to block that hold whatever the baseline says.
fn reasons(decisions: &[Decision<'_>]) -> BTreeMap<Reason, usize> {
    use Reason::{Count, Interrupted, Stale, Stopped, UnfitJudge, Unresolved};
    let mut reasons = BTreeMap::new();
    for decision in decisions {
        let of_the_run = [Count, Stale, Interrupted, Stopped, UnfitJudge];
        reasons.extend(of_the_run.into_iter().filter(|&it| decision.has(it)).map(|it| (it, 0)));
        for _ in decision.comparisons.iter().filter(|it| it.counts.unresolved() > 0) {
            *reasons.entry(Unresolved).or_default() += 1;
        }
    }
    reasons
}
