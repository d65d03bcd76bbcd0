//! Holds all that looks only at what changed against the naive way: snapshots, checksums, indexes and deltas.

use crate::check::same;
use crate::driver::Driver;
use crate::history::SNAPSHOTS;
use crate::model::Model;
use crate::values::{self, A, B, C, Kind, Likes, Link, Value};
use crate::worlds::Subject;
use ecs::{DeltaReader, HasIndex, Snapshot};

pub struct Copies<W> {
    /// Each with the model and the checksum of its moment.
    saved: [Option<(Snapshot<W>, Model, u64)>; SNAPSHOTS],
    /// A world that was left behind, and how many values of `D` it has.
    spare: (W, usize),
    replica: W,
    reader: DeltaReader<W>,
}

impl<W: Subject> Default for Copies<W> {
    fn default() -> Self {
        let (saved, spare, replica, reader) = Default::default();
        Self { saved, spare, replica, reader }
    }
}

impl<W> Copies<W> {
    pub fn tokens(&self) -> usize {
        self.spare.1 + self.saved.iter().flatten().map(|(_, model, _)| model.tokens()).sum::<usize>()
    }
}

/// A new world is copied and hashed value by value.
fn naive_checksum(world: &impl Subject) -> u64 {
    world.clone().checksum()
}

impl<W: Subject> Driver<W> {
    pub fn snapshot(&mut self, slot: usize) {
        let (place, checksum) = (&mut self.copies.saved[slot], naive_checksum(&self.world));
        let snapshot = match place.take() {
            Some((mut snapshot, ..)) => {
                self.world.snapshot_into(&mut snapshot);
                snapshot
            }
            None => self.world.snapshot(),
        };
        *place = Some((snapshot, self.model.clone(), checksum));
    }

    pub fn restore(&mut self, slot: usize) {
        if let Some((snapshot, saved, checksum)) = &self.copies.saved[slot] {
            self.world.restore(snapshot);
            self.model = Model { pins: self.model.abandoned_pins(), ..saved.clone() };
            assert_eq!(naive_checksum(&self.world), *checksum, "{}: a restore", W::NAME);
        }
    }

    pub fn change_worlds(&mut self) {
        // What a pin holds would stay with the world that is left.
        self.pins.clear();
        self.model.pins.clear();
        let (spare, tokens) = &mut self.copies.spare;
        spare.restore(&self.world.snapshot());
        assert_eq!(spare.diff(&self.world), None, "{}: a restore in another world", W::NAME);
        std::mem::swap(spare, &mut self.world);
        *tokens = self.model.tokens();
    }

    pub fn look(&self) {
        assert_eq!(self.world.checksum(), naive_checksum(&self.world), "{}: the checksum", W::NAME);
        self.check_indexes(&self.world);
    }

    fn check_indexes(&self, world: &W) {
        self.check_index::<A>(world, Kind::A);
        self.check_index::<B>(world, Kind::B);
        self.check_index::<C>(world, Kind::C);
    }

    fn check_index<T: Value + Ord>(&self, world: &W, kind: Kind)
    where
        W: HasIndex<T>,
    {
        let rows = self.model.rows.iter().filter_map(|(&entity, row)| Some((row.get(kind)?, entity)));
        let (mut expected, index) = (Vec::from_iter(rows), world.index::<T>());
        expected.sort_by_key(|&(number, entity)| (number, entity.index()));
        let entities = |rows: &[(u32, _)]| Vec::from_iter(rows.iter().map(|row| row.1));
        same(W::NAME, (kind, "index"), &Vec::from_iter(index.range(..)), &entities(&expected));
        for alike in expected.chunk_by(|a, b| a.0 == b.0) {
            same(W::NAME, (kind, alike[0].0), &Vec::from_iter(index.get(&T::new(alike[0].0))), &entities(alike));
        }
    }

    pub fn replicate(&mut self) {
        let before = values::tokens();
        self.copies.replica.apply_delta(&self.world.delta(&mut self.copies.reader)).unwrap();
        // The replica's values, and the removals that its systems never read.
        self.earlier_tokens += values::tokens() - before;
        let replica = &self.copies.replica;
        assert_eq!(replica.len(), self.model.rows.len(), "{}: entities of the replica", W::NAME);
        self.check_values(replica);
        self.check_indexes(replica);
        let (likes, edges) = (replica.relations::<Likes>(), &self.model.edges[Link::Likes as usize]);
        assert_eq!(likes.len(), edges.len(), "{}: edges of the replica", W::NAME);
        for edge in edges {
            let payload = likes.targets(edge.source).find(|it| it.0 == edge.target).map(|it| it.1.0);
            assert_eq!(payload, Some(edge.number), "{}: an edge of the replica", W::NAME);
        }
    }
}
