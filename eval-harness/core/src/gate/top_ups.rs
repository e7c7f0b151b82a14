//! The attempts that bring the entries which accepting writes up to their depth.

use super::{Comparison, Decision, Wanted};
use crate::record::{Cause, Usage};

#[derive(Debug, Clone, Default)]
pub struct TopUps {
    pub attempts: Vec<Wanted>,
    pub cases: usize,
    pub calls_a_model: bool,
    /// What they would cost if each is like the attempts of its case so far.
    pub cost_usd: Option<f64>,
}

impl Decision<'_> {
    pub fn top_ups(&self, has_reason: bool) -> TopUps {
        let mut top_ups = TopUps::default();
        for comparison in &self.comparisons {
            let case = comparison.case;
            if case.depth() > case.attempts()
                && case.ignored().is_none()
                && !self.rewrite(comparison, has_reason).is_nothing()
            {
                top_ups.add(comparison);
            }
        }
        top_ups
    }
}

impl TopUps {
    fn add(&mut self, comparison: &Comparison<'_>) {
        let lacking: Vec<_> = comparison.lacking(comparison.case.depth()).collect();
        if lacking.is_empty() {
            return;
        }
        let mut causes = comparison.results.iter().filter_map(|(_, ended)| ended.cause);
        self.calls_a_model |= causes.any(Cause::lacks_recording);
        let (mut spent, mut made) = (None::<Usage>, 0.0);
        for ended in comparison.results.resolved() {
            self.calls_a_model |= ended.replies().is_some();
            made += 1.0;
            let usages =
                ended.extras.iter().flat_map(|it| [it.usage, it.scorer_usage, it.aside_usage]);
            usages.flatten().for_each(|usage| usage.add_to(&mut spent));
        }
        if let Some(usd) = spent.and_then(|usage| usage.cost_usd) {
            *self.cost_usd.get_or_insert(0.0) += usd / made * lacking.len() as f64;
        }
        self.cases += 1;
        self.attempts.extend(lacking);
    }
}
