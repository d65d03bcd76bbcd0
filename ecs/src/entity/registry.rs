//! Generations and liveness.

use super::allocator::MAX_BLOCKS;
use super::{Allocator, Entity, Error, VacantBlocks};
use crate::base::bits::{Bits, bit, ones, room_for};
use crate::base::cell::SystemCell;
use crate::base::epochs::{Dated, Epochs};
use alloc::vec::Vec;

/// The generation of an index that will never be used again.
pub(crate) const RETIRED: u32 = 0;

/// The entities of a world. No living one has the generation [`RETIRED`], which the items of a query rely on.
pub struct Entities {
    /// The generation of the living, or else the next, entity at each index.
    pub(crate) generations: Vec<u32>,
    /// The generations of empty blocks past the end of `generations`, after a shrink or a load.
    pub(crate) vacant: VacantBlocks,
    /// The generation of every other index past the end of `generations`, which a world without despawns lacks.
    pub(crate) floor: u32,
    pub(crate) alive: Bits,
    pub(crate) len: usize,
    /// Apart from the rest, because a `Spawner` uses it while other systems look entities up.
    pub(crate) allocator: SystemCell<Allocator>,
    /// Of each block's generations, living entities and state in the allocator.
    epochs: Epochs,
}

impl Entities {
    pub(crate) fn new() -> Self {
        Self {
            generations: Vec::new(),
            vacant: VacantBlocks::default(),
            floor: 1,
            alive: Bits::default(),
            len: 0,
            allocator: SystemCell::default(),
            epochs: Epochs::default(),
        }
    }

    /// The generation of the entity at an index, if one lives there.
    #[inline(always)]
    pub(crate) fn generation(&self, index: usize) -> u32 {
        match self.generations.get(index) {
            Some(&generation) => generation,
            None => self.floor,
        }
    }

    /// The entity that will live at an allocated index.
    #[inline(always)]
    pub(crate) fn unborn(&self, index: usize) -> Entity {
        Entity::new(index, self.next_generation(index))
    }

    /// The generation of the living, or else the next, entity at any index.
    #[inline(always)]
    pub(super) fn next_generation(&self, index: usize) -> u32 {
        if (self.generations.len()..self.vacant.end() * 64).contains(&index) {
            core::hint::cold_path();
            return self.vacant.get(index / 64).map_or(self.floor, |all| all[index % 64]);
        }
        self.generation(index)
    }

    /// The entity at an index that is alive.
    #[inline(always)]
    pub(crate) fn at(&self, index: usize) -> Entity {
        Entity::new(index, self.generation(index))
    }

    /// Appends the entities at `len` indices from `start` on, within one block that is unpacked.
    #[inline(always)]
    pub(crate) fn list(&self, start: usize, len: usize, entities: &mut Vec<Entity>) {
        let (indices, floor) = (start..start + len, self.floor);
        match self.generations.get(indices.clone()) {
            Some(generations) => entities.extend(indices.zip(generations).map(|(at, &it)| Entity::new(at, it))),
            None => entities.extend(indices.map(|index| Entity::new(index, floor))),
        }
    }

    /// Whether the id is not stale. With a component at its index, that makes it alive.
    #[inline(always)]
    pub(crate) fn is_current(&self, entity: Entity) -> bool {
        self.generation(entity.slot()) == entity.generation()
    }

    #[inline(always)]
    pub(crate) fn contains(&self, entity: Entity) -> bool {
        self.is_current(entity) && self.alive.has(entity.slot())
    }

    #[inline(always)]
    pub(crate) fn check(&self, entity: Entity) -> Result<(), Error> {
        if self.contains(entity) { Ok(()) } else { Err(Error::Dead { entity }) }
    }

    /// Makes room for `additional` more blocks, and returns how many there may then be.
    pub(crate) fn expect_blocks(&mut self, additional: usize) -> usize {
        let blocks = &mut self.allocator.blocks;
        blocks.reserve(additional);
        let reach = (blocks.len() + additional).min(MAX_BLOCKS);
        self.alive.grow(room_for(reach));
        reach
    }

    /// Brings allocated indices to life.
    #[inline(always)]
    pub(crate) fn activate(&mut self, block: usize, mask: u64, count: usize) {
        if !self.alive.add_to_occupied(block, mask) {
            self.unpack(block);
            self.alive.add(block, mask);
        }
        self.epochs.touch(block);
        self.len += count;
    }

    /// Makes [`Entities::generation`] right for all indices up to the end of a block that the allocator has.
    #[inline]
    pub(crate) fn unpack(&mut self, block: usize) {
        let blocks = self.vacant.end().min(block + 1);
        if blocks * 64 > self.generations.len() {
            self.spell_out(blocks);
        }
    }

