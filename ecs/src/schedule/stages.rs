//! The stages of a schedule. As written they form a tree, which the planner gets as a list.

#![forbid(unsafe_code)]

use super::{Machine, Shape};
use crate::base::message::repeat;

/// A stage, a block of a transition, or the head of several of those.
#[derive(Clone, Copy)]
pub struct Stage {
    /// Its name. For all but a plain stage it starts with the keyword, as in `enter Phase::Menu`.
    pub name: &'static str,
    /// What it is.
    pub kind: StageKind,
    /// Whether listed order settles conflicts.
    pub in_order: bool,
    /// Whether it is `#[fused]`.
    pub is_fused: bool,
    /// Its systems. An `include` has only its condition.
    pub shape: Shape,
    /// The blocks of a transition, or the stages of an included schedule. In a flat list they follow it.
    pub nested: &'static [Stage],
}

/// The keyword that a [`Stage`] starts with.
#[derive(Clone, Copy)]
pub enum StageKind {
    /// `stage`
    Plain,
    /// `include`
    Include,
    /// `transition`. It has one step, which stands for the whole of it.
    Transition(&'static Machine),
    /// `exit` or `enter`. Only its transition runs it.
    Block(Side),
}

/// When a block of a transition runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// Before the state changes.
    Exit,
    /// After it has changed.
    Enter,
}

impl Stage {
    /// A stage with nothing in it.
    pub const EMPTY: Self = Self {
        name: "",
        kind: StageKind::Plain,
        in_order: false,
        is_fused: false,
        shape: Shape::Unordered(&[]),
        nested: &[],
    };

    /// How many stages there are, nested ones included.
    #[must_use]
    pub const fn count(stages: &[Self]) -> usize {
        let mut count = stages.len();
        repeat!(at in 0, stages.len() => { count += Self::count(stages[at].nested); });
        count
    }

    /// All `N` of them, each before those nested in it.
    #[must_use]
    pub const fn flatten<const N: usize>(stages: &[Self]) -> [Self; N] {
        let mut flat = [Self::EMPTY; N];
        Self::write(stages, &mut flat, 0);
        flat
    }

    const fn write(stages: &[Self], flat: &mut [Self], mut end: usize) -> usize {
        repeat!(at in 0, stages.len() => {
            flat[end] = stages[at];
            end = Self::write(stages[at].nested, flat, end + 1);
        });
        end
    }

    /// How many steps at its start ask a condition that decides about all the others.
    pub(super) const fn gates(&self) -> usize {
        if let Shape::If(branch) = self.shape { branch.tests.len() } else { 0 }
    }
}
