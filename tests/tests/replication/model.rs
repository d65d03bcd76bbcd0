//! Replicas with changing choices and entities of their own, against a filtered listing of the whole source.

use crate::game::*;
use ecs::DeltaReader;
use ecs::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

const OWN: u32 = 128;

/// Does something for the component with a number.
macro_rules! for_component {
    ($number:expr, $T:ident => $body:expr) => {
        for_component!($number, $T => $body; 0 Plain 1 Split 2 Compared 3 Left 4 Right 5 Inner 6 Outer)
    };
    ($number:expr, $T:ident => $body:expr; $($n:literal $name:ident)*) => {
        match $number {
            $($n => { use crate::game::$name as $T; $body })*
            _ => unreachable!(),
        }
    };
}

// The numbers of the other types.
const OWES: u32 = 7;
const CHILD_OF: u32 = 8;
const WEATHER: u32 = 9;

/// The values of an entity, and its four lists of edges in their order.
type Listing = BTreeMap<Entity, (Vec<Option<u32>>, [Vec<(Entity, u32)>; 4])>;

fn listing(game: &Game, has_entity: impl Fn(Entity) -> bool, has_type: impl Fn(u32) -> bool) -> Listing {
    let (owes, parents) = (game.relations::<Owes>(), game.relations::<ChildOf>());
    let entry = |entity| {
        let value = |n| for_component!(n, T => game.copied::<T>(entity).map(|it| it.0)).filter(|_| has_type(n));
        let mut edges: [(u32, Vec<_>); 4] = [
            (OWES, owes.targets(entity).map(|(end, it)| (end, it.0)).collect()),
            (OWES, owes.sources(entity).map(|(end, it)| (end, it.0)).collect()),
            (CHILD_OF, parents.targets(entity).map(|(end, _)| (end, 0)).collect()),
            (CHILD_OF, parents.sources(entity).map(|(end, _)| (end, 0)).collect()),
        ];
        edges.iter_mut().for_each(|(n, list)| list.retain(|&(end, _)| has_type(*n) && has_entity(end)));
        (entity, ((0..OWES).map(value).collect(), edges.map(|(_, list)| list)))
    };
    game.query::<Entity>().iter().filter(|&entity| has_entity(entity)).map(entry).collect()
}

fn meddle(game: &mut Game, dice: &mut Dice) {
    let living: Vec<_> = game.query::<Entity>().iter().collect();
    let value = dice.below(4);
    let (Some(a), Some(b), Some(hub)) =
        (dice.pick(&living), dice.pick(&living), dice.pick(&living[..living.len().min(3)]))
    else {
        return drop(game.spawn_batch((0..70).map(Plain)));
    };
    match dice.below(27) {
        0 => _ = game.spawn(()),
        1 => _ = game.spawn((Left(value), Right(value), Inner(value))),
        2 => _ = game.spawn_batch((0..value).map(|n| (Plain(n), Split(n)))),
        3 => _ = game.spawn_at(id(OWN + dice.below(5000), 1 + value), Compared(value)),
        4 | 5 => game.despawn(a).unwrap(),
        6..10 => for_component!(dice.below(OWES), T => game.insert(a, T(value)).unwrap()),
        10 | 11 => for_component!(dice.below(OWES), T => _ = game.remove::<T>(a)),
        12 => _ = game.remove_batch::<Plain>([a, b]),
        13 => game.query_mut::<&mut Left>().for_each(|left| left.0 += 1),
        14..17 => game.relate([a, hub][value as usize % 2], [hub, b][dice.below(2) as usize], Owes(value)).unwrap(),
        17 => _ = game.unrelate::<Owes>(hub, game.relations::<Owes>().target(hub).unwrap_or(b)),
        18 | 19 => _ = game.relate(a, hub, ChildOf),
        20 => game.run::<Interest>(),
        21 => game.resource_mut::<Weather>().0 = value,
        22 => {
            game.resource_mut::<Transient<Orders>>().count = value % 2;
            game.run::<Tick>();
        }
        23 => {
            let mut debts = game.relations_mut::<Owes>();
            let debt = debts.read_only().target(hub).and_then(|target| debts.get_mut(hub, target));
            debt.into_iter().for_each(|debt| debt.0 += 1);
        }
        24 => _ = game.place_child(hub, value as usize, a),
        25 => _ = game.spawn_child(a, Plain(value)).unwrap(),
        _ => _ = game.relate(a, b, ChildOf),
    }
}

/// A reader with its replica, and what both should have.
struct Follower {
    reader: DeltaReader<Game>,
    replica: Game,
    own: BTreeMap<Entity, u32>,
    all_entities: bool,
    entities: BTreeMap<Entity, bool>,
    hidden_types: BTreeSet<u32>,
    /// Edges that come into view are the replica's newest, so only a reader that has hidden no entity keeps their order.
    keeps_order: bool,
    /// A replica of the replica, with its reader.
    relay: (Game, DeltaReader<Game>),
}

