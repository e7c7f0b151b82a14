//! The figures that go beyond pass and fail, before and now: scores, parts and labels.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::Serialize;

use super::baseline::Attempts;
use super::{Comparison, Entry};
use crate::record::{Aspect, Ended};
use crate::score::confusion::{Confusion, LabelPair};
use crate::sort::distinct;

/// Scores are counted in steps of 0.0001, as they are stored, so that none has to be sorted.
const STEPS: usize = 10_000;

#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Quality {
    pub scores: BeforeAndNow<Spread>,
    /// The pass rate of each named part that gates.
    pub parts: BTreeMap<String, BeforeAndNow<f64>>,
    /// How many cases have another output than the accepted one, and the same verdict.
    pub(crate) outputs_changed: usize,
    /// For each part that holds a `classify`; under "" for one that has no name.
    pub(crate) confusion: BTreeMap<String, BeforeAndNow<Confusion>>,
    /// Whether any score is more than a pass or a failure.
    #[serde(skip)]
    pub(crate) is_graded: bool,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct BeforeAndNow<T> {
    pub before: Option<T>,
    pub now: Option<T>,
}

impl<T> Default for BeforeAndNow<T> {
    fn default() -> Self {
        Self { before: None, now: None }
    }
}

/// The quartiles are by nearest rank.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Spread {
    pub(crate) mean: f64,
    pub min: f64,
    pub(crate) p25: f64,
    pub(crate) p50: f64,
    pub(crate) p75: f64,
    pub max: f64,
}

/// How much weight each step of the scale has.
struct Histogram(Vec<f64>);

impl Histogram {
    fn new() -> Self {
        Self(vec![0.0; STEPS + 1])
    }

    fn add(&mut self, score: f64, weight: f64) {
        self.0[(score * STEPS as f64).round() as usize] += weight;
    }

    fn spread(&self) -> Option<Spread> {
        let steps = self.0.iter().enumerate().filter(|(_, weight)| **weight > 0.0);
        let steps: Vec<_> = steps.map(|(at, &weight)| (at as f64 / STEPS as f64, weight)).collect();
        let total: f64 = steps.iter().map(|(_, weight)| weight).sum();
        let at = |share: f64| {
            let mut so_far = 0.0;
            let reached = steps.iter().find(|(_, weight)| {
                so_far += weight;
                so_far >= share * total - 1e-6
            });
            reached.map(|(score, _)| *score)
        };
        let mean = steps.iter().map(|(score, weight)| score * weight).sum::<f64>() / total;
        let (min, max) = (steps.first()?.0, steps.last()?.0);
        Some(Spread { mean, min, p25: at(0.25)?, p50: at(0.5)?, p75: at(0.75)?, max })
    }
}

/// One side of the figures, while it is added up.
struct Side {
    scores: Histogram,
    /// Passes and attempts.
    parts: HashMap<Arc<str>, (f64, f64)>,
    labels: Vec<LabelPair>,
}

impl Side {
    fn new() -> Self {
        Self { scores: Histogram::new(), parts: HashMap::new(), labels: Vec::new() }
    }

    fn add_part(&mut self, name: &Arc<str>, rate: f64, weight: f64) {
        let (passes, attempts) = self.parts.entry(Arc::clone(name)).or_default();
        *passes += rate * weight;
        *attempts += weight;
    }

    /// An entry weighs as its declared attempts do, however deep it is.
    fn add_entry(&mut self, entry: &Entry) {
        let declared = f64::from(entry.declared());
        if let Attempts::Listed(accepted) = &entry.accepted {
            self.labels.extend(accepted.iter().flat_map(|then| then.labels.iter().cloned()));
        }
        if !entry.has(&Aspect::Value) {
            self.scores.add(1.0, declared * entry.tally().rate());
            self.scores.add(0.0, declared * (1.0 - entry.tally().rate()));
        }
        for (aspect, sample) in entry.scores.iter().flat_map(|scores| scores.iter()) {
            let values = sample.values();
            match aspect {
                Aspect::Part(name) => self.add_part(name, sample.mean(), declared),
                Aspect::Value => values
                    .iter()
                    .for_each(|&value| self.scores.add(value, declared / values.len() as f64)),
                _ => {}
            }
        }
    }

