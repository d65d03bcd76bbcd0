//! Sectors: the members of an entity side by side in one record, in chunks that never move.
//!
//! The presence bitsets of the member columns say which members of a record are live. Queries visit
//! entities by index, so the position of a record affects speed and memory alone.

#![allow(unsafe_code)]

use super::NO_ROW;
use super::pin::{PinState, Released};
use crate::base::bits::{Bits, bit};
use crate::base::buffer::{Buffer, HUGE_PAGE, copy_value};
use crate::base::epochs::{Epochs, Stale};
use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::alloc::Layout;
use core::ptr::NonNull;

const CHUNK_RECORDS: usize = 256;
/// Past this many bytes, chunks are cut from slabs that can lie on a huge page.
const SLABS_FROM: usize = 2 * HUGE_PAGE;
/// The owner of a free record.
const HOLE: u32 = u32::MAX;
/// The owner of a record that was erased while pinned.
const HIDDEN: u32 = u32::MAX - 1;

/// All that most lookups need to know of one block of entities.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Shortcut {
    /// The entities that have every member.
    whole: u64,
    /// Where the record of slot 0 is or would be, while the records are in order and all 64 fit in one chunk.
    start: Option<NonNull<u8>>,
}

/// Where the records of one block of entities are, while they lie in the order of their indices.
#[derive(Clone, Copy, Default)]
struct Run {
    /// The row of an entity minus its index, wrapping.
    shift: u32,
    records: u8,
    scattered: bool,
}

pub(crate) struct SectorTable {
    pub(super) columns: &'static [usize],
    record: Layout,
    rows: Vec<u32>,
    /// By block of entities. Far smaller than `rows`, so a lookup that it answers saves a cache miss.
    runs: Vec<Run>,
    /// As many as `runs`.
    shortcuts: Vec<Shortcut>,
    /// The start of each of `chunks`.
    starts: Vec<*mut u8>,
    /// The memory of each chunk, which neighbours may share. So do pins, which may outlive the world.
    chunks: Vec<Arc<Buffer>>,
    /// The entity index of each record.
    owners: Vec<u32>,
    holes: Bits,
    hole_count: usize,
    pub(crate) len: usize,
    pins: BTreeMap<u32, Arc<PinState>>,
    released: Arc<Released>,
    pub(crate) threshold: f32,
    /// Whether a compaction could achieve more than the last one.
    loosened: bool,
    /// Of the records and the members that the entities of each block have.
    epochs: Epochs,
}

// SAFETY: `starts` and `shortcuts` lead into `chunks`, which hold only `Send + Sync` components.
unsafe impl Send for SectorTable {}
// SAFETY: as above.
unsafe impl Sync for SectorTable {}

impl SectorTable {
    pub(super) fn new(columns: &'static [usize], record: Layout) -> Self {
        Self {
            columns,
            record,
            rows: Vec::new(),
            runs: Vec::new(),
            shortcuts: Vec::new(),
            starts: Vec::new(),
            chunks: Vec::new(),
            owners: Vec::new(),
            holes: Bits::default(),
            hole_count: 0,
            len: 0,
            pins: BTreeMap::new(),
            released: Arc::default(),
            threshold: 0.2,
            loosened: false,
            epochs: Epochs::default(),
        }
    }

    /// # Safety
    /// The entity at `index` has a record, and `stride` is the size of a record.
    #[inline(always)]
    pub(super) unsafe fn record(&self, index: usize, stride: usize) -> *mut u8 {
        // SAFETY: an entity with a record is in `rows`, and its row is within a chunk.
        unsafe {
            let record = if let Some(start) = self.shortcuts.get_unchecked(index / 64).start {
                start.as_ptr().add(index % 64 * stride)
            } else {
                let run = self.runs.get_unchecked(index / 64);
                let in_order = run.shift.wrapping_add(index as u32);
                let row = if run.scattered { *self.rows.get_unchecked(index) } else { in_order } as usize;
                self.starts.get_unchecked(row / CHUNK_RECORDS).add(row % CHUNK_RECORDS * stride)
            };
            core::hint::assert_unchecked(!record.is_null());
            record
        }
    }

