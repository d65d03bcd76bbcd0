//! The sections of a save in format 1. The order and the names of their fields are frozen.
//!
//! `V` is a `Hole`, but in a resource that is being loaded. Every entry of a list takes at least one
//! byte in any format, so a length that the input does not back fails at once.

use crate::entity::Entity;
use alloc::borrow::Cow;
use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

pub(super) type Name<'a> = Cow<'a, str>;

/// What the readers of a stream have yet to read.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Unread<'a, V> {
    /// Each reader that is behind, and by how many items. It missed those that `items` lacks.
    pub(super) readers: Vec<(Name<'a>, u64)>,
    /// Oldest first, numbered from zero.
    pub(super) items: Vec<(u64, V)>,
}

impl<V> Default for Unread<'_, V> {
    fn default() -> Self {
        Self { readers: Vec::new(), items: Vec::new() }
    }
}

/// The last value of a removed component. JSON could not tell `Some(())` from `None`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Last<V> {
    Gone,
    Value(V),
}

/// Versions and stamps: `parts` numbers per entity index, without the zeros at the end.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct History {
    pub(super) parts: u32,
    pub(super) versions: Vec<u64>,
    pub(super) stamps: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Resource<'a, V> {
    pub(super) value: V,
    /// The systems for which it is not changed.
    pub(super) seen_by: Vec<Name<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Relation<'a, V> {
    /// Source, target and payload, oldest first.
    pub(super) edges: Vec<(Entity, Entity, V)>,
    pub(super) added: Unread<'a, (Entity, Entity)>,
    pub(super) removed: Unread<'a, (Entity, Entity, V)>,
}

/// The order of a group's rows, unless it is that of their indices.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Group<'a> {
    /// In alphabetical order.
    pub(super) members: Vec<Name<'a>>,
    pub(super) rows: Vec<u32>,
}

/// Which ids are alive, and which come next.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entities<'a> {
    /// The generation of every index whose block does not give one.
    pub(super) floor: u32,
    /// The component sets that blocks are kept for.
    pub(super) kinds: Vec<Vec<Name<'a>>>,
    pub(super) blocks: Vec<Block>,
}

/// What the entities that are gone have left behind. Format 1 has no such section.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Vacant {
    /// First versions count on from here.
    pub(super) version_floor: u64,
    /// The empty blocks after those of [`Entities`]: how many are alike, and their 64 generations or one for all.
    pub(super) runs: Vec<(u32, Vec<u32>)>,
}

/// 64 indices. One is free unless it is alive, reserved, or retired by a generation of zero.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Block {
    pub(super) kind: u32,
    pub(super) alive: Vec<u8>,
    /// Handed out, but not brought to life.
    pub(super) reserved: Vec<u8>,
    /// All 64, or none.
    pub(super) generations: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Column<'a, V> {
    /// By ascending entity index.
    pub(super) values: Vec<(u32, V)>,
    pub(super) history: History,
    pub(super) observers: Vec<Observer<'a, V>>,
    pub(super) removed: Unread<'a, (Entity, Last<V>)>,
}

/// One `Added` or `Changed` filter.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Observer<'a, V> {
    pub(super) system: Name<'a>,
    /// The indices that it has yet to report.
    pub(super) pending: Vec<u32>,
    /// The copies that it compares with. An index that is neither here nor pending has its present value.
    pub(super) seen: Vec<(u32, V)>,
}
