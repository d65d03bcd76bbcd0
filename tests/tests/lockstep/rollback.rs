//! Snapshots and restores.

use crate::heap::allocated;
use crate::sim::*;
use ecs::prelude::*;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

#[test]
fn a_replay_from_a_snapshot_tells_observers_the_same() {
    for ticks in 0..8 {
        let mut game = played::<Game>(150, ticks);
        let (snapshot, checksum) = (game.snapshot(), game.checksum());
        let first = future(&mut game, 1);
        future(&mut game, 2);
        game.restore(&snapshot);
        assert_eq!(game.checksum(), checksum);
        assert_eq!(future(&mut game, 1), first);
    }
}

#[test]
fn a_snapshot_keeps_the_order_of_groups_and_can_fill_another_world() {
    let (mut packed, mut other) = (played::<Packed>(150, 6), played::<Packed>(400, 1));
    packed.group_mut::<(Body, Speed)>().sort_by_key(|_, (_, speed)| speed.0 as u32);
    other.restore(&packed.snapshot().clone());
    assert_eq!(future(&mut other, 3), future(&mut packed, 3));
}

#[test]
fn a_clone_has_the_same_future() {
    let mut game = played::<Game>(100, 5);
    assert_eq!(future(&mut game.clone(), 4), future(&mut game, 4));
}

#[test]
fn entities_from_the_abandoned_future_are_dead_and_their_ids_come_again() {
    let mut game = played::<Game>(10, 0);
    let snapshot = game.snapshot();
    let ghost = game.spawn(unit(1));
    game.restore(&snapshot);
    assert!(!game.contains(ghost));
    assert_eq!(game.spawn(unit(2)), ghost);
}

fn reuses_memory<W: Units + ecs::Runs<Tick> + ecs::Rollback + Default>() {
    let mut world = W::default();
    let units = populate(&mut world, 3000);
    units.windows(2).for_each(|pair| world.relate(pair[0], pair[1], Hates(1)).unwrap());
    let mut snapshot = world.snapshot();
    world.restore(&snapshot);
    units.iter().for_each(|&unit| world.set(unit, Health(1)).unwrap());
    assert_eq!(allocated(|| world.snapshot_into(&mut snapshot)), 0);
    units.iter().for_each(|&unit| world.set(unit, Health(2)).unwrap());
    assert_eq!(allocated(|| world.restore(&snapshot)), 0);
    assert_eq!(world.get::<Health>(units[2999]), Some(&Health(1)));
    assert!(allocated(|| drop(world.snapshot())) > 3000 * size_of::<Body>());
}

#[test]
fn taking_and_restoring_a_snapshot_again_allocates_nothing() {
    reuses_memory::<Game>();
    reuses_memory::<Packed>();
}

thread_local!(static CLONES: Cell<usize> = const { Cell::new(0) });

/// Has no destructor, so full blocks of it are copied together.
#[derive(Component)]
struct Serial(usize);

impl Clone for Serial {
    fn clone(&self) -> Self {
        CLONES.set(CLONES.get() + 1);
        Self(self.0)
    }
}

world! { struct Serials { components: [Serial] } }

