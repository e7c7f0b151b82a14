//! A run's results beside the baseline: all that the gate decides on.

use std::sync::Arc;

use crate::baseline::Entry;
use crate::compare::{Comparer, Comparison};
use crate::plan::{Case, Scope};
use crate::record::Ending;

pub(crate) struct Run {
    pub(crate) comparer: Arc<Comparer>,
    pub(crate) scope: Scope,
    /// One for each case of the scope, in name order.
    pub(crate) comparisons: Vec<Comparison>,
    pub(crate) expected_cases: usize,
    pub(crate) ending: Ending,
    /// Whether another build made the results.
    pub(crate) is_stale: bool,
}

impl Run {
    pub(crate) fn case(&self, comparison: &Comparison) -> &Case {
        &self.comparer.plan.cases[comparison.case]
    }

    pub(crate) fn entry(&self, comparison: &Comparison) -> Option<&Entry> {
        self.comparer.entry(comparison.case).map(|(_, entry)| entry)
    }

    pub(crate) fn pin_holds(&self) -> bool {
        self.comparer.plan.holds(self.expected_cases)
    }

    /// The entries that this run answers for and whose cases are gone.
    pub(crate) fn removed(&self) -> impl Iterator<Item = &(Arc<str>, Entry)> {
        self.comparer.gone().filter(|(name, _)| !self.pin_holds() || self.scope.covers_gone(name))
    }

    /// The same results against another baseline.
    pub(crate) fn against(self, comparer: Comparer) -> Self {
        let again =
            |old: Comparison| comparer.compare(old.case, old.results, old.counts.declared > 0);
        let comparisons = self.comparisons.into_iter().map(again).collect();
        Self { comparer: Arc::new(comparer), comparisons, ..self }
    }
}
