//! The stable names of what systems remember.

use crate::cell::{Guarded, Lock};
use crate::change::{Role, Watch};
use crate::system::Slot;
use crate::world::{Core, LocalSlot, StreamId};
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

/// The reader behind [`World::drain`](crate::World::drain). No function can have this name.
const DRAIN: &str = "(drain)";

/// What a slot is about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Subject {
    Changes(usize),
    Log(usize),
    Event(usize),
    Resource(usize),
    Local,
}

/// One slot of a system of the simulation.
pub(super) struct Named {
    pub(super) subject: Subject,
    pub(super) name: String,
    pub(super) schedule: usize,
    /// Among the observers of its column, the readers of its stream, or else the slots of its schedule.
    pub(super) position: usize,
}

/// The named slots, by subject and then by name.
pub(super) struct Names(Vec<Named>);

impl Names {
    fn new(core: &Core) -> Self {
        let external = core.catalog.events.iter().enumerate().filter(|(_, info)| info.external);
        let mut named: Vec<_> = external
            .map(|(id, _)| Named { subject: Subject::Event(id), name: DRAIN.into(), schedule: 0, position: 0 })
            .collect();
        let mut plans: Vec<_> = core.plans.iter().filter(|it| core.schedules[it.id].role == Role::Simulation).collect();
        plans.sort_by_key(|plan| plan.name);
        let mut instances = BTreeMap::new();
        for plan in plans {
            let mut steps: Vec<_> = plan.steps.iter().collect();
            steps.sort_by_key(|step| step.mention);
            for step in steps {
                let system = numbered(&mut instances, (), format!("{}{}", step.system.label.name, step.arguments), '@');
                let mut parameters = BTreeMap::new();
                for slot in step.first_slot..step.end_slot {
                    if let Some((subject, position, suffix)) = describe(core, plan.id, slot) {
                        let name = numbered(&mut parameters, subject, format!("{system}{suffix}"), '#');
                        named.push(Named { subject, name, schedule: plan.id, position });
                    }
                }
            }
        }
        named.sort_by(|a, b| (a.subject, &a.name).cmp(&(b.subject, &b.name)));
        Self(named)
    }

    pub(super) fn of(&self, subject: Subject) -> &[Named] {
        let rest = &self.0[self.0.partition_point(|it| it.subject < subject)..];
        &rest[..rest.partition_point(|it| it.subject == subject)]
    }

    pub(super) fn local(&self, at: LocalSlot) -> &str {
        let found = self.of(Subject::Local).iter().find(|it| (it.schedule, it.position) == (at.schedule, at.slot));
        &found.expect("every `Local` of the simulation has a name").name
    }
}

/// `name` the first time that it is given with `scope`, and then `name` with `mark` and 2, 3 and so on.
fn numbered<S: Ord>(counts: &mut BTreeMap<(S, String), usize>, scope: S, name: String, mark: char) -> String {
    let count = counts.entry((scope, name.clone())).or_default();
    *count += 1;
    if *count == 1 { name } else { format!("{name}{mark}{count}") }
}

fn describe(core: &Core, schedule: usize, slot: usize) -> Option<(Subject, usize, String)> {
    // SAFETY: the world is borrowed, so no system is running.
    Some(match *unsafe { core.schedules[schedule].slots[slot].read() } {
        Slot::Observer { column, position } => {
            // SAFETY: as above.
            let suffix = match unsafe { core.storage.columns[column].tracker.observers[position].read() }.watch {
                Watch::Added => "/added".into(),
                Watch::Changed(0) => "/changed".into(),
                Watch::Changed(field) => format!("/changed.{field}"),
            };
            (Subject::Changes(column), position, suffix)
        }
        Slot::Reader { stream: StreamId::Event(id), position } => (Subject::Event(id), position, String::new()),
        Slot::Reader { stream: StreamId::Log(id), position } => (Subject::Log(id), position, String::new()),
        Slot::Seen { resource, .. } => (Subject::Resource(resource), slot, String::new()),
        Slot::Local(_) => (Subject::Local, slot, String::new()),
        _ => return None,
    })
}

/// A world's [`Names`], made when they are first needed.
#[derive(Default)]
pub(crate) struct NameCache {
    lock: Lock,
    names: Guarded<Option<Arc<Names>>>,
}

impl Core {
    pub(super) fn names(&self) -> Arc<Names> {
        let NameCache { lock, names } = &self.name_cache;
        // SAFETY: the cache is only used here, under its lock.
        lock.with(|| unsafe { names.write() }.get_or_insert_with(|| Arc::new(Names::new(self))).clone())
    }
}
