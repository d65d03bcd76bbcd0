//! Gives the values of a section to serde. It is as lenient as JSON, so that the same edits to a type
//! keep its old values readable.

use super::read::{Entries, Item, Packed, Reader};
use super::{Error, token};
use crate::state::serial::source::{Source, erase};
use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, Visitor};

/// How deeply values may nest where no type says what to expect, as in a field that is skipped.
const MAX_UNTYPED: usize = 128;

impl Packed<'_> {
    /// Lets `read` take the section's value, which it must take whole.
    pub(in crate::state::serial) fn read<T>(
        &self,
        read: impl FnOnce(Source<'_, '_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut reader = self.reader();
        let value = erase(&mut reader, read)?;
        reader.finish().map(|()| value)
    }
}

#[cfg(feature = "inspect")]
impl Packed<'static> {
    /// The same for a value that may borrow from it.
    pub(in crate::state::serial) fn read_static<T: de::Deserialize<'static>>(&'static self) -> Result<T, Error> {
        let mut reader = self.reader();
        let value = erase(&mut reader, |source| T::deserialize(source))?;
        reader.finish().map(|()| value)
    }
}

struct Parts<'r, 'de> {
    reader: &'r mut Reader<'de>,
    entries: Entries<'de>,
}

impl<'de> Reader<'de> {
    #[inline]
    fn parts<T>(
        &mut self,
        entries: Entries<'de>,
        visit: impl FnOnce(&mut Parts<'_, 'de>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut parts = Parts { reader: self, entries };
        let value = visit(&mut parts)?;
        if parts.reader.advance(&mut parts.entries)? {
            return Err(Error::custom("a value has more parts than its type"));
        }
        Ok(value)
    }

    fn visit<V: Visitor<'de>>(&mut self, item: Item<'de>, visitor: V) -> Result<V::Value, Error> {
        match item {
            Item::Unit => visitor.visit_unit(),
            Item::None => visitor.visit_none(),
            Item::Some => visitor.visit_some(self),
            Item::Bool(value) => visitor.visit_bool(value),
            Item::Unsigned(value) => visitor.visit_u64(value),
            Item::Signed(value) => visitor.visit_i64(value),
            Item::U128(value) => visitor.visit_u128(value),
            Item::I128(value) => visitor.visit_i128(value),
            Item::F32(value) => visitor.visit_f32(value),
            Item::F64(value) => visitor.visit_f64(value),
            Item::String(value) => visitor.visit_borrowed_str(value),
            Item::Bytes(value) => visitor.visit_borrowed_bytes(value),
            Item::Sequence(entries) => self.parts(entries, |parts| visitor.visit_seq(parts)),
            Item::Map(entries, _) => self.parts(entries, |parts| visitor.visit_map(parts)),
        }
    }

    /// The next item for a type that is no `Option`, though it may have been one.
    fn plain(&mut self) -> Result<Item<'de>, Error> {
        while self.peek() == Some(token::SOME) {
            self.item()?;
        }
        self.item()
    }
}

/// A visitor gets the type that it asks for, if the value fits. JSON has made strings of keys in format 1.
macro_rules! scalars {
    ($($method:ident $visit:ident $($item:ident)*;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            let item = self.plain()?;
            let exact = match item {
                $(Item::$item(value) => TryFrom::try_from(value).ok(),)*
                Item::String(key) if self.in_key => key.parse().ok(),
                _ => None,
            };
            match exact {
                Some(value) => visitor.$visit(value),
                None => self.visit(item, visitor),
            }
        }
    )*};
}

macro_rules! as_written {
    ($($method:ident($($type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* visitor: V) -> Result<V::Value, Error> {
            let item = self.plain()?;
            self.visit(item, visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Reader<'de> {
    type Error = Error;

    scalars! {
        deserialize_bool visit_bool Bool;
        deserialize_u8 visit_u8 Unsigned;
        deserialize_u16 visit_u16 Unsigned;
        deserialize_u32 visit_u32 Unsigned;
        deserialize_u64 visit_u64 Unsigned;
        deserialize_u128 visit_u128 Unsigned;
        deserialize_i8 visit_i8 Signed Unsigned;
        deserialize_i16 visit_i16 Signed Unsigned;
        deserialize_i32 visit_i32 Signed Unsigned;
        deserialize_i64 visit_i64 Signed Unsigned;
        deserialize_i128 visit_i128 Signed Unsigned;
        deserialize_f32 visit_f32 F32;
        deserialize_f64 visit_f64 F64;
    }

    as_written! {
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf() deserialize_identifier()
        deserialize_seq() deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize)
        deserialize_map() deserialize_struct(&'static str, &'static [&'static str])
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.untyped == MAX_UNTYPED {
            return Err(Error::custom(format_args!("a value is nested more than {MAX_UNTYPED} deep")));
        }
        let item = self.item()?;
        self.untyped += 1;
        let value = self.visit(item, visitor);
        self.untyped -= 1;
        value
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_any(visitor)
    }

    fn deserialize_char<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let item = self.plain()?;
        if let Item::String(text) = item
            && let Ok(letter) = text.parse()
        {
            return visitor.visit_char(letter);
        }
        self.visit(item, visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.peek() {
            Some(token::NONE | token::UNIT) => self.item().and_then(|_| visitor.visit_none()),
            Some(token::SOME) => self.item().and_then(|_| visitor.visit_some(self)),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let item = self.plain()?;
        self.visit(if let Item::None = item { Item::Unit } else { item }, visitor)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Error> {
        // The `RawValue` of `serde_json` asks for a newtype, but writes and expects a struct.
        if name.starts_with("$serde_json") { self.deserialize_any(visitor) } else { visitor.visit_newtype_struct(self) }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.plain()? {
            Item::String(variant) => visitor.visit_enum(BorrowedStrDeserializer::new(variant)),
            Item::Map(entries, _) => {
                self.parts(entries, |parts| visitor.visit_enum(de::value::MapAccessDeserializer::new(parts)))
            }
            item => self.visit(item, visitor),
        }
    }

    fn is_human_readable(&self) -> bool {
        self.packed.is_readable
    }
}

impl<'de> de::SeqAccess<'de> for Parts<'_, 'de> {
    type Error = Error;

    #[inline]
    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        if self.reader.advance(&mut self.entries)? { seed.deserialize(&mut *self.reader).map(Some) } else { Ok(None) }
    }
}

impl<'de> de::MapAccess<'de> for Parts<'_, 'de> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        self.reader.in_key = true;
        let key = de::SeqAccess::next_element_seed(self, seed);
        self.reader.in_key = false;
        key
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        seed.deserialize(&mut *self.reader)
    }
}
