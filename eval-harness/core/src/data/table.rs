//! A set's rows, typed.

use std::any::Any;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::built_in::Row;
use super::content::{Declared, Kept};
use super::info::{RowInfo, Shown};
use super::load;
use super::request::Request;
use crate::error::Result;
use crate::fingerprint::Fingerprint;

/// The rows of a set, in the order of their [`RowInfo`]s.
pub struct Table<R> {
    rows: Vec<R>,
    /// Empty for [`Row`], which can show itself.
    kept: Vec<Kept>,
}

/// What a row says of right and wrong answers.
pub struct AnswerKey<'a> {
    pub expected: Option<Value>,
    pub declared: Declared,
    pub built_in: Option<&'a Row>,
    /// The row is one input and one answer, so nothing in it can give the answer another meaning.
    pub is_bare: bool,
}

/// Reads a set, or says everything that is wrong with it.
pub fn read<R: DeserializeOwned + 'static>(
    request: &Request<'_>,
) -> Result<(Vec<RowInfo>, Table<R>)> {
    let mut rows = Vec::<R>::new();
    if let Some(built_in) = (&mut rows as &mut dyn Any).downcast_mut::<Vec<Row>>() {
        let infos = load::built_in(request, built_in)?;
        return Ok((infos, Table { rows, kept: Vec::new() }));
    }
    let (infos, kept) = load::own_type(request, &mut |feed, place| {
        let row = R::deserialize(feed)?;
        if let Some(place) = place {
            rows.truncate(place);
            rows.push(row);
        }
        Ok(())
    })?;
    Ok((infos, Table { rows, kept }))
}

impl<R: 'static> Table<R> {
    pub fn row(&self, index: usize) -> &R {
        &self.rows[index]
    }

    pub fn shown(&self, index: usize) -> Shown {
        self.built_in(index).map_or_else(|| self.kept[index].shown(), Row::shown)
    }

    /// The right answer; an object by column, if several columns hold one.
    pub fn expected(&self, index: usize) -> Option<Value> {
        self.built_in(index).map_or_else(|| self.kept[index].expected(), Row::expected_json)
    }

    pub fn declared(&self, index: usize) -> Declared {
        self.built_in(index).map_or_else(|| self.kept[index].declared(), Row::declared)
    }

    pub fn answer_key(&self, index: usize) -> AnswerKey<'_> {
        let built_in = self.built_in(index);
        let is_bare = built_in.map_or_else(|| self.kept[index].is_bare, Row::is_bare);
        let (expected, declared) = (self.expected(index), self.declared(index));
        AnswerKey { expected, declared, built_in, is_bare }
    }

    /// The fingerprint of the input without its `id`, if the row's type reads that too.
    pub fn input_without_id(&self, index: usize) -> Option<Fingerprint> {
        self.kept.get(index)?.input_without_id
    }

    pub fn built_in(&self, index: usize) -> Option<&Row> {
        (&self.rows[index] as &dyn Any).downcast_ref()
    }
}