impl Follower {
    fn new() -> Self {
        let (reader, own, entities, hidden_types, relay) = Default::default();
        let replica = within(..OWN);
        Self { reader, replica, own, all_entities: true, entities, hidden_types, keeps_order: true, relay }
    }

    fn choose(&mut self, source: &Game, dice: &mut Dice, types_only: bool) {
        let (living, included) = (source.query::<Entity>().iter().collect::<Vec<_>>(), dice.below(3) > 0);
        let step = if types_only { 9 + dice.below(3) } else { dice.below(12) };
        self.keeps_order &= step >= 9;
        match step {
            0 => {
                self.reader.include_all_entities(included);
                (self.all_entities, self.entities) = (included, BTreeMap::new());
            }
            1..5 => {
                self.entities = living.iter().filter(|_| dice.below(4) > 0).map(|&it| (it, true)).collect();
                self.reader.include_only(self.entities.keys().copied());
                self.all_entities = false;
            }
            5..9 => {
                let entity = dice.pick(&living).unwrap_or(id(u32::MAX, 1));
                self.reader.include_entity(entity, included);
                self.entities.insert(entity, included);
            }
            9 => {
                self.reader.include_all_types(included);
                self.hidden_types = (0..=WEATHER).filter(|_| !included).collect();
            }
            _ => {
                let number = dice.below(WEATHER + 1);
                match number {
                    OWES => self.reader.include_relation::<Owes>(included),
                    CHILD_OF => self.reader.include_relation::<ChildOf>(included),
                    WEATHER => self.reader.include_resource::<Weather>(included),
                    _ => for_component!(number, T => self.reader.include_component::<T>(included)),
                };
                _ = if included { self.hidden_types.remove(&number) } else { self.hidden_types.insert(number) };
            }
        }
    }

    fn play(&mut self, dice: &mut Dice) {
        match dice.below(8) {
            0 => self.replica.shrink_to_fit(),
            1..4 => self.own.pop_first().into_iter().for_each(|(entity, _)| self.replica.despawn(entity).unwrap()),
            value => _ = self.own.insert(self.replica.spawn(Plain(value)), value),
        }
    }

    fn catch_up(&mut self, source: &mut Game, seed: u64) {
        let weather = *self.replica.resource::<Weather>();
        let mirror = |replica: &Game| listing(replica, |entity| entity.index() >= OWN, |_| true);
        let (before, delta) = (mirror(&self.replica), sent(&source.delta(&mut self.reader)));
        self.replica.apply_delta(&delta).unwrap();
        let has_entity = |entity| self.entities.get(&entity).copied().unwrap_or(self.all_entities);
        let mut listings = [mirror(&self.replica), listing(source, has_entity, |it| !self.hidden_types.contains(&it))];
        if !self.keeps_order {
            listings.iter_mut().flat_map(Listing::values_mut).flat_map(|it| &mut it.1).for_each(|list| list.sort());
        }
        let [found, expected] = listings;
        assert_eq!(found, expected, "seed {seed}");
        assert!(delta.spawned().iter().eq(expected.keys().filter(|it| !before.contains_key(it))), "seed {seed}");
        assert!(delta.despawned().iter().eq(before.keys().filter(|it| !expected.contains_key(it))), "seed {seed}");
        if delta.number() % 4 == 0 {
            let again = source.delta(&mut self.reader);
            assert!(again.is_empty(), "seed {seed}");
            self.replica.apply_delta(&again).unwrap();
        }
        self.relay.0.apply_delta(&self.replica.delta(&mut self.relay.1)).unwrap();
        assert_eq!(listing(&self.relay.0, |_| true, |_| true), listing(&self.replica, |_| true, |_| true));
        assert_eq!(self.replica.len(), expected.len() + self.own.len());
        assert!(self.own.iter().all(|(&entity, &value)| self.replica.get(entity) == Some(&Plain(value))));
        let weather = if self.hidden_types.contains(&WEATHER) { weather } else { *source.resource() };
        assert_eq!(*self.replica.resource::<Weather>(), weather);
    }
}

#[test]
fn replicas_have_what_a_filter_of_the_whole_source_gives() {
    for seed in 0..8 {
        let (mut source, mut dice) = (within(OWN..), Dice(seed));
        let (mut snapshot, mut followers) = (source.snapshot(), [(); 4].map(|()| Follower::new()));
        for _ in 0..1200 {
            let number = dice.below(4) as usize;
            let follower = &mut followers[number];
            match dice.below(300) {
                0 | 1 => source.snapshot_into(&mut snapshot),
                2 => source.restore(&snapshot),
                3 => source = reloaded(&source),
                4 | 5 => source.shrink_to_fit(),
                6 => *follower = Follower::new(),
                7..35 if number > 0 => follower.choose(&source, &mut dice, number == 1),
                35..45 => follower.play(&mut dice),
                45..80 => follower.catch_up(&mut source, seed),
                _ => meddle(&mut source, &mut dice),
            }
        }
    }
}
