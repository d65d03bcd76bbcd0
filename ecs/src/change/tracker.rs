//! A column's change marks and its observers.
//!
//! A write sets one bit in the column, however many observe it. The marks are handed to all
//! observers when one of them starts. A removal clears nothing: filters AND with presence, and a
//! later insert would set the bit again anyway.

use super::{Ledger, Shadow};
use crate::bits::{Bits, Marks, ones};
use crate::cell::{Guarded, Lock};
use crate::storage::{ColumnView, ComponentInfo};
use alloc::boxed::Box;
use alloc::vec::Vec;

/// Whose state an observer or a stream's reader is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Part of the world's future: copied, hashed and saved.
    Simulation,
    /// Belongs to a view that has run.
    View,
    /// Belongs to a view that has not run, and retains nothing.
    Asleep,
}

/// What an observer looks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watch {
    /// Insertions.
    Added,
    /// Changes to a part: 0 is the whole value, and tracked fields count from 1.
    Changed(usize),
}

/// A schedule, and the first slot of one of its systems.
type SystemId = (usize, usize);

/// One `Added` or `Changed` filter of one system.
pub(crate) struct Observer {
    pub(crate) bits: Marks,
    pub(crate) watch: Watch,
    pub(crate) role: Role,
    /// The values as of the system's last run, if they are compared.
    pub(crate) shadow: Option<Shadow>,
    /// Identifies the system if it also writes the component, since it must not see its own writes.
    writer: Option<SystemId>,
}

pub(crate) struct Tracker {
    /// Whether anything reads `changed`. If so, it has room for every block of the column.
    pub(crate) tracks_changes: bool,
    /// The same for `added`.
    pub(crate) tracks_additions: bool,
    /// Either of the two, for one test.
    pub(crate) tracks_insertions: bool,
    pub(crate) changed: Guarded<Marks>,
    pub(crate) added: Guarded<Marks>,
    pub(crate) observers: Vec<Guarded<Observer>>,
    pub(crate) ledger: Option<Box<Guarded<Ledger>>>,
    /// Observers that start on several threads take turns at handing out the marks.
    lock: Lock,
    has_shadows: bool,
}

impl Tracker {
    pub(crate) fn new(info: &'static ComponentInfo) -> Self {
        let ledger = info.tracking.has_ledger().then(|| Box::new(Guarded::new(Ledger::new(info))));
        Self {
            tracks_changes: ledger.is_some(),
            tracks_additions: false,
            tracks_insertions: ledger.is_some(),
            changed: Guarded::default(),
            added: Guarded::default(),
            observers: Vec::new(),
            ledger,
            lock: Lock::new(),
            has_shadows: false,
        }
    }

    /// Adds an observer to a column that is still empty, and returns its position.
    pub(crate) fn observe(
        &mut self,
        info: &'static ComponentInfo,
        watch: Watch,
        role: Role,
        writer: Option<SystemId>,
    ) -> usize {
        let compared = matches!(watch, Watch::Changed(part) if info.tracking.compares(part));
        self.has_shadows |= compared;
        self.tracks_additions |= watch == Watch::Added;
        self.tracks_changes |= watch != Watch::Added;
        self.tracks_insertions = true;
        let shadow = compared.then(|| Shadow::new(info));
        self.observers.push(Guarded::new(Observer { bits: Marks::default(), watch, role, shadow, writer }));
        self.observers.len() - 1
    }

    pub(crate) fn grow(&mut self, blocks: usize) {
        if self.tracks_changes {
            self.changed.get_mut().grow(blocks);
        }
        if self.tracks_additions {
            self.added.get_mut().grow(blocks);
        }
    }

