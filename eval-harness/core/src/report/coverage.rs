//! What the cases of a run cover.

use std::collections::HashMap;

use serde::Serialize;

use crate::gate::Change;
use crate::gate::Comparison;
use crate::sort::in_key_order;

/// A slice with fewer cases says next to nothing of its kind.
pub(super) const THIN: usize = 5;

/// Counts of the cases that ran.
#[derive(Debug, Default, Serialize)]
pub struct Coverage {
    pub cases: usize,
    pub critical: usize,
    pub(crate) with_source: usize,
    pub(crate) with_one_attempt: usize,
    pub(crate) in_no_slice: usize,
    #[serde(serialize_with = "crate::sort::as_map")]
    pub slices: Vec<(String, SliceCases)>,
}

#[derive(Debug, Default, Serialize)]
#[serde(transparent)]
pub struct SliceCases {
    pub all: usize,
    #[serde(skip)]
    pub(super) failing: usize,
    #[serde(skip)]
    pub(super) regressions: usize,
}

impl Coverage {
    pub(super) fn of(comparisons: &[Comparison<'_>]) -> Self {
        let (mut coverage, mut all) = (Self::default(), HashMap::<_, SliceCases>::new());
        for comparison in comparisons {
            let (case, counts) = (comparison.case, &comparison.counts);
            if counts.declared == 0 {
                continue;
            }
            let slices = case.slices();
            coverage.cases += 1;
            coverage.critical += usize::from(case.is_critical());
            coverage.with_source += usize::from(case.source().is_some());
            coverage.with_one_attempt += usize::from(counts.declared == 1);
            coverage.in_no_slice += usize::from(slices.is_empty());
            for slice in slices {
                let cases = all.entry(slice).or_default();
                cases.all += 1;
                if counts.pass < counts.declared {
                    cases.failing += 1;
                    cases.regressions += usize::from(comparison.has(Change::Regression));
                }
            }
        }
        Self { slices: in_key_order(all), ..coverage }
    }

    pub(super) fn thin_slices(&self) -> impl Iterator<Item = &str> {
        self.slices.iter().filter(|(_, cases)| cases.all < THIN).map(|(name, _)| &**name)
    }
}
