//! What is wrong with one row.

use std::fmt::{self, Display};

use serde::de::{self, Expected, Unexpected};

use super::node::quoted;
use super::spelling::listed;
use crate::text;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Mistake(Box<Details>);

#[derive(Debug, Clone, PartialEq)]
struct Details {
    /// The column, then the keys and indices inside it.
    path: Vec<String>,
    kind: Kind,
    cause: String,
}

/// What a reader needs to know to offer the row to its type in another way.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Kind {
    Missing(&'static str),
    Unknown(String),
    RefusedText(String),
    RefusedValue,
    /// The answers to a probe.
    WantsStruct(&'static [&'static str]),
    WantsMap,
    Other,
}

impl Mistake {
    pub(super) fn new(cause: impl Display) -> Self {
        Self::of(Kind::Other, cause)
    }

    pub(super) fn of(kind: Kind, cause: impl Display) -> Self {
        Self(Box::new(Details { path: Vec::new(), kind, cause: cause.to_string() }))
    }

    pub(super) fn inside(mut self, key: impl Display) -> Self {
        self.0.path.insert(0, text::shorten(&key.to_string(), 60).into_owned());
        self
    }

    pub(super) fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub(super) fn column(&self) -> Option<&str> {
        self.0.path.first().map(String::as_str)
    }

    /// Calls the column what the file calls it.
    pub(super) fn in_column(mut self, written: &str) -> Self {
        if !self.0.path.is_empty() {
            self.0.path.remove(0);
        }
        self.inside(written)
    }

    pub(super) fn not_one_of(found: &str, allowed: &[&str]) -> Self {
        let allowed = listed(allowed.iter().copied());
        Self::new(format_args!("{} is not one of {allowed}", quoted(found)))
    }
}

impl From<String> for Mistake {
    fn from(cause: String) -> Self {
        Self::new(cause)
    }
}

impl Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.path.split_first() {
            None => {}
            Some((column, [])) => write!(f, "column `{column}`: ")?,
            Some((column, rest)) => write!(f, "column `{column}`, at `{}`: ", rest.join("."))?,
        }
        f.write_str(&text::shorten(&self.0.cause, 600))
    }
}

impl std::error::Error for Mistake {}

impl de::Error for Mistake {
    fn custom<T: Display>(cause: T) -> Self {
        let cause = cause.to_string();
        // How `deny_unknown_fields` speaks when it is beside `flatten`.
        match cause.strip_prefix("unknown field `").and_then(|rest| rest.strip_suffix('`')) {
            Some(name) => Self::unknown_field(name, &[]),
            None => Self::new(cause),
        }
    }

    fn invalid_type(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        let (kind, found) = match found {
            Unexpected::Str(text) => (Kind::RefusedText(text.into()), quoted(text)),
            Unexpected::Unit => (Kind::RefusedValue, "null".into()),
            Unexpected::Seq => (Kind::RefusedValue, "a list".into()),
            Unexpected::Map => (Kind::RefusedValue, "an object".into()),
            other => (Kind::RefusedValue, other.to_string()),
        };
        Self::of(kind, format_args!("{found} is not {wanted}"))
    }

    fn invalid_value(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        Self::new(format_args!("{found} does not fit {wanted}"))
    }

    fn unknown_variant(found: &str, allowed: &'static [&'static str]) -> Self {
        Self::not_one_of(found, allowed)
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        let mut cause = format!("the row type has no field `{}`", text::shorten(name, 60));
        if !known.is_empty() {
            cause += &format!(": it has {}", listed(known.iter().copied()));
        }
        Self::of(Kind::Unknown(name.into()), cause)
    }

    fn missing_field(name: &'static str) -> Self {
        Self::of(Kind::Missing(name), format_args!("`{name}` is missing"))
    }

    fn duplicate_field(name: &'static str) -> Self {
        Self::new(format_args!("`{name}` is given twice, under two spellings or names"))
    }
}
