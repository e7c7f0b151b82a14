//! Several paired comparisons at once, corrected so that together they raise few false alarms.

use serde::Serialize;

use super::{Difference, Range};
use crate::sort::sort_by;

/// The chance that any of the comparisons is proven, where nothing differs.
const FALSE_ALARM_RATE: f64 = 0.05;

/// A difference whose p-value and interval allow for the other comparisons.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Corrected {
    pub cases: usize,
    pub(crate) mean: f64,
    /// It lies to one side of 0 only if the difference is proven.
    pub(crate) interval: Range,
    pub(crate) p_value: f64,
    pub(crate) uncorrected_p_value: f64,
    pub(crate) proven: bool,
}

/// Holm's method. Each of `comparisons` is clusters, as for [`Difference::of`].
///
/// The smallest p-value is held to the rate divided by the number of comparisons, the next to the
/// rate divided by one less, and so on until one fails. Each interval is at the level of its test.
pub(crate) fn holm(comparisons: &[Vec<(f64, usize)>]) -> Vec<Option<Corrected>> {
    let numbered = comparisons.iter().enumerate();
    let mut ranked: Vec<_> =
        numbered.filter_map(|(at, clusters)| Some((at, Difference::of(clusters)?))).collect();
    sort_by(&mut ranked, |(_, a), (_, b)| a.p_value.total_cmp(&b.p_value));

    let mut corrected = vec![None; comparisons.len()];
    let (mut p_value, mut unproven) = (0.0_f64, ranked.len());
    for (rank, &(at, difference)) in ranked.iter().enumerate() {
        let Difference { cases, mean, p_value: uncorrected_p_value, .. } = difference;
        p_value = p_value.max(uncorrected_p_value * (ranked.len() - rank) as f64).min(1.0);
        let proven = p_value <= FALSE_ALARM_RATE;
        let Range { low, high } = interval(&comparisons[at], FALSE_ALARM_RATE / unproven as f64);
        // The test is exact and the interval is not, so at the edge the test decides.
        let interval = match proven {
            true if mean > 0.0 => Range { low: low.clamp(0.0, mean), high: high.max(mean) },
            true => Range { low: low.min(mean), high: high.clamp(mean, 0.0) },
            false => Range { low: low.min(mean).min(0.0), high: high.max(mean).max(0.0) },
        };
        unproven -= usize::from(proven);
        corrected[at] =
            Some(Corrected { cases, mean, interval, p_value, uncorrected_p_value, proven });
    }
    corrected
}

/// With one won and one lost cluster added, as Bonett and Price do for paired rates. Without them,
/// a few cases that all agree would rule out any difference.
fn interval(clusters: &[(f64, usize)], level: f64) -> Range {
    let size = clusters.iter().map(|(_, size)| size).sum::<usize>() / clusters.len();
    let padded = [clusters, &[(size as f64, size), (-(size as f64), size)]].concat();
    let interval = Difference::at(&padded, level).and_then(|difference| difference.interval);
    interval.unwrap_or(Range { low: -1.0, high: 1.0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cases(won: usize, lost: usize, all: usize) -> Vec<(f64, usize)> {
        [vec![(1.0, 1); won], vec![(-1.0, 1); lost], vec![(0.0, 1); all - won - lost]].concat()
    }

    fn corrected(comparisons: &[Vec<(f64, usize)>]) -> Vec<Corrected> {
        holm(comparisons).into_iter().map(Option::unwrap).collect()
    }

    #[test]
    fn the_smallest_p_value_is_multiplied_most_and_the_order_is_kept() {
        // Alone, these have p = 1/32, 1/512 and 1/16.
        let all = corrected(&[cases(0, 6, 50), cases(10, 0, 50), cases(5, 0, 50)]);
        let shown: Vec<_> =
            all.iter().map(|it| format!("{:.4} {}", it.p_value, it.proven)).collect();
        assert_eq!(shown, ["0.0625 false", "0.0059 true", "0.0625 false"]);
        assert!(corrected(&[cases(0, 6, 50)])[0].proven);
        assert_eq!(holm(&[Vec::new()]), [None]);
    }

    #[test]
    fn more_comparisons_widen_an_interval() {
        let low = |others| corrected(&vec![cases(10, 9, 50); others])[0].interval.low;
        assert_eq!(format!("{:.3} {:.3}", low(1), low(4)), "-0.159 -0.211");
    }

    #[test]
    fn cases_that_all_agree_do_not_rule_out_a_loss() {
        // With no loss among n cases, up to 3/n of all cases may still be losses.
        for all in [3, 10, 50] {
            let low = corrected(&[cases(0, 0, all)])[0].interval.low;
            assert!(low < -2.5 / (all + 1) as f64, "{all}: {low}");
        }
    }

    #[test]
    fn an_interval_holds_its_mean_and_agrees_with_its_test() {
        for (won, lost) in (0..=12).flat_map(|won| (0..=12 - won).map(move |lost| (won, lost))) {
            for it in corrected(&[cases(won, lost, 12), cases(lost, won, 40), cases(1, 0, 12)]) {
                let Range { low, high } = it.interval;
                assert!(low <= it.mean && it.mean <= high, "{it:?}");
                assert!(if it.proven { low * high >= 0.0 } else { low * high <= 0.0 }, "{it:?}");
            }
        }
    }
}
