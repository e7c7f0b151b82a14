//! Building the JSON value of an inline row.

use serde::Serialize;
use serde_json::{Result, Value};

pub fn value<T: Serialize + ?Sized>(value: &T) -> Result<Value> {
    serde_json::to_value(value)
}

pub fn array(items: Vec<Result<Value>>) -> Result<Value> {
    items.into_iter().collect()
}

pub fn object(fields: Vec<(&str, Result<Value>)>) -> Result<Value> {
    fields.into_iter().map(|(key, value)| Ok((key, value?))).collect()
}
