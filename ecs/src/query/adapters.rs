//! `Entity`, `Option` and `Present` as query data.

#![allow(unsafe_code)]

use super::{At, Matcher, Optional, QueryData, ReadOnlyData};
use crate::base::bits::{Bits, Level, bit as bit_of};
use crate::entity::{Entities, Entity};
use crate::storage::{ColumnView, Span, SpanEntities};
use core::marker::PhantomData;
use core::ops::Range;

/// The entities of a chunk, in the order of its slices.
#[derive(Clone)]
pub struct EntityChunk<'a> {
    span: SpanEntities<'a>,
    bits: Range<usize>,
}

impl Iterator for EntityChunk<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        self.bits.next().map(|bit| self.span.at(bit))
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
    type View<'w> = &'w Entities;
    /// The generations of the block, and a mask for the bit: one number may stand for all.
    type Cursor<'w> = (&'w [u32], usize);
    type Lane<'w> = ();
    type Marks = ();
    type Stage = ();
    const IDENTIFIES: bool = true;

    #[inline(always)]
    fn entity_of(&entity: &Entity) -> Option<Entity> {
        Some(entity)
    }

    #[inline(always)]
    unsafe fn cursor<'w>(entities: Self::View<'w>, span: Span<'w>) -> Self::Cursor<'w> {
        match entities.generations.as_chunks::<64>().0.get(span.block) {
            Some(generations) => (generations, 63),
            None => (core::slice::from_ref(&entities.floor), 0),
        }
    }

    /// A check would keep the loop from vectorizing.
    #[inline(always)]
    unsafe fn item<'a, 'w: 'a>(at: At<'w, Self>, bit: usize) -> Entity {
        let ((generations, mask), index) = (at.cursor, (at.span.block * 64 + bit) as u64);
        // SAFETY: the span has `bit`, and the mask keeps it within the generations. That of a living entity is not zero.
        unsafe {
            match at.span.owners {
                Some(owners) => *owners.get_unchecked(bit),
                None => Entity::from_bits(index << 32 | u64::from(*generations.get_unchecked(bit & mask)))
                    .unwrap_unchecked(),
            }
        }
    }

    #[inline(always)]
    unsafe fn chunk<'a, 'w: 'a>(at: At<'w, Self>, bit: usize, len: usize) -> EntityChunk<'a> {
        EntityChunk { span: SpanEntities(at.span, at.view), bits: bit..bit + len }
    }

    #[inline(always)]
    unsafe fn gathered<'a, 'w: 'a>(at: At<'w, Self>, bit: usize, (): &'a ()) -> Entity {
        // SAFETY: the span has `bit`, and an id marks nothing.
        unsafe { Self::item(at, bit) }
    }
}

// SAFETY: it yields copies of ids.
unsafe impl ReadOnlyData for Entity {}

impl<'w, D: QueryData> At<'w, Option<D>> {
    /// The inner data, if the entity at `bit` has it.
    #[inline(always)]
    fn having(self, bit: usize) -> Option<At<'w, D>> {
        self.cursor.filter(|inner| inner.span.mask & bit_of(bit) != 0)
    }
}

/// The entities of a span that match `inner`. No group covers a query with an `Option`, so the span is a block.
#[inline(always)]
fn matching<'w>(inner: impl Matcher, span: Span<'_>) -> Span<'w> {
    Span::block(span.block, span.mask & inner.word(Level::Leaf, span.block))
}

// SAFETY: it is `D`, for those entities of a span that match `D`.
unsafe impl<D: QueryData> QueryData for Option<D> {
    type Item<'a> = Option<D::Item<'a>>;
    type Chunk<'a> = Option<D::Chunk<'a>>;
    type ReadOnly = Option<D::ReadOnly>;
    type View<'w> = Optional<D::View<'w>>;
    type Cursor<'w> = Option<At<'w, D>>;
    type Lane<'w> = ();
    type Marks = D::Marks;
    type Stage = D::Stage;
    const EAGER: bool = D::EAGER;
    const LAZY: bool = D::LAZY;
    const WRITES_HISTORY: bool = D::WRITES_HISTORY;
    const IDENTIFIES: bool = D::IDENTIFIES;
    const SPLIT: Option<&'static str> = D::SPLIT;
    const BY_FIELD: bool = D::BY_FIELD;

    #[inline(always)]
    fn written<'w>(
        view: Self::View<'w>,
        handed: Span<'_>,
        marks: &D::Marks,
        visit: impl Fn(ColumnView<'w>, u64) + Copy,
    ) {
        D::written(view.0, matching(view.0, handed), marks, visit);
    }

