//! A score on its way from an isolated attempt's process. `Score` itself promises no stored form.

use serde::{Deserialize, Serialize};

use super::confusion::LabelPair;
use super::verdict::Basis;
use super::{Outcome, Part, Score};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Score")]
struct Fields {
    outcome: Outcome,
    value: Option<f64>,
    reason: String,
    parts: Vec<Part>,
    output: Option<String>,
    expected: Option<String>,
    labels: Vec<LabelPair>,
    inside_word: Option<Box<str>>,
    is_error: bool,
    basis: Basis,
}

#[derive(Serialize, Deserialize)]
pub struct Sent(#[serde(with = "Fields")] pub Score);

/// For `#[serde(with = ...)]` on an `Option<Score>`.
pub mod optional {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Score, Sent};

    pub fn serialize<S: Serializer>(score: &Option<Score>, to: S) -> Result<S::Ok, S::Error> {
        score.clone().map(Sent).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Score>, D::Error> {
        Ok(Option::<Sent>::deserialize(from)?.map(|sent| sent.0))
    }
}
