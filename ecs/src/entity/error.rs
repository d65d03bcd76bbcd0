//! What can go wrong at run time.

use super::Entity;
use core::fmt;

/// Why a call failed. The call changed nothing; a batch keeps what it did before the item that failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The entity was despawned, or never lived in this world.
    #[non_exhaustive]
    Dead {
        /// The id that was given.
        entity: Entity,
    },
    /// The entity is alive, but lacks the component.
    #[non_exhaustive]
    Missing {
        /// The id that was given.
        entity: Entity,
        /// The component's name in the world's list.
        component: &'static str,
    },
    /// [`Query::single`](crate::Query::single) matched no entity, or several.
    #[non_exhaustive]
    NotSingle {
        /// How many entities matched.
        matches: usize,
    },
    /// The entity is alive, but does not match the query.
    #[non_exhaustive]
    Unmatched {
        /// The id that was given.
        entity: Entity,
    },
    /// [`Query::get_many_mut`](crate::Query::get_many_mut) was given an entity twice.
    #[non_exhaustive]
    Repeated {
        /// The id that was given.
        entity: Entity,
    },
    /// Observers kept causing each other for over a million links. Unlike with other errors, the call and the chain so
    /// far keep their effects. The commands that were still queued are dropped.
    #[non_exhaustive]
    Endless {
        /// Those that kept the chain going.
        observers: super::ObserverNames,
    },
    /// There is no such edge to remove.
    #[non_exhaustive]
    NoEdge {
        /// The relation's name in the world's list.
        relation: &'static str,
        /// Where the edge would start.
        source: Entity,
        /// Where the edge would end.
        target: Entity,
    },
    /// The edge would close a cycle in a relation that forbids them.
    #[non_exhaustive]
    Cycle {
        /// The relation's name in the world's list.
        relation: &'static str,
        /// Where the edge would start.
        source: Entity,
        /// Where the edge would end.
        target: Entity,
    },
    /// [`spawn_at`](crate::World::spawn_at) was given an id whose index is in use.
    #[non_exhaustive]
    Occupied {
        /// The id that was given.
        entity: Entity,
        /// The entity that lives there, or that a [`Spawner`](crate::Spawner) has promised.
        holder: Entity,
    },
    /// [`spawn_at`](crate::World::spawn_at) was given an id whose index has moved on to later generations.
    #[non_exhaustive]
    Stale {
        /// The id that was given.
        entity: Entity,
    },
    /// A chosen id, or the start of an id partition, is so high that the tables up to it would waste memory.
    #[non_exhaustive]
    TooFar {
        /// The index that was given.
        index: u32,
        /// The highest that is allowed.
        limit: u32,
    },
    /// An id partition is empty, or does not start and end at multiples of 64.
    #[non_exhaustive]
    BadPartition {
        /// Its first index.
        start: u32,
        /// The index after its last.
        end: u32,
    },
    /// The world that a `CommandSender` belongs to was dropped.
    WorldDropped,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dead { entity } => write!(f, "entity {entity} is not alive"),
            Self::Missing { entity, component } => write!(f, "entity {entity} has no `{component}`"),
            Self::NotSingle { matches } => write!(f, "the query matches {matches} entities, not exactly one"),
            Self::Unmatched { entity } => write!(f, "entity {entity} does not match the query"),
            Self::Repeated { entity } => write!(f, "entity {entity} is asked for twice"),
            Self::Endless { observers } => write!(f, "an endless chain of observers was stopped: {observers}"),
            Self::NoEdge { relation, source, target } => {
                write!(f, "there is no `{relation}` edge from entity {source} to entity {target}")
            }
            Self::Cycle { relation, source, target } => {
                write!(f, "a `{relation}` edge from entity {source} to entity {target} would close a cycle")
            }
            Self::Occupied { entity, holder } => write!(f, "cannot spawn entity {entity}: {holder} has its index"),
            Self::Stale { entity } => write!(f, "cannot spawn entity {entity}: its index is past that generation"),
            Self::TooFar { index, limit } => write!(f, "index {index} is too far: the highest to choose is {limit}"),
            Self::BadPartition { start, end } => {
                write!(f, "{start}..{end} is no id partition: it needs a start below its end, both multiples of 64")
            }
            Self::WorldDropped => f.write_str("the world of this command sender was dropped"),
        }
    }
}

impl core::error::Error for Error {}
