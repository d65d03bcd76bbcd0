//! Finds where two worlds differ, by hashing their state entity by entity.

use super::digest::{Scratch, mix};
use super::scan::{Checksum, Sink, refused, scan};
use crate::Entity;
use crate::bits::ones;
use crate::storage::ColumnView;
use crate::world::Core;
use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::string::String;
use core::fmt;
use serde::Serialize;

/// A kind of state in which two worlds can differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum StatePart {
    /// Whether an entity is alive.
    Entity,
    /// The value of a component, or whether the entity has one.
    Component,
    /// The edges of a relation that start at an entity.
    Edges,
    /// The value of a resource.
    Resource,
    /// The value of a `Local`.
    Local,
    /// The events that some reader has yet to read.
    Events,
    /// The removals of a component that some reader has yet to read.
    Removals,
    /// The added and removed edges that some reader has yet to read.
    EdgeLog,
    /// The versions of a component.
    Version,
    /// The stamps of a component.
    Stamp,
    /// Whether a system has yet to see a change to a component or a resource.
    PendingChange,
    /// The ids that later spawns get.
    Allocator,
    /// The order of a group's rows.
    GroupOrder,
    /// The number of runs.
    Tick,
    /// The order in which a relation's edges were added.
    EdgeOrder,
}

/// The first place in which two worlds differ, from [`World::diff`](crate::World::diff).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The kind of state.
    pub part: StatePart,
    /// The entity that it belongs to, if any.
    pub entity: Option<Entity>,
    /// The stable name of the component, resource, event or relation.
    pub name: Option<&'static str>,
    /// The stable name of the system whose `Local` or pending change it is.
    pub system: Option<String>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, system) = (self.name.unwrap_or_default(), self.system.as_deref().unwrap_or_default());
        f.write_str("the worlds differ in ")?;
        match self.part {
            StatePart::Entity => write!(f, "the existence"),
            StatePart::Component => write!(f, "the component `{name}`"),
            StatePart::Edges => write!(f, "the `{name}` edges"),
            StatePart::Resource => write!(f, "the resource `{name}`"),
            StatePart::Local => write!(f, "a `Local` of `{system}`"),
            StatePart::Events => write!(f, "the unread `{name}` events"),
            StatePart::Removals => write!(f, "the unread removals of `{name}`"),
            StatePart::EdgeLog => write!(f, "the unread changes to `{name}` edges"),
            StatePart::Version => write!(f, "the version of `{name}`"),
            StatePart::Stamp => write!(f, "the stamp of `{name}`"),
            StatePart::PendingChange => write!(f, "what `{system}` has seen of `{name}`"),
            StatePart::Allocator => write!(f, "the ids of later spawns"),
            StatePart::GroupOrder => write!(f, "the order of a group's rows"),
            StatePart::Tick => write!(f, "their tick"),
            StatePart::EdgeOrder => write!(f, "the order of the `{name}` edges"),
        }?;
        self.entity.map_or(Ok(()), |entity| write!(f, " of entity {entity}"))
    }
}

/// Places sort as they are reported: entities and their components by index, and then all else.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    rank: StatePart,
    index: Option<usize>,
    part: StatePart,
    name: &'static str,
    system: Rc<str>,
}

pub struct Collector {
    hashes: BTreeMap<Place, u64>,
    section: Place,
    scratch: Scratch,
}

impl Collector {
    fn of<W: Checksum>(world: &W) -> BTreeMap<Place, u64> {
        let section = Place { rank: StatePart::Tick, index: None, part: StatePart::Tick, name: "", system: "".into() };
        let mut collector = Self { hashes: BTreeMap::new(), section, scratch: Scratch::default() };
        scan(world, &mut collector);
        collector.hashes
    }

    fn add<T: Serialize + ?Sized>(&mut self, index: Option<usize>, value: &T) {
        let place =
            Place { index: index.filter(|_| self.section.part != StatePart::Allocator), ..self.section.clone() };
        let bytes = self.scratch.encode(value);
        let bytes = bytes.unwrap_or_else(|cause| refused(place.part, place.name, &place.system, &cause));
        // A checksum leaves out a value of the whole world that has no bytes, such as a `Transient`.
        if index.is_some() || !bytes.is_empty() {
            let hash = self.hashes.entry(place).or_default();
            *hash = mix(bytes, *hash);
        }
    }
}

impl Sink for Collector {
    fn open(&mut self, part: StatePart, name: &'static str, system: &str) {
        let rank = if part == StatePart::Component { StatePart::Entity } else { part };
        self.section = Place { rank, index: None, part, name, system: system.into() };
    }

    fn value<T: Serialize + ?Sized>(&mut self, value: &T) {
        self.add(None, value);
    }

    fn value_at<T: Serialize + ?Sized>(&mut self, index: usize, value: &T) {
        self.add(Some(index), value);
        if self.section.part == StatePart::Edges {
            let order = Place { rank: StatePart::EdgeOrder, part: StatePart::EdgeOrder, ..self.section.clone() };
            let hash = self.hashes.entry(order).or_default();
            *hash = mix(&index.to_le_bytes(), *hash);
        }
    }

    fn indices(&mut self, block: usize, word: u64) {
        ones(word).for_each(|bit| self.add(Some(block * 64 + bit), &()));
    }

    fn generations(&mut self, block: usize, word: u64, generations: Option<&[u32]>, floor: u32) {
        ones(word)
            .for_each(|bit| self.add(Some(block * 64 + bit), &(block, bit, generations.map_or(floor, |all| all[bit]))));
    }

    fn table(&mut self, numbers: &[u64], width: usize) {
        for (at, number) in numbers.iter().enumerate().filter(|&(_, &number)| number != 0) {
            self.add(Some(at / width), &(at, number));
        }
    }

    unsafe fn column<T: Serialize>(&mut self, view: ColumnView<'_>) {
        // SAFETY: the value is present.
        view.column.present.indices().for_each(|index| self.add(Some(index), unsafe { &*view.locate::<T>(index) }));
    }
}

pub(crate) fn diff<W: Checksum>(ours: &W, theirs: &W) -> Option<Difference> {
    let hashes = [ours, theirs].map(Collector::of);
    let first_unmatched =
        |[a, b]: [usize; 2]| hashes[a].iter().find(|&(place, hash)| hashes[b].get(place) != Some(hash));
    let (place, _) = [[0, 1], [1, 0]].into_iter().filter_map(first_unmatched).min()?;
    let living = |index| [ours, theirs].map(|it| &Core::of(it).entities).into_iter().find(|it| it.alive.has(index));
    Some(Difference {
        part: place.part,
        entity: place.index.and_then(|index| Some(living(index)?.at(index))),
        name: Some(place.name).filter(|name| !name.is_empty()),
        system: (!place.system.is_empty()).then(|| String::from(&*place.system)),
    })
}
