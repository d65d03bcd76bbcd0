//! Gathers the bytes of a section, and hashes them piece by piece.

use super::hashes::{Hashes, link};
use crate::base::bits::Bits;
use crate::base::width::Width;
use crate::state::serial::StatePart;
use crate::state::serial::digest::{Scratch, Shape, Writer, hash_bytes};
use crate::state::serial::scan::{Section, refused};
use crate::state::serial::value::Value;
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::mem::{replace, take};
use core::ops::Range;

/// A section's bytes are hashed in pieces of at most this size, which stay in the first-level cache.
pub(super) const PIECE: usize = 10 * 1024;
/// A write that starts within a piece may run this far over its end.
pub(super) const SLACK: usize = 4 * 1024;

#[repr(align(64))]
pub(super) struct Buffer(pub(super) [u8; PIECE + SLACK]);

/// What becomes of the bytes.
enum Target {
    /// They go to the section's hash.
    Chain,
    /// The pieces in this range go to the kept hashes, and other bytes are only counted.
    Pieces(Range<usize>),
    /// The bytes in this range go to the detail of the kept hashes.
    Detail(Range<usize>),
}

pub(super) struct Output {
    pub(super) buffer: Box<Buffer>,
    /// Below `PIECE` between writes.
    pub(super) len: usize,
    /// How many bytes came before those in the buffer, while hashes are kept.
    pub(super) passed: usize,
    /// Where a column's blocks end, while that is being noted.
    pub(super) ends: Vec<usize>,
    /// Of the values so far.
    pub(super) shape: Shape,
    pub(super) section: Section,
    /// The hash of the section's pieces so far.
    pub(super) hash: Option<u64>,
    pub(super) width: Width,
    target: Target,
    pub(super) kept: Hashes,
    scratch: Scratch,
}

impl Output {
    pub(super) fn new(width: Width) -> Self {
        Self {
            buffer: Box::new(Buffer([0; _])),
            len: 0,
            passed: 0,
            ends: Vec::new(),
            shape: Shape::default(),
            section: (StatePart::Tick, "", String::new()),
            hash: None,
            width,
            target: Target::Chain,
            kept: Hashes::default(),
            scratch: Scratch::default(),
        }
    }

    pub(super) fn position(&self) -> usize {
        self.passed + self.len
    }

    /// Takes the length after a write, and hashes the piece if that completed it.
    #[inline(always)]
    pub(super) fn advance(&mut self, len: usize) {
        self.len = len;
        if len >= PIECE {
            self.drain(PIECE);
        }
    }

    /// Makes room in the buffer: for the chain by a piece of `size` bytes, and otherwise by all that it can.
    #[inline(never)]
    fn drain(&mut self, size: usize) {
        let done = match self.target {
            Target::Chain => {
                self.hash = Some(link(self.hash, hash_bytes(&self.buffer.0[..size])));
                size
            }
            Target::Pieces(ref wanted) => {
                let mut at = wanted.start.saturating_sub(self.passed).min(self.len);
                while self.len - at >= PIECE && self.passed + at < wanted.end {
                    self.kept.take_piece(self.width, self.passed + at, &self.buffer.0[at..at + PIECE]);
                    at += PIECE;
                }
                if self.passed + at < wanted.end { at } else { self.len }
            }
            Target::Detail(ref wanted) => {
                let (start, end) = (wanted.start.max(self.passed), wanted.end.min(self.position()));
                if let (Some(detail), true) = (&mut self.kept.detail, start < end) {
                    detail.take(self.width, start, &self.buffer.0[start - self.passed..end - self.passed]);
                }
                self.len
            }
        };
        if done < self.len {
            self.buffer.0.copy_within(done..self.len, 0);
        }
        (self.passed, self.len) = (self.passed + done, self.len - done);
    }

    pub(super) fn end_piece(&mut self) {
        if self.len > 0 {
            self.drain(self.len);
        }
    }

