//! `Entity` and `Option` as query data.

use super::{At, HasData, QueryData, ReadOnlyData, Span};
use crate::Entity;
use crate::bits::{Level, bit as bit_of};
use crate::entity::Entities;
use crate::system::{Access, Fetch};
use core::marker::PhantomData;
use core::ops::Range;

/// The entities of a chunk, in the order of its slices.
#[derive(Clone)]
pub struct EntityChunk<'a> {
    at: At<Entity>,
    bits: Range<usize>,
    borrow: PhantomData<&'a ()>,
}

impl Iterator for EntityChunk<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        // SAFETY: the bits are within the span, and the query is borrowed for `'a`.
        self.bits.next().map(|bit| unsafe { Entity::item(self.at, bit) })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.bits.size_hint()
    }
}

impl ExactSizeIterator for EntityChunk<'_> {}

// SAFETY: it yields copies of ids.
unsafe impl QueryData for Entity {
    type Item<'a> = Entity;
    type Chunk<'a> = EntityChunk<'a>;
    type ReadOnly = Entity;
    type View = &'static Entities;
    /// The generations of the block, and a mask for the bit: one number may stand for all.
    type Cursor = (&'static [u32], usize);
    type Lane<'a> = ();
    type Marks = ();
    const REQUIRES: bool = false;
    const IDENTIFIES: bool = true;

    #[inline(always)]
    fn word(_: Self::View, _: Level, _: usize) -> u64 {
        u64::MAX
    }

    #[inline(always)]
    unsafe fn cursor(entities: Self::View, span: Span) -> Self::Cursor {
        match entities.generations.as_chunks::<64>().0.get(span.block) {
            Some(generations) => (generations, 63),
            None => (core::slice::from_ref(&entities.floor), 0),
        }
    }

    #[inline(always)]
    unsafe fn item<'a>(at: At<Self>, bit: usize) -> Self::Item<'a> {
        let (generations, mask) = at.cursor;
        // SAFETY: the span has `bit`, whose entity is alive, and the mask keeps it within the generations.
        unsafe {
            if at.span.is_rows() {
                at.span.owner(bit)
            } else {
                Entity::in_use(at.span.block * 64 + bit, *generations.get_unchecked(bit & mask))
            }
        }
    }

    #[inline(always)]
    fn entity_of(&entity: &Entity) -> Option<Entity> {
        Some(entity)
    }

    #[inline(always)]
    unsafe fn chunk<'a>(at: At<Self>, bit: usize, len: usize) -> EntityChunk<'a> {
        EntityChunk { at, bits: bit..bit + len, borrow: PhantomData }
    }

    #[inline(always)]
    unsafe fn lane<'a>(_: At<Self>, _: usize, _: usize) -> Self::Lane<'a> {}
}

// SAFETY: it yields copies of ids.
unsafe impl ReadOnlyData for Entity {}

// SAFETY: no system changes which entities are alive.
unsafe impl<W> HasData<Entity> for W {
    const ACCESS: Access = Access::NONE;

    #[inline(always)]
    unsafe fn view(fetch: &Fetch) -> &'static Entities {
        &fetch.core.entities
    }
}

impl<D: QueryData> At<Option<D>> {
    /// The inner data, if the entity at `bit` has it.
    #[inline(always)]
    fn having(self, bit: usize) -> Option<At<D>> {
        self.cursor.filter(|inner| inner.span.mask & bit_of(bit) != 0)
    }
}

// SAFETY: it forwards to `D` for the entities that match `D`. A query with an `Option` never walks
// the rows of a group, so its spans are blocks.
unsafe impl<D: QueryData> QueryData for Option<D> {
    type Item<'a> = Option<D::Item<'a>>;
    type Chunk<'a> = Option<D::Chunk<'a>>;
    type ReadOnly = Option<D::ReadOnly>;
    type View = D::View;
    type Cursor = Option<At<D>>;
    type Lane<'a> = ();
    type Marks = D::Marks;
    const REQUIRES: bool = false;
    const EAGER: bool = D::EAGER;
    const LAZY: bool = D::LAZY;
    const IDENTIFIES: bool = D::IDENTIFIES;

    #[inline(always)]
    fn word(_: Self::View, _: Level, _: usize) -> u64 {
        u64::MAX
    }

    #[inline(always)]
    unsafe fn cursor(view: Self::View, span: Span) -> Self::Cursor {
        let mask = span.mask & D::word(view, Level::Leaf, span.block);
        // SAFETY: the entities of `mask` match `D`.
        if mask == 0 { None } else { Some(unsafe { At::new(view, Span::block(span.block, mask)) }) }
    }

    #[inline(always)]
    unsafe fn open_marks(at: At<Self>) {
        if let Some(inner) = at.cursor {
            // SAFETY: same contract.
            unsafe { D::open_marks(inner) }
        }
    }

    #[inline(always)]
    unsafe fn item<'a>(at: At<Self>, bit: usize) -> Self::Item<'a> {
        // SAFETY: same contract.
        Some(unsafe { D::item(at.having(bit)?, bit) })
    }

    #[inline(always)]
    fn run_len(at: At<Self>, bit: usize, len: usize) -> usize {
        let having = at.cursor.map_or(0, |inner| inner.span.mask) >> bit;
        match at.having(bit) {
            Some(inner) => D::run_len(inner, bit, len.min(having.trailing_ones() as usize)),
            None => len.min(having.trailing_zeros() as usize),
        }
    }

    #[inline(always)]
    unsafe fn chunk<'a>(at: At<Self>, bit: usize, len: usize) -> Self::Chunk<'a> {
        // SAFETY: `run_len` ended the run where presence changes.
        Some(unsafe { D::chunk(at.having(bit)?, bit, len) })
    }

    #[inline(always)]
    unsafe fn gathered(at: At<Self>, bit: usize, marks: &D::Marks) -> Self::Item<'_> {
        // SAFETY: same contract.
        Some(unsafe { D::gathered(at.having(bit)?, bit, marks) })
    }

    #[inline(always)]
    fn is_tracked(view: Self::View) -> bool {
        D::is_tracked(view)
    }

    #[inline(always)]
    unsafe fn commit(at: At<Self>, handed: u64, marks: &D::Marks, shared: bool) {
        if let Some(inner) = at.cursor {
            // SAFETY: same contract.
            unsafe { D::commit(inner, handed & inner.span.mask, marks, shared) }
        }
    }

    #[inline(always)]
    unsafe fn lane<'a>(_: At<Self>, _: usize, _: usize) -> Self::Lane<'a> {}
}

// SAFETY: `D` does not write.
unsafe impl<D: ReadOnlyData> ReadOnlyData for Option<D> {}

// SAFETY: the access is that of `D`, which is no longer required.
unsafe impl<W: HasData<D>, D: QueryData> HasData<Option<D>> for W {
    const ACCESS: Access = Access::Optional(&[<W as HasData<D>>::ACCESS]);

    #[inline(always)]
    unsafe fn view(fetch: &Fetch) -> D::View {
        // SAFETY: same contract.
        unsafe { <W as HasData<D>>::view(fetch) }
    }

    #[inline(always)]
    unsafe fn restate(view: D::View) -> D::View {
        // SAFETY: same contract.
        unsafe { <W as HasData<D>>::restate(view) }
    }
}
