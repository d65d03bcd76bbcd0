//! A column's change marks and their subscribers.
//!
//! A write sets one bit in the column, however many subscribe to it. The marks are handed to all subscribers when
//! one of them looks. A removal clears nothing: filters AND with presence, and a later insert would set the bit
//! again anyway. For the same reason it may set the bit, which it does once epochs or an index need that.

#![forbid(unsafe_code)]

use super::subscriber::SystemId;
use super::{ChangeSubscriber, Followers, PreviousValues, Role, Values, VersionTable, Watch};
use crate::base::bits::Marks;
use crate::base::cell::SystemCell;
use crate::base::epochs::Epochs;
use crate::component::ComponentInfo;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::sync::atomic::AtomicBool;

/// What is in a cell here can be changed through a shared world: see `storage/followers.rs`.
#[derive(Default)]
pub(crate) struct Tracker {
    /// The writes and insertions that were not handed out yet. If nothing reads them it has no room, and otherwise
    /// as much as the column.
    pub(crate) changed: SystemCell<Marks>,
    /// The same for insertions alone.
    added: Marks,
    pub(crate) tracks_changes: AtomicBool,
    tracks_additions: bool,
    /// Either of the two, for one test.
    pub(crate) tracks_insertions: AtomicBool,
    /// Whether writes, insertions and removals are all marked.
    pub(crate) marks_everything: AtomicBool,
    /// In a column with versions or stamps: true only if there is no mark to hand out.
    pub(crate) is_booked: AtomicBool,
    pub(crate) subscribers: Vec<SystemCell<ChangeSubscriber>>,
    pub(crate) versions: Option<Box<VersionTable>>,
    /// Of the values and their presence.
    pub(crate) epochs: Epochs,
    pub(crate) followers: Followers,
}

impl Tracker {
    pub(crate) fn new(info: &'static ComponentInfo) -> Self {
        let tracks = info.tracking.has_history();
        let versions = tracks.then(|| Box::new(VersionTable::new(info)));
        Self { tracks_changes: tracks.into(), tracks_insertions: tracks.into(), versions, ..Self::default() }
    }

    /// Adds a subscriber, and returns its position. [`Tracker::grow`] must follow if the column has values.
    pub(crate) fn subscribe(
        &mut self,
        info: &'static ComponentInfo,
        watch: Watch,
        role: Role,
        writer: Option<SystemId>,
    ) -> usize {
        self.tracks_additions |= watch == Watch::Added;
        *self.tracks_changes.get_mut() |= watch != Watch::Added;
        *self.tracks_insertions.get_mut() = true;
        let compared = matches!(watch, Watch::Changed(part) if info.tracking.compares(part));
        let previous = compared.then(|| PreviousValues::new(&info.value));
        let subscriber =
            ChangeSubscriber { pending: Marks::default(), watch, role, previous, writer, passes_by_disabled: false };
        self.subscribers.push(SystemCell::new(subscriber));
        self.subscribers.len() - 1
    }

    pub(crate) fn grow(&mut self, blocks: usize) {
        self.changed.grow(if *self.tracks_changes.get_mut() { blocks } else { 0 });
        self.added.grow(if self.tracks_additions { blocks } else { 0 });
    }

    /// The marks that a subscriber with this interest would be handed now.
    #[inline(always)]
    pub(crate) fn marks(&self, watch: Watch) -> &Marks {
        if matches!(watch, Watch::Added) { &self.added } else { &self.changed }
    }

    #[inline(always)]
    pub(crate) fn tracks_insertions(&mut self) -> bool {
        *self.tracks_insertions.get_mut()
    }

