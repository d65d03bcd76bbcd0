//! The result of planning a schedule.

#![forbid(unsafe_code)]

use super::{Branch, Stage, StageKind};
use crate::base::message::{Message, repeat};
use crate::store::Access;
use crate::system::{Entry, Label, SystemInfo, Tiling};

/// The conditions that a step depends on.
#[derive(Clone, Copy)]
pub(super) enum Guards {
    None,
    One(u16),
    /// They are in [`Plan::guards`].
    Several,
}

/// One run of one system.
#[derive(Clone, Copy)]
pub struct Step {
    pub(crate) system: &'static SystemInfo,
    /// As the schedule spells it, with generic arguments.
    pub(crate) name: &'static str,
    /// Those arguments alone.
    pub(crate) arguments: &'static str,
    pub(crate) stage: usize,
    /// The number of its first mention, in the order of `Shape::for_each_system`.
    pub(crate) mention: usize,
    /// For a system in a condition, the answer that speaks for running what that decides about.
    pub(crate) expects: Option<bool>,
    /// That condition.
    pub(crate) branch: Option<&'static Branch>,
    /// Each system of a condition has a bit in a run, which admits the next, or the body after the last. This is the
    /// step whose bit `false` sets, and the one for `true`.
    pub(crate) opens: [Option<u16>; 2],
    /// The last step of its condition, which is among the guards of the body.
    pub(crate) verdict: u16,
    /// For that step, the end of the steps after it that are all skipped if its bit is not set. Zero for no jump.
    pub(crate) skips_to: u16,
    /// If it ends a stage in which skipped steps may have to discard: from which step on.
    pub(crate) discards_from: Option<u16>,
    pub(super) guards: Guards,
    pub(crate) first_slot: usize,
    pub(crate) end_slot: usize,
    /// Whether it takes the world or a `Ctx`, and so runs alone on the calling thread.
    pub(crate) alone: bool,
    /// If some of the steps from here on can overlap: where they end. Otherwise zero.
    pub(crate) overlap_end: usize,
    /// If it is the first of a fused run: where that ends. Otherwise zero.
    pub(crate) fused_end: usize,
    /// If commands are applied and streams trimmed after this step: from which step on.
    pub(crate) settles_from: Option<usize>,
    pub(crate) ends_stage: bool,
}

impl Step {
    pub(super) const BLANK: Self = Self {
        system: &SystemInfo {
            label: Label { name: "", module: "", key: 0, parameters: "", opaque_generics: false },
            access: Access::NONE,
            entry: Entry::Shared(|_, _, _| true),
            decides: false,
            tiling: Tiling::NotPerEntity,
        },
        name: "",
        arguments: "",
        stage: 0,
        mention: 0,
        expects: None,
        branch: None,
        opens: [None; 2],
        verdict: 0,
        skips_to: 0,
        discards_from: None,
        guards: Guards::None,
        first_slot: 0,
        end_slot: 0,
        alone: false,
        overlap_end: 0,
        fused_end: 0,
        settles_from: None,
        ends_stage: false,
    };

    /// Whether it stands for a transition, and so is no mention of a system.
    pub(crate) const fn is_transition(&self) -> bool {
        self.mention == usize::MAX
    }

    pub(crate) const fn is_exclusive(&self) -> bool {
        matches!(self.system.entry, Entry::Exclusive(..))
    }
}

/// A set of steps for each step.
#[derive(Clone, Copy)]
pub(crate) struct Matrix {
    bits: &'static [u64],
    words: usize,
}

impl Matrix {
    pub(crate) fn has(self, step: usize, other: usize) -> bool {
        self.bits[step * self.words + other / 64] & 1 << (other % 64) != 0
    }

    pub(crate) fn row(self, step: usize) -> impl Iterator<Item = usize> {
        let words = self.bits[step * self.words..][..self.words].iter().enumerate();
        words.flat_map(|(at, &word)| crate::base::bits::ones(word).map(move |bit| at * 64 + bit))
    }
}

/// A checked schedule, with its steps in the order in which one thread runs them.
#[derive(Clone, Copy)]
pub struct Plan {
    pub(crate) name: &'static str,
    /// Its position among the world's schedules and views.
    pub(crate) id: usize,
    pub(crate) is_view: bool,
    /// As a flat list.
    pub(crate) stages: &'static [Stage],
    pub(crate) steps: &'static [Step],
    /// The earlier steps that each one directly waits for.
    pub(crate) after: Matrix,
    /// The part of `after` that the user wrote.
    pub(crate) stated: Matrix,
    /// The conditions that each step depends on.
    pub(crate) guards: Matrix,
    /// One row: the steps of the conditions that have `else discard`.
    pub(crate) discarding: Matrix,
    pub(crate) conditional: bool,
}

impl Plan {
    pub(super) const fn has_transitions(&self) -> bool {
        repeat!(at in 0, self.stages.len() => {
            if matches!(self.stages[at].kind, StageKind::Transition(_)) {
                return true;
            }
        });
        false
    }
}

/// The arrays that a [`Plan`] borrows.
pub struct Planned<const STEPS: usize, const WORDS: usize> {
    pub(super) stages: &'static [Stage],
    pub(super) is_view: bool,
    pub(super) steps: [Step; STEPS],
    pub(super) len: usize,
    pub(super) after: [[u64; WORDS]; STEPS],
    pub(super) stated: [[u64; WORDS]; STEPS],
    pub(super) guards: [[u64; WORDS]; STEPS],
    pub(super) discarding: [u64; WORDS],
    pub(super) conditional: bool,
    /// The first reason that the schedule is refused. It then has no steps.
    pub error: Message,
}

impl<const STEPS: usize, const WORDS: usize> Planned<STEPS, WORDS> {
    /// The plan, for the schedule at position `id` of its world.
    #[must_use]
    pub const fn plan(&'static self, name: &'static str, id: usize) -> Plan {
        Plan {
            name,
            id,
            is_view: self.is_view,
            stages: self.stages,
            steps: self.steps.split_at(self.len).0,
            after: Matrix { bits: self.after.as_flattened(), words: WORDS },
            stated: Matrix { bits: self.stated.as_flattened(), words: WORDS },
            guards: Matrix { bits: self.guards.as_flattened(), words: WORDS },
            discarding: Matrix { bits: &self.discarding, words: WORDS },
            conditional: self.conditional,
        }
    }
}
