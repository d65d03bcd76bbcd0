//! The ends of streams, and the edges of a relation, as parameters.

use super::param::read_only_param;
use super::{Access, Fetch, HasParam, Kind, Param, Repeatable, Shareable, Slot};
use crate::relation::Edges;
use crate::stream::{Reading, Stream};
use crate::world::{Has, HasEvent, HasRelation};
use crate::{AddedEdges, Component, Entity, EventReader, EventWriter, Incoming, Outgoing};
use crate::{Relation, Relations, Removed, RemovedEdges};
use alloc::vec::Vec;
use core::marker::PhantomData;

/// A reader during one run.
pub struct HeldReader<E: 'static>(Reading<'static, E>);

macro_rules! reader {
    ($name:ident<T: $bound:tt>($($rest:expr)?) of $item:ty, where W: $has:ident, $access:expr) => {
        // SAFETY: the item borrows from the held reading.
        unsafe impl<T: $bound> Param for $name<'_, T> {
            type Item<'a> = $name<'a, T>;
            type Held = HeldReader<$item>;
            type Needs = ();
            type Part = ();

            #[inline]
            unsafe fn item(held: &mut Self::Held) -> $name<'_, T> {
                $name(held.0.reborrow(), $($rest)?)
            }
        }

        // SAFETY: it takes its one slot, whose stream was made for this item type.
        unsafe impl<W: $has<T>, T: $bound> HasParam<$name<'_, T>> for W {
            const ACCESS: Access = $access;

            #[inline]
            unsafe fn hold(fetch: &mut Fetch) -> HeldReader<$item> {
                // SAFETY: same contract.
                unsafe {
                    let Slot::Reader { stream, position } = *fetch.slot() else { unreachable!() };
                    HeldReader(Reading::begin(fetch.core.stream(stream).typed(), position, fetch.shared))
                }
            }
        }
    };
}

reader!(EventReader<T: 'static>() of T, where W: HasEvent, Access::One(Kind::ReadEvents, <W as HasEvent<T>>::ID));
reader!(
    Removed<T: Component>() of (Entity, Option<T>), where W: Has,
    Access::One(Kind::ReadLog(Stream::<(Entity, Option<T>)>::boxed), <W as Has<T>>::ID)
);
reader!(
    AddedEdges<T: Relation>(PhantomData) of (Entity, Entity), where W: HasRelation,
    Access::One(Kind::ReadLog(Stream::<(Entity, Entity)>::boxed), <W as Has<Outgoing<T>>>::ID)
);
reader!(
    RemovedEdges<T: Relation>() of (Entity, Entity, T), where W: HasRelation,
    Access::One(Kind::ReadLog(Stream::<(Entity, Entity, T)>::boxed), <W as Has<Incoming<T>>>::ID)
);

/// A writer during one run.
pub struct HeldWriter<E: 'static> {
    outbox: *mut Vec<E>,
    /// `None` while other systems run: the next reader, or the executor, merges in plan order then.
    merge_into: Option<&'static Stream<E>>,
}

// SAFETY: it yields the system's own outbox for the item's lifetime.
unsafe impl<E: Send + 'static> Param for EventWriter<'_, E> {
    type Item<'a> = EventWriter<'a, E>;
    type Held = HeldWriter<E>;
    type Needs = ();
    type Part = Vec<E>;

    #[inline(always)]
    unsafe fn item(held: &mut Self::Held) -> EventWriter<'_, E> {
        // SAFETY: the plan keeps readers, which merge outboxes, away.
        EventWriter::new(unsafe { &mut *held.outbox })
    }

    #[inline]
    unsafe fn finish(held: Self::Held) {
        if let Some(stream) = held.merge_into {
            // SAFETY: no other system is running, and this one has no reader of the stream.
            unsafe { stream.merge_one(held.outbox) }
        }
    }

    #[inline(always)]
    unsafe fn fork(held: &Self::Held, part: Option<&mut Vec<E>>) -> Self::Held {
        HeldWriter { outbox: part.map_or(held.outbox, core::ptr::from_mut), merge_into: None }
    }

    unsafe fn merge(held: &Self::Held, mut part: Vec<E>) {
        // SAFETY: no fork is alive.
        unsafe { (*held.outbox).append(&mut part) }
    }
}

impl<E> Repeatable for EventWriter<'_, E> {}

// SAFETY: each fork has its own outbox.
unsafe impl<E> Shareable for EventWriter<'_, E> {}

// SAFETY: it takes its one slot, whose stream holds `E`.
unsafe impl<W: HasEvent<E>, E: Send + 'static> HasParam<EventWriter<'_, E>> for W {
    const ACCESS: Access = Access::One(Kind::SendEvents, <W as HasEvent<E>>::ID);

    #[inline]
    unsafe fn hold(fetch: &mut Fetch) -> HeldWriter<E> {
        // SAFETY: same contract.
        unsafe {
            let Slot::Writer { event, position } = *fetch.slot() else { unreachable!() };
            let stream = fetch.core.events[event].typed::<E>();
            HeldWriter { outbox: stream.outbox(position), merge_into: (!fetch.shared).then_some(stream) }
        }
    }
}

// SAFETY: it yields a shared reference for the item's lifetime.
unsafe impl<R: Relation> Param for Relations<'_, R> {
    type Item<'a> = Relations<'a, R>;
    type Held = Relations<'static, R>;
    read_only_param!();

    #[inline(always)]
    unsafe fn item(held: &mut Self::Held) -> Relations<'_, R> {
        *held
    }
}

impl<R> Repeatable for Relations<'_, R> {}

// SAFETY: relations are `Sync`.
unsafe impl<R> Shareable for Relations<'_, R> {}

// SAFETY: it reads the relation's edges.
unsafe impl<W: HasRelation<R>, R: Relation> HasParam<Relations<'_, R>> for W {
    const ACCESS: Access = Access::One(Kind::ReadEdges, <W as HasRelation<R>>::ID);

    #[inline(always)]
    unsafe fn hold(fetch: &mut Fetch) -> Relations<'static, R> {
        // SAFETY: the cell holds the edges of `R`, and the plan keeps writers away.
        Relations(unsafe { fetch.core.relations[<W as HasRelation<R>>::ID].cell::<Edges<R>>().read() })
    }
}
