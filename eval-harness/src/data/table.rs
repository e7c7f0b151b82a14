//! A set's rows, typed.

use std::any::Any;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::content::{Declared, Kept};
use super::{Request, Row, RowInfo, Shown, load};
use crate::error::Result;

/// The rows of a set, in the order of their [`RowInfo`]s.
pub(crate) struct Table<R> {
    rows: Vec<R>,
    /// Empty for [`Row`], which can show itself.
    kept: Vec<Kept>,
}

/// Reads a set, or says everything that is wrong with it.
pub(crate) fn read<R: DeserializeOwned + 'static>(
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
    pub(crate) fn row(&self, index: usize) -> &R {
        &self.rows[index]
    }

    pub(crate) fn shown(&self, index: usize) -> Shown {
        self.built_in(index).map_or_else(|| self.kept[index].shown(), Row::shown)
    }

    /// The right answer; an object by column, if several columns hold one.
    pub(crate) fn expected(&self, index: usize) -> Option<Value> {
        self.built_in(index).map_or_else(|| self.kept[index].expected(), Row::expected_json)
    }

    pub(crate) fn declared(&self, index: usize) -> Declared {
        self.built_in(index).map_or_else(|| self.kept[index].declared(), Row::declared)
    }

    pub(crate) fn built_in(&self, index: usize) -> Option<&Row> {
        (&self.rows[index] as &dyn Any).downcast_ref()
    }
}
