//! Deltas: what a world gained, changed and lost since one reader last asked, for a replica.

mod apply;
mod chain;
mod choice;
mod copies;
mod edges;
mod gather;
mod reader;
mod turnover;

pub(crate) use apply::apply;
pub(crate) use gather::gather;
pub use reader::DeltaReader;

use super::LoadError;
use super::budget::Bill;
use super::document::{self, Codec, Codecs, Document, List, Owned, Packs, Section, Sections};
use super::table::Of;
use super::unique::check_lists;
use super::value::Hole;
use crate::component::Component;
use crate::component::Storable;
use crate::entity::Entity;
use crate::state::serial::bounds::{Readable, Writable};
use crate::store::{Catalog, Declared, Has, Lends, Visit, Visitor, WorldState, visit};
use alloc::string::String;
use alloc::vec::Vec;
use copies::{Copies, CopyComponent};
use core::fmt;
use core::marker::PhantomData;
use serde::de;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The key of the format version.
const MARKER: &str = "delta";
const ENTITIES: &str = "entities";
const LINEAGE: &str = "lineage";

/// A world whose components, resources, events, relations and `Local`s are all `Clone`, `Serialize`
/// and `DeserializeOwned`. Wrap what is not in [`Transient`](crate::Transient).
pub trait Replicate:
    Declared + for<'a> Visit<Self, gather::Gatherer<'a>> + for<'a> Visit<Self, apply::Applier<'a>> + Visit<Self, Lister>
{
}

impl<W> Replicate for W where
    W: Declared + for<'a> Visit<W, gather::Gatherer<'a>> + for<'a> Visit<W, apply::Applier<'a>> + Visit<W, Lister>
{
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    number: u64,
    tick: u64,
    /// A zero for each block of 64 indices that no earlier delta reached, and more if it takes them
    /// to pay for the memory that the delta asks for.
    new_blocks: Vec<u8>,
    spawned: Vec<Entity>,
    despawned: Vec<Entity>,
}

impl Header {
    /// The bill for the entities, to which the sections add theirs.
    fn bill(&self) -> Bill {
        let mut bill = Bill::default();
        bill.bytes = self.new_blocks.len() as u64;
        for &entity in &self.spawned {
            let reach = bill.mention(entity) / 64 + 1;
            bill.ids = bill.ids.max(reach);
            bill.generations = bill.generations.max(if entity.generation() == 1 { 0 } else { reach });
        }
        bill.generations = bill.generations.max(self.despawned.last().map_or(0, |last| last.slot() / 64 + 1));
        bill
    }
}

/// A hash of all that a reader's deltas have held. Bytes, since not every format can hold a `u64`.
type Fingerprint = [u8; 8];

/// Ties a delta to those before it. One of format 1 has none, and gets zeros.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Lineage {
    before: Fingerprint,
    after: Fingerprint,
}

/// The section of a component, where `K` is an entity, or of a relation, where it is source and target.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Changes<K, T> {
    added: Vec<(K, T)>,
    changed: Vec<(K, T)>,
    removed: Vec<K>,
}

type Ends = (Entity, Entity);

/// The numbers that are in either of two ascending lists, once each.
fn union(a: impl Iterator<Item = usize>, b: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
    let (mut a, mut b) = (a.peekable(), b.peekable());
    core::iter::from_fn(move || {
        let lowest = *a.peek().into_iter().chain(b.peek()).min()?;
        a.next_if_eq(&lowest);
        b.next_if_eq(&lowest);
        Some(lowest)
    })
}

impl<K, T> Changes<K, T> {
    const fn new() -> Self {
        Self { added: Vec::new(), changed: Vec::new(), removed: Vec::new() }
    }

    fn is_empty(&self) -> bool {
        self.added.is_empty() && self.changed.is_empty() && self.removed.is_empty()
    }
}

impl Changes<Entity, Hole> {
    fn bill_values(&self, bill: &mut Bill, id: usize) {
        bill.values(id, self.added.iter().chain(&self.changed).map(|(entity, _)| entity.slot()));
    }
}

impl<T> Changes<Ends, T> {
    fn bill_edges(&self, bill: &mut Bill, world: &WorldState, id: usize) {
        bill.edges(world, id, self.added.iter().map(|&(ends, _)| ends));
    }
}

/// The entities, components, edges and resources that differ from when a [`DeltaReader`] last asked.
///
/// It comes from [`World::delta`](crate::World::delta), goes through any serde format, and brings a
/// replica up to date with [`World::apply_delta`](crate::World::apply_delta). Lists ascend by index.
pub struct Delta<W> {
    header: Header,
    lineage: Lineage,
    sections: Sections,
    world: PhantomData<fn(W) -> W>,
}

impl<W> Delta<W> {
    /// How many deltas its reader got before it.
    #[must_use]
    pub fn number(&self) -> u64 {
        self.header.number
    }

