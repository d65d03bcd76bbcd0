//! `spawn_at` and id partitions.

use crate::game::*;
use ecs::prelude::*;
use ecs::{DeltaReader, Error};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Why a call fails, which must leave the world as it was.
fn refusal(game: &mut Game, call: impl FnOnce(&mut Game) -> Result<(), Error>) -> String {
    let state = |game: &Game| (game.checksum(), game.memory().bytes);
    let before = state(game);
    let error = call(game).unwrap_err();
    assert_eq!(state(game), before);
    error.to_string()
}

#[test]
fn a_chosen_id_is_alive_and_later_spawns_pass_it_by() {
    let mut game = Game::default();
    game.spawn_at(id(1, 7), (Plain(5), Left(1), Right(2), Inner(3))).unwrap();
    game.spawn_at(id(200, 1), Plain(6)).unwrap();
    assert_eq!((game.get(id(1, 7)), game.contains(id(1, 1))), (Some(&Plain(5)), false));
    let later = game.spawn_batch((0..300).map(Plain));
    assert!(later.iter().all(|it| it.index() != 1 && it.index() != 200) && game.len() == 302);
}

#[test]
fn a_refused_id_changes_nothing_and_names_its_cause() {
    let mut game = Game::default();
    let units = game.spawn_batch((0..100).map(Plain));
    units[1..].iter().for_each(|&unit| game.despawn(unit).unwrap());
    game.spawn_at(id(5, u32::MAX), ()).unwrap();
    game.despawn(id(5, u32::MAX)).unwrap();
    game.shrink_to_fit();
    for (entity, cause) in [
        (id(0, 9), "cannot spawn entity 0v9: 0v1 has its index"),
        (id(1, 1), "cannot spawn entity 1v1: its index is past that generation"),
        (id(99, 1), "cannot spawn entity 99v1: its index is past that generation"),
        (id(900, 0), "cannot spawn entity 900v0: its index is past that generation"),
        (id(5, u32::MAX), "cannot spawn entity 5v4294967295: its index is past that generation"),
        (id(4_194_307, 1), "index 4194307 is too far: the highest to choose is 4194306"),
        (id(u32::MAX, 1), "index 4294967295 is too far: the highest to choose is 4194306"),
    ] {
        assert_eq!(refusal(&mut game, |game| game.spawn_at(entity, Split(0))), cause);
    }
}

#[test]
fn a_refused_partition_changes_nothing_and_names_its_cause() {
    let mut game = within(64..128);
    for (start, end) in [(0, 0), (128, 64), (1, 64), (0, 1000)] {
        assert!(refusal(&mut game, |game| game.set_id_partition(start..end)).contains("is no id partition"));
    }
    assert!(refusal(&mut game, |game| game.set_id_partition(1 << 31..)).ends_with("the highest to choose is 4194304"));
    assert_eq!(within(64..=127).id_partition(), game.id_partition());
    assert_eq!(within(0..u32::MAX).checksum(), Game::default().checksum());
}

#[test]
fn the_farthest_choices_take_the_stated_memory_and_give_it_back() {
    let mut game = within(1 << 22..);
    game.spawn_at(id(1 << 22, 2), Plain(0)).unwrap();
    assert_eq!(game.spawn(Plain(1)), id((1 << 22) + 1, 1));
    assert!(game.memory().bytes < 24 << 20);
    game.clear();
    game.shrink_to_fit();
    assert!(game.memory().bytes < 16 << 10);
}

#[test]
fn a_command_cannot_take_an_id_that_a_spawner_has_promised() {
    let mut game = within(128..);
    **game.resource_mut::<Transient<Orders>>() =
        Orders { chosen: vec![id(128, 1), id(3, 4)], count: 1, promised: vec![] };
    game.run::<Tick>();
    let [skipped] = game.skipped_commands() else { panic!("one is skipped") };
    assert!(skipped.command == "spawn_at" && matches!(skipped.error, Error::Occupied { .. }));
    assert_eq!(game.query::<Entity>().iter().collect::<Vec<_>>(), [id(3, 4), id(128, 1), id(192, 1)]);
}

#[test]
fn a_partition_is_used_to_its_last_index_before_a_spawn_panics() {
    let mut game = within(64..192);
    let first = [game.spawn(Plain(0)), game.spawn(Split(0))];
    game.spawn_batch((0..100).map(Compared));
    (0..26).for_each(|n| _ = game.spawn(Left(n)));
    assert!(game.query::<Entity>().iter().map(Entity::index).eq(64..192));
    let panic = catch_unwind(AssertUnwindSafe(|| game.spawn(()))).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().ends_with("all in its id partition 64..192 are taken"));
    game.despawn(first[1]).unwrap();
    assert_eq!(game.spawn(()), id(128, 2));
}

