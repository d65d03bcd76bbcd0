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
    /// The world that a `CommandSender` belongs to was dropped.
    WorldDropped,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dead { entity } => write!(f, "entity {entity} is not alive"),
            Self::Missing { entity, component } => write!(f, "entity {entity} has no `{component}`"),
            Self::NotSingle { matches } => write!(f, "the query matches {matches} entities, not exactly one"),
            Self::NoEdge { relation, source, target } => {
                write!(f, "there is no `{relation}` edge from entity {source} to entity {target}")
            }
            Self::Cycle { relation, source, target } => {
                write!(f, "a `{relation}` edge from entity {source} to entity {target} would close a cycle")
            }
            Self::WorldDropped => f.write_str("the world of this command sender was dropped"),
        }
    }
}

impl core::error::Error for Error {}
