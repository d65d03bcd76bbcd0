//! A component's hooks, and what they may do to their world.

#![forbid(unsafe_code)]

use super::typed::Globals;
use super::{Declared, Has, HasEvent, HasResource, ResMut, WorldState};
use crate::component::{Component, refuse_split, split_name};
use crate::entity::{Entities, Entity};
use crate::storage::Storage;
use core::any::Any;
use core::marker::PhantomData;

/// The first parameter of an `on_add`, `on_replace` or `on_remove` hook.
///
/// A hook can read components, change resources and send events. It cannot change entities or
/// components, so it never triggers another hook.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Component)] struct Mass(u32);
/// fn load(mut hook: Hook<Ship>, _entity: Entity, mass: &Mass) { *hook.resource_mut::<u32>() += mass.0; }
/// world! { struct Ship { components: [#[on_add(load)] Mass], resources: [u32] } }
/// let mut ship = Ship::default();
/// ship.spawn_batch([Mass(3), Mass(4)]);
/// assert_eq!(*ship.resource::<u32>(), 7);
/// ```
pub struct Hook<'a, W> {
    storage: &'a Storage,
    entities: &'a Entities,
    globals: Globals<'a, W>,
    world: PhantomData<(&'a mut W, *mut ())>,
}

impl<W: Declared> Hook<'_, W> {
    /// [`World::get`](crate::World::get)
    #[must_use]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T>
    where
        W: Has<T>,
    {
        const { refuse_split(split_name::<T>(), "read it with `hook.copied(entity)`") };
        self.storage.column(W::ID).get(entity.slot()).filter(|_| self.entities.is_current(entity))
    }

    /// [`World::copied`](crate::World::copied)
    #[must_use]
    pub fn copied<T: Component + Copy>(&self, entity: Entity) -> Option<T>
    where
        W: Has<T>,
    {
        self.storage.column(W::ID).lend(entity.slot(), |&value| value).filter(|_| self.entities.is_current(entity))
    }

    /// [`World::resource`](crate::World::resource)
    #[must_use]
    pub fn resource<R>(&self) -> &R
    where
        W: HasResource<R>,
    {
        self.globals.resource()
    }

    /// [`World::resource_mut`](crate::World::resource_mut)
    #[must_use]
    pub fn resource_mut<R>(&mut self) -> ResMut<'_, R>
    where
        W: HasResource<R>,
    {
        const { W::CATALOG.resources[<W as HasResource<R>>::ID].refuse_state() };
        self.globals.reborrow().resource_mut()
    }

    /// [`World::send`](crate::World::send)
    pub fn send<E>(&mut self, event: E)
    where
        W: HasEvent<E>,
    {
        self.globals.reborrow().events().push(event);
    }
}

/// The hooks that world `W` lists for component `T`.
pub struct Hooks<W, T> {
    /// `#[on_add(..)]`
    pub on_add: Option<fn(Hook<'_, W>, Entity, &T)>,
    /// `#[on_replace(..)]`
    #[allow(clippy::type_complexity)]
    pub on_replace: Option<fn(Hook<'_, W>, Entity, &T, &T)>,
    /// `#[on_remove(..)]`
    pub on_remove: Option<fn(Hook<'_, W>, Entity, &T)>,
}

/// [`Hooks`] of any type. Each method runs its hook, if there is one and the entity has a value in column `id`.
pub(crate) trait AnyHooks: Sync {
    fn added(&self, state: &mut WorldState, id: usize, entity: Entity);
    fn replaced(&self, state: &mut WorldState, id: usize, entity: Entity, old: &dyn Any);
    fn removing(&self, state: &mut WorldState, id: usize, entity: Entity);
}

/// Lends `run` an entity's value, if it has one, and what a hook may change beside it.
fn lend<W: Declared, T: Component>(
    state: &mut WorldState,
    id: usize,
    entity: Entity,
    run: impl FnOnce(Hook<'_, W>, &T),
) {
    let (globals, storage, entities) = state.typed_mut().split();
    storage.column(id).lend(entity.slot(), |value| run(Hook { storage, entities, globals, world: PhantomData }, value));
}

impl<W: Declared, T: Component> AnyHooks for Hooks<W, T> {
    fn added(&self, state: &mut WorldState, id: usize, entity: Entity) {
        if let Some(run) = self.on_add {
            lend(state, id, entity, |hook, value| run(hook, entity, value));
        }
    }

    fn replaced(&self, state: &mut WorldState, id: usize, entity: Entity, old: &dyn Any) {
        if let Some(run) = self.on_replace {
            let old = old.downcast_ref().expect("the old value is of the column's type");
            lend(state, id, entity, |hook, new| run(hook, entity, old, new));
        }
    }

    fn removing(&self, state: &mut WorldState, id: usize, entity: Entity) {
        if let Some(run) = self.on_remove {
            lend(state, id, entity, |hook, value| run(hook, entity, value));
        }
    }
}
