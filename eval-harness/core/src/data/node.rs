//! A parsed value, in one form for every file format.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::fingerprint::Fingerprint;
use crate::sort::sort;

/// The keys and values of a row or a nested object, in the order written.
pub(super) type Fields<'a> = Vec<(Cow<'a, str>, Node<'a>)>;

/// Scalars keep the text that was typed until a field says what it wants of them.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) enum Node<'a> {
    Null,
    Bool(bool),
    Number(Cow<'a, str>),
    Text(Cow<'a, str>),
    /// A CSV cell, which may hold a list or an object as JSON.
    Cell(Cow<'a, str>),
    /// An unquoted YAML scalar.
    Plain(Cow<'a, str>),
    List(Vec<Node<'a>>),
    Map(Fields<'a>),
    /// What is left of a value that the row type skipped.
    Unread,
    /// A value that no type accepts, which shows what a type asks for.
    Probe,
}

impl<'a> Node<'a> {
    /// A scalar as it was typed.
    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Self::Number(text) | Self::Text(text) | Self::Cell(text) | Self::Plain(text) => {
                Some(text)
            }
            Self::Bool(true) => Some("true"),
            Self::Bool(false) => Some("false"),
            _ => None,
        }
    }

    /// Whether nothing was typed.
    pub(super) fn is_blank(&self) -> bool {
        matches!(self, Self::Cell(text) | Self::Plain(text) if text.trim_ascii().is_empty())
    }

    /// Whether this is its format's way to say "no value".
    pub(super) fn is_absent(&self) -> bool {
        match self {
            Self::Null => true,
            Self::Plain(text) => matches!(&**text, "" | "~" | "null" | "Null" | "NULL"),
            _ => self.is_blank(),
        }
    }

    /// pandas writes `1.0` and `0.0` in a column that has gaps.
    pub(super) fn truth(&self) -> Option<bool> {
        match self.text()?.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" | "y" | "1" | "1.0" => Some(true),
            "false" | "no" | "n" | "0" | "0.0" => Some(false),
            _ => None,
        }
    }

    /// The number, truth value or null that untyped text spells, if it spells one.
    pub(super) fn literal(&self) -> Option<Self> {
        let text = self.text()?.trim();
        match text {
            _ if self.is_absent() => Some(Self::Null),
            "true" | "True" | "TRUE" => Some(Self::Bool(true)),
            "false" | "False" | "FALSE" => Some(Self::Bool(false)),
            _ if text.parse::<serde_json::Number>().is_ok() => {
                Some(Self::Number(text.to_owned().into()))
            }
            _ => None,
        }
    }

    pub(super) fn into_owned(self) -> Node<'static> {
        let own = |text: Cow<'_, str>| Cow::Owned(text.into_owned());
        match self {
            Self::Null => Node::Null,
            Self::Unread => Node::Unread,
            Self::Probe => Node::Probe,
            Self::Bool(truth) => Node::Bool(truth),
            Self::Number(text) => Node::Number(own(text)),
            Self::Text(text) => Node::Text(own(text)),
            Self::Cell(text) => Node::Cell(own(text)),
            Self::Plain(text) => Node::Plain(own(text)),
            Self::List(items) => Node::List(items.into_iter().map(Node::into_owned).collect()),
            Self::Map(fields) => Node::Map(
                fields.into_iter().map(|(key, node)| (own(key), node.into_owned())).collect(),
            ),
        }
    }

    pub(super) fn to_json(&self) -> Value {
        match self {
            Self::Null | Self::Unread | Self::Probe => Value::Null,
            Self::Bool(truth) => Value::Bool(*truth),
            Self::Number(text) => text.parse().map_or_else(|_| (**text).into(), Value::Number),
            Self::Plain(text) => self.literal().map_or_else(|| (**text).into(), |it| it.to_json()),
            Self::Text(text) | Self::Cell(text) => (**text).into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(fields) => object(&mut read(fields).map(|(key, node)| (&**key, node))),
        }
    }

    /// The value of `key`, if this is an object that gives it one.
    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        let Self::Map(fields) = self else { return None };
        fields.iter().find(|(own, node)| own == key && !node.is_absent()).map(|(_, node)| node)
    }

    /// A scalar as typed, anything else as JSON.
    pub(super) fn shown(&self) -> String {
        self.text().map_or_else(|| self.to_json().to_string(), str::to_owned)
    }

    /// What sort of value this is, for messages.
    pub(super) fn described(&self) -> String {
        match self {
            Self::List(_) => "a list".into(),
            Self::Map(_) => "an object".into(),
            _ if self.is_blank() => "an empty value".into(),
            _ => self.text().map_or_else(|| "null".into(), quoted),
        }
    }

    /// Independent of the order of keys and of how a number is spelt.
    pub(super) fn fingerprint(&self) -> Fingerprint {
        let kind = Fingerprint;
        match self {
            Self::Null | Self::Unread | Self::Probe => kind(1),
            Self::Bool(truth) => kind(2).then([u8::from(*truth)]),
            Self::Number(text) => kind(3).then(match (text.parse::<i128>(), text.parse::<f64>()) {
                (Ok(whole), _) => whole.to_string(),
                (_, Ok(real)) => real.to_string(),
                _ => text.to_string(),
            }),
            Self::Plain(text) => {
                self.literal().map_or_else(|| then_text(kind(4), text), |it| it.fingerprint())
            }
            Self::Text(text) | Self::Cell(text) => then_text(kind(4), text),
            Self::List(items) => {
                items.iter().fold(kind(5), |all, item| all.then_fingerprint(item.fingerprint()))
            }
            Self::Map(fields) => read(fields)
                .fold(kind(6), |all, (key, node)| with_field(all, key, node.fingerprint())),
        }
    }
}

