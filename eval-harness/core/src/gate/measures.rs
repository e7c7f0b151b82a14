//! What attempts measured beside their outcomes: scores, time, money and users' metrics.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::Comparison;
use crate::record::Usage;
use crate::sort::in_key_order;
use crate::stats::nearest_rank;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Measures {
    /// Over the declared attempts that have a verdict.
    pub(crate) mean_score: Option<f64>,
    pub latency_ms: Option<Latency>,
    /// The system's, in declared attempts.
    pub usage: Option<Usage>,
    /// Over the declared attempts that report usage; `None` if any of them has no price.
    pub(crate) mean_cost_usd: Option<f64>,
    pub scorer_usage: Option<Usage>,
    pub aside_usage: Option<Usage>,
    pub(crate) fixture_usage: Option<Usage>,
    pub(crate) confirmation_attempts: usize,
    pub(crate) confirmation_usage: Option<Usage>,
    /// The attempts that were made only to deepen baseline entries.
    pub(crate) top_up_attempts: usize,
    pub(crate) top_up_usage: Option<Usage>,
    /// Each a mean over the declared attempts that report it.
    pub metrics: BTreeMap<String, f64>,
    pub(crate) live_calls: usize,
    pub(crate) replayed_calls: usize,
    pub(crate) live_fixtures: usize,
    pub(crate) replayed_fixtures: usize,
}

/// By nearest rank.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Latency {
    pub(crate) p50: f64,
    pub(crate) p95: f64,
    pub max: f64,
}

#[derive(Default)]
struct Mean {
    sum: f64,
    count: u32,
}

impl Mean {
    fn add(&mut self, value: f64) {
        self.sum += value;
        self.count += 1;
    }

    fn value(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / f64::from(self.count))
    }
}

impl Measures {
    pub(super) fn of(comparisons: &[&Comparison<'_>]) -> Self {
        let mut measures = Self::default();
        let (mut score, mut metrics) = (Mean::default(), HashMap::<&str, Mean>::new());
        let mut latencies = Vec::with_capacity(comparisons.len());
        let (mut with_usage, mut fixtures) = (0, HashMap::new());
        for comparison in comparisons {
            for (index, ended) in comparison.results.iter() {
                let is_declared = index < comparison.counts.declared;
                if is_declared {
                    latencies.push(ended.latency_us);
                    if let Some(value) = ended.score {
                        score.add(value);
                    }
                } else if ended.is_top_up {
                    measures.top_up_attempts += 1;
                } else {
                    measures.confirmation_attempts += 1;
                }
                let Some(extras) = &ended.extras else { continue };
                measures.live_calls += extras.live_calls;
                measures.replayed_calls += extras.replayed_calls;
                for &fixture in &extras.fixtures {
                    // Of the processes that share a run, one builds it live and the others replay.
                    fixtures.entry(fixture.key).or_insert(fixture).replayed &= fixture.replayed;
                }
                if is_declared {
                    with_usage += u32::from(extras.usage.is_some());
                    extras.usage.inspect(|usage| usage.add_to(&mut measures.usage));
                    extras.scorer_usage.inspect(|usage| usage.add_to(&mut measures.scorer_usage));
                    extras.aside_usage.inspect(|usage| usage.add_to(&mut measures.aside_usage));
                    for (name, &value) in &extras.metrics {
                        metrics.entry(name).or_default().add(value);
                    }
                } else {
                    let Self { top_up_usage, confirmation_usage, .. } = &mut measures;
                    let total = if ended.is_top_up { top_up_usage } else { confirmation_usage };
                    for usage in [extras.usage, extras.scorer_usage, extras.aside_usage]
                        .into_iter()
                        .flatten()
                    {
                        usage.add_to(total);
                    }
                }
            }
        }
        for (_, fixture) in in_key_order(fixtures) {
            fixture.usage.inspect(|usage| usage.add_to(&mut measures.fixture_usage));
            measures.live_fixtures += usize::from(!fixture.replayed);
            measures.replayed_fixtures += usize::from(fixture.replayed);
        }
        #[expect(clippy::disallowed_methods, reason = "there is one for each attempt")]
        latencies.sort_unstable();
        let at = |percent| nearest_rank(&latencies, percent).map(|micros| micros as f64 / 1000.0);
        for (name, mean) in metrics {
            measures.metrics.extend(mean.value().map(|mean| (name.to_owned(), mean)));
        }
        Self {
            mean_score: score.value(),
            latency_ms: (|| Some(Latency { p50: at(50)?, p95: at(95)?, max: at(100)? }))(),
            mean_cost_usd: measures
                .usage
                .and_then(|usage| Some(usage.cost_usd? / f64::from(with_usage))),

            ..measures
        }
    }
}
