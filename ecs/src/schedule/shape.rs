//! A schedule as it was written, as constant data.

#![forbid(unsafe_code)]

use super::{Stage, StageKind};
use crate::base::message::{mix, repeat};
use crate::system::{Label, SystemInfo};

/// The most systems that one schedule can name.
pub(crate) const MAX_STEPS: usize = 4096;

/// A piece of a stage.
#[derive(Clone, Copy)]
pub enum Shape {
    /// One system.
    System(&'static SystemInfo),
    /// A system or a set, with its name and its generic arguments as they are spelled here.
    Named(&'static str, &'static str, &'static Shape),
    /// `a -> b -> c`
    Chain(&'static [Shape]),
    /// `a, b, c`
    Unordered(&'static [Shape]),
    /// `body if condition`
    If(&'static Branch),
    /// No piece of a stage: what the mention of a transition or of an included schedule has for the stage that it heads.
    Head(StageKind, &'static [Stage]),
}

/// A condition and what it decides about.
pub struct Branch {
    /// The systems that it names, from left to right. The first is always asked.
    pub tests: &'static [Test],
    /// How the schedule spells it.
    pub text: &'static str,
    /// Whether it has `else discard`.
    pub discards: bool,
    /// A hash of this `if`, so that naming its set twice does not ask twice.
    pub site: u64,
    /// What runs or is skipped.
    pub body: Shape,
}

/// One system in a condition.
pub struct Test {
    /// What is asked.
    pub condition: Shape,
    /// Whether it stands under an odd number of `!`.
    pub negated: bool,
    /// For `false` and for `true`, the later test to go on with. Past the last is the body, and `None` skips that.
    pub next: [Option<usize>; 2],
}

impl Label {
    /// The label of one instance of a system that has a const parameter.
    #[must_use]
    pub const fn with_argument(self, value: u128) -> Self {
        Self { key: mix(mix(self.key, value as u64), (value >> 64) as u64), ..self }
    }
}

/// How much room the planner needs for a schedule.
#[derive(Clone, Copy)]
pub struct Size {
    /// Mentions of systems.
    pub steps: usize,
    /// Words in a set of steps.
    pub words: usize,
    /// Accesses of all mentions.
    pub uses: usize,
}

impl Size {
    /// Measures a flat list of stages.
    #[must_use]
    pub const fn of(stages: &[Stage]) -> Self {
        let (mut size, mut at) = (Self { steps: 0, words: 0, uses: 0 }, 0);
        while at < stages.len() {
            size.add(&stages[at].shape);
            size.steps += matches!(stages[at].kind, StageKind::Transition(_)) as usize;
            at += 1;
        }
        size.words = size.steps.div_ceil(64);
        size
    }

    const fn add(&mut self, shape: &Shape) {
        match *shape {
            Shape::System(system) => {
                self.steps += 1;
                self.uses += system.access.len();
            }
            Shape::Named(_, _, inner) => self.add(inner),
            Shape::Chain(parts) | Shape::Unordered(parts) => {
                let mut at = 0;
                while at < parts.len() {
                    self.add(&parts[at]);
                    at += 1;
                }
            }
            Shape::If(branch) => {
                repeat!(at in 0, branch.tests.len() => { self.add(&branch.tests[at].condition); });
                self.add(&branch.body);
            }
            Shape::Head(..) => {}
        }
    }
}

impl Shape {
    /// The shape at `position` of `count`, in the shape of tuples that are nested by the dozen.
    #[must_use]
    pub const fn member(&'static self, position: usize, count: usize) -> &'static Self {
        let tuple = if count <= 12 { self } else { self.member(position / 12, count.div_ceil(12)) };
        let Self::Unordered(members) = tuple else { panic!("the mentions of a schedule form a tuple") };
        &members[position % 12]
    }

    /// The stage that this mention heads, with the stages of its schedule if it has one.
    #[must_use]
    pub const fn head(&self) -> Stage {
        let Self::Head(kind, nested) = *self else { panic!("this is the mention of a transition or a schedule") };
        Stage { kind, nested, ..Stage::EMPTY }
    }

    /// Calls `visit` for each mention of a system, in the order in which the planner numbers them.
    pub(crate) fn for_each_system(&self, visit: &mut impl FnMut(&'static SystemInfo)) {
        match *self {
            Self::System(system) => visit(system),
            Self::Named(_, _, inner) => inner.for_each_system(visit),
            Self::Chain(parts) | Self::Unordered(parts) => parts.iter().for_each(|part| part.for_each_system(visit)),
            Self::If(branch) => {
                branch.tests.iter().for_each(|test| test.condition.for_each_system(visit));
                branch.body.for_each_system(visit);
            }
            Self::Head(..) => {}
        }
    }
}
