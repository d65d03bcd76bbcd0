//! Reading a record whose values the code does not know the type of.

use super::source::{Error, Source};
use super::value::Hole;
use crate::base::cell::Erased;
use crate::component::{Component, Storable};
use crate::entity::Entity;
use crate::store::WorldState;
use alloc::vec::Vec;
use core::cell::RefCell;
use serde::de::DeserializeOwned;

/// The values that were read for the holes of one record. Its methods panic unless they are given one type.
pub(super) struct Pool(Option<Erased>);

/// [`Pool::read`] for one type.
pub(super) type ReadValue = fn(&mut Pool, Source<'_, '_>) -> Result<usize, Error>;

impl Pool {
    /// Reads a record, and with `read` the values of its holes.
    pub(super) fn record<R: DeserializeOwned>(mut source: Source<'_, '_>, read: ReadValue) -> Result<(R, Self), Error> {
        let pool = RefCell::new(Self(None));
        let record = R::deserialize(source.filling(&|source| read(&mut pool.borrow_mut(), source)))?;
        Ok((record, pool.into_inner()))
    }

    fn values<T: Storable>(&mut self) -> &mut Vec<Option<T>> {
        match &mut self.0 {
            Some(values) => values.get_mut(),
            none => none.insert(Erased::new(Vec::<Option<T>>::new())).get_mut(),
        }
    }

    /// Adds a value, and returns its position.
    pub(super) fn read<T: DeserializeOwned + Storable>(&mut self, source: Source<'_, '_>) -> Result<usize, Error> {
        let values = self.values();
        values.push(Some(T::deserialize(source)?));
        Ok(values.len() - 1)
    }

    pub(super) fn get<T: Storable>(&self, hole: Hole) -> &T {
        let values = self.0.as_ref().expect("a hole has a value").get::<Vec<Option<T>>>();
        values[hole.position()].as_ref().expect("it was not taken")
    }

    pub(super) fn take<T: Storable>(&mut self, hole: Hole) -> T {
        self.values()[hole.position()].take().expect("a value is taken once")
    }
}

impl WorldState {
    /// Adds or overwrites a value, without hooks or required components. Loads and deltas share this copy of the code.
    pub(super) fn put<T: Component>(&mut self, id: usize, entity: Entity, value: T) {
        self.storage.column_mut(id).insert(entity, value);
    }
}
