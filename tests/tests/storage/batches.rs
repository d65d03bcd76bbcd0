//! `insert_batch` and `remove_batch`, with ids that repeat or are stale, and iterators that panic.

use crate::probe::{Probe, live};
use ecs::Error;
use ecs::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

#[derive(Component)]
struct Base;
/// Nothing observes it and it needs no drop, so it takes the shortest path.
#[derive(Component)]
struct Number(usize);
#[derive(Component, Default)]
struct Owner(#[expect(dead_code, reason = "it is only dropped")] Probe);

module! { trait Parts { components: [Base, Number, Owner] } }

in_each_layout!(
    Parts,
    (Base, Number),
    schedules: [],
    the_last_mention_of_an_entity_wins,
    an_insert_stops_at_a_stale_id,
    a_removal_stops_at_a_stale_or_repeated_id,
    what_came_before_a_panic_is_kept,
);

fn populated<W: Parts + Default>() -> (W, Vec<Entity>) {
    let mut world = W::default();
    let ids = world.spawn_batch((0..200).map(|_| Base));
    (world, ids)
}

fn numbers<W: Parts>(world: &W, ids: &[Entity]) -> Vec<usize> {
    let numbers: Vec<_> = ids.iter().filter_map(|&id| world.get::<Number>(id)).map(|number| number.0).collect();
    assert_eq!(world.query::<&Number>().count(), numbers.len());
    numbers
}

/// Gives the index of `ids[at]` to a new entity, and returns the old id.
fn renew<W: Parts>(world: &mut W, ids: &mut [Entity], at: usize) -> Entity {
    let stale = ids[at];
    world.despawn(stale).unwrap();
    ids[at] = world.spawn(Base);
    assert_eq!(ids[at].index(), stale.index());
    stale
}

fn the_last_mention_of_an_entity_wins<W: Parts + Default>() {
    let (mut world, ids) = populated::<W>();
    let order = [3, 4, 3, 130, 4, 5, 5].into_iter().enumerate();
    world.insert_batch(order.map(|(nth, at)| (ids[at], (Number(nth), Owner::default())))).unwrap();
    assert_eq!((numbers(&world, &ids), live()), (vec![2, 4, 6, 3], 4));
    world.remove_batch::<Owner>([ids[130], ids[3]]).unwrap();
    assert_eq!(live(), 2);
}

fn an_insert_stops_at_a_stale_id<W: Parts + Default>() {
    let (mut world, mut ids) = populated::<W>();
    let (given, stale) = (ids.clone(), renew(&mut world, &mut ids, 70));
    let mut items = given.into_iter().enumerate().map(|(n, id)| (id, (Number(n), Owner::default())));
    assert!(matches!(world.insert_batch(&mut items), Err(Error::Dead { entity, .. }) if entity == stale));
    assert_eq!((numbers(&world, &ids), live(), items.len()), ((0..70).collect(), 70, 129));
}

fn a_removal_stops_at_a_stale_or_repeated_id<W: Parts + Default>() {
    let (mut world, mut ids) = populated::<W>();
    let (mut given, stale) = (ids.clone().into_iter(), renew(&mut world, &mut ids, 70));
    world.insert_batch(ids.iter().enumerate().map(|(n, &id)| (id, Number(n)))).unwrap();
    assert!(matches!(world.remove_batch::<Number>(&mut given), Err(Error::Dead { entity, .. }) if entity == stale));
    assert_eq!((numbers(&world, &ids), given.len()), ((70..200).collect(), 129));

    let repeated = world.remove_batch::<Number>([ids[70], ids[71], ids[70], ids[72]]);
    assert!(matches!(repeated, Err(Error::Missing { entity, .. }) if entity == ids[70]));
    let far = Entity::from_bits(u64::MAX >> 1).unwrap();
    assert!(matches!(world.remove_batch::<Number>([far]), Err(Error::Dead { .. })));
    assert!(matches!(world.insert_batch([(far, Number(0))]), Err(Error::Dead { .. })));
    assert_eq!(numbers(&world, &ids), Vec::from_iter(72..200));
}

fn what_came_before_a_panic_is_kept<W: Parts + Default>() {
    for count in [0, 1, 63, 64, 65] {
        let (mut world, ids) = populated::<W>();
        let failing = |count| (0..count).chain(std::iter::from_fn(|| resume_unwind(Box::new(()))));
        let items = failing(count).map(|n| (ids[n], (Number(n), Owner::default())));
        assert!(catch_unwind(AssertUnwindSafe(|| world.insert_batch(items))).is_err());
        assert_eq!((numbers(&world, &ids), live()), ((0..count).collect(), count));

        let entities = failing(count / 2).map(|n| ids[n]);
        assert!(catch_unwind(AssertUnwindSafe(|| world.remove_batch::<Number>(entities))).is_err());
        assert_eq!(numbers(&world, &ids), Vec::from_iter(count / 2..count));
    }
}