    fn add_attempt(&mut self, ended: &Ended, entry: Option<&Entry>) {
        self.scores.add(ended.score.unwrap_or_default(), 1.0);
        if ended.extras.is_none() && entry.is_none_or(|entry| entry.scores.is_none()) {
            return self.add_missing_labels(ended, entry);
        }
        let accepted = entry.into_iter().flat_map(Entry::aspects);
        for aspect in distinct(ended.scores().0.keys().chain(accepted)) {
            let is_dropped = ended.outcome.is_pass() && !ended.scores().has(aspect);
            if let (Aspect::Part(name), false) = (aspect, is_dropped) {
                self.add_part(name, ended.figure(aspect), 1.0);
            }
        }
        self.labels.extend_from_slice(ended.labels());
        self.add_missing_labels(ended, entry);
    }

    /// An attempt that broke down predicted nothing, which must not lift a figure over its floor.
    fn add_missing_labels(&mut self, ended: &Ended, entry: Option<&Entry>) {
        if let (true, Some(Entry { accepted: Attempts::Listed(accepted), .. })) =
            (ended.broke_down(), entry)
        {
            let labels = accepted.iter().take(1).flat_map(|then| &then.labels);
            self.labels.extend(labels.map(|pair| LabelPair { predicted: None, ..pair.clone() }));
        }
    }
}

impl Quality {
    pub(super) fn of(comparisons: &[&Comparison<'_>]) -> Self {
        let (mut quality, mut before, mut now) = (Self::default(), Side::new(), Side::new());
        for comparison in comparisons {
            let entry = comparison.entry.filter(|entry| entry.attempts > 0);
            if let Some(entry) = entry.filter(|entry| !entry.verdicts_only) {
                quality.is_graded |= entry.has(&Aspect::Value);
                before.add_entry(entry);
            }
            for index in 0..comparison.counts.declared {
                if let Some(ended) = comparison.results.get(index)
                    && !ended.outcome.is_unresolved()
                {
                    quality.is_graded |=
                        ended.extras.is_some() && ended.scores().has(&Aspect::Value);
                    now.add_attempt(ended, entry);
                }
            }
            let has_changed = entry.is_some_and(|entry| has_another_output(entry, comparison));
            quality.outputs_changed += usize::from(has_changed);
        }
        quality.scores = BeforeAndNow { before: before.scores.spread(), now: now.scores.spread() };
        for (name, (passes, attempts)) in before.parts {
            quality.parts.entry(name.to_string()).or_default().before = Some(passes / attempts);
        }
        for (name, (passes, attempts)) in now.parts {
            quality.parts.entry(name.to_string()).or_default().now = Some(passes / attempts);
        }
        for (part, table) in Confusion::by_part(&before.labels) {
            quality.confusion.entry(part).or_default().before = Some(table);
        }
        for (part, table) in Confusion::by_part(&now.labels) {
            quality.confusion.entry(part).or_default().now = Some(table);
        }
        quality
    }
}

/// Whether the first attempt ended as the accepted one did, with another output.
fn has_another_output(entry: &Entry, comparison: &Comparison<'_>) -> bool {
    let (passed, output) = match &entry.accepted {
        Attempts::Unknown => return false,
        Attempts::Plain(output) => (entry.passes > 0, Some(*output)),
        Attempts::Listed(list) => list.first().map_or((false, None), |it| (it.passed, it.output)),
    };
    comparison.results.get(0).is_some_and(|ended| {
        let is_same_verdict = !ended.outcome.is_unresolved() && ended.outcome.is_pass() == passed;
        is_same_verdict && output.is_some() && ended.output() != output
    })
}
