//! One level of a JSON object: its keys, repeats included, and its values as they were written.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

pub(super) enum Written<'a> {
    Text(Cow<'a, str>),
    /// Any one valid value, with no space around it.
    Raw(&'a str),
}

type Entries<'a> = Vec<(Cow<'a, str>, Written<'a>)>;

pub(super) fn entries(text: &str) -> serde_json::Result<Entries<'_>> {
    let mut json = serde_json::Deserializer::from_str(text);
    let entries = json.deserialize_map(Object(text))?;
    json.end().map(|()| entries)
}

struct Object<'a>(&'a str);

impl Object<'_> {
    /// Whether a string plainly follows `key`, a slice of the object. Rows are mostly strings, and
    /// taking one raw would scan it twice.
    fn has_string_after(&self, key: &str) -> bool {
        let end = key.as_ptr().addr() - self.0.as_ptr().addr() + key.len();
        matches!(self.0.as_bytes()[end..], [_, b':', b'"', ..] | [_, b':', b' ', b'"', ..])
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Entries<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::with_capacity(4);
        while let Some(key) = map.next_key_seed(Text)? {
            let value = match key {
                Cow::Borrowed(key) if self.has_string_after(key) => {
                    Written::Text(map.next_value_seed(Text)?)
                }
                _ => Written::Raw(map.next_value::<&RawValue>()?.get()),
            };
            entries.push((key, value));
        }
        Ok(entries)
    }
}

/// Reads a string without copying it, where it has no escapes.
struct Text;

impl<'de> DeserializeSeed<'de> for Text {
    type Value = Cow<'de, str>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'de> Visitor<'de> for Text {
    type Value = Cow<'de, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Cow::Borrowed(text))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Cow::Owned(text.to_owned()))
    }
}