#[test]
fn each_value_is_cloned_once_wherever_its_block_lies_in_memory() {
    const BLOCKS: usize = 150;
    // Blocks get their memory in the order in which they are first filled.
    let filled = |order: fn(usize) -> usize, has: fn(usize) -> bool| {
        let mut world = Serials::default();
        let ids = world.spawn_batch((0..BLOCKS * 64).map(|_| ()));
        let indices = (0..BLOCKS).map(order).flat_map(|block| block * 64..(block + 1) * 64);
        indices.filter(|&at| has(at)).for_each(|at| world.insert(ids[at], Serial(at)).unwrap());
        world
    };
    let serials = |world: &mut Serials| world.query::<&Serial>().iter().map(|serial| serial.0).collect::<Vec<_>>();
    let orders: [fn(usize) -> usize; 3] =
        [|block| block, |block| BLOCKS - 1 - block, |block| block / 5 * 7 % (BLOCKS / 5) * 5 + block % 5];
    let shapes: [fn(usize) -> bool; 3] = [|_| true, |at| at % 1000 != 999, |at| at / 64 % 7 != 3];
    for (from, to, has) in (0..27).map(|case| (orders[case % 3], orders[case / 3 % 3], shapes[case / 9])) {
        let (source, mut target) = (filled(from, has), filled(to, |_| true));
        target.query_mut::<&mut Serial>().for_each(|serial| serial.0 = usize::MAX);
        let expected: Vec<usize> = (0..BLOCKS * 64).filter(|&at| has(at)).collect();
        let mut snapshot = target.snapshot();
        CLONES.set(0);
        source.snapshot_into(&mut snapshot);
        target.restore(&snapshot);
        assert_eq!(CLONES.get(), 2 * expected.len());
        assert_eq!(serials(&mut target), expected);
    }
}

thread_local!(static FUSE: Cell<usize> = const { Cell::new(usize::MAX) });

/// Counts its living copies in the `Arc`, and panics when the fuse has burnt down.
#[derive(Component, Relation, Default)]
struct Fragile<const N: usize>(Arc<()>);

impl<const N: usize> Clone for Fragile<N> {
    fn clone(&self) -> Self {
        assert!(FUSE.replace(FUSE.get().wrapping_sub(1)) != 0, "the fuse has burnt down");
        Self(self.0.clone())
    }
}

#[derive(Default)]
struct Socket(u32);

world! {
    struct Brittle {
        components: [Fragile<0>, Fragile<1>, Fragile<2>],
        resources: [Fragile<3>, Transient<Socket>],
        events: [#[external] Fragile<4>],
        relations: [Fragile<5>],
        groups: [(Fragile<1>,)],
        sectors: [(Fragile<2>,)],
    }
}

fn brittle(copies: &Arc<()>) -> Brittle {
    let mut world = Brittle::default();
    let bundle = || (Fragile::<0>(copies.clone()), Fragile::<1>(copies.clone()), Fragile::<2>(copies.clone()));
    let entities = [(); 3].map(|()| world.spawn(bundle()));
    *world.resource_mut() = Fragile::<3>(copies.clone());
    for entity in entities {
        world.send(Fragile::<4>(copies.clone()));
        world.relate(entity, entities[0], Fragile::<5>(copies.clone())).unwrap();
    }
    world
}

#[test]
fn whichever_clone_panics_nothing_leaks_and_the_world_can_be_restored() {
    const VALUES: usize = 16;
    for fuse in 0..VALUES {
        let copies = Arc::new(());
        let mut world = brittle(&copies);
        let snapshot = world.snapshot();
        FUSE.set(fuse);
        assert!(catch_unwind(AssertUnwindSafe(|| world.snapshot())).is_err());
        assert_eq!(Arc::strong_count(&copies), 1 + 2 * VALUES);
        FUSE.set(fuse);
        assert!(catch_unwind(AssertUnwindSafe(|| world.restore(&snapshot))).is_err());
        world.spawn((Fragile::<0>(copies.clone()), Fragile::<1>(copies.clone()), Fragile::<2>(copies.clone())));
        world.clear();
        world.restore(&snapshot);
        assert_eq!(world.query::<(&Fragile<0>, &Fragile<1>, &Fragile<2>)>().count(), 3);
        assert_eq!(Arc::strong_count(&copies), 1 + 2 * VALUES);
        drop((world, snapshot));
        assert_eq!(Arc::strong_count(&copies), 1);
    }
}

#[test]
fn a_transient_resource_keeps_its_value_through_a_restore() {
    let mut world = Brittle::default();
    let snapshot = world.snapshot();
    world.resource_mut::<Transient<Socket>>().0.0 = 7;
    world.restore(&snapshot);
    assert_eq!(world.resource::<Transient<Socket>>().0.0, 7);
}
