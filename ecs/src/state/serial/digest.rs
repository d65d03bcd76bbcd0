//! The bytes that stand for a value in a checksum: little-endian, of fixed width, with one NaN.

use super::order::{self, ORDERED, UNORDERED};
use super::value::{Hole, Out, Value};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;
use serde::ser::{self, Serialize, Serializer};
use twox_hash::XxHash3_64;

pub(super) fn hash_bytes(bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot(bytes)
}

/// Continues a hash with more bytes.
#[inline]
pub(super) fn mix(bytes: &[u8], hash: u64) -> u64 {
    XxHash3_64::oneshot_with_seed(hash, bytes)
}

/// Why a value was not written.
#[derive(Debug)]
pub(super) enum Stop {
    Full,
    Refused(alloc::boxed::Box<str>),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Full => "the buffer is full",
            Self::Refused(cause) => cause,
        })
    }
}

impl ser::StdError for Stop {}

impl ser::Error for Stop {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self::Refused(cause.to_string().into())
    }
}

type Written = Result<(), Stop>;

/// What some values were like.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// The fewest and the most bytes that one took.
    pub(super) shortest: usize,
    pub(super) longest: usize,
    /// Whether one showed what a reference leads to, other than a `str`.
    pub(super) follows_references: bool,
}

impl Default for Shape {
    fn default() -> Self {
        Self { shortest: usize::MAX, longest: 0, follows_references: false }
    }
}

impl Shape {
    /// Notes the value that a writer has from `start` on.
    #[inline(always)]
    fn note(&mut self, writer: &Writer<'_>, start: usize) {
        let len = writer.len - start;
        (self.shortest, self.longest) = (self.shortest.min(len), self.longest.max(len));
        self.follows_references |= writer.follows_references;
    }
}

#[inline(always)]
fn is_reference(type_name: &str) -> bool {
    matches!(type_name.as_bytes(), [b'&', rest @ ..] if !matches!(rest, b"str"))
}

/// Fills a slice. Where its length and the value's shape are constants, only the stores remain.
pub(super) struct Writer<'a> {
    bytes: &'a mut [u8],
    len: usize,
    /// Whether the order counts in the next collection, if the user has said so.
    told: Option<bool>,
    /// What fills the holes.
    record: Option<&'a dyn Value>,
    follows_references: bool,
}

impl<'a> Writer<'a> {
    #[inline(always)]
    fn new(bytes: &'a mut [u8], record: Option<&'a dyn Value>) -> Self {
        Self { bytes, len: 0, told: None, record, follows_references: false }
    }

    /// Writes a value to the start of `bytes`, and returns how many that took.
    pub(super) fn write_noting(bytes: &mut [u8], value: &dyn Value, shape: &mut Shape) -> Result<usize, Stop> {
        let mut writer = Writer::new(bytes, Some(value));
        value.write(&mut Out::Digest(&mut writer))?;
        shape.note(&writer, 0);
        Ok(writer.len)
    }

    /// [`Writer::write_noting`] for values that follow each other.
    #[inline(always)]
    pub(super) fn write_all<T: Serialize, const N: usize>(
        bytes: &mut [u8],
        values: &[T; N],
        shape: &mut Shape,
    ) -> Result<usize, Stop> {
        let mut writer = Writer::new(bytes, None);
        for value in values {
            let start = writer.len;
            writer.value(value)?;
            shape.note(&writer, start);
        }
        Ok(writer.len)
    }

    /// Has `write` write values one after the other, and tells whether all fitted and each took `size` bytes.
    #[inline]
    pub(super) fn write_alike<V>(
        bytes: &mut [u8],
        values: impl Iterator<Item = V>,
        size: usize,
        shape: &mut Shape,
        write: impl Fn(V, &mut Out<'_, '_>) -> Written,
    ) -> bool {
        let mut writer = Writer::new(bytes, None);
        for value in values {
            let end = writer.len + size;
            if write(value, &mut Out::Digest(&mut writer)).is_err() || writer.len != end {
                return false;
            }
        }
        shape.follows_references |= writer.follows_references;
        true
    }

    #[inline(always)]
    pub(super) fn value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        self.follows_references |= is_reference(core::any::type_name::<T>());
        value.serialize(Typed::<T>(self, PhantomData))
    }

    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) -> Written {
        let end = self.len + bytes.len();
        self.bytes.get_mut(self.len..end).ok_or(Stop::Full)?.copy_from_slice(bytes);
        self.len = end;
        Ok(())
    }
}

/// A buffer that grows to fit one value.
#[derive(Default)]
pub(super) struct Scratch(Vec<u8>);

