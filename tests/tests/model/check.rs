//! Compares a world with the model.

use crate::driver::Driver;
use crate::model::{Edge, Pin, Row};
use crate::systems::{Note, by};
use crate::values::{self, A, B, C, D, Kind, Likes, Link, Needs, R, Value, Z, with_kind};
use crate::worlds::Subject;
use ecs::HasRelation;
use ecs::prelude::*;
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::ops::Range;

/// Names the first difference, as the lists can be long.
#[track_caller]
pub fn same<T: PartialEq + Debug>(layout: &str, what: impl Debug, world: &[T], model: &[T]) {
    if world != model {
        let at = world.iter().zip(model).take_while(|(ours, theirs)| ours == theirs).count();
        panic!("{layout}: {what:?}, item {at}: the world has {:?} and the model {:?}", world.get(at), model.get(at));
    }
}

impl<W: Subject> Driver<W> {
    /// What is checked after every step.
    pub fn check(&mut self) {
        assert_eq!(self.world.len(), self.model.rows.len(), "{}: entities", W::NAME);
        self.check_notes();
        self.check_values(&self.world);
        self.check_layouts();
        self.check_versions();
        let needed = self.model.tokens() + self.copies.tokens();
        let kept: BTreeSet<_> = self.model.pins.iter().filter(|pin| pin.keeps_token).map(|pin| pin.record).collect();
        assert_eq!(values::tokens() - self.earlier_tokens, (needed + kept.len()) as isize, "{}: values of D", W::NAME);
    }

    fn check_notes(&mut self) {
        let mut lists = [self.world.drain::<Note>().collect(), std::mem::take(&mut self.model.notes)];
        // Streams and hooks keep their order. That of observers depends on the layout.
        let key = |note: &Note| (note.by, (note.by <= by::EITHER).then_some(note.entity));
        lists.iter_mut().for_each(|notes: &mut Vec<Note>| notes.sort_by_key(key));
        same(W::NAME, "notes", &lists[0], &lists[1]);
    }

    pub fn check_values(&self, world: &W) {
        for kind in Kind::ALL {
            let mut found: Vec<_> = with_kind!(kind, T => {
                world.query::<(Entity, &T)>().iter().map(|(entity, value)| (entity, value.number())).collect()
            });
            found.sort_by_key(|(entity, _)| entity.index());
            let expected = self.model.rows.iter().filter_map(|(&entity, row)| Some((entity, row.get(kind)?)));
            same(W::NAME, kind, &found, &expected.collect::<Vec<_>>());
        }
    }

    fn check_layouts(&self) {
        if !W::GROUP.is_empty() {
            let mut rows = self.world.rows();
            rows.sort_unstable();
            let members = self.model.having(|row| W::GROUP.iter().all(|&kind| row.has(kind))).into_iter();
            let number = |entity, kind| self.model.get(entity, kind).unwrap();
            let expected: Vec<_> = members.map(|it| (it, number(it, Kind::A), number(it, Kind::B))).collect();
            same(W::NAME, "group", &rows, &expected);
        }
        if W::HAS_RECORDS {
            assert_eq!(self.world.records().0, self.model.having(Row::has_record).len(), "{}: records", W::NAME);
        }
        for (pin, Pin { entity, .. }) in self.pins.iter().zip(&self.model.pins) {
            let (pinned, now) = (pin.pointers().1, entity.and_then(|entity| self.world.get::<D>(entity)));
            assert!(pinned.is_null() || now.is_none_or(|now| std::ptr::eq(now, pinned)), "{}: a pin moved", W::NAME);
        }
    }

    fn check_versions(&mut self) {
        for (&entity, row) in &mut self.model.rows {
            for (kind, version) in [(Kind::C, W::version::<C> as fn(&W, _) -> _), (Kind::R, W::version::<R>)] {
                let Some(cell) = row.cell(kind) else { continue };
                let version = version(&self.world, entity).expect("a present value has a version");
                if let Some((before, number)) = cell.checked {
                    let is_right = match cell.changes {
                        0 => version == before,
                        // It came back to an equal value.
                        _ if kind == Kind::C && number == cell.number => version >= before,
                        _ => version > before,
                    };
                    assert!(is_right, "{}: {kind:?} of {entity} went from version {before} to {version}", W::NAME);
                }
                (cell.checked, cell.changes) = (Some((version, cell.number)), 0);
            }
        }
    }

    /// The order in which a query for `A` and `B` goes: the group's rows, then the rest by index.
    pub fn order_of_pairs(&self) -> Vec<Entity> {
        let mut order: Vec<_> = self.world.rows().iter().map(|row| row.0).collect();
        let is_grouped = |row: &Row| !W::GROUP.is_empty() && W::GROUP.iter().all(|&kind| row.has(kind));
        order.extend(self.model.having(|row| row.has(Kind::A) && row.has(Kind::B) && !is_grouped(row)));
        order
    }

    /// What takes too long to check after every step.
    pub fn check_everything(&self, range: Range<u32>) {
        self.check_lookups();
        self.check_pairs(range);
        self.check_filters();
        self.check_edges::<Likes>(Link::Likes, |likes| likes.0);
        self.check_edges::<ChildOf>(Link::ChildOf, |_| 0);
        self.check_edges::<Needs>(Link::Needs, |_| 0);
        let report = self.world.memory();
        for kind in Kind::ALL {
            let listed = report.components.iter().find(|it| it.name == format!("{kind:?}")).expect("it is listed");
            assert_eq!(listed.len, self.model.having(|row| row.has(kind)).len(), "{}: {report}", W::NAME);
        }
    }

