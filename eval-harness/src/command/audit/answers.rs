//! What is known of right answers: each row's own, and a sample of those of the rows beside it.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::probe::{OutputType, Probe, Role, readings, text_of};
use crate::data::AnswerKey;
use crate::fingerprint::Fingerprint;
use crate::gate::Gate;
use crate::record::{Case, Outputs};
use crate::run::Plan;
use crate::run::registry::Set;
use crate::sort::{sort, sort_by_key};

/// How many other rows' answers a row is given.
const RIVALS: usize = 8;
/// How many of a row's answers are tried, if it lists several.
const ALTERNATIVES: usize = 16;

pub(super) struct Answers {
    pub(super) plan: Arc<Plan>,
    gate: Gate,
    outputs: Outputs,
    sets: HashMap<String, Members>,
}

#[derive(Default)]
struct Members {
    /// All of them, whatever is selected, so that a filter changes no row's findings.
    cases: Vec<usize>,
    known: OnceLock<Known>,
}

/// What the rows of a set share.
pub(super) struct Known {
    pub(super) output: OutputType,
    /// A few outputs that were accepted as failures of their own rows.
    pub(super) failures: Vec<Probe>,
    /// One for each different answer.
    rivals: Vec<Rival>,
}

struct Rival {
    meanings: Vec<Fingerprint>,
    probe: Probe,
}

/// What the baseline has of a row as it is now.
pub(super) enum Accepted {
    Nothing,
    /// It has passed, with an output that is not kept whole.
    PassNotKept,
    Output(Probe),
}

impl Answers {
    pub(super) fn new(plan: Arc<Plan>, gate: Gate, outputs: Outputs) -> Self {
        let mut sets = HashMap::<_, Members>::new();
        let mut start = 0;
        for run in plan.cases.chunk_by(|a, b| Arc::ptr_eq(&a.origin, &b.origin)) {
            if plan.set(&run[0]).is_some() {
                let members = sets.entry(run[0].origin.name.clone()).or_default();
                members.cases.extend(start..start + run.len());
            }
            start += run.len();
        }
        Self { plan, gate, outputs, sets }
    }

    pub(super) fn case(&self, case: usize) -> &Case {
        &self.plan.cases[case]
    }

    pub(super) fn known(&self, case: &Case, set: &dyn Set) -> &Known {
        let members = &self.sets[&case.origin.name];
        members.known.get_or_init(|| {
            let mut seen = HashSet::new();
            let rival = |&position: &usize| {
                let case = self.case(position);
                let key = set.answer_key(case.row);
                let meanings = meanings(&key);
                if meanings.is_empty() || case.ignored().is_some() {
                    return None;
                }
                let (json, is_output) = match self.accepted(position, set) {
                    Accepted::Output(Probe { role: Role::AcceptedPass, json, .. }) => (json, true),
                    _ => (expected(set, &key).next()?.json, false),
                };
                let probe = Probe { role: Role::OtherAnswer, json, of: Some(position) };
                Some((is_output, Rival { meanings, probe }))
            };
            let mut rivals: Vec<_> = members.cases.iter().filter_map(rival).collect();
            // Of rows with one answer, a real output stands for them before an expected value.
            sort_by_key(&mut rivals, |(is_output, _)| !is_output);
            rivals.retain(|(_, rival)| seen.insert(rival.meanings.clone()));
            let rivals = rivals.into_iter().map(|(_, rival)| rival).collect();
            let failures = members.cases.iter().filter_map(|&case| self.failure(case, set));
            Known { output: OutputType::of(set), failures: failures.take(RIVALS).collect(), rivals }
        })
    }

    pub(super) fn failure(&self, position: usize, set: &dyn Set) -> Option<Probe> {
        self.gate.entry(position).filter(|(_, entry)| entry.passes == 0)?;
        let Accepted::Output(probe) = self.accepted(position, set) else { return None };
        Some(probe)
    }

    pub(super) fn accepted(&self, position: usize, set: &dyn Set) -> Accepted {
        let case = self.case(position);
        let Some((name, entry)) = self.gate.entry(position) else { return Accepted::Nothing };
        if entry.input != case.input || entry.attempts == 0 {
            return Accepted::Nothing;
        }
        let has_passed = entry.passes > 0;
        // Declaring a wrong answer edits a row's grading, so an edit does not rule its output out:
        // today's scorer says whether it still passes.
        let role =
            if entry.tally().rate() >= 0.5 { Role::AcceptedPass } else { Role::AcceptedFailure };
        match self.outputs.whole(name).and_then(|text| readings(set, text).next()) {
            Some(json) if role == Role::AcceptedPass || !has_passed => {
                Accepted::Output(Probe::new(role, json))
            }
            _ if has_passed && entry.grading == case.grading => Accepted::PassNotKept,
            _ => Accepted::Nothing,
        }
    }
}

