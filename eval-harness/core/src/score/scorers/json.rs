//! Comparing the JSON in an output with a value or a type.

use std::borrow::Cow;
use std::fmt::Display;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Number, Value};

use super::expected::Answers;
use super::find_json::{find_json, grade_json};
use super::fold::composed;
use super::reply::{grade, grade_parsed, quoted};
use crate::score::Score;
use crate::text;

/// What a JSON scorer takes as the expected value: a `serde_json::Value`, JSON text, or a list of
/// JSON texts of which any may match.
pub trait JsonAnswers {
    /// Each answer as JSON text.
    fn documents(&self) -> Vec<Cow<'_, str>>;
}

impl<T: Answers> JsonAnswers for T {
    fn documents(&self) -> Vec<Cow<'_, str>> {
        self.answers()
    }
}

impl JsonAnswers for Value {
    fn documents(&self) -> Vec<Cow<'_, str>> {
        vec![self.to_string().into()]
    }
}

impl JsonAnswers for &Value {
    fn documents(&self) -> Vec<Cow<'_, str>> {
        (**self).documents()
    }
}

/// Passes if the JSON in `output` equals `expected`. The order of keys does not count, and 1 is 1.0.
///
/// The JSON is the whole answer, else its last JSON code fence, else its longest object or array.
/// It is never repaired.
///
/// ```
/// let score = eval_harness::scorers::json(r#"Done: {"ids": [1, 3]}"#, r#"{"ids": [1, 2]}"#);
/// assert_eq!(score.reason(), "$.ids[1]: got 3, expected 2");
/// ```
pub fn json(output: impl Display, expected: impl JsonAnswers) -> Score {
    compare(&output.to_string(), &expected.documents(), Keys::Same)
}

/// As [`json`], but objects in `output` may have more keys, at any depth. Arrays still match item
/// for item.
pub fn json_subset(output: impl Display, expected: impl JsonAnswers) -> Score {
    compare(&output.to_string(), &expected.documents(), Keys::AtLeast)
}

/// Passes if the JSON in `output` deserializes as a `T`.
///
/// ```
/// use eval_harness::prelude::*;
///
/// assert!(parses_as::<Vec<u8>>("[1, 2]").is_pass());
/// assert!(!parses_as::<Vec<u8>>("[1, 256]").is_pass());
/// ```
pub fn parses_as<T: DeserializeOwned>(output: impl Display) -> Score {
    let (output, name) = (output.to_string(), std::any::type_name::<T>());
    let check = |value| match serde_json::from_value::<T>(value) {
        Ok(_) => Score::pass(),
        Err(error) => {
            let cause = error.to_string();
            Score::fail(format_args!("not a `{name}`: {}", text::shorten(&cause, 400)))
        }
    };
    grade_json(&output, check).comparing(&output, name)
}

/// Passes if all of `output` is one JSON value, so that a program could parse it as it came. A code
/// fence, prose or reasoning around it fails. Pair it with a check of what the JSON holds.
///
/// ```
/// use eval_harness::prelude::*;
///
/// assert!(strict_json(r#"{"id": 7}"#).is_pass());
/// assert!(!strict_json(r#"Here it is: {"id": 7}"#).is_pass());
/// ```
pub fn strict_json(output: impl Display) -> Score {
    let output = output.to_string();
    let score = match serde_json::from_str::<IgnoredAny>(&output) {
        Ok(_) => Score::pass(),
        Err(error) => grade(&output, |_| {
            Score::fail(format_args!("{} is not JSON and nothing else: {error}", quoted(&output)))
        }),
    };
    score.comparing(&output, "JSON and nothing else")
}

/// Why `expected` is not JSON, if it is not.
pub(crate) fn validate_json(expected: &str) -> Result<(), String> {
    parse(expected).map(drop)
}

pub(super) fn parse(expected: &str) -> Result<Value, String> {
    serde_json::from_str(expected)
        .map_err(|error| format!("the expected value {} is not JSON: {error}", quoted(expected)))
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Keys {
    Same,
    AtLeast,
}

fn compare(output: &str, expected: &[Cow<'_, str>], keys: Keys) -> Score {
    let parse = |text: &str| match parse(text)? {
        Value::Object(fields) if fields.is_empty() && keys == Keys::AtLeast => {
            Err("there is nothing to check: every object holds {}".to_owned())
        }
        value => Ok(value),
    };
    grade_parsed(output, expected, parse, |answer, rights| {
        find_json(answer).map_or_else(Score::fail, |got| {
            let differences: Option<Vec<_>> = rights
                .iter()
                .map(|right| Some(format!("${}", difference(&got, right, keys)?)))
                .collect();
            differences.map_or_else(Score::pass, |each| Score::fail(each.join("; or ")))
        })
    })
}

/// The path to the first difference, and what it is.
pub(super) fn difference(got: &Value, right: &Value, keys: Keys) -> Option<String> {
    let shown = |value: &Value| text::shorten(&value.to_string(), 120).into_owned();
    match (got, right) {
        (Value::Object(got), Value::Object(right)) => {
            let differing = right.iter().find_map(|(key, right)| {
                let rest = match got.get(key) {
                    Some(got) => difference(got, right, keys)?,
                    None => format!(": missing, expected {}", shown(right)),
                };
                Some(step(key) + &rest)
            });
            differing.or_else(|| {
                let extra =
                    got.keys().find(|key| keys == Keys::Same && !right.contains_key(*key))?;
                Some(step(extra) + ": not expected")
            })
        }
        (Value::Array(got), Value::Array(right)) if got.len() != right.len() => {
            Some(format!(": got {}, expected {}", text::count(got.len(), "item"), right.len()))
        }
        (Value::Array(got), Value::Array(right)) => {
            got.iter().zip(right).enumerate().find_map(|(index, (got, right))| {
                Some(format!("[{index}]{}", difference(got, right, keys)?))
            })
        }
        _ if got == right => None,
        (Value::Number(got), Value::Number(right)) if same_whole_number(got, right) => None,
        (Value::String(got), Value::String(right)) if composed(got) == composed(right) => None,
        _ => Some(format!(": got {}, expected {}", shown(got), shown(right))),
    }
}

fn same_whole_number(a: &Number, b: &Number) -> bool {
    let whole = |number: &Number| {
        let float = number.as_f64().filter(|value| value.fract() == 0.0 && value.abs() < 1e38);
        let whole = number.as_i64().map(i128::from).or(number.as_u64().map(i128::from));
        whole.or(float.map(|value| value as i128))
    };
    whole(a).is_some() && whole(a) == whole(b)
}

fn step(key: &str) -> String {
    if !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || c == '_') {
        format!(".{}", text::shorten(key, 120))
    } else {
        format!("[{}]", quoted(key))
    }
}
