//! Building the JSON value of an inline row.

use serde::Serialize;
use serde_json::{Map, Result, Value};

pub fn value<T: Serialize + ?Sized>(value: &T) -> Result<Value> {
    serde_json::to_value(value)
}

pub fn array(items: Vec<Result<Value>>) -> Result<Value> {
    items.into_iter().collect()
}

pub fn object(fields: Vec<(&str, Result<Value>)>) -> Result<Value> {
    let mut object = Map::new();
    for (key, value) in fields {
        object.insert(key.to_owned(), value?);
    }
    Ok(object.into())
}
