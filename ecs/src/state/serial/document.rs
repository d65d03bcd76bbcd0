//! What saves and deltas are made of: a map from names to sections, led by a format version.
//!
//! A human-readable format holds each section as text. Any other holds it as a string of bytes, since
//! a format that does not describe itself could not skip an unknown one otherwise.

use super::LoadError;
use super::packed::{self, Packed, Parsed, Style, Text, Written};
use super::source::{Error, Source, erase};
use super::value::Value;
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::any::Any;
use core::fmt;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess};
use serde::ser::{self, Serialize, SerializeMap, Serializer};

/// The version that is written. It and all before it are read.
pub(super) const FORMAT: u32 = 2;

/// The kinds of section that exist once per stable name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum List {
    Component,
    Resource,
    Event,
    Relation,
    Local,
}

impl List {
    const PREFIXES: [&str; 5] = ["component:", "resource:", "event:", "relation:", "local:"];

    pub(super) fn key(self, name: &str) -> String {
        [Self::PREFIXES[self as usize], name].concat()
    }

    /// The name in a key of this kind.
    pub(super) fn name(self, key: &str) -> Option<&str> {
        key.strip_prefix(Self::PREFIXES[self as usize])
    }
}

/// Whether a section has one value of the user's, and not lists of them.
fn is_single(key: &str) -> bool {
    List::Resource.name(key).or(List::Local.name(key)).is_some()
}

pub(super) trait Section {
    fn value(&self) -> &dyn Value;

    /// Reads what the value wrote as a load would, and drops it.
    fn read_back(&self, source: Source<'_, '_>) -> Result<(), Error>;
}

impl<T: Serialize + DeserializeOwned> Section for T {
    fn value(&self) -> &dyn Value {
        self
    }

