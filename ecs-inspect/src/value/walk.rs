//! Turns a value into a row of events, so that a type's `Serialize` is compiled once for all that reads it.

use serde::ser::{self, Serialize};
use std::fmt;

/// A sink takes no value that nests more deeply.
pub const DEEPEST: usize = 48;

#[derive(Clone, Copy)]
pub enum Leaf<'a> {
    Null,
    Bool(bool),
    Int(i128),
    /// Beyond `i128`.
    Huge(u128),
    F32(f32),
    F64(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
}

#[derive(Clone, Copy)]
pub enum Event<'a> {
    Leaf(Leaf<'a>),
    /// The next value is in an `Option`.
    Some,
    /// Values, until `End`.
    List,
    /// Keys and values in turn, until `End`. A struct is one too.
    Map,
    /// The same with one value, whose key this is.
    Variant(&'static str),
    End,
}

#[derive(Debug)]
pub enum Stop {
    /// The sink wants no more.
    Enough,
    Failed(String),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if let Self::Failed(cause) = self { cause } else { "the rest is left out" })
    }
}

impl std::error::Error for Stop {}

impl ser::Error for Stop {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self::Failed(cause.to_string())
    }
}

pub type Flow = Result<(), Stop>;

pub trait Sink {
    fn take(&mut self, event: Event<'_>) -> Flow;

    /// The value's `Serialize` gave up.
    fn fail(&mut self, _cause: String) {}
}

impl ecs::__private::inspect::Viewer for dyn Sink {
    fn view<T: Serialize>(&mut self, value: &T) {
        if let Err(Stop::Failed(cause)) = value.serialize(Walker(self)) {
            self.fail(cause);
        }
    }
}

struct Walker<'a>(&'a mut dyn Sink);

/// A list or a map that is open, and whether it is in a variant.
struct Open<'a>(&'a mut dyn Sink, bool);

impl<'a> Walker<'a> {
    fn leaf(self, leaf: Leaf<'_>) -> Flow {
        self.0.take(Event::Leaf(leaf))
    }

    fn open(self, variant: Option<&'static str>, event: Event<'_>) -> Result<Open<'a>, Stop> {
        variant.map_or(Ok(()), |name| self.0.take(Event::Variant(name)))?;
        self.0.take(event)?;
        Ok(Open(self.0, variant.is_some()))
    }
}

macro_rules! leaves {
    ($($method:ident $ty:ident $leaf:ident)*) => {$(
        fn $method(self, value: $ty) -> Flow {
            self.leaf(Leaf::$leaf(value.into()))
        }
    )*};
}

impl<'a> ser::Serializer for Walker<'a> {
    type Ok = ();
    type Error = Stop;
    type SerializeSeq = Open<'a>;
    type SerializeTuple = Open<'a>;
    type SerializeTupleStruct = Open<'a>;
    type SerializeTupleVariant = Open<'a>;
    type SerializeMap = Open<'a>;
    type SerializeStruct = Open<'a>;
    type SerializeStructVariant = Open<'a>;

    leaves! {
        serialize_bool bool Bool serialize_f32 f32 F32 serialize_f64 f64 F64
        serialize_i8 i8 Int serialize_i16 i16 Int serialize_i32 i32 Int serialize_i64 i64 Int serialize_i128 i128 Int
        serialize_u8 u8 Int serialize_u16 u16 Int serialize_u32 u32 Int serialize_u64 u64 Int
    }

    fn serialize_u128(self, value: u128) -> Flow {
        self.leaf(value.try_into().map_or(Leaf::Huge(value), Leaf::Int))
    }

    fn serialize_char(self, value: char) -> Flow {
        self.leaf(Leaf::Text(value.encode_utf8(&mut [0; 4])))
    }

    fn serialize_str(self, value: &str) -> Flow {
        self.leaf(Leaf::Text(value))
    }

    fn serialize_bytes(self, value: &[u8]) -> Flow {
        self.leaf(Leaf::Bytes(value))
    }

    fn serialize_none(self) -> Flow {
        self.leaf(Leaf::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Flow {
        self.0.take(Event::Some)?;
        value.serialize(self)
    }

    fn serialize_unit(self) -> Flow {
        self.leaf(Leaf::Null)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Flow {
        self.leaf(Leaf::Null)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Flow {
        self.leaf(Leaf::Text(variant))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Flow {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: &'static str, _: u32, variant: &'static str, value: &T) -> Flow
    where
        T: Serialize + ?Sized,
    {
        let mut open = self.open(None, Event::Variant(variant))?;
        open.part(value)?;
        open.close()
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Open<'a>, Stop> {
        self.open(None, Event::List)
    }

    fn serialize_tuple(self, _: usize) -> Result<Open<'a>, Stop> {
        self.open(None, Event::List)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Open<'a>, Stop> {
        self.open(None, Event::List)
    }

    fn serialize_tuple_variant(self, _: &'static str, _: u32, name: &'static str, _: usize) -> Result<Open<'a>, Stop> {
        self.open(Some(name), Event::List)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Open<'a>, Stop> {
        self.open(None, Event::Map)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Open<'a>, Stop> {
        self.open(None, Event::Map)
    }

    fn serialize_struct_variant(self, _: &'static str, _: u32, name: &'static str, _: usize) -> Result<Open<'a>, Stop> {
        self.open(Some(name), Event::Map)
    }
}

impl Open<'_> {
    fn part<T: Serialize + ?Sized>(&mut self, value: &T) -> Flow {
        value.serialize(Walker(self.0))
    }

    fn close(self) -> Flow {
        (0..=usize::from(self.1)).try_for_each(|_| self.0.take(Event::End))
    }
}

macro_rules! compounds {
    ($($name:ident { $($method:ident($($key:ident)?))* })*) => {$(
        impl ser::$name for Open<'_> {
            type Ok = ();
            type Error = Stop;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Flow {
                $(self.part($key)?;)?
                self.part(value)
            })*

            fn end(self) -> Flow {
                self.close()
            }
        }
    )*};
}

compounds! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(key) }
    SerializeStructVariant { serialize_field(key) }
}
