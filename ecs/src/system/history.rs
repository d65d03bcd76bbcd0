//! Versions and stamps as a parameter.

use super::param::read_only_param;
use super::{Access, Fetch, HasParam, Kind, Param, Repeatable, Shareable};
use crate::Entity;
use crate::change::{Stamped, Tracked, Versioned};
use crate::storage::ColumnView;
use crate::world::{Core, Has};
use core::marker::PhantomData;

/// A system parameter that gives the versions and stamps of `T`, a component or a tracked field.
/// It counts as a read of the component, for all entities.
pub struct History<'a, T> {
    core: &'a Core,
    column: ColumnView<'a>,
    tracked: PhantomData<fn() -> T>,
}

impl<T> Clone for History<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for History<'_, T> {}

impl<'a, T: Tracked> History<'a, T> {
    /// # Safety
    /// `core` is of a `W`. For `'a`, nothing writes the component or hands out marks of it.
    pub(crate) unsafe fn new<W: Has<T::Component>>(core: &'a Core) -> Self {
        // SAFETY: same contract.
        Self { core, column: unsafe { core.column::<W, T::Component>() }, tracked: PhantomData }
    }

    fn read(&self, entity: Entity) -> Option<(u64, u64)> {
        // SAFETY: the value is present, and `new` rules out writers.
        self.core.holds(self.column, entity).then(|| unsafe { self.column.history(entity.slot(), T::PART) })?
    }

    /// A number that rises with each change; `None` if the entity is dead or lacks the component.
    #[must_use]
    pub fn version(&self, entity: Entity) -> Option<u64>
    where
        T::Component: Versioned,
    {
        self.read(entity).map(|(version, _)| version)
    }

    /// The [`tick`](Self::tick) of the last change; `None` if the entity is dead or lacks the component.
    #[must_use]
    pub fn stamp(&self, entity: Entity) -> Option<u64>
    where
        T::Component: Stamped,
    {
        self.read(entity).map(|(_, stamp)| stamp)
    }

    /// The world's [tick](crate::World::current_tick).
    #[must_use]
    pub fn tick(&self) -> u64 {
        self.core.tick
    }
}

// SAFETY: it yields shared access for the item's lifetime.
unsafe impl<T: Tracked> Param for History<'_, T> {
    type Item<'a> = History<'a, T>;
    type Held = History<'static, T>;
    const LOOKS_UP: bool = true;
    read_only_param!();

    #[inline(always)]
    unsafe fn item(held: &mut Self::Held) -> History<'_, T> {
        *held
    }
}

impl<T> Repeatable for History<'_, T> {}

// SAFETY: it only reads.
unsafe impl<T> Shareable for History<'_, T> {}

// SAFETY: it reads the component and its ledger.
unsafe impl<W: Has<T::Component>, T: Tracked> HasParam<History<'_, T>> for W {
    const ACCESS: Access = Access::One(Kind::History, <W as Has<T::Component>>::ID);

    #[inline]
    unsafe fn hold(fetch: &mut Fetch) -> History<'static, T> {
        // SAFETY: the plan keeps writers away, so after this there are no marks to hand out.
        unsafe {
            fetch.column::<W, T::Component>().hand_out(fetch.shared);
            History::new::<W>(fetch.core)
        }
    }
}
