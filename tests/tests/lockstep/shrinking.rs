//! `shrink_to_fit` frees memory and changes nothing else.

use ecs::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(versioned, stamped)]
struct Fuel(u32);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Spark;
#[derive(Clone, Default, Serialize, Deserialize)]
struct Promised(Vec<Entity>);

#[system]
fn strike(mut spawner: Spawner<Game>, mut promised: ResMut<Promised>) {
    promised.0 = (0..150).map(|_| spawner.spawn(Spark)).collect();
}

schedule! { Strike { stage only { strike } } }
world! { #[derive(Clone)] struct Game { components: [Fuel, Spark], resources: [Promised], schedules: [Strike] } }

/// A world that had `count` entities with uneven generations and versions, and has kept the first hundred.
fn after_the_crowd(count: u32) -> Game {
    let mut game = Game::default();
    game.run::<Strike>();
    let mut units = game.spawn_batch((0..count).map(Fuel));
    for stride in [2, 3, 5, 7, 11] {
        for unit in units.iter_mut().step_by(stride) {
            game.despawn(*unit).unwrap();
            *unit = game.spawn(Fuel(0));
            game.set(*unit, Fuel(1)).unwrap();
        }
    }
    units[100..].iter().for_each(|&unit| game.despawn(unit).unwrap());
    game
}

fn future(game: &mut Game) -> Vec<(Entity, Option<u64>, u64)> {
    game.run::<Strike>();
    let mut born = game.resource::<Promised>().0.clone();
    born.extend(game.spawn_batch((0..300).map(Fuel)));
    born.extend((0..3000).map(|n| game.spawn((Fuel(n), Spark))));
    assert!(born.iter().all(|&entity| game.contains(entity)));
    let checksum = game.checksum();
    born.into_iter().map(|entity| (entity, game.version::<Fuel>(entity), checksum)).collect()
}

#[test]
fn a_shrunk_world_has_the_checksum_the_save_and_the_future_of_one_that_is_not() {
    let mut kept = after_the_crowd(2000);
    let (mut shrunk, mut loaded) = (kept.clone(), Game::default());
    shrunk.shrink_to_fit();
    let save = serde_json::to_string(&shrunk.save()).unwrap();
    assert_eq!(save, serde_json::to_string(&kept.save()).unwrap());
    loaded.load(&mut serde_json::Deserializer::from_str(&save)).unwrap();
    assert_eq!([shrunk.checksum(), loaded.checksum()], [kept.checksum(); 2]);
    let expected = future(&mut kept);
    assert!([shrunk.clone(), shrunk, loaded].iter_mut().all(|game| future(game) == expected));
}

#[test]
fn the_versions_and_generations_of_a_crowd_that_has_gone_take_under_a_byte_each() {
    let mut game = after_the_crowd(50_000);
    game.shrink_to_fit();
    assert!(game.memory().bytes < 50_000, "{}", game.memory());
}

#[test]
fn a_version_does_not_repeat_at_an_index_whose_block_was_freed() {
    let mut game = Game::default();
    let first = game.spawn(Fuel(0));
    (0..5).for_each(|n| game.set(first, Fuel(n)).unwrap());
    game.despawn(first).unwrap();
    game.shrink_to_fit();
    let second = game.spawn(Fuel(0));
    assert_eq!((second.index(), game.version::<Fuel>(second)), (first.index(), Some(7)));
}

#[test]
fn a_shrink_keeps_the_order_of_edges() {
    use crate::sim::{self, Hates, listing};
    let (mut kept, mut dice) = (sim::Game::default(), crate::formats::Dice(5));
    let units = sim::populate(&mut kept, 40);
    for n in 0..4000 {
        let [source, target] = [(); 2].map(|()| units[dice.below(units.len())]);
        _ = if n % 3 == 0 {
            kept.unrelate::<Hates>(source, target).is_ok()
        } else {
            kept.relate(source, target, Hates(n)).is_ok()
        };
    }
    let mut shrunk = kept.clone();
    shrunk.shrink_to_fit();
    assert_eq!((listing(&shrunk), shrunk.checksum()), (listing(&kept), kept.checksum()));
    assert_eq!(serde_json::to_value(shrunk.save()).unwrap(), serde_json::to_value(kept.save()).unwrap());
    assert_eq!(sim::future(&mut shrunk, 3), sim::future(&mut kept, 3));
}
