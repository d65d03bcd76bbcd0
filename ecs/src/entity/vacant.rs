//! The generations of the empty blocks at the end of a world, packed without loss.
//!
//! They decide the ids of later spawns, so freeing memory must not change them.

use alloc::vec::Vec;
use core::ops::Range;

/// Neighbouring blocks that have the same generations.
#[derive(Clone, Copy)]
struct Run {
    /// The block after its last.
    end: u32,
    /// Its lowest generation.
    base: u32,
    /// Where its words in `planes` end.
    planes_end: u32,
}

/// A run of equal blocks takes 12 bytes, and 8 more for each bit by which its generations differ.
#[derive(Default)]
pub(crate) struct VacantBlocks {
    first: usize,
    runs: Vec<Run>,
    /// Word `n` of a run has bit `n` of each of its 64 generations, less the base.
    planes: Vec<u64>,
}

impl VacantBlocks {
    pub(crate) fn starting_at(first: usize) -> Self {
        Self { first, ..Self::default() }
    }

    /// The block after the last.
    #[inline]
    pub(crate) fn end(&self) -> usize {
        self.runs.last().map_or(self.first, |run| run.end as usize)
    }

    /// Appends `blocks` blocks.
    pub(crate) fn push(&mut self, blocks: usize, generations: &[u32; 64]) {
        let end = (self.end() + blocks) as u32;
        match self.runs.len().checked_sub(1) {
            Some(last) if self.unpack(last) == *generations => self.runs[last].end = end,
            _ => {
                let base = generations.iter().copied().fold(u32::MAX, u32::min);
                let width = 32 - generations.iter().fold(0, |bits, it| bits | (it - base)).leading_zeros();
                let plane = |n| generations.iter().rfold(0, |word, it| word << 1 | u64::from((it - base) >> n & 1));
                self.planes.extend((0..width).map(plane));
                self.runs.push(Run { end, base, planes_end: self.planes.len() as u32 });
            }
        }
    }

    fn unpack(&self, run: usize) -> [u32; 64] {
        let start = run.checked_sub(1).map_or(0, |before| self.runs[before].planes_end);
        let mut generations = [self.runs[run].base; 64];
        for (n, plane) in self.planes[start as usize..self.runs[run].planes_end as usize].iter().enumerate() {
            generations.iter_mut().enumerate().for_each(|(slot, it)| *it += ((plane >> slot & 1) as u32) << n);
        }
        generations
    }

    /// The runs from block `from` on.
    pub(crate) fn runs(&self, from: usize) -> impl Iterator<Item = (Range<usize>, [u32; 64])> {
        (self.runs.partition_point(|run| run.end as usize <= from)..self.runs.len()).map(move |run| {
            let start = run.checked_sub(1).map_or(self.first, |before| self.runs[before].end as usize);
            (start.max(from)..self.runs[run].end as usize, self.unpack(run))
        })
    }

    pub(crate) fn get(&self, block: usize) -> Option<[u32; 64]> {
        self.runs(block).next().filter(|(blocks, _)| blocks.start == block).map(|(_, generations)| generations)
    }

    /// Leaves out the last run if all its generations are `floor`, and frees spare room.
    pub(crate) fn trim(&mut self, floor: u32) {
        if self.runs.len().checked_sub(1).is_some_and(|last| self.unpack(last) == [floor; 64]) {
            self.runs.pop();
        }
        if self.runs.is_empty() {
            self.first = 0;
        }
        self.runs.shrink_to_fit();
        self.planes.shrink_to_fit();
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.first = other.first;
        self.runs.clone_from(&other.runs);
        self.planes.clone_from(&other.planes);
    }

    pub(crate) fn bytes(&self) -> usize {
        self.runs.capacity() * size_of::<Run>() + self.planes.capacity() * size_of::<u64>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generations_come_back_as_they_were_and_equal_blocks_share_a_run() {
        let wide = core::array::from_fn(|slot| [1, u32::MAX, 77][slot % 3]);
        let mut vacant = VacantBlocks::starting_at(3);
        [[2; 64], [2; 64], wide, [1; 64]].iter().for_each(|generations| vacant.push(2, generations));
        vacant.trim(1);
        assert!(vacant.runs(4).eq([(4..7, [2; 64]), (7..9, wide)]));
        assert_eq!([2, 3, 8, 9].map(|block| vacant.get(block)), [None, Some([2; 64]), Some(wide), None]);
    }
}
