//! Plans and runs observers.
//!
//! They are the only stage of a world's last plan, so what they remember is kept, copied and saved like that of any
//! system. That plan never runs as a whole: a cause runs single steps of it.

#![allow(unsafe_code)]

use super::{Node, Plan, Scheduled, Shape, Stage, Step};
use crate::base::message::{Message, repeat, same_text};
use crate::query::Fetch;
use crate::store::{
    Access, Alias, Aliased, Cause, Has, Kind, NeedsContext, Observers, Trigger, Use, Watcher, WorldState,
};
use crate::system::{ColumnEvent, Entry, On, OnColumn, ParamIn, Position, Turn, is_of_column};
use alloc::boxed::Box;
use core::any::{Any, TypeId};

/// No stage of a user can have this name.
const STAGE: &str = "(observers)";

/// A part of the `Visit` of the observers' plan. It asks for a context that nobody has, so `run` cannot take that plan.
pub type NeverLent = NeedsContext<core::convert::Infallible>;

// SAFETY: it has the systems of that type, as its `Visit` does.
unsafe impl<W, A: Alias<Type: Node<W>>> Node<W> for Aliased<A> {
    const SHAPE: Shape = <A::Type as Node<W>>::SHAPE;
}

impl Stage {
    /// The stage of these observers.
    #[must_use]
    pub const fn of_observers(observers: &'static [Shape]) -> Self {
        Self { name: STAGE, in_order: true, shape: Shape::Unordered(observers), ..Self::EMPTY }
    }
}

/// Refuses an observer in any other stage than theirs, and any other system in that. [`run`] and `On` rely on this.
pub(super) const fn check_place(stage: &Stage, step: &Step, uses: &[Use]) -> Result<(), Message> {
    let (mut triggers, mut is_lent, mut is_hidden) = (0, false, false);
    repeat!(at in 0, uses.len() => {
        triggers += matches!(uses[at].kind, Kind::Trigger(_)) as usize;
        is_lent |= matches!(uses[at].kind, Kind::Context);
        is_hidden |= matches!(uses[at].kind, Kind::Trigger(Cause::Hidden));
    });
    let fault = match (same_text(stage.name, STAGE), triggers) {
        (false, 0) => return Ok(()),
        (false, _) => "takes `On`, so it is an observer and no schedule can run it; list it under `observers`",
        _ if step.is_exclusive() => {
            "takes the whole world, which no observer can; give it `ecs::On<SomeEvent>` and `Commands`, and call `queue`"
        }
        (true, 0) => "is listed as an observer, but observes nothing; give it a parameter `ecs::On<SomeEvent>`",
        (true, 2..) => "takes `On` twice, but an observer has one cause; split it into two observers",
        _ if is_hidden => {
            "would never run; spell out `On<Added<T>>` or `On<Removing<T>>`, without an alias or a type parameter in their place"
        }
        _ if is_lent => {
            "takes a `Ctx`, but nothing is lent to an observer; use a resource, or send an event to a system"
        }
        _ if step.system.decides => "returns `bool`, but an observer is no condition; return nothing",
        _ => return Ok(()),
    };
    Err(Message::of(&["`", step.name, "` ", fault]))
}

// SAFETY: it reaches nothing of the world, and the context only as what `Kind::Trigger` says that it is.
unsafe impl<W, E: 'static> ParamIn<W> for On<'_, E> {
    const ACCESS: Access = Access::One(
        Kind::Trigger(&if is_of_column::<E>() { Cause::Hidden } else { Cause::Event(TypeId::of::<E>()) }),
        0,
    );

    #[inline(always)]
    unsafe fn hold<'w>(_: &mut Fetch<'w, W>, context: *mut ()) -> On<'w, E> {
        // SAFETY: `check_place` admits this access only in an observer, once and without a `Ctx`. `run` lends it a
        // trigger, whose event it has found to be of the type in `ACCESS`.
        unsafe {
            let Trigger { event, route } = &mut *context.cast::<Trigger<'_>>();
            On { event: &mut *core::ptr::from_mut::<dyn Any>(*event).cast(), route }
        }
    }
}

