//! Sorting a row's columns into the fields of the built-in row.

use crate::data::header::{Header, LABELS};
use crate::data::meaning::{self, Field, Naming};
use crate::data::mistake::Mistake;
use crate::data::node::{Fields, Node};
use crate::data::{phrases, spelling};
use crate::sort::sort_by_cached_key;

type Result<T> = std::result::Result<T, Mistake>;

/// A value, with the name that the file gives its column.
pub(super) struct Given<'h, 'a> {
    field: Field,
    pub(super) column: &'h str,
    pub(super) node: Node<'a>,
}

pub(super) struct Sorted<'h, 'a> {
    given: Vec<Given<'h, 'a>>,
    pub(super) has_only_reserved_names: bool,
}

impl<'h, 'a> Sorted<'h, 'a> {
    pub(super) fn new(fields: Fields<'a>, header: &'h Header) -> Result<Self> {
        let given = Vec::with_capacity(fields.len());
        let mut row = Self { given, has_only_reserved_names: true };
        let mut slices = Vec::new();
        for (at, (_, node)) in fields.into_iter().enumerate() {
            let column = header.column(at);
            let is_real = |it: &meaning::Meaning| {
                it.naming != Naming::Prefixed
                    || it.field == Field::Extra
                    || has_prefixed_input(header)
            };
            let Some(meaning) = column.meaning.filter(is_real) else {
                if column.is_label {
                    continue;
                }
                return Err(unknown(&column.name));
            };
            phrases::check_no_assertion(&column.name, &node)?;
            let given = Given { field: meaning.field, column: &column.name, node };
            if meaning.naming == Naming::Reserved {
                row.add(given)?;
            } else if column.is_label {
                slices.push(given);
            } else {
                row.has_only_reserved_names = false;
                row.add(given)?;
            }
        }
        if !slices.is_empty() {
            row.add_slices(slices)?;
        }
        Ok(row)
    }

    fn add(&mut self, given: Given<'h, 'a>) -> Result<()> {
        let may_repeat = matches!(given.field, Field::Attachments | Field::Extra | Field::Unused);
        let first = self.given.iter_mut().find(|first| first.field == given.field);
        match first.filter(|_| !may_repeat) {
            None => self.given.push(given),
            // In Ragas, the `answer` beside a `ground_truth` is what some model once said.
            Some(first) if first.column == "answer" && given.column.starts_with("ground_truth") => {
                *first = given;
            }
            Some(first) if given.column == "answer" && first.column.starts_with("ground_truth") => {
            }
            Some(first) => {
                let (first, field) = (first.column, given.field.name());
                let cause = format!("it and `{first}` both give the row's `{field}`: keep one");
                return Err(Mistake::new(cause).inside(given.column));
            }
        }
        Ok(())
    }

    /// A column that the set slices by is only a slice, unless the row needs it as its input or as
    /// its one check. Beside another check it could be either, and a guess might drop a check.
    fn add_slices(&mut self, slices: Vec<Given<'h, 'a>>) -> Result<()> {
        use Field::*;
        let checks = [Expected, MustInclude, MustNotInclude, Criterion, ReferenceAnswer];
        let has_check = self.given.iter().any(|it| checks.contains(&it.field));
        for slice in slices {
            match slice.field {
                _ if self.given.iter().any(|it| it.field == slice.field) => {}
                Expected | ExpectedTools | ForbiddenTools | Criterion if has_check => {
                    let cause = "it may be a check, or only what the set slices or groups by: \
                                 give the column that is no check another name";
                    return Err(Mistake::new(cause).inside(slice.column));
                }
                Input | Expected | ExpectedTools | ForbiddenTools | Criterion => self.add(slice)?,
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.given.is_empty()
    }

    pub(super) fn take(&mut self, field: Field) -> Option<Given<'h, 'a>> {
        let at = self.given.iter().position(|given| given.field == field)?;
        Some(self.given.remove(at))
    }

    /// Reads a field, unless it is missing or has no value.
    pub(super) fn read<T>(
        &mut self,
        field: Field,
        read: impl FnOnce(Node<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(given) = self.take(field).filter(|given| !given.node.is_absent()) else {
            return Ok(None);
        };
        read(given.node).map(Some).map_err(|mistake| mistake.inside(given.column))
    }

    /// The columns of a field that several may fill, without the empty ones, in order of name.
    pub(super) fn take_all(&mut self, field: Field) -> Vec<Given<'h, 'a>> {
        let mut all: Vec<_> = std::iter::from_fn(|| self.take(field)).collect();
        all.retain(|given| !given.node.is_absent());
        sort_by_cached_key(&mut all, |given| spelling::folded(given.column));
        all
    }
}

/// Without such an input, `output_format` is some setting and no right answer.
fn has_prefixed_input(header: &Header) -> bool {
    let meanings = header.current_columns().filter_map(|column| column.meaning);
    let mut inputs = meanings.filter(|it| it.field == Field::Input).peekable();
    inputs.peek().is_some() && inputs.all(|it| it.naming == Naming::Prefixed)
}

fn unknown(column: &str) -> Mistake {
    let mut known = meaning::all_names().chain(LABELS.iter().copied());
    let cause = match known.find(|name| spelling::is_slip(column, name)) {
        _ if column.starts_with("__expected") => "promptfoo's assertions are not read: write them \
            as `expected`, `must_include`, `must_not_include` or `criterion`"
            .into(),
        Some(meant) => format!("a row has no such field: did you mean `{meant}`?"),
        None => format!(
            "a row has no such field, only {}: name the column in `slice_by`, move it under \
             `metadata`, or give the set a row type of its own",
            Vec::from_iter(meaning::own_names().chain(LABELS.iter().copied())).join(", ")
        ),
    };
    Mistake::new(cause).inside(column)
}
