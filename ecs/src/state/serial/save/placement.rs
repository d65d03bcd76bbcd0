//! Decides where each part of a save belongs in a program that may have been edited since.

use super::codecs::Listing;
use super::pairing::{Fit, Ties, pair};
use super::program::{Instance, Program, Slot, entries};
use crate::state::serial::document::List;
use crate::state::serial::names::{Names, Subject};
use crate::state::serial::record::Name;
use crate::store::WorldState;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

pub(super) struct Placement {
    /// For each key of this world, that of the section which fills it, if the save has one.
    pub(super) sources: BTreeMap<String, String>,
    /// This world's slots. All but `Local`s are named as the save has them, or not at all if they are new.
    pub(super) names: Names,
    /// By component: for the whole value and each tracked field, the saved part with its history.
    pub(super) parts: BTreeMap<usize, Vec<usize>>,
    /// The keys of sections that need no place.
    pub(super) dropped: BTreeSet<String>,
    /// The keys of state that could have several places, and why.
    pub(super) doubts: Vec<(String, String)>,
}

/// The last segment of a path.
fn last(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

/// A system's name, and its generic arguments.
fn split(system: &str) -> (&str, &str) {
    system.split_at(system.find('<').unwrap_or(system.len()))
}

/// The rank that some agreements give. Each outweighs all that follow it.
fn rank<const N: usize>(agreements: [bool; N]) -> u32 {
    agreements.into_iter().fold(0, |rank, agrees| rank << 1 | u32::from(agrees))
}

/// How alike two paths are. A module that has moved, or whose crate was renamed, still ends as it did.
fn likeness(a: &str, b: &str) -> u32 {
    let common = a.rsplit("::").zip(b.rsplit("::")).take(15).take_while(|(a, b)| a == b);
    if a == b { 16 } else { common.count() as u32 }
}

impl Instance {
    fn shares_guards(&self, other: &Self) -> bool {
        self.guards.iter().any(|system| other.guards.contains(system))
    }

    fn locals(&self) -> impl Iterator<Item = &Slot> {
        self.slots.iter().filter(|slot| slot.is_local())
    }

    fn place(&self) -> String {
        format!("stage `{}` of `{}`", self.stage, self.schedule)
    }
}

/// A save's description of its program, and that of this one.
struct Versions<'a> {
    saved: &'a Program,
    ours: &'a Program,
    /// The name and the module of each system with state, in the save and here.
    homes: [BTreeSet<(&'a str, &'a str)>; 2],
    /// All systems of this program, with their arguments.
    systems: BTreeSet<&'a str>,
    schedules: BTreeSet<&'a str>,
}

impl<'a> Versions<'a> {
    fn new(saved: &'a Program, ours: &'a Program, names: &'a Names) -> Self {
        let homes = |program: &'a Program| program.systems.iter().map(|it| (split(it.system()).0, &*it.module));
        Self {
            saved,
            ours,
            homes: [saved, ours].map(|program| homes(program).collect()),
            systems: names.runs.iter().map(|run| run.name.as_str()).collect(),
            schedules: saved.schedules.iter().map(|name| &**name).collect(),
        }
    }

    fn fit(&self, saved: &Instance, ours: &Instance) -> Option<Fit> {
        let ((name, arguments), (our_name, our_arguments)) = (split(saved.system()), split(ours.system()));
        (name == our_name).then_some(())?;
        // If either module has the system on both sides, these are namesakes, and nothing has moved.
        let has_moved =
            !self.homes[1].contains(&(name, &saved.module)) && !self.homes[0].contains(&(name, &ours.module));
        let shares_guards = saved.shares_guards(ours);
        // A condition belongs to what it guards, unless all of that is gone and may have been renamed.
        let is_free = || !saved.guards.iter().any(|system| self.systems.contains(system.as_str()));
        let is_tunable = || name == "every" || !arguments.contains(char::is_alphabetic);
        let is_same =
            if arguments == our_arguments { shares_guards || is_free() } else { shares_guards && is_tunable() };
        (is_same && (saved.module == ours.module || has_moved)).then_some(())?;
        let is_renamed = !self.ours.schedules.contains(&saved.schedule) && !self.schedules.contains(&*ours.schedule);
        let (same_schedule, same_stage) = (saved.schedule == ours.schedule, saved.stage == ours.stage);
        let (same_arguments, same_guards) = (arguments == our_arguments, saved.guards == ours.guards);
        let likeness = likeness(&saved.module, &ours.module);
        let ties = match (same_arguments, same_guards) {
            (true, true) if likeness > 0 && same_schedule && same_stage => Ties::InOrder,
            // One condition for several systems became several conditions.
            (true, false) if shares_guards => Ties::Share,
            _ => Ties::Refuse,
        };
        let agreements = [shares_guards, same_schedule, is_renamed, same_arguments, same_guards, same_stage];
        Some(Fit { rank: likeness << agreements.len() | rank(agreements), ties })
    }
}