    /// Writes a value that may be larger than the buffer, or refuse.
    #[inline(never)]
    pub(super) fn write_slowly(&mut self, value: &dyn Value) {
        if let Ok(len) = Writer::write_noting(&mut self.buffer.0[self.len..], value, &mut self.shape) {
            return self.advance(self.len + len);
        }
        let mut scratch = take(&mut self.scratch);
        let (part, name, system) = &self.section;
        let bytes = scratch.encode_noting(value, &mut self.shape);
        bytes.unwrap_or_else(|cause| refused(*part, name, system, &cause)).chunks(SLACK).for_each(|it| self.write(it));
        self.scratch = scratch;
    }

    /// Writes up to `SLACK` bytes.
    #[inline(always)]
    pub(super) fn write(&mut self, bytes: &[u8]) {
        self.buffer.0[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.advance(self.len + bytes.len());
    }

    #[inline(always)]
    pub(super) fn write_pair(&mut self, pair: [u64; 2]) {
        self.write(pair.map(u64::to_le_bytes).as_flattened());
    }

    /// Writes a set as runs of equal words, and ends the piece. So the values that
    /// follow are aligned, which makes copying them twice as fast.
    pub(super) fn write_set(&mut self, set: &Bits) {
        let (mut block, mut last) = (0, 0);
        while let Some(change) = set.next_unlike(block, last) {
            (block, last) = (change, set.word(change));
            self.write_pair([block as u64, last]);
        }
        self.end_piece();
    }

    /// Has `write` write from a position on that it sets in `passed`, and returns where it ended.
    fn divert(&mut self, target: Target, write: impl FnOnce(&mut Self)) -> usize {
        (self.target, self.passed) = (target, 0);
        write(self);
        self.drain(0);
        if let Target::Pieces(wanted) = replace(&mut self.target, Target::Chain)
            && self.len > 0
            && self.passed < wanted.end
        {
            self.kept.take_piece(self.width, self.passed, &self.buffer.0[..self.len]);
        }
        self.passed + take(&mut self.len)
    }

    /// How many bytes `write` writes. This and the next two need an empty buffer.
    pub(super) fn measure(&mut self, write: impl FnOnce(&mut Self)) -> usize {
        self.divert(Target::Pieces(0..0), write)
    }

    /// Makes `hashes` those of all that `write` writes.
    pub(super) fn hash_all(&mut self, hashes: &mut Hashes, write: impl FnOnce(&mut Self)) {
        self.kept = take(hashes);
        let len = self.divert(Target::Pieces(0..usize::MAX), write);
        self.kept.resize(len);
        *hashes = take(&mut self.kept);
    }

    /// Brings `hashes` up to date with a section that now has `len` bytes, of which those in the ascending `changes`
    /// may differ. `write` gets the position of a change and a range. It sets `passed`, and writes at least that range.
    pub(super) fn hash_changes(
        &mut self,
        hashes: &mut Hashes,
        len: usize,
        changes: &mut dyn Iterator<Item = Range<usize>>,
        write: &mut dyn FnMut(&mut Self, usize, Range<usize>),
    ) {
        self.kept = take(hashes);
        let whole = replace(&mut self.kept.len, len).min(len) / PIECE * PIECE;
        let (detailed, mut done) = (if self.kept.detail.is_some() { whole } else { 0 }, 0);
        for (nth, change) in changes.enumerate() {
            let (start, end) = (change.start.max(done), change.end);
            let (wanted, target): (_, fn(_) -> _) = if end <= detailed {
                (start..end, Target::Detail)
            } else {
                (start / PIECE * PIECE..end.next_multiple_of(PIECE), Target::Pieces)
            };
            if wanted.end > wanted.start.max(done) && wanted.start < len {
                done = wanted.end;
                self.divert(target(wanted.clone()), |out| write(out, nth, wanted.start..wanted.end.min(len)));
            }
        }
        self.kept.resize(len);
        *hashes = take(&mut self.kept);
    }
}