    /// An insertion counts as a write too.
    #[inline(always)]
    pub(crate) fn mark_inserted(&mut self, block: usize, mask: u64) {
        if self.tracks_insertions() {
            *self.is_booked.get_mut() = false;
            self.changed.add(block, mask);
            self.added.add(block, mask);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn mark_removed(&mut self, block: usize, mask: u64) {
        if *self.marks_everything.get_mut() {
            self.mark_changed(block, mask);
        }
    }

    /// It is apart, or the removal of each component would have a copy.
    #[cold]
    #[inline(never)]
    fn mark_changed(&mut self, block: usize, mask: u64) {
        self.changed.add(block, mask);
    }

    /// Tells the epochs and the followers of the marks, which are sharp.
    #[inline]
    fn tell_followers(&mut self) {
        if *self.marks_everything.get_mut() {
            if self.epochs.are_kept() {
                self.epochs.touch_marked(&self.changed);
            }
            self.followers.tell(&self.changed);
        }
    }

    /// Hands out the marks of a column that a copy is about to overwrite, along with its versions and subscribers.
    pub(crate) fn abandon_marks(&mut self) {
        self.changed.sharpen();
        self.tell_followers();
        self.unmark_all();
    }

    /// Forgets the marks, which nobody is then told of.
    pub(crate) fn unmark_all(&mut self) {
        self.changed.clear();
        self.added.clear();
    }

    /// False only if there is no mark to hand out.
    #[inline]
    pub(crate) fn has_marks(&self) -> bool {
        self.changed.may_have_any() || self.added.may_have_any()
    }

    /// Hands the marks to the versions and the subscribers. Those of `writer` take the new values as seen instead.
    pub(crate) fn hand_out<'a>(&mut self, values: impl Values<'a>, writer: Option<SystemId>) {
        self.changed.sharpen();
        self.added.sharpen();
        self.tell_followers();
        for (marks, is_added) in [(&mut *self.changed, false), (&mut self.added, true)] {
            if !marks.may_have_any() {
                continue;
            }
            if let (Some(versions), false) = (&mut self.versions, is_added) {
                versions.book(values, marks);
            }
            // One subscriber with nothing pending can take the marks by a swap, which also clears them.
            let mut heir = None;
            for subscriber in self.subscribers.iter_mut().map(|cell| &mut **cell) {
                if (subscriber.watch == Watch::Added) != is_added || subscriber.role == Role::Asleep {
                    continue;
                } else if !is_added && writer.is_some() && subscriber.writer == writer {
                    subscriber.previous.iter_mut().for_each(|previous| previous.record_all(values, marks.indices()));
                } else if heir.is_none() && !subscriber.pending.may_have_any() {
                    heir = Some(&mut subscriber.pending);
                } else {
                    subscriber.pending.union(marks);
                }
            }
            match heir {
                Some(empty) => {
                    empty.grow(marks.blocks());
                    core::mem::swap(empty, marks);
                }
                None => marks.clear(),
            }
        }
    }

    /// Whether the removal of a value is any business of this tracker.
    pub(crate) fn follows_removals(&self) -> bool {
        self.versions.is_some() || self.subscribers.iter().any(|subscriber| subscriber.previous.is_some())
    }

    fn all_previous(&mut self) -> impl Iterator<Item = &mut PreviousValues> {
        let subscribers = self.subscribers.iter_mut().filter_map(|subscriber| subscriber.previous.as_mut());
        subscribers.chain(self.versions.as_mut().and_then(|versions| versions.previous.as_mut()))
    }

    /// Drops the copies of a value that is removed, so that a later insert counts as a change.
    pub(crate) fn forget_copies(&mut self, index: usize) {
        self.all_previous().for_each(|previous| previous.remove(index));
    }

    /// Takes the state of the same column in another world, whose values the views that have run start over with.
    /// Neither has a mark to hand out.
    pub(crate) fn copy_from<'a>(&mut self, other: &Self, values: impl Values<'a>, is_inert: bool) {
        if let (Some(ours), Some(theirs)) = (&mut self.versions, &other.versions) {
            ours.copy_from(theirs, is_inert);
        }
        // After the subscribers of the schedules, either world may have delta readers.
        for (position, ours) in self.subscribers.iter_mut().enumerate() {
            match ours.role {
                Role::Asleep => {}
                Role::View => ours.start_over(values),
                Role::Simulation => {
                    let theirs = &other.subscribers[position];
                    ours.pending.copy_from(&theirs.pending);
                    if let (Some(ours), Some(theirs)) = (&mut ours.previous, &theirs.previous) {
                        ours.copy_from(theirs, is_inert);
                    }
                }
            }
        }
    }

    /// Frees the room past `blocks`, where the column has no value. All followers must be gone.
    pub(crate) fn shrink_to(&mut self, blocks: usize) {
        (self.epochs, self.followers) = Default::default();
        self.changed.truncate(blocks);
        self.added.truncate(blocks);
        self.subscribers.iter_mut().for_each(|subscriber| subscriber.pending.truncate(blocks));
        self.all_previous().for_each(PreviousValues::shrink_to_fit);
        self.versions.iter_mut().for_each(|versions| versions.shrink_to_fit());
    }

    pub(crate) fn bytes(&self) -> usize {
        let own = |it: &ChangeSubscriber| it.pending.bytes() + it.previous.as_ref().map_or(0, PreviousValues::bytes);
        let subscribers: usize = self.subscribers.iter().map(|subscriber| own(subscriber)).sum();
        let marks = self.changed.bytes() + self.added.bytes() + self.followers.bytes();
        marks + self.epochs.bytes() + subscribers + self.versions.as_ref().map_or(0, |it| it.bytes())
    }
}
