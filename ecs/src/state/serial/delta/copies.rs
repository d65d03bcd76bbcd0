//! The section of a component in a delta, and the little that is compiled for each component to make and apply one.

use super::Changes;
use super::chain::Chain;
use crate::change::Values;
use crate::component::{Component, ValueList, ValueRef, ValueType};
use crate::entity::Entity;
use crate::state::serial::digest::Stop;
use crate::state::serial::document::{Codec, Owned, Section};
use crate::state::serial::pool::{Pool, ReadValue};
use crate::state::serial::source::{Error, Source};
use crate::state::serial::table::Of;
use crate::state::serial::value::{Hole, Out, Value};
use crate::store::WorldState;
use alloc::boxed::Box;
use core::marker::PhantomData;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The changes to a component, with copies of its values.
pub(super) struct Copies {
    /// Its holes count through the added values, and then the changed ones.
    pub(super) changes: Changes<Entity, Hole>,
    /// Of `(Entity, T)`.
    values: ValueList,
    of: &'static dyn CopyComponent,
}

type Entries<'a, T> = &'a [(Entity, T)];

impl Copies {
    /// Clones the added and changed values from column `id`. The holes of `changes` may have any numbers.
    pub(super) fn of_column(
        world: &WorldState,
        id: usize,
        of: &'static dyn CopyComponent,
        changes: Changes<Entity, Hole>,
    ) -> Self {
        if const { cfg!(debug_assertions) } {
            let column = world.storage.view(id).values();
            return Self::new(changes, of, |values, entity, _| {
                of.add(values, entity, Origin::Column(column.get(entity.slot()).expect("the value is present")));
            });
        }
        let mut copies = Self::new(changes, of, |_, _, _| {});
        for entries in [&copies.changes.added, &copies.changes.changed] {
            of.add_all(&mut copies.values, entries, world, id);
        }
        copies
    }

    /// `add` adds the value that a hole of `changes` stands for.
    fn new(
        mut changes: Changes<Entity, Hole>,
        of: &'static dyn CopyComponent,
        mut add: impl FnMut(&mut ValueList, Entity, Hole),
    ) -> Self {
        let mut values = ValueList::new(of.entry());
        values.reserve(changes.added.len() + changes.changed.len());
        for ((entity, hole), at) in changes.added.iter_mut().chain(&mut changes.changed).zip(0..) {
            add(&mut values, *entity, core::mem::replace(hole, Hole::at(at)));
        }
        Self { changes, values, of }
    }

    fn read(source: Source<'_, '_>, read: ReadValue, of: &'static dyn CopyComponent) -> Result<Box<dyn Owned>, Error> {
        let (changes, mut pool) = Pool::record(source, read)?;
        Ok(Box::new(Self::new(changes, of, |values, entity, hole| {
            of.add(values, entity, Origin::Pool(&mut pool, hole))
        })))
    }

    /// The added values, and the changed ones.
    pub(super) fn typed<T: Component>(&self) -> (Entries<'_, T>, Entries<'_, T>) {
        self.values.as_slice().split_at(self.changes.added.len())
    }

    /// Continues a chain with the section.
    pub(super) fn add_to(&self, chain: &mut Chain) {
        if const { cfg!(debug_assertions) } {
            return chain.changes(&self.changes, self);
        }
        self.of.chain_values(self, chain);
        chain.list(&self.changes.removed, &());
    }

    /// Inserts or overwrites the values in column `id`, without hooks or required components.
    pub(super) fn upsert(&self, world: &mut WorldState, id: usize) {
        self.of.upsert(&self.values, world, id);
    }
}

impl Value for Copies {
    fn write(&self, out: &mut Out<'_, '_>) -> Result<(), Stop> {
        self.changes.write(out)
    }

    fn fill(&self, hole: Hole, out: &mut Out<'_, '_>) -> Result<(), Stop> {
        self.of.write(&self.values, hole, out)
    }
}

impl Section for Copies {
    fn value(&self) -> &dyn Value {
        self
    }

    fn read_back(&self, source: Source<'_, '_>) -> Result<(), Error> {
        self.of.codec().0(source).map(drop)
    }
}

/// Where a value of a section comes from.
pub(super) enum Origin<'a> {
    Column(ValueRef<'a>),
    Pool(&'a mut Pool, Hole),
}

/// `values` is always a list of `(Entity, T)`, which is the type of an entry.
pub(super) trait CopyComponent: Sync {
    fn entry(&self) -> &'static ValueType;
    fn add(&self, values: &mut ValueList, entity: Entity, origin: Origin<'_>);
    /// Adds values of column `id` in a typed loop. A build with debug assertions has none, as it is much code.
    fn add_all(&self, values: &mut ValueList, entries: &[(Entity, Hole)], world: &WorldState, id: usize);
    /// Continues a chain with the added and the changed values, in a typed loop like that of `add_all`.
    fn chain_values(&self, copies: &Copies, chain: &mut Chain);
    fn write(&self, values: &ValueList, hole: Hole, out: &mut Out<'_, '_>) -> Result<(), Stop>;
    fn upsert(&self, values: &ValueList, world: &mut WorldState, id: usize);
    fn codec(&self) -> Codec;
}

impl<T: Component + Clone + Serialize + DeserializeOwned> CopyComponent for Of<T> {
    fn entry(&self) -> &'static ValueType {
        const { &ValueType::uncompared::<(Entity, T)>() }
    }

    fn add(&self, values: &mut ValueList, entity: Entity, origin: Origin<'_>) {
        let value = match origin {
            Origin::Column(value) if const { T::__SPLIT.is_some() } => value.lend(T::clone),
            Origin::Column(value) => value.typed::<T>().clone(),
            Origin::Pool(pool, hole) => pool.values().take(hole.position()),
        };
        values.push((entity, value));
    }

    fn add_all(&self, values: &mut ValueList, entries: &[(Entity, Hole)], world: &WorldState, id: usize) {
        if const { !cfg!(debug_assertions) } {
            let column = world.storage.column::<T>(id);
            for &(entity, _) in entries {
                values.push((entity, column.lend(entity.slot(), T::clone).expect("the value is present")));
            }
        }
    }

    fn chain_values(&self, copies: &Copies, chain: &mut Chain) {
        if const { !cfg!(debug_assertions) } {
            let (added, changed) = copies.typed::<T>();
            chain.typed_list(added);
            chain.typed_list(changed);
        }
    }

    fn write(&self, values: &ValueList, hole: Hole, out: &mut Out<'_, '_>) -> Result<(), Stop> {
        values.typed::<(Entity, T)>(hole.position()).1.write(out)
    }

    fn upsert(&self, values: &ValueList, world: &mut WorldState, id: usize) {
        let mut entries = values.as_slice::<(Entity, T)>();
        // An iterator would be compiled for each component.
        while let [(entity, value), rest @ ..] = entries {
            entries = rest;
            if const { T::__SPLIT.is_none() }
                && let Some(old) = world.storage.overwrite::<T>(id, entity.slot())
            {
                old.clone_from(value);
            } else {
                world.put(id, *entity, value.clone());
            }
        }
    }

    fn codec(&self) -> Codec {
        Codec(read::<T>)
    }
}

fn read<T: Component + Clone + Serialize + DeserializeOwned>(source: Source<'_, '_>) -> Result<Box<dyn Owned>, Error> {
    Copies::read(source, Pool::read::<T>, &Of::<T>(PhantomData))
}
