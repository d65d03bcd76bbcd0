//! The edges of a relation with payloads that can be written.

#![forbid(unsafe_code)]

use super::{Param, Repeatable};
use crate::entity::Entity;
use crate::relation::{Edges, Relation, Relations};

/// The edges of relation `R`, to write the payload of one: a system parameter, and what
/// [`World::relations_mut`](crate::World::relations_mut) returns.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Relation)] struct Owes(u32);
/// # world! { struct Game { relations: [Owes] } } let mut game = Game::default();
/// let (baker, miller) = (game.spawn(()), game.spawn(()));
/// game.relate(baker, miller, Owes(5)).unwrap();
/// let mut debts = game.relations_mut::<Owes>();
/// debts.get_mut(baker, miller).unwrap().0 -= 2;
/// assert_eq!(debts.read_only().get(baker, miller).unwrap().0, 3);
/// ```
pub struct RelationsMut<'a, R>(pub(crate) &'a mut Edges<R>);

impl<R: Relation> RelationsMut<'_, R> {
    /// The payload of the edge from `source` to `target`.
    #[must_use]
    pub fn get_mut(&mut self, source: Entity, target: Entity) -> Option<&mut R> {
        let at = self.0.graph.find(source, target)?;
        self.0.payload_mut(at)
    }

    /// The same edges, to follow and to read.
    #[must_use]
    pub fn read_only(&self) -> Relations<'_, R> {
        Relations(self.0)
    }
}

impl<R: Relation> Param for RelationsMut<'_, R> {
    type Item<'a> = RelationsMut<'a, R>;
    type Held<'w> = RelationsMut<'w, R>;
    type Needs = ();
    type Part = ();

    #[inline(always)]
    fn item<'a>(held: &'a mut Self::Held<'_>) -> RelationsMut<'a, R> {
        RelationsMut(held.0)
    }
}

impl<R> Repeatable for RelationsMut<'_, R> {}
