//! The hashes of one section's pieces, kept so that only the pieces which change need be hashed again.

use super::output::PIECE;
use super::xxh3::{CHUNK, CHUNKS, Summand, combine, summand};
use crate::base::width::{Unnamed, Width, dispatch};
use crate::state::serial::digest::{hash_bytes, mix};
use alloc::vec::Vec;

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
    /// For each whole piece, if changes are so scattered that this pays.
    pub(super) summands: Option<Vec<[Summand; CHUNKS]>>,
    /// The pieces whose summands are newer than their hashes.
    loose: Vec<usize>,
}

fn place<T: Clone + Default>(list: &mut Vec<T>, at: usize) -> &mut T {
    list.resize(list.len().max(at + 1), T::default());
    &mut list[at]
}

impl Hashes {
    pub(super) fn resize(&mut self, len: usize) {
        self.len = len;
        self.pieces.truncate(len.div_ceil(PIECE));
        self.chain.truncate(self.pieces.len());
        self.summands.iter_mut().for_each(|summands| summands.truncate(len / PIECE));
    }

    /// Takes the bytes from `position` on: one piece, which only at the end is not whole.
    pub(super) fn take_piece(&mut self, width: Width, position: usize, bytes: &[u8]) {
        let piece = position / PIECE;
        if self.summands.is_some() && bytes.len() == PIECE {
            return self.take_chunks(width, position, bytes.as_chunks().0);
        }
        *place(&mut self.pieces, piece) = hash_bytes(bytes);
        self.chain.truncate(piece);
    }

    /// The same for chunks of one whole piece, where summands are kept.
    pub(super) fn take_chunks(&mut self, width: Width, position: usize, chunks: &[[u8; CHUNK]]) {
        let (piece, first) = (position / PIECE, position % PIECE / CHUNK);
        let summands = place(self.summands.get_or_insert_default(), piece);
        dispatch!(Unnamed, width, _, [summands, chunks, first], |summands, chunks, first| {
            for (nth, chunk) in (first..).zip(chunks) {
                summands[nth] = summand(chunk, nth);
            }
        });
        if self.loose.last() != Some(&piece) {
            self.loose.push(piece);
        }
    }

    /// The section's hash, if what came before these bytes gave `seed`.
    pub(super) fn finish(&mut self, width: Width, seed: Option<u64>) -> Option<u64> {
        if core::mem::replace(&mut self.seed, seed) != seed {
            self.chain.clear();
        }
        let summands = self.summands.as_deref().unwrap_or_default();
        self.loose.retain(|&piece| piece < summands.len());
        if let Some(&first) = self.loose.iter().min() {
            self.chain.truncate(first);
            self.pieces.resize(self.pieces.len().max(summands.len()), 0);
            dispatch!(Unnamed, width, _, [&mut self.pieces[..], summands, &self.loose], |pieces, summands, loose| {
                for &piece in loose {
                    pieces[piece] = combine(&summands[piece]);
                }
            });
            self.loose.clear();
        }
        let mut hash = self.chain.last().copied().or(seed).unwrap_or(0);
        self.chain.extend(self.pieces[self.chain.len()..].iter().map(move |&piece| {
            hash = link(Some(hash), piece);
            hash
        }));
        self.chain.last().copied().or(seed)
    }

    pub(super) fn bytes(&self) -> usize {
        let summands = self.summands.as_ref().map_or(0, Vec::capacity) * size_of::<[Summand; CHUNKS]>();
        (self.pieces.capacity() + self.chain.capacity() + self.loose.capacity()) * 8 + summands
    }
}
