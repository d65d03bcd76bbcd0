//! A section to and from a human-readable format.
//!
//! Only what JSON has is used, since that much survives every such format and serde's buffering.
//! Anything else is written as a map with one special key.

use super::read::{Entries, Item, Packed, Reader};
use super::token;
use super::write::{Runs, Style, Writer, Written};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cell::RefCell;
use core::fmt;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{Error as _, Serialize, SerializeMap, SerializeSeq, Serializer};

/// `Some` of a value that would read as `None`.
const SOME: &str = "$some";
/// A NaN, an infinity or an integer beyond 64 bits, as a string.
const NUMBER: &str = "$number";
const BYTES: &str = "$bytes";
/// A map as a list of keys and values.
const PAIRS: &str = "$pairs";
/// A whole section as its bytes.
const PACKED: &str = "$packed";
/// How `serde_json` presents a number if its feature `arbitrary_precision` is on.
const JSON_NUMBER: &str = "$serde_json::private::Number";
pub(super) const SPECIAL: [&str; 6] = [SOME, NUMBER, BYTES, PAIRS, PACKED, JSON_NUMBER];

/// Parsers refuse to nest deeply, so a deeper section is written as its bytes.
const MAX_DEPTH: usize = 32;

/// The one magnitude of `f32` whose shortest decimal is another `f32` if it is read as an `f64` first.
const ROUNDS_TWICE: u32 = 0x15AE_43FD;

/// A section, for a human-readable format.
pub(in crate::state::serial) struct Text<'a>(pub(in crate::state::serial) &'a Written);

fn special<S: Serializer>(serializer: S, key: &str, value: &(impl Serialize + ?Sized)) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(1))?;
    map.serialize_entry(key, value)?;
    map.end()
}

impl Serialize for Text<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.depth > MAX_DEPTH {
            return special(serializer, PACKED, &self.0.bytes);
        }
        let packed = Packed::trusted(&self.0.bytes).map_err(S::Error::custom)?;
        Next(&RefCell::new(packed.reader())).serialize(serializer)
    }
}

/// The value that a reader is at. Serializing it moves the reader on.
#[derive(Clone, Copy)]
struct Next<'r, 'a>(&'r RefCell<Reader<'a>>);

/// The entries that a reader is at, each of which is written by serializing the second field.
struct Each<'r, 'a, E>(Next<'r, 'a>, E, Entries<'a>);

impl<E: Serialize> Serialize for Each<'_, '_, E> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut list, mut entries) = (serializer.serialize_seq(None)?, self.2.clone());
        while self.0.0.borrow_mut().advance(&mut entries).map_err(S::Error::custom)? {
            list.serialize_element(&self.1)?;
        }
        list.end()
    }
}

impl<'a> Next<'_, 'a> {
    /// Whether the map would be taken for one with a special key.
    fn starts_special(self, mut entries: Entries<'a>) -> bool {
        let mut ahead = self.0.borrow().clone();
        let first = ahead.advance(&mut entries).is_ok_and(|has_one| has_one).then(|| ahead.item());
        matches!(first, Some(Ok(Item::String(key))) if SPECIAL.contains(&key))
    }
}

impl Serialize for Next<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let item = self.0.borrow_mut().item().map_err(S::Error::custom)?;
        let hides_some = matches!(self.0.borrow().peek(), Some(token::UNIT | token::NONE | token::SOME));
        match item {
            Item::Unit => serializer.serialize_unit(),
            Item::None => serializer.serialize_none(),
            Item::Some if hides_some => special(serializer, SOME, self),
            Item::Some => self.serialize(serializer),
            Item::Bool(value) => serializer.serialize_bool(value),
            Item::Unsigned(value) => serializer.serialize_u64(value),
            Item::Signed(value) => serializer.serialize_i64(value),
            Item::U128(value) => special(serializer, NUMBER, &value.to_string()),
            Item::I128(value) => special(serializer, NUMBER, &value.to_string()),
            Item::F32(value) if !value.is_finite() => special(serializer, NUMBER, &value.to_string()),
            Item::F64(value) if !value.is_finite() => special(serializer, NUMBER, &value.to_string()),
            Item::F32(value) if value.abs().to_bits() == ROUNDS_TWICE => serializer.serialize_f64(value.into()),
            Item::F32(value) => serializer.serialize_f32(value),
            Item::F64(value) => serializer.serialize_f64(value),
            Item::String(value) => serializer.serialize_str(value),
            Item::Bytes(value) => special(serializer, BYTES, value),
            Item::Sequence(entries) => Each(*self, *self, entries).serialize(serializer),
            Item::Map(mut entries, true) if !self.starts_special(entries.clone()) => {
                let mut map = serializer.serialize_map(None)?;
                while self.0.borrow_mut().advance(&mut entries).map_err(S::Error::custom)? {
                    map.serialize_entry(self, self)?;
                }
                map.end()
            }
            Item::Map(entries, _) => special(serializer, PAIRS, &Each(*self, [*self; 2].as_slice(), entries)),
        }
    }
}

