//! Deltas, and the replicas that they keep up.

use crate::formats::{Dice, FORMATS, Format};
use crate::heap::allocated;
use crate::sim::*;
use ecs::prelude::*;
use ecs::{Delta, DeltaReader, LoadError};

/// A source of `count` units, and a reader that has seen them.
fn source(count: u32) -> (Game, DeltaReader<Game>, Vec<Entity>) {
    let (mut game, mut reader) = (Game::default(), DeltaReader::default());
    let units = populate(&mut game, count);
    let first = game.delta(&mut reader);
    assert_eq!((first.number(), first.spawned(), first.added::<Body>().len()), (0, &units[..], units.len()));
    (game, reader, units)
}

#[test]
fn a_delta_lists_what_was_added_changed_and_removed() {
    let (mut game, mut reader, units) = source(5);
    game.set(units[1], Speed(8.0)).unwrap();
    game.set(units[1], Speed(9.0)).unwrap();
    game.remove::<Speed>(units[2]).unwrap();
    game.despawn(units[3]).unwrap();
    let heir = game.spawn(unit(1));
    let delta = game.delta(&mut reader);
    assert_eq!((delta.spawned(), delta.despawned()), (&[heir][..], &[units[3]][..]));
    assert_eq!(heir.index(), units[3].index());
    assert_eq!(delta.added::<Speed>(), [(heir, Speed(1.0))]);
    assert_eq!(delta.changed::<Speed>(), [(units[1], Speed(9.0))]);
    assert_eq!(delta.removed::<Speed>(), [units[2], units[3]]);
    assert_eq!(delta.changed::<Body>(), []);
    assert!(!delta.is_empty() && game.delta(&mut reader).is_empty());
}

#[test]
fn what_came_and_went_or_stayed_equal_is_left_out() {
    let (mut game, mut reader, units) = source(2);
    let visitor = game.spawn(unit(0));
    game.relate(visitor, units[0], Hates(1)).unwrap();
    game.despawn(visitor).unwrap();
    game.set(units[0], unit(0).2).unwrap();
    assert!(game.delta(&mut reader).is_empty());
}

#[test]
fn an_index_that_is_used_again_without_components_is_a_new_entity() {
    let (mut game, mut reader) = (Game::default(), DeltaReader::default());
    let old = game.spawn(());
    _ = game.delta(&mut reader);
    game.despawn(old).unwrap();
    let new = game.spawn(());
    let delta = game.delta(&mut reader);
    assert_eq!((delta.despawned(), delta.spawned(), old.index()), (&[old][..], &[new][..], new.index()));
}

#[test]
fn replicas_follow_at_their_own_pace_through_restores_and_loads() {
    for seed in 0..6 {
        let (mut game, mut dice) = (played::<Game>(70, 0), Dice(seed));
        let mut snapshot = game.snapshot();
        let mut followers = FORMATS.map(|format| (format, DeltaReader::default(), Packed::default()));
        for _ in 0..500 {
            match dice.below(40) {
                0 => game.snapshot_into(&mut snapshot),
                1 => game.restore(&snapshot),
                2 => Format::Postcard.load(&mut game, &Format::Postcard.write(&snapshot)).unwrap(),
                3..6 => advance(&mut game, 1),
                6..10 => {
                    let (format, reader, replica) = &mut followers[dice.below(3) / 2];
                    replica.apply_delta(&format.read(&format.write(&game.delta(reader))).unwrap()).unwrap();
                    assert_eq!(listing(replica), listing(&game), "seed {seed}");
                    assert_eq!(replica.resource::<Wind>(), game.resource::<Wind>());
                }
                _ => meddle(&mut game, &mut dice),
            }
        }
    }
}

#[test]
fn asking_for_deltas_changes_neither_checksum_nor_future() {
    let (mut asked, mut plain, mut reader) = (played::<Game>(50, 1), played::<Game>(50, 1), DeltaReader::default());
    for seed in 0..3 {
        _ = asked.delta(&mut reader);
        assert_eq!(future(&mut asked, seed), future(&mut plain, seed));
        assert_eq!(asked.checksum(), plain.checksum());
    }
}

#[test]
fn the_size_of_a_delta_follows_what_changed() {
    let size = |count| {
        let (mut game, mut reader, units) = source(count);
        game.set(units[7], Speed(5.0)).unwrap();
        Format::Postcard.write(&game.delta(&mut reader)).len()
    };
    assert_eq!(size(10), size(10_000));
}

#[test]
fn a_dropped_readers_observers_serve_the_next() {
    let (mut game, reader, _) = source(1000);
    drop(reader);
    let mut ask = || allocated(|| drop(game.delta(&mut DeltaReader::default())));
    let costs = [(); 40].map(|()| ask());
    assert!(costs[2..].iter().all(|&cost| cost == costs[1]), "{costs:?}");
    assert!(costs[1] < allocated(|| drop(played::<Game>(1000, 0).delta(&mut DeltaReader::default()))));
}

