//! Generations and liveness.

use super::{Allocator, Entity};
use crate::Error;
use crate::bits::{Bits, bit, ones, room_for};
use crate::cell::Guarded;
use alloc::vec::Vec;

/// The generation of an index that will never be used again.
pub(crate) const RETIRED: u32 = 0;

/// The entities of a world.
pub struct Entities {
    /// The generation of the living, or else the next, entity at each index.
    pub(crate) generations: Vec<u32>,
    /// The generation of every index past the end of `generations`, which grows only on despawn.
    pub(crate) floor: u32,
    pub(crate) alive: Bits,
    pub(crate) len: usize,
    /// Apart from the rest, because a `Spawner` uses it while other systems look entities up.
    pub(crate) allocator: Guarded<Allocator>,
}

impl Entities {
    pub(crate) fn new() -> Self {
        Self { generations: Vec::new(), floor: 1, alive: Bits::default(), len: 0, allocator: Guarded::default() }
    }

    #[inline(always)]
    pub(crate) fn generation(&self, index: usize) -> u32 {
        match self.generations.get(index) {
            Some(&generation) => generation,
            None => self.floor,
        }
    }

    /// The entity at an index that is alive or allocated.
    #[inline(always)]
    pub(crate) fn at(&self, index: usize) -> Entity {
        Entity::new(index, self.generation(index))
    }

    /// [`Entities::at`] for hot paths, where the optimizer can then see that the index is unchanged.
    #[inline(always)]
    pub(crate) fn living(&self, index: usize) -> Entity {
        let bits = ((index as u64) << 32) | u64::from(self.generation(index));
        Entity::from_bits(bits).expect("an index in use is not retired")
    }

    /// Appends the entities at `len` indices from `start` on, within one block.
    #[inline(always)]
    pub(crate) fn list(&self, start: usize, len: usize, entities: &mut Vec<Entity>) {
        if start >= self.generations.len() {
            let floor = self.floor.max(1);
            entities.extend((start..start + len).map(|index| Entity::new(index, floor)));
        } else {
            entities.extend((start..start + len).map(|index| self.at(index)));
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

    /// Brings allocated indices to life.
    #[inline(always)]
    pub(crate) fn activate(&mut self, block: usize, mask: u64, count: usize) {
        self.alive.add(block, mask);
        self.len += count;
    }

    /// Ends the life of the entity at `index`.
    #[inline(always)]
    pub(crate) fn free(&mut self, index: usize) {
        if index >= self.generations.len() {
            self.spell_out(index / 64 + 1);
        }
        let generation = &mut self.generations[index];
        *generation = generation.wrapping_add(1);
        if *generation != RETIRED {
            self.allocator.get_mut().release(index);
        }
        self.alive.remove(index);
        self.len -= 1;
    }

    #[cold]
    fn spell_out(&mut self, blocks: usize) {
        self.generations.resize(room_for(blocks).min(self.allocator.get_mut().blocks.len()) * 64, self.floor);
    }

    /// Frees the indices that were allocated and never brought to life. Their ids stay dead.
    pub(crate) fn free_unborn(&mut self) {
        for block in 0..self.allocator.get_mut().blocks.len() {
            let unborn = !self.allocator.get_mut().blocks[block].free & !self.alive.word(block);
            for index in ones(unborn).map(|bit| block * 64 + bit) {
                if self.generation(index) != RETIRED {
                    self.activate(block, bit(index), 1);
                    self.free(index);
                }
            }
        }
    }

    /// Frees the tables past the last index in use. Raising `floor` keeps the ids there stale.
    pub(crate) fn shrink_to_fit(&mut self) {
        let allocator = self.allocator.get_mut();
        allocator.shrink_to_fit();
        let blocks = allocator.blocks.len();
        if let Some(dropped) = self.generations.get(blocks * 64..) {
            self.floor = dropped.iter().copied().fold(self.floor, u32::max);
            self.generations.truncate(blocks * 64);
        }
        self.generations.shrink_to_fit();
        self.alive.truncate(blocks);
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.generations.clone_from(&other.generations);
        (self.floor, self.len) = (other.floor, other.len);
        self.alive.copy_from(&other.alive);
        // SAFETY: worlds are copied between runs, when no `Spawner` exists.
        self.allocator.get_mut().copy_from(unsafe { other.allocator.read() });
    }

    pub(crate) fn bytes(&self) -> usize {
        // SAFETY: memory is reported between runs, when no `Spawner` exists.
        self.generations.capacity() * 4 + self.alive.bytes() + unsafe { self.allocator.read() }.bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spawn(entities: &mut Entities, components: &[usize]) -> Entity {
        let allocator = entities.allocator.get_mut();
        let kind = allocator.kind(Allocator::key(components), components);
        let index = allocator.allocate(kind);
        entities.activate(index / 64, bit(index), 1);
        entities.at(index)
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
