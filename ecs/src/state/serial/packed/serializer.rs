//! Serde's data model as tokens. A newtype is its content, a unit variant is its name, and any other
//! variant is a struct with one field.

use super::write::{Runs, Style, Writer};
use super::{Error, token};
use crate::state::serial::value::{Hole, Out};
use serde::ser::{self, Error as _, Serialize, Serializer};

/// A longer tuple is written as a list, so that an array does not make a long shape.
const LONGEST_TUPLE: usize = 4;

/// A sequence, a map or a struct that is being written.
pub(in crate::state::serial) struct Compound<'a, 'w> {
    writer: &'a mut Writer<'w>,
    /// `None` if the parts belong to the shape around them.
    runs: Option<Runs>,
    is_named: bool,
    is_variant: bool,
}

impl<'w> Writer<'w> {
    fn open_variant(&mut self, variant: &'static str) {
        self.open(token::STRUCT);
        self.name(variant);
    }

    fn sequence(&mut self, len: usize, is_variant: bool) -> Compound<'_, 'w> {
        let runs = (len > LONGEST_TUPLE).then(|| self.open_list());
        if runs.is_none() {
            self.open(token::TUPLE);
        }
        Compound { writer: self, runs, is_named: false, is_variant }
    }

    fn fields(&mut self, is_variant: bool) -> Compound<'_, 'w> {
        let is_named = match self.style {
            Style::Compact => !(self.is_record && self.depth == 0),
            Style::Readable => true,
            Style::Positional => false,
        };
        self.open(if is_named { token::STRUCT } else { token::TUPLE });
        Compound { writer: self, runs: None, is_named, is_variant }
    }
}

macro_rules! scalars {
    ($writer:ident: $($method:ident($($name:tt: $type:ty),*) $write:expr;)*) => {$(
        fn $method(self, $($name: $type),*) -> Result<(), Error> {
            let $writer = self;
            $write;
            Ok(())
        }
    )*};
}

impl<'a, 'w> Serializer for &'a mut Writer<'w> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Compound<'a, 'w>;
    type SerializeTuple = Compound<'a, 'w>;
    type SerializeTupleStruct = Compound<'a, 'w>;
    type SerializeTupleVariant = Compound<'a, 'w>;
    type SerializeMap = Compound<'a, 'w>;
    type SerializeStruct = Compound<'a, 'w>;
    type SerializeStructVariant = Compound<'a, 'w>;

    scalars! { writer:
        serialize_bool(value: bool) writer.fixed(token::BOOL, [value.into()]);
        serialize_u8(value: u8) writer.fixed(token::BYTE, [value]);
        serialize_u16(value: u16) writer.number(token::UNSIGNED, value.into());
        serialize_u32(value: u32) writer.number(token::UNSIGNED, value.into());
        serialize_u64(value: u64) writer.number(token::UNSIGNED, value);
        serialize_u128(value: u128) writer.fixed(token::U128, value.to_le_bytes());
        serialize_i8(value: i8) writer.serialize_i64(value.into())?;
        serialize_i16(value: i16) writer.serialize_i64(value.into())?;
        serialize_i32(value: i32) writer.serialize_i64(value.into())?;
        serialize_i64(value: i64) writer.number(token::SIGNED, (value << 1 ^ value >> 63) as u64);
        serialize_i128(value: i128) writer.fixed(token::I128, value.to_le_bytes());
        serialize_f32(value: f32) writer.fixed(token::F32, value.to_le_bytes());
        serialize_f64(value: f64) writer.fixed(token::F64, value.to_le_bytes());
        serialize_char(value: char) writer.serialize_str(value.encode_utf8(&mut [0; 4]))?;
        serialize_str(value: &str) writer.string(token::STRING, value.as_bytes());
        serialize_bytes(value: &[u8]) writer.string(token::BYTES, value);
        serialize_none() writer.token(token::NONE);
        serialize_unit() writer.token(token::UNIT);
        serialize_unit_struct(_: &'static str) writer.token(token::UNIT);
    }

    fn serialize_unit_variant(self, name: &'static str, number: u32, variant: &'static str) -> Result<(), Error> {
        if name == Hole::NAME
            && let Some(record) = self.record
        {
            return record.fill(Hole::at(number as usize), &mut Out::Packed(self)).map_err(Error::custom);
        }
        self.name(variant);
        Ok(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        self.token(token::SOME);
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        self.open_variant(variant);
        value.serialize(&mut *self)?;
        self.close();
        Ok(())
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'a, 'w>, Error> {
        Ok(self.sequence(usize::MAX, false))
    }

    fn serialize_tuple(self, len: usize) -> Result<Compound<'a, 'w>, Error> {
        Ok(self.sequence(len, false))
    }

    fn serialize_tuple_struct(self, _: &'static str, len: usize) -> Result<Compound<'a, 'w>, Error> {
        Ok(self.sequence(len, false))
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Compound<'a, 'w>, Error> {
        self.open_variant(variant);
        Ok(self.sequence(len, true))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'a, 'w>, Error> {
        Ok(self.sequence(usize::MAX, false))
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Compound<'a, 'w>, Error> {
        Ok(self.fields(false))
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Compound<'a, 'w>, Error> {
        self.open_variant(variant);
        Ok(self.fields(true))
    }

    fn is_human_readable(&self) -> bool {
        self.style == Style::Readable
    }
}

impl Compound<'_, '_> {
    fn part<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        value.serialize(&mut *self.writer)?;
        if let Some(runs) = &mut self.runs {
            self.writer.end_entry(runs);
        }
        Ok(())
    }

    fn finish(&mut self, list: u8) -> Result<(), Error> {
        match &self.runs {
            Some(runs) => self.writer.close_list(runs, list),
            None => self.writer.close(),
        }
        if self.is_variant {
            self.writer.close();
        }
        Ok(())
    }
}

macro_rules! compounds {
    ($($trait:ident $method:ident $(($name:ident))?)*) => {$(
        impl ser::$trait for Compound<'_, '_> {
            type Ok = ();
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<(), Error> {
                $(if self.is_named {
                    self.writer.name($name);
                })?
                self.part(value)
            }

            $(fn skip_field(&mut self, $name: &'static str) -> Result<(), Error> {
                if self.is_named { Ok(()) } else { Err(Error::custom(format_args!("`{}` is skipped", $name))) }
            })?

            fn end(mut self) -> Result<(), Error> {
                self.finish(token::LIST)
            }
        }
    )*};
}
compounds! {
    SerializeSeq serialize_element SerializeTuple serialize_element
    SerializeTupleStruct serialize_field SerializeTupleVariant serialize_field
    SerializeStruct serialize_field(name) SerializeStructVariant serialize_field(name)
}

impl ser::SerializeMap for Compound<'_, '_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        key.serialize(&mut *self.writer)?;
        if let Some(runs) = &mut self.runs {
            self.writer.end_key(runs);
        }
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.part(value)
    }

    fn end(mut self) -> Result<(), Error> {
        self.finish(token::MAP)
    }
}
