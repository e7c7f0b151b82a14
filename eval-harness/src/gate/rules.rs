//! Checking the policy's floors and budgets. Each stands alone: none offsets another.

use serde::Serialize;

use super::{Figures, Rates, Reason};
use super::{LabelFigure, Policy, Rule};
use crate::score::confusion::Confusion;

/// Room for rounding, so that a mean of twelve equal costs is not above that cost.
const ROUNDING: f64 = 1e-12;

/// One rule with its figure and limit.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Check {
    pub(crate) rule: String,
    /// `None` if there is no data behind it, and then the rule does not hold.
    pub(crate) figure: Option<f64>,
    pub(crate) bound: Bound,
    pub(crate) limit: f64,
    pub(crate) unit: Unit,
    pub(crate) holds: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Bound {
    AtLeast,
    AtMost,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Unit {
    Rate,
    Milliseconds,
    Usd,
    Number,
    Cases,
}

impl Check {
    pub(super) fn new(
        rule: String,
        figure: Option<f64>,
        bound: Bound,
        limit: f64,
        unit: Unit,
    ) -> Self {
        let slack = limit.abs() * ROUNDING;
        let holds = figure.is_some_and(|figure| match bound {
            Bound::AtLeast => figure >= limit - slack,
            Bound::AtMost => figure <= limit + slack,
        });
        Self { rule, figure, bound, limit, unit, holds }
    }

    pub(super) fn reason(&self) -> Reason {
        if self.unit == Unit::Rate { Reason::Floor } else { Reason::Budget }
    }
}

pub(super) fn check(policy: &Policy, figures: &Figures) -> Vec<Check> {
    use Bound::{AtLeast, AtMost};
    let measures = &figures.measures;
    let mut checks = Vec::new();
    for (rule, &limit) in &policy.limits {
        let floor = |name: String, rates: Option<&Rates>| {
            let lowest = rates.and_then(|rates| rates.pass_rate).map(|range| range.low);
            Check::new(name, lowest, AtLeast, limit, Unit::Rate)
        };
        let slice_floor =
            |slice: &str| floor(format!("pass rate of {slice}"), figures.slices.get(slice));
        let metric = |name: &str, bound| {
            Check::new(
                format!("mean {name}"),
                measures.metrics.get(name).copied(),
                bound,
                limit,
                Unit::Number,
            )
        };
        match rule {
            Rule::MinPassRate => checks.push(floor("pass rate".to_owned(), Some(&figures.overall))),
            Rule::MinSlicePassRate => {
                let before = checks.len();
                let slices = figures.slices.iter().filter(|(_, rates)| rates.now.is_some());
                checks.extend(slices.map(|(slice, _)| slice_floor(slice)));
                if checks.len() == before {
                    checks.push(floor("pass rate of each slice".to_owned(), None));
                }
            }
            Rule::MinTagPassRate(tag) => checks.push(slice_floor(tag)),
            Rule::MaxP95Latency => {
                let p95 = measures.latency_ms.map(|latency| latency.p95);
                checks.push(Check::new(
                    "p95 latency".to_owned(),
                    p95,
                    AtMost,
                    limit,
                    Unit::Milliseconds,
                ));
            }
            Rule::MaxMeanCost => {
                checks.push(Check::new(
                    "mean cost".to_owned(),
                    measures.mean_cost_usd,
                    AtMost,
                    limit,
                    Unit::Usd,
                ));
            }
            Rule::MinMetric(name) => checks.push(metric(name, AtLeast)),
            Rule::MaxMetric(name) => checks.push(metric(name, AtMost)),
            Rule::MinMacroF1 => {
                checks.extend(label_floors(figures, "macro F1", limit, |it| Some(it.macro_f1)));
            }
            Rule::MinOfLabel(figure, label) => {
                let name = format!("{} of {label}", figure.name());
                checks.extend(label_floors(figures, &name, limit, |table| {
                    table.labels.get(label).map(|row| match figure {
                        LabelFigure::Precision => row.precision,
                        LabelFigure::Recall => row.recall,
                        LabelFigure::F1 => row.f1,
                    })
                }));
            }
        }
    }
    checks
}

/// A check for each confusion table that has the figure, or else one that has no data.
fn label_floors(
    figures: &Figures,
    name: &str,
    limit: f64,
    figure: impl Fn(&Confusion) -> Option<f64>,
) -> Vec<Check> {
    let floor = |rule, figure| Check::new(rule, figure, Bound::AtLeast, limit, Unit::Rate);
    let mut checks = Vec::new();
    for (part, table) in &figures.quality.confusion {
        let Some(figure) = table.now.as_ref().and_then(&figure) else { continue };
        let rule = if part.is_empty() { name.to_owned() } else { format!("{name} in {part}") };
        checks.push(floor(rule, Some(figure)));
    }
    if checks.is_empty() { vec![floor(name.to_owned(), None)] } else { checks }
}
