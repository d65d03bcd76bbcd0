//! The format's side of a [`Source`]: it gives requests to any deserializer, and passes on the answers.

use super::key::{Key, KeySeed};
use super::receiver::{Answer, Kind, Narrow, Receiver, Seed, refuse};
use super::{Error, ReadHole, Request, Source, for_requests};
use crate::state::serial::value::Hole;
use alloc::string::String;
use core::fmt;
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

/// Lets `read` take a value from any deserializer.
pub(in crate::state::serial) fn erase<'de, D: Deserializer<'de>, R>(
    deserializer: D,
    read: impl FnOnce(Source<'_, 'de>) -> R,
) -> R {
    read(Source { input: &mut Whole(Some(deserializer)), holes: None })
}

/// A deserializer, or the access to the parts of a value, as a trait object. Serde's traits call only what it has.
pub(super) trait Input<'de> {
    fn value(&mut self, _: Request, _: Relay<'_, Asker<'_, 'de>>) -> Result<(), Error> {
        unreachable!("it has parts")
    }

    /// See [`Source::part`].
    fn part(&mut self, _is_next: bool, _: Relay<'_, &mut dyn Seed<'de>>) -> Result<(), Error> {
        unreachable!("it has no parts")
    }

    /// The name of the next field, if there is one, or that of the variant.
    fn key(&mut self) -> Result<Option<Key<'_, 'de>>, Error> {
        unreachable!("it has no names")
    }

    fn is_human_readable(&self) -> bool {
        true
    }

    fn size_hint(&self) -> Option<usize> {
        None
    }
}

/// The only visitor and the only seed that a format sees.
pub(super) struct Relay<'a, T> {
    pub(super) to: T,
    pub(super) holes: Option<ReadHole<'a>>,
}

pub(super) struct Asker<'a, 'de> {
    receiver: &'a mut dyn Receiver<'de>,
    kind: Kind,
}

impl<'de> Relay<'_, Asker<'_, 'de>> {
    pub(super) fn ask(
        source: Source<'_, 'de>,
        request: Request,
        receiver: &mut dyn Receiver<'de>,
        kind: Kind,
    ) -> Result<(), Error> {
        let Source { input, holes } = source;
        match (request, holes) {
            (Request::Tuple(Hole::LEN), Some(read)) => {
                receiver.receive(Answer::U64(read(Source { input, holes: None })? as u64))
            }
            (request, _) => input.value(request, Relay { to: Asker { receiver, kind }, holes }),
        }
    }

    #[inline]
    fn pass<E: de::Error>(self, answer: Answer<'_, 'de>) -> Result<(), E> {
        let Asker { receiver, kind } = self.to;
        if kind.takes(&answer) { receiver.receive(answer) } else { refuse(receiver, answer) }.map_err(E::custom)
    }
}

/// Gives a format's error our type.
#[inline]
fn ours<T, E: de::Error>(result: Result<T, E>) -> Result<T, Error> {
    result.map_err(de::Error::custom)
}

const USED: &str = "a value is read once";

struct Whole<D>(Option<D>);

macro_rules! forward {
    ($($method:ident $request:ident $(($($name:ident: $type:ty),*))? $kind:ident),*) => {
        impl<'de, D: Deserializer<'de>> Input<'de> for Whole<D> {
            fn value(&mut self, request: Request, relay: Relay<'_, Asker<'_, 'de>>) -> Result<(), Error> {
                let deserializer = self.0.take().expect(USED);
                ours(match request {
                    $(Request::$request $(($($name),*))? => deserializer.$method($($($name,)*)? relay),)*
                })
            }

            fn is_human_readable(&self) -> bool {
                self.0.as_ref().expect(USED).is_human_readable()
            }
        }
    };
}
for_requests!(forward);

struct Elements<A>(A);

impl<'de, A: SeqAccess<'de>> Input<'de> for Elements<A> {
    fn part(&mut self, _: bool, seed: Relay<'_, &mut dyn Seed<'de>>) -> Result<(), Error> {
        ours(self.0.next_element_seed(seed).map(drop))
    }

    fn size_hint(&self) -> Option<usize> {
        self.0.size_hint()
    }
}

/// With room for a key that the format does not lend.
struct Entries<A>(A, String);

