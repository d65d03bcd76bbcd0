//! Finds the entities that match, 64 at a time.

use super::{At, HasData, HasFilter, QueryData, QueryFilter};
use crate::Entity;
use crate::bits::{Level, Walk, bit, pop_lowest, run_mask};
use crate::storage::GroupTable;
use crate::system::{Access, Fetch, Kind};
use crate::world::{Catalog, Core, Declared};
use core::ptr::NonNull;

/// Up to 64 matching entities: those of a block of indices, or of 64 rows of a group.
#[derive(Clone, Copy)]
pub struct Span {
    pub(crate) block: usize,
    pub(crate) mask: u64,
    /// The entity of the first row; none for a block of indices.
    owners: Option<NonNull<Entity>>,
}

// SAFETY: `owners` is only read, and does not change while a query exists.
unsafe impl Send for Span {}
// SAFETY: as above.
unsafe impl Sync for Span {}

impl Span {
    #[inline(always)]
    pub(crate) const fn block(block: usize, mask: u64) -> Self {
        Self { block, mask, owners: None }
    }

    /// The rows of a group from `64 * block` on, of which there must be one.
    #[inline(always)]
    pub(crate) fn rows(group: &GroupTable, block: usize) -> Self {
        let owners = &group.owners[block * 64..];
        Self::of_owners(block, &owners[..owners.len().min(64)])
    }

    /// The same, given the 1 to 64 entities of those rows.
    #[inline(always)]
    pub(crate) fn of_owners(block: usize, owners: &[Entity]) -> Self {
        Self { block, mask: run_mask(0, owners.len()), owners: Some(NonNull::from(owners).cast()) }
    }

    #[inline(always)]
    pub(crate) fn is_rows(self) -> bool {
        self.owners.is_some()
    }

    /// # Safety
    /// The span is of rows, and has `bit`.
    #[inline(always)]
    pub(crate) unsafe fn owner(self, bit: usize) -> Entity {
        // SAFETY: each row has an owner.
        unsafe { self.owners.unwrap_unchecked().add(bit).read() }
    }

    /// # Safety
    /// The span has `bit`.
    #[inline(always)]
    pub(crate) unsafe fn index(self, bit: usize) -> usize {
        // SAFETY: same contract.
        if self.is_rows() { unsafe { self.owner(bit) }.slot() } else { self.block * 64 + bit }
    }
}

/// A group whose entities all match a query, and that has all of the query's data.
#[derive(Clone, Copy)]
pub(crate) struct Covering {
    id: usize,
    /// Whether no entity outside the group can match.
    exact: bool,
}

impl Covering {
    const fn find(catalog: &Catalog, access: &Access) -> Option<Self> {
        let mut id = 0;
        while id < catalog.groups.len() {
            let (members, mut named) = (catalog.groups[id].columns, 0);
            if Self::covers(members, access, &mut named) && named != 0 {
                return Some(Self { id, exact: named == run_mask(0, members.len()) });
            }
            id += 1;
        }
        None
    }

    /// Whether `access` does nothing but require some of `members`, which are noted in `named`.
    const fn covers(members: &[usize], access: &Access, named: &mut u64) -> bool {
        let mut at = 0;
        match *access {
            Access::All(parts) => {
                while at < parts.len() && Self::covers(members, &parts[at], named) {
                    at += 1;
                }
                at == parts.len()
            }
            Access::One(Kind::Read | Kind::Write | Kind::With, id) => {
                while at < members.len() && members[at] != id {
                    at += 1;
                }
                *named |= bit(at);
                at < members.len()
            }
            _ => false,
        }
    }
}

/// The sector whose members `access` requires, all of them and nothing else.
const fn exact_sector(catalog: &Catalog, access: &Access) -> Option<usize> {
    let mut id = 0;
    while id < catalog.sectors.len() {
        let mut named = 0;
        if Covering::covers(catalog.sectors[id].columns, access, &mut named)
            && named == run_mask(0, catalog.sectors[id].columns.len())
        {
            return Some(id);
        }
        id += 1;
    }
    None
}

