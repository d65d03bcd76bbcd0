//! Whether the order of a collection is state or an accident. Serde shows a hash set as it shows a
//! list, so only the name of the type tells, or the user.

use super::digest::Stop;
use core::any::type_name;
use serde::{Serialize, Serializer};

/// The names of the newtypes through which [`ordered`] and [`unordered`] speak to a digest.
pub(super) const ORDERED: &str = "$ecs::ordered";
pub(super) const UNORDERED: &str = "$ecs::unordered";

/// Makes the order of a field's entries show in checksums and diffs, for a map that they do not know
/// to have one: `#[serde(serialize_with = "ecs::ordered")]`.
///
/// It applies to the outermost collections in the field. Saves and all other formats are unchanged.
///
/// ```
/// # use ecs::prelude::*;
/// # use serde::{Serialize, Serializer}; #[derive(Default)] struct ListMap(Vec<(u8, u8)>); impl Serialize for ListMap {
/// # fn serialize<S: Serializer>(&self, s: S) -> Result<S::Ok, S::Error> { s.collect_map(self.0.clone()) } }
/// #[derive(Default, Serialize)] struct Orders(#[serde(serialize_with = "ecs::ordered")] ListMap);
/// # world! { struct Game { resources: [Orders] } } let mut game = Game::default();
/// game.resource_mut::<Orders>().0 = ListMap(vec![(1, 10), (2, 20)]);
/// let before = game.checksum();
/// game.resource_mut::<Orders>().0 = ListMap(vec![(2, 20), (1, 10)]);
/// assert_ne!(game.checksum(), before);
/// ```
///
/// # Errors
/// Those of the value's own `Serialize`.
pub fn ordered<T: Serialize + ?Sized, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    Told(ORDERED, value).tell(serializer)
}

/// Keeps the order of a field's entries out of checksums and diffs, for a set that they take for a
/// list: `#[serde(serialize_with = "ecs::unordered")]`.
///
/// It applies to the outermost collections in the field. Saves and all other formats are unchanged.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Default, serde::Serialize)] struct InSight(#[serde(serialize_with = "ecs::unordered")] Vec<u32>);
/// # world! { struct Game { resources: [InSight] } }
/// let (mut ours, mut theirs) = (Game::default(), Game::default());
/// ours.resource_mut::<InSight>().0 = vec![1, 2];
/// theirs.resource_mut::<InSight>().0 = vec![2, 1];
/// assert_eq!(ours.checksum(), theirs.checksum());
/// ```
///
/// # Errors
/// Those of the value's own `Serialize`.
pub fn unordered<T: Serialize + ?Sized, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    Told(UNORDERED, value).tell(serializer)
}

struct Told<'a, T: ?Sized>(&'static str, &'a T);

impl<T: Serialize + ?Sized> Told<'_, T> {
    /// Some formats write newtypes, so only a digest gets this one. Serde's adapters for `flatten` and
    /// `tag` keep the error type, and they drop a newtype's name unless it is inside a map.
    fn tell<S: Serializer>(self, serializer: S) -> Result<S::Ok, S::Error> {
        if type_name::<S::Error>() == type_name::<Stop>() {
            serializer.collect_map([((), self)])
        } else {
            self.1.serialize(serializer)
        }
    }
}

impl<T: Serialize + ?Sized> Serialize for Told<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(self.0, self.1)
    }
}

/// Whether the order counts in a sequence that comes from a `C`. It does unless the name says otherwise.
#[inline(always)]
pub(super) fn of_sequence<C: ?Sized>() -> bool {
    let name = type_name::<C>();
    // The first two tests cost nothing at run time, and every name without an order passes the third.
    name.starts_with("&alloc::vec::") || name.starts_with("&[") || !name.contains("ash") || of(name) != Some(false)
}