    /// Whether the entity at `index` has every member.
    #[inline(always)]
    pub(crate) fn is_whole(&self, index: usize) -> bool {
        self.shortcuts.get(index / 64).is_some_and(|shortcut| shortcut.whole & bit(index) != 0)
    }

    /// Notes whether the entity at `index`, which has a record, has every member.
    #[inline(always)]
    pub(super) fn set_whole(&mut self, index: usize, is_whole: bool) {
        self.epochs.touch(index / 64);
        let whole = &mut self.shortcuts[index / 64].whole;
        *whole = *whole & !bit(index) | u64::from(is_whole) << (index % 64);
    }

    /// [`Shortcut::start`] for a block whose rows have this shift.
    fn run_start(&self, block: usize, shift: u32) -> Option<NonNull<u8>> {
        let first = shift.wrapping_add(block as u32 * 64) as usize;
        let fits = first % CHUNK_RECORDS + 64 <= CHUNK_RECORDS && first / CHUNK_RECORDS < self.starts.len();
        if fits { NonNull::new(self.address(first)) } else { None }
    }

    fn scatter(&mut self, block: usize) {
        self.epochs.touch(block);
        (self.runs[block].scattered, self.shortcuts[block].start) = (true, None);
    }

    fn address(&self, row: usize) -> *mut u8 {
        self.starts[row / CHUNK_RECORDS].wrapping_add(row % CHUNK_RECORDS * self.record.size())
    }

    /// The record of the entity at `index`, which gets a free one if it has none.
    #[inline]
    pub(super) fn obtain(&mut self, index: usize) -> *mut u8 {
        if index >= self.rows.len() {
            self.rows.resize((index / 64 + 1) * 64, NO_ROW);
            self.runs.resize(index / 64 + 1, Run::default());
            self.shortcuts.resize(index / 64 + 1, Shortcut::default());
        }
        if self.rows[index] == NO_ROW {
            let in_run = self.runs[index / 64].shift.wrapping_add(index as u32) as usize;
            let row = if self.hole_count == 0 {
                self.reserve(1);
                self.owners.push(HOLE);
                self.owners.len() - 1
            } else {
                let hole = if self.holes.has(in_run) { Some(in_run) } else { self.holes.first() };
                let hole = hole.expect("`hole_count` counts `holes`");
                self.holes.remove(hole);
                self.hole_count -= 1;
                hole
            };
            if self.runs[index / 64].records == 0 {
                let shift = (row as u32).wrapping_sub(index as u32);
                self.runs[index / 64] = Run { shift, ..Run::default() };
                self.shortcuts[index / 64].start = self.run_start(index / 64, shift);
            } else if row != in_run {
                self.scatter(index / 64);
            }
            self.runs[index / 64].records += 1;
            (self.rows[index], self.owners[row]) = (row as u32, index as u32);
            self.len += 1;
        }
        self.address(self.rows[index] as usize)
    }

    pub(super) fn reserve(&mut self, additional: usize) {
        while self.chunks.len() * CHUNK_RECORDS < self.owners.len().saturating_add(additional) {
            let chunk_bytes = self.record.size().saturating_mul(CHUNK_RECORDS);
            let is_large = self.chunks.len() * chunk_bytes >= SLABS_FROM;
            let count = if is_large { HUGE_PAGE.div_ceil(chunk_bytes) } else { 1 };
            let slab = Arc::new(Buffer::new(self.record, count * CHUNK_RECORDS));
            self.starts.extend((0..count).map(|nth| slab.start().wrapping_add(nth * chunk_bytes)));
            self.chunks.extend(core::iter::repeat_n(slab, count));
        }
    }

    /// Takes the record from an entity that has no member left.
    pub(super) fn erase(&mut self, index: usize) {
        let row = core::mem::replace(&mut self.rows[index], NO_ROW);
        self.len -= 1;
        self.runs[index / 64].records -= 1;
        if self.pins.contains_key(&row) {
            self.owners[row as usize] = HIDDEN;
        } else {
            self.make_hole(row as usize);
        }
    }

