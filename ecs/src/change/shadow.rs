//! Copies of values as somebody last saw them. Comparing later, instead of at each write, covers
//! every write path and needs no destructor.

use crate::bits::Bits;
use crate::storage::{Blocks, ComponentInfo};

pub(crate) struct Shadow {
    /// Each bit stands for a live copy in `blocks`.
    pub(crate) present: Bits,
    blocks: Blocks,
    info: &'static ComponentInfo,
}

impl Shadow {
    pub(crate) fn new(info: &'static ComponentInfo) -> Self {
        Self { present: Bits::default(), blocks: Blocks::new(info.layout), info }
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<*mut u8> {
        // SAFETY: the block of a present copy has memory.
        self.present.has(index).then(|| unsafe { self.blocks.slot(index, self.info.layout.size()) })
    }

    /// Whether there is a copy for `index` that equals `value` in a part.
    ///
    /// # Safety
    /// `value` is a live value of this component.
    #[inline]
    pub(crate) unsafe fn matches(&self, index: usize, value: *const u8, part: usize) -> bool {
        // SAFETY: both are live values of this component.
        self.get(index).is_some_and(|copy| unsafe { (self.info.same)(copy, value, part) })
    }

    /// # Safety
    /// `value` is a live value of this component, outside this shadow.
    #[inline]
    pub(crate) unsafe fn record(&mut self, index: usize, value: *const u8) {
        if self.info.drop.is_some() {
            self.remove(index);
        }
        // SAFETY: the slot is within its block, and holds nothing that needs a drop.
        unsafe { (self.info.clone)(value, self.blocks.obtain(index / 64).add(index % 64 * self.info.layout.size())) };
        self.present.insert(index);
    }

    pub(crate) fn remove(&mut self, index: usize) {
        let Some(copy) = self.get(index) else { return };
        self.present.remove(index);
        if let Some(drop) = self.info.drop {
            // SAFETY: the copy was live, and its bit is cleared.
            unsafe { drop(copy) }
        }
    }

    pub(crate) fn clear(&mut self) {
        while let Some(index) = self.info.drop.and_then(|_| self.present.first()) {
            self.remove(index);
        }
        self.present.clear();
    }

    /// # Safety
    /// Both shadow the same component.
    pub(crate) unsafe fn copy_from(&mut self, other: &Self) {
        self.clear();
        let size = self.info.layout.size();
        // SAFETY: each present copy of `other` is a live value of this component.
        other.present.indices().for_each(|index| unsafe { self.record(index, other.blocks.slot(index, size)) });
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.present.truncate(self.present.used_blocks());
        self.blocks.shrink_to(self.present.blocks(), self.present.words().map(|(block, _)| block));
    }

    pub(crate) fn bytes(&self) -> usize {
        self.present.bytes() + self.blocks.bytes()
    }
}

impl Drop for Shadow {
    fn drop(&mut self) {
        self.clear();
    }
}