    fn check_lookups(&self) {
        for &entity in self.model.rows.keys().chain(&self.model.dead) {
            assert_eq!(self.world.contains(entity), self.model.rows.contains_key(&entity), "{}: {entity}", W::NAME);
            for kind in Kind::ALL {
                let expected = self.model.get(entity, kind);
                let found = with_kind!(kind, T => {
                    (self.world.has::<T>(entity), self.world.get::<T>(entity).map(T::number))
                });
                assert_eq!(found, (expected.is_some(), expected), "{}: {kind:?} of {entity}", W::NAME);
            }
            assert!(self.world.get::<R>(entity).is_none_or(|r| std::ptr::from_ref(r).is_aligned()));
        }
    }

    fn check_pairs(&self, range: Range<u32>) {
        let number = |entity, kind| self.model.get(entity, kind).unwrap();
        let order = self.order_of_pairs().into_iter();
        let mut expected: Vec<_> = order.map(|it| (it, number(it, Kind::A), number(it, Kind::B))).collect();
        let plain = |(entity, a, b): (Entity, &A, &B)| (entity, a.number(), b.number());
        let query = self.world.query::<(Entity, &A, &B)>();
        assert_eq!((query.count(), query.is_empty()), (expected.len(), expected.is_empty()), "{}", W::NAME);
        same(W::NAME, "pairs", &query.iter().map(plain).collect::<Vec<_>>(), &expected);

        let chunks = query.chunks().flat_map(|(entities, a, b)| entities.zip(a).zip(b));
        same(W::NAME, "chunks", &chunks.map(|((it, a), b)| plain((it, a, b))).collect::<Vec<_>>(), &expected);
        let reduced = query.par_reduce(|item| vec![plain(item)], |left, right| [left, right].concat());
        same(W::NAME, "reduction", &reduced.unwrap_or_default(), &expected);

        expected.sort_unstable();
        let everyone = self.model.dead.iter().chain(self.model.rows.keys()).copied();
        same(W::NAME, "list", &query.iter_many(everyone).map(plain).collect::<Vec<_>>(), &expected);
        expected.retain(|(entity, ..)| range.contains(&entity.index()));
        let within = query.within(range);
        assert_eq!(within.count(), expected.len(), "{}: count in a range", W::NAME);
        same(W::NAME, "range", &within.iter().map(plain).collect::<Vec<_>>(), &expected);
    }

    fn check_filters(&self) {
        let all: Vec<_> = self.world.query::<Entity>().iter().collect();
        same(W::NAME, "entities", &all, &self.model.having(|_| true));

        let query = self.world.query_filtered::<(Entity, Option<&C>), (Or<(With<Z>, With<D>)>, Without<B>)>();
        let passing = self.model.having(|row| (row.has(Kind::Z) || row.has(Kind::D)) && !row.has(Kind::B));
        let expected: Vec<_> = passing.into_iter().map(|entity| (entity, self.model.get(entity, Kind::C))).collect();
        let items: Vec<_> = query.iter().map(|(entity, c)| (entity, c.map(C::number))).collect();
        same(W::NAME, "filters", &items, &expected);
        let chunks = query.chunks().flat_map(|(entities, c)| {
            entities.enumerate().map(move |(at, entity)| (entity, c.map(|c| c[at].number())))
        });
        same(W::NAME, "optional chunks", &chunks.collect::<Vec<_>>(), &expected);
    }

    fn check_edges<L: Relation>(&self, link: Link, number: fn(&L) -> u32)
    where
        W: HasRelation<L>,
    {
        let (relations, edges) = (self.world.relations::<L>(), &self.model.edges[link as usize]);
        assert_eq!(relations.len(), edges.len(), "{}: {link:?}", W::NAME);
        let sources: BTreeSet<_> = edges.iter().map(|edge| edge.source).collect();
        let targets: BTreeSet<_> = edges.iter().map(|edge| edge.target).collect();
        let outgoing: Vec<_> = self.world.query_filtered::<Entity, With<Outgoing<L>>>().iter().collect();
        let incoming: Vec<_> = self.world.query_filtered::<Entity, With<Incoming<L>>>().iter().collect();
        same(W::NAME, (link, "outgoing"), &outgoing, &Vec::from_iter(sources));
        same(W::NAME, (link, "incoming"), &incoming, &Vec::from_iter(targets));

        let plain = |(entity, payload): (Entity, &L)| (entity, number(payload));
        let far_ends = |keep: &dyn Fn(&Edge) -> Option<Entity>| -> Vec<_> {
            edges.iter().filter_map(|edge| Some((keep(edge)?, edge.number))).collect()
        };
        for source in outgoing {
            let found: Vec<_> = relations.targets(source).map(plain).collect();
            same(W::NAME, (link, source), &found, &far_ends(&|it| (it.source == source).then_some(it.target)));
        }
        for target in incoming {
            let found: Vec<_> = relations.sources(target).map(plain).collect();
            same(W::NAME, (link, target), &found, &far_ends(&|it| (it.target == target).then_some(it.source)));
        }
        for &dead in &self.model.dead {
            assert_eq!(relations.targets(dead).len() + relations.sources(dead).len(), 0, "{}: {dead}", W::NAME);
        }
    }
}