#[test]
fn a_replicas_views_see_a_delta_like_any_write() {
    let (mut game, mut replica, mut reader) = (Game::default(), Game::default(), DeltaReader::default());
    let [a, b, c] = populate(&mut game, 3)[..] else { unreachable!() };
    game.relate(a, c, Hates(1)).unwrap();
    replica.apply_delta(&game.delta(&mut reader)).unwrap();
    redraw(&mut replica);
    game.get_mut::<Body>(b).unwrap().heading = 1.0;
    game.despawn(c).unwrap();
    game.relate(b, a, Hates(2)).unwrap();
    replica.apply_delta(&game.delta(&mut reader)).unwrap();
    let (linked, unlinked) = (vec![(b, a)], vec![(a, c)]);
    let told = Screen { drawn: vec![b], erased: vec![c], linked, unlinked, frames: 2, ..Screen::default() };
    assert_eq!(redraw(&mut replica), told);
    assert_eq!(replica.version::<field!(Body.heading)>(b), Some(2));
}

#[test]
fn what_was_removed_and_added_again_is_so_on_the_replica() {
    let (mut game, mut replica, mut reader) = (Game::default(), Game::default(), DeltaReader::default());
    let (units, mut dice) = (populate(&mut game, 130), Dice(1));
    units[1..].iter().for_each(|&unit| game.relate(unit, units[0], Hates(1)).unwrap());
    for round in 0..30 {
        replica.apply_delta(&game.delta(&mut reader)).unwrap();
        let told = redraw(&mut game);
        assert_eq!(redraw(&mut replica), told);
        assert_eq!([told.erased.len(), told.unlinked.len()], [usize::from(round > 0); 2]);

        // The newest edge keeps its place in the order, so only its serial shows that it is another.
        let [renewed, written] = [(); 2].map(|()| units[dice.below(130)]);
        let source = if round % 2 == 0 { units[1 + dice.below(129)] } else { told.linked[told.linked.len() - 1].0 };
        let body = game.take::<Body>(renewed).unwrap();
        game.insert(renewed, body).unwrap();
        game.insert(written, unit(round)).unwrap();
        game.unrelate::<Hates>(source, units[0]).unwrap();
        game.relate(source, units[0], Hates(1)).unwrap();
        if round % 3 == 0 {
            game.shrink_to_fit();
        }
    }
}

#[test]
fn each_reader_gets_a_renewed_value_once_as_removed_and_added() {
    let (mut game, mut early, units) = source(3);
    let mut late = DeltaReader::default();
    _ = game.delta(&mut late);
    let health = game.take::<Health>(units[1]).unwrap();
    game.insert(units[1], health).unwrap();
    for reader in [&mut early, &mut late] {
        let delta = game.delta(reader);
        assert_eq!((delta.removed::<Health>(), delta.added::<Health>()), (&[units[1]][..], &[(units[1], health)][..]));
        assert!(delta.changed::<Health>().is_empty() && game.delta(reader).is_empty());
    }
}

/// The reason why a replica refuses a delta that has been through a format, and stays as it was.
fn refusal(replica: &mut Game, delta: &Delta<Game>) -> String {
    let before = replica.checksum();
    let [error, again] =
        FORMATS.map(|format| replica.apply_delta(&format.read(&format.write(delta)).unwrap()).unwrap_err());
    assert_eq!((replica.checksum(), &error), (before, &again));
    error.to_string()
}

#[test]
fn a_delta_that_follows_any_other_history_is_refused() {
    let histories: [fn(&mut Game, &[Entity]); 7] = [
        |_, _| {},
        |game, units| game.set(units[0], Speed(7.0)).unwrap(),
        |game, units| game.set(units[0], Speed(8.0)).unwrap(),
        |game, units| game.remove::<Burning>(units[0]).unwrap(),
        |game, units| game.relate(units[0], units[1], Hates(1)).unwrap(),
        |game, _| game.resource_mut::<Wind>().0 = 1.0,
        |game, _| _ = game.spawn(()),
    ];
    let deltas = |history: usize| {
        let (mut game, mut reader) = (Game::default(), DeltaReader::default());
        let units = populate(&mut game, 2);
        let first = game.delta(&mut reader);
        histories[history](&mut game, &units);
        [first, game.delta(&mut reader), game.delta(&mut reader), game.delta(&mut reader)]
    };
    for (ours, theirs) in (0..7).flat_map(|ours| (0..7).map(move |theirs| (ours, theirs))) {
        let mut replica = Game::default();
        deltas(ours)[..3].iter().for_each(|delta| replica.apply_delta(delta).unwrap());
        let next = &deltas(theirs)[3];
        if ours == theirs {
            replica.apply_delta(next).unwrap();
        } else {
            assert!(refusal(&mut replica, next).contains("delta 3 follows other deltas than the replica has"));
        }
    }
}

