//! Finds the entities that a replica gains and loses: by spawns and despawns, or by its reader's choice.

use super::choice::Choice;
use super::reader::Known;
use super::{Header, union};
use crate::base::bits::{Bits, bit, ones};
use crate::base::epochs::Stale;
use crate::entity::{Entities, Entity};
use alloc::vec::Vec;

/// The entities of one block that a replica has after a delta.
#[derive(Clone, Copy)]
pub(super) struct Residents {
    pub(super) all: u64,
    /// Those that it had before.
    pub(super) stayed: u64,
}

/// The blocks in which a replica gains or loses an entity, ascending.
pub(super) struct Turnover(Vec<(usize, Residents)>);

impl Turnover {
    /// Lists them in the header too. `stale` has the blocks in which the world may have spawned or despawned.
    pub(super) fn new(entities: &Entities, stale: &Stale, known: &Known, choice: &Choice, header: &mut Header) -> Self {
        let mut blocks = Vec::new();
        let mut compare = |block: usize| {
            let before = known.alive.word(block);
            let all = entities.alive.word(block) & choice.entities_in(block, |entity| entities.is_current(entity));
            let is_same = |&index: &usize| known.generations[index] == entities.generation(index);
            let stayed = indices(block, before & all).filter(is_same).fold(0, |word, index| word | bit(index));
            if stayed != before | all {
                header.spawned.extend(indices(block, all & !stayed).map(|index| entities.at(index)));
                header.despawned.extend(indices(block, before & !stayed).map(|index| known.entity(index)));
                blocks.push((block, Residents { all, stayed }));
            }
        };
        let end = entities.alive.blocks().max(known.alive.blocks());
        match &choice.revised {
            Some(revised) => union(stale.blocks(end), revised.range(..end).copied()).for_each(&mut compare),
            None => (0..end).for_each(&mut compare),
        }
        let reach = header.spawned.last().map_or(0, |last| last.slot() / 64 + 1);
        header.new_blocks.resize(reach.saturating_sub(known.progress.blocks), 0);
        Self(blocks)
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|&(block, _)| block)
    }

    /// `before` has the entities that the replica had.
    pub(super) fn residents(&self, before: &Bits, block: usize) -> Residents {
        match self.0.binary_search_by_key(&block, |&(block, _)| block) {
            Ok(at) => self.0[at].1,
            Err(_) => Residents { all: before.word(block), stayed: before.word(block) },
        }
    }

    /// Whether the replica gets or keeps a living entity.
    pub(super) fn includes(&self, before: &Bits, entity: Entity) -> bool {
        self.residents(before, entity.slot() / 64).all & bit(entity.slot()) != 0
    }
}

/// The indices that a block's word stands for.
pub(super) fn indices(block: usize, word: u64) -> impl Iterator<Item = usize> {
    ones(word).map(move |bit| block * 64 + bit)
}
