//! Gives a new world the state of its systems.

#![forbid(unsafe_code)]

use super::{Plan, Scheduled};
use crate::change::Role;
use crate::store::{Kind, LocalSlot, Store, WorldState};
use alloc::vec::Vec;

impl<W: Scheduled> Store<W> {
    /// An empty world. Without `initialize`, resources and `Local`s are left for a copy to fill.
    pub(crate) fn new(initialize: bool) -> Self {
        let mut store = Self::without_systems(initialize);
        store.state_mut().open_schedules(W::PLANS, initialize);
        store
    }
}

impl<W: Scheduled> Default for Store<W> {
    fn default() -> Self {
        Self::new(true)
    }
}

impl WorldState {
    fn open_schedules(&mut self, plans: &[&Plan], initialize: bool) {
        let open = |plan: &&Plan| {
            let role = if plan.is_view { Role::Asleep } else { Role::Simulation };
            self.open_slots(plan.id, plan.steps.iter().map(|step| step.system.access), role, initialize)
        };
        self.schedules = plans.iter().map(open).collect();
        self.locals = plans.iter().filter(|plan| !plan.is_view).flat_map(|plan| locals_of(plan)).collect();
    }
}

fn locals_of(plan: &Plan) -> Vec<Option<LocalSlot>> {
    let (mut locals, mut mention) = (Vec::new(), 0);
    for stage in plan.stages {
        stage.shape.for_each_system(&mut |system| {
            let with_slots = system.access.uses().into_iter().filter(|it| it.kind.has_slot());
            for (offset, _) in with_slots.enumerate().filter(|(_, it)| matches!(it.kind, Kind::Local(_))) {
                let step = plan.steps.iter().find(|step| step.mention == mention);
                locals.push(step.map(|step| LocalSlot { schedule: plan.id, slot: step.first_slot + offset }));
            }
            mention += 1;
        });
    }
    locals
}
