//! Saves through postcard and JSON, and a source of seeded choices.

use ecs::prelude::*;
use ecs::{LoadError, Persist};

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Postcard,
    Json,
}

pub const FORMATS: [Format; 2] = [Format::Postcard, Format::Json];

impl Format {
    pub fn write(self, value: &impl serde::Serialize) -> Vec<u8> {
        match self {
            Self::Postcard => postcard::to_allocvec(value).unwrap(),
            Self::Json => serde_json::to_vec(value).unwrap(),
        }
    }

    pub fn read<T: serde::de::DeserializeOwned>(self, bytes: &[u8]) -> Option<T> {
        match self {
            Self::Postcard => postcard::from_bytes(bytes).ok(),
            Self::Json => serde_json::from_slice(bytes).ok(),
        }
    }

    pub fn load(self, world: &mut impl Persist, bytes: &[u8]) -> Result<(), LoadError> {
        match self {
            Self::Postcard => world.load(&mut postcard::Deserializer::from_bytes(bytes)),
            Self::Json => world.load(&mut serde_json::Deserializer::from_slice(bytes)),
        }
    }

    pub fn load_skipping(self, world: &mut impl Persist, bytes: &[u8]) -> Result<Vec<String>, LoadError> {
        match self {
            Self::Postcard => world.load_skipping_unknown(&mut postcard::Deserializer::from_bytes(bytes)),
            Self::Json => world.load_skipping_unknown(&mut serde_json::Deserializer::from_slice(bytes)),
        }
    }

    /// A new world with the state of a save of `world`.
    pub fn reload<W: Persist + Default>(self, world: &impl Persist) -> W {
        let mut loaded = W::default();
        self.load(&mut loaded, &self.write(&world.save())).unwrap();
        loaded
    }
}

/// Every format in which saves are tried, through `Serialize` and `Deserialize` alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wire {
    Postcard,
    Json,
    /// Through a `serde_json::Value`, which sorts keys.
    SortedJson,
    Ron,
    MessagePack,
    NamedMessagePack,
    Cbor,
}

impl Wire {
    pub const ALL: [Self; 7] = [
        Self::Postcard,
        Self::Json,
        Self::SortedJson,
        Self::Ron,
        Self::MessagePack,
        Self::NamedMessagePack,
        Self::Cbor,
    ];

    pub fn write(self, value: &impl serde::Serialize) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        let mut bytes = Vec::new();
        match self {
            Self::Postcard => bytes = postcard::to_allocvec(value)?,
            Self::Json => serde_json::to_writer(&mut bytes, value)?,
            Self::SortedJson => serde_json::to_writer(&mut bytes, &serde_json::to_value(value)?)?,
            Self::Ron => bytes = ron::to_string(value)?.into_bytes(),
            Self::MessagePack => bytes = rmp_serde::to_vec(value)?,
            Self::NamedMessagePack => bytes = rmp_serde::to_vec_named(value)?,
            Self::Cbor => ciborium::into_writer(value, &mut bytes)?,
        }
        Ok(bytes)
    }

    pub fn read<T: serde::de::DeserializeOwned>(self, bytes: &[u8]) -> Result<T, Box<dyn std::error::Error>> {
        Ok(match self {
            Self::Postcard => postcard::from_bytes(bytes)?,
            Self::Json | Self::SortedJson => serde_json::from_slice(bytes)?,
            Self::Ron => ron::de::from_bytes(bytes)?,
            Self::MessagePack | Self::NamedMessagePack => rmp_serde::from_slice(bytes)?,
            Self::Cbor => ciborium::from_reader(bytes)?,
        })
    }

    #[track_caller]
    pub fn carry<T: serde::de::DeserializeOwned>(self, value: &impl serde::Serialize) -> T {
        self.write(value).and_then(|bytes| self.read(&bytes)).unwrap_or_else(|error| panic!("{self:?}: {error}"))
    }
}

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}
