//! Which collections show their order in a checksum.

use crate::formats::FORMATS;
use ecs::prelude::*;
use indexmap::{IndexMap, IndexSet};
use serde::{Serialize, Serializer};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::sync::{Arc, Mutex};

fn entries(keys: Vec<u32>) -> impl Iterator<Item = (u32, u32)> {
    keys.into_iter().map(|key| (key, key * 2))
}

fn single<S: FromIterator<u32>>(key: u32) -> S {
    [key].into_iter().collect()
}

/// Makes a field of each type from the same keys in two orders, and from other keys.
macro_rules! cases {
    ($($name:ident: $shows:literal, $(#[$attribute:meta])? $type:ty = $make:expr;)*) => {$(
        #[test]
        fn $name() {
            #[derive(Component, Serialize)]
            struct Holder {
                $(#[$attribute])?
                field: $type,
            }
            world! { struct Game { components: [Holder] } }

            let make: fn(Vec<u32>) -> $type = $make;
            let [ascending, descending, other] = [(0..60).collect(), (0..60).rev().collect(), (1..61).collect()].map(|keys| {
                let mut game = Game::default();
                game.spawn(Holder { field: make(keys) });
                game
            });
            assert_eq!(ascending.checksum() != descending.checksum(), $shows);
            assert_eq!(ascending.diff(&descending).is_some(), $shows);
            assert_ne!(ascending.checksum(), other.checksum());
        }
    )*};
}

cases! {
    an_index_map_has_an_order: true, IndexMap<u32, u32> = |keys| entries(keys).collect();
    an_index_set_has_an_order: true, IndexSet<u32> = IndexSet::from_iter;
    a_linked_hash_map_has_an_order: true, Box<LinkedHashMap> = |keys| Box::new(LinkedHashMap(entries(keys).collect()));
    a_deque_has_an_order: true, VecDeque<u32> = VecDeque::from;
    a_heap_has_an_order: true, BinaryHeap<u32> = BinaryHeap::from;
    a_slice_of_sets_has_an_order: true, Box<[HashSet<u32>]> = |keys| keys.into_iter().map(single).collect();
    a_persistent_list_of_sets_has_an_order: true, imbl::Vector<imbl::HashSet<u32>> = |keys| keys.into_iter().map(single).collect();
    lists_in_a_hash_map_have_an_order: true, HashMap<u8, Vec<u32>> = |keys| [(0, keys)].into();
    a_btree_has_one_order: false, (BTreeMap<u32, u32>, BTreeSet<u32>) = |keys| (entries(keys.clone()).collect(), keys.into_iter().collect());
    a_persistent_set_has_no_order: false, imbl::HashSet<u32> = imbl::HashSet::from_iter;
    a_persistent_map_has_no_order: false, imbl::HashMap<u32, u32> = |keys| entries(keys).collect();
    a_wrapped_set_has_no_order: false, Option<Arc<Mutex<imbl::HashSet<u32>>>> = |keys| Some(Arc::new(Mutex::new(keys.into())));
    sets_in_a_list_have_no_order: false, Vec<imbl::HashSet<u32>> = |keys| vec![keys.into()];
    a_set_of_sets_has_no_order: false, HashSet<BTreeSet<u32>> = |keys| keys.into_iter().map(single).collect();
    a_hash_map_as_pairs_has_no_order: false, #[serde(serialize_with = "pairs")] HashMap<u32, u32> = |keys| entries(keys).collect();
    a_flattened_hash_map_has_no_order: false, #[serde(flatten)] HashMap<u32, u32> = |keys| entries(keys).collect();
    a_flattened_map_can_be_given_an_order: true, #[serde(flatten, serialize_with = "ecs::ordered")] IndexMap<u32, u32> = |keys| entries(keys).collect();
    a_list_can_be_denied_its_order: false, #[serde(serialize_with = "ecs::unordered")] Option<Vec<u32>> = Some;
    what_is_said_holds_for_each_outermost_list: false, #[serde(serialize_with = "ecs::unordered")] [Vec<u32>; 2] = |keys| [keys.clone(), keys];
    what_is_said_does_not_reach_the_entries: true, #[serde(serialize_with = "ecs::unordered")] Vec<Vec<u32>> = |keys| vec![keys];
    what_is_said_does_not_reach_the_next_field: true, (Said, Vec<u32>) = |keys| (Said::default(), keys);
}

fn pairs<S: Serializer>(map: &HashMap<u32, u32>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(map.iter().map(|(key, value)| [key, value]))
}

/// Writes itself entry by entry, as the crates with a type of this name do.
struct LinkedHashMap(Vec<(u32, u32)>);

impl Serialize for LinkedHashMap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = serializer.serialize_map(Some(self.0.len()))?;
        self.0.iter().try_for_each(|(key, value)| map.serialize_entry(key, value))?;
        map.end()
    }
}

#[derive(Default, Serialize)]
struct Said(#[serde(serialize_with = "ecs::ordered")] Vec<u32>, #[serde(serialize_with = "ecs::unordered")] Vec<u32>);

#[test]
fn what_is_said_of_order_leaves_other_formats_alone() {
    for format in FORMATS {
        assert_eq!(format.write(&Said(vec![2, 1], vec![4, 3])), format.write(&(vec![2u32, 1], vec![4u32, 3])));
    }
}
