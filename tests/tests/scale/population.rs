//! Millions of entities.

use crate::heap;
use ecs::prelude::*;

#[derive(Component)]
struct Position(u32);
#[derive(Component)]
struct Velocity(u32);
#[derive(Default)]
struct Seen(usize);

#[system(parallel)]
fn integrate(#[write] p: &mut Position, #[read] v: &Velocity) {
    p.0 += v.0;
}

#[system]
fn count_changes(query: Query<Entity, Changed<Position>>, mut seen: ResMut<Seen>) {
    seen.0 = query.count();
}

schedule! {
    Move { stage update { integrate } }
    Observe { stage update { count_changes } }
}
module! { trait Motion { components: [Position, Velocity], resources: [Seen] } }
world! { struct Blocks { include: [Motion], schedules: [Move, Observe] } }
world! { struct Groups { include: [Motion], groups: [(Position, Velocity)], schedules: [Move, Observe] } }
world! { struct Sectors { include: [Motion], sectors: [(Position, Velocity)], schedules: [Move, Observe] } }

#[test]
fn ten_million_entities_are_spawned_moved_and_observed() {
    const COUNT: u32 = 10_000_000;
    let mut world = Blocks::default();
    let entities = world.spawn_batch((0..COUNT).map(|n| (Position(n), Velocity(2))));
    world.run::<Move>();
    world.run::<Observe>();
    assert_eq!([world.len(), world.resource::<Seen>().0], [COUNT as usize; 2]);
    let positions = world.query::<&Position>();
    assert!(positions.chunks().flatten().map(|p| p.0).eq(2..COUNT + 2));

    let (first, last) = (entities[0], entities[entities.len() - 1]);
    world.set(first, Position(0)).unwrap();
    world.set(last, Position(0)).unwrap();
    world.run::<Observe>();
    assert_eq!(world.resource::<Seen>().0, 2);

    world.despawn(last).unwrap();
    let newcomer = world.spawn((Position(7), Velocity(0)));
    assert_eq!(newcomer.index(), last.index());
    assert!(!world.contains(last));
    assert_eq!(heap::account().empty_requests, 0);
}

/// The bytes held for a million entities, and then for every `stride`th up to a thousand of them.
fn bytes_before_and_after_shrinking<W: Motion + Default>(stride: usize) -> (isize, isize) {
    let start = heap::account().held;
    let mut world = W::default();
    let entities = world.spawn_batch((0..1_000_000).map(|n| (Position(n), Velocity(n))));
    let full = heap::account().held - start - size_of_val(&entities[..]) as isize;
    for (nth, entity) in entities.into_iter().enumerate() {
        if nth % stride != 0 || nth / stride >= 1000 {
            world.despawn(entity).unwrap();
        }
    }
    world.shrink_to_fit();
    let shrunk = heap::account().held - start;

    let mut kept: Vec<_> = world.query::<(&Position, &Velocity)>().iter().map(|(p, v)| (p.0, v.0)).collect();
    kept.sort_unstable();
    assert!(kept.into_iter().eq((0..1000).map(|nth| (nth * stride as u32, nth * stride as u32))));
    (full, shrunk)
}

fn in_each_layout(stride: usize) -> [(isize, isize); 3] {
    [
        bytes_before_and_after_shrinking::<Blocks>(stride),
        bytes_before_and_after_shrinking::<Groups>(stride),
        bytes_before_and_after_shrinking::<Sectors>(stride),
    ]
}

#[test]
fn shrinking_a_million_entities_to_the_first_thousand_returns_the_memory() {
    for (full, shrunk) in in_each_layout(1) {
        assert!(shrunk < full / 50, "{shrunk} of {full} bytes are still held");
    }
}

/// The tables that go by entity index reach as far as the highest living one.
#[test]
fn shrinking_to_a_scattered_thousand_keeps_at_most_ten_bytes_an_index() {
    for (full, shrunk) in in_each_layout(1000) {
        assert!(shrunk < 10_000_000 && shrunk < full * 2 / 3, "{shrunk} of {full} bytes are still held");
    }
}
