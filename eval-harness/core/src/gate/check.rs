//! Checking the policy's rules. Each stands alone: none offsets another.

use serde::Serialize;

use super::{Bound, Figures, LabelFigure, Rates, Reason, Rule, Unit};
use crate::score::confusion::Confusion;

/// Room for rounding, so that a mean of twelve equal costs is not above that cost.
const ROUNDING: f64 = 1e-12;

/// One rule with its figure and limit.
#[derive(Debug, Clone, Serialize)]
pub struct Check {
    pub rule: String,
    /// `None` if there is no data behind it, and then the rule does not hold.
    pub(crate) figure: Option<f64>,
    pub bound: Bound,
    pub limit: f64,
    pub unit: Unit,
    pub holds: bool,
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

impl Rule {
    pub(super) fn checks(&self, limit: f64, figures: &Figures) -> Vec<Check> {
        let (_, bound, unit) = self.terms();
        let check = |(name, figure)| Check::new(name, figure, bound, limit, unit);
        self.figures(figures).into_iter().map(check).collect()
    }

    /// Each figure that it limits, as people call it. One with no data stands for none.
    fn figures(&self, figures: &Figures) -> Vec<(String, Option<f64>)> {
        let lowest = |rates: &Rates| rates.pass_rate.map(|range| range.low);
        let measures = &figures.measures;
        let (name, figure) = match self {
            Self::MinPassRate => ("pass rate".into(), lowest(&figures.overall)),
            Self::MinSlicePassRate => {
                let slices = figures.slices.iter().filter(|(_, rates)| rates.now.is_some());
                let each = slices.map(|(name, it)| (format!("pass rate of {name}"), lowest(it)));
                return or_no_data(each.collect(), "pass rate of each slice");
            }
            Self::MinTagPassRate(tag) => {
                let slice = figures.slices.iter().find(|(name, _)| name == tag);
                (format!("pass rate of {tag}"), slice.and_then(|(_, rates)| lowest(rates)))
            }
            Self::MaxP95Latency => ("p95 latency".into(), measures.latency_ms.map(|it| it.p95)),
            Self::MaxMeanCost => ("mean cost".into(), measures.mean_cost_usd),
            Self::MinMetric(name) | Self::MaxMetric(name) => {
                (format!("mean {name}"), measures.metrics.get(name).copied())
            }
            Self::MinMacroF1 => return of_tables(figures, "macro F1", &|it| Some(it.macro_f1)),
            Self::MinOfLabel(figure, label) => {
                return of_tables(figures, &format!("{} of {label}", figure.name()), &|table| {
                    table.labels.get(label).map(|row| match figure {
                        LabelFigure::Precision => row.precision,
                        LabelFigure::Recall => row.recall,
                        LabelFigure::F1 => row.f1,
                    })
                });
            }
        };
        vec![(name, figure)]
    }
}

/// The `figure` of each confusion table that has it.
fn of_tables(
    figures: &Figures,
    name: &str,
    figure: &dyn Fn(&Confusion) -> Option<f64>,
) -> Vec<(String, Option<f64>)> {
    let mut found = Vec::new();
    for (part, table) in &figures.quality.confusion {
        let Some(figure) = table.now.as_ref().and_then(figure) else { continue };
        let name = if part.is_empty() { name.to_owned() } else { format!("{name} in {part}") };
        found.push((name, Some(figure)));
    }
    or_no_data(found, name)
}

fn or_no_data(found: Vec<(String, Option<f64>)>, name: &str) -> Vec<(String, Option<f64>)> {
    if found.is_empty() { vec![(name.to_owned(), None)] } else { found }
}
