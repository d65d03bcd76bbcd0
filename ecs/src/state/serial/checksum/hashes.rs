//! The hashes of one section's pieces, kept so that only the pieces which change need be hashed again.

use super::output::PIECE;
use super::xxh3::{CHUNK, CHUNKS, Summand, combine, summand};
use crate::base::buffer::{prefer_huge_pages, prefetch};
use crate::base::width::{Unnamed, Width, dispatch};
use crate::state::serial::digest::{hash_bytes, mix};
use alloc::vec::Vec;
use core::ops::Range;

/// Up to this many bytes, exchanging words is quicker than summing their chunk again.
const FEW_BYTES: usize = 48;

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
    /// The pieces whose summands are newer than their hashes.
    loose: Vec<usize>,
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
    }

    /// Asks for the memory that a change at a position will need.
    #[inline]
    pub(super) fn prefetch(&self, position: usize) {
        prefetch(self.bytes.as_ptr().wrapping_add(position));
        prefetch(self.summands.as_ptr().wrapping_add(position / CHUNK));
    }

    /// Takes the bytes from `position` on, within the pieces that it has.
    pub(super) fn take(&mut self, width: Width, position: usize, bytes: &[u8]) {
        let end = position + bytes.len();
        if bytes.len() <= FEW_BYTES {
            let (words, mut rest) = (self.bytes.as_chunks_mut().0, bytes);
            for (at, word) in (position / 8..).zip(&mut words[position / 8..end.div_ceil(8)]) {
                let (old, skipped) = (u64::from_le_bytes(*word), position.saturating_sub(at * 8));
                let part = rest.split_off(..rest.len().min(8 - skipped)).unwrap_or_default();
                let (bits, mask) =
                    part.iter().rfold((0, 0), |(bits, mask), &it| (bits << 8 | u64::from(it), mask << 8 | 0xFF_u64));
                let new = old & !(mask << (8 * skipped)) | bits << (8 * skipped);
                *word = new.to_le_bytes();
                self.summands[at * 8 / CHUNK].exchange(at, old, new);
            }
        } else {
            self.bytes[position..end].copy_from_slice(bytes);
            self.sum(width, position / CHUNK..end.div_ceil(CHUNK));
        }
        for piece in position / PIECE..end.div_ceil(PIECE) {
            if self.loose.last() != Some(&piece) {
                self.loose.push(piece);
            }
        }
    }

    fn sum(&mut self, width: Width, chunks: Range<usize>) {
        let (summands, all) = (&mut self.summands[..], self.bytes.as_chunks().0);
        dispatch!(Unnamed, width, _, [summands, all, chunks], |summands, all, chunks| for at in chunks {
            summands[at] = summand(&all[at], at % CHUNKS);
        });
    }

    /// Brings the hashes of the loose pieces up to date, and returns the first of them.
    fn settle(&mut self, width: Width, pieces: &mut [u64]) -> Option<usize> {
        let (summands, loose) = (self.summands.as_chunks::<CHUNKS>().0, &mut self.loose);
        loose.retain(|&piece| piece < summands.len());
        dispatch!(Unnamed, width, _, [pieces, summands, &*loose], |pieces, summands, loose| {
            for (nth, &piece) in loose.iter().enumerate() {
                if let Some(&ahead) = loose.get(nth + 3) {
                    summands[ahead].iter().for_each(|summand| prefetch(summand));
                }
                pieces[piece] = combine(&summands[piece]);
            }
        });
        loose.drain(..).min()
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
