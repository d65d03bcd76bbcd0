//! What a system may do in its place in a schedule.

#![forbid(unsafe_code)]

use super::Step;
use crate::base::message::{Message, repeat};
use crate::store::{Catalog, Kind, Use, check_uses};

/// Refuses a system that cannot stand where it does.
pub(super) const fn check_step(catalog: &Catalog, is_view: bool, step: &Step, uses: &[Use]) -> Result<(), Message> {
    let (name, is_condition) = (step.name, step.expects.is_some());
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
            return Err(Message::of(&["`", name, "` ", it.verb(), " `", it.noun(catalog), "`, but ", rule]));
        }
    });
    check_uses(catalog, ["`", name, "`"], uses)
}
