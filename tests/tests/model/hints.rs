//! Plays histories in worlds with `split` and `#[fused]`. Their model is the same game without hints, on one
//! thread and at the baseline.

use crate::hinted_game::{Game, fused, plain, split};
use ecs::prelude::*;
use ecs::{DeltaReader, VectorWidth};
use proptest::prelude::*;

#[derive(Clone, Debug)]
enum Step {
    Spawn(u32, bool),
    /// One kind of edit, for about one entity in so many.
    Edit(u8, u32),
    Sweep,
    Ticks(u8),
    Panic(u32),
    Snapshot,
    Restore,
    SaveAndLoad,
    Replicate,
    Shrink,
}

fn histories() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        1 => (1..700_u32, any::<bool>()).prop_map(|(count, in_batch)| Step::Spawn(count, in_batch)),
        6 => (0..11_u8, prop::sample::select(&[2, 5, 40])).prop_map(|(kind, one_in)| Step::Edit(kind, one_in)),
        2 => (1..4_u8).prop_map(Step::Ticks),
        1 => (0..3000_u32).prop_map(Step::Panic),
        3 => prop::sample::select(&[Step::Sweep, Step::Snapshot, Step::Restore, Step::SaveAndLoad, Step::Replicate, Step::Shrink]),
    ];
    // Three tiles. A system's second and third runs try its masked loops, and here they meet panics.
    let mut start = vec![Step::Spawn(8300, true), Step::Edit(0, 2), Step::Edit(3, 5), Step::Edit(7, 40)];
    start.extend([Step::Ticks(1), Step::Panic(700), Step::Panic(4100), Step::Ticks(1)]);
    prop::collection::vec(step, 8..16)
        .prop_map(move |steps| [&start[..], &steps[..], &[Step::Ticks(2), Step::SaveAndLoad]].concat())
}

/// What was seen after each step: the outcomes of calls, the world through queries, its checksum and its save.
type Seen = (Vec<String>, Vec<u64>, u64, Vec<u8>);

/// A save names the module of each system, and that is all in which those of the three games may differ.
fn without_module<W>(save: &[u8]) -> Vec<u8> {
    let module = std::any::type_name::<W>().trim_end_matches("::Game").as_bytes();
    let mut save = save.to_vec();
    for start in 0..save.len() {
        if save[start..].starts_with(module) {
            save[start..][..module.len()].fill(0);
        }
    }
    save
}

fn play<W: Game>(history: &[Step], width: VectorWidth) -> Vec<Seen> {
    let (mut world, mut replica, mut reader) = (W::default(), W::default(), DeltaReader::default());
    world.set_vector_width(width);
    let (mut snapshot, mut ids, mut seen) = (world.snapshot(), Vec::new(), Vec::new());
    for (step, salt) in history.iter().zip(1_u32..) {
        let number = |entity: &Entity| (entity.index() ^ salt << 20).wrapping_mul(0x9E37_79B9) >> 9;
        let some = |one_in| ids.iter().copied().filter(|it| number(it).is_multiple_of(one_in)).collect::<Vec<_>>();
        let (mut outcomes, mut save) = (Vec::new(), Vec::new());
        // How far other threads get before a panic stops them is left to chance.
        world.set_parallel(width == VectorWidth::Widest && !matches!(step, Step::Panic(_)));
        match *step {
            Step::Spawn(count, in_batch) => ids.extend(world.add(ids.len() as u32..ids.len() as u32 + count, in_batch)),
            Step::Edit(kind, one_in) => {
                outcomes.extend(some(one_in).iter().map(|it| world.edit(kind, *it, number(it) / one_in)))
            }
            Step::Sweep => world.sweep(&some(3)),
            Step::Ticks(count) => (0..count).for_each(|_| assert!(world.tick(None))),
            // About half of these serials belong to an entity that does not match.
            Step::Panic(first) => {
                outcomes.extend((first..first + 3).map(|serial| world.tick(Some(serial)).to_string()))
            }
            Step::Snapshot => world.snapshot_into(&mut snapshot),
            Step::Restore => world.restore(&snapshot),
            Step::SaveAndLoad => {
                let before = world.clone();
                save = postcard::to_allocvec(&world.save()).unwrap();
                world.load(&mut postcard::Deserializer::from_bytes(&save)).unwrap();
                assert!(world.diff(&before).is_none());
                save = without_module::<W>(&save);
            }
            Step::Replicate => {
                replica.apply_delta(&world.delta(&mut reader)).unwrap();
                outcomes.push(format!("{:?} {:?}", replica.checksum(), replica.diff(&world)));
            }
            Step::Shrink => world.shrink_to_fit(),
        }
        seen.push((outcomes, world.observe(), world.checksum(), save));
    }
    seen
}

#[test]
fn hints_change_no_result() {
    let outcome = crate::runner(24).run(&histories(), |history| {
        let model = play::<plain::Game>(&history, VectorWidth::Baseline);
        let others = [
            ("split", play::<split::Game>(&history, VectorWidth::Widest)),
            ("fused", play::<fused::Game>(&history, VectorWidth::Widest)),
            ("fused at the baseline", play::<fused::Game>(&history, VectorWidth::Baseline)),
        ];
        for (name, seen) in others {
            for (at, (ours, theirs)) in seen.iter().zip(&model).enumerate() {
                let agree = [ours.0 == theirs.0, ours.1 == theirs.1, ours.2 == theirs.2, ours.3 == theirs.3];
                assert_eq!(
                    agree, [true; 4],
                    "{name}: calls, queries, checksum and save after step {at}, {:?}",
                    history[at]
                );
            }
        }
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
}

#[test]
fn the_plan_shows_each_run_and_why_it_ends() {
    let plan = fused::plan();
    let runs: Vec<_> = plan.lines().filter_map(|line| line.strip_prefix("    fused run of ")).collect();
    let expected = [
        "drift (on any thread); it ends because the stage does",
        "climb, train, breed, greet (on any thread); it ends because climb writes Place and visit reads it, one of them for other entities",
        "visit (on any thread); it ends because visit reads Place and sink writes it, one of them for other entities",
        "sink (on any thread); it ends because the condition every::<2> is asked",
        "promote, enlist::<997> (on one thread, for enlist::<997>); it ends because enlist::<997> takes Spawner and enlist::<1009> takes it",
        "enlist::<1009>, moved (on one thread, for enlist::<1009>); it ends because moved writes Log and scored writes it",
        "scored (on one thread, for scored); it ends because follow is not a per-entity system",
    ];
    assert_eq!(runs, expected);
    assert!(!plain::plan().contains("fused") && plain::plan() == split::plan());
}