impl Scratch {
    /// The bytes of a value, or why its `Serialize` failed.
    pub(super) fn encode(&mut self, value: &dyn Value) -> Result<&[u8], String> {
        self.encode_noting(value, &mut Shape::default())
    }

    pub(super) fn encode_noting(&mut self, value: &dyn Value, shape: &mut Shape) -> Result<&[u8], String> {
        loop {
            match Writer::write_noting(&mut self.0, value, shape) {
                Ok(len) => return Ok(&self.0[..len]),
                Err(stop) => self.grow_or_refuse(stop)?,
            }
        }
    }

    /// [`Scratch::encode`] in code of the type's own, for a value that has no holes.
    pub(super) fn encode_typed<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<&[u8], String> {
        loop {
            let mut writer = Writer::new(&mut self.0, None);
            match writer.value(value).map(|()| writer.len) {
                Ok(len) => return Ok(&self.0[..len]),
                Err(stop) => self.grow_or_refuse(stop)?,
            }
        }
    }

    #[cold]
    fn grow_or_refuse(&mut self, stop: Stop) -> Result<(), String> {
        match stop {
            Stop::Full => self.0.resize((self.0.len() * 4).max(1024), 0),
            Stop::Refused(cause) => return Err(cause.into()),
        }
        Ok(())
    }

    pub(super) fn digest(&mut self, value: &dyn Value) -> Result<u64, String> {
        self.encode(value).map(hash_bytes)
    }
}

/// A sequence or a map. One without an order becomes the sum of its entries' hashes.
pub(super) struct Collection<'w, 'a> {
    writer: &'w mut Writer<'a>,
    /// Where the entries start, after the room for their count.
    start: usize,
    count: u64,
    sum: Option<u64>,
    /// The writer's, which does not reach the entries.
    told: Option<bool>,
}

impl<'w, 'a> Collection<'w, 'a> {
    #[inline]
    fn new(writer: &'w mut Writer<'a>, ordered: bool) -> Result<Self, Stop> {
        writer.put(&[0; 8])?;
        let told = writer.told.take();
        Ok(Self { start: writer.len, writer, count: 0, sum: (!told.unwrap_or(ordered)).then_some(0), told })
    }

    #[inline]
    fn finish_entry<T: Serialize + ?Sized>(&mut self, last: &T) -> Written {
        self.writer.value(last)?;
        self.count += 1;
        if let Some(sum) = &mut self.sum {
            *sum = sum.wrapping_add(hash_bytes(&self.writer.bytes[self.start..self.writer.len]));
            self.writer.len = self.start;
        }
        Ok(())
    }

    #[inline]
    fn finish(self) -> Written {
        self.writer.told = self.told;
        self.writer.bytes[self.start - 8..self.start].copy_from_slice(&self.count.to_le_bytes());
        self.sum.map_or(Ok(()), |sum| self.writer.put(&sum.to_le_bytes()))
    }
}

/// The serializer for a `V`. It knows the type, since a collection that is written entry by entry
/// shows nothing else of itself.
struct Typed<'w, 'a, V: ?Sized>(&'w mut Writer<'a>, PhantomData<V>);

macro_rules! integers {
    ($($method:ident $type:ty)*) => {$(
        #[inline(always)]
        fn $method(self, value: $type) -> Written {
            self.0.put(&value.to_le_bytes())
        }
    )*};
}

impl<'w, 'a, V: ?Sized> Serializer for Typed<'w, 'a, V> {
    type Ok = ();
    type Error = Stop;
    type SerializeSeq = Collection<'w, 'a>;
    type SerializeMap = Collection<'w, 'a>;
    type SerializeTuple = &'w mut Writer<'a>;
    type SerializeTupleStruct = &'w mut Writer<'a>;
    type SerializeTupleVariant = &'w mut Writer<'a>;
    type SerializeStruct = &'w mut Writer<'a>;
    type SerializeStructVariant = &'w mut Writer<'a>;

    integers!(
        serialize_i8 i8 serialize_i16 i16 serialize_i32 i32 serialize_i64 i64 serialize_i128 i128
        serialize_u8 u8 serialize_u16 u16 serialize_u32 u32 serialize_u64 u64 serialize_u128 u128
    );

