//! What a checksum covers and what it leaves out, and where a diff points.

use crate::heap::allocated;
use crate::sim::*;
use ecs::prelude::*;
use ecs::{StatePart, VectorWidth};
use serde::Serialize;
use std::collections::{HashMap, HashSet};

#[test]
fn threads_and_vector_width_do_not_show() {
    let mut plain = Game::default();
    plain.set_parallel(false);
    plain.set_vector_width(VectorWidth::Baseline);
    populate(&mut plain, 5000);
    advance(&mut plain, 9);
    for threads in [1, 2, 5] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| played::<Game>(5000, 9)).checksum(), plain.checksum());
    }
}

#[test]
fn views_do_not_show() {
    let (mut drawn, mut headless) = (played::<Game>(100, 0), played::<Game>(100, 0));
    for tick in 0..20 {
        for game in [&mut drawn, &mut headless] {
            advance(game, 1);
            let first = game.query::<(Entity, &Body)>().iter().next().unwrap().0;
            game.get_mut::<Body>(first).unwrap().position.y += 1.0;
        }
        if tick % 5 == 1 {
            redraw(&mut drawn);
        }
        assert_eq!(drawn.diff(&headless), None);
        assert_eq!(drawn.checksum(), headless.checksum());
    }
}

#[test]
fn ids_of_types_and_unused_components_do_not_show() {
    assert_eq!(played::<Extended>(100, 10).checksum(), played::<Game>(100, 10).checksum());
}

#[test]
fn layout_does_not_show_while_rows_are_in_index_order() {
    assert_eq!(played::<Packed>(200, 2).checksum(), played::<Game>(200, 2).checksum());
}

#[test]
fn the_last_of_many_values_shows_in_every_layout() {
    fn hashed<W: Units + ecs::Checksum + Default>(last: &str) -> u64 {
        let mut world = W::default();
        let units = populate(&mut world, 3000);
        for (n, &unit) in units.iter().enumerate() {
            world.insert(unit, Label("x".repeat(if n % 500 == 0 { 20_000 } else { n % 90 }))).unwrap();
        }
        world.set(units[2999], Label(last.into())).unwrap();
        world.checksum()
    }
    assert_eq!(hashed::<Packed>("a"), hashed::<Game>("a"));
    assert_ne!(hashed::<Game>("a"), hashed::<Game>("b"));
}

/// A platform, or a build, that disagrees with this number would desync from the others.
#[test]
fn a_known_world_has_the_same_checksum_everywhere() {
    assert_eq!(played::<Game>(1000, 7).checksum(), 7_030_484_325_355_746_917);
}

#[test]
fn the_order_of_a_groups_rows_shows() {
    let (mut sorted, unsorted) = (played::<Packed>(9, 0), played::<Packed>(9, 0));
    sorted.group_mut::<(Body, Speed)>().sort_by_key(|entity, _| std::cmp::Reverse(entity));
    assert_ne!(sorted.checksum(), unsorted.checksum());
    assert_eq!(sorted.diff(&unsorted).unwrap().part, StatePart::GroupOrder);
}

/// Changes one of two equal worlds, and returns what the diff says.
fn difference(change: impl FnOnce(&mut Game, &[Entity])) -> String {
    let mut game = Game::default();
    let units = populate(&mut game, 100);
    let (mut other, before) = (game.clone(), game.checksum());
    change(&mut other, &units);
    assert_ne!(other.checksum(), before);
    assert_eq!(game.diff(&other), other.diff(&game));
    game.diff(&other).unwrap().to_string().replace("the worlds differ in ", "")
}

#[test]
fn a_diff_names_the_first_entity_and_component() {
    let text = difference(|game, units| {
        game.set(units[90], Health(0)).unwrap();
        game.set(units[70], Speed(9.0)).unwrap();
        game.resource_mut::<Wind>().0 = 1.0;
    });
    assert_eq!(text, "the component `Speed` of entity 70v1");
}

