//! Comparing two runs case by case.

use serde::Serialize;

use super::Range;
use super::chance::{coin_tail, normal_tail, student_bound};

/// The mean change in pass rate over paired cases.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Difference {
    pub cases: usize,
    pub(crate) mean: f64,
    /// Student's 95% interval; `None` with a single cluster.
    pub(crate) interval: Option<Range>,
    pub(crate) p_value: f64,
}

impl Difference {
    /// Each cluster is the sum of its cases' differences, and how many cases it has.
    pub fn of(clusters: &[(f64, usize)]) -> Option<Self> {
        Self::at(clusters, 0.05)
    }

    /// With an interval that misses the true mean at the rate `level`.
    pub(super) fn at(clusters: &[(f64, usize)], level: f64) -> Option<Self> {
        let (mut sum, mut cases, mut moved) = (0.0, 0, Vec::new());
        for &(difference, size) in clusters {
            sum += difference;
            cases += size;
            if difference != 0.0 {
                moved.push(difference);
            }
        }
        if cases == 0 {
            return None;
        }
        let mean = sum / cases as f64;
        let mut spread = 0.0;
        for &(difference, size) in clusters {
            let excess = difference - mean * size as f64;
            spread += excess * excess;
        }
        let count = clusters.len() as f64;
        let interval = (count > 1.0).then(|| {
            let error = (spread * count / (count - 1.0)).sqrt() / cases as f64;
            let margin = student_bound((count - 1.0).min(10_000.0), level) * error;
            Range { low: (mean - margin).max(-1.0), high: (mean + margin).min(1.0) }
        });
        Some(Self { cases, mean, interval, p_value: sign_flip_p(&moved) })
    }
}

/// The two-sided chance of a sum so far from 0 if each difference were as likely to have the other
/// sign. With one attempt a case this is McNemar's exact test.
fn sign_flip_p(differences: &[f64]) -> f64 {
    /// A multiple of the usual counts of attempts, which makes differences whole numbers.
    const SCALE: f64 = 277_200.0;
    /// Past this many steps there are enough terms for the normal approximation.
    const EXACT_STEPS: u64 = 500_000;

    let scaled: Vec<_> =
        differences.iter().map(|d| (d * SCALE).round() as i64).filter(|&d| d != 0).collect();
    let unit = scaled.iter().fold(0, |unit, d| common_divisor(unit, d.unsigned_abs()));
    let weights: Vec<_> = scaled.iter().map(|d| d.unsigned_abs() / unit).collect();
    let total: u64 = weights.iter().sum();
    let gained: u64 = scaled.iter().filter(|&&d| d > 0).map(|d| d.unsigned_abs() / unit).sum();
    let smaller_side = gained.min(total - gained);

    let count = weights.len() as u64;
    let tail = if count > 0 && total == count {
        coin_tail(count, smaller_side)
    } else if count.saturating_mul(smaller_side) <= EXACT_STEPS {
        subset_sum_at_most(&weights, smaller_side as usize)
    } else {
        let deviation = weights.iter().map(|&w| (w as f64).powi(2)).sum::<f64>().sqrt() / 2.0;
        normal_tail((total as f64 / 2.0 - smaller_side as f64 - 0.5) / deviation)
    };
    (2.0 * tail).min(1.0)
}

/// The chance that a random subset of `weights` adds up to `limit` or less.
fn subset_sum_at_most(weights: &[u64], limit: usize) -> f64 {
    let mut chances = vec![0.0; limit + 1];
    chances[0] = 1.0;
    for &weight in weights {
        for sum in (0..=limit).rev() {
            let with = sum.checked_sub(weight as usize).map_or(0.0, |rest| chances[rest]);
            chances[sum] = (chances[sum] + with) / 2.0;
        }
    }
    chances.iter().sum()
}

fn common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn single_attempts_give_mcnemars_exact_test() {
        let flips = [vec![1.0; 360], vec![-1.0; 76]].concat();
        assert_eq!(format!("{:.2e}", sign_flip_p(&flips)), "2.89e-45");
        assert_eq!(sign_flip_p(&[]), 1.0);
        assert_eq!(sign_flip_p(&[1.0, -1.0, 0.0]), 1.0);
    }

    #[test]
    fn unequal_differences_match_counting_every_sign() {
        let differences = [-0.8, -0.6, -0.2, 0.2, -0.4, -0.2, 0.4, -1.0];
        let observed = differences.iter().sum::<f64>().abs();
        let as_far = (0..256).filter(|signs| {
            let flipped = |(i, d): (usize, &f64)| if signs >> i & 1 == 1 { -d } else { *d };
            differences.iter().enumerate().map(flipped).sum::<f64>().abs() >= observed - 1e-9
        });
        assert!((sign_flip_p(&differences) - as_far.count() as f64 / 256.0).abs() < 1e-12);
    }

    #[test]
    fn many_differences_follow_the_normal_curve() {
        // A sum of -19.6 against a deviation of sqrt(2,000 × 0.04 + 2,000 × 0.16) = 20.
        let differences = [(0.2, 951), (-0.2, 1049), (0.4, 1000), (-0.4, 1000)];
        let differences: Vec<_> = differences.iter().flat_map(|&(d, n)| vec![d; n]).collect();
        assert!((sign_flip_p(&differences) - 0.332).abs() < 0.001);
    }

    #[test]
    fn the_interval_is_students() {
        let difference = Difference::of(&[(0.2, 1), (0.4, 1), (0.0, 1), (0.2, 1)]).unwrap();
        let range = difference.interval.unwrap();
        let shown = format!("{:.4} {:.4} {:.4}", difference.mean, range.low, range.high);
        assert_eq!(shown, "0.2000 -0.0598 0.4598");
        assert_eq!(Difference::of(&[(1.0, 3)]).unwrap().interval, None);
        assert_eq!(Difference::of(&[]), None);
    }

    #[test]
    fn a_cluster_weighs_by_its_cases_and_flips_as_one() {
        // Each cluster falls by 0.5 a case, so there is no spread between them.
        let difference = Difference::of(&[(-1.0, 2), (-2.0, 4), (-0.5, 1)]).unwrap();
        assert_eq!((difference.cases, difference.mean, difference.p_value), (7, -0.5, 0.25));
        assert_eq!(difference.interval, Some(Range { low: -0.5, high: -0.5 }));
    }
}
