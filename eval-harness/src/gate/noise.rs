//! Whether chance can explain the move of one case.

use super::Policy;
use crate::stats::Tally;

/// A move of this much, or one this unlikely, earns a case its confirmation attempts.
const SUSPICIOUS_MOVE: f64 = 0.6;
const SUSPICIOUS_P: f64 = 0.05;

/// The tests of a run, which share its false-alarm rate.
#[derive(Debug, Clone, Copy)]
pub(crate) struct NoiseTests {
    /// For one case in one direction.
    case_level: f64,
    /// For the paired test over the suite, both ways.
    pub(crate) suite_level: f64,
    confirm_up_to: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Finding {
    Noise,
    /// One more confirmation attempt is needed to tell.
    Open,
    Drop,
    Gain,
    /// A drop that looked real, and fell short of proof.
    SuspectedDrop,
    /// From never passing to always passing, in a suite too large for that to be proof.
    PlainGain,
}

/// How large a drop the attempts can prove.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub(crate) struct Sensitivity {
    pub(crate) attempts: u32,
    /// A case that always passed is caught if it falls to this rate or lower.
    pub(crate) caught_at: f64,
    /// The attempts that it would take to catch a fall to one half.
    pub(crate) attempts_for_half: u32,
}

impl NoiseTests {
    /// Half of the rate goes to the suite's test, and half to two one-sided tests of each pinned
    /// case, so that a shard or a filter judges a case as the whole run does.
    pub(crate) fn new(policy: &Policy, pinned_cases: usize) -> Self {
        let half = policy.false_alarm_rate / 2.0;
        Self {
            case_level: half / 2.0 / pinned_cases.max(1) as f64,
            suite_level: half,
            confirm_up_to: policy.confirm_up_to,
        }
    }

    /// Fisher's exact test on the case extended to the cap, stopped as soon as the rest cannot
    /// change the answer. Returns the confirmations that it used.
    pub(crate) fn case(
        &self,
        before: Tally,
        now: Tally,
        mut confirmations: impl Iterator<Item = bool>,
    ) -> (Finding, Tally) {
        let is_gain = now.rate() > before.rate();
        // A gain is a drop in failures.
        let facing = |tally: Tally| if is_gain { tally.mirrored() } else { tally };
        let (before, now) = (facing(before), facing(now));
        let mut used = Tally::default();
        let size = before.rate() - now.rate();
        if size <= 0.0 || size < SUSPICIOUS_MOVE - 1e-9 && now.drop_p(before) > SUSPICIOUS_P + 1e-9
        {
            return (Finding::Noise, used);
        }
        let total = self.confirm_up_to.max(now.attempts);
        let is_proof = |passes| Tally::new(passes, total).drop_p(before) <= self.case_level;
        let is_plain = |passes| passes == 0 && before.is_all_passes();
        loop {
            let passes = now.passes + facing(used).passes;
            let at_most = passes + total - now.attempts - used.attempts;
            let finding = if is_proof(at_most) {
                if is_gain { Finding::Gain } else { Finding::Drop }
            } else if is_plain(at_most) {
                if is_gain { Finding::PlainGain } else { Finding::Drop }
            } else if !is_proof(passes) && !is_plain(passes) {
                if is_gain { Finding::Noise } else { Finding::SuspectedDrop }
            } else if let Some(passed) = confirmations.next() {
                used += Tally::new(passed.into(), 1);
                continue;
            } else {
                Finding::Open
            };
            return (finding, used);
        }
    }

    /// `None` if `attempts` are enough to catch a fall from always passing to one half.
    pub(crate) fn sensitivity(&self, attempts: u32) -> Option<Sensitivity> {
        let total = |attempts: u32| self.confirm_up_to.max(attempts);
        let is_proof = |attempts, passes| {
            Tally::new(passes, total(attempts)).drop_p(Tally::new(attempts, attempts))
                <= self.case_level
        };
        let attempts_for_half = (attempts..1000).find(|&n| is_proof(n, total(n) / 2))?;
        let most = (0..total(attempts) / 2).take_while(|&passes| is_proof(attempts, passes)).last();
        let caught_at = Tally::new(most.unwrap_or(0), total(attempts)).rate();
        (attempts_for_half > attempts).then_some(Sensitivity {
            attempts,
            caught_at,
            attempts_for_half,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::iter::{empty, repeat};

    use super::*;

    fn tests(cases: usize) -> NoiseTests {
        NoiseTests::new(&Policy::default(), cases)
    }

    fn of(passes: u32, attempts: u32) -> Tally {
        Tally::new(passes, attempts)
    }

    #[test]
    fn a_small_move_costs_no_confirmations() {
        assert_eq!(tests(50).case(of(5, 5), of(3, 5), repeat(false)), (Finding::Noise, of(0, 0)));
        assert_eq!(tests(50).case(of(2, 5), of(2, 5), repeat(false)), (Finding::Noise, of(0, 0)));
    }

    #[test]
    fn confirmations_stop_once_the_rest_cannot_matter() {
        // Against 5/5, up to 3 of 30 is proof among 50 cases.
        assert_eq!(tests(50).case(of(5, 5), of(0, 5), repeat(false)), (Finding::Drop, of(0, 22)));
        assert_eq!(
            tests(50).case(of(5, 5), of(0, 5), repeat(true)),
            (Finding::SuspectedDrop, of(4, 4))
        );
        assert_eq!(tests(50).case(of(0, 5), of(5, 5), repeat(true)), (Finding::Gain, of(22, 22)));
        assert_eq!(tests(50).case(of(0, 5), of(5, 5), repeat(false)), (Finding::Noise, of(0, 4)));
        assert_eq!(tests(50).case(of(5, 5), of(0, 5), empty()), (Finding::Open, of(0, 0)));
    }

    #[test]
    fn a_plain_break_is_a_drop_in_a_suite_of_any_size() {
        let huge = tests(1_000_000);
        assert_eq!(huge.case(of(2, 2), of(0, 2), repeat(false)), (Finding::Drop, of(0, 28)));
        assert_eq!(huge.case(of(2, 2), of(0, 2), repeat(true)), (Finding::SuspectedDrop, of(1, 1)));
        assert_eq!(huge.case(of(0, 2), of(2, 2), repeat(true)), (Finding::PlainGain, of(28, 28)));
    }

    #[test]
    fn many_attempts_need_no_confirmations() {
        assert_eq!(tests(50).case(of(90, 100), of(60, 100), empty()), (Finding::Drop, of(0, 0)));
    }

    #[test]
    fn sensitivity_names_enough_attempts() {
        let few = tests(50).sensitivity(5).unwrap();
        assert_eq!(few.caught_at, 0.1);
        assert_eq!(tests(50).sensitivity(few.attempts_for_half), None);
        assert!(tests(50).sensitivity(few.attempts_for_half - 1).is_some());
    }

    #[test]
    fn a_move_right_at_either_threshold_is_confirmed() {
        // A move of 0.6 with p = 0.10, and a move of 0.5 with p = 0.05.
        assert_eq!(tests(1).case(of(4, 5), of(1, 5), empty()).0, Finding::Open);
        assert_eq!(tests(1).case(of(38, 38), of(1, 2), empty()).0, Finding::Open);
        assert_eq!(tests(1).case(of(37, 37), of(1, 2), empty()).0, Finding::Noise);
    }

    #[test]
    fn a_break_is_plain_only_for_a_case_that_always_passed() {
        let found = tests(1_000_000).case(of(4, 5), of(0, 5), repeat(false));
        assert_eq!(found, (Finding::SuspectedDrop, of(0, 0)));
    }
}
