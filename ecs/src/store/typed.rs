//! The state of a world whose type is known, and the unchecked way to its columns, resources and events.

#![allow(unsafe_code)]

use super::{Declared, Has, HasEvent, HasResource, ResMut, ResourceCell, WorldState};
use crate::base::cell::{BacklogCell, SystemCell, expect_type};
use crate::component::Component;
use crate::entity::Entities;
use crate::storage::{ColumnMut, ColumnRef, ColumnView, Storage};
use crate::stream::{ErasedStream, Stream};
use core::marker::PhantomData;

/// The only field of a world `W`.
///
/// Invariant: its storage, resources and events were made for a `W`. Every way to get a store establishes
/// that. Those three are filled and emptied in place, so only moving one, or a whole state, could break it.
#[repr(transparent)]
pub struct Store<W>(WorldState, PhantomData<fn(W) -> W>);

impl<W: Declared> Store<W> {
    /// A world that has yet to get the state of its systems. Without `initialize`, its resources are left for a copy.
    pub(crate) fn without_systems(initialize: bool) -> Self {
        Self(WorldState::new(core::any::TypeId::of::<W>(), W::CATALOG, initialize), PhantomData)
    }

    #[inline(always)]
    pub(crate) fn of(world: &W) -> &Self {
        W::__store(world)
    }

    #[inline(always)]
    pub(crate) fn of_mut(world: &mut W) -> &mut Self {
        W::__store_mut(world)
    }

    /// The column of a component, or of the marker of a relation.
    #[inline(always)]
    pub(crate) fn view<T>(&self) -> ColumnView<'_>
    where
        W: Has<T>,
    {
        // SAFETY: by the invariant, the storage has the layouts of this catalog.
        unsafe { self.0.storage.view_at(const { W::CATALOG.layouts().site(W::ID) }) }
    }

    /// The disabled entities.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn disabled(&self) -> &crate::base::bits::Bits {
        // SAFETY: by the invariant, the storage has the layouts of this catalog.
        unsafe { self.0.storage.view_at(const { W::CATALOG.layouts().site(W::CATALOG.disabled()) }) }.present()
    }

    #[inline(always)]
    pub(crate) fn column<T: Component>(&self) -> ColumnRef<'_, T>
    where
        W: Has<T>,
    {
        // SAFETY: `Has` gives a component the id of the column that holds it.
        unsafe { self.view::<T>().typed() }
    }

    #[inline(always)]
    pub(crate) fn column_mut<T: Component>(&mut self) -> ColumnMut<'_, T>
    where
        W: Has<T>,
    {
        // SAFETY: the storage has the layouts of this catalog, in which `Has` names the column of `T`.
        unsafe { self.0.storage.column_mut_at(const { W::CATALOG.layouts().site(W::ID) }) }
    }

    #[inline(always)]
    pub(crate) fn resource<R>(&self) -> &R
    where
        W: HasResource<R>,
    {
        resource::<W, R>(&self.0.resources)
    }

    /// The resources and events to change, beside the components and entities.
    #[inline(always)]
    pub(crate) fn split(&mut self) -> (Globals<'_, W>, &Storage, &Entities) {
        let WorldState { storage, entities, resources, events, .. } = &mut self.0;
        (Globals { resources, events, world: PhantomData }, storage, entities)
    }
}

/// The resources and events of a `W`. Their public methods do not ask for `'static`, so no `TypeId` can check them.
pub(crate) struct Globals<'a, W> {
    resources: &'a mut [SystemCell<ResourceCell>],
    events: &'a mut [BacklogCell<ErasedStream>],
    world: PhantomData<fn(W) -> W>,
}

#[inline(always)]
fn resource<W: HasResource<R>, R>(of_store: &[SystemCell<ResourceCell>]) -> &R {
    // SAFETY: both callers pass the cells of a store, in which by its invariant `HasResource` names that of `R`.
    unsafe { of_store[W::ID].value().get_unchecked() }
}

impl<'a, W> Globals<'a, W> {
    #[inline(always)]
    pub(crate) fn reborrow(&mut self) -> Globals<'_, W> {
        Globals { resources: self.resources, events: self.events, world: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn resource<R>(&self) -> &R
    where
        W: HasResource<R>,
    {
        resource::<W, R>(self.resources)
    }

    #[inline(always)]
    pub(crate) fn resource_mut<R>(self) -> ResMut<'a, R>
    where
        W: HasResource<R>,
    {
        // SAFETY: `HasResource` names the cell that holds an `R`.
        self.resources[W::ID].write_as(|value| unsafe { value.get_unchecked_mut() })
    }

    #[inline(always)]
    pub(crate) fn events<E>(self) -> &'a mut Stream<E>
    where
        W: HasEvent<E>,
    {
        // SAFETY: `HasEvent` names the stream of `E`.
        unsafe { self.events[W::ID].get_unchecked_mut() }
    }
}

impl WorldState {
    /// # Safety
    /// This is the state of a `W`.
    #[inline(always)]
    pub(crate) unsafe fn typed_unchecked<W>(&self) -> &Store<W> {
        // SAFETY: a store is a transparent wrapper, and the caller vouches for its invariant.
        unsafe { &*core::ptr::from_ref(self).cast() }
    }

    /// # Panics
    /// If this is the state of another world type.
    #[inline(always)]
    pub(crate) fn typed_mut<W: Declared>(&mut self) -> &mut Store<W> {
        expect_type::<W>(self.storage.world());
        // SAFETY: a store is a transparent wrapper, and its invariant was just checked.
        unsafe { &mut *core::ptr::from_mut(self).cast() }
    }
}

// `Deref` would let generated code, and so any user, swap the states of two world types.
impl<W> Store<W> {
    #[inline(always)]
    pub(crate) fn state(&self) -> &WorldState {
        &self.0
    }

    #[inline(always)]
    pub(crate) fn state_mut(&mut self) -> &mut WorldState {
        &mut self.0
    }
}

/// A panic leaves a world that is safe to use.
impl<W> core::panic::UnwindSafe for Store<W> {}
impl<W> core::panic::RefUnwindSafe for Store<W> {}
