//! Visitors and seeds as trait objects. A visitor is compiled for only the answers that its request can have.

use super::{Error, Fields, Source};
use core::fmt;
use core::mem::replace;
use serde::de::{DeserializeSeed, Visitor};

/// A method of `Visitor`, with its argument.
pub(super) enum Answer<'a, 'de> {
    Unit,
    None,
    Bool(bool),
    U64(u64),
    I64(i64),
    U128(u128),
    I128(i128),
    F32(f32),
    F64(f64),
    Str(&'a str),
    BorrowedStr(&'de str),
    Bytes(&'a [u8]),
    BorrowedBytes(&'de [u8]),
    Narrow(Narrow),
    Some(Source<'a, 'de>),
    Newtype(Source<'a, 'de>),
    Seq(Source<'a, 'de>),
    Map(Source<'a, 'de>),
    Enum(Source<'a, 'de>),
}

/// The answers that a visitor gets as they are only if it asks for a plain value. Otherwise they are widened first.
#[derive(Clone, Copy)]
pub(super) enum Narrow {
    U8(u8),
    U16(u16),
    U32(u32),
    I8(i8),
    I16(i16),
    I32(i32),
    Char(char),
}

pub(super) trait Receiver<'de> {
    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result;
    /// The answer must be one that its [`Kind`] takes.
    fn receive(&mut self, answer: Answer<'_, 'de>) -> Result<(), Error>;
}

pub(super) trait Seed<'de> {
    fn read(&mut self, source: Source<'_, 'de>) -> Result<(), Error>;
}

/// A visitor or a seed, and later its result.
pub(super) enum Call<F, T> {
    Ready(F),
    Running,
    Done(T),
}

#[cold]
pub(super) fn miscalled() -> ! {
    unreachable!("a visitor or a seed is called once, with an answer that it takes")
}

impl<'de, S: DeserializeSeed<'de>> Seed<'de> for Call<S, S::Value> {
    fn read(&mut self, source: Source<'_, 'de>) -> Result<(), Error> {
        let Self::Ready(seed) = replace(self, Self::Running) else { miscalled() };
        match seed.deserialize(source) {
            Ok(value) => *self = Self::Done(value),
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

macro_rules! receivers {
    ($($(#[$doc:meta])* $kind:ident { $($answer:pat => $method:ident($($value:expr)?),)* })*) => {
        /// Which of the receivers here a visitor is wrapped in.
        #[derive(Clone, Copy, PartialEq)]
        pub(super) enum Kind {
            $($kind),*
        }

        impl Kind {
            #[inline]
            #[allow(unused_variables)]
            pub(super) fn takes(self, answer: &Answer<'_, '_>) -> bool {
                match self {
                    $(Self::$kind => $(matches!(answer, $answer))||*),*
                }
            }
        }

        $(
            $(#[$doc])*
            pub(super) struct $kind<V, T>(pub(super) Call<V, T>);

            impl<'de, V: Visitor<'de>> Receiver<'de> for $kind<V, V::Value> {
                fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    if let Call::Ready(visitor) = &self.0 { visitor.expecting(f) } else { Ok(()) }
                }

                fn receive(&mut self, answer: Answer<'_, 'de>) -> Result<(), Error> {
                    let Call::Ready(visitor) = replace(&mut self.0, Call::Running) else { miscalled() };
                    #[allow(unreachable_patterns)]
                    let result = match answer {
                        $($answer => visitor.$method($($value)?),)*
                        _ => miscalled(),
                    };
                    match result {
                        Ok(value) => self.0 = Call::Done(value),
                        Err(error) => return Err(error),
                    }
                    Ok(())
                }
            }
        )*
    };
}

/// Gives `Any` and `Plain` the answers that they share.
macro_rules! with_shared_answers {
    ({ $($shared:tt)* } { $($narrow:tt)* } $($others:tt)*) => {
        receivers! {
            /// For a request that any answer may suit, such as that for a sequence, which may come as bytes.
            Any { $($shared)* }
            /// For a number, a text or bytes.
            Plain { $($shared)* $($narrow)* }
            $($others)*
        }
    };
}

with_shared_answers! {
    {
        Answer::Unit => visit_unit(),
        Answer::None => visit_none(),
        Answer::Bool(value) => visit_bool(value),
        Answer::U64(value) => visit_u64(value),
        Answer::I64(value) => visit_i64(value),
        Answer::U128(value) => visit_u128(value),
        Answer::I128(value) => visit_i128(value),
        Answer::F32(value) => visit_f32(value),
        Answer::F64(value) => visit_f64(value),
        Answer::Str(value) => visit_str(value),
        Answer::BorrowedStr(value) => visit_borrowed_str(value),
        Answer::Bytes(value) => visit_bytes(value),
        Answer::BorrowedBytes(value) => visit_borrowed_bytes(value),
        Answer::Some(source) => visit_some(source),
        Answer::Newtype(source) => visit_newtype_struct(source),
        Answer::Seq(source) => visit_seq(source),
        Answer::Map(source) => visit_map(source),
        Answer::Enum(source) => visit_enum(source),
    }
    {
        Answer::Narrow(Narrow::U8(value)) => visit_u8(value),
        Answer::Narrow(Narrow::U16(value)) => visit_u16(value),
        Answer::Narrow(Narrow::U32(value)) => visit_u32(value),
        Answer::Narrow(Narrow::I8(value)) => visit_i8(value),
        Answer::Narrow(Narrow::I16(value)) => visit_i16(value),
        Answer::Narrow(Narrow::I32(value)) => visit_i32(value),
        Answer::Narrow(Narrow::Char(value)) => visit_char(value),
    }
    Struct {
        Answer::Seq(source) => visit_seq(source),
        Answer::Map(source) => visit_map(Fields(source)),
    }
    TupleStruct {
        Answer::Seq(source) => visit_seq(source),
    }
    /// The `RawValue` of `serde_json` asks for a newtype, and expects a map.
    Newtype {
        Answer::Newtype(source) => visit_newtype_struct(source),
        Answer::Seq(source) => visit_seq(source),
        Answer::Map(source) => visit_map(source),
    }
    UnitStruct {
        Answer::Unit => visit_unit(),
    }
    Enum {
        Answer::Enum(source) => visit_enum(source),
    }
}

/// A visitor that refuses everything, in serde's own words and with what another one expects.
struct Refuser<'a, 'de>(&'a dyn Receiver<'de>);

impl<'de> Visitor<'de> for Refuser<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }
}

/// The error for an answer that a receiver does not take.
#[cold]
pub(super) fn refuse<'de>(receiver: &dyn Receiver<'de>, answer: Answer<'_, 'de>) -> Result<(), Error> {
    Plain(Call::Ready(Refuser(receiver))).receive(answer)
}
