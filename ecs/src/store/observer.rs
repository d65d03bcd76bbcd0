//! The observers of a world as constant data, and the choice of those that a cause runs.

#![forbid(unsafe_code)]

use super::reaction::Reacting;
use super::{Declared, EventInfo, HasRelation, Store, WorldState};
use crate::base::bits::ones;
use crate::base::message::repeat;
use crate::entity::{Entity, Error};
use crate::relation::{Relation, Relations};
use core::any::{Any, TypeId};

/// What runs an observer.
#[derive(Clone, Copy)]
pub enum Cause {
    /// A triggered event of this type.
    Event(TypeId),
    /// An `Added` or a `Removing` that the macros have taken for an event. The planner refuses it.
    Hidden,
    /// An entity has got a value in this column.
    Added(usize),
    /// An entity is about to lose its value in this column.
    Removing(usize),
}

/// An observer of a column.
#[derive(Clone, Copy)]
pub(crate) struct Watcher {
    /// Its position among all observers.
    pub(crate) at: usize,
    pub(crate) column: usize,
}

impl Watcher {
    pub(super) const fn any(watchers: &[Self], column: usize) -> bool {
        repeat!(at in 0, watchers.len() => {
            if watchers[at].column == column {
                return true;
            }
        });
        false
    }
}

/// The observers of one world type, in the order in which they run.
pub struct Observers {
    pub(crate) causes: &'static [Cause],
    pub(crate) names: &'static [&'static str],
    /// Those of `Added`, and those of `Removing`.
    pub(crate) additions: &'static [Watcher],
    pub(crate) removals: &'static [Watcher],
    /// The id of the plan that has their slots.
    pub(crate) schedule: usize,
    /// Runs the one at a position, and queues its commands.
    pub(crate) run: fn(&mut WorldState, usize, &mut Trigger<'_>),
}

/// What an observer is told.
pub(crate) struct Trigger<'a> {
    pub(crate) event: &'a mut dyn Any,
    pub(crate) route: Route,
}

/// Where an event started, and how far it has come.
#[derive(Debug)]
pub(crate) struct Route {
    pub(crate) origin: Entity,
    pub(crate) entity: Entity,
    pub(crate) is_stopped: bool,
}

impl<'a> Trigger<'a> {
    #[inline(always)]
    fn new(event: &'a mut dyn Any, entity: Entity) -> Self {
        Self { event, route: Route { origin: entity, entity, is_stopped: false } }
    }
}

impl Observers {
    pub(crate) const NONE: &Self =
        &Self { causes: &[], names: &[], additions: &[], removals: &[], schedule: 0, run: |_, _, _| () };
}

/// The way of an event that is listed with `#[climbs(..)]`.
pub(crate) struct Climb {
    event: TypeId,
    parent: fn(&WorldState, Entity) -> Option<Entity>,
}

impl EventInfo {
    /// The same event `E`, which climbs `R`.
    #[must_use]
    pub const fn climbing<W: HasRelation<R>, E: 'static, R: Relation>(mut self) -> Self {
        assert!(
            R::ONE_TARGET && R::ACYCLIC,
            "an event can only climb a relation with one way up; give it `#[relation(one_target, acyclic)]`"
        );
        self.climb = Some(
            const {
                &Climb {
                    event: TypeId::of::<E>(),
                    parent: |state, child| Relations::<R>(state.edges(<W as HasRelation<R>>::ID)).target(child),
                }
            },
        );
        self
    }
}

/// A bit for each of the first 64 items that passes the test.
///
/// Type ids cannot be compared in a constant. In these short loops the optimizer does so, and leaves only the result.
#[inline(always)]
fn passing<T>(items: &[T], test: impl Fn(&T) -> bool + Copy) -> u64 {
    #[inline(always)]
    fn octet<T>(items: &[T], first: usize, test: impl Fn(&T) -> bool) -> u64 {
        let mut mask = 0;
        repeat!(at in first, items.len().min(first + 8) => { mask |= u64::from(test(&items[at])) << at; });
        mask
    }
    macro_rules! octets {
        ($($first:literal)*) => { $(octet(items, $first, test))|* };
    }
    octets!(0 8 16 24 32 40 48 56)
}