impl Placement {
    /// Every name stands for itself.
    pub(super) fn unchanged(names: &Names, listing: &Listing) -> Self {
        let sources = listing.codecs.keys().map(|key| (key.clone(), key.clone())).collect();
        let (parts, dropped, doubts) = Default::default();
        Self { sources, names: names.clone(), parts, dropped, doubts }
    }

    pub(super) fn new(world: &WorldState, names: &Names, listing: &Listing, saved: &Program) -> Self {
        let (mut placement, ours) = (Self::unchanged(names, listing), Program::of(world, names, listing));
        placement.sources.retain(|key, _| List::Local.name(key).is_none());
        placement.dropped.extend(saved.transient.iter().cloned());
        placement.place_types(world, saved);
        placement.place_fields(world, saved);
        placement.place_systems(&Versions::new(saved, &ours, names));
        placement
    }

    /// Follows the entries of modules whose names were or are qualified, because another has the same.
    fn place_types(&mut self, world: &WorldState, saved: &Program) {
        // Whether a saved name is that of an entry whose own name is `plain`, qualified by its module.
        let qualifies = |module: &str, saved: &str, plain: &str| {
            let prefix = saved.strip_suffix(plain).and_then(|rest| rest.strip_suffix("::"));
            prefix.is_some_and(|prefix| prefix == module || prefix == last(module))
        };
        let ours = entries(world.catalog);
        let listed = saved.modules.iter().flat_map(|(module, keys)| keys.iter().map(move |key| (&**module, key)));
        let moved = listed.filter(|&(module, key)| {
            ours.iter().any(|&(list, name, origin)| {
                let plain = origin.plain(name);
                list.name(key).is_some_and(|saved| qualifies(module, saved, plain) || saved == plain && name != plain)
            })
        });
        let moved: Vec<_> = moved.collect();
        let pairs = pair(&moved, &ours, |&(module, key), &(list, name, origin)| {
            let (saved, plain) = (list.name(key)?, origin.plain(name));
            let rank = likeness(module, origin.module()?);
            (rank > 0 && (saved == plain || qualifies(module, saved, plain)))
                .then_some(Fit { rank, ties: Ties::Refuse })
        });
        let renamed = ours.iter().zip(pairs.sources).filter_map(|(entry, from)| Some((entry, moved[from?].1)));
        let renamed: Vec<_> = renamed.map(|((list, name, _), key)| (list.key(name), key.clone())).collect();
        self.sources.retain(|_, source| renamed.iter().all(|(_, key)| key != source));
        self.sources.extend(renamed);
    }

    fn place_fields(&mut self, world: &WorldState, saved: &Program) {
        for (id, info) in world.catalog.components.iter().enumerate().filter(|(_, info)| info.tracking.fields > 0) {
            let source = self.sources.get(&List::Component.key(info.stable_name));
            let fields = saved.tracked.iter().find(|(key, _)| Some(key) == source).map_or(&[][..], |it| &it.1);
            let part = |name: &&str| fields.iter().position(|field| field == name).map_or(0, |at| at + 1);
            self.parts.insert(id, [0].into_iter().chain(info.tracking.field_names.iter().map(part)).collect());
        }
    }