// SAFETY: as for any `On`.
unsafe impl<W: Has<E::Component>, E: ColumnEvent> ParamIn<W> for OnColumn<On<'_, E>> {
    const ACCESS: Access =
        Access::One(Kind::Trigger(&if E::IS_ADDITION { Cause::Added(W::ID) } else { Cause::Removing(W::ID) }), 0);

    #[inline(always)]
    unsafe fn hold<'w>(_: &mut Fetch<'w, W>, context: *mut ()) -> On<'w, E> {
        // SAFETY: the context is a trigger, as for any `On`.
        let route = unsafe { &mut (*context.cast::<Trigger<'_>>()).route };
        // A box of no size allocates nothing.
        On { event: Box::leak(Box::new(E::VALUE)), route }
    }
}

/// The arrays that [`Observers`] borrow.
pub struct ObserverTable<const N: usize> {
    causes: [Cause; N],
    names: [&'static str; N],
    /// Those of additions and those of removals, each with their number.
    watchers: [([Watcher; N], usize); 2],
}

/// How many observers a `W` has. A set among them counts by its members.
#[must_use]
pub const fn count_observers<W: Scheduled>() -> usize {
    plan::<W>().steps.len()
}

impl<const N: usize> ObserverTable<N> {
    /// Reads the last plan of a `W`, which has `N` steps.
    #[must_use]
    pub const fn new<W: Scheduled>() -> Self {
        let watchers = [([Watcher { at: 0, column: 0 }; N], 0); 2];
        let (mut table, steps) = (Self { causes: [Cause::Added(0); N], names: [""; N], watchers }, plan::<W>().steps);
        repeat!(at in 0, N => {
            let cause = *steps[at].system.access.cause().expect("an observer has a cause");
            (table.causes[at], table.names[at]) = (cause, steps[at].name);
            if let Cause::Added(column) | Cause::Removing(column) = cause {
                let (list, len) = &mut table.watchers[matches!(cause, Cause::Removing(_)) as usize];
                list[*len] = Watcher { at, column };
                *len += 1;
            }
        });
        table
    }

    /// The observers of that `W`.
    #[must_use]
    pub const fn observers<W: Scheduled>(&'static self) -> Observers {
        let Self { causes, names, watchers: [added, removing] } = self;
        let (additions, removals) = (added.0.split_at(added.1).0, removing.0.split_at(removing.1).0);
        Observers { causes, names, additions, removals, schedule: plan::<W>().id, run: run::<W> }
    }
}

const fn plan<W: Scheduled>() -> &'static Plan {
    W::PLANS[W::PLANS.len() - 1]
}

#[inline(always)]
fn run<W: Scheduled>(state: &mut WorldState, at: usize, trigger: &mut Trigger<'_>) {
    let (plan, state) = (const { plan::<W>() }, state.typed_mut::<W>().state_mut());
    let step = &plan.steps[at];
    // In the code of a trigger both types are constants, so this costs nothing.
    if let Cause::Event(event) = W::__OBSERVERS.causes[at] {
        assert!(event == (*trigger.event).type_id(), "an observer runs for its own event");
    }
    let Entry::Shared(entry) = step.system.entry else { unreachable!("an observer runs once, and takes no world") };
    let turn = Turn { schedule: plan.id, context: core::ptr::from_mut(trigger).cast(), shared: false };
    {
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = step.name, schedule = plan.name).entered();
        #[cfg(feature = "inspect")]
        let _timing = super::probing::start_uncounted(state, plan, at);
        // SAFETY: the world is a `W` and is borrowed mutably, so no other system is running. By `check_place`, this one
        // takes the context for a trigger and for nothing else.
        unsafe { entry(state, &turn, Position { step: at, first_slot: step.first_slot }) };
    }
    state.collect_reactions(plan.id, step.first_slot..step.end_slot, at);
}

impl Access {
    const fn cause(&self) -> Option<&'static Cause> {
        match *self {
            Self::One(Kind::Trigger(cause), _) => Some(cause),
            Self::All(parts) | Self::Optional(parts) => {
                repeat!(at in 0, parts.len() => {
                    if let found @ Some(_) = parts[at].cause() {
                        return found;
                    }
                });
                None
            }
            _ => None,
        }
    }
}
