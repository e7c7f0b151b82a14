//! Where a judge falls short of its limits.

use super::{LevelAgreement, Limits, Remedy, VerdictCounts};
use crate::text::count;

impl Limits {
    /// Each label that a sample has too few rows of.
    pub fn shortfalls(&self, passes: usize, fails: usize) -> Vec<String> {
        let needed = self.min_rows_per_label as usize;
        let short = [("pass", passes), ("fail", fails)].into_iter().filter(|it| it.1 < needed);
        short
            .map(|(label, rows)| {
                format!(
                    "the held-out sample has {} labelled {label}, and needs {needed}",
                    count(rows, "row")
                )
            })
            .collect()
    }

    /// What is wrong with the levels that the judge gave, if anything is.
    pub fn level_problem(&self, levels: &LevelAgreement) -> Option<(Remedy, String)> {
        let (rows, least) = (count(levels.rows, "row"), self.min_weighted_kappa);
        let Some(kappa) = levels.weighted_kappa else {
            let problem =
                format!("every level in the labels is the same, on {rows}: it needs others");
            return Some((Remedy::MoreRows, problem));
        };
        let problem = format!("a weighted kappa of {kappa:.5} on {rows}, and it needs {least}");
        (kappa < least).then_some((Remedy::Revise, problem))
    }

    /// Each kind of error that the judge makes too often.
    pub fn excesses(&self, table: &VerdictCounts) -> Vec<String> {
        let kinds = [
            (
                "false accept",
                table.false_accepts,
                table.labelled_fail(),
                self.max_false_accept_rate,
            ),
            (
                "false reject",
                table.false_rejects,
                table.labelled_pass(),
                self.max_false_reject_rate,
            ),
        ];
        let exceeded = kinds.into_iter().filter(|&(_, n, of, limit)| n as f64 / of as f64 > limit);
        exceeded
            .map(|(kind, errors, of, limit)| {
                format!(
                    "{} in {}, and the limit is a rate of {limit}",
                    count(errors, kind),
                    count(of, "row")
                )
            })
            .collect()
    }
}
