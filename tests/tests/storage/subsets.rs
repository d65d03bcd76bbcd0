//! Queries over a range of indices and over a list of entities.

use ecs::prelude::*;
use std::ops::{Bound, RangeBounds};

#[derive(Component)]
struct A(u32);
#[derive(Component)]
struct B;
#[derive(Default)]
struct Changes(Vec<u32>);

#[system]
fn observe(query: Query<Entity, Changed<A>>, mut changes: ResMut<Changes>) {
    changes.0 = query.iter().map(Entity::index).collect();
}

schedule! { Tick { stage update { observe } } }
module! { trait Parts { components: [A, B], resources: [Changes] } }

in_each_layout!(
    Parts,
    (A, B),
    schedules: [Tick],
    a_range_keeps_the_indices_within_any_bounds,
    two_ranges_intersect,
    a_range_comes_by_index_and_marks_only_itself,
    a_list_keeps_its_order_and_leaves_out_what_does_not_match,
    a_list_writes_once_per_mention,
);

/// A world in which each `A` starts as its entity's index.
fn populated<W: Parts + ecs::Runs<Tick> + Default>() -> (W, Vec<Entity>) {
    let mut world = W::default();
    let entities = world.spawn_batch((0..200).map(|n| (A(n), B)));
    world.run::<Tick>();
    (world, entities)
}

fn a_range_keeps_the_indices_within_any_bounds<W: Parts + ecs::Runs<Tick> + Default>() {
    let (world, _) = populated::<W>();
    let ends: &[u32] = if cfg!(miri) { &[64, u32::MAX] } else { &[0, 1, 63, 64, 65, 128, 199, 200, u32::MAX] };
    let bounds = || ends.iter().flat_map(|&n| [Bound::Included(n), Bound::Excluded(n)]).chain([Bound::Unbounded]);
    for range in bounds().flat_map(|start| bounds().map(move |end| (start, end))) {
        let query = world.query::<(&A, &B)>().within(range);
        let expected: Vec<u32> = (0..200).filter(|n| range.contains(n)).collect();
        assert_eq!(query.iter().map(|(a, _)| a.0).collect::<Vec<_>>(), expected, "{range:?}");
        assert_eq!((query.count(), query.is_empty()), (expected.len(), expected.is_empty()), "{range:?}");
    }
}

fn two_ranges_intersect<W: Parts + ecs::Runs<Tick> + Default>() {
    let (world, entities) = populated::<W>();
    let query = world.query::<&A>().within(10..70).within(68..);
    assert_eq!(query.chunks().flatten().map(|a| a.0).collect::<Vec<_>>(), [68, 69]);
    assert_eq!([67, 68, 70].map(|n| query.contains(entities[n])), [false, true, false]);
}

fn a_range_comes_by_index_and_marks_only_itself<W: Parts + ecs::Runs<Tick> + Default>() {
    let (mut world, entities) = populated::<W>();
    // This takes it to the end of a group.
    world.remove::<B>(entities[62]).unwrap();
    world.insert(entities[62], B).unwrap();
    let mut order = Vec::new();
    world.query_mut::<(&mut A, &B)>().within(62..66).for_each(|(a, _)| order.push(a.0));
    assert_eq!(order, [62, 63, 64, 65]);
    world.run::<Tick>();
    assert_eq!(world.resource::<Changes>().0, order);
}

fn a_list_keeps_its_order_and_leaves_out_what_does_not_match<W: Parts + ecs::Runs<Tick> + Default>() {
    let (mut world, entities) = populated::<W>();
    world.despawn(entities[5]).unwrap();
    world.spawn((A(999), B));
    world.remove::<B>(entities[6]).unwrap();
    let forged = Entity::from_bits(u64::MAX).unwrap();
    let list = [150, 5, 2, 6, 150].map(|n| entities[n]).into_iter().chain([forged]);
    let query = world.query::<(&A, &B)>();
    assert_eq!(query.iter_many(list).map(|(a, _)| a.0).collect::<Vec<_>>(), [150, 2, 150]);
}

fn a_list_writes_once_per_mention<W: Parts + ecs::Runs<Tick> + Default>() {
    let (mut world, entities) = populated::<W>();
    world.query_mut::<&mut A>().for_each_many([100, 3, 100].map(|n| entities[n]), |a| a.0 += 1);
    assert_eq!([3, 100].map(|n| world.get::<A>(entities[n]).unwrap().0), [4, 102]);
    world.run::<Tick>();
    assert_eq!(world.resource::<Changes>().0, [3, 100]);
}