    fn read_back(&self, source: Source<'_, '_>) -> Result<(), Error> {
        T::deserialize(source).map(drop)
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

/// Packs a section in the first style in which it reads back.
///
/// A type that is terse in binary formats needs `Readable` inside a tagged enum, where serde reads
/// it as text. One that was written by hand for postcard may need `Positional`.
fn pack(key: &str, section: &dyn Section, is_readable: bool) -> Result<Written, String> {
    let attempt = |style| {
        let written =
            packed::pack(section.value(), style, !is_single(key)).map_err(|cause| format!("in `{key}`: {cause}"))?;
        Packed::trusted(written.sample.as_ref().unwrap_or(&written.bytes))
            .and_then(|packed| packed.read(|source| section.read_back(source)))
            .map_err(|cause| {
                format!("`{key}` could not be loaded again, since its `Deserialize` refuses it: {cause}")
            })?;
        Ok(written)
    };
    if is_readable {
        return attempt(Style::Readable);
    }
    attempt(Style::Compact)
        .or_else(|cause| attempt(Style::Readable).or_else(|_| attempt(Style::Positional)).map_err(|_: String| cause))
}

/// The sections of a document, ready to be written. All are packed first, so that a refusal writes nothing.
pub(super) struct Packs(Vec<(String, Written)>);

impl Packs {
    pub(super) fn new(sections: &[(&str, &dyn Section)], is_readable: bool) -> Result<Self, String> {
        let packs = sections.iter().map(|&(key, section)| Ok((key.into(), pack(key, section, is_readable)?)));
        packs.collect::<Result<_, _>>().map(Self)
    }
}

/// Writes a document whose version has the key `marker`. `packs` is told whether the format is human-readable.
pub(super) fn write<S: Serializer>(
    serializer: S,
    marker: &str,
    packs: &dyn Fn(bool) -> Result<Packs, String>,
) -> Result<S::Ok, S::Error> {
    let is_readable = serializer.is_human_readable();
    let Packs(packs) = packs(is_readable).map_err(ser::Error::custom)?;
    let mut map = serializer.serialize_map(Some(packs.len() + 1))?;
    map.serialize_entry(marker, &FORMAT)?;
    for (key, written) in packs {
        if is_readable {
            map.serialize_entry(&*key, &Text(&written))?;
        } else {
            map.serialize_entry(&*key, &Bytes(&written.bytes))?;
        }
    }
    map.end()
}

/// How to read one section, as a `B`.
pub(super) struct Codec<B: ?Sized = dyn Owned>(pub(super) fn(Source<'_, '_>) -> Result<Box<B>, Error>);

pub(super) type Codecs<B = dyn Owned> = BTreeMap<String, Codec<B>>;

impl<B: ?Sized> Clone for Codec<B> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl Codec {
    pub(super) fn of<T: DeserializeOwned + Owned>() -> Self {
        Self(|source| Ok(Box::new(T::deserialize(source)?)))
    }
}

impl Codec<dyn Any> {
    /// For a section that will not be written again.
    pub(super) fn any<T: DeserializeOwned + Any>() -> Self {
        Self(|source| Ok(Box::new(T::deserialize(source)?)))
    }
}

/// A section as it came.
enum Stored<B: ?Sized> {
    Parsed(Parsed),
    /// Text of format 1 is the format's own, and only its type can tell how to read it.
    Decoded(Box<B>),
    /// Such text, for which there was no type, or which was taken.
    Skipped,
}

struct Seed;

impl<'de> DeserializeSeed<'de> for Seed {
    type Value = Parsed;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Parsed, D::Error> {
        if deserializer.is_human_readable() {
            packed::from_text(deserializer)
        } else {
            deserializer.deserialize_byte_buf(self).map(Parsed::Bytes)
        }
    }
}

impl<'de> de::Visitor<'de> for Seed {
    type Value = Vec<u8>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the bytes of a section")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
        Ok(bytes.to_vec())
    }

    fn visit_byte_buf<E>(self, bytes: Vec<u8>) -> Result<Vec<u8>, E> {
        Ok(bytes)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<u8>, A::Error> {
        core::iter::from_fn(|| items.next_element().transpose()).collect()
    }
}

/// Reads a section that is known to be of format 1, and has this key.
struct FirstSeed<'a, B: ?Sized>(&'a str, Option<&'a Codec<B>>);

impl<'de, B: ?Sized> DeserializeSeed<'de> for FirstSeed<'_, B> {
    type Value = Stored<B>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Stored<B>, D::Error> {
        match (deserializer.is_human_readable(), self.1) {
            (true, Some(codec)) => erase(deserializer, codec.0).map(Stored::Decoded).map_err(de::Error::custom),
            (true, None) if !is_single(self.0) => {
                deserializer.deserialize_ignored_any(IgnoredAny).map(|_| Stored::Skipped)
            }
            _ => Seed.deserialize(deserializer).map(Stored::Parsed),
        }
    }
}

/// A document that was read, but whose sections are yet to be given types.
pub(super) struct Document<B: ?Sized> {
    pub(super) version: u32,
    sections: BTreeMap<String, Stored<B>>,
}

fn decode<B: ?Sized>(version: u32, parsed: &Parsed, codec: &Codec<B>) -> Result<Box<B>, String> {
    match parsed {
        Parsed::Bytes(bytes) if version == 1 => {
            let mut source = postcard::Deserializer::from_bytes(bytes);
            let section = erase(&mut source, codec.0);
            match (section.map_err(|cause| cause.to_string())?, source.finalize().map_or(0, <[u8]>::len)) {
                (section, 0) => Ok(section),
                (_, rest) => Err(format!("{rest} bytes are left over; did the type lose a field?")),
            }
        }
        Parsed::Bytes(bytes) | Parsed::Text(bytes) => {
            Packed::new(bytes).and_then(|packed| packed.read(codec.0)).map_err(|cause| cause.to_string())
        }
    }
}

impl<B: ?Sized> Document<B> {
    /// Reads the sections in any order. `first` says how, should they be text of format 1.
    pub(super) fn read<'de, D: Deserializer<'de>>(
        deserializer: D,
        marker: &str,
        first: &dyn Fn() -> Codecs<B>,
    ) -> Result<Self, LoadError> {
        let document = Self { version: 0, sections: BTreeMap::new() };
        let mut reader = Reader { marker, first, document, current: None, error: None };
        match deserializer.deserialize_map(&mut reader) {
            Err(cause) => {
                Err(reader.error.unwrap_or(LoadError::Malformed { section: reader.current, cause: cause.to_string() }))
            }
            Ok(()) if reader.document.version != 0 => Ok(reader.document),
            Ok(()) => Err(LoadError::Malformed { section: None, cause: format!("it lacks the key `{marker}`") }),
        }
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &String> {
        self.sections.keys()
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.sections.contains_key(key)
    }

    /// Whether the section was read on arrival, by the codec of its key.
    pub(super) fn is_decoded(&self, key: &str) -> bool {
        matches!(self.sections.get(key), Some(Stored::Decoded(_)))
    }

    /// The section, if it is yet to be decoded and this codec can.
    pub(super) fn peek(&self, key: &str, codec: &Codec<B>) -> Option<Box<B>> {
        let Some(Stored::Parsed(parsed)) = self.sections.get(key) else { return None };
        decode(self.version, parsed, codec).ok()
    }

    /// A section that was decoded on arrival can be had once, and any other again and again.
    pub(super) fn take(&mut self, key: &str, codec: &Codec<B>) -> Result<Option<Box<B>>, LoadError> {
        let Some(stored) = self.sections.get_mut(key) else { return Ok(None) };
        if let Stored::Parsed(parsed) = stored {
            let section = decode(self.version, parsed, codec);
            return section.map(Some).map_err(|cause| LoadError::Malformed { section: Some(key.into()), cause });
        }
        Ok(if let Stored::Decoded(section) = core::mem::replace(stored, Stored::Skipped) {
            Some(section)
        } else {
            None
        })
    }
}

/// Errors are kept here, because some formats drop the text of theirs.
struct Reader<'a, B: ?Sized> {
    marker: &'a str,
    first: &'a dyn Fn() -> Codecs<B>,
    /// Its version is zero until the marker is found.
    document: Document<B>,
    current: Option<String>,
    error: Option<LoadError>,
}

impl<B: ?Sized> Reader<'_, B> {
    fn fail<E: de::Error>(&mut self, error: LoadError) -> Result<(), E> {
        Err(E::custom(self.error.insert(error)))
    }
}

