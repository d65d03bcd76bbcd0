//! Which values snapshots and checksums pass by, and which they must not.

use ecs::prelude::*;
use serde::{Serialize, Serializer};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const MANY: u32 = 200_000;

thread_local!(static READS: Cell<usize> = const { Cell::new(0) });

/// Counts how often it is cloned or serialized, and refuses the latter for `u32::MAX`.
#[derive(Component)]
struct Counted(u32);

impl Clone for Counted {
    fn clone(&self) -> Self {
        READS.set(READS.get() + 1);
        Self(self.0)
    }
}

impl Serialize for Counted {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        READS.set(READS.get() + 1);
        assert_ne!(self.0, u32::MAX);
        [self.0; 4].serialize(serializer)
    }
}

/// `Copy`, and counts how often it is serialized.
#[derive(Component, Clone, Copy)]
struct Bare(u32);

impl Serialize for Bare {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Counted(self.0).serialize(serializer)
    }
}

#[derive(Component, Serialize)]
struct Locked(Mutex<u32>);

impl Clone for Locked {
    fn clone(&self) -> Self {
        Self(Mutex::new(*self.0.lock().unwrap()))
    }
}

#[derive(Component, Clone, Copy, Serialize)]
struct Borrowed(Option<&'static AtomicU32>);
#[derive(Component, Clone, Copy, Serialize)]
struct Pinnable(u32);

world! {
    #[derive(Clone)]
    struct Game { components: [#[inert] Counted, Bare, Locked, Borrowed, Pinnable], sectors: [(Pinnable,)] }
}

fn reads<R>(call: impl FnOnce() -> R) -> usize {
    let before = READS.get();
    call();
    READS.get() - before
}

#[test]
fn a_ring_of_snapshots_clones_the_blocks_that_were_written() {
    let mut game = Game::default();
    let units = game.spawn_batch((0..MANY).map(Counted));
    let mut ring = [(); 8].map(|()| game.snapshot());
    for (tick, snapshot) in ring.iter_mut().enumerate() {
        units[tick * 1024..][..100].iter().for_each(|&unit| game.set(unit, Counted(1)).unwrap());
        assert_eq!(reads(|| game.snapshot_into(snapshot)), 128 * (tick + 1));
    }
    assert_eq!(reads(|| game.restore(&ring[4])), 128 * 3);
    assert_eq!([4096, 5120].map(|at| game.get::<Counted>(units[at]).unwrap().0), [1, 5120]);
    let mut other = Game::default();
    assert_eq!([reads(|| other.restore(&ring[0])), reads(|| other.restore(&ring[1]))], [MANY as usize, 128]);
}

#[test]
fn a_ring_of_snapshots_clones_just_the_values_if_they_are_scattered() {
    let mut game = Game::default();
    let units = game.spawn_batch((0..MANY).map(Counted));
    let mut ring = [(); 8].map(|()| game.snapshot());
    for tick in 0..100 {
        units.iter().skip(tick * 70).step_by(1900).take(100).for_each(|&unit| game.set(unit, Counted(1)).unwrap());
        assert_eq!(reads(|| game.snapshot_into(&mut ring[tick % 8])), 100 * (tick + 1).min(8));
    }
    assert_eq!([reads(|| game.restore(&ring[96 % 8])), reads(|| game.restore(&ring[96 % 8]))], [300, 0]);
    // The last of the three ticks that were taken back is still in the ring.
    assert_eq!(reads(|| game.snapshot_into(&mut ring[99 % 8])), 300);
}

#[test]
fn values_that_each_tick_writes_are_not_cloned_once_for_each() {
    let mut game = Game::default();
    let units = game.spawn_batch((0..MANY).map(Counted));
    let mut ring = [(); 8].map(|()| game.snapshot());
    for tick in 0..20 {
        units.iter().step_by(2000).for_each(|&unit| game.set(unit, Counted(tick)).unwrap());
        assert!((100..200).contains(&reads(|| game.snapshot_into(&mut ring[tick as usize % 8]))), "tick {tick}");
    }
}

#[test]
fn a_loop_over_guards_counts_only_for_what_it_writes() {
    let mut game = Game::default();
    game.spawn_batch((0..MANY).map(Counted));
    let mut snapshot = game.snapshot();
    for mut counted in &mut game.query_mut::<Mut<Counted>>() {
        if counted.0 == 77 {
            counted.0 = 0;
        }
    }
    assert_eq!(reads(|| game.snapshot_into(&mut snapshot)), 1);
}

#[test]
fn a_checksum_of_a_copy_type_reads_little_more_than_what_was_written() {
    let mut game = Game::default();
    let units = game.spawn_batch((0..MANY).map(Bare));
    assert_eq!([reads(|| game.checksum()), reads(|| game.checksum())], [MANY as usize, 0]);
    let mut after = |step: usize, count: usize| {
        units.iter().step_by(step).take(count).for_each(|&unit| game.get_mut::<Bare>(unit).unwrap().0 += 1);
        let read = reads(|| game.checksum());
        assert_eq!(game.checksum(), game.clone().checksum());
        read
    };
    // A piece has 640 of these values. The first scattered writes make it keep more.
    assert_eq!(after(1, 1000), 2 * 640);
    assert_eq!([after(1000, 200), after(1000, 200)], [MANY as usize, 200]);
}

#[test]
fn a_checksum_after_a_restore_reads_just_the_scattered_values_that_came_back() {
    let mut game = Game::default();
    let units = game.spawn_batch((0..MANY).map(Bare));
    let (snapshot, before) = (game.snapshot(), game.checksum());
    units.iter().step_by(1000).for_each(|&unit| game.set(unit, Bare(7)).unwrap());
    assert_ne!(game.checksum(), before);
    game.restore(&snapshot);
    assert_eq!(reads(|| assert_eq!(game.checksum(), before)), 200);
}

#[test]
fn a_checksum_keeps_hashes_again_after_a_time_in_which_everything_changed() {
    let mut game = Game::default();
    let units = game.spawn_batch((0..6400).map(Bare));
    let read = [6400, 1, 6400, 1, 6400, 6400, 6400, 6400, 1, 1, 0].map(|count| {
        units[..count].iter().for_each(|&unit| game.get_mut::<Bare>(unit).unwrap().0 += 1);
        let (mut kept, fresh) = (0, game.clone().checksum());
        let read = reads(|| kept = game.checksum());
        assert_eq!(kept, fresh);
        read
    });
    assert_eq!(read, [6400, 640, 6400, 640, 6400, 6400, 6400, 6400, 6400, 640, 0]);
}

#[test]
fn a_value_in_a_lock_is_never_passed_by() {
    let mut game = Game::default();
    let unit = game.spawn_batch((0..1000).map(|n| Locked(Mutex::new(n))))[5];
    let (snapshot, before) = (game.snapshot(), game.checksum());
    *game.get::<Locked>(unit).unwrap().0.lock().unwrap() = 99;
    assert_ne!(game.checksum(), before);
    game.restore(&snapshot);
    assert_eq!(*game.get::<Locked>(unit).unwrap().0.lock().unwrap(), 5);
    assert_eq!(game.checksum(), before);
}

#[test]
fn what_a_copy_type_refers_to_shows_in_each_checksum() {
    static SHARED: AtomicU32 = AtomicU32::new(0);
    let mut game = Game::default();
    let unit = game.spawn_batch((0..1000).map(|_| Borrowed(None)))[5];
    _ = game.checksum();
    game.set(unit, Borrowed(Some(&SHARED))).unwrap();
    let before = game.checksum();
    SHARED.store(1, Relaxed);
    assert_ne!(game.checksum(), before);
}

#[test]
#[allow(unsafe_code)]
fn a_write_through_a_pin_is_not_passed_by() {
    let mut game = Game::default();
    let unit = game.spawn_batch((0..1000).map(Pinnable))[5];
    let (mut snapshot, mut checksums) = (game.snapshot(), vec![game.checksum()]);
    let pin = game.sector_mut::<(Pinnable,)>().pin(unit).unwrap();
    // SAFETY: nothing else uses the value meanwhile.
    let write = |pin: &ecs::Pinned<(Pinnable,)>, n| unsafe { *pin.pointers().0 = Pinnable(n) };
    write(&pin, 50);
    checksums.push(game.checksum());
    write(&pin, 51);
    drop(pin);
    game.sector_mut::<(Pinnable,)>().compact();
    game.snapshot_into(&mut snapshot);
    assert!(checksums[0] != checksums[1] && !checksums.contains(&game.checksum()));
    let mut other = Game::default();
    other.restore(&snapshot);
    assert_eq!(other.get::<Pinnable>(unit).unwrap().0, 51);
}

#[test]
fn a_checksum_that_panics_loses_no_change() {
    let mut game = Game::default();
    let units = game.spawn_batch((0..5000).map(Bare));
    _ = game.checksum();
    game.set(units[0], Bare(u32::MAX)).unwrap();
    game.set(units[4000], Bare(1)).unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| game.checksum())).is_err());
    game.set(units[0], Bare(0)).unwrap();
    assert_eq!(game.checksum(), game.clone().checksum());
}

#[test]
fn threads_may_ask_one_world_at_once() {
    let mut game = Game::default();
    let units = game.spawn_batch((0..5000).map(Bare));
    for round in 0..20 {
        game.set(units[round * 200], Bare(0)).unwrap();
        let ask = || {
            let mut copy = Game::default();
            copy.restore(&game.snapshot());
            [game.checksum(), copy.checksum()]
        };
        let sums = std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(ask)).map(|it| it.join().unwrap()));
        assert_eq!(sums, [[game.clone().checksum(); 2]; 3]);
    }
}
