//! Whether chance can explain the move of one case, and how the false-alarm rate is shared out.

use super::Policy;
use crate::record::{Aspect, MAX_ATTEMPTS};
use crate::stats::{Answer, FallTest, Sample, Tally, evidence_of_a_fall};

/// Room for rounding, so that 0.9 to 0.85 is a fall of no more than 0.05.
pub(super) const ROUNDING: f64 = 1e-9;
/// A fall is pursued until it looks five times less likely than no change. A gain protects
/// nothing yet, so it is pursued only while it looks three times likelier.
const GIVE_UP_ON_A_FALL: f64 = 0.2;
const GIVE_UP_ON_A_GAIN: f64 = 3.0;
/// A fall that is not proven is listed if it is this large, and had this much evidence.
const LARGE_FALL: f64 = 0.25;
const SUSPICIOUS_EVIDENCE: f64 = 10.0;

/// The tests of a run. Their levels add up to its false-alarm rate.
#[derive(Debug, Clone, Copy)]
pub struct NoiseTests {
    /// For one case. They depend on the pin, so a shard judges a case as the whole run does.
    case_fall: f64,
    case_gain: f64,
    pub(super) suite_fall: f64,
    pub(super) suite_gain: f64,
    /// For a run in which nothing passes.
    pub(super) no_pass: f64,
    pub(super) confirm_up_to: u32,
    pub(super) max_score_drop: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finding {
    /// No change, or one that is too small to count or that chance explains.
    Noise,
    /// One more confirmation attempt is needed to tell.
    Open,
    Drop,
    Gain,
    /// A large drop that fell short of proof.
    SuspectedDrop,
}

/// How large a drop the entries can prove.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub(crate) struct Sensitivity {
    pub attempts: u32,
    /// A case that always passed is caught if it falls to this rate or lower.
    pub(crate) caught_at: f64,
    /// The attempts that an entry would need to catch a fall to one half.
    pub(crate) attempts_for_half: u32,
}

/// One aspect of a case, to be tested.
pub(super) struct Series<'a> {
    pub(super) aspect: &'a Aspect,
    pub(super) before: &'a Sample,
    /// The figure of each attempt that has a verdict, up to the first that has none.
    pub(super) now: &'a [f64],
    pub(super) declared: usize,
    /// How many aspects share the case's level.
    pub(super) aspects: usize,
}

impl NoiseTests {
    pub fn new(policy: &Policy, pinned_cases: usize) -> Self {
        let (rate, cases) = (policy.false_alarm_rate, pinned_cases.max(1) as f64);
        Self {
            case_fall: 0.62 * rate / cases,
            case_gain: 0.1 * rate / cases,
            suite_fall: 0.2 * rate,
            suite_gain: 0.06 * rate,
            no_pass: 0.02 * rate,
            confirm_up_to: policy.confirm_up_to,
            max_score_drop: policy.max_score_drop,
        }
    }

    /// How far `aspect` may move and count as unchanged.
    pub(super) fn margin(&self, aspect: &Aspect) -> f64 {
        ROUNDING + if aspect.is_graded() { self.max_score_drop } else { 0.0 }
    }

    /// What the attempts show, and how many of them it took to tell.
    ///
    /// A graded value becomes a pass or a failure by whether it is within `max_score_drop` of the
    /// entry's mean. So one test serves all, and assumes nothing of how values are spread.
    pub(super) fn case(&self, series: &Series<'_>) -> (Finding, usize) {
        let Series { aspect, before, now, .. } = *series;
        let (mean, margin) = (before.mean(), self.margin(aspect));
        let (low, high) =
            if aspect.is_graded() { (mean - margin, mean + margin) } else { (0.5, 0.5) };

        let held = before.tally(|value| value >= low);
        let fall = FallTest {
            needs_a_pass: held.attempts > 1 && 2 * held.passes > held.attempts,
            ..self.test(series, held, self.case_fall, GIVE_UP_ON_A_FALL)
        };
        let (answer, used) = follow(&fall, series, |value| value >= low);
        let fallen = mean - crate::stats::mean(&now[..used]);
        match answer {
            Answer::Proven if fallen > 0.0 => return (Finding::Drop, used),
            Answer::Open => return (Finding::Open, used),
            _ if fallen >= LARGE_FALL - ROUNDING && is_suspicious(series, used, held, low) => {
                return (Finding::SuspectedDrop, used);
            }
            _ => {}
        }

        let stayed = before.tally(|value| value <= high);
        let gain = FallTest {
            needs_a_pass: stayed.attempts > 1 && stayed.is_all_passes(),
            ..self.test(series, stayed, self.case_gain, GIVE_UP_ON_A_GAIN)
        };
        let (answer, used_for_gain) = follow(&gain, series, |value| value <= high);
        let finding = match answer {
            Answer::Proven if crate::stats::mean(&now[..used_for_gain]) > mean => Finding::Gain,
            Answer::Open => Finding::Open,
            _ => Finding::Noise,
        };
        (finding, used.max(used_for_gain))
    }

    fn test(&self, series: &Series<'_>, before: Tally, level: f64, give_up: f64) -> FallTest {
        // No number of further attempts makes up for an entry of one.
        let most_attempts = if before.attempts == 1 { 1 } else { self.confirm_up_to };
        let proof = series.aspects as f64 / level;
        FallTest { before, proof, give_up, most_attempts, needs_a_pass: false }
    }

    /// `None` if an entry of so many `attempts` can catch a fall from always passing to one half.
    pub(crate) fn sensitivity(&self, attempts: u32) -> Option<Sensitivity> {
        let total = |attempts: u32| self.confirm_up_to.max(attempts);
        let is_proof = |attempts, passes| {
            let (before, now) =
                (Tally::new(attempts, attempts), Tally::new(passes, total(attempts)));
            evidence_of_a_fall(before, now) >= 1.0 / self.case_fall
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

/// Takes the declared attempts, and then one at a time until `test` has its answer.
fn follow(test: &FallTest, series: &Series<'_>, passes: impl Fn(f64) -> bool) -> (Answer, usize) {
    let mut now = Tally::default();
    for (used, &value) in (1..).zip(series.now) {
        now += Tally::new(passes(value).into(), 1);
        if used < series.declared {
            continue;
        }
        match test.answer(now) {
            // Only a case that has yet to pass is still open here.
            Answer::Open if now.attempts == MAX_ATTEMPTS => return (Answer::Proven, used),
            Answer::Open => {}
            answer => return (answer, used),
        }
    }
    (Answer::Open, series.now.len())
}

/// Whether the evidence was strong at some point, or every attempt is below all of the entry's.
fn is_suspicious(series: &Series<'_>, used: usize, held: Tally, low: f64) -> bool {
    let (now, mut so_far) = (&series.now[..used], Tally::default());
    let was_strong = now.iter().any(|&value| {
        so_far += Tally::new((value >= low).into(), 1);
        evidence_of_a_fall(held, so_far) >= SUSPICIOUS_EVIDENCE
    });
    was_strong || now.iter().all(|value| *value < series.before.values()[0])
}