    #[inline(always)]
    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline(always)]
    fn serialize_bool(self, value: bool) -> Written {
        self.serialize_u8(value.into())
    }

    #[inline(always)]
    fn serialize_f32(self, value: f32) -> Written {
        self.serialize_u32(if value.is_nan() { u32::MAX } else { value.to_bits() })
    }

    #[inline(always)]
    fn serialize_f64(self, value: f64) -> Written {
        self.serialize_u64(if value.is_nan() { u64::MAX } else { value.to_bits() })
    }

    #[inline(always)]
    fn serialize_char(self, value: char) -> Written {
        self.serialize_u32(value.into())
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Written {
        self.serialize_bytes(value.as_bytes())
    }

    #[inline]
    fn serialize_bytes(self, value: &[u8]) -> Written {
        self.0.put(&(value.len() as u64).to_le_bytes())?;
        self.0.put(value)
    }

    #[inline(always)]
    fn serialize_none(self) -> Written {
        self.serialize_u8(0)
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        self.0.put(&[1])?;
        self.0.value(value)
    }

    #[inline(always)]
    fn serialize_unit(self) -> Written {
        Ok(())
    }

    #[inline(always)]
    fn serialize_unit_struct(self, _: &str) -> Written {
        Ok(())
    }

    #[inline(always)]
    fn serialize_unit_variant(self, name: &str, variant: u32, _: &str) -> Written {
        if name == Hole::NAME
            && let Some(record) = self.0.record
        {
            return record.fill(Hole::at(variant as usize), &mut Out::Digest(self.0));
        }
        self.serialize_u32(variant)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Written {
        if name != ORDERED && name != UNORDERED {
            return self.0.value(value);
        }
        let outer = self.0.told.replace(name == ORDERED);
        self.0.value(value).map(|()| self.0.told = outer)
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, variant: u32, _: &str, value: &T) -> Written {
        self.0.put(&variant.to_le_bytes())?;
        self.0.value(value)
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Self::SerializeSeq, Stop> {
        Collection::new(self.0, order::of_sequence::<V>())
    }

    #[inline]
    fn collect_seq<C: IntoIterator<Item: Serialize>>(self, items: C) -> Written {
        let mut collection = Collection::new(self.0, order::of_sequence::<C>())?;
        items.into_iter().try_for_each(|item| collection.finish_entry(&item))?;
        collection.finish()
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Self::SerializeMap, Stop> {
        Collection::new(self.0, order::of_map::<V>())
    }

    #[inline]
    fn collect_map<K: Serialize, T: Serialize, C: IntoIterator<Item = (K, T)>>(self, entries: C) -> Written {
        let mut collection = Collection::new(self.0, order::of_map::<C>())?;
        entries.into_iter().try_for_each(|entry| collection.finish_entry(&entry))?;
        collection.finish()
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Result<&'w mut Writer<'a>, Stop> {
        Ok(self.0)
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<&'w mut Writer<'a>, Stop> {
        Ok(self.0)
    }

    #[inline(always)]
    fn serialize_tuple_variant(self, _: &str, variant: u32, _: &str, _: usize) -> Result<&'w mut Writer<'a>, Stop> {
        self.0.put(&variant.to_le_bytes()).map(|()| self.0)
    }

    #[inline(always)]
    fn serialize_struct(self, _: &str, _: usize) -> Result<&'w mut Writer<'a>, Stop> {
        Ok(self.0)
    }

    #[inline(always)]
    fn serialize_struct_variant(self, _: &str, variant: u32, _: &str, _: usize) -> Result<&'w mut Writer<'a>, Stop> {
        self.0.put(&variant.to_le_bytes()).map(|()| self.0)
    }
}

impl ser::SerializeSeq for Collection<'_, '_> {
    type Ok = ();
    type Error = Stop;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        self.finish_entry(value)
    }

    #[inline]
    fn end(self) -> Written {
        self.finish()
    }
}

impl ser::SerializeMap for Collection<'_, '_> {
    type Ok = ();
    type Error = Stop;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written {
        self.writer.value(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        self.finish_entry(value)
    }

    fn end(self) -> Written {
        self.finish()
    }
}

/// Implements a trait for the fields of a tuple or a struct, which simply follow each other.
macro_rules! fields {
    ($($name:ident $method:ident($($key:ty)?))*) => {$(
        impl ser::$name for &mut Writer<'_> {
            type Ok = ();
            type Error = Stop;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Written {
                self.value(value)
            }

            $(
                /// Without the name, it would not show which of two optional fields was left out.
                fn skip_field(&mut self, name: $key) -> Written {
                    self.put(name.as_bytes())
                }
            )?

            #[inline(always)]
            fn end(self) -> Written {
                Ok(())
            }
        }
    )*};
}
fields!(
    SerializeTuple serialize_element() SerializeTupleStruct serialize_field() SerializeTupleVariant serialize_field()
    SerializeStruct serialize_field(&'static str) SerializeStructVariant serialize_field(&'static str)
);
