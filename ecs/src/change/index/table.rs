//! One index: a bucket for each value, and the bucket of each entity.

use super::directory::{Directory, Hashable, Hashed, Sortable};
use super::holders::Holders;
use crate::base::cell::Erased;
use crate::change::Derived;
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::{Bound, RangeBounds};

const NO_BUCKET: u32 = u32::MAX;

const BATCH: usize = 32;

/// An entity index with the bucket that it is in, and the one that its value had when the batch began.
#[derive(Clone, Copy)]
struct Move {
    index: u32,
    from: u32,
    to: u32,
}

pub(super) struct Bucket<K> {
    pub(super) value: K,
    /// At least one.
    len: u32,
    holders: Holders,
}

pub(crate) struct IndexTable<K> {
    directory: Box<dyn Directory<K>>,
    buckets: Vec<Option<Bucket<K>>>,
    /// The places in `buckets` that have none.
    free: Vec<u32>,
    /// By entity index.
    bucket_of: Vec<u32>,
    are_equal: fn(&K, &K) -> bool,
}

impl<K: Send + Sync + 'static> Derived for IndexTable<K> {
    fn bytes(&self) -> usize {
        self.directory.bytes()
            + self.buckets.capacity() * size_of::<Option<Bucket<K>>>()
            + self.buckets.iter().flatten().map(|bucket| bucket.holders.bytes()).sum::<usize>()
            + (self.free.capacity() + self.bucket_of.capacity()) * 4
    }
}

impl<K: Send + Sync + 'static> IndexTable<K> {
    pub(crate) fn hashed() -> Erased<dyn Derived>
    where
        K: Hashable,
    {
        Self::erased(Box::new(Hashed::new()), K::eq)
    }

    pub(crate) fn ordered() -> Erased<dyn Derived>
    where
        K: Sortable,
    {
        Self::erased(Box::new(BTreeMap::new()), |a, b| a.cmp(b).is_eq())
    }

    fn erased(directory: Box<dyn Directory<K>>, are_equal: fn(&K, &K) -> bool) -> Erased<dyn Derived> {
        let (buckets, free, bucket_of) = Default::default();
        Erased::from_box(Box::new(Self { directory, buckets, free, bucket_of, are_equal }))
    }
}

impl<K> IndexTable<K> {
    pub(crate) fn clear(&mut self) {
        self.free.clear();
        self.bucket_of.clear();
        self.directory.clear();
        self.buckets.clear();
    }

    /// Catches up with some entity indices. `lend` shows its second argument the value at one, if there is any.
    /// After a panic in the values' code, only `clear` may follow.
    ///
    /// Each step is taken for a whole batch, so that the cache misses of its members overlap.
    #[inline]
    pub(crate) fn update(
        &mut self,
        mut indices: impl Iterator<Item = usize>,
        lend: impl Fn(usize, &mut dyn FnMut(&K)),
    ) {
        let mut room = [Move { index: 0, from: NO_BUCKET, to: NO_BUCKET }; BATCH];
        loop {
            let len = room.iter_mut().zip(&mut indices).map(|(it, index)| it.index = index as u32).count();
            if len == 0 {
                return;
            }
            let batch = &mut room[..len];
            batch.iter_mut().for_each(|it| it.from = *self.bucket_of.get(it.index as usize).unwrap_or(&NO_BUCKET));
            self.fetch(batch, |it| it.from);
            for it in &mut *batch {
                it.to = NO_BUCKET;
                lend(it.index as usize, &mut |value| it.to = self.find(value, it.from).unwrap_or(NO_BUCKET));
            }
            self.fetch(batch, |it| it.to);
            for it in batch.iter().filter(|it| it.from != it.to || it.from == NO_BUCKET) {
                self.remove(it.index as usize);
                lend(it.index as usize, &mut |value| self.insert(it.index as usize, value, it.to));
            }
        }
    }

