//! Passes out of attempts.

use std::fmt::{self, Display};
use std::ops::AddAssign;

use serde::Serialize;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Tally {
    pub passes: u32,
    pub attempts: u32,
}

impl Tally {
    pub fn new(passes: u32, attempts: u32) -> Self {
        Self { passes, attempts }
    }

    /// 0 when there are no attempts.
    pub fn rate(self) -> f64 {
        if self.attempts == 0 { 0.0 } else { f64::from(self.passes) / f64::from(self.attempts) }
    }

    pub(crate) fn is_all_passes(self) -> bool {
        self.passes == self.attempts
    }

    /// The same attempts with passes and failures swapped.
    pub(crate) fn mirrored(self) -> Self {
        Self::new(self.attempts - self.passes, self.attempts)
    }

    /// pass^k, the chance that `k` of these attempts all pass: C(c, k) / C(n, k).
    pub(crate) fn pass_all(self, k: u32) -> f64 {
        (0..k)
            .map(|drawn| {
                f64::from(self.passes.saturating_sub(drawn)) / f64::from(self.attempts - drawn)
            })
            .product()
    }

    /// pass@k, the chance that at least one of `k` of these attempts passes.
    pub(crate) fn pass_at(self, k: u32) -> f64 {
        1.0 - self.mirrored().pass_all(k)
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.passes += other.passes;
        self.attempts += other.attempts;
    }
}

impl Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.passes, self.attempts)
    }
}

#[cfg(test)]
mod tests {
    use super::Tally;

    fn close(a: f64, b: f64) {
        assert!((a - b).abs() < 1e-12, "{a} is not {b}");
    }

    #[test]
    fn pass_at_and_pass_all_count_subsets() {
        close(Tally::new(2, 4).pass_at(2), 5.0 / 6.0);
        close(Tally::new(3, 4).pass_at(2), 1.0);
        close(Tally::new(0, 4).pass_at(4), 0.0);
        close(Tally::new(3, 4).pass_all(2), 0.5);
        close(Tally::new(1, 4).pass_all(2), 0.0);
    }
}
