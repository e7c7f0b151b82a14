//! The sequential test of one case: whether its chance of passing is lower than its entry's.
//!
//! The evidence is a Bayes factor. It sets "the chance fell to almost nothing, to a quarter or to a
//! half" against "the chance is what the entry suggests". For an unchanged case it reaches
//! `1 / level` with a chance of at most `level`, however often it is looked at (Ville's inequality).
//! A gain is a fall in failures, so the same test serves both ways.

use special::Beta;

use super::Tally;

/// What may be left of the chance after a fall. Each is as likely as the others.
const FALLS: [f64; 3] = [0.02, 0.25, 0.5];
const WEIGHT: f64 = 1.0 / FALLS.len() as f64;
/// Jeffreys' prior: half a pass and half a failure before any attempt.
const PRIOR: f64 = 0.5;
/// A fall is worth pursuing if it would be proven with a little luck: this share of its passes.
const LUCK: f64 = 0.8;

#[derive(Debug, Clone, Copy)]
pub(crate) struct FallTest {
    /// The entry's attempts.
    pub before: Tally,
    /// The evidence that proves a fall.
    pub proof: f64,
    /// The test gives up once the falls that it could still prove have less evidence than this.
    pub give_up: f64,
    pub most_attempts: u32,
    /// Whether attempts go on past `most_attempts` for as long as none has passed.
    pub(crate) needs_a_pass: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Proven,
    NotProven,
    /// Another attempt is needed to tell.
    Open,
}

impl FallTest {
    pub fn answer(&self, now: Tally) -> Answer {
        let (passes, attempts) = (f64::from(now.passes), f64::from(now.attempts));
        let chances = chances_after_a_fall(self.before);
        let evidence = evidence_for(chances, self.before, passes, attempts);
        if evidence.iter().sum::<f64>() >= self.proof && now.rate() < self.before.rate() {
            return Answer::Proven;
        }
        if self.needs_a_pass && now.passes == 0 {
            let is_dead = WEIGHT / chance_of_no_pass(self.before, now.attempts) >= self.proof;
            return if is_dead { Answer::Proven } else { Answer::Open };
        }
        if now.attempts >= self.most_attempts || evidence.iter().sum::<f64>() < self.give_up {
            return Answer::NotProven;
        }
        let most = f64::from(self.most_attempts);
        let mut hope = 0.0;
        for (chance, evidence) in chances.into_iter().zip(evidence) {
            let passes_at_end = passes + LUCK * chance * (most - attempts);
            let at_end = evidence_for(chances, self.before, passes_at_end, most);
            if at_end.iter().sum::<f64>() >= self.proof {
                hope += evidence;
            }
        }
        if hope >= self.give_up { Answer::Open } else { Answer::NotProven }
    }
}

/// How many times likelier the attempts `now` are after a fall than with no change.
pub(crate) fn evidence_of_a_fall(before: Tally, now: Tally) -> f64 {
    let chances = chances_after_a_fall(before);
    evidence_for(chances, before, now.passes.into(), now.attempts.into()).iter().sum()
}

/// The chance that an unchanged case fails so many attempts in a row.
pub(crate) fn chance_of_no_pass(before: Tally, attempts: u32) -> f64 {
    ln_chance_unchanged(before, 0.0, attempts.into()).exp()
}

fn chances_after_a_fall(before: Tally) -> [f64; 3] {
    let chance = (f64::from(before.passes) + PRIOR) / (f64::from(before.attempts) + 2.0 * PRIOR);
    FALLS.map(|left| left * chance)
}

/// What each of the `chances` adds to the Bayes factor.
fn evidence_for(chances: [f64; 3], before: Tally, passes: f64, attempts: f64) -> [f64; 3] {
    let failures = attempts - passes;
    let unchanged = ln_chance_unchanged(before, passes, failures);
    chances.map(|chance| {
        let fallen = passes * chance.ln() + failures * (1.0 - chance).ln();
        WEIGHT * (fallen - unchanged).exp()
    })
}

/// Of one sequence of passes and failures, over all the chances that the entry leaves possible.
fn ln_chance_unchanged(before: Tally, passes: f64, failures: f64) -> f64 {
    let passed = f64::from(before.passes) + PRIOR;
    let failed = f64::from(before.attempts - before.passes) + PRIOR;
    (passed + passes).ln_beta(failed + failures) - passed.ln_beta(failed)
}
