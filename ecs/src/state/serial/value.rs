//! Writing values whose types the code does not know.
//!
//! A record has a [`Hole`] for each of the user's values, so its own `Serialize` and `Deserialize` are compiled
//! once, in this crate. Our serializers and our `Source` recognize a hole, and put the value in its place.

use super::digest::{self, Stop};
use super::packed;
use alloc::vec::Vec;
use core::fmt;
use serde::de::{self, Deserialize, Deserializer};
use serde::ser::{Error as _, Serialize, Serializer};

/// The two serializers for which a user's type is compiled.
pub(super) enum Out<'a, 'w> {
    Packed(&'a mut packed::Writer<'w>),
    Digest(&'a mut digest::Writer<'w>),
}

/// `Serialize`, as a trait object.
pub(super) trait Value {
    fn write(&self, out: &mut Out<'_, '_>) -> Result<(), Stop>;

    /// Writes the value that one of its holes stands for.
    fn fill(&self, _: Hole, _: &mut Out<'_, '_>) -> Result<(), Stop> {
        unreachable!("only a record has holes")
    }
}

impl<T: Serialize> Value for T {
    fn write(&self, out: &mut Out<'_, '_>) -> Result<(), Stop> {
        match out {
            Out::Packed(writer) => self.serialize(&mut **writer).map_err(Stop::custom),
            Out::Digest(writer) => writer.value(self),
        }
    }
}

/// Stands for a value in a record. It is the position of that value in a list beside the record.
#[derive(Clone, Copy)]
pub(super) struct Hole(u32);

impl Hole {
    /// It is written as a variant of the enum with this name.
    pub(super) const NAME: &str = "$ecs::hole";
    /// It is read as a tuple of this length.
    pub(super) const LEN: usize = usize::MAX;

    #[inline]
    pub(super) fn at(position: usize) -> Self {
        Self(position.try_into().expect("a section has fewer than 2^32 values"))
    }

    /// Adds a value to a list, and stands for it.
    pub(super) fn of<V>(value: V, list: &mut Vec<V>) -> Self {
        list.push(value);
        Self::at(list.len() - 1)
    }

    #[inline]
    pub(super) fn position(self) -> usize {
        self.0 as usize
    }
}

impl Serialize for Hole {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit_variant(Self::NAME, self.0, "")
    }
}

impl<'de> Deserialize<'de> for Hole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(Self::LEN, Self(0))
    }
}

impl de::Visitor<'_> for Hole {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("fewer than 2^32 values")
    }

    fn visit_u64<E: de::Error>(self, position: u64) -> Result<Self, E> {
        position.try_into().map(Self).map_err(|_| E::invalid_length(position as usize, &self))
    }
}

/// The values for the holes of a record that is being made.
#[derive(Default)]
pub(super) struct Values<'a>(Vec<&'a dyn Value>);

impl<'a> Values<'a> {
    pub(super) fn add(&mut self, value: &'a dyn Value) -> Hole {
        Hole::of(value, &mut self.0)
    }

    pub(super) fn get(&self, hole: Hole) -> &'a dyn Value {
        self.0[hole.position()]
    }
}

/// A record, and a function that writes the values of its holes.
pub(super) struct Filled<R, F: Fn(&R, Hole, &mut Out<'_, '_>) -> Result<(), Stop>>(pub(super) R, pub(super) F);

impl<R: Serialize, F: Fn(&R, Hole, &mut Out<'_, '_>) -> Result<(), Stop>> Value for Filled<R, F> {
    fn write(&self, out: &mut Out<'_, '_>) -> Result<(), Stop> {
        self.0.write(out)
    }

    fn fill(&self, hole: Hole, out: &mut Out<'_, '_>) -> Result<(), Stop> {
        self.1(&self.0, hole, out)
    }
}

/// A record whose holes stand for these values.
pub(super) fn filled<R: Serialize>(record: R, values: Values<'_>) -> impl Value {
    Filled(record, move |_, hole, out| values.get(hole).write(out))
}
