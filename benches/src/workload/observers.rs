//! Systems that run at once, inside the call that causes them.
//!
//! Setup of each: [`TARGETS`] entities, of which entity `i` has `Health { hp: i }`, and the observers.

/// The population, and the number of calls in one op.
pub const TARGETS: usize = 1_000;

/// An observer looks up the target of a hit and adds its damage to `hp`, wrapping. Op: trigger a hit of
/// [`damage`]`(i)` on each entity `i`. Checksum: the sum of [`health_bits`].
pub const TRIGGER: &str = "trigger_observer_1k";
/// As [`TRIGGER`], but the op triggers a shot, whose observer queues a command that triggers the hit.
pub const TRIGGER_CHAIN: &str = "trigger_through_a_command_1k";
/// Two observers look up the entity that has got, or is losing, a `Mana`, and add 3 or 5 to its `hp`, wrapping. Op:
/// insert a `Mana` on each entity, and then remove each. Checksum: as for [`TRIGGER`].
pub const OBSERVED_ADD_REMOVE: &str = "observed_add_remove_1k";

/// The damage of the hit on entity `i`.
#[inline]
pub fn damage(i: usize) -> i32 {
    i as i32 % 7 + 1
}

/// An entity's term in the checksum.
pub fn health_bits(hp: i32) -> u64 {
    super::hash(hp as u64) >> 16
}
