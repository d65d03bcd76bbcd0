//! Pairs each parameter with what it touches in a world, and borrows that from a world which systems share.

#![allow(unsafe_code)]

use super::in_turn::Lendable;
use super::index::Index;
use super::values::{HeldRes, HeldResMut};
use super::{Commands, Ctx, Failures, History, If, InTurn, Local, Param, RelationsMut, Single, Spawner};
use crate::base::cell::{Erased, Unshared};
use crate::base::tuples::for_tuples;
use crate::component::{Component, Indexable, Tracked};
use crate::entity::{Entities, Entity};
use crate::query::{Fetch, HasData, HasFilter, Query, QueryData, QueryFilter, wrong_slot};
use crate::relation::{AddedEdges, Incoming, Outgoing, Relation, Relations, RemovedEdges};
use crate::store::HasIndex;
use crate::store::{
    Access, BundleInfo, Declared, Has, HasEvent, HasRelation, HasResource, Kind, Res, ResMut, Slot, StreamId,
};
use crate::stream::{EventReader, EventWriter, Reading, Removed, Stream};
use alloc::vec::Vec;
use core::marker::PhantomData;

/// A world that lists all that `P` names.
///
/// # Safety
/// `hold` reaches only what `ACCESS` declares, and the context only as the type that [`Param::Needs`] asks to be lent.
pub unsafe trait HasParam<P: Param>: Sized {
    /// What the parameter touches.
    const ACCESS: Access;

    /// Takes the slots that `ACCESS` implies.
    ///
    /// # Safety
    /// `fetch` is at this parameter's slots, in a system whose accesses went into the plan. `context` is what the run
    /// was lent.
    unsafe fn hold<'w>(fetch: &mut Fetch<'w, Self>, context: *mut ()) -> P::Held<'w>;

    /// Whether nothing is missing that would skip the system. It consumes no event or change.
    ///
    /// # Safety
    /// As for `hold`, and nothing is held yet.
    unsafe fn is_ready(fetch: &mut Fetch<'_, Self>) -> bool;
}

/// [`HasParam`] with the parameter first, which is the form that a derive in another crate may implement.
///
/// # Safety
/// As for [`HasParam`], and so for each method.
#[diagnostic::on_unimplemented(
    message = "the world `{W}` cannot provide `{Self}`",
    note = "`Commands<W>` and `Spawner<W>` must name the world that runs the system; in a library, add a type parameter `W`"
)]
#[allow(missing_docs, clippy::missing_safety_doc, reason = "the items are those of `HasParam`")]
pub unsafe trait ParamIn<W>: Param {
    const ACCESS: Access;

    unsafe fn hold<'w>(fetch: &mut Fetch<'w, W>, context: *mut ()) -> Self::Held<'w>;

    #[inline(always)]
    unsafe fn is_ready(_fetch: &mut Fetch<'_, W>) -> bool {
        true
    }
}

// SAFETY: the two traits have one contract.
unsafe impl<W, P: ParamIn<W>> HasParam<P> for W {
    const ACCESS: Access = P::ACCESS;

    #[inline(always)]
    unsafe fn hold<'w>(fetch: &mut Fetch<'w, W>, context: *mut ()) -> P::Held<'w> {
        // SAFETY: `fetch` is at the slots of `P`.
        unsafe { P::hold(fetch, context) }
    }

    #[inline(always)]
    unsafe fn is_ready(fetch: &mut Fetch<'_, W>) -> bool {
        // SAFETY: it gets the slots of `P`, which `fetch` passes over whether they are used or not.
        unsafe { P::is_ready(&mut fetch.split_off(const { P::ACCESS.slots().0 })) }
    }
}

macro_rules! has_param {
    ($([$($generics:tt)*] $param:ty: $access:expr, |$fetch:ident, $context:tt| $held:expr $(, ready if |$asked:ident| $ready:expr)?;)*) => {$(
        // SAFETY: each row below has its access beside what it borrows.
        #[allow(clippy::extra_unused_lifetimes)]
        unsafe impl<'p, $($generics)*> ParamIn<W> for $param {
            const ACCESS: Access = $access;

            #[inline(always)]
            unsafe fn hold<'w>($fetch: &mut Fetch<'w, W>, $context: *mut ()) -> <$param as Param>::Held<'w> {
                $held
            }

            $(#[inline(always)]
            unsafe fn is_ready($asked: &mut Fetch<'_, W>) -> bool {
                $ready
            })?
        }
    )*};
}

