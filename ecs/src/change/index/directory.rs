//! The two ways from a value to its bucket: by hash, and in order.

use super::table::Bucket;
use alloc::collections::BTreeMap;
use core::hash::{Hash, Hasher};
use hashbrown::HashTable;

/// What a hashed index needs, with advice for values that lack it.
#[diagnostic::on_unimplemented(
    message = "an index cannot hash `{Self}`",
    label = "needs `Clone`, `Eq` and `Hash`",
    note = "derive `Clone, PartialEq, Eq, Hash` for `{Self}`, or list the index as `#[ordered]` if it is `Clone` and `Ord`",
    note = "a float is neither; index a whole number that you work out from it, such as a grid cell"
)]
pub trait Hashable: Clone + Eq + Hash {}

#[diagnostic::do_not_recommend]
impl<K: Clone + Eq + Hash> Hashable for K {}

/// The same for an ordered index.
#[diagnostic::on_unimplemented(
    message = "an `#[ordered]` index cannot sort `{Self}`",
    label = "needs `Clone` and `Ord`",
    note = "derive `Clone, PartialEq, Eq, PartialOrd, Ord` for `{Self}`",
    note = "a float is not `Ord`; index a whole number that you work out from it, such as a grid cell"
)]
pub trait Sortable: Clone + Ord {}

#[diagnostic::do_not_recommend]
impl<K: Clone + Ord> Sortable for K {}

/// Buckets by their positions in a list.
pub(super) type Buckets<K> = [Option<Bucket<K>>];

pub(super) trait Directory<K>: Send + Sync {
    fn find(&self, buckets: &Buckets<K>, value: &K) -> Option<u32>;

    /// Enters a value that it lacks, and returns a copy for the bucket.
    fn insert(&mut self, value: &K, bucket: u32) -> K;

    fn remove(&mut self, value: &K, bucket: u32);

    fn clear(&mut self);

    fn sorted(&self) -> Option<&BTreeMap<K, u32>> {
        None
    }

    fn bytes(&self) -> usize;
}

/// The order of its entries never shows, so the seed may differ between worlds.
pub(super) struct Hashed {
    /// Half of each value's hash, and its bucket.
    entries: HashTable<(u32, u32)>,
    seed: u64,
}

impl Hashed {
    pub(super) fn new() -> Self {
        #[cfg(feature = "std")]
        let seed = core::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ());
        #[cfg(not(feature = "std"))]
        let seed = FACTOR;
        Self { entries: HashTable::new(), seed }
    }

    fn hash(&self, value: &impl Hash) -> u32 {
        let mut hasher = Folding(self.seed);
        value.hash(&mut hasher);
        (hasher.finish() >> 32) as u32
    }
}

/// The table takes its place from the low bits and its tag from the high ones.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<K: Hashable> Directory<K> for Hashed {
    fn find(&self, buckets: &Buckets<K>, value: &K) -> Option<u32> {
        let hash = self.hash(value);
        let has_value = |bucket: u32| buckets[bucket as usize].as_ref().is_some_and(|it| it.value == *value);
        self.entries.find(widen(hash), |entry| entry.0 == hash && has_value(entry.1)).map(|entry| entry.1)
    }

    fn insert(&mut self, value: &K, bucket: u32) -> K {
        let hash = self.hash(value);
        self.entries.insert_unique(widen(hash), (hash, bucket), |entry| widen(entry.0));
        value.clone()
    }

    fn remove(&mut self, value: &K, bucket: u32) {
        _ = self.entries.find_entry(widen(self.hash(value)), |entry| entry.1 == bucket).map(|entry| entry.remove());
    }

    fn clear(&mut self) {
        self.entries.clear();
    }

    fn bytes(&self) -> usize {
        self.entries.allocation_size()
    }
}

impl<K: Sortable + Send + Sync> Directory<K> for BTreeMap<K, u32> {
    fn find(&self, _: &Buckets<K>, value: &K) -> Option<u32> {
        self.get(value).copied()
    }

    fn insert(&mut self, value: &K, bucket: u32) -> K {
        Self::insert(self, value.clone(), bucket);
        value.clone()
    }

    fn remove(&mut self, value: &K, _: u32) {
        Self::remove(self, value);
    }

    fn clear(&mut self) {
        Self::clear(self);
    }

    fn sorted(&self) -> Option<&Self> {
        Some(self)
    }

    fn bytes(&self) -> usize {
        self.len() * size_of::<(K, u32)>()
    }
}

const FACTOR: u64 = 0x9E37_79B9_7F4A_7C15;

/// One wide multiplication for each word, whose halves are folded together.
struct Folding(u64);

macro_rules! words {
    ($($method:ident $type:ty)*) => {$(
        #[inline]
        fn $method(&mut self, word: $type) {
            let product = u128::from(self.0 ^ word as u64) * u128::from(FACTOR);
            self.0 = product as u64 ^ (product >> 64) as u64;
        }
    )*};
}

impl Hasher for Folding {
    words!(write_u8 u8 write_u16 u16 write_u32 u32 write_u64 u64 write_usize usize);

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|&word| self.write_u64(u64::from_le_bytes(word)));
        self.write_u64(rest.iter().fold(1, |word, &byte| word << 8 | u64::from(byte)));
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0.wrapping_mul(FACTOR)
    }
}
