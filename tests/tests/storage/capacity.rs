//! `reserve`, `clear`, `shrink_to_fit` and the memory report.

use crate::heap;
use ecs::prelude::*;

#[derive(Component)]
struct Cargo([u64; 32]);
#[derive(Component)]
struct Tag(u32);
#[derive(Default)]
struct Score(u32);

module! { trait Parts { components: [Cargo, Tag], resources: [Score] } }

in_each_layout!(
    Parts,
    (Cargo, Tag),
    schedules: [],
    reserving_makes_room_for_the_values,
    old_handles_stay_dead_after_a_clear,
    clear_keeps_resources_and_memory,
    shrinking_returns_memory_and_keeps_values,
    the_report_is_close_to_what_the_allocator_gave,
);

const COUNT: u32 = if cfg!(miri) { 600 } else { 5000 };
const VALUES: isize = COUNT as isize * size_of::<Cargo>() as isize;

fn fill(world: &mut impl Parts) -> Vec<Entity> {
    world.spawn_batch((0..COUNT).map(|n| (Cargo([u64::from(n); 32]), Tag(n))))
}

/// How many more bytes are held after `action`.
fn growth(action: impl FnOnce()) -> isize {
    let before = heap::account().held;
    action();
    heap::account().held - before
}

fn reserving_makes_room_for_the_values<W: Parts + Default>() {
    let mut world = W::default();
    assert!(growth(|| world.reserve::<(Cargo, Tag)>(COUNT as usize)) >= VALUES);
    assert!(world.is_empty());
    let more = growth(|| _ = fill(&mut world));
    assert!(more < VALUES / 4, "{more} more bytes");
}

fn old_handles_stay_dead_after_a_clear<W: Parts + Default>() {
    for shrink in [false, true] {
        let mut world = W::default();
        let old = world.spawn_batch((0..70).map(Tag));
        world.clear();
        if shrink {
            world.shrink_to_fit();
        }
        let new = world.spawn_batch((0..70).map(Tag));
        assert_eq!(old[69].index(), new[69].index());
        for entity in old {
            assert!(!world.contains(entity) && world.get::<Tag>(entity).is_none() && world.despawn(entity).is_err());
        }
        assert_eq!(world.len(), 70);
    }
}

fn clear_keeps_resources_and_memory<W: Parts + Default>() {
    let mut world = W::default();
    fill(&mut world);
    world.resource_mut::<Score>().0 = 3;
    world.clear();
    assert_eq!((world.len(), world.query::<&Tag>().count(), world.resource::<Score>().0), (0, 0, 3));
    let more = growth(|| _ = fill(&mut world));
    assert!(more < VALUES / 4, "{more} more bytes");
}

fn shrinking_returns_memory_and_keeps_values<W: Parts + Default>() {
    let mut world = W::default();
    let entities = fill(&mut world);
    let (gone, kept) = entities.split_at(entities.len() - 10);
    gone.iter().for_each(|&entity| world.despawn(entity).unwrap());
    assert!(growth(|| world.shrink_to_fit()) < -VALUES / 2);
    for (&entity, n) in kept.iter().zip(COUNT - 10..) {
        assert_eq!(world.get::<Cargo>(entity).unwrap().0, [u64::from(n); 32]);
        assert_eq!(world.get::<Tag>(entity).unwrap().0, n);
    }
}

fn the_report_is_close_to_what_the_allocator_gave<W: Parts + Default>() {
    let mut world = W::default();
    let empty = world.memory().bytes;
    let held = growth(|| _ = fill(&mut world)) as usize;
    let report = world.memory();
    assert!((report.bytes - empty).abs_diff(held) < held / 20, "{held} bytes are held:\n{report}");
    let rows: Vec<_> = report.components.iter().map(|row| (row.name, row.len)).collect();
    assert_eq!(rows, [("Cargo", COUNT as usize), ("Tag", COUNT as usize)]);
}

