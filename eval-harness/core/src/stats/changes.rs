//! The sum of many cases' changes, and how far chance would carry it.

use super::mean;

#[derive(Debug, Default)]
pub struct Changes {
    count: f64,
    sum: f64,
    squares: f64,
    /// Of the sum, if each case's attempts were dealt to "before" and "now" at random.
    variance: f64,
    /// The same, once every case has had all the attempts that it can get.
    variance_at_end: f64,
}

impl Changes {
    /// Adds a case by the figures of its attempts.
    pub fn add(&mut self, before: &[f64], now: &[f64], attempts_at_end: u32) {
        let (then, attempts) = (before.len() as f64, now.len() as f64);
        let (mean_before, mean_now) = (mean(before), mean(now));
        let centre = (mean_before * then + mean_now * attempts) / (then + attempts);
        let squares = before.iter().chain(now).map(|value| (value - centre) * (value - centre));
        let spread = squares.sum::<f64>() / (then + attempts - 1.0);
        self.add_term(
            mean_now - mean_before,
            spread * (1.0 / then + 1.0 / attempts),
            spread * (1.0 / then + 1.0 / f64::from(attempts_at_end)),
        );
    }

    /// Adds a change that is known exactly, and might as well have had the other sign.
    pub(crate) fn add_exact(&mut self, change: f64) {
        self.add_term(change, change * change, change * change);
    }

    fn add_term(&mut self, change: f64, variance: f64, variance_at_end: f64) {
        self.count += 1.0;
        self.sum += change;
        self.squares += change * change;
        self.variance += variance;
        self.variance_at_end += variance_at_end;
    }

    pub(crate) fn mean(&self) -> f64 {
        self.sum / self.count
    }

    /// The sum in standard errors. Where the cases differ from each other by more than chance
    /// explains, that spread is the error, so that a few large changes are no broad shift.
    pub fn z(&self) -> f64 {
        let between = if self.count > 1.0 {
            (self.squares - self.sum * self.mean()) * self.count / (self.count - 1.0)
        } else {
            self.squares
        };
        // Means of equal values can differ in their last bit.
        if self.sum.abs() < 1e-9 { 0.0 } else { self.sum / self.variance.max(between).sqrt() }
    }

    /// How much of what all the attempts could tell is known by now, from 0 to 1.
    pub(crate) fn share_known(&self) -> f64 {
        if self.variance > 0.0 { self.variance_at_end / self.variance } else { 1.0 }
    }
}
