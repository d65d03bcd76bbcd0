//! Serde for the library's own value types.

use crate::entity::Entity;
use crate::state::Transient;
use core::fmt;
use serde::de::{self, Deserialize, Deserializer, Unexpected};
use serde::ser::{Serialize, Serializer};

/// Text such as `"12v1"` in a human-readable format, and [`Entity::to_bits`] in any other.
impl Serialize for Entity {
    #[inline(always)]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            serializer.serialize_u64(self.to_bits())
        }
    }
}

impl<'de> Deserialize<'de> for Entity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Serde's buffer for a tagged or flattened type claims to be human-readable, but may hold bits.
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(EntityVisitor)
        } else {
            deserializer.deserialize_u64(EntityVisitor)
        }
    }
}

struct EntityVisitor;

impl de::Visitor<'_> for EntityVisitor {
    type Value = Entity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an entity id such as \"12v1\"")
    }

    fn visit_u64<E: de::Error>(self, bits: u64) -> Result<Entity, E> {
        Entity::from_bits(bits).ok_or_else(|| E::invalid_value(Unexpected::Unsigned(bits), &self))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Entity, E> {
        let number = |digits: &str| digits.parse::<u32>().ok().map(u64::from);
        text.split_once('v')
            .and_then(|(index, generation)| Entity::from_bits(number(index)? << 32 | number(generation)?))
            .ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}

/// Writes a unit, whatever it holds.
impl<T> Serialize for Transient<T> {
    #[inline(always)]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
}

/// Reads a unit, and gives `T::default()`.
impl<'de, T: Default> Deserialize<'de> for Transient<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <()>::deserialize(deserializer).map(|()| Self::default())
    }
}
