//! JSON Schema.

use std::fmt::Display;

use serde_json::Value;

use super::find_json::find_json;
use super::json::JsonAnswers;
use super::reply::grade_parsed;
use crate::feature::SchemaIsOn;
use crate::score::Score;

/// Passes if the JSON in `output` is valid under `schema`, formats included. A `$ref` to another
/// document is never fetched. Needs the `schema` feature.
///
/// ```
/// # #[cfg(feature = "schema")]
/// assert!(eval_harness::scorers::json_schema(r#"{"id": 1}"#, r#"{"required": ["id"]}"#).is_pass());
/// ```
pub fn json_schema(output: impl Display, schema: impl JsonAnswers + SchemaIsOn) -> Score {
    grade_parsed(&output.to_string(), &schema.documents(), compile, |answer, schemas| {
        find_json(answer).map_or_else(Score::fail, |got: Value| {
            let faults: Option<Vec<_>> = schemas.iter().map(|faults| faults(&got)).collect();
            faults.map_or_else(Score::pass, |each| Score::fail(each.join("; or ")))
        })
    })
}

#[cfg(feature = "schema")]
fn compile(source: &str) -> Result<impl Fn(&Value) -> Option<String> + use<>, String> {
    const SHOWN: usize = 5;
    static COMPILED: super::cache::Cache<jsonschema::Validator> = super::cache::Cache::new();
    let validator = COMPILED.get(source, || {
        let schema = super::json::parse(source)?;
        if schema == true || schema.as_object().is_some_and(serde_json::Map::is_empty) {
            return Err("there is nothing to check: the schema allows everything".to_owned());
        }
        let built = jsonschema::options().should_validate_formats(true).build(&schema);
        built.map_err(|error| format!("the schema is not valid: {error}"))
    })?;
    Ok(move |value: &Value| {
        let describe = |error: jsonschema::ValidationError<'_>| {
            let fault = format!("#{}: {}", error.instance_path(), error.masked());
            crate::text::shorten(&fault, 300).into_owned()
        };
        let faults: Vec<_> = validator.iter_errors(value).take(SHOWN).map(describe).collect();
        (!faults.is_empty()).then(|| faults.join("; "))
    })
}

#[cfg(not(feature = "schema"))]
fn compile(_: &str) -> Result<impl Fn(&Value) -> Option<String> + use<>, String> {
    let cause = crate::feature::needs!("the `json_schema` scorer", "schema");
    Err::<fn(&Value) -> _, _>(cause.to_owned())
}
