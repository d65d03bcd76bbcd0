//! The steps of a history, and how likely each is.

use crate::systems::by;
use crate::values::{Kind, Link, SHAPES, Shape};
use proptest::prelude::*;
use proptest::sample::select;

/// How many snapshots a history keeps.
pub const SNAPSHOTS: usize = 3;

/// Some entities, by their position in a pool, so that it fits any world and shrinks well.
#[derive(Clone, Copy, Debug)]
pub struct Pick {
    pub start: usize,
    pub stride: usize,
    pub count: usize,
    pub pool: Pool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pool {
    Living,
    Dead,
    /// Those of the last [`Step::Pin`], so that steps often meet in the same entities.
    Favourites,
}

/// Stands for one `Edit` per picked entity.
#[derive(Clone, Copy, Debug)]
pub enum Edits {
    Spawn,
    Despawn(Pick),
    Insert(Pick, Shape, u32),
    Remove(Pick, Kind),
    /// Removes a component and inserts it again.
    Renew(Pick, Kind, u32),
    /// Pairs the sources with the targets, which repeat if they are fewer.
    Relate(Link, Pick, Pick, u32),
    /// Picks among the edges, and turns them round for [`Pool::Dead`].
    Unrelate(Link, Pick),
}

#[derive(Clone, Copy, Debug)]
pub enum Route {
    Direct,
    /// As `Direct`, with neighbouring inserts or removals of one type in one call.
    Batches,
    Commands,
    Sender,
}

#[derive(Clone, Copy, Debug)]
pub enum Spawning {
    Singly,
    Batch,
    Spawner,
}

/// A way to walk a query that writes.
#[derive(Clone, Copy, Debug)]
pub enum Walk {
    Iterate,
    First(usize),
    ForEach,
    Parallel,
    Chunks,
    Range(u32, u32),
    List(Pick),
}

#[derive(Clone, Debug)]
pub enum Step {
    Spawn(Spawning, Shape, usize, u32),
    Edit(Route, Vec<Edits>),
    Set(Pick, Kind, u32),
    /// Writes through the guard if there is a number.
    GetMut(Pick, Kind, Option<u32>),
    Take(Pick, Kind),
    EagerSweep(Walk),
    LazySweep(Walk),
    Ping(Pick),
    /// Runs the systems whose bit is set.
    Run(u32),
    Clear,
    ShrinkToFit,
    Reserve(usize),
    Sort(u32),
    FillGroup(u32),
    Compact(bool),
    Pin(Pick),
    Unpin(usize),
    ContinueInClone,
    /// Into, or from, one of the [`SNAPSHOTS`].
    Snapshot(usize),
    Restore(usize),
    /// Restores the present state in the world that the last such step left, and goes on there.
    ChangeWorlds,
    /// Reads the indexes and the checksum, which then have to catch up.
    Look,
    /// Sends a delta to the replica.
    Replicate,
    Configure {
        wide: bool,
        parallel: bool,
    },
    CheckEverything(u32, u32),
}

fn pick_up_to(most: usize) -> impl Strategy<Value = Pick> {
    let pool = prop_oneof![8 => Just(Pool::Living), 1 => Just(Pool::Dead), 3 => Just(Pool::Favourites)];
    let count = prop_oneof![2 => 1..4usize, 1 => 1..most];
    (prop_oneof![0..8usize, 0..10_000usize], 1..5usize, count, pool).prop_map(|(start, stride, count, pool)| Pick {
        start,
        stride,
        count,
        pool,
    })
}

fn pick() -> impl Strategy<Value = Pick> {
    pick_up_to(150)
}

fn kind() -> impl Strategy<Value = Kind> {
    select(&Kind::ALL[..])
}

fn shape() -> impl Strategy<Value = Shape> {
    prop_oneof![0..SHAPES.len(), 6..SHAPES.len()]
}

fn number() -> impl Strategy<Value = u32> {
    0..1000u32
}

fn edits() -> impl Strategy<Value = Edits> {
    let link = || select(&Link::ALL[..]);
    prop_oneof![
        1 => Just(Edits::Spawn),
        3 => pick().prop_map(Edits::Despawn),
        5 => (pick(), 0..SHAPES.len(), number()).prop_map(|(pick, shape, n)| Edits::Insert(pick, shape, n)),
        5 => (pick(), kind()).prop_map(|(pick, kind)| Edits::Remove(pick, kind)),
        3 => (pick(), kind(), number()).prop_map(|(pick, kind, n)| Edits::Renew(pick, kind, n)),
        5 => (link(), pick_up_to(40), pick_up_to(40), number()).prop_map(|(l, s, t, n)| Edits::Relate(l, s, t, n)),
        1 => (link(), pick_up_to(10)).prop_map(|(link, pick)| Edits::Unrelate(link, pick)),
    ]
}

fn walk() -> impl Strategy<Value = Walk> {
    prop_oneof![
        select(&[Walk::Iterate, Walk::ForEach, Walk::Parallel, Walk::Chunks][..]),
        select(&[Walk::Iterate, Walk::ForEach, Walk::Parallel, Walk::Chunks][..]),
        (0..100usize).prop_map(Walk::First),
        (0..400u32, 0..300u32).prop_map(|(start, len)| Walk::Range(start, start + len)),
        pick().prop_map(Walk::List),
    ]
}

/// Writers run a quarter of the time, so that they do not mark everything, and the rare readers an eighth.
fn enabled() -> impl Strategy<Value = u32> {
    let writers = (1 << by::SETTLE) - (1 << by::INTEGRATE);
    let rare = 1 << by::EARLY_A | 1 << by::RARE_C | 1 << by::RARE_REMOVED_D | 1 << by::RARE_PINGS;
    any::<[u32; 3]>().prop_map(move |[a, b, c]| a & b & writers | a & b & c & rare | (a | b) & !(writers | rare))
}

fn step() -> impl Strategy<Value = Step> {
    let spawning = select(&[Spawning::Singly, Spawning::Batch, Spawning::Batch, Spawning::Spawner][..]);
    // The largest batches reach past the 4,096 indices of one summary word.
    let count = prop_oneof![70 => 0..8usize, 69 => 50..200usize, 1 => 4000..4300usize];
    let route = select(&[Route::Direct, Route::Batches, Route::Commands, Route::Sender][..]);
    prop_oneof![
        12 => (spawning, shape(), count, number()).prop_map(|(how, shape, count, n)| Step::Spawn(how, shape, count, n)),
        24 => (route, prop::collection::vec(edits(), 1..4)).prop_map(|(route, edits)| Step::Edit(route, edits)),
        5 => (pick(), kind(), number()).prop_map(|(pick, kind, n)| Step::Set(pick, kind, n)),
        5 => (pick(), kind(), prop::option::of(number())).prop_map(|(pick, kind, n)| Step::GetMut(pick, kind, n)),
        3 => (pick(), kind()).prop_map(|(pick, kind)| Step::Take(pick, kind)),
        4 => walk().prop_map(Step::EagerSweep),
        4 => walk().prop_map(Step::LazySweep),
        1 => pick().prop_map(Step::Ping),
        22 => enabled().prop_map(Step::Run),
        1 => Just(Step::Clear),
        3 => Just(Step::ShrinkToFit),
        1 => (0..700usize).prop_map(Step::Reserve),
        2 => (1..20u32).prop_map(Step::Sort),
        1 => number().prop_map(Step::FillGroup),
        2 => any::<bool>().prop_map(Step::Compact),
        3 => pick().prop_map(Step::Pin),
        1 => (1..4usize).prop_map(Step::Unpin),
        1 => Just(Step::ContinueInClone),
        7 => (0..SNAPSHOTS).prop_map(Step::Snapshot),
        7 => (0..SNAPSHOTS).prop_map(Step::Restore),
        2 => Just(Step::ChangeWorlds),
        12 => Just(Step::Look),
        5 => Just(Step::Replicate),
        1 => any::<(bool, bool)>().prop_map(|(wide, parallel)| Step::Configure { wide, parallel }),
        2 => (0..400u32, 0..300u32).prop_map(|(start, len)| Step::CheckEverything(start, start + len)),
    ]
}

pub fn histories(longest: usize) -> impl Strategy<Value = Vec<Step>> {
    prop::collection::vec(step(), 1..longest)
}
