//! Seeded mutations of saves and deltas. `ECS_FUZZ_CASES` sets how many, and `ECS_FUZZ_SEED` which.

use crate::formats::{Dice, FORMATS, Format};
use crate::heap::allocated;
use crate::saves::FIXTURES;
use crate::sim::*;
use ecs::prelude::*;
use ecs::{Delta, DeltaReader};
use serde_json::{Value, json};

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn mutate_bytes(bytes: &mut Vec<u8>, dice: &mut Dice) {
    let (at, from) = (dice.below(bytes.len()), dice.below(bytes.len()));
    match dice.below(8) {
        0 => _ = bytes.remove(at),
        1 => _ = bytes.splice(at..at, [0xFF; 9][dice.below(9)..].to_vec()),
        2 => bytes.swap(at, from),
        3 => bytes[at] = [0, 1, 63, 64, 127, 255][dice.below(6)],
        _ => bytes[at] ^= 1 << dice.below(8),
    }
}

/// Changes one node of the tree, so that the result mostly decodes and reaches the checks behind.
fn mutate_tree(node: &mut Value, dice: &mut Dice) {
    match node {
        Value::Object(fields) if !fields.is_empty() => {
            let at = dice.below(fields.len());
            mutate_tree(fields.values_mut().nth(at).unwrap(), dice);
        }
        Value::Array(items) if !items.is_empty() => {
            let (at, other) = (dice.below(items.len()), dice.below(items.len()));
            match dice.below(12) {
                0 => _ = items.remove(at),
                1 => items.insert(at, items[other].clone()),
                2 => items.swap(at, other),
                _ => mutate_tree(&mut items[at], dice),
            }
        }
        Value::Array(items) => items.push(json!(dice.below(70))),
        Value::String(_) => *node = json!(format!("{}v{}", dice.below(6) + 64 * dice.below(3), dice.below(3))),
        _ => *node = json!([0, 1, 2, 63, 64, 65, 128, 100_000, u32::MAX.into(), u64::MAX][dice.below(10)]),
    }
}

/// Gives `accepts` mutants of each input, and checks that some get through and some do not.
fn fuzz<const N: usize>(inputs: [(Format, &[u8]); N], mut accepts: impl FnMut(Format, &[u8]) -> bool) {
    let (cases, first) = (setting("ECS_FUZZ_CASES", 300), setting("ECS_FUZZ_SEED", 0));
    for (format, input) in inputs {
        let accepted = (first..first + cases).filter(|&seed| {
            let (mut dice, mut bytes) = (Dice(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15)), input.to_vec());
            for _ in 0..=dice.below(2) {
                if let Format::Json = format {
                    let mut tree: Value = format.read(&bytes).unwrap();
                    mutate_tree(&mut tree, &mut dice);
                    bytes = format.write(&tree);
                } else {
                    mutate_bytes(&mut bytes, &mut dice);
                }
            }
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| accepts(format, &bytes)));
            outcome.unwrap_or_else(|_| panic!("{format:?} fails with ECS_FUZZ_SEED={seed}"))
        });
        let accepted = accepted.count() as u64;
        assert!(cases < 100 || (1..cases).contains(&accepted), "{format:?}: {accepted} of {cases} were accepted");
    }
}

/// Uses a world that came from a mutant in every way that could trip over a broken invariant.
fn exercise(world: &mut Packed) {
    assert_eq!(listing(world).len(), world.len());
    assert_eq!(world.group::<(Body, Speed)>().len(), world.query::<(&Body, &Speed)>().iter().count());
    assert_eq!(Format::Postcard.reload::<Packed>(world).checksum(), world.checksum());
    let mut dice = Dice(1);
    for _ in 0..4 {
        (0..3).for_each(|_| meddle(world, &mut dice));
        advance(world, 1);
    }
    world.clear();
    assert_eq!(world.query::<&Health>().count() + world.relations::<Hates>().len() + world.len(), 0);
}

#[test]
fn a_mutated_save_gives_a_sound_world_or_leaves_the_old_one() {
    fuzz(FIXTURES, |format, bytes| {
        let mut world = played::<Packed>(2, 0);
        let (before, mut loaded) = (world.checksum(), false);
        assert!(allocated(|| loaded = format.load(&mut world, bytes).is_ok()) < 4 << 20);
        if loaded {
            exercise(&mut world)
        } else {
            assert_eq!(world.checksum(), before)
        }
        loaded
    });
}

#[test]
fn a_mutated_delta_gives_a_sound_replica_or_leaves_the_old_one() {
    let (mut source, mut reader) = (played::<Packed>(6, 3), DeltaReader::default());
    let first = source.delta(&mut reader);
    advance(&mut source, 4);
    let second = source.delta(&mut reader);
    let [postcard, json] = FORMATS.map(|format| format.write(&second));
    fuzz([(Format::Postcard, &postcard), (Format::Json, &json)], |format, bytes| {
        let Some(delta) = format.read::<Delta<Packed>>(bytes) else { return false };
        let mut replica = Packed::default();
        replica.apply_delta(&first).unwrap();
        let (before, mut applied) = (replica.checksum(), false);
        assert!(allocated(|| applied = replica.apply_delta(&delta).is_ok()) < 4 << 20);
        if applied {
            exercise(&mut replica)
        } else {
            assert_eq!(replica.checksum(), before)
        }
        applied
    });
}