#[test]
fn a_replica_that_was_restored_cleared_or_loaded_takes_only_what_follows() {
    let (mut game, mut replica, mut reader) = (played::<Game>(5, 0), Game::default(), DeltaReader::default());
    replica.apply_delta(&game.delta(&mut reader)).unwrap();
    let (snapshot, second) = (replica.snapshot(), game.delta(&mut reader));
    replica.clear();
    assert!(refusal(&mut replica, &second).contains("the replica was cleared before delta 1"));

    let (mut other, mut other_reader) = (played::<Game>(6, 0), DeltaReader::default());
    replica.apply_delta(&other.delta(&mut other_reader)).unwrap();
    replica.restore(&snapshot);
    assert!(refusal(&mut replica, &other.delta(&mut other_reader)).contains("restored"));
    replica.apply_delta(&second).unwrap();

    let mut loaded: Game = Format::Postcard.reload(&replica);
    assert_eq!(refusal(&mut loaded, &game.delta(&mut reader)), "the replica needs delta 0, but got 2");
    game.clear();
    assert!(refusal(&mut loaded, &game.delta(&mut DeltaReader::default())).contains("needs an empty world"));
}

#[test]
fn deltas_of_format_1_apply_but_do_not_mix_with_others() {
    let old = |number: u64, spawned: &str| -> Delta<Game> {
        let text = format!(
            r#"{{"delta": 1, "component:Speed": {{"added": [["{spawned}", 2.0]], "changed": [], "removed": []}},
            "entities": {{"number": {number}, "tick": 0, "new_blocks": [0], "spawned": ["{spawned}"], "despawned": []}}}}"#
        );
        serde_json::from_str(&text).unwrap()
    };
    let (mut game, mut reader, _) = source(1);
    let mut replica = Game::default();
    replica.apply_delta(&old(0, "0v1")).unwrap();
    assert!(refusal(&mut replica, &game.delta(&mut reader)).contains("follows other deltas"));
    replica.apply_delta(&old(1, "64v3")).unwrap();
    assert_eq!(replica.query::<&Speed>().iter().collect::<Vec<_>>(), [&Speed(2.0); 2]);
}

#[test]
fn a_delta_out_of_order_is_refused_and_an_empty_world_can_start_over() {
    let (mut game, mut replica, mut reader) = (played::<Game>(5, 0), Game::default(), DeltaReader::default());
    let deltas = [(); 3].map(|()| {
        advance(&mut game, 1);
        game.delta(&mut reader)
    });
    replica.apply_delta(&deltas[0]).unwrap();
    assert_eq!(replica.apply_delta(&deltas[2]).unwrap_err().to_string(), "the replica needs delta 1, but got 2");
    assert!(matches!(replica.apply_delta(&deltas[0]), Err(LoadError::OutOfOrder { expected: 1, found: 0, .. })));
    replica.clear();
    deltas.iter().for_each(|delta| replica.apply_delta(delta).unwrap());
    assert_eq!((listing(&replica), deltas[2].tick()), (listing(&game), 3));
}

#[test]
fn a_delta_that_does_not_fit_the_replica_changes_nothing() {
    let refusal = |stray: fn(&mut Game, &[Entity])| {
        let (mut game, mut replica, mut reader) = (Game::default(), Game::default(), DeltaReader::default());
        let units = populate(&mut game, 4);
        replica.apply_delta(&game.delta(&mut reader)).unwrap();
        stray(&mut replica, &units);
        game.spawn(());
        game.despawn(units[0]).unwrap();
        game.set(units[1], Speed(4.0)).unwrap();
        game.relate(units[2], units[3], ChildOf).unwrap();
        game.insert(units[3], Label("last".into())).unwrap();
        let before = replica.checksum();
        let result = replica.apply_delta(&game.delta(&mut reader));
        assert_eq!(replica.checksum(), before);
        result.unwrap_err().to_string()
    };
    assert!(
        refusal(|it, units| it.despawn(units[0]).unwrap()).ends_with("despawns entity 0v1, which the replica lacks")
    );
    assert!(refusal(|it, units| it.despawn(units[1]).unwrap()).starts_with("`component:Speed` is inconsistent"));
    assert!(refusal(|it, _| _ = it.spawn(Burning)).ends_with("but the replica has entity 64v1 at that index"));
    assert!(refusal(|it, units| it.relate(units[3], units[2], ChildOf).unwrap()).contains("is on a cycle"));
}

#[test]
fn a_forged_index_cannot_make_a_replica_allocate() {
    let text = r#"{"delta": 1, "entities":
        {"number": 0, "tick": 0, "new_blocks": [0], "spawned": ["4000000000v2"], "despawned": []}}"#;
    let delta: Delta<Game> = serde_json::from_str(text).unwrap();
    let error = Game::default().apply_delta(&delta).unwrap_err();
    assert_eq!(error.to_string(), "`entities` is inconsistent: entity 4000000000v2 is out of range");
}

#[test]
fn a_delta_with_an_unknown_component_does_not_decode() {
    let mut extended = Extended::default();
    extended.spawn(Shield(1));
    let json = serde_json::to_string(&extended.delta(&mut DeltaReader::default())).unwrap();
    assert!(serde_json::from_str::<Delta<Game>>(&json).unwrap_err().to_string().contains("`component:Shield`"));
}
