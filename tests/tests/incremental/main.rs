//! Indexes, snapshots and checksums, which look only at what changed.

mod checksums;
mod indexes;
mod rings;
mod skipping;

/// A source of seeded choices.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * bound as u64) >> 32) as usize
    }
}
