//! Snapshots of a large world with scattered changes, which take single values, restore exactly.

use crate::Dice;
use ecs::prelude::*;

#[derive(Component, Clone, Copy, PartialEq, Debug)]
struct Place([u32; 3]);

world! { struct Game { components: [Place] } }

fn contents(game: &Game, ids: &[Entity]) -> Vec<Option<Place>> {
    ids.iter().map(|&id| game.get::<Place>(id).copied()).collect()
}

#[test]
fn each_snapshot_of_a_ring_has_the_values_of_its_tick() {
    for seed in 0..3 {
        let (mut game, mut dice) = (Game::default(), Dice(seed));
        let mut ids = game.spawn_batch((0..20_000).map(|n| Place([n; 3])));
        let mut ring = [(); 4].map(|()| (game.snapshot(), contents(&game, &ids)));
        let mut mirror = Game::default();
        for tick in 0..80 {
            for _ in 0..[0, 20, 40, 40, 70, 70, 70, 500][dice.below(8)] {
                let id = ids[dice.below(ids.len())];
                _ = match dice.below(8) {
                    0 => game.remove::<Place>(id),
                    1 => game.despawn(id),
                    _ => game.insert(id, Place([tick, 1, 2])),
                };
            }
            match dice.below(24) {
                0 => game.restore(&ring[dice.below(4)].0),
                1 => ids.extend(game.spawn_batch((0..[50, 4100][dice.below(2)]).map(|n| Place([n, tick, 0])))),
                2 => game.shrink_to_fit(),
                3 => game.query_mut::<&mut Place>().for_each(|place| place.0[2] += 1),
                4 => _ = mirror.insert(ids[dice.below(ids.len())], Place([9; 3])),
                _ => {}
            }
            let (snapshot, values) = &mut ring[tick as usize % 4];
            game.snapshot_into(snapshot);
            *values = contents(&game, &ids);
            let (snapshot, values) = &ring[(tick as usize + [0, 0, 0, 1][dice.below(4)]) % 4];
            mirror.restore(snapshot);
            assert!(contents(&mirror, &ids[..values.len()]) == *values, "seed {seed}, tick {tick}");
        }
    }
}
