//! What follows the addition of a component: the components that it requires, and its hook.

#![forbid(unsafe_code)]

use super::{Bundle, Declared, Has, Store, WorldState};
use crate::base::bits::ones;
use crate::base::message::repeat;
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

/// Which of the rarer things can follow an addition in a world.
#[derive(Clone, Copy)]
pub(crate) struct Sequels {
    given_values: bool,
    observers: bool,
}

impl<W: Declared> Store<W> {
    pub(crate) const SEQUELS: Sequels = {
        let (behaviours, mut given_values) = (W::CATALOG.behaviours, false);
        repeat!(id in 0, behaviours.len() => {
            repeat!(at in 0, behaviours[id].required.len() => {
                given_values |= matches!(behaviours[id].required[at].value, Value::Given(_));
            });
        });
        Sequels { given_values, observers: !W::__OBSERVERS.additions.is_empty() }
    };
}

impl WorldState {
    /// [`WorldState::follow_additions`] for any number of components, all of which were added.
    pub(crate) fn follow_all(&mut self, entity: Entity, ids: &[usize], sequels: Sequels) {
        for ids in ids.chunks(64) {
            self.follow_additions(entity, ids, u64::MAX >> (64 - ids.len()), sequels);
        }
    }

    /// Inserts what the added components require, runs their hooks, and notes them for the observers. `added` has a bit
    /// for each position in `ids`.
    pub(super) fn follow_additions(&mut self, entity: Entity, ids: &[usize], added: u64, sequels: Sequels) {
        if sequels.given_values {
            self.give_values(entity, ids, added, sequels);
        }
        let behaviours = self.catalog.behaviours;
        let added = ones(added).map(|position| ids[position]);
        for Requirement { id, value } in added.clone().flat_map(|id| behaviours[id].required) {
            if let Value::Default(insert) = value
                && !self.storage.view(*id).present().has(entity.slot())
            {
                insert(self, entity);
            }
        }
        for id in added {
            behaviours[id].hooks.inspect(|hooks| hooks.added(self, id, entity));
            if sequels.observers {
                self.reactions.added.push(id);
            }
        }
    }

    /// Given values go in first, so that they win over what the other requirements require in turn.
    #[inline(never)]
    fn give_values(&mut self, entity: Entity, ids: &[usize], added: u64, sequels: Sequels) {
        let (behaviours, mut given) = (self.catalog.behaviours, Vec::new());
        for &Requirement { id, ref value } in ones(added).flat_map(|position| behaviours[ids[position]].required) {
            if let Value::Given(value) = value
                && !self.storage.view(id).present().has(entity.slot())
            {
                value.store(self, entity);
                if behaviours[id].has_followers() {
                    given.push(id);
                } else if sequels.observers {
                    self.reactions.added.push(id);
                }
            }
        }
        self.follow_all(entity, &given, sequels);
    }
}

impl super::catalog::Behaviour {
    /// Whether an addition has required components or a hook to follow it.
    pub(super) const fn has_followers(&self) -> bool {
        !self.required.is_empty() || self.has_add_hook
    }
}
