//! Says how to read the section of each type, for a load and for a save's check of itself.

use super::program::Program;
use super::types::{Kind, Types};
use super::{ENTITIES, GROUPS, PADDING, PARTITION, PROGRAM, TICK, VACANT};
use crate::state::serial::document::{Codec, Codecs, List};
use crate::state::serial::names::Names;
use crate::state::serial::packed::{Packed, Style, pack};
use crate::state::serial::record::{Entities, Group, Resource, Vacant};
use crate::state::serial::source::erase;
use crate::state::serial::value::Value;
use crate::store::WorldState;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;

/// What a save needs to know about a world's types, by the keys of their sections.
pub(super) struct Listing {
    pub(super) codecs: Codecs<dyn Any>,
    /// The name of each `Local`'s type.
    pub(super) types: BTreeMap<String, &'static str>,
    /// The resources and `Local`s that hold no data.
    pub(super) transient: BTreeSet<String>,
}

impl Listing {
    pub(super) fn of(world: &WorldState, names: &Names, types: &Types) -> Self {
        let mut listing = Self { codecs: untyped(), types: BTreeMap::new(), transient: BTreeSet::new() };
        for (kind, codec) in &types.0 {
            let (list, key) = kind.key(world, names);
            if let Kind::Local(_, type_name, _) = kind {
                listing.types.insert(key.clone(), type_name);
            }
            listing.transient.extend(is_transient(list, codec).then(|| key.clone()));
            listing.codecs.insert(key, codec.clone());
        }
        listing
    }
}

/// Whether a resource or a `Local` holds no data. Such a type reads from no bytes of postcard, and not
/// because it takes anything.
fn is_transient(list: List, codec: &Codec<dyn Any>) -> bool {
    let (nothing, flag): (&[u8], &dyn Value) = match list {
        List::Local => (&[], &true),
        // That byte is the length of `seen_by`.
        List::Resource => (&[0], &Resource { value: true, seen_by: Vec::new() }),
        _ => return false,
    };
    let flag = || pack(flag, Style::Compact, false).expect("a flag can be written").bytes;
    erase(&mut postcard::Deserializer::from_bytes(nothing), codec.0).is_ok()
        && Packed::new(&flag()).and_then(|flag| flag.read(codec.0)).is_err()
}

fn untyped() -> Codecs<dyn Any> {
    let codecs = [
        (TICK, Codec::any::<u64>()),
        (PROGRAM, Codec::any::<Program>()),
        (ENTITIES, Codec::any::<Entities<'_>>()),
        (VACANT, Codec::any::<Vacant>()),
        (PARTITION, Codec::any::<(u32, u32)>()),
        (GROUPS, Codec::any::<Vec<Group<'_>>>()),
        (PADDING, Codec::any::<alloc::vec::Vec<u8>>()),
    ];
    codecs.into_iter().map(|(key, codec)| (key.into(), codec)).collect()
}
