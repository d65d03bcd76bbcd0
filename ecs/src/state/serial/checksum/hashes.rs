//! The hashes of one section's pieces, kept so that only the pieces which change need be hashed again.

use super::output::PIECE;
use super::xxh3::{CHUNK, CHUNKS, Summand, combine, merge, summand};
use crate::base::bits::{bit, lowest, ones, run_mask};
use crate::base::buffer::{prefer_huge_pages, prefetch};
use crate::base::width::{Unnamed, Width, dispatch};
use crate::state::serial::digest::{hash_bytes, mix};
use alloc::vec::Vec;
use core::ops::Range;

/// How many bytes [`Detail::exchange`] wants on either side of the new ones.
pub(super) const MARGIN: usize = 8;

/// The hash of a section so far, after one more piece.
#[inline]
pub(super) fn link(before: Option<u64>, piece: u64) -> u64 {
    mix(&piece.to_le_bytes(), before.unwrap_or(0))
}

#[derive(Default)]
pub(super) struct Hashes {
    /// The section's bytes. All pieces but the last are whole.
    pub(super) len: usize,
    pieces: Vec<u64>,
    /// The section's hash after each piece, as far as that still holds.
    chain: Vec<u64>,
    /// What the chain starts from.
    seed: Option<u64>,
    /// Kept while changes are so scattered that it pays.
    pub(super) detail: Option<Detail>,
}

/// The whole pieces of a section, in a form in which any bytes can be changed without the others.
#[derive(Default)]
pub(super) struct Detail {
    bytes: Vec<u8>,
    /// One for each chunk of `bytes`.
    summands: Vec<Summand>,
    /// A bit for each piece whose summands are newer than its hash.
    loose: Vec<u64>,
}

impl Detail {
    /// With room for a section of `len` bytes, all of which it has yet to take.
    pub(super) fn new(len: usize) -> Self {
        let mut detail = Self::default();
        detail.resize(len / PIECE * PIECE);
        detail
    }

    fn resize(&mut self, len: usize) {
        if len > self.bytes.capacity() {
            self.bytes.reserve(len - self.bytes.len());
            prefer_huge_pages(&mut self.bytes);
        }
        self.bytes.resize(len, 0);
        self.summands.resize(len / CHUNK, Summand::default());
        self.loose.resize((len / PIECE).div_ceil(64), 0);
    }

    /// Asks for the memory that a change at a position will need.
    #[inline]
    pub(super) fn prefetch(&self, position: usize) {
        prefetch(self.bytes.as_ptr().wrapping_add(position));
        prefetch(self.summands.as_ptr().wrapping_add(position / CHUNK));
    }

    /// How many bytes it has.
    pub(super) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Takes the bytes from `position` on, within the pieces that it has.
    pub(super) fn take(&mut self, width: Width, position: usize, bytes: &[u8]) {
        let end = position + bytes.len();
        self.bytes[position..end].copy_from_slice(bytes);
        self.sum(width, position / CHUNK..end.div_ceil(CHUNK));
        (position / PIECE..end.div_ceil(PIECE)).for_each(|piece| self.loosen(piece));
    }

    /// The same word by word, for a few bytes, which have a [`MARGIN`] of any others on either side.
    #[inline]
    pub(super) fn exchange(&mut self, position: usize, framed: &[u8]) {
        let end = position + framed.len() - 2 * MARGIN;
        for at in position / 8..end.div_ceil(8) {
            let word = &mut self.bytes.as_chunks_mut().0[at];
            let bits = framed[MARGIN + at * 8 - position..].first_chunk().map_or(0, |&it| u64::from_le_bytes(it));
            let (before, after) = (position.saturating_sub(at * 8), (at * 8 + 8).saturating_sub(end));
            let (old, mask) = (u64::from_le_bytes(*word), u64::MAX << (8 * before) & u64::MAX >> (8 * after));
            let new = old & !mask | bits & mask;
            *word = new.to_le_bytes();
            self.summands[at / (CHUNK / 8)].exchange(at, old, new);
        }
        self.loosen(position / PIECE);
        self.loosen((end - 1) / PIECE);
    }

    #[inline]
    fn loosen(&mut self, piece: usize) {
        self.loose[piece / 64] |= bit(piece);
    }

    fn sum(&mut self, width: Width, chunks: Range<usize>) {
        let (summands, all) = (&mut self.summands[..], self.bytes.as_chunks().0);
        dispatch!(Unnamed, width, _, [summands, all, chunks], |summands, all, chunks| for at in chunks {
            summands[at] = summand(&all[at], at % CHUNKS);
        });
    }

    /// Brings the hashes of the loose pieces up to date, and returns the first of them.
    fn settle(&mut self, width: Width, pieces: &mut [u64]) -> Option<usize> {
        let (summands, loose) = (self.summands.as_chunks::<CHUNKS>().0, &mut self.loose[..]);
        let first = loose.iter().position(|&word| word != 0).map(|nth| nth * 64 + lowest(loose[nth]))?;
        let mut lanes = [Summand::default(); 64];
        for ((word, summands), pieces) in loose.iter_mut().zip(summands.chunks(64)).zip(pieces.chunks_mut(64)) {
            let word = core::mem::take(word) & run_mask(0, summands.len());
            // In one loop with the merging, the optimizer shuffles the lanes.
            dispatch!(Unnamed, width, _, [&mut lanes, summands, word], |lanes, summands, word| for nth in ones(word) {
                lanes[nth] = combine(&summands[nth]);
            });
            ones(word).for_each(|nth| pieces[nth] = merge(&lanes[nth]));
        }
        Some(first)
    }
}

impl Hashes {
    pub(super) fn resize(&mut self, len: usize) {
        self.len = len;
        self.pieces.resize(len.div_ceil(PIECE), 0);
        self.chain.truncate(self.pieces.len());
        self.detail.iter_mut().for_each(|detail| detail.resize(len / PIECE * PIECE));
    }

    /// Takes the bytes from `position` on: one piece, which only at the end is not whole.
    pub(super) fn take_piece(&mut self, width: Width, position: usize, bytes: &[u8]) {
        if let (Some(detail), PIECE) = (&mut self.detail, bytes.len()) {
            detail.resize(detail.bytes.len().max(position + PIECE));
            return detail.take(width, position, bytes);
        }
        let piece = position / PIECE;
        self.pieces.resize(self.pieces.len().max(piece + 1), 0);
        self.pieces[piece] = hash_bytes(bytes);
        self.chain.truncate(piece);
    }

    /// The section's hash, if what came before these bytes gave `seed`.
    pub(super) fn finish(&mut self, width: Width, seed: Option<u64>) -> Option<u64> {
        if core::mem::replace(&mut self.seed, seed) != seed {
            self.chain.clear();
        }
        if let Some(first) = self.detail.as_mut().and_then(|detail| detail.settle(width, &mut self.pieces)) {
            self.chain.truncate(first);
        }
        let mut hash = self.chain.last().copied().or(seed).unwrap_or(0);
        self.chain.extend(self.pieces[self.chain.len()..].iter().map(move |&piece| {
            hash = link(Some(hash), piece);
            hash
        }));
        self.chain.last().copied().or(seed)
    }

    pub(super) fn bytes(&self) -> usize {
        let detail = |it: &Detail| it.bytes.capacity() + it.summands.capacity() * 64 + it.loose.capacity() * 8;
        (self.pieces.capacity() + self.chain.capacity()) * 8 + self.detail.as_ref().map_or(0, detail)
    }
}
