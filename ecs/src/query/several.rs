//! The methods of a query that hand out several entities at once.

#![forbid(unsafe_code)]

use super::api::ReadItem;
use super::{Query, QueryData, QueryFilter};
use crate::base::width::dispatch;
use crate::entity::{Entity, Error};

impl<D: QueryData, F: QueryFilter> Query<'_, D, F> {
    #[inline]
    pub(super) fn check(&self, entity: Entity) -> Result<(), Error> {
        if self.contains(entity) {
            return Ok(());
        }
        self.matches().scope.state.entities.check(entity).and(Err(Error::Unmatched { entity }))
    }

    /// The read-only items of the listed entities, in that order. An entity may be listed twice.
    ///
    /// # Errors
    /// [`Error::Dead`] or [`Error::Unmatched`] for the first such entity.
    #[inline]
    pub fn get_many<const N: usize>(&self, entities: [Entity; N]) -> Result<[ReadItem<'_, D>; N], Error> {
        entities.iter().try_for_each(|&entity| self.check(entity))?;
        Ok(entities.map(|entity| self.get(entity).expect("it was found to match")))
    }

    /// The items of the listed entities, all at once and in that order.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Gold(i32); world! { struct Game { components: [Gold] } }
    /// # let mut game = Game::default();
    /// let [thief, victim] = [0, 9].map(|coins| game.spawn(Gold(coins)));
    /// let mut purses = game.query_mut::<&mut Gold>();
    /// let [gain, loss] = purses.get_many_mut([thief, victim]).unwrap();
    /// gain.0 += std::mem::take(&mut loss.0);
    /// assert!(purses.get_many_mut([thief, thief]).is_err());
    /// ```
    ///
    /// # Errors
    /// [`Error::Dead`], [`Error::Unmatched`] or [`Error::Repeated`] for the first such entity. Nothing is marked then.
    #[inline]
    pub fn get_many_mut<const N: usize>(&mut self, entities: [Entity; N]) -> Result<[D::Item<'_>; N], Error> {
        self.reborrow().into_items(entities)
    }

    /// Calls `body` once for each pair of matches: for the first match with each later one, then for the second with
    /// each later one, and so on.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Heat(i32); world! { struct Game { components: [Heat] } }
    /// # let mut game = Game::default();
    /// game.spawn_batch([Heat(8), Heat(0), Heat(0)]);
    /// game.query_mut::<&mut Heat>().for_each_pair(|a, b| {
    ///     let flow = (a.0 - b.0) / 2;
    ///     (a.0, b.0) = (a.0 - flow, b.0 + flow);
    /// });
    /// assert!(game.query::<&Heat>().iter().map(|heat| heat.0).eq([2, 3, 3]));
    /// ```
    #[inline]
    pub fn for_each_pair(&mut self, body: impl FnMut(D::Item<'_>, D::Item<'_>)) {
        let (width, work) = (self.matches().scope.state.settings.width, self.reborrow().into_loop());
        dispatch!(width, set => work.run_pairs(set, body));
    }
}
