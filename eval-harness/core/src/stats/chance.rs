//! Tails and bounds of the standard distributions.

use std::f64::consts::SQRT_2;

use special::{Beta, Error};

/// The chance of `z` standard errors or more.
pub(crate) fn normal_tail(z: f64) -> f64 {
    (z / SQRT_2).compl_error() / 2.0
}

/// The standard errors that have a chance of `level`.
pub(crate) fn normal_bound(level: f64) -> f64 {
    (1.0 - 2.0 * level).inv_error() * SQRT_2
}

/// The size that Student's t exceeds, in either direction, with a chance of `level`.
pub(super) fn student_bound(degrees: f64, level: f64) -> f64 {
    let half = degrees / 2.0;
    let share = level.inv_inc_beta(half, 0.5, half.ln_beta(0.5));
    (degrees * (1.0 - share) / share).sqrt()
}

/// The chance of `heads` or fewer in more `flips` of a fair coin.
pub(super) fn coin_tail(flips: u64, heads: u64) -> f64 {
    let (a, b) = ((flips - heads) as f64, heads as f64 + 1.0);
    0.5.inc_beta(a, b, a.ln_beta(b))
}

/// statrs gives the same figures, and takes three times as long to build.
#[cfg(test)]
mod tests {
    use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal, StudentsT};

    use super::*;

    const LEVELS: [f64; 7] = [0.4, 0.05, 0.025, 0.01, 1e-3, 1e-5, 1e-8];

    #[track_caller]
    fn assert_near(ours: f64, theirs: f64) {
        assert!((ours - theirs).abs() <= 1e-6 * theirs.abs(), "{ours} is not {theirs}");
    }

    #[test]
    fn the_normal_distribution_agrees_with_statrs() {
        for z in [-3.0, 0.0, 0.5, 1.96, 6.0, 20.0, f64::INFINITY] {
            assert_near(normal_tail(z), Normal::standard().sf(z));
        }
        for level in LEVELS {
            assert_near(normal_bound(level), -Normal::standard().inverse_cdf(level));
        }
    }

    #[test]
    fn students_bound_leaves_its_level_in_the_tails_that_statrs_gives() {
        for degrees in (1..200).chain([1318, 9999, 10_000]).map(f64::from) {
            let student = StudentsT::new(0.0, 1.0, degrees).unwrap();
            for level in &LEVELS[..6] {
                assert_near(2.0 * student.sf(student_bound(degrees, *level)), *level);
            }
        }
    }

    #[test]
    fn coins_agree_with_statrs() {
        let few = (1..60).flat_map(|flips| (0..=flips / 2).map(move |heads| (flips, heads)));
        let many = [(436, 76), (10_000, 4900), (10_000, 5000), (1_000_000, 499_000), (5000, 0)];
        for (flips, heads) in few.chain(many) {
            assert_near(coin_tail(flips, heads), Binomial::new(0.5, flips).unwrap().cdf(heads));
        }
    }
}
