//! States: what a world stores for each, how the next is asked for, and what a transition does.

#![forbid(unsafe_code)]

use super::{Side, Step};
use crate::base::message::same_text;
use crate::component::Storable;
use crate::store::{CommandBuffer, CommandName, Has, HasResource, Store, WorldState};
use crate::system::{Param, Repeatable, Shareable};
use alloc::vec::Vec;

/// A world that lists `S` under `states`.
///
/// It is a bound for generic code, like [`Has`].
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` does not list the state `{S}`",
    label = "needs `{S}`",
    note = "add `{S}` to `states: [..]` in its `world!`, or include a module that lists it",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: HasState<{S}>`"
)]
pub trait HasState<S>: HasResource<S> + HasResource<Request<S>> + Has<DespawnOnExit<S>> {}

#[diagnostic::do_not_recommend]
impl<W: HasResource<S> + HasResource<Request<S>> + Has<DespawnOnExit<S>>, S> HasState<S> for W {}

/// A component whose entity is despawned when the state leaves this value. Listing the state lists it too.
///
/// ```
/// # use ecs::prelude::*; #[derive(PartialEq, Default)] enum Phase { #[default] Menu, Playing }
/// # schedule! { Tick { transition Phase {} } } world! { struct Game { states: [Phase], schedules: [Tick] } }
/// # let mut game = Game::default();
/// let button = game.spawn(ecs::DespawnOnExit(Phase::Menu));
/// game.set_state(Phase::Playing);
/// game.run::<Tick>();
/// assert!(!game.contains(button));
/// ```
#[derive(ecs_macros::Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DespawnOnExit<S>(pub S);

/// What the next transition of a state has to do. As a resource, it is in every copy and save of the world.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Request<S> {
    next: Option<S>,
    /// Whether the initial value has been entered.
    started: bool,
}

impl<S> Default for Request<S> {
    fn default() -> Self {
        Self { next: None, started: false }
    }
}

/// Asks for the next value of a state.
pub(crate) fn request<W: HasState<S>, S>(store: &mut Store<W>, next: S) {
    store.split().0.resource_mut::<Request<S>>().next = Some(next);
}

/// A system parameter that asks for the next value of a state, which comes at its next `transition`.
///
/// Requests are queued as [`Commands`](crate::Commands) are, so they conflict with nothing, and the last in plan
/// order wins.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(PartialEq, Debug, Default)] enum Phase { #[default] Menu, Playing }
/// #[system] fn start(mut next: ecs::NextState<Phase>) { next.set(Phase::Playing); }
/// schedule! { Tick { stage input { start if in_state(Phase::Menu) } transition Phase {} } }
/// world! { struct Game { states: [Phase], schedules: [Tick] } }
/// # let mut game = Game::default();
/// game.run::<Tick>();
/// assert_eq!(*game.resource::<Phase>(), Phase::Playing);
/// ```
pub struct NextState<'a, S> {
    buffer: &'a mut CommandBuffer,
    /// Queues a request for the world that the buffer belongs to.
    push: fn(&mut CommandBuffer, S),
}

impl<'a, S: Storable> NextState<'a, S> {
    #[inline(always)]
    pub(super) fn new<W: HasState<S>>(buffer: &'a mut CommandBuffer) -> Self {
        let push = |buffer: &mut CommandBuffer, next| {
            // Only a command that fails shows its name.
            buffer.push::<W, { CommandName::Insert as usize }, _>(|store: &mut Store<W>| {
                request(store, next);
                Ok(())
            });
        };
        Self { buffer, push }
    }
}

impl<S> NextState<'_, S> {
    /// Asks for `next`, in place of any earlier request. If it is the current value, no transition happens.
    #[inline]
    pub fn set(&mut self, next: S) {
        (self.push)(self.buffer, next);
    }
}

