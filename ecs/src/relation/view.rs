//! Reading edges and their logs.

use super::graph::Around;
use super::{Edges, Graph, Relation, Side};
use crate::entity::Entity;
use crate::stream::{Reading, reader_methods};
use alloc::collections::BTreeSet;
use alloc::vec::Vec;

/// The edges of relation `R`: a system parameter, and what [`World::relations`](crate::World::relations) returns.
///
/// Edges come in the order in which they were added. A dead entity has none.
///
/// ```
/// # use ecs::prelude::*; world! { struct Game { relations: [ChildOf] } } let mut game = Game::default();
/// let [hull, turret, barrel] = [(); 3].map(|()| game.spawn(()));
/// game.relate(turret, hull, ChildOf).unwrap();
/// game.relate(barrel, turret, ChildOf).unwrap();
/// let tree = game.relations::<ChildOf>();
/// assert!(tree.sources(hull).map(|(child, _edge)| child).eq([turret]));
/// assert!(tree.ancestors(barrel).eq([turret, hull]));
/// ```
pub struct Relations<'a, R>(pub(crate) &'a Edges<R>);

impl<R> Clone for Relations<'_, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Relations<'_, R> {}

impl<'a, R: Relation> Relations<'a, R> {
    /// The number of edges.
    #[must_use]
    pub fn len(&self) -> usize {
        self.0.graph.len()
    }

    /// Whether there is no edge.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The payload of the edge from `source` to `target`.
    #[must_use]
    pub fn get(&self, source: Entity, target: Entity) -> Option<&'a R> {
        self.0.graph.find(source, target).map(|at| self.0.payload(at))
    }

    /// The target of the oldest edge from `source`: for [`ChildOf`](crate::ChildOf), the parent.
    #[inline]
    #[must_use]
    pub fn target(&self, source: Entity) -> Option<Entity> {
        self.targets(source).next().map(|(target, _)| target)
    }

    /// Each entity that `source` has an edge to, with the payload. Its `len` takes constant time.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn targets(&self, source: Entity) -> impl ExactSizeIterator<Item = (Entity, &'a R)> + use<'a, R> {
        self.0.neighbours(Side::Source, source)
    }

    /// Each entity that has an edge to `target`, with the payload: for `ChildOf`, the children.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sources(&self, target: Entity) -> impl ExactSizeIterator<Item = (Entity, &'a R)> + use<'a, R> {
        self.0.neighbours(Side::Target, target)
    }

    /// Every other entity that edges lead to from `entity`, once each, depth first.
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> + use<'a, R> {
        Reach::new::<R>(&self.0.graph, Side::Source, entity)
    }

    /// Every other entity from which edges lead to `entity`, once each, depth first: a parent comes
    /// before its children.
    pub fn descendants(&self, entity: Entity) -> impl Iterator<Item = Entity> + use<'a, R> {
        Reach::new::<R>(&self.0.graph, Side::Target, entity)
    }

    /// Whether an edge from `source` to `target` would close a cycle. It searches from both ends in
    /// turn, so that growing a long chain at either end stays cheap.
    pub(crate) fn closes_cycle(&self, source: Entity, target: Entity) -> bool {
        let found = |(above, below)| above == source || below == target;
        source == target || self.ancestors(target).zip(self.descendants(source)).any(found)
    }
}

/// A depth-first walk with its own stack, so that depth is no limit.
struct Reach<'a> {
    graph: &'a Graph,
    side: Side,
    current: Around<'a>,
    /// The unfinished lists above `current`.
    stack: Vec<Around<'a>>,
    /// Not needed in a forest, where no entity is reached twice.
    seen: Option<BTreeSet<Entity>>,
}

impl<'a> Reach<'a> {
    fn new<R: Relation>(graph: &'a Graph, side: Side, start: Entity) -> Self {
        let seen = (!(R::ONE_TARGET && R::ACYCLIC)).then(|| BTreeSet::from([start]));
        Self { graph, side, current: graph.around(side, start), stack: Vec::new(), seen }
    }
}

impl Iterator for Reach<'_> {
    type Item = Entity;

    fn next(&mut self) -> Option<Entity> {
        loop {
            let Some(at) = self.current.next() else {
                self.current = self.stack.pop()?;
                continue;
            };
            let far = self.graph.edges[at].far_end(self.side);
            if self.seen.as_mut().is_none_or(|seen| seen.insert(far)) {
                let above = core::mem::replace(&mut self.current, self.graph.around(self.side, far));
                if above.len() > 0 {
                    self.stack.push(above);
                }
                return Some(far);
            }
        }
    }
}

/// A system parameter that receives every new edge of relation `R` once, in order.
///
/// ```
/// # use ecs::prelude::*;
/// #[system]
/// fn count(mut added: AddedEdges<ChildOf>, mut removed: RemovedEdges<ChildOf>, mut seen: ResMut<[usize; 2]>) {
///     *seen = [added.read().count(), removed.read().count()];
/// }
/// # schedule! { Tick { stage update { count } } }
/// # world! { struct Game { relations: [ChildOf], resources: [[usize; 2]], schedules: [Tick] } }
/// # let mut game = Game::default();
/// let [sword, knight, thief] = [(); 3].map(|()| game.spawn(()));
/// game.relate(sword, knight, ChildOf).unwrap();
/// game.relate(sword, thief, ChildOf).unwrap(); // It takes the place of the first edge.
/// game.run::<Tick>();
/// assert_eq!(game.resource::<[usize; 2]>(), &[2, 1]);
/// ```
pub struct AddedEdges<'a, R>(pub(crate) Reading<'a, (Entity, Entity)>, pub(crate) core::marker::PhantomData<fn() -> R>);

impl<R> AddedEdges<'_, R> {
    /// Source and target of each edge that was added. It may have been removed since.
    pub fn read(&mut self) -> impl ExactSizeIterator<Item = (Entity, Entity)> {
        self.0.read().copied()
    }

    reader_methods!();
}

/// A system parameter that receives every removed edge of relation `R` once, in order.
///
/// See [`AddedEdges`] for an example.
pub struct RemovedEdges<'a, R>(pub(crate) Reading<'a, (Entity, Entity, R)>);

impl<'a, R> RemovedEdges<'a, R> {
    /// Source, target and last payload of each edge that was removed, by `unrelate` or by a despawn.
    pub fn read(&mut self) -> impl ExactSizeIterator<Item = (Entity, Entity, &'a R)> {
        self.0.read().map(|(source, target, payload)| (*source, *target, payload))
    }

    reader_methods!();
}
