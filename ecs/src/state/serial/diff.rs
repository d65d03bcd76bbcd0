//! Finds where two worlds differ. It compares the checksums of their sections, then the blocks of the
//! sections that differ, and then the indices of the first such block.

use super::checksum::sections;
use super::digest::{Scratch, mix};
use super::scan::{Checksum, Scanned, Section, Sink, refused};
use super::table::ShowComponent;
use super::value::{Filled, Hole, Value};
use crate::base::bits::ones;
use crate::change::VersionTable;
use crate::entity::Entity;
use crate::store::WorldState;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use serde::ser::{Serialize, SerializeTuple, Serializer};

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

/// Hashes what some sections hold for each block of indices, or for each index of one block.
struct Collector {
    /// The sections in ascending order, each with its hashes.
    sections: Vec<(Section, Vec<u64>)>,
    /// The open one, unless that is not among them.
    current: Option<usize>,
    /// The one block.
    zoom: Option<usize>,
    scratch: Scratch,
}

impl Collector {
    /// For each section, the first index at which the worlds differ; without `zoom`, some index of its block.
    /// A section that has nothing by index in either world is left out.
    fn compare(worlds: [&Scanned<'_>; 2], sections: &[Section], zoom: Option<usize>) -> Vec<(Section, Option<usize>)> {
        let [ours, theirs] = worlds.map(|world| {
            let sections = sections.iter().map(|section| (section.clone(), Vec::new())).collect();
            let mut collector = Self { sections, current: None, zoom, scratch: Scratch::default() };
            world.scan(&mut collector);
            collector.sections
        });
        let indexed = ours.into_iter().zip(theirs).filter(|(ours, theirs)| ours.1.len() + theirs.1.len() > 0);
        let firsts = indexed.map(|((section, ours), (_, theirs))| {
            let hash = |hashes: &[u64], at: usize| hashes.get(at).copied().unwrap_or(0);
            let first = (0..ours.len().max(theirs.len())).find(|&at| hash(&ours, at) != hash(&theirs, at));
            let index = first.map(|at| zoom.unwrap_or(0) * 64 + at * Self::step(section.0, zoom));
            (section, index)
        });
        firsts.collect()
    }

    /// How many indices share a hash. Edges come by age, and the order between their sources is a part of its own.
    fn step(part: StatePart, zoom: Option<usize>) -> usize {
        if zoom.is_some() || part == StatePart::Edges { 1 } else { 64 }
    }

    /// Hashes `data` of the indices of `word`, for all of them at once or for each.
    fn add<T: Value>(&mut self, block: usize, word: u64, data: impl Fn(u64) -> T) {
        match self.zoom {
            _ if self.current.is_none() => {}
            None => [&word as &dyn Value, &data(word)].into_iter().for_each(|value| self.value_at(block * 64, value)),
            Some(zoom) if zoom == block => ones(word).for_each(|bit| self.value_at(block * 64 + bit, &data(1 << bit))),
            Some(_) => {}
        }
    }
}

/// What a function gives for each bit of a word.
struct Each<F>(u64, F);

impl<T: Serialize, F: Fn(usize) -> T> Serialize for Each<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tuple = serializer.serialize_tuple(self.0.count_ones() as usize)?;
        ones(self.0).try_for_each(|bit| tuple.serialize_element(&self.1(bit)))?;
        tuple.end()
    }
}

impl Sink for Collector {
    fn open(&mut self, part: StatePart, name: &'static str, system: &str) {
        let found = self.sections.binary_search_by(|(it, _)| (it.0, it.1, &*it.2).cmp(&(part, name, system)));
        self.current = found.ok();
    }

    fn wants(&self, part: StatePart, name: &str) -> bool {
        self.sections.binary_search_by(|(it, _)| (it.0, it.1).cmp(&(part, name))).is_ok()
    }

    fn value(&mut self, _: &dyn Value) {}

    fn value_at(&mut self, index: usize, value: &dyn Value) {
        let Some(current) = self.current.filter(|_| self.zoom.is_none_or(|block| block == index / 64)) else { return };
        let ((part, name, system), hashes) = &mut self.sections[current];
        let at = (index - self.zoom.unwrap_or(0) * 64) / Self::step(*part, self.zoom);
        hashes.resize(hashes.len().max(at + 1), 0);
        let bytes = self.scratch.encode(value).unwrap_or_else(|cause| refused(*part, name, system, &cause));
        hashes[at] = mix(bytes, hashes[at].wrapping_add(index as u64));
    }

