//! A checksum that is kept up is the one that reading every value gives, in worlds of many pieces.

use crate::Dice;
use ecs::prelude::*;
use ecs::{Checksum, Rollback};
use serde::Serialize;

/// Its values straddle the pieces.
#[derive(Component, Clone, Copy, Serialize)]
struct Place([u32; 3]);
#[derive(Component, Clone, Copy, Serialize)]
#[component(versioned)]
struct Flag(u8);
/// All have one length until some get a number.
#[derive(Component, Clone, Copy, Serialize)]
struct Maybe(Option<u64>);
#[derive(Component, Clone, Copy, Serialize)]
#[component(split)]
struct Parts(u16, u32);
/// Now and then longer than a piece.
#[derive(Component, Clone, Serialize)]
struct Text(String);
#[derive(Component, Clone, Copy, Serialize)]
struct Tag;
#[derive(Relation, Clone, Copy, Serialize)]
struct Owes(u32);

module! { trait Things { components: [Place, Flag, Maybe, Parts, #[inert] Text, Tag], relations: [Owes] } }
world! { struct Plain { include: [Things] } }
world! { struct LaidOut { include: [Things], groups: [(Place, Flag)], sectors: [(Maybe, Text)] } }

const KINDS: usize = 12;

fn thing(n: u32) -> (Place, Flag, Maybe, Parts, Text, Tag) {
    (Place([n, 1, 2]), Flag(n as u8), Maybe(None), Parts(n as u16, n), Text(n.to_string()), Tag)
}

/// The ids of despawned entities stay in the list, so some changes are refused.
fn change<W: Things>(world: &mut W, kind: usize, [entity, other]: [Entity; 2], n: u32) {
    _ = match kind {
        0 | 1 => world.insert(entity, Place([n; 3])),
        2 => world.insert(entity, (Flag(n as u8), Parts(7, n))),
        3 => world.insert(entity, Maybe(n.is_multiple_of(2).then_some(n.into()))),
        4 => world.insert(entity, Text("x".repeat(if n.is_multiple_of(200) { 25_000 } else { n as usize % 7 }))),
        5 => world.remove::<Place>(entity).and(world.remove::<Tag>(entity)),
        6 => world.remove::<Flag>(entity).and(world.remove::<Maybe>(entity)),
        7 => world.despawn(entity),
        8 => world.despawn(entity).map(|()| _ = world.spawn(thing(n))),
        9 => world.remove::<Parts>(entity).and_then(|()| world.insert(other, Parts(1, n))),
        10 => world.relate(entity, other, Owes(n)),
        _ => world.relate(entity, entity, Owes(n)).map(|()| _ = world.spawn(thing(n))),
    };
}

fn play<W: Things + Rollback + Checksum + Default>(seed: u64) {
    let (mut world, mut dice) = (W::default(), Dice(seed));
    let mut ids = world.spawn_batch((0..12_000).map(thing));
    let mut ring = [(); 3].map(|()| (world.snapshot(), world.checksum()));
    for round in 0..70 {
        // Writes alone at first, while each column's values have one length.
        let kind = dice.below(if round < 12 { 3 } else { KINDS });
        let (count, start) =
            ([1, 3, 25, 40, 300][dice.below(5)], [0, dice.below(ids.len()), ids.len() - 1][dice.below(3)]);
        let is_scattered = count < 300 && dice.below(3) > 0;
        for nth in 0..count {
            let at = if is_scattered { dice.below(ids.len()) } else { start.abs_diff(nth) };
            change(&mut world, kind, [ids[at], ids[dice.below(ids.len())]], dice.below(1 << 20) as u32);
        }
        match (dice.below(16), &mut ring[dice.below(3)]) {
            (0..3, slot) => {
                world.snapshot_into(&mut slot.0);
                slot.1 = world.checksum();
            }
            (3..5, (snapshot, checksum)) => {
                world.restore(snapshot);
                assert_eq!(world.checksum(), *checksum, "seed {seed}, round {round}");
            }
            (5, _) => ids.extend(world.spawn_batch((0..dice.below(900) as u32).map(thing))),
            (6, _) if dice.below(4) == 0 => world.shrink_to_fit(),
            (7, _) => continue,
            _ => {}
        }
        let mut fresh = W::default();
        fresh.restore(&world.snapshot());
        assert_eq!(world.checksum(), fresh.checksum(), "seed {seed}, round {round}: {count} changes of kind {kind}");
    }
}

#[test]
fn any_changes_give_the_checksum_of_a_world_that_was_never_hashed() {
    (0..4).for_each(play::<Plain>);
    (4..6).for_each(play::<LaidOut>);
}

#[test]
fn a_column_can_end_anywhere_around_the_end_of_a_piece() {
    let mut world = Plain::default();
    // 2,560 values fill three pieces exactly.
    let mut ids = world.spawn_batch((0..2557).map(|n| Place([n; 3])));
    let mut seen = Vec::new();
    for step in 0..14 {
        let kept = world.checksum();
        let mut fresh = Plain::default();
        fresh.restore(&world.snapshot());
        assert!(kept == fresh.checksum() && !seen.contains(&kept), "{} values", ids.len());
        seen.push(kept);
        if step < 7 { ids.push(world.spawn(Place([step; 3]))) } else { world.despawn(ids.pop().unwrap()).unwrap() }
    }
}
