//! Takes a section apart, token by token. No count in it is trusted.

use super::{Error, TOKENS_PER_BYTE, token, weight};
use alloc::vec::Vec;
use serde::de::Error as _;

/// The tables of a section, and its data.
pub(in crate::state::serial) struct Packed<'a> {
    pub(super) is_readable: bool,
    names: Vec<&'a str>,
    shapes: Vec<&'a [u8]>,
    root: &'a [u8],
    data: &'a [u8],
    tokens: usize,
}

/// A place in a section.
#[derive(Clone)]
pub(super) struct Reader<'a> {
    pub(super) packed: &'a Packed<'a>,
    /// What is left of the current shape.
    shape: &'a [u8],
    data: &'a [u8],
    /// How many more tokens the section may have.
    tokens: usize,
    /// How many of the values around this place were read without a type to guide it.
    pub(super) untyped: usize,
    pub(super) in_key: bool,
}

/// A plain value, or the start of one that has parts.
pub(super) enum Item<'a> {
    Unit,
    None,
    Some,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    U128(u128),
    I128(i128),
    F32(f32),
    F64(f64),
    String(&'a str),
    Bytes(&'a [u8]),
    Sequence(Entries<'a>),
    /// With whether its keys are all strings.
    Map(Entries<'a>, bool),
}

/// How far the parts of a value have been read.
#[derive(Clone)]
pub(super) enum Entries<'a> {
    /// They are in the current shape.
    Inline,
    Runs {
        outer: &'a [u8],
        shape: &'a [u8],
        left: u8,
    },
    Done,
}

#[cold]
fn damaged(cause: &str) -> Error {
    Error::custom(cause)
}

#[inline]
fn array<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Error> {
    let (first, rest) = bytes.split_first_chunk().ok_or_else(|| damaged("it is cut short"))?;
    *bytes = rest;
    Ok(*first)
}

#[inline]
fn number(bytes: &mut &[u8]) -> Result<u64, Error> {
    let (mut number, mut shift) = (0, 0);
    loop {
        let [byte] = array(bytes)?;
        if shift == 63 && byte > 1 {
            return Err(damaged("a number is too large"));
        }
        number |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
        shift += 7;
    }
}

fn string<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], Error> {
    let len = usize::try_from(number(bytes)?).ok();
    len.and_then(|len| bytes.split_off(..len)).ok_or_else(|| damaged("it is cut short"))
}

fn text<'a>(bytes: &mut &'a [u8]) -> Result<&'a str, Error> {
    core::str::from_utf8(string(bytes)?).map_err(Error::custom)
}

fn entry<T: Copy>(table: &[T], number: u64) -> Result<T, Error> {
    let entry = usize::try_from(number).ok().and_then(|number| table.get(number));
    entry.copied().ok_or_else(|| damaged("it refers to a name or a shape that it lacks"))
}

impl<'a> Packed<'a> {
    pub(in crate::state::serial) fn new(mut data: &'a [u8]) -> Result<Self, Error> {
        let tokens = data.len().saturating_mul(TOKENS_PER_BYTE);
        let [style @ (0 | 1)] = array(&mut data)? else { return Err(damaged("its first byte is neither 0 nor 1")) };
        let names = (0..number(&mut data)?).map(|_| text(&mut data)).collect::<Result<_, _>>()?;
        let shapes: Vec<_> = (0..number(&mut data)?).map(|_| string(&mut data)).collect::<Result<_, _>>()?;
        let root = entry(&shapes, number(&mut data)?)?;
        Ok(Self { is_readable: style == 1, names, shapes, root, data, tokens })
    }

    /// For bytes that were just written, and may lack their padding.
    pub(in crate::state::serial) fn trusted(bytes: &'a [u8]) -> Result<Self, Error> {
        Ok(Self { tokens: usize::MAX, ..Self::new(bytes)? })
    }

    pub(super) fn reader(&self) -> Reader<'_> {
        Reader { packed: self, shape: self.root, data: self.data, tokens: self.tokens, untyped: 0, in_key: false }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn peek(&self) -> Option<u8> {
        self.shape.first().copied()
    }

    #[inline]
    fn spend(&mut self, tokens: usize) -> Result<(), Error> {
        self.tokens =
            self.tokens.checked_sub(tokens).ok_or_else(|| damaged("it has more values than its size allows"))?;
        Ok(())
    }

    #[inline]
    pub(super) fn item(&mut self) -> Result<Item<'a>, Error> {
        self.spend(1)?;
        let (token, data) = (number(&mut self.shape)?, &mut self.data);
        let runs = || Entries::Runs { outer: self.shape, shape: &[], left: 0 };
        Ok(match token.min(token::NAME.into()) as u8 {
            token::UNIT => Item::Unit,
            token::NONE => Item::None,
            token::SOME => Item::Some,
            token::BOOL => match array(data)? {
                [byte @ (0 | 1)] => Item::Bool(byte == 1),
                _ => return Err(damaged("a `bool` is neither 0 nor 1")),
            },
            token::BYTE => Item::Unsigned(u8::from_le_bytes(array(data)?).into()),
            token::UNSIGNED => Item::Unsigned(number(data)?),
            token::SIGNED => number(data).map(|zigzag| Item::Signed((zigzag >> 1) as i64 ^ -(zigzag as i64 & 1)))?,
            // Serde cannot buffer 128 bits, so they are only used where they are needed.
            token::U128 => {
                let wide = u128::from_le_bytes(array(data)?);
                wide.try_into().map_or(Item::U128(wide), Item::Unsigned)
            }
            token::I128 => {
                let wide = i128::from_le_bytes(array(data)?);
                wide.try_into().map_or(Item::I128(wide), Item::Signed)
            }
            token::F32 => Item::F32(f32::from_le_bytes(array(data)?)),
            token::F64 => Item::F64(f64::from_le_bytes(array(data)?)),
            token::STRING => Item::String(text(data)?),
            token::BYTES => Item::Bytes(string(data)?),
            token::TUPLE => Item::Sequence(Entries::Inline),
            token::STRUCT => Item::Map(Entries::Inline, true),
            token::END => return Err(damaged("a value is missing")),
            token::LIST => Item::Sequence(runs()),
            token::MAP => Item::Map(runs(), true),
            token::PAIRS => Item::Map(runs(), false),
            _ => {
                let name = entry(&self.packed.names, token - u64::from(token::NAME))?;
                self.spend(weight(name))?;
                Item::String(name)
            }
        })
    }

    /// Moves to the next entry, if there is one.
    #[inline]
    pub(super) fn advance(&mut self, entries: &mut Entries<'a>) -> Result<bool, Error> {
        match entries {
            Entries::Inline => match self.shape {
                [token::END, rest @ ..] => self.shape = rest,
                _ => return Ok(true),
            },
            Entries::Runs { outer, shape, left } => {
                if *left == 0 {
                    [*left] = array(&mut self.data)?;
                    *shape = if *left == 0 { outer } else { entry(&self.packed.shapes, number(&mut self.data)?)? };
                }
                self.shape = shape;
                if *left > 0 {
                    *left -= 1;
                    return Ok(true);
                }
            }
            Entries::Done => {}
        }
        *entries = Entries::Done;
        Ok(false)
    }

    /// Fails if anything but padding is left.
    pub(super) fn finish(&self) -> Result<(), Error> {
        let is_done = self.shape.is_empty() && self.data.iter().all(|&byte| byte == 0);
        if is_done { Ok(()) } else { Err(damaged("bytes are left over")) }
    }
}
