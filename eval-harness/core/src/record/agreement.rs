//! How far a judge's verdicts agree with the labels.

use serde::Serialize;

use crate::stats::{Range, Tally, rate_interval};

/// The rows that have a verdict, by label and verdict.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct VerdictCounts {
    pub(crate) both_pass: usize,
    pub(crate) both_fail: usize,
    pub false_accepts: usize,
    pub false_rejects: usize,
}

/// A figure that the rows cannot give is `None`.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Agreement {
    #[serde(flatten)]
    pub table: VerdictCounts,
    pub(crate) agreement: Option<f64>,
    pub(crate) by_chance: Option<f64>,
    /// Cohen's.
    pub kappa: Option<f64>,
    /// 95% intervals.
    pub(crate) false_accept_rate: Option<Range>,
    pub(crate) false_reject_rate: Option<Range>,
}

impl VerdictCounts {
    pub fn add(&mut self, labelled_pass: bool, judged_pass: bool) {
        *match (labelled_pass, judged_pass) {
            (true, true) => &mut self.both_pass,
            (false, false) => &mut self.both_fail,
            (false, true) => &mut self.false_accepts,
            (true, false) => &mut self.false_rejects,
        } += 1;
    }

    pub fn labelled_pass(&self) -> usize {
        self.both_pass + self.false_rejects
    }

    pub fn labelled_fail(&self) -> usize {
        self.both_fail + self.false_accepts
    }

    pub(crate) fn agreed(&self) -> usize {
        self.both_pass + self.both_fail
    }

    pub fn judged(&self) -> usize {
        self.labelled_pass() + self.labelled_fail()
    }
}

impl From<VerdictCounts> for Agreement {
    fn from(table: VerdictCounts) -> Self {
        let share = |rows: usize| rows as f64 / table.judged() as f64;
        let defined = |figure: f64| Some(figure).filter(|figure| figure.is_finite());
        let (labelled, judged) =
            (share(table.labelled_pass()), share(table.both_pass + table.false_accepts));
        let (observed, chance) =
            (share(table.agreed()), labelled * judged + (1.0 - labelled) * (1.0 - judged));
        Self {
            table,
            agreement: defined(observed),
            by_chance: defined(chance),
            kappa: defined((observed - chance) / (1.0 - chance)),
            false_accept_rate: interval(table.false_accepts, table.labelled_fail()),
            false_reject_rate: interval(table.false_rejects, table.labelled_pass()),
        }
    }
}

/// How near a judge's levels are to the labels, on the rows that are labelled with a level.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct LevelAgreement {
    pub rows: usize,
    /// Cohen's, with a miss weighted by the square of its size. `None` if only one level occurs.
    pub weighted_kappa: Option<f64>,
    /// In levels.
    pub(crate) mean_absolute_error: f64,
}

impl LevelAgreement {
    /// Each pair is a row's label and the judge's level.
    pub fn of(pairs: &[(u8, u8)]) -> Option<Self> {
        let mean = |figure: fn(f64, f64) -> f64| {
            let figures = pairs.iter().map(|&(label, level)| figure(label.into(), level.into()));
            figures.sum::<f64>() / pairs.len() as f64
        };
        let squared_error = mean(|label, level| (label - level).powi(2));
        // The same, if each label were paired with each level.
        let squares = mean(|label, level| label.powi(2) + level.powi(2));
        let by_chance = squares - 2.0 * mean(|label, _| label) * mean(|_, level| level);
        (!pairs.is_empty()).then(|| Self {
            rows: pairs.len(),
            weighted_kappa: (by_chance > 0.0).then(|| 1.0 - squared_error / by_chance),
            mean_absolute_error: mean(|label, level| (label - level).abs()),
        })
    }
}

fn interval(errors: usize, rows: usize) -> Option<Range> {
    let rows: Vec<_> = (0..rows).map(|row| Tally::new((row < errors).into(), 1)).collect();
    rate_interval(&rows).map(|(_, range)| range)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(labels: &str, verdicts: &str) -> Agreement {
        let mut table = VerdictCounts::default();
        labels.chars().zip(verdicts.chars()).for_each(|(a, b)| table.add(a == 'y', b == 'y'));
        table.into()
    }

    #[test]
    fn kappa_is_agreement_beyond_chance() {
        let Agreement { agreement, by_chance, kappa, .. } = of("yynn", "ynnn");
        assert_eq!((agreement, by_chance, kappa), (Some(0.75), Some(0.5), Some(0.5)));
        assert_eq!(of("yynn", "nnnn").kappa, Some(0.0));
    }

    #[test]
    fn weighted_kappa_counts_a_far_miss_for_more() {
        let of = |pairs: &[(u8, u8)]| {
            let found = LevelAgreement::of(pairs).unwrap();
            (found.weighted_kappa.map(|kappa| format!("{kappa:.5}")), found.mean_absolute_error)
        };
        // As scikit-learn's `cohen_kappa_score` gives them, with quadratic weights.
        assert_eq!(of(&[(1, 1), (2, 3), (3, 3), (4, 5), (5, 4)]), (Some("0.84211".into()), 0.6));
        assert_eq!(of(&[(1, 4), (2, 2), (3, 3), (4, 4), (5, 5)]), (Some("0.47059".into()), 0.6));
        assert_eq!(of(&[(4, 4), (4, 4)]), (None, 0.0));
        assert!(LevelAgreement::of(&[]).is_none());
    }

    #[test]
    fn one_class_has_counts_and_no_kappa() {
        let all_pass = of("yyy", "yyy");
        assert_eq!((all_pass.kappa, all_pass.table.both_pass), (None, 3));
        assert!(all_pass.false_accept_rate.is_none());
        assert_eq!(of("", "").agreement, None);
    }
}