impl<S: 'static> Param for NextState<'_, S> {
    type Item<'a> = NextState<'a, S>;
    type Held<'w> = NextState<'w, S>;
    type Needs = ();
    type Part = CommandBuffer;
    const SHAREABLE: bool = true;

    #[inline(always)]
    fn item<'a>(held: &'a mut Self::Held<'_>) -> NextState<'a, S> {
        NextState { buffer: held.buffer, push: held.push }
    }

    #[inline(always)]
    fn swap_part(held: &mut Self::Held<'_>, part: &mut CommandBuffer) {
        core::mem::swap(held.buffer, part);
    }

    #[inline(always)]
    fn fork<'a>(held: &'a Self::Held<'_>, part: &'a mut CommandBuffer) -> NextState<'a, S> {
        NextState { buffer: part, push: held.push }
    }

    fn append(total: &mut CommandBuffer, mut part: CommandBuffer) {
        total.append(&mut part);
    }
}

impl<S> Repeatable for NextState<'_, S> {}
impl<S> Shareable for NextState<'_, S> {}

/// The pattern of an `in_state`, an `enter` or an `exit`. `schedule!` implements this.
pub trait Pattern<S> {
    /// Whether the value matches.
    fn matches(state: &S) -> bool;
}

/// The name in the label of the step that tests a pattern. No function can have it.
pub(super) const IN_STATE: &str = "(in_state)";

impl Step {
    pub(super) const fn tests_state(&self) -> bool {
        self.expects.is_some() && same_text(self.system.label.name, IN_STATE)
    }
}

/// The executor, as a transition sees it. A block may replace the world, so no borrow of that outlasts one.
pub(super) trait Blocks {
    fn world(&mut self) -> &mut WorldState;
    /// Runs the blocks of one side that match the current value.
    fn run(&mut self, side: Side);
}

/// The transition of one state in one type of world.
pub struct Machine {
    /// The id of the state's resource.
    pub(super) state: usize,
    /// Whether there is anything to do.
    pub(super) is_due: fn(&mut WorldState) -> bool,
    pub(super) run: fn(&mut dyn Blocks),
}

impl Machine {
    pub(super) const fn of<W: HasState<S>, S: PartialEq + Storable>() -> Self {
        Self { state: <W as HasResource<S>>::ID, is_due: is_due::<W, S>, run: transition::<W, S> }
    }
}

#[inline]
fn is_due<W: HasState<S>, S>(world: &mut WorldState) -> bool {
    let request = world.typed_mut::<W>().resource::<Request<S>>();
    request.next.is_some() || !request.started
}

fn transition<W: HasState<S>, S: PartialEq + Storable>(blocks: &mut dyn Blocks) {
    // It is taken first, so what the blocks ask for waits for the next transition.
    let mut request = blocks.world().typed_mut::<W>().split().0.resource_mut::<Request<S>>();
    let Request { next, started } = core::mem::replace(&mut *request, Request { next: None, started: true });
    if !started {
        blocks.run(Side::Enter);
    }
    let Some(next) = next.filter(|next| next != blocks.world().typed_mut::<W>().resource::<S>()) else { return };
    blocks.run(Side::Exit);
    let store = blocks.world().typed_mut::<W>();
    despawn_scoped::<W, S>(store);
    *store.split().0.resource_mut::<S>() = next;
    blocks.run(Side::Enter);
}

/// Despawns the entities that belong to the current value, in the order of their indices.
fn despawn_scoped<W: HasState<S>, S: PartialEq + Storable>(store: &mut Store<W>) {
    let (column, current) = (store.column::<DespawnOnExit<S>>(), store.resource::<S>());
    let belongs = |&index: &usize| column.get(index).is_some_and(|scope| scope.0 == *current);
    let indices = column.view().present().indices().filter(belongs);
    let entities: Vec<_> = indices.map(|index| store.state().entities.at(index)).collect();
    for entity in entities {
        // An earlier one may have taken it along.
        _ = store.despawn(entity);
    }
}
