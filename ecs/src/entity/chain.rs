//! The names in the error about an endless chain.

use alloc::vec::Vec;
use core::fmt;

/// The observers that keep a chain going, in listed order. Of more than eight, it has the first eight.
///
/// It owns no memory, so that an [`Error`](super::Error) needs no drop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ObserverNames {
    all: &'static [&'static str],
    /// Positions in `all`, and then `NONE`.
    chosen: [u16; 8],
}

impl ObserverNames {
    const NONE: u16 = u16::MAX;

    pub(crate) fn new(all: &'static [&'static str], mut positions: Vec<u16>) -> Self {
        positions.sort_unstable();
        positions.dedup();
        Self { all, chosen: core::array::from_fn(|at| positions.get(at).copied().unwrap_or(Self::NONE)) }
    }

    /// The names of their functions.
    pub fn iter(&self) -> impl Iterator<Item = &'static str> {
        self.chosen.iter().take_while(|&&it| it != Self::NONE).map(|&position| self.all[usize::from(position)])
    }
}

impl fmt::Debug for ObserverNames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl fmt::Display for ObserverNames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().enumerate().try_for_each(|(at, name)| write!(f, "{}`{name}`", if at == 0 { "" } else { ", " }))
    }
}
