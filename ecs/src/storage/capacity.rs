//! Reserves, frees and counts the memory of the columns.

#![forbid(unsafe_code)]

use super::{SectorTable, Storage};
use crate::base::bits::room_for;
use crate::component::Place;

impl Storage {
    /// Makes room for `additional` more values of a component.
    pub(crate) fn reserve(&mut self, id: usize, additional: usize) {
        match self.columns[id].info.place {
            Place::Blocks => self.columns[id].blocks.reserve(additional.div_ceil(64)),
            Place::Group(group) => {
                let group = &mut self.groups[group as usize];
                let rows = group.owners().len().saturating_add(additional);
                if rows > group.capacity {
                    group.set_capacity(&mut self.columns, rows.max(group.capacity * 2));
                }
            }
            Place::Sector { id, .. } => self.sectors[id as usize].reserve(additional),
        }
    }

    /// Prepares columns for `additional` more blocks, which end at block `reach` at the latest.
    pub(crate) fn expect_blocks(&mut self, ids: &[usize], additional: usize, reach: usize) {
        self.cover(reach);
        for &id in ids {
            self.columns[id].grow(reach);
            self.columns[id].blocks.expect(additional);
        }
    }

    #[inline]
    pub(super) fn cover(&mut self, blocks: usize) {
        if self.columns_by_block.len() < blocks * self.stride {
            self.columns_by_block.resize(room_for(blocks) * self.stride, 0);
        }
    }

    /// The blocks of a column that have a value in their own memory, and not only in rows or records, with those slots.
    fn used_blocks(&self, id: usize) -> impl Iterator<Item = (usize, u64)> {
        let (column, groups) = (&self.columns[id], &self.groups);
        let elsewhere = move |block: usize| match column.info.place {
            Place::Blocks => 0,
            Place::Group(id) => groups[id as usize].members().word(block),
            Place::Sector { .. } => u64::MAX,
        };
        column
            .present
            .words()
            .map(move |(block, word)| (block, word & !elsewhere(block)))
            .filter(|&(_, word)| word != 0)
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.drop_followers();
        self.was_shrunk = true;
        let mut most_blocks = 0;
        for id in 0..self.columns.len() {
            let used: alloc::vec::Vec<_> = self.used_blocks(id).collect();
            let column = &mut self.columns[id];
            let blocks = column.present.used_blocks();
            most_blocks = most_blocks.max(blocks);
            column.present.truncate(blocks);
            column.tracker.shrink_to(blocks);
            column.blocks.shrink_to(blocks, used.iter().copied());
            column.log.iter_mut().for_each(|log| log.shrink_to_fit());
        }
        self.groups.iter_mut().for_each(|group| group.shrink_to_fit(&mut self.columns));
        self.sectors.iter_mut().for_each(SectorTable::shrink_to_fit);
        self.columns_by_block.truncate(most_blocks * self.stride);
        self.columns_by_block.shrink_to_fit();
    }

    /// The slots in which loops look for a column's values, and its bytes with an even share of its layout's tables.
    pub(crate) fn slots_and_bytes(&self, id: usize) -> (usize, usize) {
        let column = &self.columns[id];
        let (slots, shared) = match column.info.place {
            Place::Blocks => (0, 0),
            Place::Group(id) => {
                let group = &self.groups[id as usize];
                (group.owners().len(), group.bytes() / group.columns.len())
            }
            Place::Sector { id, .. } => {
                let sector = &self.sectors[id as usize];
                (sector.slots(), sector.bytes() / sector.columns.len())
            }
        };
        let values = column.present.bytes() + column.blocks.bytes() + column.packed.bytes() + shared;
        let indexes = self.index_bytes(id);
        self.view(id).settle();
        let _turn = column.tracker.turn();
        let tracking = column.tracker.bytes() + column.log.as_ref().map_or(0, |log| log.bytes());
        (slots + self.used_blocks(id).count() * 64, values + tracking + indexes)
    }

    /// The size of the tables that belong to no single column.
    pub(crate) fn shared_bytes(&self) -> usize {
        let tables = self.columns_by_block.capacity() * 8 + size_of_val(&*self.columns);
        #[cfg(feature = "serde")]
        let tables = tables + self.checksum_memo.take().as_ref().map_or(0, |memo| memo.bytes());
        tables
    }
}