pub(super) fn object(fields: &mut dyn Iterator<Item = (&str, &Node<'_>)>) -> Value {
    let mut object = Map::new();
    for (key, node) in fields {
        object.insert(key.to_owned(), node.to_json());
    }
    Value::Object(object)
}

fn read<'f, 'a>(fields: &'f Fields<'a>) -> impl Iterator<Item = &'f (Cow<'a, str>, Node<'a>)> {
    fields.iter().filter(|(_, node)| !matches!(node, Node::Unread))
}

/// Adds one field to `all`. A sum is the same in any order.
pub(super) fn with_field(all: Fingerprint, key: &str, value: Fingerprint) -> Fingerprint {
    Fingerprint(all.0.wrapping_add(value.then(key).0))
}

/// Adds text to `all`. A checkout with CRLF line ends changes the line breaks inside cells too.
pub(super) fn then_text(all: Fingerprint, text: &str) -> Fingerprint {
    if text.contains('\r') { all.then(text.replace("\r\n", "\n")) } else { all.then(text) }
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", crate::text::shorten(text, 60))
}

/// The keys of `entries`, as fields without values.
pub(super) fn keys_of<'a, V>(entries: &[(Cow<'a, str>, V)]) -> Fields<'a> {
    entries.iter().map(|(key, _)| (key.clone(), Node::Null)).collect()
}

pub(super) fn check_distinct(fields: &Fields<'_>) -> Result<(), String> {
    let repeated = |key: &str| Err(format!("the key {} appears twice", quoted(key)));
    if fields.len() > 12 {
        let mut keys: Vec<&str> = fields.iter().map(|(key, _)| &**key).collect();
        sort(&mut keys);
        return keys.windows(2).find(|two| two[0] == two[1]).map_or(Ok(()), |two| repeated(two[0]));
    }
    let mut rest = &fields[..];
    while let [(key, _), later @ ..] = rest {
        for (other, _) in later {
            if **key == **other {
                return repeated(key);
            }
        }
        rest = later;
    }
    Ok(())
}
