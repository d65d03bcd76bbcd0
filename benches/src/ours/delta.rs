//! Changes, through `#[filter(Changed)]`.

use super::{Health, Mana, Position, Velocity, actor, spawned};
use crate::harness::{CHANGED, Suite, USUAL};
use crate::workload::delta::*;
use ecs::prelude::*;
use ecs::{Has, HasResource, Runs};

/// What the observers of `T` have seen.
#[derive(Default)]
pub struct Total<T>(pub i64, std::marker::PhantomData<T>);

/// `N` tells several observers of one component apart.
#[system]
#[filter(Changed)]
pub fn watch<T: Component + Value, const N: usize>(#[read] component: &T, mut total: ResMut<Total<T>>) {
    total.0 = total.0.wrapping_add(component.value());
}

#[system]
fn heal(#[write] health: &mut Health) {
    health.hp = health.hp.wrapping_add(1);
}

macro_rules! watchers {
    ($($n:literal)*) => { schedule! { Fifty { stage observe in order { $(watch::<Health, $n>),* } } } };
}
watchers!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24
    25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49);

schedule! {
    One { stage observe { watch::<Health, 0> } }
    Three { stage observe { watch::<Position, 0>, watch::<Health, 0>, watch::<Mana, 0> } }
    Heal { stage update { heal -> watch::<Health, 0> } }
}

world! { struct Watched { components: [Health], resources: [Total<Health>], schedules: [One] } }
world! { struct Crowded { components: [Health], resources: [Total<Health>], schedules: [Fifty] } }
world! { struct Healing { components: [Health], resources: [Total<Health>], schedules: [Heal] } }
world! {
    struct Actors {
        components: [Position, Velocity, Health, Mana],
        resources: [Total<Position>, Total<Health>, Total<Mana>],
        schedules: [Three],
    }
}

pub fn take_total<T, W: HasResource<Total<T>>>(world: &mut W) -> u64 {
    std::mem::take(&mut world.resource_mut().0) as u64
}

#[inline(always)]
pub fn write<T: Component + Value, W: Has<T>>(world: &mut W, driver: &mut Driver<Entity>) {
    driver.write(
        #[inline(always)]
        |id, value: T| world.set(id, value).unwrap(),
    );
}

/// Entities with a `T`, whose spawn the observers have consumed.
pub fn driven<T: Component + Value, W, S>(delta: Delta) -> (W, Driver<Entity>)
where
    W: Default + Has<T> + HasResource<Total<T>> + Runs<S>,
{
    let (mut world, ids) = spawned::<W, _>(delta.entities, |_| T::new(0));
    world.run::<S>();
    take_total::<T, W>(&mut world);
    (world, Driver::new(delta, ids))
}

fn writes<W: Default + Has<Health> + HasResource<Total<Health>> + Runs<S>, S>(suite: &mut Suite, delta: Delta) {
    suite.case(delta.name, "set", USUAL | CHANGED).steady(
        || driven::<Health, W, S>(delta),
        |(world, driver)| write::<Health, W>(world, driver),
        |(world, _)| {
            world.run::<S>();
            take_total::<Health, W>(world)
        },
    );
}

fn three_totals(world: &mut Actors) -> u64 {
    let totals = [take_total::<Position, _>(world), take_total::<Health, _>(world), take_total::<Mana, _>(world)];
    totals.into_iter().fold(0, u64::wrapping_add)
}

pub fn cases(suite: &mut Suite) {
    for delta in sparse() {
        suite.case(delta.name, "Changed", USUAL | CHANGED).steady(
            || driven::<Health, Watched, One>(delta),
            |(world, driver)| {
                write::<Health, _>(world, driver);
                world.run::<One>();
            },
            |(world, _)| take_total::<Health, _>(world),
        );
    }
    for delta in THREE_OBSERVERS {
        suite.case(delta.name, "Changed", USUAL | CHANGED).steady(
            || {
                let (mut world, ids) = spawned::<Actors, _>(delta.entities, actor);
                world.run::<Three>();
                three_totals(&mut world);
                (world, Driver::new(delta, ids))
            },
            |(world, driver)| {
                write::<Position, _>(world, driver);
                write::<Health, _>(world, driver);
                write::<Mana, _>(world, driver);
                world.run::<Three>();
            },
            |(world, _)| three_totals(world),
        );
    }
    suite.case(ALL_CHANGED, "Changed", USUAL | CHANGED).steady(
        || spawned::<Healing, _>(ALL_CHANGED_ENTITIES, |_| Health::new(0)).0,
        super::run::<_, Heal>,
        take_total::<Health, _>,
    );
    writes::<Watched, One>(suite, WATCHED_WRITES[0].0);
    writes::<Crowded, Fifty>(suite, WATCHED_WRITES[1].0);
}