impl<'de, B: ?Sized> de::Visitor<'de> for &mut Reader<'_, B> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a map with the key `{}`", self.marker)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut first = None;
        while let Some(key) = map.next_key::<String>()? {
            self.current = Some(key.clone());
            if self.document.sections.contains_key(&key) || key == self.marker && self.document.version != 0 {
                return self.fail(LoadError::inconsistent(&key, "the section is there twice"));
            } else if key == self.marker {
                match map.next_value()? {
                    version @ 1..=FORMAT => self.document.version = version,
                    found => return self.fail(LoadError::Version { found }),
                }
                first = (self.document.version == 1).then(self.first);
            } else {
                let section = match &first {
                    Some(codecs) => map.next_value_seed(FirstSeed(&key, codecs.get(&key)))?,
                    None => Stored::Parsed(map.next_value_seed(Seed)?),
                };
                self.document.sections.insert(key, section);
            }
            self.current = None;
        }
        Ok(())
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
        if self.0.contains_key(key) { Ok(()) } else { Err(LoadError::missing(key)) }
    }
}

impl Document<dyn Owned> {
    /// Decodes the sections that have one of the codecs. Returns those, and the keys of the others.
    pub(super) fn decode(mut self, codecs: Codecs) -> Result<(Sections, Vec<String>), LoadError> {
        let mut sections = Sections::default();
        for (key, codec) in codecs {
            sections.0.extend(self.take(&key, &codec)?.map(|section| (key, section)));
        }
        let unknown = self.keys().filter(|&key| !sections.0.contains_key(key)).cloned().collect();
        Ok((sections, unknown))
    }
}

/// Fails if there are unknown sections.
pub(crate) fn refuse_unknown(sections: Vec<String>) -> Result<(), LoadError> {
    if sections.is_empty() { Ok(()) } else { Err(LoadError::Unknown { sections }) }
}
