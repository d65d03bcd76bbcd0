//! The edges of one relation: a slab, threaded into a list per source and a list per target.

use crate::base::bits::{Marks, room_for};
use crate::base::epochs::{Dated, Epochs, Stale};
use crate::entity::Entity;
use alloc::vec::Vec;
use core::hint::select_unpredictable;
use hashbrown::HashTable;

const NONE: u32 = u32::MAX;
/// The longest list that is searched as quickly as a hash table is kept up.
const SHORT: u32 = 16;

fn hash(source: Entity, target: Entity) -> u64 {
    let product = u128::from(u64::from(source.index()) << 32 | u64::from(target.index())) * 0x9E37_79B9_7F4A_7C15;
    (product >> 64) as u64 ^ product as u64
}

/// Which end of its edges an entity is.
#[derive(Clone, Copy)]
pub(crate) enum Side {
    Source,
    Target,
}

#[derive(Clone, Copy)]
struct Link {
    previous: u32,
    next: u32,
}

#[derive(Clone, Copy)]
struct List {
    first: u32,
    last: u32,
    len: u32,
    /// Of the entity that last had an edge here.
    generation: u32,
}

const EMPTY: List = List { first: NONE, last: NONE, len: 0, generation: 0 };

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub(crate) source: Entity,
    pub(crate) target: Entity,
    /// Rises with each edge. Adding the edges again in this order rebuilds every list.
    pub(crate) serial: u64,
    links: [Link; 2],
}

impl Edge {
    /// The entity that is not on `side`.
    #[inline(always)]
    pub(crate) fn far_end(&self, side: Side) -> Entity {
        match side {
            Side::Source => self.target,
            Side::Target => self.source,
        }
    }
}

/// Lists are in the order in which their edges were added. Positions in the slab are never shown.
#[derive(Default)]
pub(crate) struct Graph {
    pub(crate) edges: Vec<Edge>,
    free: Vec<u32>,
    /// By side, then by entity index.
    lists: [Vec<List>; 2],
    /// By source index, the index of the target that was linked last. It is as long as the sources' lists.
    last_targets: Vec<u32>,
    serial: u64,
    /// By side, whether a list has grown long.
    has_long_list: [bool; 2],
    /// The position of every edge by its ends, once both sides have had a long list.
    by_ends: HashTable<u32>,
    /// One for all tables and the payloads: block `n` stands for 64 entries from `64 * n` on in each.
    pub(crate) epochs: Epochs,
    /// The positions at which an edge was added, written or removed, for deltas. It has no room until one is taken.
    pub(crate) written: Marks,
}

impl Graph {
    pub(crate) fn len(&self) -> usize {
        self.edges.len() - self.free.len()
    }

    /// Gives the edges the serials of `other`, from which they were linked in the order of `positions`.
    pub(crate) fn keep_serials(&mut self, other: &Self, positions: &[usize]) {
        self.edges.iter_mut().zip(positions).for_each(|(edge, &at)| edge.serial = other.edges[at].serial);
        self.serial = other.serial;
    }

    #[inline(always)]
    pub(crate) fn degree(&self, side: Side, entity: Entity) -> usize {
        self.around(side, entity).len
    }