impl Known {
    /// Answers of other rows that differ from `own`, the same ones on every run.
    pub(super) fn rivals(&self, case: &Case, own: &[Fingerprint]) -> Vec<Probe> {
        if own.is_empty() {
            return Vec::new();
        }
        let count = self.rivals.len();
        let start = Fingerprint::of(&*case.name).0 as usize % count.max(1);
        let mut sample = Vec::with_capacity(RIVALS);
        for step in 0..count.min(4 * RIVALS) {
            let Rival { meanings, probe } = &self.rivals[(start + step) % count];
            if !meanings.iter().any(|meaning| own.binary_search(meaning).is_ok()) {
                sample.push(probe.clone());
            }
            if sample.len() == RIVALS {
                break;
            }
        }
        sample
    }
}

/// What stays the same when an answer is spelt another way, as `Yes.` and `yes`, or `1,000` and `1000.0`.
pub(super) fn meaning(text: &str) -> Fingerprint {
    let text = text.trim().trim_end_matches('.');
    if text.ends_with(|c: char| c.is_ascii_digit())
        && let Ok(number) = text.replace([',', '$'], "").parse::<f64>()
    {
        return Fingerprint::of(number.to_le_bytes());
    }
    Fingerprint::of(text.to_lowercase())
}

/// The sorted meanings of whatever the row calls right.
pub(super) fn meanings(key: &AnswerKey<'_>) -> Vec<Fingerprint> {
    let mut meanings = match (&key.expected, key.built_in) {
        (Some(whole @ Value::Array(items)), _) => {
            items.iter().chain([whole]).map(|value| meaning(&text_of(value))).collect()
        }
        (Some(value), _) => vec![meaning(&text_of(value))],
        (None, Some(row)) => row.must_include().iter().map(|phrase| meaning(phrase)).collect(),
        (None, None) => Vec::new(),
    };
    sort(&mut meanings);
    meanings
}

/// The outputs that the row's expected value may stand for, the likeliest first.
pub(super) fn expected<'a>(
    set: &'a dyn Set,
    key: &AnswerKey<'_>,
) -> impl Iterator<Item = Probe> + 'a {
    let read = move |text: String| readings(set, &text).collect::<Vec<_>>();
    right_texts(set, key).into_iter().flat_map(read).map(|json| Probe::new(Role::Expected, json))
}

fn right_texts(set: &dyn Set, key: &AnswerKey<'_>) -> Vec<String> {
    if let Some(row) = key.built_in {
        let phrases = row.must_include().join("\n");
        let mut texts = Vec::new();
        if row.expected.is_empty() && !phrases.is_empty() {
            texts.push(phrases);
        } else if row.scorer() != "regex" {
            for answer in row.expected.iter().take(ALTERNATIVES) {
                texts.push(answer.clone());
                if !phrases.is_empty() {
                    texts.extend([format!("{phrases}\n{answer}"), format!("{answer}\n{phrases}")]);
                }
            }
        }
        texts.extend(row.reference_answer().filter(|_| !set.is_scored_by_row()).map(str::to_owned));
        return texts;
    }
    let Some(whole) = &key.expected else { return Vec::new() };
    // A list may be one answer, a choice of answers, or the parts of one; several columns likewise.
    let parts: Vec<_> = match whole {
        Value::Array(items) => items.iter().map(text_of).collect(),
        Value::Object(fields) => fields.values().map(text_of).collect(),
        _ => return vec![text_of(whole)],
    };
    let mut texts = vec![whole.to_string()];
    texts.extend(parts.iter().take(ALTERNATIVES).cloned());
    texts.extend((parts.len() > 1).then(|| parts.join("\n")));
    texts
}

/// Whether `value` has nothing of a pattern, a range or a bound about it.
pub(super) fn is_plain(value: &Value) -> bool {
    match value {
        Value::String(text) => {
            let numbers = text.split_whitespace().filter(|word| word.contains(char::is_numeric));
            text.chars().all(|c| c.is_alphanumeric() || " .,'’!_".contains(c))
                && !text.contains("..")
                && numbers.count() <= 1
        }
        Value::Array(items) => items.iter().all(is_plain),
        Value::Object(fields) => fields.values().all(is_plain),
        _ => true,
    }
}