    /// The source's [tick](crate::World::current_tick) when it was taken.
    #[must_use]
    pub fn tick(&self) -> u64 {
        self.header.tick
    }

    /// Whether nothing differs. A replica needs it all the same, to count it.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.header.spawned.is_empty() && self.header.despawned.is_empty() && self.sections.0.is_empty()
    }

    /// The entities that are new, or that the reader newly includes.
    #[must_use]
    pub fn spawned(&self) -> &[Entity] {
        &self.header.spawned
    }

    /// The entities that are gone, or that the reader no longer includes.
    #[must_use]
    pub fn despawned(&self) -> &[Entity] {
        &self.header.despawned
    }

    /// The entities that got a `T`, with the value. One whose `T` was removed and inserted again is
    /// also in [`removed`](Self::removed).
    #[must_use]
    pub fn added<T: Component>(&self) -> &[(Entity, T)]
    where
        W: Has<T>,
    {
        self.copies::<T>().map_or(&[], |copies| copies.typed().0)
    }

    /// The entities that kept their `T` and whose `T` was changed, with the new value.
    #[must_use]
    pub fn changed<T: Component>(&self) -> &[(Entity, T)]
    where
        W: Has<T>,
    {
        self.copies::<T>().map_or(&[], |copies| copies.typed().1)
    }

    /// The entities that lost the `T` that they had, despawned ones included.
    #[must_use]
    pub fn removed<T: Component>(&self) -> &[Entity]
    where
        W: Has<T>,
    {
        self.copies::<T>().map_or(&[], |copies| &copies.changes.removed)
    }

    fn copies<T: Component>(&self) -> Option<&Copies>
    where
        W: Has<T>,
    {
        self.sections.get(&List::Component.key(W::CATALOG.components[W::ID].stable_name))
    }
}

impl<W> fmt::Debug for Delta<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Delta")
            .field("number", &self.header.number)
            .field("spawned", &self.header.spawned.len())
            .field("despawned", &self.header.despawned.len())
            .field("sections", &self.sections.0.keys())
            .finish()
    }
}

impl<W> Serialize for Delta<W> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        document::write(serializer, MARKER, &|is_readable| {
            pack(&self.header, &self.lineage, &self.sections, is_readable)
        })
    }
}

fn pack(header: &Header, lineage: &Lineage, sections: &Sections, is_readable: bool) -> Result<Packs, String> {
    let mut all: Vec<(&str, &dyn Section)> = [(ENTITIES, header as _), (LINEAGE, lineage as _)].into();
    all.extend(sections.0.iter().map(|(key, section)| (key.as_str(), &**section as _)));
    Packs::new(&all, is_readable)
}

/// The world may be of another type than the source, if it has all that the delta names.
impl<'de, W: Replicate> Deserialize<'de> for Delta<W> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        check_lists::<W>();
        let mut lister = Lister::new(W::CATALOG);
        visit::<W, _>(&mut lister, &[]);
        let read = Document::read(deserializer, MARKER, &|| lister.codecs.clone()).and_then(|it| lister.decode(it));
        let (header, lineage, sections) = read.map_err(de::Error::custom)?;
        Ok(Self { header, lineage, sections, world: PhantomData })
    }
}

/// Says how to read the section of each type.
pub struct Lister {
    catalog: &'static Catalog,
    codecs: Codecs,
}

impl Lister {
    fn new(catalog: &'static Catalog) -> Self {
        let codecs = [(ENTITIES.into(), Codec::of::<Header>()), (LINEAGE.into(), Codec::of::<Lineage>())].into();
        Self { catalog, codecs }
    }

    fn add(&mut self, list: List, name: &str, codec: Codec) {
        self.codecs.insert(list.key(name), codec);
    }

    fn decode(self, document: Document<dyn Owned>) -> Result<(Header, Lineage, Sections), LoadError> {
        let (mut sections, unknown) = document.decode(self.codecs)?;
        document::refuse_unknown(unknown)?;
        sections.require(ENTITIES)?;
        Ok((sections.take(ENTITIES).unwrap_or_default(), sections.take(LINEAGE).unwrap_or_default(), sections))
    }
}

impl<T> Lends<T> for Lister {}

impl<T: Clone + Writable + Readable + Storable> Visitor<T> for Lister {
    fn component(&mut self, id: usize)
    where
        T: Component,
    {
        self.add(List::Component, self.catalog.components[id].stable_name, Of::<T>(PhantomData).codec());
    }

    fn resource(&mut self, id: usize) {
        self.add(List::Resource, self.catalog.resources[id].stable_name, Codec::of::<T>());
    }

    fn relation(&mut self, id: usize) {
        self.add(List::Relation, self.catalog.relations[id].stable_name, Codec::of::<Changes<Ends, T>>());
    }
}
