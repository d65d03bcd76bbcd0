//! The parallel loop and the reduction of a query.

#![forbid(unsafe_code)]

use super::{Body, Loop, Query, QueryData, QueryFilter, Task};
use crate::base::width::InstructionSet;
use crate::storage::SpanEntities;
use alloc::vec::Vec;

struct ForEach<B>(B);

impl<'w, D: QueryData, F: QueryFilter, B: Fn(D::Item<'_>) + Sync> Task<'w, D, F> for ForEach<B> {
    type Part = ();
    type Name = crate::base::width::Unnamed;
    const POSTPONES: bool = true;

    #[inline(always)]
    fn run(&self, set: impl InstructionSet, work: Loop<'_, 'w, D, F>, (): &mut (), _: bool) {
        work.run_compact(
            set,
            #[inline(always)]
            |item: D::Item<'_>| (self.0)(item),
        );
    }

    fn merge(&self, (): &mut (), (): ()) {}
}

struct Reduce<M, C> {
    map: M,
    combine: C,
}

/// The total so far, or else one result per span, so that the grouping does not depend on the windows.
type Sums<T> = (Option<T>, Vec<T>);

impl<M, C> Reduce<M, C> {
    #[inline(always)]
    fn add<T>(&self, sum: &mut Option<T>, value: T)
    where
        C: Fn(T, T) -> T,
    {
        *sum = Some(match sum.take() {
            Some(earlier) => (self.combine)(earlier, value),
            None => value,
        });
    }
}

struct Summing<'a, T, M, C> {
    task: &'a Reduce<M, C>,
    of_span: Option<T>,
    sums: &'a mut Sums<T>,
    alone: bool,
}

impl<D: QueryData, T, M: Fn(D::Item<'_>) -> T, C: Fn(T, T) -> T> Body<D> for Summing<'_, T, M, C> {
    #[inline(always)]
    fn call(&mut self, _: &SpanEntities<'_>, _: usize, item: D::Item<'_>) {
        self.task.add(&mut self.of_span, (self.task.map)(item));
    }

    #[inline(always)]
    fn end_span(&mut self, _: &SpanEntities<'_>) {
        match self.of_span.take() {
            Some(sum) if self.alone => self.task.add(&mut self.sums.0, sum),
            sum => self.sums.1.extend(sum),
        }
    }
}

impl<'w, D: QueryData, F: QueryFilter, T: Send, M, C> Task<'w, D, F> for Reduce<M, C>
where
    M: Fn(D::Item<'_>) -> T + Sync,
    C: Fn(T, T) -> T + Sync,
{
    type Part = Sums<T>;
    type Name = crate::base::width::Unnamed;
    const POSTPONES: bool = true;

    #[inline(always)]
    fn run(&self, set: impl InstructionSet, work: Loop<'_, 'w, D, F>, sums: &mut Sums<T>, alone: bool) {
        work.run_compact(set, Summing { task: self, of_span: None, sums, alone });
    }

    fn merge(&self, total: &mut Sums<T>, part: Sums<T>) {
        part.1.into_iter().for_each(|sum| self.add(&mut total.0, sum));
    }
}

impl<D: QueryData, F: QueryFilter> Query<'_, D, F> {
    /// Calls `body` for each match, on the threads of the current rayon pool if there is enough work.
    ///
    /// A panic reaches the caller. Without the `parallel` feature, the calling thread does it all.
    ///
    /// ```
    /// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); world! { struct Game { components: [Health] } }
    /// # let mut game = Game::default();
    /// game.spawn_batch((0..1000).map(|_| Health(10)));
    /// game.query_mut::<&mut Health>().par_for_each(|health| health.0 -= 1);
    /// assert_eq!(game.query::<&Health>().par_reduce(|health| health.0, |a, b| a + b), Some(9000));
    /// ```
    pub fn par_for_each(&mut self, body: impl Fn(D::Item<'_>) + Sync) {
        self.reborrow().into_loop().split::<64, _>(&ForEach(body), &mut ());
    }

    /// Maps each match to a value and combines them, on threads if there is enough work.
    /// `None` if nothing matches.
    ///
    /// Values are combined in order within each block of 64, and then the blocks in order. So the
    /// result is the same on any number of threads, even for sums of floats.
    ///
    /// See [`par_for_each`](Self::par_for_each) for an example.
    pub fn par_reduce<T: Send>(
        &self,
        map: impl Fn(<D::ReadOnly as QueryData>::Item<'_>) -> T + Sync,
        combine: impl Fn(T, T) -> T + Sync,
    ) -> Option<T> {
        let mut sums = Sums::default();
        self.read_only().into_loop().split::<64, _>(&Reduce { map, combine }, &mut sums);
        sums.0
    }
}