has_param! {
    [W: Declared + HasData<D> + HasFilter<F>, D: QueryData, F: QueryFilter] Query<'p, D, F>:
        Access::Query(&[<W as HasData<D>>::ACCESS, <W as HasFilter<F>>::ACCESS]),
        // SAFETY: the plan gives the access, and lets no other writer of its columns overlap.
        |fetch, _| unsafe { Query::fetch(fetch) };

    [W: Has<T::Component>, T: Tracked] History<'p, T>: Access::One(Kind::History, <W as Has<T::Component>>::ID), |fetch, _| {
        // SAFETY: the plan keeps writers away, so after this there are no marks to hand out.
        unsafe { fetch.store.view::<T::Component>().hand_out(fetch.shared) };
        History::new(fetch.store)
    };

    [W: HasIndex<T>, T: Indexable] Index<'p, T>:
        Access::One(Kind::History, <W as Has<T::Component>>::ID), |fetch, _| Index::new(fetch.store);

    [W: HasResource<R>, R: 'static] Res<'p, R>: Access::One(Kind::ReadResource, <W as HasResource<R>>::ID), |fetch, _| {
        HeldRes::new(fetch.store.resource(), fetch.store.state().resources[W::ID].version(), seen(fetch))
    };

    [W: HasResource<R>, R: 'static] ResMut<'p, R>: Access::One(Kind::WriteResource, <W as HasResource<R>>::ID), |fetch, _| {
        // SAFETY: the plan keeps all others from the cell, which `HasResource` says holds an `R`.
        unsafe {
            let cell = fetch.store.state().resources[W::ID].write();
            HeldResMut::new(cell.version(), cell.write_as(|value| value.get_unchecked_mut()), seen(fetch))
        }
    };

    [W, T: Default + Send + 'static] Local<'p, T>:
        Access::One(Kind::Local(|| Erased::new(Unshared::new(T::default()))), 0),
        |fetch, _| match fetch.next_slot() {
            Slot::Local(Some(value)) => value.get_mut::<Unshared<T>>().get_mut(),
            _ => wrong_slot(),
        };

    [W, T: 'static] Ctx<'p, T>: Access::One(Kind::Context, 0),
        // SAFETY: `Runs<S, C>` holds only if each `Ctx` of the schedule is of `C`, and its system runs alone.
        |_fetch, context| unsafe { &mut *context.cast() };

    [W: Declared] Commands<'p, W>: Access::One(Kind::Commands, 0), |fetch, _| match fetch.next_slot() {
        Slot::Commands(buffer) => (buffer, 0),
        _ => wrong_slot(),
    };

    [W: Declared] Spawner<'p, W>: Access::One(Kind::Spawner, 0), |fetch, _| match fetch.next_slot() {
        Slot::Spawner(buffer) => (buffer, IdSource(&fetch.store.state().entities, PhantomData)),
        _ => wrong_slot(),
    };

    [W: HasRelation<R>, R: Relation] Relations<'p, R>: Access::One(Kind::ReadEdges, <W as HasRelation<R>>::ID),
        |fetch, _| Relations(fetch.store.state().edges(<W as HasRelation<R>>::ID));

    [W: HasEvent<E>, E: Send + 'static] EventWriter<'p, E>: Access::One(Kind::SendEvents, <W as HasEvent<E>>::ID),
        |fetch, _| outbox(fetch);

    [W: HasEvent<E>, E: 'static] EventReader<'p, E>: Access::One(Kind::ReadEvents, <W as HasEvent<E>>::ID),
        |fetch, _| EventReader(reading(fetch));

    [W: Has<T>, T: Component] Removed<'p, T>:
        Access::One(Kind::ReadLog(Stream::<(Entity, Option<T>)>::of_removals), <W as Has<T>>::ID),
        |fetch, _| Removed(reading(fetch));

    [W: HasRelation<R>, R: Relation] AddedEdges<'p, R>:
        Access::One(Kind::ReadLog(Stream::<(Entity, Entity)>::erased), <W as Has<Outgoing<R>>>::ID),
        |fetch, _| AddedEdges(reading(fetch), PhantomData);

    [W: HasRelation<R>, R: Relation] RemovedEdges<'p, R>:
        Access::One(Kind::ReadLog(Stream::<(Entity, Entity, R)>::erased), <W as Has<Incoming<R>>>::ID),
        |fetch, _| RemovedEdges(reading(fetch));
}

has_param! {
    [W: Declared + HasData<D> + HasFilter<F>, D: QueryData, F: QueryFilter] Option<Single<'p, D, F>>:
        <Query<'p, D, F> as ParamIn<W>>::ACCESS, |fetch, _| {
            // SAFETY: it has the access of that query.
            let query = unsafe { Query::fetch(fetch) };
            let index = query.only_index();
            (query, index)
        };

    [W: Declared + HasData<D> + HasFilter<F>, D: QueryData, F: QueryFilter] Single<'p, D, F>:
        <Query<'p, D, F> as ParamIn<W>>::ACCESS,
        // SAFETY: it has the same access.
        |fetch, context| unsafe { <Option<Self> as ParamIn<W>>::hold(fetch, context) },
        // SAFETY: it has the access of that query. A look at changes may begin again before it ends.
        ready if |fetch| unsafe { Query::<D, F>::fetch(fetch) }.only_index().is_some();

    [W: HasParam<A> + HasParam<B>, A: Lendable, B: Lendable] InTurn<A, B>:
        Access::All(&[Access::One(Kind::InTurn, 0), <W as HasParam<(A, B)>>::ACCESS]),
        // SAFETY: a query refers to no value until it is used, and an `InTurn` lends one at a time.
        |fetch, context| unsafe { <W as HasParam<(A, B)>>::hold(fetch, context) };

    [W: HasRelation<R>, R: Relation] RelationsMut<'p, R>: Access::One(Kind::WriteEdges, <W as HasRelation<R>>::ID),
        // SAFETY: the plan keeps all others from the relation.
        |fetch, _| RelationsMut(unsafe { fetch.store.state().relations[<W as HasRelation<R>>::ID].write() }.get_mut());

    [W: Declared] Failures<'p, W>: Access::One(Kind::Errors, 0), |fetch, _| match fetch.next_slot() {
        Slot::Commands(buffer) => buffer,
        _ => wrong_slot(),
    };
}

macro_rules! has_optional {
    ($($name:ident)*) => {$(
        has_param! {
            [W: HasResource<Option<R>>, R: 'static] Option<$name<'p, R>>: <$name<'p, Option<R>> as ParamIn<W>>::ACCESS,
                // SAFETY: it has the access of the whole resource.
                |fetch, context| unsafe { <$name<'p, Option<R>> as ParamIn<W>>::hold(fetch, context) };

            [W: HasResource<Option<R>>, R: 'static] If<$name<'p, R>>: <$name<'p, Option<R>> as ParamIn<W>>::ACCESS,
                // SAFETY: it has the access of the whole resource.
                |fetch, context| unsafe { <$name<'p, Option<R>> as ParamIn<W>>::hold(fetch, context) },
                ready if |fetch| fetch.store.resource::<Option<R>>().is_some();
        }
    )*};
}
has_optional!(Res ResMut);

macro_rules! has_tuple {
    ($($T:ident $n:tt)*) => {
        has_param! {
            [W: $(HasParam<$T> +)* Sized, $($T: Param),*] ($($T,)*): Access::All(&[$(<W as HasParam<$T>>::ACCESS),*]),
                // SAFETY: the members take their slots in the order of their accesses.
                |_fetch, _context| ($(unsafe { <W as HasParam<$T>>::hold(_fetch, _context) },)*),
                // SAFETY: each member passes over its own slots.
                ready if |_fetch| true $(&& unsafe { <W as HasParam<$T>>::is_ready(_fetch) })*;
        }
    };
}
has_tuple!();
for_tuples!(has_tuple);

#[inline(always)]
fn seen<'w, W>(fetch: &mut Fetch<'w, W>) -> &'w mut u64 {
    let Slot::Seen { version, .. } = fetch.next_slot() else { wrong_slot() };
    version
}

#[inline]
fn outbox<'w, W, E: 'static>(fetch: &mut Fetch<'w, W>) -> &'w mut Vec<E> {
    let Slot::Writer { event, position } = *fetch.next_slot() else { wrong_slot() };
    // SAFETY: the slot makes the outbox this system's, and the plan keeps readers, which merge outboxes, away.
    unsafe { fetch.store.state().events[event].get::<Stream<E>>().outboxes[position].write() }
}

#[inline]
fn reading<'w, W, E: 'static>(fetch: &mut Fetch<'w, W>) -> Reading<'w, E> {
    let (state, Slot::Reader { stream, position }) = (fetch.store.state(), &*fetch.next_slot()) else { wrong_slot() };
    // SAFETY: the slot makes the cursor this system's. The plan keeps writers away, so if they have left mail, every
    // other user of the stream is a reader that is starting too.
    unsafe {
        if let (true, StreamId::Event(id)) = (fetch.shared, *stream) {
            state.events[id].catch_up(true, |stream| stream.has_mail(), |stream| stream.merge(None));
        }
        let stream = state.stream(*stream).expect("its reader made the log").get::<Stream<E>>();
        Reading::begin(stream, stream.cursors[*position].write())
    }
}

/// The right of a system with a [`Spawner`] to the allocator. It is not `Send`, as two of one system share that.
#[derive(Clone, Copy)]
pub struct IdSource<'w>(&'w Entities, PhantomData<*mut ()>);

impl IdSource<'_> {
    /// The id of the next entity with this bundle, which is not alive yet.
    #[inline(always)]
    pub(super) fn allocate(self, bundle: &BundleInfo) -> Entity {
        // SAFETY: the plan runs one system with a spawner at a time, and nothing else uses the allocator meanwhile.
        let allocator = unsafe { self.0.allocator.write() };
        let kind = bundle.kind(allocator);
        let (block, slot) = allocator.allocate(kind);
        self.0.unborn(block * 64 + slot.position())
    }
}
