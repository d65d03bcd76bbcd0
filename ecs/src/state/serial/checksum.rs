//! The checksum: the sum of an XXH3 hash per section, which makes the order of sections irrelevant.

use super::bounds::Writable;
use super::digest::{Scratch, Writer, hash_bytes, mix};
use super::scan::{Scanned, Section, Sink, refused};
use super::table::ShowComponent;
use super::value::Value;
use super::{Checksum, StatePart};
use crate::base::bits::{Bits, first_run, ones, run_mask};
use crate::base::width::{Width, dispatch};
use crate::component::Component;
use crate::entity::Entities;
use crate::storage::ColumnRef;
use crate::store::{Lends, Visit, Visitor, WorldState, visit};
use alloc::borrow::ToOwned;
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use serde::Serialize;

/// A section's bytes are hashed in pieces of at most this size, which stay in the first-level cache.
const PIECE: usize = 10 * 1024;
/// A write that starts within a piece may run this far over its end.
const SLACK: usize = 4 * 1024;

#[repr(align(64))]
struct Buffer([u8; PIECE + SLACK]);

/// How many values are written with one check for room.
const BATCH: usize = 8;
/// The same within a full block.
const QUARTER: usize = 16;

pub(crate) fn checksum<W: Checksum>(world: &W) -> u64 {
    sum(&Scanned::of(world))
}

fn sum(world: &Scanned<'_>) -> u64 {
    hash(world, None).sum
}

/// The hash of each section that has data.
pub(super) fn sections(world: &Scanned<'_>) -> Vec<(Section, u64)> {
    hash(world, Some(Vec::new())).closed.unwrap_or_default()
}

fn hash<'a>(world: &'a Scanned<'_>, closed: Option<Vec<(Section, u64)>>) -> Hasher<'a> {
    let mut hasher = Hasher {
        buffer: Box::new(Buffer([0; _])),
        len: 0,
        pieces: None,
        scratch: Scratch::default(),
        section: (StatePart::Tick, "", String::new()),
        sum: 0,
        closed,
        width: world.state.world.settings.width,
        kernels: &world.kernels,
    };
    world.scan(&mut hasher);
    hasher.close();
    hasher
}

struct Hasher<'a> {
    buffer: Box<Buffer>,
    /// Below `PIECE` between writes.
    len: usize,
    /// The hash of the section's whole pieces so far.
    pieces: Option<u64>,
    scratch: Scratch,
    section: Section,
    sum: u64,
    /// The sections so far, if a diff wants them.
    closed: Option<Vec<(Section, u64)>>,
    width: Width,
    kernels: &'a Kernels,
}

impl Hasher<'_> {
    /// Takes the length after a write, and hashes the piece if that completed it.
    #[inline(always)]
    fn advance(&mut self, len: usize) {
        self.len = len;
        if len >= PIECE {
            self.hash_piece(PIECE);
        }
    }

    #[inline(never)]
    fn hash_piece(&mut self, size: usize) {
        let hash = hash_bytes(&self.buffer.0[..size]);
        self.pieces = Some(mix(&hash.to_le_bytes(), self.pieces.unwrap_or(0)));
        self.buffer.0.copy_within(size..self.len, 0);
        self.len -= size;
    }

    fn close(&mut self) {
        self.end_piece();
        let Some(hash) = self.pieces.take() else { return };
        let (part, name, system) = &self.section;
        let labels = [&[*part as u8], name.as_bytes(), system.as_bytes()];
        self.sum = self.sum.wrapping_add(labels.iter().fold(hash, |hash, label| mix(label, hash)));
        if let Some(closed) = &mut self.closed {
            closed.push((self.section.clone(), hash));
        }
    }

    /// Writes a value that may be larger than the buffer, or refuse.
    #[inline(never)]
    fn write_slowly(&mut self, value: &dyn Value) {
        if let Ok(len) = Writer::write(&mut self.buffer.0[self.len..], value) {
            return self.advance(self.len + len);
        }
        let mut scratch = core::mem::take(&mut self.scratch);
        let (part, name, system) = &self.section;
        for bytes in scratch.encode(value).unwrap_or_else(|cause| refused(*part, name, system, &cause)).chunks(SLACK) {
            self.write_bytes(bytes);
        }
        self.scratch = scratch;
    }

    /// Writes up to `SLACK` bytes.
    #[inline(always)]
    fn write_bytes(&mut self, bytes: &[u8]) {
        self.buffer.0[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.advance(self.len + bytes.len());
    }

    #[inline(always)]
    fn write_batches<T: Serialize, const N: usize>(&mut self, mut batches: &[[T; N]]) {
        while let [first, ..] = batches {
            let (len, written) = fill(&mut self.buffer, self.len, batches);
            self.advance(len);
            if written == 0 {
                for value in first {
                    self.write_slowly(value);
                }
            }
            batches = &batches[written.max(1)..];
        }
    }

    #[inline]
    fn write_run<T: Serialize>(&mut self, values: &[T]) {
        let (batches, rest) = values.as_chunks::<BATCH>();
        self.write_batches(batches);
        self.write_batches(rest.as_chunks::<1>().0);
    }

    /// Writes a set as runs of equal words, and ends the piece. So the values that
    /// follow are aligned, which makes copying them twice as fast.
    fn write_set(&mut self, set: &Bits) {
        let (mut block, mut last) = (0, 0);
        while let Some(change) = set.next_unlike(block, last) {
            (block, last) = (change, set.word(change));
            self.indices(block, last);
        }
        self.end_piece();
    }

    fn end_piece(&mut self) {
        if self.len > 0 {
            self.hash_piece(self.len);
        }
    }

    #[inline(always)]
    fn write_pair(&mut self, pair: [u64; 2]) {
        self.write_bytes(pair.map(u64::to_le_bytes).as_flattened());
    }
}

