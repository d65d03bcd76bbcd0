//! The rules of a world, written with maps and lists. It takes its ids from the world under test.

use crate::systems::{Note, Seen, by};
use crate::values::{Edit, Kind, Link, SHAPES, Shape};
use crate::worlds::RECORD;
use ecs::{Entity, Error};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// An [`Error`] that a test can make.
#[derive(Debug, PartialEq)]
pub enum Refusal {
    Dead(Entity),
    Missing(Entity),
    NoEdge(Entity, Entity),
    Cycle(Entity, Entity),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::Dead { entity, .. } => Self::Dead(entity),
            Error::Missing { entity, .. } => Self::Missing(entity),
            Error::NoEdge { source, target, .. } => Self::NoEdge(source, target),
            Error::Cycle { source, target, .. } => Self::Cycle(source, target),
            other => panic!("no call of a history can fail with: {other}"),
        }
    }
}

/// One component of one entity. Removing it forgets all this, so an insert counts as new to everyone.
#[derive(Clone)]
pub struct Cell {
    pub number: u32,
    /// A bit for each system that has not run since the last write.
    pub written: u32,
    /// The same for the insertion.
    pub added: u32,
    /// What `CHANGED_C` and `RARE_C` saw last.
    pub seen: [Option<u32>; 2],
    /// The version and number at the last check, and how many changes there were since.
    pub checked: Option<(u64, u32)>,
    pub changes: u32,
}

impl Cell {
    pub fn write(&mut self, kind: Kind, number: u32) {
        let number = kind.narrow(number);
        self.changes += u32::from(kind != Kind::C || number != self.number);
        (self.number, self.written) = (number, u32::MAX);
    }
}

#[derive(Clone, Default)]
pub struct Row(pub [Option<Cell>; 6]);

impl Row {
    pub fn get(&self, kind: Kind) -> Option<u32> {
        self.0[kind as usize].as_ref().map(|cell| cell.number)
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.0[kind as usize].is_some()
    }

    pub fn cell(&mut self, kind: Kind) -> Option<&mut Cell> {
        self.0[kind as usize].as_mut()
    }

    pub fn write(&mut self, kind: Kind, number: u32) {
        self.cell(kind).expect("only present values are written").write(kind, number);
    }

    pub fn has_record(&self) -> bool {
        RECORD.iter().any(|&kind| self.has(kind))
    }
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub source: Entity,
    pub target: Entity,
    pub number: u32,
}

/// A pin. Those of one record are equal.
#[derive(Clone, Copy)]
pub struct Pin {
    pub record: u32,
    /// Whose record it is, until it is erased.
    pub entity: Option<Entity>,
    /// Whether it keeps a `D` that the world no longer has.
    pub keeps_token: bool,
}

#[derive(Clone, Default)]
pub struct Model {
    pub hooks: bool,
    pub rows: BTreeMap<Entity, Row>,
    pub dead: BTreeSet<Entity>,
    /// By relation, oldest first.
    pub edges: [Vec<Edge>; 3],
    /// What each stream reader has yet to read.
    pub unread: [Vec<(Entity, Seen)>; by::COUNT],
    /// What systems and hooks should have reported since the last check.
    pub notes: Vec<Note>,
    pub pins: Vec<Pin>,
    pub favourites: Vec<Entity>,
}

impl Model {
    pub fn get(&self, entity: Entity, kind: Kind) -> Option<u32> {
        self.rows.get(&entity)?.get(kind)
    }

    pub fn publish(&mut self, readers: &[u8], entity: Entity, seen: Seen) {
        readers.iter().for_each(|&reader| self.unread[usize::from(reader)].push((entity, seen)));
    }

    fn hook(&mut self, entity: Entity, kind: Kind, seen: Seen) {
        if self.hooks && kind == Kind::D {
            self.notes.push(Note { by: by::HOOK, entity, seen });
        }
    }

    fn alive(&self, entity: Entity) -> Result<(), Refusal> {
        if self.rows.contains_key(&entity) { Ok(()) } else { Err(Refusal::Dead(entity)) }
    }

