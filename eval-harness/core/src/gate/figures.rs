//! The figures of a run, over declared attempts.

use std::collections::HashMap;

use serde::Serialize;

use super::measures::Measures;
use super::quality::Quality;
use super::{Comparison, Entry};
use crate::record::{Counts, IgnoredCases, Run};
use crate::sort::in_key_order;
use crate::stats::{Difference, Range, Tally, rate_interval};

/// pass@k and pass^k are given for every k up to this.
const LARGEST_K: u32 = 100;

#[derive(Debug, Clone, Serialize)]
pub struct Figures {
    pub attempts: Counts,
    #[serde(flatten)]
    pub(crate) overall: Rates,
    pub difference: Option<Difference>,
    /// Each over the cases that have at least k attempts.
    #[serde(serialize_with = "crate::sort::as_map")]
    pub(crate) pass_at_k: Vec<(u32, Range)>,
    #[serde(serialize_with = "crate::sort::as_map")]
    pub(crate) pass_all_k: Vec<(u32, Range)>,
    #[serde(serialize_with = "crate::sort::as_map")]
    pub slices: Vec<(String, Rates)>,
    #[serde(flatten)]
    pub measures: Measures,
    #[serde(flatten)]
    pub(crate) quality: Quality,
}

/// The pass rate of some cases, now and in the baseline.
#[derive(Debug, Clone, Serialize)]
pub struct Rates {
    /// From every unresolved attempt failing to every one passing.
    pub(crate) pass_rate: Option<Range>,
    pub now: Option<Rate>,
    pub before: Option<Rate>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Rate {
    #[serde(flatten)]
    pub tally: Tally,
    pub unresolved: u32,
    /// 95%, wide enough for either end of the unresolved attempts.
    pub(crate) interval: Range,
}

/// Values of cases, added up by group where cases have one.
pub(super) struct Clusters<'a, T> {
    pub(super) values: Vec<T>,
    groups: HashMap<&'a str, usize>,
}

impl<T> Default for Clusters<'_, T> {
    fn default() -> Self {
        Self { values: Vec::new(), groups: HashMap::new() }
    }
}

impl<'a, T: Default> Clusters<'a, T> {
    pub(super) fn of(&mut self, group: Option<&'a str>) -> &mut T {
        let new = self.values.len();
        let index = match group {
            Some(group) => *self.groups.entry(group).or_insert(new),
            None => new,
        };
        if index == new {
            self.values.push(T::default());
        }
        &mut self.values.as_mut_slice()[index]
    }
}

#[derive(Default)]
struct RatesSoFar<'a> {
    worst: Clusters<'a, Tally>,
    best: Clusters<'a, Tally>,
    before: Clusters<'a, Tally>,
}

impl<'a> RatesSoFar<'a> {
    fn add(&mut self, group: Option<&'a str>, now: &Counts, before: Tally) {
        if now.declared > 0 {
            *self.worst.of(group) += now.worst();
            *self.best.of(group) += now.best();
        }
        if before.attempts > 0 {
            *self.before.of(group) += before;
        }
    }

    fn rates(&self) -> Rates {
        let rate = |clusters: &[Tally]| {
            rate_interval(clusters).map(|(tally, interval)| Rate { tally, unresolved: 0, interval })
        };
        let now = rate(&self.worst.values).zip(rate(&self.best.values));
        Rates {
            pass_rate: now
                .map(|(worst, best)| Range { low: worst.tally.rate(), high: best.tally.rate() }),
            now: now.map(|(worst, best)| Rate {
                tally: worst.tally,
                unresolved: best.tally.passes - worst.tally.passes,
                interval: Range { low: worst.interval.low, high: best.interval.high },
            }),
            before: rate(&self.before.values),
        }
    }
}

impl Figures {
    pub(super) fn of(
        run: &Run,
        comparisons: &[Comparison<'_>],
        removed: &[(&str, &Entry)],
    ) -> Self {
        let mut attempts = Counts::default();
        let mut overall = RatesSoFar::default();
        let mut slices = HashMap::<_, RatesSoFar>::new();
        let mut differences = Clusters::<(f64, usize)>::default();
        let mut alike = HashMap::<_, u32>::new();
        let mut counted = Vec::with_capacity(comparisons.len());
        for comparison in comparisons {
            let (case, counts) = (comparison.case, comparison.counts);
            // Ignored cases that happen to pass must not lift a rate over its floor.
            let is_counted =
                case.ignored().is_none() || run.scope.selection.ignored == IgnoredCases::Only;
            let counts = if is_counted { counts } else { Counts::default() };
            let before = comparison.entry.map(|entry| entry.tally()).unwrap_or_default();
            let group = case.group();
            attempts += counts;
            overall.add(group, &counts, before);
            for slice in case.slices() {
                slices.entry(slice).or_default().add(group, &counts, before);
            }
            if counts.declared == 0 {
                continue;
            }
            counted.push(comparison);
            *alike.entry(Alike::of(&counts)).or_default() += 1;
            if comparison.is_paired() && before.attempts > 0 {
                let cluster = differences.of(group);
                *cluster = (cluster.0 + counts.worst().rate() - before.rate(), cluster.1 + 1);
            }
        }
        for (_, entry) in removed {
            overall.add(None, &Counts::default(), entry.tally());
        }
        let alike = in_key_order(alike);
        Self {
            attempts,
            overall: overall.rates(),
            difference: Difference::of(&differences.values),
            pass_at_k: by_k(&alike, Tally::pass_at),
            pass_all_k: by_k(&alike, Tally::pass_all),
            slices: in_key_order(slices.into_iter().map(|(name, slice)| (name, slice.rates()))),
            measures: Measures::of(&counted),
            quality: Quality::of(&counted),
        }
    }
}

/// Cases with the same counts have the same pass@k, which is then worked out once.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Alike {
    worst: Tally,
    best: Tally,
}

impl Alike {
    fn of(counts: &Counts) -> Self {
        Self { worst: counts.worst(), best: counts.best() }
    }
}

fn by_k(cases: &[(Alike, u32)], chance: fn(Tally, u32) -> f64) -> Vec<(u32, Range)> {
    let most = cases.iter().map(|(alike, _)| alike.worst.attempts).max().unwrap_or(0);
    let mean_at = |k| {
        let (mut sum, mut count) = (Range::default(), 0.0);
        for &(ref alike, cases) in cases.iter().filter(|(alike, _)| alike.worst.attempts >= k) {
            sum.low += chance(alike.worst, k) * f64::from(cases);
            sum.high += chance(alike.best, k) * f64::from(cases);
            count += f64::from(cases);
        }
        (k, Range { low: sum.low / count, high: sum.high / count })
    };
    (1..=most.min(LARGEST_K)).map(mean_at).collect()
}
