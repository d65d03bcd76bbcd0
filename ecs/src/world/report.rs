//! What a world holds, and how much memory that takes.

use crate::component::Place;
use crate::entity::Entity;
use crate::store::{Store, WorldState};
use alloc::vec::Vec;
use core::fmt;

/// The memory of a world, without what components and resources own. It prints as a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MemoryReport {
    /// Each listed component.
    pub components: Vec<ComponentMemory>,
    /// All of them, and ids, edges and streams.
    pub bytes: usize,
}

/// The memory of one component.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ComponentMemory {
    /// Its name in the world's list.
    pub name: &'static str,
    /// `"blocks"`, `"split"`, `"group"` or `"sector"`.
    pub layout: &'static str,
    /// How many entities have it.
    pub len: usize,
    /// Values, bitsets and change tracking, with an even share of its group's or sector's tables.
    pub bytes: usize,
    /// The share of used slots where loops look for it, from 0 to 1. A low figure suggests a group.
    pub occupancy: f32,
}

impl fmt::Display for MemoryReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.components.iter().map(|row| row.name.len()).fold("component".len(), usize::max);
        writeln!(f, "{:width$}  {:6}  {:>10}  {:>12}  {:>9}", "component", "layout", "entities", "bytes", "occupancy")?;
        for ComponentMemory { name, layout, len, bytes, occupancy } in &self.components {
            writeln!(f, "{name:width$}  {layout:6}  {len:>10}  {bytes:>12}  {:>8.0}%", occupancy * 100.0)?;
        }
        writeln!(f, "{:width$}  {:6}  {:>10}  {:>12}", "world", "", "", self.bytes)
    }
}

impl WorldState {
    fn column_memory(&self, id: usize) -> ComponentMemory {
        let (column, (slots, bytes)) = (&self.storage.columns()[id], self.storage.slots_and_bytes(id));
        let layout = match column.info().place {
            Place::Blocks if column.info().is_split => "split",
            Place::Blocks => "blocks",
            Place::Group(_) => "group",
            Place::Sector { .. } => "sector",
        };
        let len = column.present().count();
        let occupancy = if slots == 0 { 1.0 } else { len as f32 / slots as f32 };
        ComponentMemory { name: column.info().name, layout, len, bytes, occupancy }
    }

    pub(super) fn memory(&self) -> MemoryReport {
        let mut components: Vec<_> = (0..self.storage.columns().len()).map(|id| self.column_memory(id)).collect();
        let bytes = components.iter().map(|component| component.bytes).sum::<usize>()
            + self.entities.bytes()
            + self.storage.shared_bytes()
            + self.events.iter().map(|stream| stream.bytes()).sum::<usize>()
            + self.relations.iter().map(|edges| edges.bytes()).sum::<usize>();
        components.truncate(self.catalog.disabled());
        MemoryReport { components, bytes }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.storage.shrink_to_fit();
        self.entities.shrink_to_fit();
        self.events.iter_mut().for_each(|stream| stream.shrink_to_fit());
        self.relations.iter_mut().for_each(|edges| edges.shrink_to_fit());
        #[cfg(feature = "serde")]
        self.note_shrink();
        (0..self.schedules.len()).for_each(|schedule| self.drop_commands(schedule));
        self.doomed.shrink_to_fit();
        self.skipped.shrink_to_fit();
        self.errors.shrink_to_fit();
    }

    /// Prints an entity with the names of what it has.
    pub(crate) fn inspect(&self, entity: Entity) -> impl fmt::Debug {
        fmt::from_fn(move |f| {
            write!(f, "{entity:?} ")?;
            if !self.entities.contains(entity) {
                return f.write_str("(dead)");
            }
            let held = self.storage.columns().iter().filter(|column| column.present().has(entity.slot()));
            f.debug_set().entries(held.map(|column| unquoted(column.info().name))).finish()
        })
    }
}

fn unquoted(name: &str) -> impl fmt::Debug {
    fmt::from_fn(move |f| f.write_str(name))
}

impl<W> fmt::Debug for Store<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = self.state();
        let is_shown = |&(id, _): &(usize, _)| id != state.catalog.disabled() || state.disabled().first().is_some();
        let columns = || state.storage.columns().iter().enumerate().filter(is_shown);
        let counts = || columns().map(|(_, column)| (unquoted(column.info().name), column.present().count()));
        let resources = || state.catalog.resources.iter().map(|info| unquoted(info.name));
        f.debug_struct(state.catalog.name)
            .field("tick", &state.tick)
            .field("entities", &state.entities.len)
            .field("components", &fmt::from_fn(|f| f.debug_map().entries(counts()).finish()))
            .field("resources", &fmt::from_fn(|f| f.debug_list().entries(resources()).finish()))
            .finish()
    }
}
