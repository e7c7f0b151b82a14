//! The figures of several attempts, each from 0 to 1.

use serde::{Deserialize, Serialize};

use super::Tally;
use crate::sort::sort_by;

/// Never empty, and sorted, so that the order of the attempts changes no file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Sample(Vec<f64>);

impl Sample {
    pub fn new(mut values: Vec<f64>) -> Self {
        sort_by(&mut values, f64::total_cmp);
        Self(values)
    }

    pub fn values(&self) -> &[f64] {
        &self.0
    }

    pub(crate) fn mean(&self) -> f64 {
        mean(&self.0)
    }

    /// Counts as a pass each value that `passes`.
    pub fn tally(&self, passes: impl Fn(f64) -> bool) -> Tally {
        let passed = self.0.iter().filter(|&&value| passes(value)).count();
        Tally::new(passed as u32, self.0.len() as u32)
    }
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

impl From<Tally> for Sample {
    fn from(tally: Tally) -> Self {
        let mut values = vec![0.0; (tally.attempts - tally.passes) as usize];
        values.resize(tally.attempts as usize, 1.0);
        Self(values)
    }
}

/// As `"17/20"`, `0.83` or `[0.75,0.83]`.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Passes(String),
    One(f64),
    Many(Vec<f64>),
}

impl From<Sample> for Stored {
    fn from(sample: Sample) -> Self {
        match sample.values() {
            all if all.iter().all(|&value| value == 0.0 || value == 1.0) => {
                Self::Passes(sample.tally(|value| value == 1.0).to_string())
            }
            &[one] => Self::One(one),
            _ => Self::Many(sample.0),
        }
    }
}

impl TryFrom<Stored> for Sample {
    type Error = &'static str;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        let values = match stored {
            Stored::Passes(text) => passes(&text).map(Self::from).map_or_else(Vec::new, |it| it.0),
            Stored::One(value) => vec![value],
            Stored::Many(values) => values,
        };
        if values.is_empty() || !values.iter().all(|value| (0.0..=1.0).contains(value)) {
            return Err("a score is passes out of attempts, or values from 0 to 1");
        }
        Ok(Self::new(values))
    }
}

fn passes(text: &str) -> Option<Tally> {
    let (passes, attempts) = text.split_once('/')?;
    let (passes, attempts): (u16, u16) = (passes.parse().ok()?, attempts.parse().ok()?);
    (passes <= attempts).then(|| Tally::new(passes.into(), attempts.into()))
}

#[cfg(test)]
mod tests {
    use super::Sample;

    #[test]
    fn each_stored_form_reads_back_and_nonsense_is_refused() {
        for stored in [r#""17/20""#, "0.83", "[0.0,0.5,1.0]"] {
            let sample: Sample = serde_json::from_str(stored).unwrap();
            assert_eq!(serde_json::to_string(&sample).unwrap(), stored);
        }
        for wrong in [r#""3/2""#, r#""0/0""#, r#""1/9999999999""#, "1.5", "[]", "null"] {
            assert!(serde_json::from_str::<Sample>(wrong).is_err(), "{wrong}");
        }
    }
}