    /// Marks values as inserted.
    ///
    /// # Safety
    /// The column has room for `block`.
    #[inline(always)]
    pub(crate) unsafe fn mark_inserted(&mut self, block: usize, mask: u64) {
        if !self.tracks_insertions {
            return;
        }
        // SAFETY: a set that is tracked has as much room as the column.
        unsafe {
            if self.tracks_changes {
                self.changed.get_mut().mark(block, mask);
            }
            if self.tracks_additions {
                self.added.get_mut().mark(block, mask);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn follows_removals(&self) -> bool {
        self.has_shadows || self.ledger.is_some()
    }

    pub(crate) fn ledger_mut(&mut self) -> &mut Ledger {
        self.ledger.as_mut().expect("the column keeps versions or stamps").get_mut()
    }

    fn shadows(&mut self) -> impl Iterator<Item = &mut Shadow> {
        let observers = self.observers.iter_mut().filter_map(|observer| observer.get_mut().shadow.as_mut());
        observers.chain(self.ledger.as_mut().and_then(|ledger| ledger.get_mut().shadow.as_mut()))
    }

    /// Drops the copies of a value that is removed, so that a later insert counts as a change.
    pub(crate) fn forget_copies(&mut self, index: usize) {
        self.shadows().for_each(|shadow| shadow.remove(index));
    }

    /// Shows an observer of a view everything, as on the view's first run.
    pub(crate) fn show_all(&mut self, position: usize, present: &Bits) {
        let observer = self.observers[position].get_mut();
        observer.role = Role::View;
        observer.bits.set_to(present);
        if let Some(shadow) = &mut observer.shadow {
            shadow.clear();
        }
    }

    /// Takes the state of `other`, and shows the views that have run everything in `present`.
    ///
    /// # Safety
    /// Both track the same component of the same world type, and no system is running.
    pub(crate) unsafe fn copy_from(&mut self, other: &Self, present: &Bits) {
        // SAFETY: nothing mutates `other`, and the shadows are of the same component.
        unsafe {
            self.changed.get_mut().copy_from(other.changed.read());
            self.added.get_mut().copy_from(other.added.read());
            if let (Some(ours), Some(theirs)) = (&mut self.ledger, &other.ledger) {
                ours.get_mut().copy_from(theirs.read());
            }
            // After the observers of the schedules, either world may have delta readers.
            for position in 0..self.observers.len() {
                let ours = self.observers[position].get_mut();
                match ours.role {
                    Role::Asleep => {}
                    Role::View => self.show_all(position, present),
                    Role::Simulation => {
                        let theirs = other.observers[position].read();
                        ours.bits.copy_from(&theirs.bits);
                        if let (Some(ours), Some(theirs)) = (&mut ours.shadow, &theirs.shadow) {
                            ours.copy_from(theirs);
                        }
                    }
                }
            }
        }
    }

    /// Frees the room past `blocks`, where the column has no value.
    pub(crate) fn shrink_to(&mut self, blocks: usize) {
        self.changed.get_mut().truncate(blocks);
        self.added.get_mut().truncate(blocks);
        self.observers.iter_mut().for_each(|observer| observer.get_mut().bits.truncate(blocks));
        self.shadows().for_each(Shadow::shrink_to_fit);
        self.ledger.iter_mut().for_each(|ledger| ledger.get_mut().shrink_to_fit());
    }

    /// # Safety
    /// No system is running.
    pub(crate) unsafe fn bytes(&self) -> usize {
        // SAFETY: same contract.
        unsafe {
            let observers = self.observers.iter().map(|observer| observer.read());
            self.changed.read().bytes()
                + self.added.read().bytes()
                + observers.map(|it| it.bits.bytes() + it.shadow.as_ref().map_or(0, Shadow::bytes)).sum::<usize>()
                + self.ledger.as_ref().map_or(0, |ledger| ledger.read().bytes())
        }
    }
}

/// The planner never lets a writer of a component overlap with one of its observers. So while an
/// observer runs there are no new marks, and handing them out again touches nothing.
impl<'w> ColumnView<'w> {
    /// The marks that writes set, unless nothing reads them.
    ///
    /// # Safety
    /// The marks are not handed out while the result is in use.
    #[inline(always)]
    pub(crate) unsafe fn marks(self) -> Option<&'w Marks> {
        let tracker = &self.column.tracker;
        // SAFETY: only handing out takes `&mut` to the set.
        if tracker.tracks_changes { Some(unsafe { tracker.changed.read() }) } else { None }
    }

    /// Books the marks and hands them to the observers. `shared` says that other systems are running.
    ///
    /// # Safety
    /// Nothing writes the component meanwhile, and no observer of it started before the last write.
    #[inline]
    pub(crate) unsafe fn hand_out(self, shared: bool) {
        // SAFETY: same contract; the lock excludes other threads that do the same.
        let hand_out = || unsafe { self.hand_out_except(None) };
        if shared { self.column.tracker.lock.with(hand_out) } else { hand_out() }
    }

    unsafe fn hand_out_except(self, writer: Option<SystemId>) {
        let tracker = &self.column.tracker;
        // SAFETY: if there are marks, nothing else is using them, the ledger or the observers.
        unsafe {
            if tracker.changed.read().may_have_any() {
                tracker.changed.write().sharpen();
                if let Some(ledger) = &tracker.ledger {
                    ledger.write().book(self, tracker.changed.read());
                }
                self.distribute(tracker.changed.write(), false, writer);
            }
            if tracker.added.read().may_have_any() {
                tracker.added.write().sharpen();
                self.distribute(tracker.added.write(), true, None);
            }
        }
    }

    unsafe fn distribute(self, marks: &mut Marks, added: bool, writer: Option<SystemId>) {
        // One observer with an empty set can take the marks by a swap, which also clears them.
        let mut heir = None;
        for observer in &self.column.tracker.observers {
            // SAFETY: see `hand_out_except`.
            let observer = unsafe { observer.write() };
            if (observer.watch == Watch::Added) != added || observer.role == Role::Asleep {
                continue;
            }
            if writer.is_some() && observer.writer == writer {
                // SAFETY: nothing writes the values.
                unsafe { self.record(&mut observer.shadow, marks) };
            } else if heir.is_none() && !observer.bits.may_have_any() {
                heir = Some(&mut observer.bits);
            } else {
                observer.bits.union(marks);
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

    unsafe fn record(self, shadow: &mut Option<Shadow>, indices: &Marks) {
        let Some(shadow) = shadow else { return };
        for index in indices.indices().filter(|&index| self.column.present.has(index)) {
            // SAFETY: the value is present, and the caller rules out writers.
            unsafe { shadow.record(index, self.locate_bytes(index)) };
        }
    }

    /// Books an earlier mark at `index` before that value is written or removed.
    ///
    /// # Safety
    /// No system is running.
    #[inline]
    pub(crate) unsafe fn book_before_write(self, index: usize) {
        // SAFETY: same contract.
        unsafe {
            if self.column.tracker.changed.read().has(index) {
                self.hand_out(false);
            }
        }
    }

    /// Fixes the set that an observer sees in this run.
    ///
    /// # Safety
    /// Its system is starting, under the plan.
    pub(crate) unsafe fn begin_observing(self, position: usize, shared: bool) -> &'w Marks {
        // SAFETY: the plan keeps writers away, and the observer belongs to the calling system.
        unsafe {
            self.hand_out(shared);
            let cell = &self.column.tracker.observers[position];
            let observer = cell.write();
            if let (Some(shadow), Watch::Changed(part)) = (&observer.shadow, observer.watch) {
                observer.bits.discard(|block, word| {
                    ones(word & self.column.present.word(block))
                        .filter(|bit| shadow.matches(block * 64 + bit, self.locate_bytes(block * 64 + bit), part))
                        .fold(0, |mask, bit| mask | 1 << bit)
                });
            }
            &cell.read().bits
        }
    }

    /// Consumes an observer's set, and keeps its system's own writes from it.
    ///
    /// # Safety
    /// Its system has just finished, under the plan, and no longer uses the set.
    pub(crate) unsafe fn end_observing(self, position: usize) {
        // SAFETY: the plan lets a system that writes and observes a component overlap with no other
        // writer or observer of it.
        unsafe {
            let observer = self.column.tracker.observers[position].write();
            self.record(&mut observer.shadow, &observer.bits);
            observer.bits.clear();
            if let writer @ Some(_) = observer.writer {
                self.hand_out_except(writer);
            }
        }
    }

    /// Version and stamp of a part of the value at `index`, if the column has a ledger.
    ///
    /// # Safety
    /// The value is present, nothing writes the component, and no marks are being handed out.
    pub(crate) unsafe fn history(self, index: usize, part: usize) -> Option<(u64, u64)> {
        let tracker = &self.column.tracker;
        // SAFETY: same contract.
        unsafe { Some(tracker.ledger.as_ref()?.read().read(self, tracker.changed.read(), index, part)) }
    }
}
