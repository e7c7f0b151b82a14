//! What a judge must show to gate, and how the policy holds it to that.

use serde_json::Value;

use crate::error::Error;
use crate::judge::Judge;
use crate::record::Limits;

impl Judge {
    /// What is wrong with its declaration.
    pub(crate) fn mistakes(&self) -> Vec<Error> {
        let is_plain = |b: u8| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
        let is_rate = |rate| (0.0..1.0).contains(&rate);
        let limits = &self.limits;
        let rules = [
            (
                (1..=64).contains(&self.name.len()) && self.name.bytes().all(is_plain),
                "its name must be 1 to 64 lowercase letters, digits, `-` and `_`",
            ),
            (limits.min_rows_per_label > 0, "`min_rows_per_label` must be 1 or more"),
            (
                is_rate(limits.max_false_accept_rate),
                "`max_false_accept_rate` must be from 0 to under 1",
            ),
            (
                is_rate(limits.max_false_reject_rate),
                "`max_false_reject_rate` must be from 0 to under 1",
            ),
            (
                (0.0..=1.0).contains(&limits.min_weighted_kappa),
                "`min_weighted_kappa` must be from 0 to 1",
            ),
            (
                self.uncalibrated.is_none_or(|why| !why.trim().is_empty()),
                "`uncalibrated` must say why",
            ),
        ];
        let broken =
            rules.into_iter().filter(|(holds, _)| !holds).map(|(_, rule)| Error::new(rule));
        let errors = broken
            .chain(self.rubric.mistake().into_iter().chain(self.model.mistake()).map(Error::new));
        errors.map(|error| error.help(format_args!("in the judge `{}`", self.name))).collect()
    }

    /// Its part of the policy. A limit is kept as its distance from the default, so that a new judge
    /// with loose limits is a loosening too.
    pub(crate) fn settings(&self) -> impl Iterator<Item = (String, Value)> {
        let (own, usual) = (self.limits, Limits::DEFAULT);
        let slack = [
            ("fewer_rows", f64::from(usual.min_rows_per_label) - f64::from(own.min_rows_per_label)),
            ("more_false_accepts", own.max_false_accept_rate - usual.max_false_accept_rate),
            ("more_false_rejects", own.max_false_reject_rate - usual.max_false_reject_rate),
            ("lower_kappa", usual.min_weighted_kappa - own.min_weighted_kappa),
        ];
        let rounded = slack.map(|(name, slack)| (name, (slack * 1e9).round() / 1e9));
        let limits = rounded.into_iter().filter(|it| it.1 != 0.0).map(|it| (it.0, it.1.into()));
        let all = limits.chain(self.uncalibrated.map(|_| ("uncalibrated", Value::Bool(true))));
        all.map(|(setting, value)| (format!("allow_{setting}({})", self.name), value))
    }
}
