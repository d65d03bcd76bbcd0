//! Snapshots of a large world with scattered changes, which take single values, restore exactly and keep checksums right.

use crate::Dice;
use ecs::prelude::*;

#[derive(Component, Clone, Copy, PartialEq, Debug, serde::Serialize)]
struct Place([u32; 3]);
/// Few have it, so its blocks fill and empty.
#[derive(Component, Clone, Copy, serde::Serialize)]
struct Tag;

world! { struct Game { components: [Place, Tag] } }

fn contents(game: &Game, ids: &[Entity]) -> Vec<(Option<Place>, bool)> {
    ids.iter().map(|&id| (game.get::<Place>(id).copied(), game.get::<Tag>(id).is_some())).collect()
}

/// From a world that was never hashed.
fn checksum_of(snapshot: &ecs::Snapshot<Game>) -> u64 {
    let mut fresh = Game::default();
    fresh.restore(snapshot);
    fresh.checksum()
}

#[test]
fn each_snapshot_of_a_ring_has_the_values_of_its_tick() {
    for seed in 0..3 {
        let (mut game, mut dice) = (Game::default(), Dice(seed));
        let mut ids = game.spawn_batch((0..20_000).map(|n| Place([n; 3])));
        let mut ring = [(); 4].map(|()| (game.snapshot(), contents(&game, &ids)));
        let (mut mirror, mut spare) = (Game::default(), game.snapshot());
        for tick in 0..80 {
            for _ in 0..[0, 20, 40, 40, 70, 70, 70, 500][dice.below(8)] {
                let id = ids[dice.below(ids.len())];
                _ = match dice.below(8) {
                    0 => game.remove::<Place>(id),
                    1 => game.despawn(id),
                    2 => game.insert(id, Tag),
                    _ => game.insert(id, Place([tick, 1, 2])),
                };
            }
            match dice.below(24) {
                0 => mirror.snapshot_into(&mut spare),
                1 => ids.extend(game.spawn_batch((0..[50, 4100][dice.below(2)]).map(|n| Place([n, tick, 0])))),
                2 => game.shrink_to_fit(),
                3 => game.query_mut::<&mut Place>().for_each(|place| place.0[2] += 1),
                4 => _ = mirror.insert(ids[dice.below(ids.len())], Place([9; 3])),
                5..9 => {
                    let (snapshot, values) = &ring[dice.below(4)];
                    game.restore(snapshot);
                    assert!(contents(&game, &ids[..values.len()]) == *values, "seed {seed}, tick {tick}");
                }
                _ => {}
            }
            let (snapshot, values) = &mut ring[tick as usize % 4];
            game.snapshot_into(snapshot);
            *values = contents(&game, &ids);
            let (snapshot, values) = &ring[(tick as usize + [0, 0, 0, 1][dice.below(4)]) % 4];
            mirror.restore(snapshot);
            if dice.below(3) == 0 {
                assert_eq!(mirror.checksum(), checksum_of(snapshot), "seed {seed}, tick {tick}");
            }
            assert!(contents(&mirror, &ids[..values.len()]) == *values, "seed {seed}, tick {tick}");
            if dice.below(3) == 0 {
                assert_eq!(game.checksum(), checksum_of(&ring[tick as usize % 4].0), "seed {seed}, tick {tick}");
            }
        }
    }
}
