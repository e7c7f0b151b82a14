//! Feeding a value to a user's type. It stays thin, since users' crates compile it for each type.

use std::slice::IterMut;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Unexpected, Visitor};

use super::convert::{Want, convert};
use super::mistake::Mistake;
use super::node::Node;

type Result<T> = std::result::Result<T, Mistake>;

/// Leaves in `node` what the type made of it.
pub(super) struct Feed<'n, 'a> {
    node: &'n mut Node<'a>,
    /// Whether serde may be holding the value back for a field that it does not name yet, as with
    /// `flatten`. A cell then stays text until that field refuses it.
    buffered: bool,
}

impl<'n, 'a> Feed<'n, 'a> {
    pub(super) fn new(node: &'n mut Node<'a>) -> Self {
        Self { node, buffered: false }
    }

    fn visit<'de, V: Visitor<'de>>(self, want: Want, visitor: V) -> Result<V::Value> {
        if !(self.buffered && matches!((want, &*self.node), (Want::Any, Node::Cell(_)))) {
            convert(self.node, want)?;
        }
        match self.node {
            Node::Null | Node::Unread => visitor.visit_unit(),
            Node::Probe => visitor.visit_bytes(&[0xff]),
            Node::Bool(truth) => visitor.visit_bool(*truth),
            Node::Text(text) | Node::Cell(text) | Node::Plain(text) => visitor.visit_str(text),
            Node::Number(text) => match number(text, want)? {
                Number::U64(number) => visitor.visit_u64(number),
                Number::I64(number) => visitor.visit_i64(number),
                Number::U128(number) => visitor.visit_u128(number),
                Number::I128(number) => visitor.visit_i128(number),
                Number::F64(number) => visitor.visit_f64(number),
            },
            Node::List(items) => {
                let mut items = Items { rest: items.iter_mut(), taken: 0 };
                let value = visitor.visit_seq(&mut items)?;
                items.finish().map(|()| value)
            }
            Node::Map(fields) => visitor.visit_map(Entries {
                rest: fields.iter_mut(),
                current: None,
                buffered: !matches!(want, Want::Struct(_)),
            }),
        }
    }
}

enum Number {
    U64(u64),
    I64(i64),
    U128(u128),
    I128(i128),
    F64(f64),
}

fn number(text: &str, want: Want) -> Result<Number> {
    let wide = matches!(want, Want::Whole);
    (text.parse().map(Number::U64).ok())
        .or_else(|| text.parse().map(Number::I64).ok())
        .or_else(|| text.parse().map(Number::U128).ok().filter(|_| wide))
        .or_else(|| text.parse().map(Number::I128).ok().filter(|_| wide))
        .or_else(|| text.parse().ok().filter(|real: &f64| real.is_finite()).map(Number::F64))
        .ok_or_else(|| Mistake::new(format_args!("the number {text} is out of range")))
}

macro_rules! wants {
    ($($want:ident: $($method:ident)*;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.visit(Want::$want, visitor)
        }
    )*)*};
}

impl<'de> Deserializer<'de> for Feed<'_, '_> {
    type Error = Mistake;

    wants! {
        Any: deserialize_any deserialize_bytes deserialize_byte_buf;
        Text: deserialize_str deserialize_string deserialize_char deserialize_identifier;
        Bool: deserialize_bool;
        Whole: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128;
        Whole: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128;
        Real: deserialize_f32 deserialize_f64;
        Unit: deserialize_unit;
        List: deserialize_seq;
        Map: deserialize_map;
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.node.is_absent() {
            *self.node = Node::Null;
            return visitor.visit_none();
        }
        visitor.visit_some(self)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        *self.node = Node::Unread;
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        self.visit(Want::Unit, visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.visit(Want::List, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.visit(Want::List, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.visit(Want::Struct(fields), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        convert(self.node, Want::Enum(variants))?;
        match self.node {
            Node::Text(name) => visitor.visit_enum(StrDeserializer::new(name)),
            Node::Map(fields) if fields.len() == 1 => {
                let (name, content) = &mut fields[0];
                visitor.visit_enum(Variant { name, content })
            }
            other => Err(Mistake::not_one_of(&other.shown(), variants)),
        }
    }
}

struct Items<'n, 'a> {
    rest: IterMut<'n, Node<'a>>,
    taken: usize,
}

impl Items<'_, '_> {
    fn finish(&self) -> Result<()> {
        match self.rest.len() {
            0 => Ok(()),
            left => {
                Err(format!("the list has {} items, not {}", self.taken + left, self.taken).into())
            }
        }
    }
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_> {
    type Error = Mistake;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(node) = self.rest.next() else { return Ok(None) };
        self.taken += 1;
        match seed.deserialize(Feed::new(node)) {
            Ok(value) => Ok(Some(value)),
            Err(mistake) => Err(mistake.inside(self.taken - 1)),
        }
    }
}

type Entry<'a> = (std::borrow::Cow<'a, str>, Node<'a>);

struct Entries<'n, 'a> {
    rest: IterMut<'n, Entry<'a>>,
    current: Option<&'n mut Entry<'a>>,
    buffered: bool,
}

impl<'de> de::MapAccess<'de> for Entries<'_, '_> {
    type Error = Mistake;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.current = self.rest.next();
        let Some((key, _)) = &self.current else { return Ok(None) };
        seed.deserialize(Feed::new(&mut Node::Text((&**key).into()))).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let Some((key, node)) = self.current.take() else {
            return Err(de::Error::invalid_type(Unexpected::Map, &"a value before its key"));
        };
        match seed.deserialize(Feed { node, buffered: self.buffered }) {
            Err(mistake) => Err(mistake.inside(&**key)),
            value => value,
        }
    }
}

struct Variant<'n, 'a> {
    name: &'n str,
    content: &'n mut Node<'a>,
}

impl<'de, 'n, 'a> de::EnumAccess<'de> for Variant<'n, 'a> {
    type Error = Mistake;
    type Variant = Feed<'n, 'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self::Variant)> {
        let variant = seed.deserialize(StrDeserializer::<Mistake>::new(self.name))?;
        Ok((variant, Feed::new(self.content)))
    }
}

impl<'de> de::VariantAccess<'de> for Feed<'_, '_> {
    type Error = Mistake;

    fn unit_variant(self) -> Result<()> {
        convert(self.node, Want::Unit)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.visit(Want::List, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.visit(Want::Struct(fields), visitor)
    }
}
