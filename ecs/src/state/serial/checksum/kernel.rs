//! The loops that are compiled for each component, which write its values.
//!
//! They are the largest part of what a checksum compiles, and only an optimizer makes them fast. So a build with debug
//! assertions has none of them, and writes the same bytes value by value.

use super::output::{Buffer, Output, PIECE, SLACK};
use crate::base::bits::{Level, ones};
use crate::base::width::{Unnamed, dispatch};
use crate::change::Values;
use crate::component::Component;
use crate::state::serial::bounds::Writable;
use crate::state::serial::digest::{Shape, Writer};
use crate::state::serial::table::ShowComponent;
use crate::storage::{ColumnRef, ColumnView};
use crate::store::{Lends, Visit, Visitor, WorldState, visit};
use alloc::vec::Vec;
use core::ops::Range;
use serde::Serialize;

/// How many values are written with one check for room.
const BATCH: usize = 8;
/// The same within a full block.
const QUARTER: usize = 16;

impl Output {
    #[inline(always)]
    fn write_batches<T: Serialize, const N: usize>(&mut self, mut batches: &[[T; N]]) {
        while let [first, ..] = batches {
            let (len, written) = fill(&mut self.buffer, self.len, batches, &mut self.shape);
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
    pub(super) fn write_run<T: Serialize>(&mut self, values: &[T]) {
        let (batches, rest) = values.as_chunks::<BATCH>();
        self.write_batches(batches);
        self.write_batches(rest.as_chunks::<1>().0);
    }
}

/// Writes batches from `len` on until the piece is full or one does not fit,
/// and returns the new length and how many it wrote.
///
/// Each gets a window of constant length, where a plain type needs no further checks. As a function of
/// its own it knows that the values are not in the buffer, which lets it copy them in vectors.
#[inline(never)]
fn fill<T: Serialize, const N: usize>(
    buffer: &mut Buffer,
    mut len: usize,
    batches: &[[T; N]],
    shape: &mut Shape,
) -> (usize, usize) {
    let window = const { N * (2 * size_of::<T>() + 8) };
    let (mut written, mut seen) = (0, *shape);
    while written < batches.len()
        && window <= SLACK
        && len < PIECE
        && let Ok(bytes) = Writer::write_all(&mut buffer.0[len..][..window], &batches[written], &mut seen)
    {
        (len, written) = (len + bytes, written + 1);
    }
    *shape = seen;
    (len, written)
}

/// Where [`fill_blocks`] has got to.
struct Progress<'a> {
    len: usize,
    blocks: Range<usize>,
    passed: usize,
    ends: &'a mut [usize],
}

/// Writes full blocks of a column, until one is not full or does not fit, or the piece is complete.
/// Returns the new length and the next block.
#[inline(always)]
fn fill_blocks<T: Component + Serialize>(
    buffer: &mut Buffer,
    Progress { mut len, mut blocks, passed, ends }: Progress<'_>,
    column: ColumnRef<'_, T>,
    shape: &mut Shape,
) -> (usize, usize) {
    let (window, mut seen) = (const { QUARTER * (2 * size_of::<T>() + 8) }, *shape);
    'blocks: while 64 / QUARTER * window <= SLACK
        && len < PIECE
        && blocks.start < blocks.end
        && let Some(values) = column.full_block(blocks.start)
    {
        let mut end = len;
        // The optimizer vectorizes one batch, but gives up on a whole block if it can unroll that.
        for batch in core::hint::black_box(values.as_chunks::<QUARTER>().0) {
            let Ok(bytes) = Writer::write_all(&mut buffer.0[end..][..window], batch, &mut seen) else { break 'blocks };
            end += bytes;
        }
        if let Some(place) = ends.get_mut(blocks.start) {
            *place = passed + end;
        }
        (len, blocks.start) = (end, blocks.start + 1);
    }
    *shape = seen;
    (len, blocks.start)
}

/// Writes the values of a mask in the first of some blocks of column `id`. If that is all 64, it may go on with
/// the next blocks. Returns the block after the last.
type Kernel = fn(&mut Output, &WorldState, usize, Range<usize>, u64) -> usize;

fn kernel<T: Component + Serialize>(
    out: &mut Output,
    world: &WorldState,
    id: usize,
    blocks: Range<usize>,
    mask: u64,
) -> usize {
    let (column, block) = (world.storage.column::<T>(id), blocks.start);
    if mask == u64::MAX && column.full_block(block).is_some() {
        let progress = Progress { len: out.len, blocks, passed: out.passed, ends: &mut out.ends };
        // As a parameter, the buffer is known not to hold the values.
        let (len, next) = dispatch!(
            Unnamed,
            out.width,
            _,
            [&mut *out.buffer, progress, &mut out.shape],
            |buffer, progress, shape| fill_blocks(buffer, progress, column, shape)
        );
        out.advance(len);
        if next > block {
            return next;
        }
    }
    if const { T::__SPLIT.is_some() } {
        out.write_run(&column.joined(block, mask).collect::<Vec<_>>());
    } else {
        for run in column.runs(block, mask) {
            out.write_run(run);
        }
    }
    block + 1
}

/// The kernel of each component that has one, by id.
pub struct Kernels(Vec<Option<Kernel>>);

impl Kernels {
    pub(in crate::state::serial) fn of<W: Visit<W, Self>>(world: &WorldState) -> Self {
        let mut kernels = Self::unset(world);
        if const { !cfg!(debug_assertions) } {
            visit::<W, _>(&mut kernels, &[]);
        }
        kernels
    }

    fn unset(world: &WorldState) -> Self {
        Self(alloc::vec![None; world.catalog.components.len()])
    }

    pub(super) fn source<'a>(&self, world: &'a WorldState, id: usize, show: &'a dyn ShowComponent) -> Source<'a> {
        Source { world, id, view: world.storage.view(id), kernel: self.0[id], show }
    }
}

impl<T> Lends<T> for Kernels {}

impl<T: Writable> Visitor<T> for Kernels {
    fn component(&mut self, id: usize)
    where
        T: Component,
    {
        self.0[id] = Some(kernel::<T>);
    }
}

/// A column with its kernel.
pub(super) struct Source<'a> {
    world: &'a WorldState,
    id: usize,
    pub(super) view: ColumnView<'a>,
    kernel: Option<Kernel>,
    show: &'a dyn ShowComponent,
}

impl Source<'_> {
    /// As a [`Kernel`], but an empty mask passes over empty blocks instead.
    #[inline]
    pub(super) fn write(&self, out: &mut Output, blocks: Range<usize>, mask: u64) -> usize {
        if mask != 0 {
            if let Some(kernel) = self.kernel {
                return kernel(out, self.world, self.id, blocks, mask);
            }
            self.write_each(out, blocks.start, mask);
            return blocks.start + 1;
        }
        let (page, place) = (blocks.start / 64, blocks.start % 64);
        let empty = (self.view.present().level(Level::Middle, page) >> place).trailing_zeros() as usize;
        blocks.start + empty.clamp(1, 64 - place)
    }

    fn write_each(&self, out: &mut Output, block: usize, mask: u64) {
        let values = self.view.values();
        for value in ones(mask).filter_map(|bit| values.get(block * 64 + bit)) {
            out.write_slowly(&self.show.alone(value));
        }
    }

    /// Writes the values at some indices to `bytes`, and tells whether each took `size` of them.
    pub(super) fn write_alike(
        &self,
        bytes: &mut [u8],
        indices: impl Iterator<Item = usize>,
        size: usize,
        shape: &mut Shape,
    ) -> bool {
        let values = indices.map(|index| self.view.values().get(index).expect("the value is present"));
        Writer::write_alike(bytes, values, size, shape, |value, out| self.show.write_value(value, out))
    }

    /// Writes all values, and notes the ends of as many blocks as there is room for.
    pub(super) fn write_all(&self, out: &mut Output) {
        let (present, mut block) = (self.view.present(), 0);
        let end = present.summarized_blocks();
        while block < end {
            let word = present.word(block);
            let next = self.write(out, block..end, word).min(end);
            let position = out.position();
            out.ends.get_mut(if word == 0 { block } else { next - 1 }..next).unwrap_or_default().fill(position);
            block = next;
        }
    }
}