/// A section from a format that describes itself.
pub(in crate::state::serial) enum Parsed {
    /// It was text, and these are its packed bytes.
    Text(Vec<u8>),
    /// It was bytes. Serde's buffer claims to be human-readable whatever filled it.
    Bytes(Vec<u8>),
}

pub(in crate::state::serial) fn from_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Parsed, D::Error> {
    let mut parser =
        Parser { writer: Writer::new(Style::Readable, false), whole: None, first_key: None, special: None };
    deserializer.deserialize_any(&mut parser)?;
    Ok(parser.whole.map_or_else(|| Parsed::Text(parser.writer.finish().bytes), Parsed::Bytes))
}

struct Parser {
    writer: Writer<'static>,
    /// The section, if it came as bytes.
    whole: Option<Vec<u8>>,
    /// The depth of the map whose first key is being read.
    first_key: Option<usize>,
    /// That key, if it is special.
    special: Option<&'static str>,
}

impl Parser {
    fn write<E: de::Error>(&mut self, value: impl Serialize) -> Result<(), E> {
        value.serialize(&mut self.writer).map_err(E::custom)
    }

    fn number<E: de::Error>(&mut self, text: &str) -> Result<(), E> {
        match (text.parse::<u128>(), text.parse::<i128>(), text.parse::<f64>()) {
            (Ok(number), ..) => self.write(number),
            (_, Ok(number), _) => self.write(number),
            (.., Ok(number)) => self.write(number),
            _ => Err(E::invalid_value(de::Unexpected::Str(text), &"a number")),
        }
    }

    fn unescape<'de, A: MapAccess<'de>>(&mut self, key: &str, mut map: A) -> Result<(), A::Error> {
        match key {
            SOME => {
                self.writer.token(token::SOME);
                map.next_value_seed(&mut *self)?;
            }
            PAIRS => {
                let mut runs = self.writer.open_list();
                map.next_value_seed(Pairs { parser: self, runs: &mut runs, is_one: false })?;
                self.writer.close_list(&runs, token::PAIRS);
            }
            PACKED if self.writer.depth == 0 => self.whole = Some(map.next_value()?),
            BYTES | PACKED => self.writer.string(token::BYTES, &map.next_value::<Vec<u8>>()?),
            _ => self.number(&map.next_value::<String>()?)?,
        }
        match map.next_key::<de::IgnoredAny>()? {
            None => Ok(()),
            Some(_) => Err(de::Error::custom(format_args!("a map with the key `{key}` can have no other"))),
        }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Parser {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident $type:ty)*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<(), E> {
            self.write(value)
        }
    )*};
}

impl<'de> Visitor<'de> for &mut Parser {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value as JSON has them")
    }

    scalars!(visit_bool bool visit_u64 u64 visit_i64 i64 visit_u128 u128 visit_i128 i128 visit_f32 f32 visit_f64 f64);

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.write(())
    }

    /// CBOR gives this for `()` too, and serde's buffer reads either from a unit, but not from a `None`.
    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        self.write(())
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.writer.token(token::SOME);
        self.first_key = None;
        deserializer.deserialize_any(self)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        if self.first_key == Some(self.writer.depth) {
            self.special = SPECIAL.into_iter().find(|&key| key == text);
        }
        if self.special.is_some() { Ok(()) } else { self.write(text) }
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<(), E> {
        match self.writer.depth {
            0 => self.whole = Some(bytes.to_vec()),
            _ => self.writer.string(token::BYTES, bytes),
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let mut runs = self.writer.open_list();
        while items.next_element_seed(&mut *self)?.is_some() {
            self.writer.end_entry(&mut runs);
        }
        self.writer.close_list(&runs, token::LIST);
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut runs = self.writer.open_list();
        self.first_key = Some(self.writer.depth);
        let mut key = map.next_key_seed(&mut *self)?;
        self.first_key = None;
        if let Some(special) = self.special.take() {
            self.writer.leave_list(&runs);
            return self.unescape(special, map);
        }
        while key.is_some() {
            map.next_value_seed(&mut *self)?;
            self.writer.end_entry(&mut runs);
            key = map.next_key_seed(&mut *self)?;
        }
        self.writer.close_list(&runs, token::PAIRS);
        Ok(())
    }
}

/// Reads the list under `$pairs`, or one pair of it.
struct Pairs<'a> {
    parser: &'a mut Parser,
    runs: &'a mut Runs,
    is_one: bool,
}

impl<'de> DeserializeSeed<'de> for Pairs<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Pairs<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_one { "a key and a value" } else { "a list of pairs" })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        if !self.is_one {
            while items.next_element_seed(Pairs { parser: self.parser, runs: self.runs, is_one: true })?.is_some() {}
            return Ok(());
        }
        let mut len = 0;
        while items.next_element_seed(&mut *self.parser)?.is_some() {
            len += 1;
        }
        self.parser.writer.end_entry(self.runs);
        if len == 2 { Ok(()) } else { Err(de::Error::invalid_length(len, &self)) }
    }
}