impl<'de, A: MapAccess<'de>> Input<'de> for Entries<A> {
    fn part(&mut self, is_next: bool, seed: Relay<'_, &mut dyn Seed<'de>>) -> Result<(), Error> {
        ours(if is_next { self.0.next_key_seed(seed).map(drop) } else { self.0.next_value_seed(seed) })
    }

    fn key(&mut self) -> Result<Option<Key<'_, 'de>>, Error> {
        let found = ours(self.0.next_key_seed(KeySeed { expecting: "field identifier", copy: &mut self.1 }))?;
        Ok(found.map(|found| found.key(&self.1)))
    }

    fn size_hint(&self) -> Option<usize> {
        self.0.size_hint()
    }
}

/// An enum until its variant is known, and then that variant. The text is as for [`Entries`].
struct Variants<A, V>(Option<A>, Option<V>, String);

impl<'de, A: EnumAccess<'de>> Input<'de> for Variants<A, A::Variant> {
    fn value(&mut self, request: Request, relay: Relay<'_, Asker<'_, 'de>>) -> Result<(), Error> {
        let variant = self.1.take().expect(USED);
        ours(match request {
            Request::TupleStruct(_, len) => variant.tuple_variant(len, relay),
            Request::Struct(_, fields) => variant.struct_variant(fields, relay),
            _ => variant.unit_variant().and_then(|()| relay.visit_unit()),
        })
    }

    fn part(&mut self, _: bool, seed: Relay<'_, &mut dyn Seed<'de>>) -> Result<(), Error> {
        ours(self.1.take().expect(USED).newtype_variant_seed(seed))
    }

    fn key(&mut self) -> Result<Option<Key<'_, 'de>>, Error> {
        let seed = KeySeed { expecting: "variant identifier", copy: &mut self.2 };
        let (found, variant) = ours(self.0.take().expect(USED).variant_seed(seed))?;
        self.1 = Some(variant);
        Ok(Some(found.key(&self.2)))
    }
}

impl<'de> DeserializeSeed<'de> for Relay<'_, &mut dyn Seed<'de>> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.to.read(Source { input: &mut Whole(Some(deserializer)), holes: self.holes }).map_err(de::Error::custom)
    }
}

macro_rules! answers {
    (
        wide: $($method:ident $answer:ident $type:ty),*;
        narrow: $($narrow_method:ident $narrow:ident $narrow_type:ident $wide:ident),*;
        nested: $($nested_method:ident $nested:ident $bound:ident $input:expr),*
    ) => {
        $(fn $method<E: de::Error>(self, value: $type) -> Result<(), E> {
            self.pass(Answer::$answer(value))
        })*

        $(fn $narrow_method<E: de::Error>(self, value: $narrow_type) -> Result<(), E> {
            let is_plain = self.to.kind == Kind::Plain;
            self.pass(if is_plain { Answer::Narrow(Narrow::$narrow(value)) } else { Answer::$wide(value.into()) })
        })*

        $(fn $nested_method<A: $bound<'de>>(self, access: A) -> Result<(), A::Error> {
            let source = Source { input: &mut $input(access), holes: self.holes };
            self.pass(Answer::$nested(source))
        })*
    };
}

impl<'de> Visitor<'de> for Relay<'_, Asker<'_, 'de>> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to.receiver.expecting(f)
    }

    answers! {
        wide: visit_bool Bool bool, visit_u64 U64 u64, visit_i64 I64 i64, visit_u128 U128 u128, visit_i128 I128 i128,
            visit_f32 F32 f32, visit_f64 F64 f64, visit_str Str &str, visit_borrowed_str BorrowedStr &'de str,
            visit_bytes Bytes &[u8], visit_borrowed_bytes BorrowedBytes &'de [u8];
        narrow: visit_u8 U8 u8 U64, visit_u16 U16 u16 U64, visit_u32 U32 u32 U64,
            visit_i8 I8 i8 I64, visit_i16 I16 i16 I64, visit_i32 I32 i32 I64;
        nested: visit_some Some Deserializer |it| Whole(Some(it)),
            visit_newtype_struct Newtype Deserializer |it| Whole(Some(it)),
            visit_seq Seq SeqAccess Elements, visit_map Map MapAccess |it| Entries(it, String::new()),
            visit_enum Enum EnumAccess |it| Variants(Some(it), None, String::new())
    }

    fn visit_char<E: de::Error>(self, value: char) -> Result<(), E> {
        match self.to.kind == Kind::Plain {
            true => self.pass(Answer::Narrow(Narrow::Char(value))),
            false => self.visit_str(value.encode_utf8(&mut [0; 4])),
        }
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.pass(Answer::Unit)
    }

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        self.pass(Answer::None)
    }
}
