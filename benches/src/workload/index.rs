//! Finding entities by value. All cases are `steady`.
//!
//! Setup: entity `i` of [`ENTITIES`] has the key `i % keys`. Op number `n`: make the [`writes`], then add the positions
//! `i` of all entities with the key `n % keys` to a total, in ascending order. The checksum is that total.

use super::hash;

/// The population.
pub const ENTITIES: usize = 1_000_000;

/// The names of the workloads with a hashed index, each with its number of keys.
pub const HASHED: [(&str, u32); 3] =
    [("index_1m_unique", 1_000_000), ("index_1m_by_16", 62_500), ("index_1m_by_1000", 1000)];
/// The same with an ordered one.
pub const ORDERED: (&str, u32) = ("ordered_index_1m_by_16", 62_500);

/// 100 entities, each with its new key.
pub fn writes(op: u64, keys: u32) -> impl Iterator<Item = (usize, u32)> {
    (op * 100..op * 100 + 100).map(hash).map(move |bits| (bits as u32 as usize % ENTITIES, (bits >> 32) as u32 % keys))
}
