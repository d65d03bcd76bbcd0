//! The names under which checksums and saves hold what systems remember.
//!
//! They go by position, which suits one program. A save also says what each stands for.

use crate::change::Watch;
use crate::schedule::Plan;
use crate::store::Slot;
use crate::store::{LocalSlot, StreamId, WorldState};
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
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
#[derive(Clone)]
pub(super) struct Named {
    pub(super) subject: Subject,
    pub(super) name: String,
    pub(super) schedule: usize,
    /// Among the subscribers of its column, the readers of its stream, or else the slots of its schedule.
    pub(super) position: usize,
    /// What it watches, if it is a filter.
    pub(super) watch: Option<Watch>,
    /// The position of its [`Run`], and its own among that system's slots.
    pub(super) owner: Option<(usize, usize)>,
}

/// One step of a schedule of the simulation.
#[derive(Clone)]
pub(super) struct Run {
    pub(super) name: String,
    pub(super) plan: &'static Plan,
    pub(super) step: usize,
}

#[derive(Clone)]
pub(super) struct Names {
    /// By subject and then by name.
    pub(super) slots: Vec<Named>,
    pub(super) runs: Vec<Run>,
}

impl Names {
    /// Schedules of one name are told apart by their systems, or else by their order if `as_listed`.
    pub(super) fn new(world: &WorldState, plans: &[&'static Plan], as_listed: bool) -> Self {
        let external = world.catalog.events.iter().enumerate().filter(|(_, info)| info.external);
        let drain = |(id, _)| {
            let (subject, name) = (Subject::Event(id), DRAIN.into());
            Named { subject, name, schedule: 0, position: 0, watch: None, owner: None }
        };
        let (mut slots, mut runs): (Vec<_>, _) = (external.map(drain).collect(), Vec::new());
        let mut plans: Vec<_> = plans.iter().copied().filter(|plan| !plan.is_view).collect();
        let systems = |plan: &Plan| {
            let steps = if as_listed { &[] } else { plan.steps };
            steps.iter().map(|step| (step.system.label.module, step.system.label.name))
        };
        plans.sort_by(|a, b| a.name.cmp(b.name).then_with(|| systems(a).cmp(systems(b))));
        let mut instances = BTreeMap::new();
        for plan in plans {
            let mut steps: Vec<_> = plan.steps.iter().enumerate().collect();
            steps.sort_by_key(|(_, step)| step.mention);
            for (at, step) in steps {
                let system = numbered(&mut instances, (), format!("{}{}", step.system.label.name, step.arguments), '@');
                let mut parameters = BTreeMap::new();
                for slot in step.first_slot..step.end_slot {
                    if let Some((subject, position, watch)) = describe(world, plan.id, slot) {
                        let name = numbered(&mut parameters, subject, format!("{system}{}", suffix(watch)), '#');
                        let owner = Some((runs.len(), slot - step.first_slot));
                        slots.push(Named { subject, name, schedule: plan.id, position, watch, owner });
                    }
                }
                runs.push(Run { name: system, plan, step: at });
            }
        }
        slots.sort_by(|a, b| (a.subject, &a.name).cmp(&(b.subject, &b.name)));
        Self { slots, runs }
    }

    pub(super) fn of(&self, subject: Subject) -> &[Named] {
        let rest = &self.slots[self.slots.partition_point(|it| it.subject < subject)..];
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

fn suffix(watch: Option<Watch>) -> String {
    match watch {
        None => String::new(),
        Some(Watch::Added) => "/added".into(),
        Some(Watch::Changed(0)) => "/changed".into(),
        Some(Watch::Changed(field)) => format!("/changed.{field}"),
    }
}

fn describe(world: &WorldState, schedule: usize, slot: usize) -> Option<(Subject, usize, Option<Watch>)> {
    Some(match *world.schedules[schedule].slots[slot] {
        Slot::Subscriber { column, position } => {
            let watch = world.storage.columns()[column].tracker().subscribers[position].watch;
            (Subject::Changes(column), position, Some(watch))
        }
        Slot::Reader { stream: StreamId::Event(id), position } => (Subject::Event(id), position, None),
        Slot::Reader { stream: StreamId::Log(id), position } => (Subject::Log(id), position, None),
        Slot::Seen { resource, .. } => (Subject::Resource(resource), slot, None),
        Slot::Local(_) => (Subject::Local, slot, None),
        _ => return None,
    })
}
