//! 95% intervals on rates.

use serde::Serialize;

use super::Tally;

/// The 97.5th percentile of the normal distribution.
const Z: f64 = 1.959_963_984_540_054;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Range {
    pub low: f64,
    pub(crate) high: f64,
}

/// The total of `clusters`, such as cases or groups of rows, and Wilson's interval on its rate.
///
/// Attempts in one cluster tend to agree, so the sample counts as only as many independent
/// attempts as the spread between clusters bears out. With one attempt in each, that is all of them.
pub(crate) fn rate_interval(clusters: &[Tally]) -> Option<(Tally, Range)> {
    let mut total = Tally::default();
    for &cluster in clusters {
        total += cluster;
    }
    if total.attempts == 0 {
        return None;
    }
    let (rate, attempts) = (total.rate(), f64::from(total.attempts));
    let mut spread = 0.0;
    for cluster in clusters {
        let excess = f64::from(cluster.passes) - rate * f64::from(cluster.attempts);
        spread += excess * excess;
    }
    let independent = if spread > 1e-9 {
        (rate * (1.0 - rate) * attempts * attempts / spread).min(attempts)
    } else {
        clusters.len() as f64
    };
    Some((total, wilson(rate, independent)))
}

fn wilson(rate: f64, n: f64) -> Range {
    let centre = rate + Z * Z / (2.0 * n);
    let margin = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
    let scale = 1.0 + Z * Z / n;
    Range { low: ((centre - margin) / scale).max(0.0), high: ((centre + margin) / scale).min(1.0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounded(clusters: &[Tally]) -> String {
        let (_, range) = rate_interval(clusters).unwrap();
        format!("{:.4} {:.4}", range.low, range.high)
    }

    fn cases(passing: usize, failing: usize, attempts: u32) -> Vec<Tally> {
        [vec![Tally::new(attempts, attempts); passing], vec![Tally::new(0, attempts); failing]]
            .concat()
    }

    #[test]
    fn single_attempts_give_wilsons_interval() {
        assert_eq!(rounded(&cases(458, 861, 1)), "0.3220 0.3733");
        assert_eq!(rounded(&cases(10, 0, 1)), "0.7225 1.0000");
        assert_eq!(rate_interval(&[]), None);
    }

    #[test]
    fn attempts_that_only_repeat_their_case_narrow_nothing() {
        assert_eq!(rounded(&cases(6, 4, 5)), rounded(&cases(6, 4, 1)));
        assert_eq!(rounded(&cases(10, 0, 5)), rounded(&cases(10, 0, 1)));
    }

    #[test]
    fn attempts_never_count_for_more_than_independent_ones() {
        let steady = [[Tally::new(2, 4); 9].as_slice(), &[Tally::new(3, 4)]].concat();
        assert_eq!(rounded(&steady), rounded(&cases(21, 19, 1)));
    }
}
