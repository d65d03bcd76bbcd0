//! The ways to find out what changed, side by side.

use super::delta::{Total, driven, take_total, watch, write};
use crate::harness::{Suite, USUAL};
use crate::workload::delta::{DETECTORS, DETECTORS_HEAP, Driver, Value};
use ecs::prelude::*;
use ecs::{Has, HasResource, Runs};

/// A component of two numbers, of which the first is written, and a world for it.
macro_rules! detected {
    ($name:ident [$($option:ident)?] $(#[$field:meta])?, $world:ident $schedule:ident $($system:tt)*) => {
        #[derive(Component, Clone, Copy, Default, PartialEq)]
        #[component($($option)?)]
        struct $name {
            $(#[$field])?
            value: i32,
            other: i32,
        }

        impl Value for $name {
            fn new(value: i32) -> Self {
                Self { value, other: 0 }
            }

            fn value(&self) -> i64 {
                self.value.into()
            }
        }

        schedule! { $schedule { stage observe { $($system)* } } }
        world! {
            struct $world { components: [$name], resources: [Total<$name>], events: [Entity], schedules: [$schedule] }
        }
    };
}

detected!(Marked [], MarkedWorld MarkedTick watch::<Marked, 0>);
detected!(Compared [compare], ComparedWorld ComparedTick watch::<Compared, 0>);
detected!(ByField [] #[component(track)], FieldWorld FieldTick watch_field);
detected!(Counted [versioned], CountedWorld CountedTick poll_versions);
detected!(Dated [stamped], DatedWorld DatedTick poll_stamps);
detected!(Announced [], AnnouncedWorld AnnouncedTick read_events);

#[system]
#[filter(Changed<field!(ByField.value)>)]
fn watch_field(#[read] component: &ByField, mut total: ResMut<Total<ByField>>) {
    total.0 += component.value();
}

/// Stands for a cache outside the world, which asks about every entry.
#[system]
fn poll_versions(
    entity: Entity,
    #[read] component: &Counted,
    history: History<Counted>,
    mut seen: Local<Vec<Option<u64>>>,
    mut total: ResMut<Total<Counted>>,
) {
    let (index, version) = (entity.index() as usize, history.version(entity));
    if index >= seen.len() {
        seen.resize(index + 1, None);
    }
    if std::mem::replace(&mut seen[index], version) != version {
        total.0 += component.value();
    }
}

#[system]
fn poll_stamps(entity: Entity, #[read] component: &Dated, history: History<Dated>, mut total: ResMut<Total<Dated>>) {
    if history.stamp(entity) == Some(history.tick() - 1) {
        total.0 += component.value();
    }
}

#[system]
fn read_events(mut written: EventReader<Entity>, values: Query<&Announced>, mut total: ResMut<Total<Announced>>) {
    total.0 += values.iter_many(written.read().copied()).map(Value::value).sum::<i64>();
}

fn detector<T: Component + Value, W, S>(
    suite: &mut Suite,
    variant: &'static str,
    write: impl Fn(&mut W, &mut Driver<Entity>),
) where
    W: Default + Has<T> + HasResource<Total<T>> + Runs<S>,
{
    let tick = |(world, driver): &mut (W, Driver<Entity>)| {
        write(world, driver);
        world.run::<S>();
    };
    suite.case(DETECTORS.name, variant, USUAL).steady(
        || driven::<T, W, S>(DETECTORS),
        tick,
        |(world, _)| take_total::<T, W>(world),
    );
    let after_one_tick = || {
        let mut state = driven::<T, W, S>(DETECTORS);
        tick(&mut state);
        state.0
    };
    suite.case(DETECTORS_HEAP, variant, USUAL).footprint(DETECTORS.entities, after_one_tick, take_total::<T, W>);
}

pub fn cases(suite: &mut Suite) {
    detector::<Marked, MarkedWorld, MarkedTick>(suite, "Changed", write::<Marked, _>);
    detector::<Compared, ComparedWorld, ComparedTick>(suite, "Changed, compare", write::<Compared, _>);
    detector::<ByField, FieldWorld, FieldTick>(suite, "Changed, one field", write::<ByField, _>);
    detector::<Counted, CountedWorld, CountedTick>(suite, "versions, all polled", write::<Counted, _>);
    detector::<Dated, DatedWorld, DatedTick>(suite, "stamps, all polled", write::<Dated, _>);
    detector::<Announced, AnnouncedWorld, AnnouncedTick>(suite, "events", |world, driver| {
        driver.write(
            #[inline(always)]
            |id, value: Announced| {
                world.set(id, value).unwrap();
                world.send(id);
            },
        );
    });
}
