//! What a component's hook may do to its world.

use super::{Core, Declared, Has, HasEvent, HasResource, World};
use crate::{Component, Entity, ResMut};
use core::marker::PhantomData;

/// The first parameter of an `on_add`, `on_replace` or `on_remove` hook.
///
/// A hook can read components, change resources and send events. It cannot change entities or
/// components, so it never triggers another hook.
#[repr(transparent)]
pub struct Hook<'a, W>(&'a mut W, PhantomData<*mut Core>);

impl<W: Declared> Hook<'_, W> {
    /// [`World::get`]
    #[must_use]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T>
    where
        W: Has<T>,
    {
        self.0.get(entity)
    }

    /// [`World::resource`]
    #[must_use]
    pub fn resource<R>(&self) -> &R
    where
        W: HasResource<R>,
    {
        self.0.resource()
    }

    /// [`World::resource_mut`]
    #[must_use]
    pub fn resource_mut<R>(&mut self) -> ResMut<'_, R>
    where
        W: HasResource<R>,
    {
        self.0.resource_mut()
    }

    /// [`World::send`]
    pub fn send<E>(&mut self, event: E)
    where
        W: HasEvent<E>,
    {
        self.0.send(event);
    }
}
