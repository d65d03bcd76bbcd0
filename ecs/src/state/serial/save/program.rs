//! The section of a save that describes the program which wrote it, so that a later version can tell
//! whose state each name stands for.

use super::codecs::Listing;
use crate::change::Watch;
use crate::component::Origin;
use crate::state::serial::document::List;
use crate::state::serial::names::{Names, Run, Subject};
use crate::state::serial::record::Name;
use crate::store::{Catalog, WorldState};
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

/// Every list is sorted, so that the order of the world's lists does not show.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Program {
    /// The path of each `module!`, and the keys of its entries.
    pub(super) modules: Vec<(Name<'static>, Vec<String>)>,
    /// The key of each component that has tracked fields, and those.
    pub(super) tracked: Vec<(String, Vec<Name<'static>>)>,
    /// The keys of the resources and `Local`s that hold no data, such as a `Transient`.
    pub(super) transient: Vec<String>,
    pub(super) schedules: Vec<Name<'static>>,
    pub(super) systems: Vec<Instance>,
}

/// One place where a system or a condition that remembers anything is run.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Instance {
    /// What the other sections call it.
    pub(super) key: String,
    pub(super) module: Name<'static>,
    pub(super) schedule: Name<'static>,
    pub(super) stage: Name<'static>,
    /// For a condition, the systems that it decides about.
    pub(super) guards: Vec<String>,
    pub(super) slots: Vec<Slot>,
}

/// A `Local` that holds data, a filter or a reader.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Slot {
    /// What the other sections call it.
    pub(super) key: String,
    pub(super) parameter: Name<'static>,
    /// The key of the section that it is in, or nothing for a `Local`.
    pub(super) section: String,
    /// What it watches there, or the type of a `Local`.
    pub(super) kind: String,
    /// Among the slots of this world's [`Names`].
    #[serde(skip)]
    pub(super) position: usize,
}

impl Slot {
    pub(super) fn is_local(&self) -> bool {
        self.section.is_empty()
    }

    fn of(
        world: &WorldState,
        names: &Names,
        position: usize,
        parameter: &'static str,
        listing: &Listing,
    ) -> Option<Self> {
        let (catalog, named) = (world.catalog, &names.slots[position]);
        let component = |id: usize| List::Component.key(catalog.components[id].stable_name);
        let (section, kind) = match named.subject {
            Subject::Resource(_) => return None,
            Subject::Local => {
                let key = List::Local.key(&named.name);
                (String::new(), without_paths(listing.types.get(&key).filter(|_| !listing.transient.contains(&key))?))
            }
            Subject::Event(id) => (List::Event.key(catalog.events[id].stable_name), "read".into()),
            Subject::Log(id) => match id.checked_sub(catalog.components.len() - 2 * catalog.relations.len()) {
                None => (component(id), "removed".into()),
                Some(marker) => {
                    let relation = List::Relation.key(catalog.relations[marker / 2].stable_name);
                    (relation, ["added", "removed"][marker % 2].into())
                }
            },
            Subject::Changes(id) => {
                let kind = match named.watch {
                    None | Some(Watch::Added) => "added".into(),
                    Some(Watch::Changed(0)) => "changed".into(),
                    Some(Watch::Changed(part)) => {
                        format!("changed.{}", catalog.components[id].tracking.field_names[part - 1])
                    }
                };
                (component(id), kind)
            }
        };
        let parameter = parameter.trim_start_matches('_').into();
        Some(Self { key: named.name.clone(), parameter, section, kind, position })
    }
}

/// `Vec<Unit>` for `alloc::vec::Vec<game::Unit>`.
fn without_paths(name: &str) -> String {
    let is_path = |c: char| c.is_alphanumeric() || c == '_' || c == ':';
    name.split_inclusive(|c| !is_path(c)).filter_map(|path| path.rsplit("::").next()).collect()
}

impl Instance {
    /// The stable name of the system, with its generic arguments.
    pub(super) fn system(&self) -> &str {
        let numbered = self.key.rsplit_once('@').filter(|(_, number)| number.parse::<u32>().is_ok());
        numbered.map_or(&self.key, |(system, _)| system)
    }

    fn of(run: &Run) -> Self {
        let (plan, step) = (run.plan, &run.plan.steps[run.step]);
        let candidates = if step.expects.is_some() { plan.steps } else { &[] };
        let guarded = candidates
            .iter()
            .enumerate()
            .filter(|(at, it)| it.expects.is_none() && plan.guards.has(*at, step.verdict.into()));
        let guards: BTreeSet<_> = guarded.map(|(_, it)| [it.system.label.name, it.arguments].concat()).collect();
        Self {
            key: run.name.clone(),
            module: step.system.label.module.into(),
            schedule: plan.name.into(),
            stage: plan.stages[step.stage].name.into(),
            guards: guards.into_iter().collect(),
            slots: Vec::new(),
        }
    }
}

/// The list, the stable name and the origin of each entry.
pub(super) fn entries(catalog: &Catalog) -> Vec<(List, &'static str, Origin)> {
    let components = catalog.components.iter().filter(|it| !it.marks_edges);
    let mut entries: Vec<_> = components.map(|it| (List::Component, it.stable_name, it.origin)).collect();
    entries.extend(catalog.resources.iter().map(|it| (List::Resource, it.stable_name, it.origin)));
    entries.extend(catalog.events.iter().map(|it| (List::Event, it.stable_name, it.origin)));
    entries.extend(catalog.relations.iter().map(|it| (List::Relation, it.stable_name, it.origin)));
    entries
}

impl Program {
    pub(super) fn of(world: &WorldState, names: &Names, listing: &Listing) -> Self {
        let mut modules = BTreeMap::<_, BTreeSet<_>>::new();
        for (list, name, origin) in entries(world.catalog) {
            if let Some(module) = origin.module() {
                modules.entry(module).or_default().insert(list.key(name));
            }
        }
        let tracked = world.catalog.components.iter().filter(|it| it.tracking.fields > 0).map(|info| {
            (List::Component.key(info.stable_name), info.tracking.field_names.iter().map(|&it| it.into()).collect())
        });
        let mut systems = BTreeMap::new();
        let mut slots: Vec<_> = names.slots.iter().zip(0..).filter_map(|(it, at)| Some((it.owner?, at))).collect();
        slots.sort_unstable();
        for ((run, slot), position) in slots {
            let (instance, parameters) = systems.entry(run).or_insert_with(|| {
                let run = &names.runs[run];
                (Instance::of(run), run.plan.steps[run.step].system.slot_names())
            });
            instance.slots.extend(Slot::of(world, names, position, parameters[slot], listing));
        }
        let schedules: BTreeSet<_> = names.runs.iter().map(|run| run.plan.name).collect();
        Self {
            modules: modules.into_iter().map(|(module, keys)| (module.into(), keys.into_iter().collect())).collect(),
            tracked: tracked.collect::<BTreeMap<_, _>>().into_iter().collect(),
            transient: listing.transient.iter().cloned().collect(),
            schedules: schedules.into_iter().map(Name::from).collect(),
            systems: systems.into_values().map(|(instance, _)| instance).collect(),
        }
    }
}
