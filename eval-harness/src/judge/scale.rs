//! The levels that a judge with a scale chooses from.

use crate::score::Score;

const MOST_LEVELS: usize = 10;

/// Levels count from 1, the worst.
#[derive(Debug, Clone, Copy)]
pub(super) struct Scale {
    pub(super) descriptions: &'static [&'static str],
    /// The lowest level that passes.
    pub(super) passing: u8,
}

impl Scale {
    pub(super) fn top(&self) -> u8 {
        self.descriptions.len() as u8
    }

    /// The level that `text` names. A spreadsheet may have saved 4 as `4.0`.
    pub(super) fn parse(&self, text: &str) -> Option<u8> {
        let number: f64 = text.trim().parse().ok()?;
        (1..=self.top()).find(|level| f64::from(*level) == number)
    }

    pub(super) fn score(&self, level: u8, reason: &str) -> Score {
        let measure = format!("level {level} of {}: {reason}", self.top());
        let mut score =
            Score::graded(self.value(level), &measure).threshold(self.value(self.passing));
        if score.is_pass() {
            score.reason = measure;
        }
        score
    }

    /// The level that gave a score this `value`.
    pub(super) fn level_of(&self, value: f64) -> u8 {
        (value * (f64::from(self.top()) - 1.0)).round() as u8 + 1
    }

    fn value(&self, level: u8) -> f64 {
        (f64::from(level) - 1.0) / (f64::from(self.top()) - 1.0)
    }

    pub(super) fn mistake(&self) -> Option<String> {
        if !(2..=MOST_LEVELS).contains(&self.descriptions.len()) {
            Some(format!("its scale must have 2 to {MOST_LEVELS} levels"))
        } else if self.descriptions.iter().any(|text| text.trim().is_empty()) {
            Some("each level of its scale needs a description".into())
        } else if !(2..=self.top()).contains(&self.passing) {
            Some(format!("`passes_from` must be a level from 2 to {}", self.top()))
        } else {
            None
        }
    }
}
