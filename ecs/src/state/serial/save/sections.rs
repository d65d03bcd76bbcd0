//! Gives the sections of a save their types and this world's names.

use super::codecs::Listing;
use super::placement::Placement;
use super::program::Program;
use super::types::{Section, Types};
use super::{ENTITIES, GROUPS, MARKER, PROGRAM, TICK};
use crate::schedule::Plan;
use crate::state::serial::LoadError;
use crate::state::serial::document::{Document, List};
use crate::state::serial::names::Names;
use crate::state::serial::record::{Entities, Group, Name};
use crate::store::WorldState;
use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;
use serde::Deserializer;

/// The sections that were read, by this world's keys.
pub(super) struct Decoded(pub(super) BTreeMap<String, Section>);

/// Reads a save for a new world, if `on_unknown` accepts the keys of what has no place in it, or no certain one.
pub(super) fn read<'de, D: Deserializer<'de>, R>(
    deserializer: D,
    world: &WorldState,
    plans: &[&'static Plan],
    types: &Types,
    on_unknown: fn(Vec<String>) -> Result<R, LoadError>,
) -> Result<(Decoded, Placement, R), LoadError> {
    let document =
        Document::read(deserializer, MARKER, &|| Listing::of(world, &Names::new(world, plans, true), types).codecs)?;
    let (sections, placement, unknown) = Decoded::new(document, world, plans, types)?;
    let doubt = placement.doubts.first().map(|(_, cause)| LoadError::Ambiguous { cause: cause.clone() });
    let unknown = on_unknown(unknown).map_err(|error| doubt.unwrap_or(error))?;
    match [TICK, ENTITIES, GROUPS].into_iter().find(|&key| !sections.0.contains_key(key)) {
        Some(key) => Err(LoadError::missing(key)),
        None => Ok((sections, placement, unknown)),
    }
}

impl Decoded {
    fn new(
        mut document: Document<dyn Any>,
        world: &WorldState,
        plans: &[&'static Plan],
        types: &Types,
    ) -> Result<(Self, Placement, Vec<String>), LoadError> {
        let names = Names::new(world, plans, document.version == 1);
        let listing = Listing::of(world, &names, types);
        let placement = if document.version == 1 {
            Placement::of_first_format(world, &names, &listing, &document)
        } else {
            let program = document.take(PROGRAM, &listing.codecs[PROGRAM])?;
            let program = program.as_deref().and_then(<dyn Any>::downcast_ref::<Program>);
            Placement::new(world, &names, &listing, program.ok_or_else(|| LoadError::missing(PROGRAM))?)
        };
        let (mut sections, mut targets) = (Self(BTreeMap::new()), BTreeMap::new());
        for (key, source) in &placement.sources {
            let first = *targets.entry(source.as_str()).or_insert(key.as_str());
            let section = if key == PROGRAM { None } else { document.take(source, &listing.codecs[key])? };
            // Text of format 1 gives a section once, and only the count of an `every` is needed again.
            let count = || Some(Box::new(*sections.get::<u32>(first)?) as _);
            sections.0.extend(section.or_else(count).map(|section| (key.clone(), section)));
        }
        let is_unknown = |key: &&String| !targets.contains_key(key.as_str()) && !placement.dropped.contains(*key);
        let mut unknown: BTreeSet<_> = document.keys().filter(is_unknown).cloned().collect();
        unknown.extend(placement.doubts.iter().map(|(key, _)| key.clone()));
        sections.rename_components(&targets, &mut unknown);
        Ok((sections, placement, unknown.into_iter().collect()))
    }

    /// Puts this world's names in the lists of components. One that has no place loses its name.
    fn rename_components(&mut self, targets: &BTreeMap<&str, &str>, unknown: &mut BTreeSet<String>) {
        let rename = |name: &mut Name<'static>| {
            let key = List::Component.key(name);
            let ours = targets.get(key.as_str()).and_then(|ours| List::Component.name(ours));
            *name = String::from(ours.unwrap_or_default()).into();
            ours.is_none().then_some(key)
        };
        if let Some(entities) = self.0.get_mut(ENTITIES).and_then(|it| it.downcast_mut::<Entities<'_>>()) {
            // A component without values still decides later ids, if a block is kept for spawns that have it.
            unknown.extend(entities.kinds.iter_mut().flatten().filter_map(rename));
        }
        for group in self.0.get_mut(GROUPS).and_then(|it| it.downcast_mut::<Vec<Group<'_>>>()).into_iter().flatten() {
            group.members.iter_mut().for_each(|name| _ = rename(name));
            group.members.sort_unstable();
        }
    }

    pub(super) fn get<S: Any>(&self, key: &str) -> Option<&S> {
        self.0.get(key)?.downcast_ref()
    }

    /// Gives the section with this key, if there is one, to `install`.
    pub(super) fn install(
        &mut self,
        key: &str,
        install: impl FnOnce(Section) -> Result<(), String>,
    ) -> Result<(), LoadError> {
        self.0.remove(key).map_or(Ok(()), install).map_err(|cause| LoadError::inconsistent(key, cause))
    }
}

/// Why a section does not fit that was decoded for another key than it is placed at.
pub(super) const ANOTHER_TYPE: &str = "it has another type";

pub(super) fn typed<S: Any>(section: Section) -> Result<S, String> {
    section.downcast().map(|section| *section).map_err(|_| ANOTHER_TYPE.into())
}