/// Writes batches from `len` on until the piece is full or one does not fit,
/// and returns the new length and how many it wrote.
///
/// Each gets a window of constant length, where a plain type needs no further checks. As a function of
/// its own it knows that the values are not in the buffer, which lets it copy them in vectors.
#[inline(never)]
fn fill<T: Serialize, const N: usize>(buffer: &mut Buffer, mut len: usize, batches: &[[T; N]]) -> (usize, usize) {
    let window = const { N * (2 * size_of::<T>() + 8) };
    let mut written = 0;
    while written < batches.len()
        && window <= SLACK
        && len < PIECE
        && let Ok(bytes) = Writer::write_all(&mut buffer.0[len..][..window], &batches[written])
    {
        (len, written) = (len + bytes, written + 1);
    }
    (len, written)
}

/// Writes the full blocks of a column from `block` on, until one is not full or does not fit, or the
/// piece is complete. Returns the new length and the next block.
#[inline(always)]
fn fill_blocks<T: Component + Serialize>(
    buffer: &mut Buffer,
    mut len: usize,
    column: ColumnRef<'_, T>,
    mut block: usize,
) -> (usize, usize) {
    let window = const { QUARTER * (2 * size_of::<T>() + 8) };
    'blocks: while 64 / QUARTER * window <= SLACK
        && len < PIECE
        && let Some(values) = column.full_block(block)
    {
        let mut end = len;
        // The optimizer vectorizes one batch, but gives up on a whole block if it can unroll that.
        for batch in core::hint::black_box(values.as_chunks::<QUARTER>().0) {
            let Ok(bytes) = Writer::write_all(&mut buffer.0[end..][..window], batch) else { break 'blocks };
            end += bytes;
        }
        (len, block) = (end, block + 1);
    }
    (len, block)
}

impl Sink for Hasher<'_> {
    fn open(&mut self, part: StatePart, name: &'static str, system: &str) {
        self.close();
        (self.section.0, self.section.1) = (part, name);
        system.clone_into(&mut self.section.2);
    }

    #[inline]
    fn value(&mut self, value: &dyn Value) {
        self.write_slowly(value);
    }

    fn value_at(&mut self, index: usize, value: &dyn Value) {
        self.write_bytes(&(index as u32).to_le_bytes());
        self.write_slowly(value);
    }

    #[inline]
    fn indices(&mut self, block: usize, word: u64) {
        self.write_pair([block as u64, word]);
    }

    fn living(&mut self, entities: &Entities) {
        self.write_set(&entities.alive);
        self.renewed(entities, entities.alive.summarized_blocks(), |alive| alive);
    }

    #[inline]
    fn generations(&mut self, block: usize, word: u64, generations: Option<&[u32]>, floor: u32) {
        self.indices(block, word);
        let first = generations.map_or(floor, |all| all[word.trailing_zeros() as usize]);
        let mixed = generations.filter(|all| match word {
            u64::MAX => all.iter().fold(0, |bits, generation| bits | (generation ^ first)) != 0,
            _ => ones(word).any(|bit| all[bit] != first),
        });
        self.write_pair([mixed.is_some().into(), first.into()]);
        let mut rest = word;
        while let (Some(all), 1..) = (mixed, rest) {
            let (start, len) = first_run(rest);
            self.write_run(&all[start..start + len]);
            rest &= !run_mask(start, len);
        }
    }

    fn table(&mut self, numbers: &[u64], _: usize) {
        self.write_run(numbers);
    }

    fn column(&mut self, world: &WorldState, id: usize, _: &dyn ShowComponent) {
        let (present, mut block) = (world.storage.view(id).present(), 0);
        self.write_set(present);
        let end = present.summarized_blocks();
        while block < end {
            block = if present.word(block) == 0 { block + 1 } else { self.kernels.0[id](self, world, id, block) };
        }
    }
}

/// Writes the values of a block of column `id` that has some, and maybe of more. Returns the next block.
type Kernel = fn(&mut Hasher<'_>, &WorldState, usize, usize) -> usize;

fn kernel<T: Component + Serialize>(hasher: &mut Hasher<'_>, world: &WorldState, id: usize, block: usize) -> usize {
    let column = world.storage.column::<T>(id);
    if column.full_block(block).is_some() {
        let (buffer, len) = (&mut *hasher.buffer, hasher.len);
        // As a parameter, the buffer is known not to hold the values.
        let (len, next) =
            dispatch!(crate::base::width::Unnamed, hasher.width, _, [buffer, len, block], |buffer, len, block| {
                fill_blocks(buffer, len, column, block)
            });
        hasher.advance(len);
        if next > block {
            return next;
        }
    }
    if const { T::__SPLIT.is_some() } {
        hasher.write_run(&column.joined(block).collect::<Vec<_>>());
    } else {
        for run in column.runs(block) {
            hasher.write_run(run);
        }
    }
    block + 1
}

/// The loop that is compiled for each component, by id.
pub struct Kernels(Vec<Kernel>);

impl Kernels {
    pub(super) fn of<W: Visit<W, Self>>(world: &WorldState) -> Self {
        let mut kernels = Self::unset(world);
        visit::<W, _>(&mut kernels, &[]);
        kernels
    }

    fn unset(world: &WorldState) -> Self {
        let marker: Kernel = |_, _, _, _| unreachable!("a marker of edges has no values");
        Self(alloc::vec![marker; world.catalog.components.len()])
    }
}

impl<T> Lends<T> for Kernels {}

impl<T: Writable> Visitor<T> for Kernels {
    fn component(&mut self, id: usize)
    where
        T: Component,
    {
        self.0[id] = kernel::<T>;
    }
}
