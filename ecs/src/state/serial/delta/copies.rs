//! The section of a component in a delta, and the little that is compiled for each component to make and apply one.

use super::Changes;
use crate::base::cell::Erased;
use crate::component::Component;
use crate::entity::Entity;
use crate::state::serial::digest::Stop;
use crate::state::serial::document::{Codec, Owned, Section};
use crate::state::serial::pool::{Pool, ReadValue};
use crate::state::serial::source::{Error, Source};
use crate::state::serial::table::Of;
use crate::state::serial::value::{Hole, Out, Value};
use crate::store::WorldState;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The changes to a component, with copies of its values.
pub(super) struct Copies {
    /// Its holes count through the added values, and then the changed ones.
    pub(super) changes: Changes<Entity, Hole>,
    /// A `Vec<(Entity, T)>`.
    values: Erased,
    of: &'static dyn CopyComponent,
}

impl Copies {
    /// Clones the added and changed values from column `id`. The holes of `changes` may have any numbers.
    pub(super) fn of_column(
        world: &WorldState,
        id: usize,
        of: &'static dyn CopyComponent,
        changes: Changes<Entity, Hole>,
    ) -> Self {
        Self::new(of.collect(&changes, Origin::Column(world, id)), changes, of)
    }

    fn new(values: Erased, mut changes: Changes<Entity, Hole>, of: &'static dyn CopyComponent) -> Self {
        changes.added.iter_mut().chain(&mut changes.changed).zip(0..).for_each(|(entry, at)| entry.1 = Hole::at(at));
        Self { changes, values, of }
    }

    fn read(source: Source<'_, '_>, read: ReadValue, of: &'static dyn CopyComponent) -> Result<Box<dyn Owned>, Error> {
        let (changes, mut pool) = Pool::record(source, read)?;
        Ok(Box::new(Self::new(of.collect(&changes, Origin::Pool(&mut pool)), changes, of)))
    }

    /// The added values, and the changed ones.
    pub(super) fn typed<T: 'static>(&self) -> (&[(Entity, T)], &[(Entity, T)]) {
        self.values.get::<Vec<_>>().split_at(self.changes.added.len())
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

/// Where the values of a section come from.
pub(super) enum Origin<'a> {
    Column(&'a WorldState, usize),
    Pool(&'a mut Pool),
}

/// `values` is always a `Vec<(Entity, T)>`.
pub(super) trait CopyComponent: Sync {
    fn collect(&self, changes: &Changes<Entity, Hole>, origin: Origin<'_>) -> Erased;
    fn write(&self, values: &Erased, hole: Hole, out: &mut Out<'_, '_>) -> Result<(), Stop>;
    fn upsert(&self, values: &Erased, world: &mut WorldState, id: usize);
    fn codec(&self) -> Codec;
}

impl<T: Component + Clone + Serialize + DeserializeOwned> CopyComponent for Of<T> {
    fn collect(&self, changes: &Changes<Entity, Hole>, mut origin: Origin<'_>) -> Erased {
        let mut values = Vec::with_capacity(changes.added.len() + changes.changed.len());
        for &(entity, hole) in changes.added.iter().chain(&changes.changed) {
            let value = match &mut origin {
                Origin::Column(world, id) => {
                    world.storage.column::<T>(*id).lend(entity.slot(), T::clone).expect("the value is present")
                }
                Origin::Pool(pool) => pool.take(hole),
            };
            values.push((entity, value));
        }
        Erased::new(values)
    }

    fn write(&self, values: &Erased, hole: Hole, out: &mut Out<'_, '_>) -> Result<(), Stop> {
        values.get::<Vec<(Entity, T)>>()[hole.position()].1.write(out)
    }

    #[expect(clippy::needless_range_loop, reason = "an iterator would be compiled for each component")]
    fn upsert(&self, values: &Erased, world: &mut WorldState, id: usize) {
        let values = values.get::<Vec<(Entity, T)>>();
        for at in 0..values.len() {
            let (entity, value) = &values[at];
            if const { T::__SPLIT.is_none() }
                && let Some(old) = world.storage.column_mut::<T>(id).get_mut(entity.slot())
            {
                old.into_inner().clone_from(value);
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
