//! What the readers of all formats share.

use std::ops::ControlFlow;

use crate::data::node::{Fields, Node};
use crate::data::spelling;
use crate::sort::sort;

/// Takes a row or the reason why it cannot be read, and says whether to go on.
pub(in crate::data) type Sink<'s> =
    &'s mut dyn FnMut(u32, Result<Fields<'_>, String>) -> ControlFlow<()>;

/// A fault after which nothing more can be read: its line and its cause.
pub(super) type Fault = (u32, String);

/// What the reader is after.
#[derive(Clone, Copy)]
pub(in crate::data) struct Wanted<'a> {
    /// Columns by which to know the header, or the list that holds the rows.
    pub(in crate::data) columns: &'a [&'static str],
    pub(in crate::data) layout: Layout,
}

/// How a document that is one object holds rows.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::data) enum Layout {
    /// It is a row, or has a list of them under a key.
    Any,
    OneRow,
    /// It is a data frame.
    Frame,
}

impl Wanted<'_> {
    pub(super) fn count<'k>(&self, keys: impl IntoIterator<Item = &'k str>) -> usize {
        let mut found: Vec<_> =
            keys.into_iter().filter_map(|key| spelling::find(key, self.columns)).collect();
        sort(&mut found);
        found.dedup();
        found.len()
    }

    pub(super) fn count_in(&self, fields: &Fields<'_>) -> usize {
        self.count(fields.iter().map(|(key, _)| &**key))
    }

    /// The row inside `{"item": ...}`, which is how OpenAI's Evals API wants each row.
    pub(in crate::data) fn unwrapped<'f>(&self, mut fields: Fields<'f>) -> Fields<'f> {
        if let [(key, Node::Map(inner))] = &mut fields[..]
            && key == "item"
            && self.count(["item"]) == 0
            && self.count_in(inner) > 0
        {
            return std::mem::take(inner);
        }
        fields
    }

    /// Which key of a document's one object holds the rows; `None` if that object is the row.
    /// `lists` gives each list of objects by its key and its first object.
    pub(super) fn key_of_rows(
        &self,
        keys: &[&str],
        lists: &[(usize, Fields<'_>)],
    ) -> Result<Option<usize>, String> {
        const USUAL: &[&str] = &["cases", "rows", "data", "examples", "samples", "tests", "items"];
        // The turns of a conversation look like rows, and are part of one.
        let has_turns = keys.contains(&"turns") && self.columns.contains(&"turns");
        if self.layout == Layout::OneRow || has_turns {
            return Ok(None);
        }
        let own = self.count(keys.iter().copied());
        let mut holders: Vec<_> =
            lists.iter().filter(|(_, first)| self.count_in(first) > own).collect();
        if holders.is_empty() && own == 0 {
            holders.extend(lists.iter().filter(|(at, _)| USUAL.contains(&keys[*at])));
            if holders.is_empty() && keys.len() == lists.len() {
                holders.extend(lists);
            }
        }
        match holders[..] {
            [] => Ok(None),
            [(at, _)] => Ok(Some(*at)),
            _ => Err(format!(
                "rows could be under any of the keys {}: keep one list of rows in a file",
                spelling::listed(holders.iter().map(|(at, _)| keys[*at]))
            )),
        }
    }
}

pub(super) fn line_count(text: &str) -> u32 {
    text.matches('\n').count() as u32
}

/// The lines of places in a text, asked for in rising order.
pub(super) struct Lines<'a> {
    text: &'a str,
    offset: usize,
    pub(super) line: u32,
}

impl<'a> Lines<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    pub(super) fn at(&mut self, offset: usize) -> u32 {
        self.line += line_count(&self.text[self.offset..offset]);
        self.offset = offset;
        self.line
    }
}

pub(super) fn into_row(node: Node<'_>) -> Result<Fields<'_>, String> {
    match node {
        Node::Map(fields) => Ok(fields),
        other => Err(format!("a row must have named fields, and this is {}", other.described())),
    }
}