/// The views of a query. They are detached from their borrow, which the holder keeps in force.
pub(crate) struct Selection<D: QueryData, F: QueryFilter> {
    pub(crate) data: D::View,
    pub(crate) filter: F::View,
    pub(crate) core: &'static Core,
    covering: Option<Covering>,
    /// The sector whose whole records are the matches, so that one test finds an entity.
    sector: Option<usize>,
    /// The entity indices to keep to, from and below.
    pub(super) range: Option<(u64, u64)>,
}

impl<D: QueryData, F: QueryFilter> Clone for Selection<D, F> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: QueryData, F: QueryFilter> Copy for Selection<D, F> {}

impl<D: QueryData, F: QueryFilter> Selection<D, F> {
    pub(crate) const fn covering<W: Declared + HasData<D> + HasFilter<F>>() -> Option<Covering> {
        Covering::find(W::CATALOG, &Access::All(const { &[<W as HasData<D>>::ACCESS, <W as HasFilter<F>>::ACCESS] }))
    }

    const fn sector<W: Declared + HasData<D> + HasFilter<F>>() -> Option<usize> {
        exact_sector(W::CATALOG, &Access::All(const { &[<W as HasData<D>>::ACCESS, <W as HasFilter<F>>::ACCESS] }))
    }

    /// # Safety
    /// `fetch` is of a `W` and at the filter's slots. The caller has the right to the access of `D`
    /// and `F` for as long as it uses the result.
    #[inline(always)]
    pub(crate) unsafe fn new<W: Declared + HasData<D> + HasFilter<F>>(fetch: &mut Fetch) -> Self {
        let (covering, sector) = const { (Self::covering::<W>(), Self::sector::<W>()) };
        // SAFETY: same contract.
        let (data, filter) = unsafe { (<W as HasData<D>>::view(fetch), <W as HasFilter<F>>::view(fetch)) };
        Self { data, filter, core: fetch.core, covering, sector, range: None }
    }

    /// The same selection with its constants spelled out again, for code that got it through memory.
    ///
    /// # Safety
    /// It came from [`Selection::new`] for a `W`, unchanged.
    #[inline(always)]
    pub(crate) unsafe fn restate<W: Declared + HasData<D> + HasFilter<F>>(self) -> Self {
        // SAFETY: same contract.
        Self { data: unsafe { W::restate(self.data) }, covering: const { Self::covering::<W>() }, range: None, ..self }
    }

    #[inline(always)]
    pub(crate) fn read_only(self) -> Selection<D::ReadOnly, F> {
        let Self { data, filter, core, covering, sector, range } = self;
        Selection { data, filter, core, covering, sector, range }
    }

    pub(crate) fn within(self, start: u64, end: u64) -> Self {
        let (low, high) = self.range.unwrap_or((0, u64::MAX));
        Self { covering: None, sector: None, range: Some((start.max(low), end.min(high))), ..self }
    }