    fn indices(&mut self, block: usize, word: u64) {
        self.add(block, word, |_| ());
    }

    fn generations(&mut self, block: usize, word: u64, generations: Option<&[u32]>, floor: u32) {
        let generation = |bit| generations.map_or(floor, |all: &[u32]| all[bit]);
        self.add(block, word, |word| {
            let first = generation(word.trailing_zeros() as usize);
            let mixed = generations.is_some_and(|all| all.iter().fold(0, |bits, it| bits | (it ^ first)) != 0)
                && ones(word).any(|bit| generation(bit) != first);
            (first, Each(if mixed { word } else { 0 }, generation))
        });
    }

    fn table(&mut self, numbers: &[u64], _: usize, of: &VersionTable) {
        let step = Self::step(StatePart::Version, self.zoom);
        for (at, numbers) in numbers.chunks(step * of.parts()).enumerate() {
            if let Some(last) = numbers.iter().rposition(|&number| number != 0) {
                self.value_at(at * step, &&numbers[..=last]);
            }
        }
    }

    fn column(&mut self, world: &WorldState, id: usize, of: &dyn ShowComponent) {
        if self.current.is_some() {
            for (block, word) in world.storage.view(id).present().words() {
                self.add(block, word, |word| {
                    Filled(Each(word, Hole::at), move |_, bit, out| {
                        of.write(world, id, block * 64 + bit.position(), out)
                    })
                });
            }
        }
    }
}

/// The sections whose checksums differ, in order.
fn unlike(hashes: [Vec<(Section, u64)>; 2]) -> Vec<Section> {
    if hashes[0] == hashes[1] {
        return Vec::new();
    }
    let mut pairs = BTreeMap::<Section, [Option<u64>; 2]>::new();
    for (side, hashes) in hashes.into_iter().enumerate() {
        hashes.into_iter().for_each(|(section, hash)| pairs.entry(section).or_default()[side] = Some(hash));
    }
    pairs.into_iter().filter(|(_, [ours, theirs])| ours != theirs).map(|(section, _)| section).collect()
}

pub(crate) fn diff<W: Checksum>(ours: &W, theirs: &W) -> Option<Difference> {
    first_difference([&Scanned::of(ours), &Scanned::of(theirs)])
}

fn first_difference(worlds: [&Scanned<'_>; 2]) -> Option<Difference> {
    let mut unlike = unlike(worlds.map(sections));
    // A checksum has the generations that all indices share with the allocator.
    if unlike.iter().any(|it| it.0 == StatePart::Allocator) && unlike[0].0 != StatePart::Entity {
        unlike.insert(0, (StatePart::Entity, "", String::new()));
    }
    let report = |(part, name, system): Section, index: Option<usize>| Difference {
        part,
        entity: index.and_then(|index| {
            let living = worlds.map(|it| &it.state.world.entities).into_iter().find(|it| it.alive.has(index));
            Some(living?.at(index))
        }),
        name: Some(name).filter(|name| !name.is_empty()),
        system: Some(system).filter(|system| !system.is_empty()),
    };
    // Entities and their components are reported together by index, and then each other part.
    for group in unlike.chunk_by(|a, b| a.0.max(StatePart::Component) == b.0.max(StatePart::Component)) {
        let blocks =
            if group[0].0 == StatePart::Allocator { Vec::new() } else { Collector::compare(worlds, group, None) };
        let is_whole = |section: &Section| blocks.binary_search_by(|it| it.0.cmp(section)).is_err();
        if let Some(section) = group.iter().find(|it| it.0 != StatePart::Entity && is_whole(it)) {
            return Some(report(section.clone(), None));
        }
        if let Some(block) = blocks.iter().filter_map(|(_, index)| Some((*index)? / 64)).min() {
            let indices = Collector::compare(worlds, group, Some(block)).into_iter();
            if let Some((index, section)) = indices.filter_map(|(section, index)| Some((index?, section))).min() {
                return Some(report(section, Some(index)));
            }
        }
    }
    // Each source has the same edges in the same order, so only the order between sources is left.
    let (part, name, system) = unlike.into_iter().next()?;
    Some(report((if part == StatePart::Edges { StatePart::EdgeOrder } else { part }, name, system), None))
}