    fn present(&self, entity: Entity, kind: Kind) -> Result<u32, Refusal> {
        self.alive(entity)?;
        self.get(entity, kind).ok_or(Refusal::Missing(entity))
    }

    pub fn row(&mut self, entity: Entity) -> &mut Row {
        self.rows.get_mut(&entity).expect("the entity is alive")
    }

    pub fn spawn(&mut self, entity: Entity, kinds: &[Kind], number: u32) {
        assert!(!self.dead.contains(&entity), "{entity} was given out before");
        assert!(self.rows.insert(entity, Row::default()).is_none(), "{entity} is in use");
        self.put(entity, kinds, number);
    }

    pub fn put(&mut self, entity: Entity, kinds: &[Kind], number: u32) {
        let brings_others = kinds.contains(&Kind::R) && self.get(entity, Kind::R).is_none();
        for &kind in kinds {
            if self.set(entity, kind, number).is_err() {
                self.add(entity, kind, number);
            }
        }
        for kind in [Kind::A, Kind::D] {
            if brings_others && self.get(entity, kind).is_none() {
                self.add(entity, kind, 0);
            }
        }
    }

    fn add(&mut self, entity: Entity, kind: Kind, number: u32) {
        let number = kind.narrow(number);
        let cell = Cell { number, written: u32::MAX, added: u32::MAX, seen: [None; 2], checked: None, changes: 0 };
        self.row(entity).0[kind as usize] = Some(cell);
        self.pins_of(entity).for_each(|pin| pin.keeps_token &= kind != Kind::D);
        self.hook(entity, kind, Seen::Value(number));
    }

    fn insert(&mut self, entity: Entity, shape: Shape, number: u32) -> Result<(), Refusal> {
        self.alive(entity).map(|()| self.put(entity, SHAPES[shape], number))
    }

    pub fn set(&mut self, entity: Entity, kind: Kind, number: u32) -> Result<(), Refusal> {
        let old = self.present(entity, kind)?;
        self.row(entity).write(kind, number);
        self.hook(entity, kind, Seen::Replaced(old, number));
        Ok(())
    }

    fn is_pinned(&self, entity: Entity, kind: Kind) -> bool {
        RECORD.contains(&kind) && self.pins.iter().any(|pin| pin.entity == Some(entity))
    }

    fn pins_of(&mut self, entity: Entity) -> impl Iterator<Item = &mut Pin> {
        self.pins.iter_mut().filter(move |pin| pin.entity == Some(entity))
    }

    /// `record` names the record, unless another pin already does.
    pub fn pin(&mut self, entity: Entity, record: u32) {
        let earlier = self.pins_of(entity).next().copied();
        self.pins.push(earlier.unwrap_or(Pin { record, entity: Some(entity), keeps_token: false }));
    }

    /// The pins as they are once the world has been replaced.
    pub fn abandoned_pins(&self) -> Vec<Pin> {
        let has_token = |pin: &Pin| pin.entity.is_some_and(|entity| self.get(entity, Kind::D).is_some());
        self.pins
            .iter()
            .map(|pin| Pin { entity: None, keeps_token: pin.keeps_token || has_token(pin), ..*pin })
            .collect()
    }

    fn remove(&mut self, entity: Entity, kind: Kind, taken: bool) -> Result<u32, Refusal> {
        let number = self.present(entity, kind)?;
        self.hook(entity, kind, Seen::Removed(Some(number)));
        let last = Seen::Removed(Some(number).filter(|_| !taken && !self.is_pinned(entity, kind)));
        match kind {
            Kind::C => self.publish(&[by::REMOVED_C], entity, last),
            Kind::D => self.publish(&[by::REMOVED_D, by::RARE_REMOVED_D], entity, last),
            _ => {}
        }
        self.row(entity).0[kind as usize] = None;
        self.pins_of(entity).for_each(|pin| pin.keeps_token |= kind == Kind::D);
        if !self.row(entity).has_record() {
            self.pins_of(entity).for_each(|pin| pin.entity = None);
        }
        Ok(number)
    }

    pub fn take(&mut self, entity: Entity, kind: Kind) -> Option<u32> {
        if self.is_pinned(entity, kind) { None } else { self.remove(entity, kind, true).ok() }
    }

