//! Scores that pass from a threshold up.

use std::fmt::Display;

use super::Outcome;
use super::Score;

/// The value from which a graded score passes, until [`Score::threshold`] sets another.
pub const DEFAULT_THRESHOLD: f64 = 0.8;

/// Lets a value that is at the threshold on paper pass despite rounding, as 0.7 + 0.1 at 0.8.
const ROUNDING: f64 = 1e-12;

impl Score {
    /// A value from 0 to 1 that passes from [`DEFAULT_THRESHOLD`] up. `measure` says what was
    /// measured. NaN or a value out of range gives no verdict.
    ///
    /// ```
    /// use eval_harness::{Outcome, Score};
    ///
    /// assert!(Score::graded(0.75, "3 of 4 claims are cited").threshold(0.7).is_pass());
    /// assert_eq!(Score::graded(f64::NAN, "claims cited").outcome(), Outcome::Unknown);
    /// ```
    pub fn graded(value: f64, measure: impl Display) -> Self {
        if !(0.0..=1.0).contains(&value) {
            return Self::unknown(format_args!("{measure}: {value} is not a value from 0 to 1"));
        }
        let mut score = Self::pass();
        score.value = Some(value);
        score.basis.graded = true;
        score.basis.measure = Some(measure.to_string());
        score.threshold(DEFAULT_THRESHOLD)
    }

    /// Passes if the value is at least `threshold`, which must be above 0 and at most 1.
    /// A score that is unknown, not earned or truncated stays so.
    pub fn threshold(mut self, threshold: f64) -> Self {
        let (Outcome::Pass | Outcome::Fail, Some(value)) = (self.outcome, self.value) else {
            return self;
        };
        if !(threshold > 0.0 && threshold <= 1.0) {
            let reason = format!("the threshold {threshold} must be above 0 and at most 1");
            return self.restated(Outcome::Unknown, reason);
        }
        if self.basis.truncated {
            return self;
        }
        if self.basis.incomplete {
            let reason = "a part has no verdict, so there is no value to hold to a threshold";
            return self.restated(Outcome::Unknown, reason.to_owned());
        }
        let own_reason = if self.basis.named { &self.parts[0].reason } else { &self.reason };
        let measure = self.basis.measure.get_or_insert_with(|| own_reason.clone());
        if value >= threshold * (1.0 - ROUNDING) {
            return self.restated(Outcome::Pass, String::new());
        }
        let separator = if measure.is_empty() { "" } else { ": " };
        let reason = format!("{value:.3} is under the threshold {threshold}{separator}{measure}");
        self.restated(Outcome::Fail, reason)
    }

    fn restated(mut self, outcome: Outcome, reason: String) -> Self {
        self.outcome = outcome;
        self.value = self.value.filter(|_| !outcome.is_unresolved());
        self.reason = reason;
        if self.basis.named {
            let own = &mut self.parts[0];
            (own.outcome, own.value, own.reason) = (outcome, self.value, self.reason.clone());
            if !self.reason.is_empty() {
                self.reason = format!("{}: {}", own.name, own.reason);
            }
        }
        self
    }
}
