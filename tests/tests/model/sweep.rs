//! Writes through the world's own queries, in each way that one can be walked.

use crate::driver::Driver;
use crate::history::Walk;
use crate::values::{A, B, C, Kind, Value};
use crate::worlds::Subject;
use ecs::QueryData;
use ecs::prelude::*;

/// Walks anything but chunks, whose items differ.
fn walk<D: QueryData>(mut query: Query<D>, how: Walk, list: &[Entity], body: impl Fn(D::Item<'_>) + Sync) {
    match how {
        Walk::Iterate | Walk::Chunks => query.iter_mut().for_each(&body),
        Walk::First(count) => query.iter_mut().take(count).for_each(&body),
        Walk::ForEach => query.for_each(body),
        Walk::Parallel => query.par_for_each(body),
        Walk::Range(start, end) => query.within(start..end).for_each(body),
        Walk::List(_) => query.for_each_many(list.iter().copied(), body),
    }
}

impl<W: Subject> Driver<W> {
    /// The list that a walk is given, and the entities of `matches` that it reaches.
    fn reach(&self, how: Walk, mut matches: Vec<Entity>) -> (Vec<Entity>, Vec<Entity>) {
        match how {
            Walk::First(count) => matches.truncate(count),
            Walk::Range(start, end) => matches.retain(|entity| (start..end).contains(&entity.index())),
            Walk::List(pick) => {
                let list = self.model.pick(pick);
                let reached = list.iter().copied().filter(|entity| matches.contains(entity)).collect();
                return (list, reached);
            }
            _ => {}
        }
        (Vec::new(), matches)
    }

    /// Adds `B` to `A` through `&mut`, which marks whatever it reaches.
    pub fn eager_sweep(&mut self, how: Walk) {
        let (list, reached) = self.reach(how, self.order_of_pairs());
        let mut query = self.world.query_mut::<(&mut A, &B)>();
        let add = |(a, b): (&mut A, &B)| a.0 = a.0.wrapping_add(b.number());
        match how {
            Walk::Chunks => query.chunks_mut().for_each(|(a, b)| a.iter_mut().zip(b).for_each(add)),
            _ => walk(query, how, &list, |item| add(item)),
        }
        for entity in reached {
            let row = self.model.row(entity);
            row.write(Kind::A, row.get(Kind::A).unwrap().wrapping_add(row.get(Kind::B).unwrap()));
        }
    }

    /// Copies an odd `A`, or 1 without one, to `B` and `C` through `Mut`, which marks only what is written.
    pub fn lazy_sweep(&mut self, how: Walk) {
        let (list, reached) = self.reach(how, self.model.having(|row| row.has(Kind::B)));
        let query = self.world.query_mut::<(Mut<B>, Option<Mut<C>>, Option<&A>)>();
        walk(query, how, &list, |(mut b, c, a)| {
            let number = a.map_or(1, A::number);
            if number % 2 == 1 {
                *b = B::new(number);
                if let Some(mut c) = c {
                    *c = C::new(number);
                }
            }
        });
        for entity in reached {
            let row = self.model.row(entity);
            let number = row.get(Kind::A).unwrap_or(1);
            for kind in [Kind::B, Kind::C] {
                if number % 2 == 1 && row.has(kind) {
                    row.write(kind, number);
                }
            }
        }
    }
}
