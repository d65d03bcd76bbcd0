//! What saves and deltas are made of: a map from names to sections, led by a format version.
//!
//! A human-readable format holds each section as it is. Any other holds it as a string of postcard
//! bytes, since a format that does not describe itself could not skip an unknown one otherwise.

use super::LoadError;
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::any::Any;
use core::fmt;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess};
use serde::ser::{self, Serialize, SerializeMap, Serializer};

pub(super) const FORMAT: u32 = 1;

/// The kinds of section that exist once per stable name.
#[derive(Clone, Copy)]
pub(super) enum List {
    Component,
    Resource,
    Event,
    Relation,
    Local,
}

impl List {
    pub(super) fn key(self, name: &str) -> String {
        format!("{}:{name}", ["component", "resource", "event", "relation", "local"][self as usize])
    }
}

pub(super) trait Section: erased_serde::Serialize {
    fn to_bytes(&self) -> postcard::Result<Vec<u8>>;
}

impl<T: Serialize> Section for T {
    fn to_bytes(&self) -> postcard::Result<Vec<u8>> {
        postcard::to_allocvec(self)
    }
}

/// A section that borrows nothing.
pub(super) trait Owned: Section + Any + Send + Sync {}

impl<T: Section + Any + Send + Sync> Owned for T {}

struct Bytes<'a>(&'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

/// Writes a document whose version has the key `marker`.
pub(super) fn write<'a, S: Serializer>(
    serializer: S,
    marker: &str,
    sections: impl ExactSizeIterator<Item = (&'a str, &'a dyn Section)>,
) -> Result<S::Ok, S::Error> {
    let readable = serializer.is_human_readable();
    let mut map = serializer.serialize_map(Some(sections.len() + 1))?;
    map.serialize_entry(marker, &FORMAT)?;
    for (key, section) in sections {
        if readable {
            map.serialize_entry(key, section as &dyn erased_serde::Serialize)?;
        } else {
            let bytes = section.to_bytes().map_err(|cause| ser::Error::custom(format_args!("in `{key}`: {cause}")))?;
            map.serialize_entry(key, &Bytes(&bytes))?;
        }
    }
    map.end()
}

type Decoded<E> = Result<Box<dyn Owned>, E>;

/// How to read one section.
#[derive(Clone, Copy)]
pub(super) struct Codec {
    text: fn(&mut dyn erased_serde::Deserializer<'_>) -> Decoded<erased_serde::Error>,
    binary: fn(&[u8]) -> Decoded<String>,
}

pub(super) type Codecs = BTreeMap<String, Codec>;

impl Codec {
    pub(super) fn of<T: DeserializeOwned + Owned>() -> Self {
        Self {
            text: |deserializer| Ok(Box::new(erased_serde::deserialize::<T>(deserializer)?)),
            binary: |bytes| match postcard::take_from_bytes::<T>(bytes) {
                Ok((section, [])) => Ok(Box::new(section)),
                Ok((_, rest)) => Err(format!("{} bytes are left over; did the type lose a field?", rest.len())),
                Err(cause) => Err(cause.to_string()),
            },
        }
    }
}

/// Reads a section, or passes over one that has no codec. A fault in postcard bytes is the inner error.
struct Seed(Option<Codec>);

impl<'de> DeserializeSeed<'de> for Seed {
    type Value = Option<Decoded<String>>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        match self.0 {
            _ if !deserializer.is_human_readable() => deserializer.deserialize_byte_buf(self),
            None => deserializer.deserialize_ignored_any(IgnoredAny).map(|_| None),
            Some(codec) => {
                let section = (codec.text)(&mut <dyn erased_serde::Deserializer<'_>>::erase(deserializer));
                section.map(|section| Some(Ok(section))).map_err(de::Error::custom)
            }
        }
    }
}

impl<'de> de::Visitor<'de> for Seed {
    type Value = Option<Decoded<String>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the bytes of a section")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(self.0.map(|codec| (codec.binary)(bytes)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let bytes: Vec<u8> = core::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>()?;
        self.visit_bytes(&bytes)
    }
}

/// The sections of a document that was read, or is about to be written.
#[derive(Default)]
pub(super) struct Sections(pub(super) BTreeMap<String, Box<dyn Owned>>);

impl Sections {
    pub(super) fn get<T: Any>(&self, key: &str) -> Option<&T> {
        (&**self.0.get(key)? as &dyn Any).downcast_ref()
    }

    pub(super) fn take<T: Any>(&mut self, key: &str) -> Option<T> {
        (self.0.remove(key)? as Box<dyn Any>).downcast().ok().map(|section| *section)
    }

    /// Fails unless there is a section with this key.
    pub(super) fn require(&self, key: &str) -> Result<(), LoadError> {
        if self.0.contains_key(key) { Ok(()) } else { Err(LoadError::inconsistent(key, "the section is missing")) }
    }
}

/// Errors are kept here, because some formats drop the text of theirs.
struct Reader<'a> {
    marker: &'a str,
    codecs: &'a Codecs,
    sections: Sections,
    unknown: Vec<String>,
    has_version: bool,
    current: Option<String>,
    error: Option<LoadError>,
}

impl Reader<'_> {
    fn fail<E: de::Error>(&mut self, error: LoadError) -> Result<(), E> {
        Err(E::custom(self.error.insert(error)))
    }
}

impl<'de> de::Visitor<'de> for &mut Reader<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a map with the key `{}`", self.marker)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            self.current = Some(key.clone());
            if self.sections.0.contains_key(&key) {
                return self.fail(LoadError::inconsistent(&key, "the section is there twice"));
            } else if key == self.marker {
                match map.next_value()? {
                    FORMAT => self.has_version = true,
                    found => return self.fail(LoadError::Version { found }),
                }
            } else {
                match map.next_value_seed(Seed(self.codecs.get(&key).copied()))? {
                    None => self.unknown.push(key),
                    Some(Ok(section)) => _ = self.sections.0.insert(key, section),
                    Some(Err(cause)) => return self.fail(LoadError::Malformed { section: Some(key), cause }),
                }
            }
            self.current = None;
        }
        Ok(())
    }
}

/// Reads the sections that have a codec, in any order, and lists the keys of the others.
pub(super) fn read<'de, D: Deserializer<'de>>(
    deserializer: D,
    marker: &str,
    codecs: &Codecs,
) -> Result<(Sections, Vec<String>), LoadError> {
    let (sections, unknown) = Default::default();
    let mut reader = Reader { marker, codecs, sections, unknown, has_version: false, current: None, error: None };
    match deserializer.deserialize_map(&mut reader) {
        Err(cause) => {
            Err(reader.error.unwrap_or(LoadError::Malformed { section: reader.current, cause: cause.to_string() }))
        }
        Ok(()) if reader.has_version => Ok((reader.sections, reader.unknown)),
        Ok(()) => Err(LoadError::Malformed { section: None, cause: format!("it lacks the key `{marker}`") }),
    }
}

/// Fails if there are unknown sections.
pub(crate) fn refuse_unknown(sections: Vec<String>) -> Result<(), LoadError> {
    if sections.is_empty() { Ok(()) } else { Err(LoadError::Unknown { sections }) }
}
