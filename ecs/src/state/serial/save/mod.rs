//! Saves. A load builds a whole new world, and only then takes the place of the running one.

mod bill;
mod codecs;
mod column;
mod entities;
mod first;
mod load;
mod pairing;
mod placement;
mod program;
mod sections;
mod types;
mod view_migration;
mod write;

pub(crate) use load::load;
pub use write::Save;

use super::document::refuse_unknown;
use super::table::Table;
use crate::schedule::Scheduled;
use crate::state::Snapshot;
use crate::store::Visit;
use alloc::boxed::Box;
use serde::de::{self, Deserialize, Deserializer};
use serde::ser::{Serialize, Serializer};

/// The key of the format version.
const MARKER: &str = "format";
const PROGRAM: &str = "program";
const TICK: &str = "tick";
const ENTITIES: &str = "entities";
const VACANT: &str = "vacant";
const PARTITION: &str = "partition";
const GROUPS: &str = "groups";
const PADDING: &str = "padding";

/// A world whose components, resources, events, relations and `Local`s are all `Serialize` and
/// `DeserializeOwned`. Wrap what is not in [`Transient`](crate::Transient).
pub trait Persist: Scheduled + Visit<Self, Table> + Visit<Self, types::Types> {}

impl<W: Scheduled + Visit<W, Table> + Visit<W, types::Types>> Persist for W {}

/// Writes a save, as [`World::save`](crate::World::save) does.
impl<W: Persist> Serialize for Snapshot<W> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Save::of(&*self.0).serialize(serializer)
    }
}

/// Reads a save, so that one can be a field of a larger file or message.
impl<'de, W: Persist> Deserialize<'de> for Snapshot<W> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (store, _, ()) = load::build(deserializer, None, refuse_unknown).map_err(de::Error::custom)?;
        Ok(Self(Box::new(store)))
    }
}
