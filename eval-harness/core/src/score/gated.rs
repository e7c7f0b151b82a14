//! What the gate protects of a score: its graded value and its named parts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Outcome, Score};

/// What the gate compares of one attempt, beside its outcome.
///
/// A graded check that had nothing to measure, as on an empty reply, may fail with no value. So
/// where a value is compared with none, none counts as 1 in a pass and as 0 otherwise.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Gated {
    /// `None` if the check is a plain pass or fail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// By path, such as `reply.tone`. The second part of one name is `reply.tone#2`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parts: BTreeMap<String, GatedPart>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct GatedPart {
    /// May be `Unknown` in a score that fails, as when the output did not parse. It has then not passed.
    pub outcome: Outcome,
    /// `None` if the part is a plain pass or fail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
}

impl Gated {
    /// Whether the outcome is all that there is to compare.
    pub fn is_empty(&self) -> bool {
        self.value.is_none() && self.parts.is_empty()
    }
}

impl Score {
    /// The graded value, and each named part that is not under `any` or `not`.
    pub fn gated_parts(&self) -> Gated {
        let mut parts = BTreeMap::new();
        let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
        for part in self.parts.iter().filter(|part| !part.optional) {
            let uses = uses.entry(&part.name).or_insert(1);
            let mut name = part.name.clone();
            while parts.contains_key(&name) {
                *uses += 1;
                name = format!("{}#{uses}", part.name);
            }
            let value = part.value.filter(|_| part.graded);
            parts.insert(name, GatedPart { outcome: part.outcome, value });
        }
        let value = self.value.filter(|_| self.basis.graded);
        Gated { value, parts }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::score::{Part, all, any, held_back, not, weighted};

    fn gated(score: Score) -> serde_json::Value {
        serde_json::to_value(score.gated_parts()).unwrap()
    }

    #[test]
    fn a_value_is_graded_if_it_can_say_more_than_the_outcome() {
        let (pass, fail, half) = (Score::pass, || Score::fail("no"), || Score::graded(0.5, "x"));
        for plain in [pass(), fail(), all([pass()]), any([pass(), fail()]), not(half())] {
            assert!(plain.gated_parts().is_empty(), "{plain:?}");
        }
        for graded in [
            half(),
            all([pass(), fail()]),
            any([fail(), half()]),
            weighted([(1.0, pass()), (1.0, fail())]),
            held_back(half().threshold(0.5), pass()),
        ] {
            assert_eq!(gated(graded), json!({"value": 0.5}));
        }
        let doubtful = all([fail(), Score::unknown("?")]);
        assert_eq!(gated(doubtful), json!({"value": 0.0}));
    }

    #[test]
    fn parts_gate_under_unique_paths_unless_under_any_or_not() {
        let score = all([
            all([Score::graded(0.5, "x").named("tone").threshold(0.5)]).named("reply"),
            any([Score::fail("no").named("a"), Score::pass().named("b")]).named("either"),
            not(Score::pass().named("rude")).named("either"),
            not(Score::truncated().named("cut")),
        ]);
        let parts = json!({
            "reply": {"outcome": "pass", "value": 0.5},
            "reply.tone": {"outcome": "pass", "value": 0.5},
            "either": {"outcome": "pass"},
            "either#2": {"outcome": "fail"},
        });
        assert_eq!(gated(score), json!({"value": 0.375, "parts": parts}));
    }

    #[test]
    fn a_part_stored_without_the_flags_still_opens() {
        let stored = json!({"name": "tone", "outcome": "pass", "value": 1.0});
        let part: Part = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(serde_json::to_value(part).unwrap(), stored);
    }
}