impl<W: Declared> Store<W> {
    /// Runs the observers of an event, at a living entity or at none, and applies their commands.
    #[inline]
    pub(crate) fn trigger<E: 'static>(&mut self, entity: Option<Entity>, mut event: E) -> Result<(), Error> {
        entity.map_or(Ok(()), |entity| self.state().entities.check(entity))?;
        if const { !Self::IS_OBSERVED } {
            return Ok(());
        }
        let (call, mut trigger) = (Reacting(self), Trigger::new(&mut event, entity.unwrap_or(Entity::NOWHERE)));
        let (state, id) = (call.0.state_mut(), TypeId::of::<E>());
        loop {
            Self::observe_event(state, id, &mut trigger);
            let climb = Self::climb(id).filter(|_| entity.is_some() && !trigger.route.is_stopped);
            match climb.and_then(|climb| (climb.parent)(state, trigger.route.entity)) {
                Some(parent) => trigger.route.entity = parent,
                None => return call.finish(),
            }
        }
    }

    #[inline(always)]
    fn observe_event(state: &mut WorldState, event: TypeId, trigger: &mut Trigger<'_>) {
        let observes = |it: &Cause| matches!(*it, Cause::Event(observed) if observed == event);
        macro_rules! word {
            ($word:expr) => {
                for bit in ones(passing(&W::__OBSERVERS.causes[$word * 64..], observes)) {
                    (W::__OBSERVERS.run)(state, $word * 64 + bit, trigger);
                }
            };
        }
        // The optimizer would not unroll a loop over the words, and so not compare the types.
        macro_rules! words {
            ($($word:literal)*) => { $(if const { Self::OBSERVER_WORDS > $word } { word!($word) })* };
        }
        words!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        if const { Self::OBSERVER_WORDS > 16 } {
            repeat!(at in 16, Self::OBSERVER_WORDS => { word!(at) });
        }
    }

    const OBSERVER_WORDS: usize = W::__OBSERVERS.causes.len().div_ceil(64);

    /// The listed events from the first that climbs to the last.
    const CLIMBERS: &'static [EventInfo] = {
        let mut events = W::CATALOG.events;
        while let [EventInfo { climb: None, .. }, rest @ ..] | [rest @ .., EventInfo { climb: None, .. }] = events {
            events = rest;
        }
        events
    };

    #[inline(always)]
    fn climb(event: TypeId) -> Option<&'static Climb> {
        let events = Self::CLIMBERS;
        repeat!(word in 0, events.len().div_ceil(64) => {
            let found = passing(&events[word * 64..], |it| it.climb.is_some_and(|climb| climb.event == event));
            if let Some(bit) = ones(found).next() {
                return events[word * 64 + bit].climb;
            }
        });
        None
    }
}

impl WorldState {
    /// Runs the observers of what [`WorldState::follow_additions`] has noted for a living entity.
    #[inline]
    pub(crate) fn observe_additions(&mut self, observers: &Observers, entity: Entity) {
        for watcher in observers.additions {
            if self.reactions.added.contains(&watcher.column) {
                (observers.run)(self, watcher.at, &mut Trigger::new(&mut (), entity));
            }
        }
        self.reactions.added.clear();
    }

    /// Runs the observers of what a living entity has in the columns that are `chosen`.
    #[inline]
    pub(super) fn observe_removals(&mut self, observers: &Observers, entity: Entity, chosen: impl Fn(usize) -> bool) {
        for watcher in observers.removals {
            if chosen(watcher.column) && self.storage.view(watcher.column).present().has(entity.slot()) {
                (observers.run)(self, watcher.at, &mut Trigger::new(&mut (), entity));
            }
        }
    }
}
