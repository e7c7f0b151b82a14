//! The arithmetic of rates, intervals and tests. It knows nothing of cases or baselines.

mod chance;
mod changes;
mod holm;
mod interval;
mod paired;
mod sample;
mod sequential;
mod tally;

pub(crate) use chance::{normal_bound, normal_tail};
pub use changes::Changes;
pub(crate) use holm::{Corrected, holm};
pub use interval::Range;
pub(crate) use interval::rate_interval;
pub use paired::Difference;
pub use sample::Sample;
pub(crate) use sample::mean;
pub use sequential::Answer;
pub(crate) use sequential::{FallTest, chance_of_no_pass, evidence_of_a_fall};
pub(crate) use tally::Tally;

/// The value at position ceil(`percent` / 100 × n) of `sorted`, counting from 1.
pub(crate) fn nearest_rank<T: Copy>(sorted: &[T], percent: usize) -> Option<T> {
    sorted.get((percent * sorted.len()).div_ceil(100).checked_sub(1)?).copied()
}

#[cfg(test)]
mod tests {
    use super::nearest_rank;

    #[test]
    fn the_p95_of_twelve_is_the_largest_and_of_twenty_the_one_below() {
        let upto = |n| (1..=n).collect::<Vec<u32>>();
        assert_eq!(nearest_rank(&upto(12), 95), Some(12));
        assert_eq!(nearest_rank(&upto(20), 95), Some(19));
        assert_eq!(nearest_rank(&upto(0), 95), None);
    }
}