    /// The positions of the edges that have `entity` on a side, oldest first; none for a stale id.
    #[inline(always)]
    pub(crate) fn around(&self, side: Side, entity: Entity) -> Around<'_> {
        let Some(list) = self.lists[side as usize].get(entity.slot()) else {
            core::hint::cold_path();
            return Around { edges: &self.edges, side, next: NONE, len: 0 };
        };
        // Which entities have had edges is as good as random, so a branch would often be mispredicted.
        let len = select_unpredictable(list.generation == entity.generation(), list.len, 0);
        Around { edges: &self.edges, side, next: list.first, len: len as usize }
    }

    /// [`Graph::around`] for the living entity at an index that has had an edge on that side.
    #[inline(always)]
    pub(crate) fn around_index(&self, side: Side, index: usize) -> Around<'_> {
        let list = &self.lists[side as usize][index];
        Around { edges: &self.edges, side, next: list.first, len: list.len as usize }
    }

    /// The position and the target's index of the edge from the source at `index`, in a relation that allows one.
    /// A caller who has no use for the position loads nothing for it.
    #[inline(always)]
    pub(crate) fn only_edge(&self, index: usize) -> (usize, usize) {
        (
            self.lists[Side::Source as usize].get(index).map_or(0, |list| list.first as usize),
            self.last_targets[index] as usize,
        )
    }

    /// The position of the edge between two entities.
    pub(crate) fn find(&self, source: Entity, target: Entity) -> Option<usize> {
        let (outgoing, incoming) = (self.around(Side::Source, source), self.around(Side::Target, target));
        let is_it = |at: usize| self.edges[at].source == source && self.edges[at].target == target;
        let mut shorter = if outgoing.len <= incoming.len { outgoing } else { incoming };
        if shorter.len <= SHORT as usize {
            return shorter.find(|&at| is_it(at));
        }
        self.by_ends.find(hash(source, target), |&at| is_it(at as usize)).map(|&at| at as usize)
    }

    /// Enters a new edge in `by_ends`, and all the others if it is the first.
    fn index(&mut self, new: u32) {
        let hash_at = |&at: &u32| hash(self.edges[at as usize].source, self.edges[at as usize].target);
        if !self.by_ends.is_empty() {
            self.by_ends.insert_unique(hash_at(&new), new, hash_at);
            return;
        }
        for list in &self.lists[Side::Source as usize] {
            for at in (Around { edges: &self.edges, side: Side::Source, next: list.first, len: list.len as usize }) {
                self.by_ends.insert_unique(hash_at(&(at as u32)), at as u32, hash_at);
            }
        }
    }

    /// Adds an edge and returns its position.
    pub(crate) fn link(&mut self, source: Entity, target: Entity) -> usize {
        let edge = Edge { source, target, serial: self.serial, links: [Link { previous: NONE, next: NONE }; 2] };
        self.serial += 1;
        let at = self.free.pop().unwrap_or_else(|| {
            assert!(self.edges.len() < NONE as usize, "a relation is out of edges: it has 4,294,967,295");
            self.edges.push(edge);
            self.edges.len() as u32 - 1
        });
        self.edges[at as usize] = edge;
        for (side, entity) in [source, target].into_iter().enumerate() {
            let index = entity.slot();
            if self.lists[side].len() <= index {
                self.lists[side].resize(index + 1, EMPTY);
            }
            let list = &mut self.lists[side][index];
            self.edges[at as usize].links[side].previous = list.last;
            match self.edges.get_mut(list.last as usize) {
                Some(last) => last.links[side].next = at,
                None => list.first = at,
            }
            (list.last, list.len, list.generation) = (at, list.len + 1, entity.generation());
            self.has_long_list[side] |= list.len > SHORT;
        }
        if self.has_long_list == [true; 2] {
            self.index(at);
        }
        self.last_targets.resize(self.lists[Side::Source as usize].len(), 0);
        self.last_targets[source.slot()] = target.index();
        self.touch(at as usize);
        at as usize
    }

    #[inline]
    pub(crate) fn unlink(&mut self, at: usize) -> Edge {
        let edge = self.edges[at];
        for (side, index) in [edge.source.slot(), edge.target.slot()].into_iter().enumerate() {
            let (list, Link { previous, next }) = (&mut self.lists[side][index], edge.links[side]);
            match self.edges.get_mut(previous as usize) {
                Some(before) => before.links[side].next = next,
                None => list.first = next,
            }
            match self.edges.get_mut(next as usize) {
                Some(after) => after.links[side].previous = previous,
                None => list.last = previous,
            }
            list.len -= 1;
        }
        if !self.by_ends.is_empty() {
            _ = self.by_ends.find_entry(hash(edge.source, edge.target), |&it| it == at as u32).map(|it| it.remove());
            // Without an edge no list is long, and the next link must not search them all.
            self.has_long_list = [!self.by_ends.is_empty(); 2];
        }
        self.touch(at);
        self.free.push(at as u32);
        edge
    }

    /// Touches all that linking or unlinking the edge at a position changes.
    #[inline(always)]
    fn touch(&mut self, at: usize) {
        if self.written.blocks() != 0 || self.epochs.are_kept() {
            self.touch_followed(at);
        }
    }

    /// Out of line, so that a world which takes no snapshot and no delta keeps its short code.
    #[cold]
    #[inline(never)]
    fn touch_followed(&mut self, at: usize) {
        self.mark(at);
        let Edge { source, target, links: [a, b], .. } = self.edges[at];
        let entries = [at as u32, self.free.len() as u32, source.index(), target.index()];
        for entry in entries.into_iter().chain([a.previous, a.next, b.previous, b.next]) {
            self.epochs.touch(entry as usize / 64);
        }
    }

    #[inline(always)]
    pub(super) fn mark(&mut self, at: usize) {
        if self.written.blocks() != 0 {
            core::hint::cold_path();
            self.written.insert(at);
        }
    }

    /// Has every change of an edge marked from now on, and gives the marks so far.
    #[cfg_attr(not(feature = "serde"), allow(dead_code, reason = "only deltas follow edges"))]
    pub(crate) fn follow(&mut self) -> &mut Marks {
        self.written.grow(room_for(self.edges.len().div_ceil(64)));
        &mut self.written
    }

    pub(crate) fn dated(&self) -> Dated<'_> {
        (&self.epochs, self.edges.len().max(self.lists[0].len()).max(self.lists[1].len()).div_ceil(64))
    }

    /// Returns the blocks that it copied, for the caller to [finish](Epochs::finish) with.
    pub(crate) fn copy_from(&mut self, other: &Self) -> Stale {
        let stale = self.epochs.begin(self.dated().1, Some(other.dated()));
        // Copying an entry of the hash table is some 64 times as quick as removing and adding one.
        if self.by_ends.is_empty() || other.by_ends.is_empty() || stale.count() * 64 >= other.edges.len() / 64 {
            self.by_ends.clone_from(&other.by_ends);
        } else {
            let hash_in = |graph: &[Edge], at: u32| hash(graph[at as usize].source, graph[at as usize].target);
            for at in stale.ranges(64, self.edges.len()).flatten().map(|at| at as u32) {
                _ = self.by_ends.find_entry(hash_in(&self.edges, at), |&it| it == at).map(|it| it.remove());
            }
            for at in stale.ranges(64, other.edges.len()).flatten().map(|at| at as u32) {
                if other.by_ends.find(hash_in(&other.edges, at), |&it| it == at).is_some() {
                    self.by_ends.insert_unique(hash_in(&other.edges, at), at, |&it| hash_in(&other.edges, it));
                }
            }
        }
        stale.copy(&mut self.edges, &other.edges, 64);
        stale.copy(&mut self.free, &other.free, 64);
        self.lists.iter_mut().zip(&other.lists).for_each(|(ours, theirs)| stale.copy(ours, theirs, 64));
        stale.copy(&mut self.last_targets, &other.last_targets, 64);
        (self.serial, self.has_long_list) = (other.serial, other.has_long_list);
        stale
    }

    pub(crate) fn bytes(&self) -> usize {
        let lists = (self.lists[0].capacity() + self.lists[1].capacity()) * size_of::<List>();
        self.edges.capacity() * size_of::<Edge>()
            + (self.free.capacity() + self.last_targets.capacity()) * 4
            + lists
            + self.by_ends.allocation_size()
            + self.epochs.bytes()
            + self.written.bytes()
    }
}

/// See [`Graph::around`].
#[derive(Clone)]
pub(crate) struct Around<'a> {
    edges: &'a [Edge],
    side: Side,
    next: u32,
    len: usize,
}

impl Iterator for Around<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        self.len = self.len.checked_sub(1)?;
        let at = self.next as usize;
        // Not an index, so that a caller who takes only the first edge need not load or check it.
        self.next = self.edges.get(at).map_or(NONE, |edge| edge.links[self.side as usize].next);
        Some(at)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl ExactSizeIterator for Around<'_> {}
