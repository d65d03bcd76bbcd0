//! The one deserializer for which a user's type is compiled, whatever the format.
//!
//! It turns each call into a [`Request`], and gets an [`Answer`] through a trait object. The code here is compiled
//! for every visitor of every listed type, so it avoids the generic helpers of `Option` and `Result`, each of which
//! would be one more function. All that need not know the visitor is in `relay.rs`.

mod relay;

pub(super) use relay::erase;
pub(super) use serde::de::value::Error;

use core::fmt;
use core::mem::replace;
use relay::{Input, Relay};
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

/// Reads the value of a hole, and returns its position.
type ReadHole<'a> = &'a dyn Fn(Source<'_, '_>) -> Result<usize, Error>;

/// A value that is yet to be read, or the parts of one.
pub(super) struct Source<'a, 'de> {
    input: &'a mut dyn Input<'de>,
    holes: Option<ReadHole<'a>>,
}

/// Calls a macro with the methods of `Deserializer`. Each has its request, and says if it is about a plain value.
macro_rules! for_requests {
    ($macro:ident) => {
        $macro! {
            deserialize_any Any true, deserialize_bool Bool true, deserialize_char Char true,
            deserialize_u8 U8 true, deserialize_u16 U16 true, deserialize_u32 U32 true, deserialize_u64 U64 true,
            deserialize_i8 I8 true, deserialize_i16 I16 true, deserialize_i32 I32 true, deserialize_i64 I64 true,
            deserialize_u128 U128 true, deserialize_i128 I128 true, deserialize_f32 F32 true, deserialize_f64 F64 true,
            deserialize_str Str true, deserialize_string String true,
            deserialize_bytes Bytes true, deserialize_byte_buf ByteBuf true,
            deserialize_option Option false, deserialize_unit Unit false,
            deserialize_seq Seq false, deserialize_map Map false,
            deserialize_identifier Identifier false, deserialize_ignored_any IgnoredAny false,
            deserialize_unit_struct UnitStruct(name: &'static str) false,
            deserialize_newtype_struct NewtypeStruct(name: &'static str) false,
            deserialize_tuple Tuple(len: usize) false,
            deserialize_tuple_struct TupleStruct(name: &'static str, len: usize) false,
            deserialize_struct Struct(name: &'static str, fields: &'static [&'static str]) false,
            deserialize_enum Enum(name: &'static str, variants: &'static [&'static str]) false
        }
    };
}
use for_requests;

macro_rules! requests {
    ($($method:ident $request:ident $(($($name:ident: $type:ty),*))? $is_plain:literal),*) => {
        /// A method of `Deserializer`, with its arguments.
        enum Request {
            $($request $(($($type),*))?),*
        }

        impl<'de> Deserializer<'de> for Source<'_, 'de> {
            type Error = Error;

            $(fn $method<V: Visitor<'de>>(self, $($($name: $type,)*)? visitor: V) -> Result<V::Value, Error> {
                self.visit::<V, $is_plain>(Request::$request $(($($name),*))?, visitor)
            })*

            fn is_human_readable(&self) -> bool {
                self.input.is_human_readable()
            }
        }
    };
}
for_requests!(requests);

/// A method of `Visitor`, with its argument.
enum Answer<'a, 'de> {
    Unit,
    None,
    Bool(bool),
    U64(u64),
    I64(i64),
    U128(u128),
    I128(i128),
    F32(f32),
    F64(f64),
    Str(&'a str),
    BorrowedStr(&'de str),
    Bytes(&'a [u8]),
    BorrowedBytes(&'de [u8]),
    Narrow(Narrow),
    Some(Source<'a, 'de>),
    Newtype(Source<'a, 'de>),
    Seq(Source<'a, 'de>),
    Map(Source<'a, 'de>),
    Enum(Source<'a, 'de>),
}

/// The answers that a visitor gets as they are only if it asks for a plain value. Otherwise they are widened first.
#[derive(Clone, Copy)]
enum Narrow {
    U8(u8),
    U16(u16),
    U32(u32),
    I8(i8),
    I16(i16),
    I32(i32),
    Char(char),
}

/// A visitor, as a trait object.
trait Receiver<'de> {
    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result;
    fn receive(&mut self, answer: Answer<'_, 'de>) -> Result<(), Error>;
}

/// A seed, as a trait object.
trait Seed<'de> {
    fn read(&mut self, source: Source<'_, 'de>) -> Result<(), Error>;
}

/// A visitor or a seed, and later its result.
enum Call<F, T> {
    Ready(F),
    Running,
    Done(T),
}

/// The call of a visitor that has asked for a plain value, or has not.
struct Visit<V, T, const IS_PLAIN: bool>(Call<V, T>);

const ONCE: &str = "a format calls a visitor or a seed once";

impl<'de, V: Visitor<'de>, const IS_PLAIN: bool> Receiver<'de> for Visit<V, V::Value, IS_PLAIN> {
    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Call::Ready(visitor) = &self.0 { visitor.expecting(f) } else { Ok(()) }
    }

    fn receive(&mut self, answer: Answer<'_, 'de>) -> Result<(), Error> {
        let Call::Ready(visitor) = replace(&mut self.0, Call::Running) else { unreachable!("{ONCE}") };
        self.0 = Call::Done(match answer {
            Answer::Unit => visitor.visit_unit(),
            Answer::None => visitor.visit_none(),
            Answer::Bool(value) => visitor.visit_bool(value),
            Answer::U64(value) => visitor.visit_u64(value),
            Answer::I64(value) => visitor.visit_i64(value),
            Answer::U128(value) => visitor.visit_u128(value),
            Answer::I128(value) => visitor.visit_i128(value),
            Answer::F32(value) => visitor.visit_f32(value),
            Answer::F64(value) => visitor.visit_f64(value),
            Answer::Str(value) => visitor.visit_str(value),
            Answer::BorrowedStr(value) => visitor.visit_borrowed_str(value),
            Answer::Bytes(value) => visitor.visit_bytes(value),
            Answer::BorrowedBytes(value) => visitor.visit_borrowed_bytes(value),
            Answer::Some(source) => visitor.visit_some(source),
            Answer::Newtype(source) => visitor.visit_newtype_struct(source),
            Answer::Seq(source) => visitor.visit_seq(source),
            Answer::Map(source) => visitor.visit_map(source),
            Answer::Enum(source) => visitor.visit_enum(source),
            Answer::Narrow(narrow) if IS_PLAIN => match narrow {
                Narrow::U8(value) => visitor.visit_u8(value),
                Narrow::U16(value) => visitor.visit_u16(value),
                Narrow::U32(value) => visitor.visit_u32(value),
                Narrow::I8(value) => visitor.visit_i8(value),
                Narrow::I16(value) => visitor.visit_i16(value),
                Narrow::I32(value) => visitor.visit_i32(value),
                Narrow::Char(value) => visitor.visit_char(value),
            },
            Answer::Narrow(_) => unreachable!("the relay has widened it"),
        }?);
        Ok(())
    }
}

impl<'de, S: DeserializeSeed<'de>> Seed<'de> for Call<S, S::Value> {
    fn read(&mut self, source: Source<'_, 'de>) -> Result<(), Error> {
        let Self::Ready(seed) = replace(self, Self::Running) else { unreachable!("{ONCE}") };
        *self = Self::Done(seed.deserialize(source)?);
        Ok(())
    }
}

impl<'de> Source<'_, 'de> {
    /// The same source, for a record with holes.
    pub(super) fn filling<'a>(&'a mut self, holes: ReadHole<'a>) -> Source<'a, 'de> {
        Source { input: self.input, holes: Some(holes) }
    }

    fn visit<V: Visitor<'de>, const IS_PLAIN: bool>(self, request: Request, visitor: V) -> Result<V::Value, Error> {
        let mut call = Visit::<_, _, IS_PLAIN>(Call::Ready(visitor));
        match (Relay::ask(self, request, &mut call, IS_PLAIN), call.0) {
            (Err(error), _) => Err(error),
            (_, Call::Done(value)) => Ok(value),
            _ => unreachable!("{ONCE}"),
        }
    }

    /// Reads the next element, key or variant, if there is one; or else what belongs to the last.
    fn part<S: DeserializeSeed<'de>>(&mut self, is_next: bool, seed: S) -> Result<Option<S::Value>, Error> {
        let mut call = Call::Ready(seed);
        match (self.input.part(is_next, Relay { to: &mut call, holes: self.holes }), call) {
            (Err(error), _) => Err(error),
            (_, Call::Done(value)) => Ok(Some(value)),
            _ => Ok(None),
        }
    }
}

impl<'de> de::SeqAccess<'de> for Source<'_, 'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.part(true, seed)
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
        Ok(self.part(false, seed)?.expect(ONCE))
    }

    fn size_hint(&self) -> Option<usize> {
        self.input.size_hint()
    }
}

impl<'de> de::EnumAccess<'de> for Source<'_, 'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<(S::Value, Self), Error> {
        Ok((self.part(true, seed)?.expect(ONCE), self))
    }
}

impl<'de> de::VariantAccess<'de> for Source<'_, 'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        de::Deserialize::deserialize(self)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<S::Value, Error> {
        de::MapAccess::next_value_seed(&mut self, seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_struct("", fields, visitor)
    }
}
