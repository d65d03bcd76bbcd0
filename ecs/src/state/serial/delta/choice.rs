//! Which types and entities a reader's replica is told of.

use super::DeltaReader;
use crate::base::bits::bit;
use crate::component::Component;
use crate::entity::Entity;
use crate::relation::Relation;
use crate::state::serial::document::List;
use crate::store::{Has, HasRelation, HasResource};
use alloc::collections::BTreeSet;

/// Everything but the exceptions, or only those.
struct Selection<K> {
    all: bool,
    exceptions: BTreeSet<K>,
}

impl<K: Ord> Selection<K> {
    fn new(all: bool) -> Self {
        Self { all, exceptions: BTreeSet::new() }
    }

    /// Tells whether that made a difference.
    fn set(&mut self, key: K, included: bool) -> bool {
        if included == self.all { self.exceptions.remove(&key) } else { self.exceptions.insert(key) }
    }
}

pub(super) struct Choice {
    /// A list, and an id in it.
    types: Selection<(u8, usize)>,
    /// The bits of whole ids, so that the next entity at an index is not taken for the last.
    entities: Selection<u64>,
    /// The blocks in which the choice of entities has changed since the last delta; `None` for all.
    pub(super) revised: Option<BTreeSet<usize>>,
}

impl Default for Choice {
    fn default() -> Self {
        Self { types: Selection::new(true), entities: Selection::new(true), revised: None }
    }
}

fn block_of(id: u64) -> usize {
    (id >> 38) as usize
}

impl Choice {
    pub(super) fn has_type(&self, list: List, id: usize) -> bool {
        self.types.all != self.types.exceptions.contains(&(list as u8, id))
    }

    /// Whether an entity is excluded unless it was named.
    pub(super) fn lists_entities(&self) -> bool {
        !self.entities.all
    }

    /// The indices of a block at which a living entity would be included, given which ids are current.
    pub(super) fn entities_in(&self, block: usize, is_current: impl Fn(Entity) -> bool) -> u64 {
        let ids = self.entities.exceptions.range((block as u64) << 38..).take_while(|&&id| block_of(id) == block);
        let current = ids.filter_map(|&id| Entity::from_bits(id)).filter(|&entity| is_current(entity));
        let word = current.fold(0, |word, entity| word | bit(entity.slot()));
        if self.entities.all { !word } else { word }
    }

    fn set_entities(&mut self, entities: Selection<u64>) {
        match &mut self.revised {
            Some(revised) if entities.all == self.entities.all => revised
                .extend(entities.exceptions.symmetric_difference(&self.entities.exceptions).map(|&id| block_of(id))),
            revised => *revised = None,
        }
        self.entities = entities;
    }
}

/// A new reader includes everything. The choice can change between any two deltas: what it no longer includes
/// arrives as removed, and what it newly includes arrives whole.
impl<W> DeltaReader<W> {
    /// Includes these entities and no others. An edge is included if both its ends are.
    ///
    /// ```
    /// # use ecs::prelude::*; world! { struct Game {} }
    /// let (mut server, mut reader) = (Game::default(), ecs::DeltaReader::default());
    /// let [near, far] = [(); 2].map(|()| server.spawn(()));
    /// assert_eq!(server.delta(reader.include_only([near])).spawned(), [near]);
    /// let delta = server.delta(reader.include_only([far]));
    /// assert_eq!((delta.despawned(), delta.spawned()), (&[near][..], &[far][..]));
    /// ```
    pub fn include_only(&mut self, entities: impl IntoIterator<Item = Entity>) -> &mut Self {
        let exceptions = entities.into_iter().map(Entity::to_bits).collect();
        self.choice.set_entities(Selection { all: false, exceptions });
        self
    }

    /// Includes or excludes one entity. The reader remembers an exception until it is undone, even past a despawn,
    /// since a restore can bring the entity back.
    ///
    /// ```
    /// # use ecs::prelude::*; world! { struct Game {} }
    /// let (mut server, mut reader) = (Game::default(), ecs::DeltaReader::default());
    /// let [guard, spy] = [(); 2].map(|()| server.spawn(()));
    /// assert_eq!(server.delta(reader.include_entity(spy, false)).spawned(), [guard]);
    /// assert_eq!(server.delta(reader.include_entity(spy, true)).spawned(), [spy]);
    /// ```
    pub fn include_entity(&mut self, entity: Entity, included: bool) -> &mut Self {
        if self.choice.entities.set(entity.to_bits(), included)
            && let Some(revised) = &mut self.choice.revised
        {
            revised.insert(entity.slot() / 64);
        }
        self
    }

    /// Includes or excludes every entity, also those that are spawned later, and forgets all exceptions.
    pub fn include_all_entities(&mut self, included: bool) -> &mut Self {
        self.choice.set_entities(Selection::new(included));
        self
    }

    /// Includes or excludes a component.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Hand(Vec<u8>);
    /// # world! { struct Game { components: [Hand] } }
    /// let (mut server, mut reader) = (Game::default(), ecs::DeltaReader::default());
    /// server.spawn(Hand(vec![7, 10]));
    /// reader.include_component::<Hand>(false);
    /// assert!(server.delta(&mut reader).added::<Hand>().is_empty());
    /// ```
    pub fn include_component<T: Component>(&mut self, included: bool) -> &mut Self
    where
        W: Has<T>,
    {
        self.include_type(List::Component, W::ID, included)
    }

    /// Includes or excludes a resource. The replica keeps the last value that it got of an excluded one.
    pub fn include_resource<R>(&mut self, included: bool) -> &mut Self
    where
        W: HasResource<R>,
    {
        self.include_type(List::Resource, W::ID, included)
    }

    /// Includes or excludes the edges of a relation.
    pub fn include_relation<R: Relation>(&mut self, included: bool) -> &mut Self
    where
        W: HasRelation<R>,
    {
        self.include_type(List::Relation, <W as HasRelation<R>>::ID, included)
    }

    /// Includes or excludes every component, resource and relation. Start with `false` to send only the types that
    /// you name, so that one which the world gains later is not given away.
    pub fn include_all_types(&mut self, included: bool) -> &mut Self {
        self.choice.types = Selection::new(included);
        self
    }

    fn include_type(&mut self, list: List, id: usize, included: bool) -> &mut Self {
        self.choice.types.set((list as u8, id), included);
        self
    }
}
