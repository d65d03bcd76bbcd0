//! The name of a field or a variant. It is read before the user's type is asked, so that type is compiled for only
//! the forms that a name can have.

use super::Error;
use alloc::borrow::ToOwned;
use alloc::string::String;
use core::fmt;
use serde::de::value::{BorrowedStrDeserializer, StrDeserializer, U32Deserializer};
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

#[derive(Clone, Copy)]
pub(super) enum Key<'a, 'de> {
    Borrowed(&'de str),
    Copied(&'a str),
    Index(u64),
}

/// What a [`KeySeed`] has read.
pub(super) enum Found<'de> {
    Borrowed(&'de str),
    Copied,
    Index(u64),
}

impl<'de> Found<'de> {
    #[inline]
    pub(super) fn key<'a>(self, copy: &'a str) -> Key<'a, 'de> {
        match self {
            Self::Borrowed(name) => Key::Borrowed(name),
            Self::Copied => Key::Copied(copy),
            Self::Index(index) => Key::Index(index),
        }
    }
}

/// Reads a key from a format. A name that the format does not lend goes to `copy`.
pub(super) struct KeySeed<'a> {
    pub(super) expecting: &'static str,
    pub(super) copy: &'a mut String,
}

impl<'de> DeserializeSeed<'de> for KeySeed<'_> {
    type Value = Found<'de>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl<'de> Visitor<'de> for KeySeed<'_> {
    type Value = Found<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expecting)
    }

    fn visit_u64<E: de::Error>(self, index: u64) -> Result<Self::Value, E> {
        Ok(Found::Index(index))
    }

    fn visit_borrowed_str<E: de::Error>(self, name: &'de str) -> Result<Self::Value, E> {
        Ok(Found::Borrowed(name))
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Self::Value, E> {
        name.clone_into(self.copy);
        Ok(Found::Copied)
    }

    fn visit_bytes<E: de::Error>(self, name: &[u8]) -> Result<Self::Value, E> {
        self.visit_str(&String::from_utf8_lossy(name))
    }
}

macro_rules! as_it_is {
    ($($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            match self {
                Self::Borrowed(name) => visitor.visit_borrowed_str(name),
                Self::Copied(name) => visitor.visit_str(name),
                Self::Index(index) => visitor.visit_u64(index),
            }
        }
    )*};
}

/// A derived type asks for an identifier. One that is written by hand may read its keys as any type.
impl<'de> Deserializer<'de> for Key<'_, 'de> {
    type Error = Error;

    as_it_is!(deserialize_identifier deserialize_any);

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self {
            Self::Borrowed(name) => visitor.visit_enum(BorrowedStrDeserializer::new(name)),
            Self::Copied(name) => visitor.visit_enum(StrDeserializer::new(name)),
            Self::Index(index) => match u32::try_from(index) {
                Ok(index) => visitor.visit_enum(U32Deserializer::new(index)),
                Err(_) => visitor.visit_u64(index),
            },
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map struct ignored_any
    }
}