#[test]
fn a_partition_shows_in_checksums_and_only_in_the_saves_of_worlds_that_have_one() {
    let (mut plain, parted) = (Game::default(), within(..128));
    assert_eq!(plain.diff(&parted).unwrap().part, ecs::StatePart::Allocator);
    assert!(serde_json::to_value(plain.save()).unwrap().get("partition").is_none());
    let mut save = serde_json::to_value(parted.save()).unwrap();
    assert_eq!((&save["format"], &save["partition"]), (&2.into(), &serde_json::json!([0, 128])));
    save["partition"] = serde_json::json!([1u32 << 31, u32::MAX]);
    assert!(plain.load(save).unwrap_err().to_string().starts_with("`partition` is inconsistent: index 2147483648"));
}

#[test]
fn deltas_leave_a_replicas_own_entities_alone() {
    let (mut server, mut client, mut reader) = (within(128..), within(..128), DeltaReader::default());
    let (spark, unit) = (client.spawn(Plain(1)), server.spawn(Plain(2)));
    client.apply_delta(&sent(&server.delta(&mut reader))).unwrap();
    client.relate(spark, unit, ChildOf).unwrap();
    server.despawn(unit).unwrap();
    client.apply_delta(&sent(&server.delta(&mut reader))).unwrap();
    assert_eq!(client.query::<(Entity, &Plain)>().iter().collect::<Vec<_>>(), [(spark, &Plain(1))]);

    // Its own entities neither count as a cleared replica nor keep it from starting over.
    client.clear();
    client.spawn(());
    server.spawn(());
    client.apply_delta(&server.delta(&mut reader)).unwrap();
    let first = server.delta(&mut DeltaReader::default());
    assert!(client.apply_delta(&first).is_err());
    client.despawn(first.spawned()[0]).unwrap();
    assert!(client.apply_delta(&server.delta(&mut reader)).unwrap_err().to_string().contains("was cleared"));
    client.apply_delta(&first).unwrap();
    assert_eq!(client.len(), 2);
}

#[test]
fn a_delta_that_spawns_in_the_replicas_partition_is_refused() {
    let (mut server, mut client) = (Game::default(), within(64..));
    server.spawn_batch([(); 65]);
    let before = client.checksum();
    let error = client.apply_delta(&server.delta(&mut DeltaReader::default())).unwrap_err();
    assert!(error.to_string().contains("spawns entity 64v1 in the replica's own id partition 64.."));
    assert_eq!(client.checksum(), before);
}

/// The model is a map from each index that was ever used to its last generation, and whether that lives. A twin takes
/// the same calls between shrinks, copies and loads, none of which may show.
#[test]
fn ids_agree_with_a_map_through_shrinks_snapshots_and_saves() {
    for seed in 0..6 {
        let (mut worlds, mut dice) = ([Game::default(), Game::default()], Dice(seed));
        let mut model = BTreeMap::<u32, (u32, bool)>::new();
        for _ in 0..250 {
            let (step, a, b) = (dice.below(16), dice.below(1200), dice.below(4));
            let living: Vec<_> = model.iter().filter(|it| it.1.1).map(|(&index, it)| id(index, it.0)).collect();
            let free = model.get(&a).map_or(b > 0, |&(last, alive)| !alive && b > last);
            let spawned = worlds.each_mut().map(|game| {
                match step {
                    0 => game.set_id_partition(a / 64 * 64..a / 64 * 64 + 2048).unwrap(),
                    1 => game.clear(),
                    2..5 => living.iter().skip(a as usize % 9).step_by(2).for_each(|&it| game.despawn(it).unwrap()),
                    5..9 => assert_eq!(game.spawn_at(id(a + u32::from(a + b == 0), b), Left(0)).is_ok(), free),
                    9..11 => _ = game.spawn_batch((0..a % 90).map(Plain)),
                    11..13 => {
                        game.resource_mut::<Transient<Orders>>().count = b;
                        game.run::<Tick>();
                        assert!(game.resource::<Transient<Orders>>().promised.iter().all(|&it| game.contains(it)));
                    }
                    _ => _ = game.spawn(Compared(a)),
                }
                game.query::<Entity>().iter().filter(|it| living.binary_search(it).is_err()).collect::<Vec<_>>()
            });
            assert_eq!(spawned[0], spawned[1], "seed {seed}");
            living.iter().for_each(|&it| _ = model.insert(it.index(), (it.generation(), worlds[0].contains(it))));
            for entity in &spawned[0] {
                let last = model.insert(entity.index(), (entity.generation(), true)).unwrap_or((0, false));
                let is_next = worlds[0].id_partition().contains(&entity.index()) && entity.generation() == last.0 + 1;
                assert!(!last.1 && if (5..9).contains(&step) { *entity == id(a, b) } else { is_next }, "seed {seed}");
            }
            let twin = &mut worlds[1];
            match dice.below(12) {
                0..3 => twin.shrink_to_fit(),
                3 => *twin = reloaded(twin),
                4 => {
                    let snapshot = twin.snapshot();
                    *twin = within(4096..);
                    twin.restore(&snapshot);
                }
                _ => {}
            }
            assert_eq!(worlds[0].checksum(), worlds[1].checksum(), "seed {seed}");
        }
    }
}

trait Generation {
    fn generation(self) -> u32;
}

impl Generation for Entity {
    fn generation(self) -> u32 {
        self.to_bits() as u32
    }
}