    fn make_hole(&mut self, row: usize) {
        self.owners[row] = HOLE;
        self.holes.insert(row);
        self.hole_count += 1;
        self.loosened = true;
    }

    pub(super) fn has_pins(&self) -> bool {
        !self.pins.is_empty()
    }

    /// The pins, present or past, of the record of the entity at `index`.
    #[inline]
    pub(super) fn pin_state(&self, index: usize) -> Option<&PinState> {
        if self.pins.is_empty() { None } else { self.pins.get(self.rows.get(index)?).map(Arc::as_ref) }
    }

    /// Adds a pin to the record of the entity at `index`, and returns it with the record's address.
    pub(super) fn pin(&mut self, index: usize) -> Option<(Arc<PinState>, *mut u8)> {
        self.sweep_pins();
        let row = self.rows.get(index).copied().filter(|&row| row != NO_ROW)?;
        let chunk = &self.chunks[row as usize / CHUNK_RECORDS];
        let state = self
            .pins
            .entry(row)
            .or_insert_with(|| Arc::new(PinState::new(row, self.released.clone(), chunk.clone())))
            .clone();
        state.acquire();
        Some((state, self.address(row as usize)))
    }

    /// Forgets the pins that are gone, and frees the erased records that they held.
    fn sweep_pins(&mut self) {
        while let Some(row) = { self.released.lock().pop() } {
            // The record may have been pinned again, or the sector cleared.
            if self.pins.get(&row).is_some_and(|state| !state.is_held()) {
                self.pins.remove(&row);
                self.loosened = true;
                if self.owners[row as usize] == HIDDEN {
                    self.make_hole(row as usize);
                }
            }
        }
    }

    pub(crate) fn fragmentation(&self) -> f32 {
        self.hole_count as f32 / self.owners.len().max(1) as f32
    }

    pub(crate) fn compact_past_threshold(&mut self) {
        if !self.pins.is_empty() {
            self.sweep_pins();
        }
        if self.loosened && self.fragmentation() > self.threshold {
            self.compact(false);
        }
    }

    /// Moves the highest records into the lowest holes, and tells whether no hole is left.
    pub(crate) fn compact(&mut self, stop_at_pin: bool) -> bool {
        self.sweep_pins();
        let mut lowest = 0;
        for row in (0..self.owners.len()).rev() {
            while lowest < row && self.owners[lowest] != HOLE {
                lowest += 1;
            }
            let owner = self.owners[row];
            if lowest >= row {
                break;
            } else if owner == HOLE {
                continue;
            } else if self.pins.contains_key(&(row as u32)) {
                if stop_at_pin {
                    break;
                }
                continue;
            }
            // SAFETY: these are two different records, and the hole holds no value.
            unsafe { copy_value(self.address(row), self.address(lowest), self.record.size()) };
            (self.owners[lowest], self.owners[row]) = (owner, HOLE);
            self.rows[owner as usize] = lowest as u32;
            self.scatter(owner as usize / 64);
        }
        self.owners.truncate(self.owners.iter().rposition(|&owner| owner != HOLE).map_or(0, |last| last + 1));
        let mut kept = self.owners.len().div_ceil(CHUNK_RECORDS);
        while (1..self.chunks.len()).contains(&kept) && Arc::ptr_eq(&self.chunks[kept - 1], &self.chunks[kept]) {
            kept += 1;
        }
        self.chunks.truncate(kept);
        self.starts.truncate(self.chunks.len());
        self.recount_holes();
        self.loosened = stop_at_pin;
        self.hole_count == 0
    }

    fn recount_holes(&mut self) {
        self.holes.clear();
        self.hole_count = 0;
        for row in 0..self.owners.len() {
            if self.owners[row] >= HIDDEN && !self.pins.contains_key(&(row as u32)) {
                self.make_hole(row);
            }
        }
    }

