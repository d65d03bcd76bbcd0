//! Maps from keys to entities, which each write keeps up by hand.

use crate::harness::{Suite, TUNED, USUAL};
use crate::workload::index::*;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasherDefault, Hasher};

/// One multiplication, as the fast hashers of games have it.
#[derive(Default)]
struct Quick(u64);

impl Hasher for Quick {
    fn write(&mut self, _: &[u8]) {
        unreachable!("the keys are `u32`")
    }

    fn write_u32(&mut self, key: u32) {
        self.0 = u64::from(key).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// The entities with one key, in ascending order.
trait Holders: Default {
    fn add(&mut self, entity: u32);
    fn take(&mut self, entity: u32);
    fn total(&self) -> u64;
}

impl Holders for Vec<u32> {
    fn add(&mut self, entity: u32) {
        self.insert(self.partition_point(|&it| it < entity), entity);
    }

    fn take(&mut self, entity: u32) {
        self.remove(self.partition_point(|&it| it < entity));
    }

    fn total(&self) -> u64 {
        self.iter().map(|&it| u64::from(it)).sum()
    }
}

impl Holders for BTreeSet<u32> {
    fn add(&mut self, entity: u32) {
        self.insert(entity);
    }

    fn take(&mut self, entity: u32) {
        self.remove(&entity);
    }

    fn total(&self) -> u64 {
        self.iter().map(|&it| u64::from(it)).sum()
    }
}

/// `entry` finds or makes the holders of a key. None is ever freed.
fn lookups<M: Default, H: Holders>(case: crate::harness::Case<'_>, keys: u32, entry: impl Fn(&mut M, u32) -> &mut H) {
    case.steady(
        || {
            let (mut map, values) = (M::default(), Vec::from_iter((0..ENTITIES as u32).map(|i| i % keys)));
            (0..).zip(&values).for_each(|(i, &key)| entry(&mut map, key).add(i));
            (map, values, 0, 0)
        },
        |(map, values, op, total)| {
            for (i, key) in writes(*op, keys) {
                entry(map, std::mem::replace(&mut values[i], key)).take(i as u32);
                entry(map, key).add(i as u32);
            }
            *total += entry(map, *op as u32 % keys).total();
            *op += 1;
        },
        |(.., total)| *total,
    );
}

pub fn cases(suite: &mut Suite) {
    type Fast = HashMap<u32, Vec<u32>, BuildHasherDefault<Quick>>;
    for (name, keys) in HASHED {
        let sets = suite.case(name, "map of sets", USUAL);
        lookups(sets, keys, |map: &mut HashMap<u32, BTreeSet<u32>>, key| map.entry(key).or_default());
        lookups(suite.case(name, "map of lists", TUNED), keys, |map: &mut Fast, key| map.entry(key).or_default());
    }
    let lists = suite.case(ORDERED.0, "tree of lists", TUNED);
    lookups(lists, ORDERED.1, |map: &mut BTreeMap<u32, Vec<u32>>, key| map.entry(key).or_default());
}