#[test]
fn a_diff_finds_the_lowest_index_in_any_block_and_layout() {
    let mut game = Packed::default();
    let units = populate(&mut game, 300);
    for at in [0, 63, 64, 130, 298] {
        let mut other = Packed::default();
        other.restore(&game.snapshot());
        other.set(units[299], Health(-1)).unwrap();
        other.set(units[at + 1], Speed(-1.0)).unwrap();
        other.insert(units[at], Label("here".into())).unwrap();
        let found = game.diff(&other).unwrap();
        assert_eq!((found.entity, found.name), (Some(units[at]), Some("name")));
    }
}

#[test]
fn edges_that_differ_come_before_edges_in_another_order() {
    let related = |sources: [usize; 2], hate| {
        let mut game = Game::default();
        let units = populate(&mut game, 200);
        sources.into_iter().for_each(|source| game.relate(units[source], units[2], Hates(1)).unwrap());
        game.relate(units[150], units[2], Hates(hate)).unwrap();
        game
    };
    let found = related([0, 1], 1).diff(&related([1, 0], 2)).unwrap();
    assert_eq!(found.to_string(), "the worlds differ in the `Hates` edges of entity 150v1");
}

#[test]
fn a_diff_takes_no_memory_per_entity() {
    let (mut ours, mut theirs, count) = (Bag::default(), Bag::default(), 100_000);
    let units = [&mut ours, &mut theirs].map(|bag| bag.spawn_batch((0..count).map(|n| Speed(n as f32))));
    let checksums = allocated(|| assert_eq!(ours.checksum(), theirs.checksum()));
    assert!(allocated(|| assert_eq!(ours.diff(&theirs), None)) < checksums + 4096);
    let last = units[1][count - 1];
    theirs.set(last, Speed(-1.0)).unwrap();
    assert!(allocated(|| assert_eq!(ours.diff(&theirs).unwrap().entity, Some(last))) < checksums + 2 * count);
}

#[test]
fn every_kind_of_state_shows_and_is_named() {
    assert_eq!(difference(|game, units| game.despawn(units[4]).unwrap()), "the existence of entity 4v1");
    assert_eq!(difference(|game, u| game.insert(u[1], Burning).unwrap()), "the component `Burning` of entity 1v1");
    assert_eq!(difference(|game, u| game.relate(u[2], u[1], Hates(1)).unwrap()), "the `Hates` edges of entity 2v1");
    assert_eq!(difference(|game, _| game.resource_mut::<Wind>().0 = -0.0), "the resource `Wind`");
    assert_eq!(difference(|game, _| game.send(Ping)), "the unread `Ping` events");
    let respawn = |game: &mut Game, _: &[Entity]| {
        let entity = game.spawn(());
        game.despawn(entity).unwrap();
    };
    assert_eq!(difference(respawn), "the ids of later spawns");
    let relight = |game: &mut Game, units: &[Entity]| {
        game.remove::<Burning>(units[0]).unwrap();
        game.insert(units[0], Burning).unwrap();
    };
    assert_eq!(difference(relight), "the unread removals of `Burning`");
    let forgive = |game: &mut Game, units: &[Entity]| {
        game.relate(units[0], units[1], Hates(1)).unwrap();
        game.unrelate::<Hates>(units[0], units[1]).unwrap();
    };
    assert_eq!(difference(forgive), "the unread changes to `Hates` edges");
    let wobble = |game: &mut Game, units: &[Entity]| {
        [1.0, 0.0].into_iter().for_each(|heading| game.get_mut::<Body>(units[3]).unwrap().heading = heading);
    };
    assert_eq!(difference(wobble), "the version of `Body` of entity 3v1");
}

#[test]
fn the_order_of_edges_shows() {
    let related = |sources: [usize; 2]| {
        let mut game = Game::default();
        let units = populate(&mut game, 3);
        sources.into_iter().for_each(|source| game.relate(units[source], units[2], ChildOf).unwrap());
        game
    };
    assert_ne!(related([0, 1]).checksum(), related([1, 0]).checksum());
    assert_eq!(related([0, 1]).diff(&related([1, 0])).unwrap().part, StatePart::EdgeOrder);
}

