//! Reading a record whose values the code does not know the type of.

use super::source::{Error, Source};
use super::value::Hole;
use crate::component::{Component, Storable, ValueList, ValueType};
use crate::entity::Entity;
use crate::storage::Storage;
use crate::store::WorldState;
use core::cell::RefCell;
use serde::de::DeserializeOwned;

/// The values that were read for the holes of one record. Its methods panic unless they are given one type.
pub(super) struct Pool(Option<ValueList>);

/// [`Pool::read`] for one type.
pub(super) type ReadValue = fn(&mut Pool, Source<'_, '_>) -> Result<usize, Error>;

impl Pool {
    /// Reads a record, and with `read` the values of its holes.
    pub(super) fn record<R: DeserializeOwned>(mut source: Source<'_, '_>, read: ReadValue) -> Result<(R, Self), Error> {
        let pool = RefCell::new(Self(None));
        let record = R::deserialize(source.filling(&|source| read(&mut pool.borrow_mut(), source)))?;
        Ok((record, pool.into_inner()))
    }

    /// Adds a value, and returns its position.
    pub(super) fn read<T: DeserializeOwned + Storable>(&mut self, source: Source<'_, '_>) -> Result<usize, Error> {
        match T::deserialize(source) {
            Ok(value) => Ok(self.open(const { &ValueType::uncompared::<T>() }).push(value)),
            Err(error) => Err(error),
        }
    }

    #[inline]
    fn open(&mut self, of: &'static ValueType) -> &mut ValueList {
        self.0.get_or_insert_with(|| ValueList::new(of))
    }

    /// The values, by the positions of their holes. There must be some.
    #[inline]
    pub(super) fn values(&mut self) -> &mut ValueList {
        self.0.as_mut().expect("a hole has a value")
    }

    pub(super) fn take<T: Storable>(&mut self, hole: Hole) -> T {
        self.values().take(hole.position())
    }
}

impl WorldState {
    /// Adds or overwrites a value, without hooks or required components.
    pub(super) fn put<T: Component>(&mut self, id: usize, entity: Entity, value: T) {
        let insert: fn(&mut Storage, usize, Entity, T) =
            const { if T::__SPLIT.is_some() { insert_split } else { Storage::insert_value } };
        insert(&mut self.storage, id, entity, value);
    }
}

fn insert_split<T: Component>(storage: &mut Storage, id: usize, entity: Entity, value: T) {
    storage.column_mut(id).insert(entity, value);
}
