//! What a system may do in its place in a schedule.

#![forbid(unsafe_code)]

use super::{Plan, Scheduled, StageKind, Step};
use crate::base::message::{Message, repeat};
use crate::store::{Access, Catalog, Kind, Use, check_uses};

/// The access of a `NextState`. It is that of `Commands`, whose id is zero, and names the state's resource.
pub(super) const fn requesting(state: usize) -> Access {
    Access::One(Kind::Commands, state + 1)
}

/// The state that such an access names.
const fn requested(kind: Kind, id: usize) -> Option<usize> {
    if matches!(kind, Kind::Commands) { id.checked_sub(1) } else { None }
}

/// Refuses a system that cannot stand where it does.
pub(super) const fn check_step(catalog: &Catalog, is_view: bool, step: &Step, uses: &[Use]) -> Result<(), Message> {
    let (name, is_condition) = (step.name, step.expects.is_some());
    if is_view && step.is_transition() {
        return Err(Message::of(&["`", name, "` changes the state, but a view only reads; move it to a schedule"]));
    }
    if is_condition != step.system.decides {
        return Err(Message::of(&if is_condition {
            [
                "`",
                name,
                "` is used as a condition but does not return `bool`; make it a run-once system that does",
                "",
                "",
            ]
        } else {
            ["`", name, "` returns `bool`, so it is a condition; write `some_system if ", name, "`"]
        }));
    }
    if is_view && step.is_exclusive() {
        return Err(Message::of(&["`", name, "` takes the whole world, but a view only reads; move it to a schedule"]));
    }
    repeat!(at in 0, uses.len() => {
        let it = &uses[at];
        if (is_condition || is_view) && (it.kind.writes() || matches!(it.kind, Kind::Commands)) {
            let rule = if is_condition {
                "a condition only reads; keep its state in a `Local`, or move the write to the system that it guards"
            } else {
                "a view only reads; keep its state in a `Local` or a `Ctx`, or list the schedule under `schedules`"
            };
            let noun = if requested(it.kind, it.id).is_some() { "NextState" } else { it.noun(catalog) };
            return Err(Message::of(&["`", name, "` ", it.verb(), " `", noun, "`, but ", rule]));
        }
        if matches!(it.kind, Kind::WriteResource) && catalog.resources[it.id].is_state {
            let state = it.noun(catalog);
            return Err(Message::of(&[
                "`", name, "` writes the state `", state, "`, which only a transition changes; take `ecs::NextState<", state, ">`",
            ]));
        }
    });
    check_uses(catalog, ["`", name, "`"], uses)
}

/// Refuses a world in which a system asks for a state that no transition would ever change.
#[must_use]
pub const fn check_transitions<W: Scheduled>() -> Message {
    repeat!(id in 0, W::CATALOG.resources.len() => {
        let state = &W::CATALOG.resources[id];
        if state.is_state && !has_transition(W::PLANS, id) && let Some(system) = requester(W::PLANS, id) {
            let (state, fault) = (state.name, "`, but no schedule of this world changes that state; put `transition ");
            return Message::of(&["`", system, "` asks for the next `", state, fault, state, " {}` after a stage"]);
        }
    });
    Message::NONE
}

const fn has_transition(plans: &[&Plan], state: usize) -> bool {
    repeat!(plan in 0, plans.len() => {
        repeat!(at in 0, plans[plan].stages.len() => {
            if matches!(plans[plan].stages[at].kind, StageKind::Transition(machine) if machine.state == state) {
                return true;
            }
        });
    });
    false
}

const fn requester(plans: &[&Plan], state: usize) -> Option<&'static str> {
    repeat!(plan in 0, plans.len() => {
        repeat!(at in 0, plans[plan].steps.len() => {
            if requests(&plans[plan].steps[at].system.access, state) {
                return Some(plans[plan].steps[at].name);
            }
        });
    });
    None
}

const fn requests(access: &Access, state: usize) -> bool {
    match *access {
        Access::One(kind, id) => matches!(requested(kind, id), Some(id) if id == state),
        Access::All(parts) => {
            repeat!(at in 0, parts.len() => {
                if requests(&parts[at], state) {
                    return true;
                }
            });
            false
        }
        _ => false,
    }
}