#[test]
fn occupancy_shows_what_a_group_would_pack() {
    fn report<W: Parts + Default>() -> ecs::MemoryReport {
        let mut world = W::default();
        for entity in world.spawn_batch((0..256).map(Tag)).into_iter().step_by(16) {
            world.insert(entity, Cargo([0; 32])).unwrap();
        }
        world.memory()
    }
    world! { struct Loose { include: [Parts] } }
    world! { struct Packed { include: [Parts], groups: [(Cargo,)] } }

    let (loose, packed) = (report::<Loose>(), report::<Packed>());
    let summary = |row: &ecs::ComponentMemory| (row.layout, row.len, row.occupancy);
    assert_eq!(summary(&loose.components[0]), ("blocks", 16, 1.0 / 16.0));
    assert_eq!(summary(&packed.components[0]), ("group", 16, 1.0));
    assert!(packed.components[0].bytes < loose.components[0].bytes / 4);
    let line = loose.to_string().lines().nth(1).unwrap().to_owned();
    assert!(line.starts_with("Cargo") && line.ends_with("6%"), "{line}");
}

#[test]
fn scattered_survivors_shrink_and_then_get_new_neighbours() {
    #[derive(Component, Debug, PartialEq)]
    struct Spot([u32; 3]);
    world! { struct Field { components: [Spot] } }

    let mut field = Field::default();
    let all = field.spawn_batch((0..COUNT).map(|n| Spot([n; 3])));
    all.iter().filter(|it| it.index() % 29 != 0).for_each(|&it| field.despawn(it).unwrap());
    let before = field.memory().components[0].bytes;
    field.shrink_to_fit();
    assert!(field.memory().components[0].bytes < before / 3, "{before} bytes before:\n{}", field.memory());

    for _ in 0..COUNT / 2 {
        let new = field.spawn(Spot([u32::MAX; 3]));
        field.set(new, Spot([new.index(); 3])).unwrap();
    }
    field.query::<(Entity, &Spot)>().for_each(|(entity, spot)| assert_eq!(*spot, Spot([entity.index(); 3])));
}

#[test]
fn a_large_and_rare_component_takes_little_more_than_its_values() {
    #[derive(Component, Clone, Copy, PartialEq)]
    #[component(compare)]
    struct Route([u32; 64]);
    #[derive(Component, Clone, Copy)]
    struct Unit;
    #[system]
    #[filter(Changed)]
    fn count(#[read] _: &Route, mut changes: ResMut<usize>) {
        *changes += 1;
    }
    schedule! { Tick { stage update { count } } }
    world! { #[derive(Clone)] struct Map { components: [Route, Unit], resources: [usize], schedules: [Tick] } }

    let mut map = Map::default();
    let units = map.spawn_batch((0..COUNT * 4).map(|_| Unit));
    let chosen = |round: u32| {
        let is_chosen = move |it: &Entity| (it.index() + round * 7919).wrapping_mul(0x9E37_79B9) >> 27 == 0;
        units.iter().copied().filter(is_chosen).map(|it| (it, Route([it.index(); 64])))
    };
    let check = |map: &Map, round: u32| {
        assert!(map.query::<(Entity, &Route)>().iter().map(|(unit, route)| (unit, *route)).eq(chosen(round)));
        // Whole blocks would take 32 times the values, and as much again for the copies that `compare` keeps.
        let row = &map.memory().components[0];
        assert!(row.bytes < 8 * row.len * size_of::<Route>(), "round {round}: {row:?}");
    };
    let mut snapshot = map.snapshot();
    for round in 0..6 {
        match round % 2 {
            0 => chosen(round).for_each(|(unit, route)| map.insert(unit, route).unwrap()),
            _ => map.insert_batch(chosen(round)).unwrap(),
        }
        map.run::<Tick>();
        check(&map, round);
        map.snapshot_into(&mut snapshot);
        map.remove_batch::<Route>(chosen(round).map(|it| it.0)).unwrap();
        map.insert_batch(chosen(round + 9)).unwrap();
        map.restore(&snapshot);
        check(&map, round);
        check(&map.clone(), round);

        let changes = *map.resource::<usize>();
        map.insert_batch(chosen(round)).unwrap();
        map.run::<Tick>();
        assert_eq!(*map.resource::<usize>(), changes, "equal values are no change");
        map.remove_batch::<Route>(chosen(round).map(|it| it.0)).unwrap();
    }

    map.insert_batch(units.iter().map(|&it| (it, Route([it.index(); 64])))).unwrap();
    let kept: Vec<_> = chosen(0).map(|it| it.0).collect();
    map.remove_batch::<Route>(units.iter().copied().filter(|it| kept.binary_search(it).is_err())).unwrap();
    map.shrink_to_fit();
    check(&map, 0);
}
