//! Memory that blocks with few values share.
//!
//! A *thin* block has a start like any other, and a value lies as many slots after it as its index says. But only some
//! of those 64 slots are its own. It is slid along a *shelf* until these fall between those of the other blocks there.
//! So a read is the same for every block, and only adding a value has to know.

#![forbid(unsafe_code)]

use super::bits::{ones, room_for};
use super::buffer::Buffer;
use alloc::vec::Vec;
use core::alloc::Layout;

/// How many of the older shelves are searched before there is a new one.
const TRIES: usize = 8;

/// Room for 128 values, so that 64 slots from any of its first 64 on are within it.
struct Shelf {
    memory: Buffer,
    taken: u128,
}

impl Shelf {
    /// The first offset at which all these slots are free.
    fn fit(&self, slots: u64) -> Option<u8> {
        let free = ones(slots).fold(u64::MAX, |free, slot| free & !(self.taken >> slot) as u64);
        ones(free).next().map(|offset| offset as u8)
    }
}

/// Where a thin block is. The default stands for one that is not thin.
#[derive(Clone, Copy, Default)]
struct Seat {
    /// The slots that are not its own.
    lacks: u64,
    shelf: u32,
    offset: u8,
}

impl Seat {
    fn on_shelf(self, slots: u64) -> u128 {
        u128::from(slots) << self.offset
    }
}

/// Invariant: no two blocks own one slot of a shelf.
#[derive(Default)]
pub(super) struct Shelves {
    /// By block.
    seats: Vec<Seat>,
    shelves: Vec<Shelf>,
    /// The older shelf that is searched next.
    next: usize,
}

impl Shelves {
    /// The slots that a block cannot use, which are none unless it is thin.
    #[inline(always)]
    pub(super) fn lacks(&self, block: usize) -> u64 {
        self.seats.get(block).map_or(0, |seat| seat.lacks)
    }

    pub(super) fn is_unused(&self) -> bool {
        self.shelves.is_empty()
    }

    /// Makes `slots` all that a thin block owns, if that needs no move.
    pub(super) fn adjust(&mut self, block: usize, slots: u64) -> bool {
        let Some(seat) = self.seats.get_mut(block).filter(|seat| seat.lacks != 0) else { return false };
        let taken = &mut self.shelves[seat.shelf as usize].taken;
        let others = *taken & !seat.on_shelf(!seat.lacks);
        let fits = others & seat.on_shelf(slots) == 0;
        if fits {
            (*taken, seat.lacks) = (others | seat.on_shelf(slots), !slots);
        }
        fits
    }

    /// Gives a block a new place in which it owns `slots`, which are not all 64, and returns its start. That has
    /// none of the block's former slots, whose bytes stay until the next call.
    pub(super) fn seat(&mut self, block: usize, slots: u64, value: Layout) -> *mut u8 {
        if block >= self.seats.len() {
            self.seats.resize(room_for(block + 1), Seat::default());
        }
        let (shelf, offset) = self.search(slots).unwrap_or_else(|| {
            self.shelves.push(Shelf { memory: Buffer::new(value, 128), taken: 0 });
            (self.shelves.len() - 1, 0)
        });
        self.unseat(block);
        self.seats[block] = Seat { lacks: !slots, shelf: shelf as u32, offset };
        self.shelves[shelf].taken |= self.seats[block].on_shelf(slots);
        self.shelves[shelf].memory.start().wrapping_add(usize::from(offset) * value.size())
    }

    /// The newest shelf comes first, so that blocks which are filled in turn lie together.
    fn search(&mut self, slots: u64) -> Option<(usize, u8)> {
        let newest = self.shelves.len().checked_sub(1)?;
        if let Some(offset) = self.shelves[newest].fit(slots) {
            return Some((newest, offset));
        }
        for _ in 0..TRIES.min(newest) {
            if let Some(offset) = self.shelves[self.next].fit(slots) {
                return Some((self.next, offset));
            }
            self.next = (self.next + 1) % newest;
        }
        None
    }

    /// Frees the slots of a block, if it is thin.
    pub(super) fn unseat(&mut self, block: usize) {
        if let Some(seat) = self.seats.get_mut(block).map(core::mem::take).filter(|seat| seat.lacks != 0) {
            self.shelves[seat.shelf as usize].taken &= !seat.on_shelf(!seat.lacks);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let tables = self.seats.capacity() * size_of::<Seat>() + self.shelves.capacity() * size_of::<Shelf>();
        tables + self.shelves.iter().map(|shelf| shelf.memory.bytes()).sum::<usize>()
    }
}