    #[inline(always)]
    fn run_len(at: At<'_, Self>, bit: usize, len: usize) -> usize {
        let having = at.cursor.map_or(0, |inner| inner.span.mask) >> bit;
        match at.having(bit) {
            Some(inner) => D::run_len(inner, bit, len.min(having.trailing_ones() as usize)),
            None => len.min(having.trailing_zeros() as usize),
        }
    }

    #[inline(always)]
    unsafe fn cursor<'w>(Optional(view): Self::View<'w>, span: Span<'w>) -> Self::Cursor<'w> {
        let span = matching(view, span);
        // SAFETY: the span now has only entities that match `D`, and at least one.
        if span.mask == 0 { None } else { Some(At { view, cursor: unsafe { D::cursor(view, span) }, span }) }
    }

    #[inline(always)]
    unsafe fn item<'a, 'w: 'a>(at: At<'w, Self>, bit: usize) -> Self::Item<'a> {
        // SAFETY: the inner span has `bit`, and is of the block that was prepared.
        Some(unsafe { D::item(at.having(bit)?, bit) })
    }

    #[inline(always)]
    unsafe fn chunk<'a, 'w: 'a>(at: At<'w, Self>, bit: usize, len: usize) -> Self::Chunk<'a> {
        // SAFETY: as in `item`, and `run_len` ended the run where presence changes.
        Some(unsafe { D::chunk(at.having(bit)?, bit, len) })
    }

    #[inline(always)]
    unsafe fn gathered<'a, 'w: 'a>(at: At<'w, Self>, bit: usize, marks: &'a D::Marks) -> Self::Item<'a> {
        // SAFETY: the inner span has `bit`.
        Some(unsafe { D::gathered(at.having(bit)?, bit, marks) })
    }

    #[inline(always)]
    unsafe fn staged<'a, 'w: 'a>(
        at: At<'w, Self>,
        bit: usize,
        marks: &'a D::Marks,
        stage: &'a mut D::Stage,
    ) -> Self::Item<'a> {
        // SAFETY: the inner span has `bit`.
        Some(unsafe { D::staged(at.having(bit)?, bit, marks, stage) })
    }
}

// SAFETY: `D` does not write.
unsafe impl<D: ReadOnlyData> ReadOnlyData for Option<D> {}

/// Query data that yields whether the entity has a `T`. It does not read the value, so it conflicts with nothing.
/// Its chunk is one `bool` for all entities of the chunk.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); #[derive(Component)] struct Player;
/// # world! { struct Game { components: [Health, Player] } } let mut game = Game::default();
/// let hero = game.spawn((Health(10), Player));
/// let (health, is_player) = game.query::<(&Health, ecs::Present<Player>)>().into_iter().next().unwrap();
/// assert!(is_player && health.0 == 10);
/// ```
pub struct Present<T>(PhantomData<fn() -> T>);

// SAFETY: it yields copies of presence bits, which do not change while a query exists.
unsafe impl<T> QueryData for Present<T> {
    type Item<'a> = bool;
    type Chunk<'a> = bool;
    type ReadOnly = Self;
    type View<'w> = Optional<&'w Bits>;
    /// The word of the block. No group covers a query with this in it.
    type Cursor<'w> = u64;
    type Lane<'w> = ();
    type Marks = ();
    type Stage = ();

    #[inline(always)]
    fn run_len(at: At<'_, Self>, bit: usize, len: usize) -> usize {
        let having = at.cursor >> bit;
        len.min(having.trailing_ones().max(having.trailing_zeros()) as usize)
    }

    #[inline(always)]
    unsafe fn cursor<'w>(Optional(present): Self::View<'w>, span: Span<'w>) -> Self::Cursor<'w> {
        present.word(span.block)
    }

    #[inline(always)]
    unsafe fn item<'a, 'w: 'a>(at: At<'w, Self>, bit: usize) -> Self::Item<'a> {
        at.cursor & bit_of(bit) != 0
    }

    #[inline(always)]
    unsafe fn chunk<'a, 'w: 'a>(at: At<'w, Self>, bit: usize, _: usize) -> Self::Chunk<'a> {
        at.cursor & bit_of(bit) != 0
    }

    #[inline(always)]
    unsafe fn gathered<'a, 'w: 'a>(at: At<'w, Self>, bit: usize, (): &'a ()) -> Self::Item<'a> {
        at.cursor & bit_of(bit) != 0
    }
}

// SAFETY: it yields copies.
unsafe impl<T> ReadOnlyData for Present<T> {}
