//! The entities of a span that queue their own despawn.
//!
//! A loop that may push a command cannot vectorize, and one that sets a bit can. So `despawn` of the
//! current entity only sets a bit, and the bits become commands before any other command is queued
//! and when the span ends. The queue then holds what it would have held without this.

use crate::Entity;
use crate::bits::ones;
use crate::entity::Entities;
use crate::query::{At, QueryData, Span};

#[derive(Clone, Copy)]
pub struct Leavers {
    entities: &'static Entities,
    /// Its mask has the leavers, and not the matches.
    span: Span,
}

/// It only reads generations, which do not change during a run.
impl core::panic::RefUnwindSafe for Leavers {}

impl Leavers {
    #[inline(always)]
    pub(super) fn new(entities: &'static Entities) -> Self {
        Self { entities, span: Span::block(0, 0) }
    }

    /// Turns to a span, with no leavers.
    #[inline(always)]
    pub(super) fn begin(&mut self, span: Span) {
        self.span = span;
        self.span.mask = 0;
    }

    /// # Safety
    /// The span has `bit`, and stays in force until the leavers are taken.
    #[inline(always)]
    pub(super) unsafe fn add(&mut self, bit: usize) {
        self.span.mask |= crate::bits::bit(bit);
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.span.mask == 0
    }

    /// Moves the leavers out.
    #[inline(always)]
    pub(super) fn take(&mut self) -> Self {
        let taken = *self;
        self.span.mask = 0;
        taken
    }

    /// The entities in the order of the span.
    #[inline(always)]
    pub(super) fn entities(self) -> impl Iterator<Item = Entity> {
        // SAFETY: `add` takes only bits of a span that is in force.
        ones(self.span.mask).map(move |bit| unsafe { Entity::item(At::new(self.entities, self.span), bit) })
    }
}
