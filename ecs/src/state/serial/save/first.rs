//! Places a save of format 1, which has only names to go by. What they cannot tell goes by position.

use super::codecs::Listing;
use super::placement::Placement;
use super::program::entries;
use crate::state::serial::document::{Codec, Document, List};
use crate::state::serial::names::{Names, Subject};
use crate::state::serial::record::Resource;
use crate::store::WorldState;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;

/// What comes before `mark` and a number, and that number, which is 1 if there is none.
fn numbered(key: &str, mark: char) -> (&str, usize) {
    key.rsplit_once(mark).and_then(|(name, number)| Some((name, number.parse().ok()?))).unwrap_or((key, 1))
}

/// Keys by what comes before `mark`, in the order of their numbers.
fn grouped<'a>(keys: impl Iterator<Item = &'a String>, mark: char) -> BTreeMap<&'a str, Vec<&'a String>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    keys.for_each(|key| groups.entry(numbered(key, mark).0).or_default().push(key));
    groups.values_mut().for_each(|keys| keys.sort_by_key(|key| numbered(key, mark).1));
    groups
}

/// Whether a section is a resource or a `Local` without data.
fn is_transient(document: &Document<dyn Any>, key: &str) -> bool {
    if List::Local.name(key).is_some() {
        return document.peek(key, &Codec::any::<()>()).is_some();
    }
    let resource = List::Resource.name(key).and_then(|_| document.peek(key, &Codec::any::<Resource<'_, ()>>()));
    // In postcard a small number can pass for a list of names, but not for one that systems have.
    let is_name = |name: &str| name.starts_with(|c: char| !c.is_control());
    resource
        .and_then(|it| it.downcast::<Resource<'_, ()>>().ok())
        .is_some_and(|it| it.seen_by.iter().all(|by| is_name(by)))
}

impl Placement {
    pub(super) fn of_first_format(
        world: &WorldState,
        names: &Names,
        listing: &Listing,
        document: &Document<dyn Any>,
    ) -> Self {
        let mut placement = Self::unchanged(names, listing);
        placement.dropped.extend(document.keys().filter(|key| is_transient(document, key)).cloned());
        let locals: Vec<_> = names.of(Subject::Local).iter().map(|local| List::Local.key(&local.name)).collect();
        placement.skip_transient_locals(&locals, listing, document);
        placement.place_counts(&locals, document);
        for (list, name, origin) in entries(world.catalog) {
            let key = list.key(origin.plain(name));
            if document.has(&key) && !listing.codecs.contains_key(&key) && !placement.dropped.contains(&key) {
                let cause = format!("`{key}` could be `{name}` or its namesake, and format 1 does not say which");
                placement.doubts.push((key, cause));
            }
        }
        placement
    }

    /// Where a system has more or fewer `Local`s now, takes those without data for the cause.
    fn skip_transient_locals(&mut self, locals: &[String], listing: &Listing, document: &Document<dyn Any>) {
        let saved = grouped(document.keys(), '#');
        for (system, ours) in grouped(locals.iter(), '#') {
            let mut saved = saved.get(system).map_or(&[][..], Vec::as_slice);
            for (at, &key) in ours.iter().enumerate() {
                let wanted = ours.len() - at;
                while saved.len() > wanted && self.dropped.contains(saved[0]) {
                    saved = &saved[1..];
                }
                let is_new = saved.len() < wanted && listing.transient.contains(key);
                match saved.split_first() {
                    Some((&source, rest))
                        if !is_new || self.dropped.contains(source) || document.is_decoded(source) =>
                    {
                        self.sources.insert(key.clone(), source.clone());
                        saved = rest;
                    }
                    _ => _ = self.sources.remove(key),
                }
            }
        }
    }

    /// Follows the counts of `every`.
    fn place_counts(&mut self, locals: &[String], document: &Document<dyn Any>) {
        let is_count = |key: &&String| key.starts_with("local:every<") && !key.contains('#');
        let (saved, ours) =
            (grouped(document.keys().filter(is_count), '@'), grouped(locals.iter().filter(is_count), '@'));
        let only_in = |these: &BTreeMap<&str, Vec<&String>>, those: &BTreeMap<&str, Vec<&String>>| -> Vec<String> {
            these
                .iter()
                .filter(|(period, _)| !those.contains_key(*period))
                .flat_map(|it| it.1)
                .map(|&it| it.clone())
                .collect()
        };
        match (&only_in(&saved, &ours)[..], &only_in(&ours, &saved)[..]) {
            (gone, []) => self.dropped.extend(gone.iter().cloned()),
            ([gone], [new]) => _ = self.sources.insert(new.clone(), gone.clone()),
            (gone, _) => self.doubts.extend(gone.iter().map(|key| {
                (key.clone(), format!("several periods have changed, and format 1 does not say what `{key}` guarded"))
            })),
        }
        // Whichever of several is the one that was saved, it keeps its count if all get it.
        for (period, keys) in ours {
            if let Some(&[only]) = saved.get(period).map(Vec::as_slice) {
                self.sources.extend(keys.into_iter().map(|key| (key.clone(), only.clone())));
            }
        }
    }
}