    fn despawn(&mut self, first: Entity) -> Result<(), Refusal> {
        self.alive(first)?;
        let mut doomed = VecDeque::from([first]);
        while let Some(entity) = doomed.pop_front() {
            if self.alive(entity).is_err() {
                continue;
            }
            Kind::ALL.iter().for_each(|&kind| _ = self.remove(entity, kind, false));
            for link in Link::ALL {
                self.cut(link, |edge| edge.source == entity);
                let incoming = self.cut(link, |edge| edge.target == entity);
                doomed.extend(incoming.iter().filter(|_| link != Link::Likes).map(|edge| edge.source));
            }
            self.rows.remove(&entity);
            self.dead.insert(entity);
        }
        Ok(())
    }

    pub fn clear(&mut self) {
        while let Some(&entity) = self.rows.keys().next() {
            self.despawn(entity).expect("it is alive");
        }
    }

    fn cut(&mut self, link: Link, goes: impl Fn(&Edge) -> bool) -> Vec<Edge> {
        let cut: Vec<_> = self.edges[link as usize].extract_if(.., |edge| goes(edge)).collect();
        for edge in &cut {
            match link {
                Link::Likes => self.publish(&[by::REMOVED_LIKES], edge.source, Seen::Edge(edge.target, edge.number)),
                Link::ChildOf => self.publish(&[by::ORPHANED], edge.source, Seen::Edge(edge.target, 0)),
                Link::Needs => {}
            }
        }
        cut
    }

    fn parent(&self, child: Entity) -> Option<Entity> {
        self.edges[Link::ChildOf as usize].iter().find(|edge| edge.source == child).map(|edge| edge.target)
    }

    fn relate(&mut self, link: Link, source: Entity, target: Entity, number: u32) -> Result<(), Refusal> {
        self.alive(source).and(self.alive(target))?;
        let number = if link == Link::Likes { number } else { 0 };
        let same = self.edges[link as usize].iter_mut().find(|edge| (edge.source, edge.target) == (source, target));
        if let Some(edge) = same {
            edge.number = number;
            return Ok(());
        }
        if link == Link::ChildOf {
            if std::iter::successors(Some(target), |&child| self.parent(child)).any(|above| above == source) {
                return Err(Refusal::Cycle(source, target));
            }
            self.cut(link, |edge| edge.source == source);
        }
        if link == Link::Likes {
            self.publish(&[by::ADDED_LIKES], source, Seen::Edge(target, 0));
        }
        self.edges[link as usize].push(Edge { source, target, number });
        Ok(())
    }

    fn unrelate(&mut self, link: Link, source: Entity, target: Entity) -> Result<(), Refusal> {
        self.alive(source).and(self.alive(target))?;
        let cut = self.cut(link, |edge| (edge.source, edge.target) == (source, target));
        if cut.is_empty() { Err(Refusal::NoEdge(source, target)) } else { Ok(()) }
    }

    /// `spawned` gives the id of the entity that an [`Edit::Spawn`] made.
    pub fn edit(&mut self, edit: Edit, spawned: impl Fn(u32) -> Entity) -> Result<(), Refusal> {
        match edit {
            Edit::Spawn(number) => {
                self.spawn(spawned(number), &[Kind::B, Kind::D], number);
                Ok(())
            }
            Edit::Despawn(entity) => self.despawn(entity),
            Edit::Insert(entity, shape, number) => self.insert(entity, shape, number),
            Edit::Remove(entity, kind) => self.remove(entity, kind, false).map(drop),
            Edit::Relate(link, source, target, number) => self.relate(link, source, target, number),
            Edit::Unrelate(link, source, target) => self.unrelate(link, source, target),
        }
    }

    /// How many values of `D` the world needs: those present, and those that a reader has yet to read.
    pub fn tokens(&self) -> usize {
        let logged = |reader: u8| {
            self.unread[usize::from(reader)].iter().filter(|(_, seen)| *seen != Seen::Removed(None)).count()
        };
        self.rows.values().filter(|row| row.has(Kind::D)).count()
            + logged(by::REMOVED_D).max(logged(by::RARE_REMOVED_D))
    }
}