    /// Forgets all records, whose values must be gone or left to their pins.
    pub(super) fn clear(&mut self) {
        if !core::mem::take(&mut self.pins).is_empty() {
            self.chunks.clear();
            self.starts.clear();
        }
        self.rows.clear();
        self.runs.clear();
        self.shortcuts.clear();
        self.owners.clear();
        self.holes.clear();
        (self.hole_count, self.len) = (0, 0);
        self.epochs.touch_all();
    }

    /// The blocks whose entities may have other records in `other`: all of them, if either has pins.
    pub(super) fn begin_copy(&mut self, other: &Self) -> Stale {
        let source = (!self.has_pins() && !other.has_pins()).then_some((&other.epochs, other.runs.len()));
        self.epochs.begin(self.runs.len().max(other.runs.len()), source)
    }

    /// Takes the records of `other`, without their pins. The values in the `moved` blocks must be gone or left to their
    /// pins, and the caller fills them in.
    pub(super) fn copy_from(&mut self, other: &Self, moved: Stale) {
        let is_whole = self.has_pins() || other.has_pins() || moved.are_many_of(other.runs.len());
        if is_whole {
            self.clear();
            self.reserve(other.owners.len());
            self.owners.clone_from(&other.owners);
            self.holes.copy_from(&other.holes);
        } else {
            self.reserve(other.owners.len().saturating_sub(self.owners.len()));
            self.copy_owners(other, &moved);
        }
        moved.copy(&mut self.rows, &other.rows, 64);
        moved.copy(&mut self.runs, &other.runs, 1);
        let kept = self.shortcuts.len().min(other.shortcuts.len());
        self.shortcuts.resize(other.shortcuts.len(), Shortcut::default());
        for block in moved.blocks(kept).chain(kept..other.shortcuts.len()) {
            let Shortcut { whole, start } = other.shortcuts[block];
            self.shortcuts[block] =
                Shortcut { whole, start: start.and(self.run_start(block, other.runs[block].shift)) };
        }
        (self.len, self.hole_count) = (other.len, other.hole_count);
        (self.threshold, self.loosened) = (other.threshold, other.loosened);
        if other.has_pins() {
            self.recount_holes();
        }
        self.epochs.finish(moved);
    }

    /// Frees the records of the `moved` blocks, and then gives their entities those that they have in `other`.
    fn copy_owners(&mut self, other: &Self, moved: &Stale) {
        let freed = moved.ranges(64, self.rows.len()).flatten().map(|index| self.rows[index]);
        for row in freed.filter(|&row| row != NO_ROW) {
            self.owners[row as usize] = HOLE;
            self.holes.insert(row as usize);
        }
        (other.owners.len()..self.owners.len()).for_each(|row| _ = self.holes.remove(row));
        (self.owners.len()..other.owners.len()).for_each(|row| self.holes.insert(row));
        self.owners.resize(other.owners.len(), HOLE);
        for index in moved.ranges(64, other.rows.len()).flatten().filter(|&index| other.rows[index] != NO_ROW) {
            self.owners[other.rows[index] as usize] = index as u32;
            self.holes.remove(other.rows[index] as usize);
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.compact(false);
        self.epochs = Epochs::default();
        self.rows.truncate(self.rows.iter().rposition(|&row| row != NO_ROW).map_or(0, |last| last + 1));
        self.rows.shrink_to_fit();
        self.runs.truncate(self.rows.len().div_ceil(64));
        self.runs.shrink_to_fit();
        self.shortcuts.truncate(self.runs.len());
        self.shortcuts.shrink_to_fit();
        self.owners.shrink_to_fit();
        self.holes.truncate(self.holes.used_blocks());
    }

    /// How many records fit in the chunks.
    pub(super) fn slots(&self) -> usize {
        self.chunks.len() * CHUNK_RECORDS
    }

    pub(super) fn bytes(&self) -> usize {
        self.slots() * self.record.size()
            + (self.rows.capacity() + self.owners.capacity()) * 4
            + self.holes.bytes()
            + self.epochs.bytes()
            + self.runs.capacity() * size_of::<Run>()
            + self.shortcuts.capacity() * size_of::<Shortcut>()
    }
}
