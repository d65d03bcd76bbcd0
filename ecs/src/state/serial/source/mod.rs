//! The one deserializer for which a user's type is compiled, whatever the format.
//!
//! It turns each call into a [`Request`], and gets an answer through a trait object. The code here and in
//! `receiver.rs` is compiled for every visitor of every listed type, so it avoids `?` and the generic helpers of
//! `Option` and `Result`, each of which would be one more function. All that need not know the visitor is in `relay.rs`.

#![expect(clippy::question_mark, reason = "it would add two functions for each of the user's types")]

mod key;
mod receiver;
mod relay;

pub(super) use relay::erase;
pub(super) use serde::de::value::Error;

use core::marker::PhantomData;
use receiver::{Call, miscalled};
use relay::{Input, Relay};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, Visitor};

/// Reads the value of a hole, and returns its position.
type ReadHole<'a> = &'a dyn Fn(Source<'_, '_>) -> Result<usize, Error>;

/// A value that is yet to be read, or the parts of one.
pub(super) struct Source<'a, 'de> {
    input: &'a mut dyn Input<'de>,
    holes: Option<ReadHole<'a>>,
}

/// Calls a macro with the methods of `Deserializer`. Each has its request, and the kind of receiver for its visitor.
macro_rules! for_requests {
    ($macro:ident) => {
        $macro! {
            deserialize_any Any Plain, deserialize_bool Bool Plain, deserialize_char Char Plain,
            deserialize_u8 U8 Plain, deserialize_u16 U16 Plain, deserialize_u32 U32 Plain, deserialize_u64 U64 Plain,
            deserialize_i8 I8 Plain, deserialize_i16 I16 Plain, deserialize_i32 I32 Plain, deserialize_i64 I64 Plain,
            deserialize_u128 U128 Plain, deserialize_i128 I128 Plain,
            deserialize_f32 F32 Plain, deserialize_f64 F64 Plain,
            deserialize_str Str Plain, deserialize_string String Plain,
            deserialize_bytes Bytes Plain, deserialize_byte_buf ByteBuf Plain,
            deserialize_option Option Any, deserialize_unit Unit Any,
            deserialize_seq Seq Any, deserialize_map Map Any, deserialize_tuple Tuple(len: usize) Any,
            deserialize_identifier Identifier Any, deserialize_ignored_any IgnoredAny Any,
            deserialize_unit_struct UnitStruct(name: &'static str) UnitStruct,
            deserialize_newtype_struct NewtypeStruct(name: &'static str) Newtype,
            deserialize_tuple_struct TupleStruct(name: &'static str, len: usize) TupleStruct,
            deserialize_struct Struct(name: &'static str, fields: &'static [&'static str]) Struct,
            deserialize_enum Enum(name: &'static str, variants: &'static [&'static str]) Enum
        }
    };
}
use for_requests;

macro_rules! requests {
    ($($method:ident $request:ident $(($($name:ident: $type:ty),*))? $kind:ident),*) => {
        /// A method of `Deserializer`, with its arguments.
        enum Request {
            $($request $(($($type),*))?),*
        }

        impl<'de> Deserializer<'de> for Source<'_, 'de> {
            type Error = Error;

            $(fn $method<V: Visitor<'de>>(self, $($($name: $type,)*)? visitor: V) -> Result<V::Value, Error> {
                let mut call = receiver::$kind(Call::Ready(visitor));
                let request = Request::$request $(($($name),*))?;
                if let Err(error) = Relay::ask(self, request, &mut call, receiver::Kind::$kind) {
                    return Err(error);
                }
                if let Call::Done(value) = call.0 { Ok(value) } else { miscalled() }
            })*

            fn is_human_readable(&self) -> bool {
                self.input.is_human_readable()
            }
        }
    };
}
for_requests!(requests);

impl<'de> Source<'_, 'de> {
    /// The same source, for a record with holes.
    pub(super) fn filling<'a>(&'a mut self, holes: ReadHole<'a>) -> Source<'a, 'de> {
        Source { input: self.input, holes: Some(holes) }
    }

    /// Reads the next element or key, if there is one; or else what belongs to the last key or to the variant.
    fn part<S: DeserializeSeed<'de>>(&mut self, is_next: bool, seed: S) -> Result<Option<S::Value>, Error> {
        let mut call = Call::Ready(seed);
        if let Err(error) = self.input.part(is_next, Relay { to: &mut call, holes: self.holes }) {
            return Err(error);
        }
        if let Call::Done(value) = call { Ok(Some(value)) } else { Ok(None) }
    }

    fn content<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        match self.part(false, seed) {
            Ok(Some(value)) => Ok(value),
            Ok(None) => miscalled(),
            Err(error) => Err(error),
        }
    }
}

impl<'de> de::SeqAccess<'de> for Source<'_, 'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.part(true, seed)
    }

    fn next_element<T: Deserialize<'de>>(&mut self) -> Result<Option<T>, Error> {
        self.part(true, PhantomData)
    }

    fn size_hint(&self) -> Option<usize> {
        self.input.size_hint()
    }
}

impl<'de> de::MapAccess<'de> for Source<'_, 'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.part(true, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.content(seed)
    }

    fn size_hint(&self) -> Option<usize> {
        self.input.size_hint()
    }
}

/// The entries of a map that was asked for as a struct.
struct Fields<'a, 'de>(Source<'a, 'de>);

/// The body of a method that gives the next key of [`Fields`] to `$read`.
macro_rules! next_field {
    ($fields:ident, $read:expr) => {
        match $fields.0.input.key() {
            Ok(Some(key)) => match $read(key) {
                Ok(field) => Ok(Some(field)),
                Err(error) => Err(error),
            },
            Ok(None) => Ok(None),
            Err(error) => Err(error),
        }
    };
}

impl<'de> de::MapAccess<'de> for Fields<'_, 'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        next_field!(self, |key| seed.deserialize(key))
    }

    fn next_key<K: Deserialize<'de>>(&mut self) -> Result<Option<K>, Error> {
        next_field!(self, K::deserialize)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.0.content(seed)
    }

    fn next_value<T: Deserialize<'de>>(&mut self) -> Result<T, Error> {
        self.0.content(PhantomData)
    }

    fn size_hint(&self) -> Option<usize> {
        self.0.input.size_hint()
    }
}

impl<'de> de::EnumAccess<'de> for Source<'_, 'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        let Some(key) = self.input.key()? else { miscalled() };
        match seed.deserialize(key) {
            Ok(variant) => Ok((variant, self)),
            Err(error) => Err(error),
        }
    }
}

impl<'de> de::VariantAccess<'de> for Source<'_, 'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Deserialize::deserialize(self)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<S::Value, Error> {
        self.content(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple_struct("", len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_struct("", fields, visitor)
    }
}
