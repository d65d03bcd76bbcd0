//! The ids and their allocator, and the order of groups, to and from a save.

use crate::base::bits::ones;
use crate::entity::{self, Allocator, MAX_BLOCKS, Partition, RETIRED, VacantBlocks};
use crate::state::serial::canonical::{Canonical, sorted_names};
use crate::state::serial::error::ensure;
use crate::state::serial::record::{Block, Entities, Group, Name, Vacant};
use crate::store::WorldState;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

/// A kind is a bundle that the program spawns, and finding one takes a search.
const MAX_KINDS: usize = 8192;
/// Each kind has a word per block, up to its last open one. This many are allowed, and 64 per block.
const MAX_KIND_WORDS: u64 = 1 << 25;

fn slots(word: u64) -> Vec<u8> {
    ones(word).map(|slot| slot as u8).collect()
}

fn word(slots: &[u8]) -> Option<u64> {
    slots.is_sorted_by(|a, b| a < b).then_some(())?;
    slots.iter().try_fold(0, |word, &slot| Some(word | 1u64.checked_shl(slot.into())?))
}

fn retired(generations: &[u32]) -> u64 {
    generations.iter().enumerate().fold(0, |word, (slot, &generation)| word | u64::from(generation == RETIRED) << slot)
}

impl Canonical<'_> {
    pub(super) fn entities(self) -> Entities<'static> {
        let (entities, allocator) = (&self.world.entities, self.allocator());
        let (mut kinds, mut numbers) = (Vec::new(), BTreeMap::new());
        let blocks = allocator.blocks[..allocator.used_blocks()].iter().enumerate().map(|(block, state)| {
            let generations = entities.generations.get(block * 64..block * 64 + 64).unwrap_or_default();
            let mut number = || {
                *numbers.entry(state.kind).or_insert_with(|| {
                    kinds.push(sorted_names(self.world, &allocator.kinds[state.kind as usize].components));
                    kinds.len() as u32 - 1
                })
            };
            let (alive, spelled) = (entities.alive.word(block), generations.iter().any(|&it| it != entities.floor));
            Block {
                kind: if state.free == u64::MAX { 0 } else { number() },
                alive: slots(alive),
                reserved: slots(!(state.free | alive | retired(generations))),
                generations: if spelled { generations.to_vec() } else { Vec::new() },
            }
        });
        let blocks = blocks.collect();
        Entities { floor: entities.floor, kinds, blocks }
    }
}

impl WorldState {
    /// The allocator's kind for the components among `names` that this world lists.
    fn kind_named(&mut self, ids: &BTreeMap<&str, usize>, names: &[Name<'_>]) -> u32 {
        let mut members: Vec<usize> = names.iter().filter_map(|name| ids.get(&**name).copied()).collect();
        members.sort_unstable();
        members.dedup();
        self.entities.allocator.kind(Allocator::key(&members), &members) as u32
    }

    pub(super) fn load_partition(&mut self, (start, end): (u32, u32)) -> Result<(), String> {
        let partition = Partition::new(start..end).map_err(|error| alloc::format!("{error}"))?;
        self.entities.allocator.set_partition(partition);
        Ok(())
    }

    /// Gives a new world the saved entities, without components.
    pub(super) fn load_entities(&mut self, saved: &Entities<'_>) -> Result<(), String> {
        ensure!(saved.floor != RETIRED, "`floor` is zero");
        ensure!(saved.blocks.len() <= MAX_BLOCKS, "it has more than {MAX_BLOCKS} blocks");
        ensure!(saved.kinds.len() <= MAX_KINDS, "it has more than {MAX_KINDS} kinds");
        let listed = self.catalog.components.iter().enumerate().filter(|(_, info)| !info.marks_edges);
        let ids = listed.map(|(id, info)| (info.stable_name, id)).collect();
        let kinds: Vec<u32> = saved.kinds.iter().map(|names| self.kind_named(&ids, names)).collect();
        let (mut states, mut reach) = (Vec::new(), BTreeMap::new());
        let entities = &mut self.entities;
        entities.floor = saved.floor;
        for (number, block) in saved.blocks.iter().enumerate() {
            let (Some(alive), Some(reserved)) = (word(&block.alive), word(&block.reserved)) else {
                return Err(alloc::format!("the slots of block {number} are not ascending numbers below 64"));
            };
            let (len, retired) = (block.generations.len(), || retired(&block.generations));
            ensure!(len == 0 || len == 64, "block {number} has {len} generations instead of 64 or none");
            let twice = alive & reserved | (alive | reserved) & retired();
            ensure!(twice == 0, "a slot of block {number} is more than one of alive, reserved and retired");
            let (free, kind) = (!(alive | reserved | retired()), kinds.get(block.kind as usize).copied());
            ensure!(kind.is_some() || free == u64::MAX, "block {number} has kind {}, which is not listed", block.kind);
            states.push(entity::Block { free, kind: kind.unwrap_or(0) });
            if free != 0 && free != u64::MAX {
                reach.insert(kind, number as u64);
            }
            if len > 0 {
                entities.generations.resize(number * 64, saved.floor);
                entities.generations.extend(&block.generations);
            }
            if alive != 0 {
                entities.activate(number, alive, block.alive.len());
            }
        }
        let words: u64 = reach.values().sum();
        ensure!(words <= MAX_KIND_WORDS + 64 * states.len() as u64, "its kinds would take {words} words of memory");
        states.into_iter().for_each(|state| entities.allocator.push_block(state));
        Ok(())
    }

    /// Follows the entities and the components. It also drops the versions that format 1 kept of empty blocks.
    pub(super) fn load_vacant(&mut self, saved: &Vacant) -> Result<(), String> {
        let blocks = self.entities.allocator.blocks.len();
        let mut vacant = VacantBlocks::starting_at(blocks);
        for (len, generations) in &saved.runs {
            let all = if let [one] = generations[..] { Some([one; 64]) } else { generations[..].try_into().ok() };
            let Some(all) = all.filter(|all| *len > 0 && !all.contains(&RETIRED)) else {
                return Err("a run needs a block, and 1 or 64 generations that are not zero".into());
            };
            ensure!(*len as usize <= MAX_BLOCKS - vacant.end(), "it has more than {MAX_BLOCKS} blocks");
            vacant.push(*len as usize, &all);
        }
        vacant.trim(self.entities.floor);
        self.entities.vacant = vacant;
        self.raise_version_floor(saved.version_floor);
        for block in 0..blocks {
            if self.entities.alive.word(block) == 0 {
                self.forget_history(block);
            }
        }
        Ok(())
    }

    /// Puts the rows of this world's groups in their saved order. Other groups are passed over.
    pub(super) fn load_groups(&mut self, saved: &[Group<'_>]) -> Result<(), String> {
        for id in 0..self.storage.groups().len() {
            let (members, table) =
                (sorted_names(self, self.storage.groups()[id].columns()), &self.storage.groups()[id]);
            let Some(Group { rows, .. }) = saved.iter().find(|group| group.members == members) else { continue };
            let order: Vec<u32> = rows.iter().map(|&index| table.row(index as usize)).collect();
            let complete = self.storage.reorder_rows(id, &order);
            ensure!(complete, "the rows of ({}) are not the entities that have all of these", members.join(", "));
        }
        Ok(())
    }
}
