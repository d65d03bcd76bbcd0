//! What a save asks for and what it pays, under the limit on memory.

use crate::state::serial::budget::{Account, Bill};
use crate::state::serial::record::{Column, Entities};
use crate::state::serial::value::Hole;
use crate::store::WorldState;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

impl Entities<'_> {
    /// The bill for the entities, to which the other sections add theirs.
    pub(super) fn bill(&self) -> Bill {
        let (mut bill, mut kinds) = (Bill::default(), BTreeMap::new());
        for (number, block) in self.blocks.iter().enumerate() {
            bill.bytes += (4 + block.alive.len() + block.reserved.len() + block.generations.len()) as u64;
            if block.alive.len() < 64 {
                kinds.insert(block.kind, number as u64);
            }
        }
        (bill.ids, bill.generations, bill.kinds) = (self.blocks.len(), self.blocks.len(), kinds.values().sum());
        bill
    }

    /// The zeros that a save of this world needs, if any. Only the entities count as paying, since a
    /// reader may skip any other section.
    pub(super) fn padding(&self, world: &WorldState) -> Option<Vec<u8>> {
        let mut bill = self.bill();
        bill.world(world);
        Some(alloc::vec![0; Account::default().padding(world, &bill)]).filter(|zeros| !zeros.is_empty())
    }
}

impl Column<'_, Hole> {
    /// An index past the entities is left for the loader to refuse.
    pub(super) fn bill(&self, bill: &mut Bill, id: usize) {
        let blocks = bill.ids;
        bill.values(id, self.values.iter().map(|it| it.0 as usize).filter(|index| index / 64 < blocks));
        bill.bytes += (self.history.versions.len() + self.history.stamps.len()) as u64;
    }
}
