//! What follows the addition of a component: the components that it requires, and its hook.

#![forbid(unsafe_code)]

use super::{Bundle, Has, WorldState};
use crate::base::bits::ones;
use crate::component::Component;
use crate::entity::Entity;
use alloc::vec::Vec;
use core::marker::PhantomData;

/// A required component.
pub struct Requirement {
    id: usize,
    value: Value,
}

enum Value {
    /// The function inserts the default, with all that follows it.
    Default(fn(&mut WorldState, Entity)),
    Given(&'static dyn AnyGiven),
}

/// The expression in `requires(T = expression)`.
pub struct Given<W, T>(fn() -> T, PhantomData<fn(W) -> W>);

impl<W, T> Given<W, T> {
    /// Wraps the function that evaluates it.
    pub const fn new(make: fn() -> T) -> Self {
        Self(make, PhantomData)
    }
}

trait AnyGiven: Sync {
    /// Stores the value, and nothing follows.
    fn store(&self, state: &mut WorldState, entity: Entity);
}

impl<W: Has<T>, T: Component> AnyGiven for Given<W, T> {
    fn store(&self, state: &mut WorldState, entity: Entity) {
        state.typed_mut::<W>().column_mut().insert(entity, self.0());
    }
}

impl Requirement {
    /// Requires `T` in a `W`.
    #[must_use]
    pub const fn of<W: Has<T>, T: Component + Default + Bundle<W>>() -> Self {
        let insert = |state: &mut WorldState, entity| state.typed_mut::<W>().put::<T, true>(entity, T::default());
        Self { id: W::ID, value: Value::Default(insert) }
    }

    /// The same with a value of its own.
    #[must_use]
    pub const fn given<W: Has<T>, T: Component>(value: &'static Given<W, T>) -> Self {
        Self { id: W::ID, value: Value::Given(value) }
    }
}

impl WorldState {
    /// [`WorldState::follow_additions`] for any number of components, all of which were added.
    #[inline]
    pub(crate) fn follow_all(&mut self, entity: Entity, ids: &[usize], is_observed: bool) {
        for ids in ids.chunks(64) {
            self.follow_additions(entity, ids, u64::MAX >> (64 - ids.len()), is_observed);
        }
    }

    /// Inserts what the added components require, and then runs their hooks. `added` has a bit for each position in
    /// `ids`. If the world `is_observed`, it notes them for its observers.
    pub(super) fn follow_additions(&mut self, entity: Entity, ids: &[usize], added: u64, is_observed: bool) {
        let behaviours = self.catalog.behaviours;
        let added = ones(added).map(|position| ids[position]);
        let required = added.clone().flat_map(|id| behaviours[id].required);
        let lacks = |state: &Self, id| !state.storage.view(id).present().has(entity.slot());
        // Given values go in first, so that they win over what the other requirements require in turn.
        let mut given = Vec::new();
        for Requirement { id, value } in required.clone() {
            if let Value::Given(value) = value
                && lacks(self, *id)
            {
                value.store(self, entity);
                if behaviours[*id].has_followers() {
                    given.push(*id);
                } else if is_observed {
                    self.reactions.added.push(*id);
                }
            }
        }
        self.follow_all(entity, &given, is_observed);
        for Requirement { id, value } in required {
            if let Value::Default(insert) = value
                && lacks(self, *id)
            {
                insert(self, entity);
            }
        }
        for id in added {
            behaviours[id].hooks.inspect(|hooks| hooks.added(self, id, entity));
            if is_observed {
                self.reactions.added.push(id);
            }
        }
    }
}

impl super::catalog::Behaviour {
    /// Whether an addition has required components or a hook to follow it.
    pub(super) const fn has_followers(&self) -> bool {
        !self.required.is_empty() || self.has_add_hook
    }
}
