//! The encoding of a section in format 2, which keeps all that serde can express.
//!
//! Values are as dense as in postcard, but come with their shapes: the types and names of their
//! parts. A shape is stored once, and a list names it once per run of entries that have it.
//! Every format goes through this encoding, so a type's `Serialize` and `Deserialize` are compiled
//! once and behave alike everywhere. `docs/save-format.md` has the layout.

mod deserializer;
mod read;
mod serializer;
mod text;
mod write;

pub(super) use read::Packed;
pub(super) use text::{Parsed, Text, from_text};
pub(super) use write::{Style, Writer, Written, pack};

pub(super) use serde::de::value::Error;

/// A section holds at most this many tokens per byte, so that reading it costs what its size suggests.
const TOKENS_PER_BYTE: usize = 8;

/// How many tokens a name counts for, since a reader may copy it each time.
const fn weight(name: &str) -> usize {
    name.len() / 16
}

/// The bytes that shapes are made of. Their values are frozen.
mod token {
    pub(super) const UNIT: u8 = 0;
    pub(super) const NONE: u8 = 1;
    pub(super) const SOME: u8 = 2;
    pub(super) const BOOL: u8 = 3;
    pub(super) const BYTE: u8 = 4;
    pub(super) const UNSIGNED: u8 = 5;
    pub(super) const SIGNED: u8 = 6;
    pub(super) const U128: u8 = 7;
    pub(super) const I128: u8 = 8;
    pub(super) const F32: u8 = 9;
    pub(super) const F64: u8 = 10;
    pub(super) const STRING: u8 = 11;
    pub(super) const BYTES: u8 = 12;
    pub(super) const TUPLE: u8 = 13;
    pub(super) const STRUCT: u8 = 14;
    pub(super) const END: u8 = 15;
    pub(super) const LIST: u8 = 16;
    /// A map whose keys are all strings.
    pub(super) const MAP: u8 = 17;
    /// Any other map.
    pub(super) const PAIRS: u8 = 18;
    pub(super) const NAME: u8 = 19;
}
