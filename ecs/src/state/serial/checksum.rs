//! The checksum: the sum of an XXH3 hash per section, which makes the order of sections irrelevant.
//!
//! A section's hash is a chain over the hashes of its pieces. The world keeps those, and the number is the same
//! whether they are used or not.

mod column;
mod hashes;
mod kernel;
mod memo;
mod output;
mod xxh3;

pub(super) use kernel::Kernels;

use super::digest::{Shape, mix};
use super::scan::{Scanned, Section, Sink};
use super::table::ShowComponent;
use super::value::Value;
use super::{Checksum, StatePart};
use crate::base::bits::{first_run, ones, run_mask};
use crate::base::cell::Erased;
use crate::change::VersionTable;
use crate::component::Inertia;
use crate::entity::Entities;
use crate::store::WorldState;
use alloc::borrow::ToOwned;
use alloc::boxed::Box;
use alloc::vec::Vec;
use column::ColumnMemo;
use memo::{Memo, trimmed};
use output::Output;

pub(crate) fn checksum<W: Checksum>(world: &W) -> u64 {
    sum(&Scanned::of(world))
}

fn sum(world: &Scanned<'_>) -> u64 {
    let mut memo = world.state.world.storage.checksum_memo.take();
    let memo = memo.get_or_insert_with(|| Erased::from_box(Box::new(Memo::default())));
    hash(world, Some(memo.get_mut()), None).sum
}

/// The hash of each section that has data. It reads every value, so it also finds one that changed without a write.
pub(super) fn sections(world: &Scanned<'_>) -> Vec<(Section, u64)> {
    hash(world, None, Some(Vec::new())).closed.unwrap_or_default()
}

fn hash<'a>(world: &'a Scanned<'_>, memo: Option<&'a mut Memo>, closed: Option<Vec<(Section, u64)>>) -> Hasher<'a> {
    let out = Output::new(world.state.world.settings.width);
    let mut hasher = Hasher { out, sum: 0, closed, kernels: &world.kernels, memo, to_remember: None };
    world.scan(&mut hasher);
    hasher.close();
    hasher
}

struct Hasher<'a> {
    out: Output,
    sum: u64,
    /// The sections so far, if a diff wants them.
    closed: Option<Vec<(Section, u64)>>,
    kernels: &'a Kernels,
    memo: Option<&'a mut Memo>,
    /// What [`Sink::knows`] was told of the open section, if it did not know it.
    to_remember: Option<(u64, Inertia)>,
}

impl Hasher<'_> {
    fn close(&mut self) {
        self.out.end_piece();
        let (hash, (part, name, system)) = (self.out.hash.take(), &self.out.section);
        if let (Some(memo), Some((contents, inertia))) = (&mut self.memo, self.to_remember.take())
            && (inertia == Inertia::Promised || !self.out.shape.follows_references)
        {
            memo.sections.insert((*part, name), (contents, hash));
        }
        let Some(hash) = hash else { return };
        let labels = [&[*part as u8], name.as_bytes(), system.as_bytes()];
        self.sum = self.sum.wrapping_add(labels.iter().fold(hash, |hash, label| mix(label, hash)));
        if let Some(closed) = &mut self.closed {
            closed.push((self.out.section.clone(), hash));
        }
    }
}

impl Sink for Hasher<'_> {
    fn open(&mut self, part: StatePart, name: &'static str, system: &str) {
        self.close();
        (self.out.section.0, self.out.section.1) = (part, name);
        system.clone_into(&mut self.out.section.2);
    }

    fn knows<N: IntoIterator<Item = u64>>(&mut self, inertia: Inertia, numbers: impl FnOnce() -> N) -> bool {
        let Some(memo) = self.memo.as_ref().filter(|_| inertia.is_inert()) else { return false };
        let contents = numbers().into_iter().fold(0, |hash, number| mix(&number.to_le_bytes(), hash));
        match memo.sections.get(&(self.out.section.0, self.out.section.1)) {
            Some(&(known, hash)) if known == contents => self.out.hash = hash,
            _ => (self.to_remember, self.out.shape) = (Some((contents, inertia)), Shape::default()),
        }
        self.to_remember.is_none()
    }

    #[inline]
    fn value(&mut self, value: &dyn Value) {
        self.out.write_slowly(value);
    }

    fn value_at(&mut self, index: usize, value: &dyn Value) {
        self.out.write(&(index as u32).to_le_bytes());
        self.out.write_slowly(value);
    }

    #[inline]
    fn indices(&mut self, block: usize, word: u64) {
        self.out.write_pair([block as u64, word]);
    }

    fn living(&mut self, entities: &Entities) {
        self.out.write_set(&entities.alive);
        self.renewed(entities, entities.alive.summarized_blocks(), |alive| alive);
    }

    #[inline]
    fn generations(&mut self, block: usize, word: u64, generations: Option<&[u32]>, floor: u32) {
        self.indices(block, word);
        let first = generations.map_or(floor, |all| all[word.trailing_zeros() as usize]);
        let mixed = generations.filter(|all| match word {
            u64::MAX => all.iter().fold(0, |bits, generation| bits | (generation ^ first)) != 0,
            _ => ones(word).any(|bit| all[bit] != first),
        });
        self.out.write_pair([mixed.is_some().into(), first.into()]);
        let mut rest = word;
        while let (Some(all), 1..) = (mixed, rest) {
            let (start, len) = first_run(rest);
            self.out.write_run(&all[start..start + len]);
            rest &= !run_mask(start, len);
        }
    }

    fn table(&mut self, numbers: &[u64], id: usize, of: &VersionTable) {
        let Some(memo) = &mut self.memo else { return self.out.write_run(trimmed(numbers)) };
        memo.numbers.entry((self.out.section.0, id)).or_default().hash(&mut self.out, numbers, of.parts(), of.dated());
    }

    fn column(&mut self, world: &WorldState, id: usize, show: &dyn ShowComponent) {
        let source = self.kernels.source(world, id, show);
        if !source.view.present().may_have_any() {
            return;
        }
        if let Some(memo) = &mut self.memo
            && source.view.follow_if_inert()
        {
            memo.columns.resize_with(memo.columns.len().max(id + 1), || None);
            memo.columns[id].get_or_insert_with(|| Box::new(ColumnMemo::new())).hash(&mut self.out, &source);
        } else {
            self.out.write_set(source.view.present());
            source.write_all(&mut self.out);
        }
    }
}