    /// The group whose rows come first.
    #[inline(always)]
    pub(crate) fn group(&self) -> Option<&'static GroupTable> {
        match self.covering {
            // SAFETY: the id is from the catalog that built this core.
            Some(covering) => Some(unsafe { self.core.storage.groups.get_unchecked(covering.id) }),
            None => None,
        }
    }

    #[inline(always)]
    pub(crate) fn word(&self, level: Level, position: usize) -> u64 {
        self.narrow(D::word(self.data, level, position) & F::word(self.filter, level, position), level, position)
    }

    /// Keeps a word to the living entities within the range.
    #[inline(always)]
    fn narrow(&self, mut word: u64, level: Level, position: usize) -> u64 {
        if !(D::REQUIRES || F::REQUIRES) {
            word &= self.core.entities.alive.level(level, position);
        }
        if let Some(range) = self.range {
            word &= range_word(range, level, position);
        }
        word
    }

    /// The data of one entity, if it is alive and matches.
    #[inline(always)]
    pub(crate) fn find(&self, entity: Entity) -> Option<(At<D>, usize)> {
        if self.core.entities.is_current(entity) { self.find_index(entity.slot()) } else { None }
    }

    /// The data of the entity at an index, if there is one and it matches.
    #[inline(always)]
    pub(crate) fn find_index(&self, index: usize) -> Option<(At<D>, usize)> {
        let matches = match self.sector {
            // SAFETY: the id is from the catalog that built this core.
            Some(id) => unsafe { self.core.storage.sectors.get_unchecked(id) }.is_whole(index),
            None => self.word(Level::Leaf, index / 64) & bit(index) != 0,
        };
        if !matches {
            return None;
        }
        // SAFETY: the holder keeps the view in force, and the entity matches.
        Some((unsafe { At::new(self.data, Span::block(index / 64, bit(index))) }, index % 64))
    }

    /// Whether an entity outside the group can match.
    #[inline(always)]
    pub(crate) fn searches(&self) -> bool {
        !matches!(self.covering, Some(Covering { exact: true, .. }))
    }

    /// The next middle word that may have a match, and the bits of the later ones in its top word.
    /// `later` is what the last call gave, or zero.
    #[inline(always)]
    pub(crate) fn middle_after(&self, middle: usize, mut later: u64) -> Option<(usize, u64)> {
        let mut next = middle + 1;
        while next < self.core.entities.alive.middles() {
            // At most once per 4,096 indices, so the way out is laid straight instead.
            core::hint::cold_path();
            if later == 0 {
                later = self.word(Level::Top, next / 64) & u64::MAX << (next % 64);
            }
            if later != 0 {
                return Some((next / 64 * 64 + pop_lowest(&mut later), later));
            }
            next = (next / 64 + 1) * 64;
        }
        None
    }

    /// The matches in a block that are not among the group's rows.
    ///
    /// # Safety
    /// The middle word has the bit of the block.
    #[inline(always)]
    pub(crate) unsafe fn outside_group(&self, block: usize) -> u64 {
        // SAFETY: same contract.
        let word = unsafe { D::admitted(self.data, block) & F::admitted(self.filter, block) };
        let word = self.narrow(word, Level::Leaf, block);
        match self.group() {
            Some(group) => word & !group.members.word(block),
            None => word,
        }
    }

    #[inline(always)]
    pub(crate) fn spans(self) -> Spans<D, F> {
        let rows = self.group().map_or(0, |group| group.owners.len().div_ceil(64));
        let tops = if self.searches() { self.core.entities.alive.tops() } else { 0 };
        Spans { selection: self, rows: (0, rows), walk: Walk::default(), tops }
    }

    pub(crate) fn count(self) -> usize {
        let rows = self.group().map_or(0, |group| group.owners.len());
        let blocks = Spans { rows: (0, 0), ..self.spans() };
        rows + blocks.map(|span| span.mask.count_ones() as usize).sum::<usize>()
    }
}

/// The bits of a word at a level that cover some index of the range.
#[inline]
fn range_word((start, end): (u64, u64), level: Level, position: usize) -> u64 {
    let unit = match level {
        Level::Leaf => 1,
        Level::Middle => 64,
        Level::Top => 4096,
    };
    let within_word = |bit: u64| bit.saturating_sub(position as u64 * 64).min(64) as usize;
    let (low, high) = (within_word(start / unit), within_word(end.div_ceil(unit)));
    if low < high { run_mask(low, high - low) } else { 0 }
}

/// The rows of the covering group, if any, and then the other matches by ascending index.
pub(crate) struct Spans<D: QueryData, F: QueryFilter> {
    pub(crate) selection: Selection<D, F>,
    /// The blocks of rows that remain.
    rows: (usize, usize),
    walk: Walk,
    tops: usize,
}

impl<D: QueryData, F: QueryFilter> Clone for Spans<D, F> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<D: QueryData, F: QueryFilter> Iterator for Spans<D, F> {
    type Item = Span;

    #[inline(always)]
    fn next(&mut self) -> Option<Span> {
        let (selection, group) = (&self.selection, self.selection.group());
        if let Some(group) = group
            && self.rows.0 < self.rows.1
        {
            self.rows.0 += 1;
            return Some(Span::rows(group, self.rows.0 - 1));
        }
        loop {
            let block = self.walk.next(
                self.tops,
                #[inline(always)]
                |level, position| selection.word(level, position),
            )?;
            // SAFETY: the walk took the block from a middle word.
            let mask = unsafe { selection.outside_group(block) };
            if mask != 0 {
                return Some(Span::block(block, mask));
            }
        }
    }
}