    fn place_systems(&mut self, versions: &Versions<'_>) {
        let (saved, ours) = (&versions.saved.systems, &versions.ours.systems);
        let pairs = pair(saved, ours, |saved, ours| versions.fit(saved, ours));
        let (mut runs, mut slots) = (BTreeMap::new(), BTreeMap::new());
        for (ours, saved) in ours.iter().zip(&pairs.sources).filter_map(|(ours, &from)| Some((ours, &saved[from?]))) {
            runs.insert(&ours.key, &saved.key);
            for (ours, saved) in self.place_slots(saved, ours) {
                if ours.is_local() {
                    self.sources.insert(List::Local.key(&ours.key), List::Local.key(&saved.key));
                } else {
                    slots.insert(ours.position, &saved.key);
                }
            }
        }
        let unpaired = || ours.iter().zip(&pairs.sources).filter(|(_, from)| from.is_none()).map(|(ours, _)| ours);
        for (at, saved) in saved.iter().enumerate().filter(|(at, _)| !pairs.sources.contains(&Some(*at))) {
            let rivals = pairs.doubts.iter().filter(|(from, _)| *from == at).map(|&(_, to)| ours[to].place());
            let rivals: Vec<_> = rivals.collect();
            let signature = |it: &Instance| it.locals().map(|it| (it.parameter.clone(), it.kind.clone())).collect();
            let is_renamed = |ours: &Instance| {
                let signatures: [Vec<(Name<'_>, String)>; 2] = [saved, ours].map(signature);
                saved.shares_guards(ours) && signatures[0] == signatures[1]
            };
            if !rivals.is_empty() {
                let (system, place, rivals) = (saved.system(), saved.place(), rivals.join(" or "));
                let cause = format!(
                    "`{system}` was in {place}, and it is unclear whether that is now the one in {rivals}; \
                     keep the names of its schedule and stage"
                );
                saved.slots.iter().for_each(|slot| self.doubt(slot, &cause));
            } else if !saved.guards.is_empty() && !unpaired().any(is_renamed) {
                self.dropped.extend(saved.locals().map(|slot| List::Local.key(&slot.key)));
            }
        }
        for (at, named) in self.names.slots.iter_mut().enumerate() {
            let saved = match (named.subject, named.owner) {
                (Subject::Local, _) | (_, None) => continue,
                (Subject::Resource(_), Some((run, _))) => runs.get(&self.names.runs[run].name),
                _ => slots.get(&at),
            };
            named.name = saved.map(|&name| name.clone()).unwrap_or_default();
        }
    }

    /// Pairs the slots of two versions of a system by their parameters' names. One that is left over on
    /// both sides was renamed.
    fn place_slots<'a>(&mut self, saved: &'a Instance, ours: &'a Instance) -> Vec<(&'a Slot, &'a Slot)> {
        let pairs = pair(&saved.slots, &ours.slots, |saved, ours| {
            let (same_name, same_kind) = (saved.parameter == ours.parameter, saved.kind == ours.kind);
            let fits = match ours.is_local() {
                true => saved.is_local() && (same_name || same_kind),
                false => same_kind && self.sources.get(&ours.section) == Some(&saved.section),
            };
            let ties = if same_name { Ties::InOrder } else { Ties::Refuse };
            fits.then_some(Fit { rank: rank([same_name, same_kind]), ties })
        });
        for &(from, to) in &pairs.doubts {
            let (system, old, new) = (ours.system(), &saved.slots[from].parameter, &ours.slots[to].parameter);
            let cause = format!(
                "`{system}` had the parameter `{old}`, and it is unclear whether that is now `{new}`, since \
                 several alike have changed; keep their names"
            );
            self.doubt(&saved.slots[from], &cause);
        }
        ours.slots.iter().zip(pairs.sources).filter_map(|(ours, from)| Some((ours, &saved.slots[from?]))).collect()
    }

    fn doubt(&mut self, slot: &Slot, cause: &str) {
        let key = if slot.is_local() { List::Local.key(&slot.key) } else { format!("{}/{}", slot.section, slot.key) };
        self.doubts.push((key, cause.into()));
    }
}