/// Whether the order counts in a map that comes from a `C`. It does not unless the name says so.
#[inline(always)]
pub(super) fn of_map<C: ?Sized>() -> bool {
    let name = type_name::<C>();
    !name.starts_with("&std::collections::hash::") && of(name) == Some(true)
}

/// Types that show the entries of their first argument as their own.
const WRAPPERS: [&str; 10] = [
    "alloc::borrow::",
    "alloc::boxed::",
    "alloc::rc::",
    "alloc::sync::",
    "core::cell::",
    "core::cmp::",
    "core::iter::adapters::",
    "lock_api::",
    "std::sync::",
    "triomphe::",
];

/// Modules whose collections and iterators have an order.
const ORDERED_MODULES: [&str; 9] = [
    "alloc::collections::",
    "core::slice::",
    "hashlink::",
    "indexmap::",
    "linked_hash_map::",
    "linked_hash_set::",
    "ordermap::",
    "serde_json::",
    "toml::",
];

const UNORDERED_MODULES: [&str; 8] = [
    "dashmap::",
    "hashbrown::",
    "im::hash::",
    "im_rc::hash::",
    "imbl::hash::",
    "rpds::map::hash_trie_map::",
    "rpds::set::hash_trie_set::",
    "std::collections::hash::",
];

/// Whether the type with this name has an order, if that is known.
fn of(mut name: &str) -> Option<bool> {
    loop {
        name = name.trim_start_matches('&').trim_start_matches("mut ");
        let end = name.bytes().position(|byte| matches!(byte, b'<' | b'>' | b',' | b'[' | b'('));
        let (path, rest) = name.split_at(end.unwrap_or(name.len()));
        let is_in = |modules: &[&str]| modules.iter().any(|module| path.starts_with(module));
        if is_in(&ORDERED_MODULES) {
            return Some(true);
        } else if is_in(&UNORDERED_MODULES) {
            return Some(false);
        } else if !is_in(&WRAPPERS) {
            return of_unlisted(path.rsplit(':').next()?);
        }
        name = rest.strip_prefix('<')?;
        // A lifetime, or the raw lock, comes before the value.
        if name.starts_with('\'') || path.starts_with("lock_api::") {
            name = name.split_once(", ")?.1;
        }
    }
}

/// Goes by the words in the name of a map or a set from any other crate.
fn of_unlisted(name: &str) -> Option<bool> {
    let kind = name.strip_suffix("Map").or_else(|| name.strip_suffix("Set"))?;
    let (kind, hashed) = kind.strip_suffix("Hash").map_or((kind, false), |rest| (rest, true));
    let keeps_order = ["Index", "Linear", "Linked", "Ordered", "Vec"].iter().any(|word| kind.ends_with(word));
    (keeps_order || hashed).then_some(keeps_order)
}

#[cfg(test)]
mod tests {
    use super::of;

    #[test]
    fn a_name_is_judged_by_its_outermost_collection() {
        for (name, order) in [
            ("&[std::collections::hash::set::HashSet<u32>]", None),
            ("(u8, game::TileHashSet)", None),
            ("smallvec::SmallVec<[imbl::hash::set::GenericHashSet<u32>; 2]>", None),
            ("alloc::boxed::Box<[game::TileHashSet]>", None),
            ("alloc::boxed::Box<game::TileHashSet>", Some(false)),
            ("alloc::borrow::Cow<'_, im::hash::set::HashSet<u32>>", Some(false)),
            ("lock_api::mutex::Mutex<parking_lot::raw_mutex::RawMutex, dashmap::set::DashSet<u32>>", Some(false)),
            ("&rpds::set::hash_trie_set::HashTrieSet<u32>", Some(false)),
            ("&mut linked_hash_set::LinkedHashSet<u32>", Some(true)),
            ("&heapless::index_map::IndexMap<u32, u32, Fnv, 8>", Some(true)),
            ("game::LinkedHashSet", Some(true)),
            ("game::TileMap", None),
        ] {
            assert_eq!(of(name), order, "{name}");
        }
    }
}
