//! Reads and hashes one value by itself as saves and checksums do, for an inspector.

use super::digest::Scratch;
use super::packed::{self, Packed, Parsed};
use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::any::Any;
use serde::de::{Deserialize, Deserializer, Error as _};

/// A value that was read from the text form of a save, and has no type yet.
pub struct Encoded(Vec<u8>);

impl Encoded {
    /// Reads one from a human-readable format.
    pub fn from_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match packed::from_text(deserializer)? {
            Parsed::Text(bytes) => Ok(Self(bytes)),
            Parsed::Bytes(_) => Err(D::Error::custom("expected a value, not packed bytes")),
        }
    }

    /// It leaks the bytes, since the value may hold a `&'static str`. Such a type cannot be told from the others: asking
    /// whether it is `DeserializeOwned` is an error, and no answer.
    pub(crate) fn decode<T: Deserialize<'static> + Any>(self) -> Result<Box<dyn Any>, String> {
        let value = Packed::trusted(self.0.leak()).and_then(|packed| Box::leak(Box::new(packed)).read_static::<T>());
        Ok(Box::new(value.map_err(|error| error.to_string())?))
    }
}

/// Equal for values that a checksum takes for equal, such as hash sets in two orders.
pub(crate) fn digest<T: serde::Serialize>(value: &T) -> Option<u64> {
    std::thread_local!(static SCRATCH: core::cell::Cell<Scratch> = Default::default());
    let mut scratch = SCRATCH.take();
    let digest = scratch.digest(value).ok();
    SCRATCH.set(scratch);
    digest
}