    /// Brings one bucket of each move into the cache.
    #[inline]
    fn fetch(&self, batch: &[Move], bucket: impl Fn(&Move) -> u32) {
        let buckets = batch.iter().filter_map(|it| Some((self.bucket(bucket(it))?, it.index)));
        let lengths = buckets.clone().fold(0, |bits, (bucket, _)| bits ^ bucket.len);
        core::hint::black_box(buckets.fold(lengths, |bits, (bucket, index)| bits ^ bucket.holders.peek(index)));
    }

    /// The bucket of a value, which may well be `guess`.
    #[inline]
    fn find(&self, value: &K, guess: u32) -> Option<u32> {
        let is_right = self.bucket(guess).is_some_and(|it| (self.are_equal)(&it.value, value));
        if is_right { Some(guess) } else { self.directory.find(&self.buckets, value) }
    }

    /// Gives a value to an entity index that has none.
    fn insert(&mut self, index: usize, value: &K, guess: u32) {
        if index >= self.bucket_of.len() {
            self.bucket_of.resize((index / 64 + 1) * 64, NO_BUCKET);
        }
        let found = self.find(value, guess);
        self.bucket_of[index] = match found.and_then(|at| Some((at, self.buckets[at as usize].as_mut()?))) {
            Some((at, bucket)) => {
                bucket.holders.insert(index as u32);
                bucket.len += 1;
                at
            }
            None => self.open(index as u32, value),
        };
    }

    fn open(&mut self, index: u32, value: &K) -> u32 {
        let at = self.free.pop().unwrap_or_else(|| {
            self.buckets.push(None);
            self.buckets.len() as u32 - 1
        });
        let value = self.directory.insert(value, at);
        self.buckets[at as usize] = Some(Bucket { value, len: 1, holders: Holders::One(index) });
        at
    }

    fn remove(&mut self, index: usize) {
        let at = self.bucket_of.get_mut(index).map_or(NO_BUCKET, |at| core::mem::replace(at, NO_BUCKET));
        let Some(place) = self.buckets.get_mut(at as usize) else { return };
        if let Some(emptied) = place.take_if(|bucket| bucket.len == 1) {
            self.directory.remove(&emptied.value, at);
            self.free.push(at);
        } else if let Some(bucket) = place {
            bucket.holders.remove(index as u32);
            bucket.len -= 1;
        }
    }

    #[inline]
    fn bucket(&self, at: u32) -> Option<&Bucket<K>> {
        self.buckets.get(at as usize)?.as_ref()
    }

    /// How many entities have a value, and their indices.
    #[inline]
    pub(crate) fn get<'a>(&'a self, value: &K) -> (usize, impl DoubleEndedIterator<Item = u32> + Clone + use<'a, K>) {
        let bucket = self.directory.find(&self.buckets, value).and_then(|at| self.bucket(at));
        (bucket.map_or(0, |it| it.len as usize), Holders::iter(bucket.map(|it| &it.holders)))
    }

    /// The entity indices whose values are within bounds, by value.
    pub(crate) fn range<'a>(
        &'a self,
        bounds: (Bound<&K>, Bound<&K>),
    ) -> impl DoubleEndedIterator<Item = u32> + Clone + use<'a, K>
    where
        K: Ord,
    {
        let is_empty = match bounds {
            (Bound::Included(first), Bound::Included(last)) => first > last,
            (Bound::Included(start) | Bound::Excluded(start), Bound::Included(end) | Bound::Excluded(end)) => {
                start >= end
            }
            _ => false,
        };
        let (mut walked, mut searched) = Default::default();
        match self.directory.sorted() {
            _ if is_empty => {}
            Some(sorted) => walked = sorted.range(bounds),
            None => {
                searched = Vec::from_iter(self.buckets.iter().flatten().filter(|it| bounds.contains(&it.value)));
                searched.sort_unstable_by(|a, b| a.value.cmp(&b.value));
            }
        }
        let buckets = walked.filter_map(|(_, &at)| self.bucket(at)).chain(searched);
        buckets.flat_map(|bucket| Holders::iter(Some(&bucket.holders)))
    }
}
