//! Edges between entities. The components come from `animals!`. The relation, *hunting*, has no
//! payload, gives a source at most one target, and drops its edges when the target is despawned.

use super::hash;

/// Predator and prey; `steady`.
///
/// Setup: `predator(serial)` for each serial below [`PREDATORS`]; `prey(slot, 0)` for each slot below
/// [`PREY`]; a table from slot to the entity now in it; a default [`Tally`]; then [`WARM_TICKS`] ops.
///
/// Op, with commands applied after steps 2 and 5:
/// 1. `tally.tick` rises by one, and every animal does [`walk`].
/// 2. Each predator without an edge is related, by command, to the prey in slot [`choose`].
/// 3. Each predator's `Heading` becomes [`steer`] of its own and its target's `Place`.
/// 4. Each prey's `Hunters` becomes the number of its incoming edges.
/// 5. Each prey that one of its hunters [`reaches`] is despawned by command and adds one to
///    `tally.caught`; `prey(slot, tally.tick)` is spawned by command and takes its slot in the table.
/// 6. The removed edges that the library reports are added to `tally.dropped`.
///
/// Checksum: [`Tally::checksum`].
pub const HUNT: &str = "predator_and_prey";
/// The number of predators.
pub const PREDATORS: u32 = 500;
/// The number of prey.
pub const PREY: u32 = 2_000;
/// Ticks in the setup, after which about ten prey are caught a tick.
pub const WARM_TICKS: usize = 300;

/// Names and edge counts; `fresh`.
///
/// Setup: for `i` below `edges / DEGREE`, a target with `Hunters(i)`, then [`DEGREE`] sources with
/// `Predator { serial: i }`, each related to it. Last, one more source is spawned and despawned, so
/// that no table grows for the first time during the op. Op: despawn the last [`DESPAWNED_TARGETS`] targets,
/// in order. Checksum: the number of edges left.
pub const DESPAWN_TARGETS: [(&str, u32); 2] =
    [("despawn_targets_2k_edges", 2_000), ("despawn_targets_50k_edges", 50_000)];
/// Incoming edges of each target in [`DESPAWN_TARGETS`].
pub const DEGREE: u32 = 10;
/// Targets despawned in one op of [`DESPAWN_TARGETS`].
pub const DESPAWNED_TARGETS: usize = 100;

const FIELD: f32 = 100.0;
const PREDATOR_SPEED: f32 = 0.8;
const PREY_SPEED: f32 = 0.1;
const REACH: f32 = 0.5;

/// A place or a heading.
pub type Vec2 = [f32; 2];

/// Four numbers in `0..1`.
#[inline]
fn fractions(seed: u64) -> [f32; 4] {
    let bits = hash(seed);
    [0, 16, 32, 48].map(|shift| f32::from((bits >> shift) as u16) / 65_536.0)
}

/// Where a predator starts.
pub fn den(serial: u32) -> Vec2 {
    let [x, y, ..] = fractions(!u64::from(serial));
    [x * FIELD, y * FIELD]
}

/// The place and heading of the prey born into `slot` at `tick`.
#[inline]
pub fn birth(slot: u32, tick: u64) -> (Vec2, Vec2) {
    let [x, y, dx, dy] = fractions(tick << 32 | u64::from(slot));
    ([x * FIELD, y * FIELD], [dx, dy].map(|d| (2.0 * d - 1.0) * PREY_SPEED))
}

/// Takes one step, and wraps around the field's edges.
#[inline(always)]
pub fn walk(place: &mut Vec2, heading: Vec2) {
    for (x, step) in place.iter_mut().zip(heading) {
        let moved = *x + step;
        *x = moved + if moved < 0.0 { FIELD } else { 0.0 } - if moved >= FIELD { FIELD } else { 0.0 };
    }
}

/// The slot of the prey that an idle predator picks.
#[inline(always)]
pub fn choose(serial: u32, tick: u64) -> usize {
    (hash(hash(tick) ^ u64::from(serial)) % u64::from(PREY)) as usize
}

/// A hunter's heading toward its target.
#[inline(always)]
pub fn steer(hunter: Vec2, target: Vec2) -> Vec2 {
    let [dx, dy] = [target[0] - hunter[0], target[1] - hunter[1]];
    let scale = PREDATOR_SPEED / (dx * dx + dy * dy).sqrt().max(REACH);
    [dx * scale, dy * scale]
}

/// Whether a hunter is near enough to catch its target.
#[inline(always)]
pub fn reaches(hunter: Vec2, target: Vec2) -> bool {
    let [dx, dy] = [target[0] - hunter[0], target[1] - hunter[1]];
    dx * dx + dy * dy < REACH * REACH
}

/// The counters of [`HUNT`].
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// Ticks begun.
    pub tick: u64,
    /// Prey despawned.
    pub caught: u64,
    /// Edges dropped.
    pub dropped: u64,
}

impl Tally {
    /// Takes `(serial, place)` of each predator and `(slot, place, hunters)` of each prey, in any order.
    pub fn checksum(
        &self,
        predators: impl Iterator<Item = (u32, Vec2)>,
        prey: impl Iterator<Item = (u32, Vec2, u32)>,
    ) -> u64 {
        assert!(self.caught > 0 && self.dropped >= self.caught, "every catch drops at least one edge");
        let digest = |words: [u64; 4]| words.into_iter().fold(0, |digest, word| hash(digest ^ word));
        let animal = |id: u32, [x, y]: Vec2, extra: u32| digest([id, x.to_bits(), y.to_bits(), extra].map(u64::from));
        predators
            .map(|(serial, place)| animal(serial, place, u32::MAX))
            .chain(prey.map(|(slot, place, hunters)| animal(slot, place, hunters)))
            .fold(digest([self.tick, self.caught, self.dropped, 0]), u64::wrapping_add)
    }
}