#[derive(Component, Default, Serialize)]
struct Data {
    floats: (f32, f64),
    map: HashMap<u32, String>,
    set: HashSet<u32>,
    lists: (Vec<u8>, Vec<u8>),
    cache: Transient<u32>,
    lock: std::sync::Mutex<u8>,
}

#[system]
fn count(wind: Res<Wind>, changed: Query<&Speed, Changed<Speed>>, mut runs: Local<u32>) {
    *runs += u32::from(wind.is_changed()) + changed.count() as u32;
}

schedule! { Count { stage count { count } } }
world! { struct Bag { components: [Data, Speed], resources: [Wind], schedules: [Count] } }

fn hash(data: Data) -> u64 {
    let mut bag = Bag::default();
    bag.spawn(data);
    bag.checksum()
}

#[test]
fn pending_changes_and_locals_show() {
    let counted = |change: &dyn Fn(&mut Bag, Entity)| {
        let mut bag = Bag::default();
        let entity = bag.spawn(Speed(1.0));
        bag.run::<Count>();
        change(&mut bag, entity);
        bag
    };
    let says = |a: Bag, b: Bag| {
        assert_ne!(a.checksum(), b.checksum());
        a.diff(&b).unwrap().to_string().replace("the worlds differ in ", "")
    };
    let (idle, touch) = (|_: &mut Bag, _| {}, |bag: &mut Bag, entity| bag.set(entity, Speed(1.0)).unwrap());
    assert_eq!(says(counted(&idle), counted(&touch)), "what `count/changed` has seen of `Speed` of entity 0v1");
    let blow = counted(&|bag, _| bag.resource_mut::<Wind>().0 = 0.0);
    assert_eq!(says(counted(&idle), blow), "what `count` has seen of `Wind`");
    let rerun = || counted(&|bag, _| bag.run::<Count>());
    assert_eq!(says(counted(&idle), rerun()), "their tick");
    let mut touched = counted(&touch);
    touched.run::<Count>();
    assert_eq!(says(touched, rerun()), "a `Local` of `count`");
}

#[test]
fn all_nans_are_one_and_zeros_are_two() {
    let floats = |floats| hash(Data { floats, ..Data::default() });
    assert_eq!(floats((f32::NAN, f64::NAN)), floats((f32::from_bits(0xFFC0_0001), -f64::NAN)));
    assert_ne!(floats((f32::NAN, 0.0)), floats((f32::INFINITY, 0.0)));
    assert_ne!(floats((0.0, 0.0)), floats((-0.0, 0.0)));
    let speeds = |nan: f32| {
        let mut bag = Bag::default();
        bag.spawn_batch((0..200).map(|n| Speed(if n % 9 == 0 { nan } else { 1.0 })));
        bag.checksum()
    };
    assert_eq!(speeds(f32::NAN), speeds(f32::from_bits(0xFF80_0001)));
}

#[test]
fn the_order_of_hash_maps_and_sets_does_not_show() {
    let filled = |len: u32| {
        hash(Data { map: (0..len).map(|n| (n, n.to_string())).collect(), set: (0..len).collect(), ..Data::default() })
    };
    assert_eq!(filled(500), filled(500));
    assert_ne!(filled(500), filled(501));
}

#[test]
fn the_order_and_bounds_of_lists_show_at_any_size() {
    let lists = |a: &[u8], b: &[u8]| hash(Data { lists: (a.to_vec(), b.to_vec()), ..Data::default() });
    assert_ne!(lists(&[1, 2], &[]), lists(&[2, 1], &[]));
    assert_ne!(lists(&[1, 2], &[]), lists(&[1], &[2]));
    assert_ne!(lists(&[0; 100_000], &[1]), lists(&[0; 100_000], &[2]));
}

#[test]
fn transient_values_do_not_show() {
    assert_eq!(hash(Data { cache: Transient(7), ..Data::default() }), hash(Data::default()));
}

#[test]
#[should_panic = "cannot hash the Component `Data`, because its `Serialize` failed: lock poison"]
fn a_value_that_refuses_to_serialize_is_named() {
    let data = Data::default();
    _ = std::panic::catch_unwind(|| {
        let _held = data.lock.lock();
        panic!("poisons the lock");
    });
    hash(data);
}
