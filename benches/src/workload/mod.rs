//! What every library must do: sizes, components, input data and checksums, each defined once.
//!
//! A workload's documentation gives its *setup* (not timed), its *op* (timed), its *checksum*, and
//! the method of [`Case`](crate::harness::Case) that takes them. No checksum depends on a library's
//! ids or iteration order. "Entity `i`" is the `i`th that the setup spawns.
//!
//! Libraries need different derives, so each defines the components in its own module through the
//! macros of `components.rs`, which also give it the bundles named here (`mover`, `body` and so on).

pub mod access;
pub mod battle;
pub(crate) mod components;
pub mod delta;
pub mod index;
pub mod iteration;
pub mod observers;
pub mod pairs;
pub mod particles;
pub mod played;
pub mod relations;
pub mod replication;
pub mod rollback;
pub mod schedule;
pub mod snapshot;
pub mod states;
pub mod structure;

/// The time step of a frame.
pub const DT: f32 = 1.0 / 60.0;

/// The source of all random input: a fixed hash of `i`.
#[inline]
pub fn hash(i: u64) -> u64 {
    let mut x = i.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    for _ in 0..2 {
        x = (x ^ (x >> 32)).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    }
    x ^ (x >> 32)
}

/// `items` in a random order that depends only on their number.
pub fn shuffled<T>(mut items: Vec<T>) -> Vec<T> {
    for i in (1..items.len()).rev() {
        items.swap(i, (hash(i as u64) % (i as u64 + 1)) as usize);
    }
    items
}