    /// Ends the life of the entity at `index`, and tells whether it was the last of its block.
    #[inline(always)]
    pub(crate) fn free(&mut self, index: usize) -> bool {
        if index >= self.generations.len() {
            self.spell_out(index / 64 + 1);
        }
        let generation = &mut self.generations[index];
        *generation = generation.wrapping_add(1);
        if *generation != RETIRED {
            self.allocator.release(index);
        }
        self.epochs.touch(index / 64);
        self.len -= 1;
        self.alive.remove(index)
    }

    #[cold]
    pub(super) fn spell_out(&mut self, blocks: usize) {
        let (from, blocks) = (self.generations.len() / 64, room_for(blocks).min(self.allocator.blocks.len()));
        self.generations.resize(blocks * 64, self.floor);
        for (run, generations) in self.vacant.runs(from).take_while(|(run, _)| run.start < blocks) {
            self.generations.as_chunks_mut().0[run.start..run.end.min(blocks)].fill(generations);
        }
    }

    /// The generations of all blocks from `first` on, in the one form that does not depend on earlier shrinks.
    pub(crate) fn packed_from(&self, first: usize) -> VacantBlocks {
        let mut packed = VacantBlocks::starting_at(first);
        self.generations.as_chunks().0.iter().skip(first).for_each(|generations| packed.push(1, generations));
        for (run, generations) in self.vacant.runs(packed.end()) {
            if run.start > packed.end() {
                packed.push(run.start - packed.end(), &[self.floor; 64]);
            }
            packed.push(run.len(), &generations);
        }
        packed.trim(self.floor);
        packed
    }

    /// Frees the indices that were allocated and never brought to life. Their ids stay dead.
    pub(crate) fn free_unborn(&mut self) {
        for block in 0..self.allocator.blocks.len() {
            let unborn = !self.allocator.blocks[block].free & !self.alive.word(block);
            for index in ones(unborn).map(|bit| block * 64 + bit) {
                self.unpack(block);
                if self.generation(index) != RETIRED {
                    self.activate(block, bit(index), 1);
                    self.free(index);
                }
            }
        }
    }

    /// Frees the tables past the last index in use. The ids of later spawns do not change.
    pub(crate) fn shrink_to_fit(&mut self) {
        let allocator = &mut *self.allocator;
        allocator.shrink_to_fit();
        let blocks = allocator.blocks.len();
        if let Some(last) = blocks.checked_sub(1) {
            self.unpack(last);
        }
        self.vacant = self.packed_from(blocks);
        self.generations.truncate(blocks * 64);
        self.generations.shrink_to_fit();
        self.alive.truncate(blocks);
        self.epochs = Epochs::default();
    }

    pub(crate) fn dated(&self) -> Dated<'_> {
        (&self.epochs, self.allocator.blocks.len())
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        let stale = self.epochs.begin(self.allocator.blocks.len(), Some(other.dated()));
        stale.copy(&mut self.generations, &other.generations, 64);
        self.vacant.copy_from(&other.vacant);
        (self.floor, self.len) = (other.floor, other.len);
        self.alive.copy_stale(&other.alive, &stale, |_, _| ());
        self.allocator.copy_from(&other.allocator, &stale);
        self.epochs.finish(stale);
    }

    pub(crate) fn bytes(&self) -> usize {
        self.generations.capacity() * 4
            + self.vacant.bytes()
            + self.alive.bytes()
            + self.allocator.bytes()
            + self.epochs.bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spawn(entities: &mut Entities, components: &[usize]) -> Entity {
        let allocator = &mut *entities.allocator;
        let kind = allocator.kind(Allocator::key(components), components);
        let (block, slot) = allocator.allocate(kind);
        entities.activate(block, slot.mask(), 1);
        entities.at(block * 64 + slot.position())
    }

    #[test]
    fn an_index_whose_generations_run_out_is_retired() {
        let mut entities = Entities::new();
        entities.floor = u32::MAX - 1;
        let indices: Vec<u32> = (0..3)
            .map(|_| {
                let entity = spawn(&mut entities, &[]);
                entities.free(entity.slot());
                entities.shrink_to_fit();
                assert!(!entities.contains(entity));
                entity.index()
            })
            .collect();
        assert_eq!(indices, [0, 0, 1]);
    }

    #[test]
    fn kinds_get_their_own_blocks_whatever_the_order_of_components() {
        let mut entities = Entities::new();
        let indices = [&[1, 2][..], &[3], &[2, 1]].map(|kind| spawn(&mut entities, kind).index());
        assert_eq!(indices, [0, 64, 1]);
    }

    #[test]
    fn an_emptied_block_serves_another_kind() {
        let mut entities = Entities::new();
        let first = spawn(&mut entities, &[1]);
        entities.free(first.slot());
        assert_eq!(spawn(&mut entities, &[2]), Entity::new(0, 2));
    }
}
