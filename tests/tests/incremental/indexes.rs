//! What the model test leaves out: systems, fields, libraries, loads, threads and panics.

use crate::Dice;
use ecs::Index;
use ecs::prelude::*;
use serde::{Deserialize, Serialize};
use std::hash::{Hash, Hasher};
use std::ops::Bound::{Excluded, Included};
use std::panic::{AssertUnwindSafe, catch_unwind};

#[derive(Component, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[component(split)]
struct Cell(u32);
#[derive(Component, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Level(u32);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Person {
    #[component(track)]
    name: String,
    #[component(track)]
    age: u8,
}
#[derive(Component, Clone, Serialize, Deserialize)]
struct Neighbours(usize);

#[system]
fn drift(#[write] cell: &mut Cell) {
    cell.0 /= 2;
}

#[system(parallel)]
fn count(#[read] cell: &Cell, #[write] neighbours: &mut Neighbours, cells: Index<Cell>) {
    neighbours.0 = cells.get(cell).len();
}

#[system]
fn crowd(cells: Index<Cell>, mut busy: ResMut<usize>) {
    *busy = cells.get(&Cell(1)).count();
}

#[system]
fn has_adults(ages: Index<field!(Person.age)>) -> bool {
    ages.range(18..).next().is_some()
}

schedule! { Tick { #[fused] stage update { drift -> (count, crowd if has_adults) } } }
module! { trait People { components: [Person], indexes: [field!(Person.name), #[ordered] field!(Person.age)] } }
module! { trait Left { include: [People] } }

world! {
    #[derive(Clone)]
    struct Game {
        include: [Left, People],
        components: [Cell, Level, Neighbours],
        resources: [usize],
        indexes: [Cell, #[ordered] Level],
        schedules: [Tick],
    }
}

fn person(name: &str, age: u8) -> Person {
    Person { name: name.into(), age }
}

fn named<W: Left>(world: &W, name: &str) -> Vec<Entity> {
    world.index::<field!(Person.name)>().get(&name.into()).collect()
}

#[test]
fn systems_see_what_an_earlier_one_wrote_for_all_entities() {
    let mut game = Game::default();
    game.spawn(person("Ada", 36));
    let units = game.spawn_batch((0..16_384).map(|n| (Cell(n % 4096), Neighbours(0))));
    for expected in [8, 16, 32] {
        game.run::<Tick>();
        assert_eq!(*game.resource::<usize>(), expected);
        assert!(units.iter().all(|&unit| game.get::<Neighbours>(unit).unwrap().0 == expected));
    }
}

#[test]
fn a_library_indexes_fields() {
    let mut game = Game::default();
    let [ada, bob, kid] = [("Ada", 36), ("Bob", 18), ("Ada", 5)].map(|(name, age)| game.spawn(person(name, age)));
    assert_eq!(named(&game, "Ada"), [ada, kid]);
    game.get_mut::<Person>(ada).unwrap().name.push('m');
    assert_eq!([named(&game, "Ada"), named(&game, "Adam")], [[kid], [ada]]);
    assert!(game.index::<field!(Person.age)>().range(18..).eq([bob, ada]));
}

mod odd {
    #[derive(Clone, PartialEq, Eq, Hash, Default)]
    struct Private;

    #[derive(ecs::Component, Clone, Default)]
    pub struct Open<T>(#[component(track)] pub T, #[component(track)] Private);

    #[derive(ecs::Component, Clone, Copy)]
    #[repr(C, packed)]
    pub struct Packed(pub u8, #[component(track)] pub u64);
}

#[test]
fn a_field_may_be_generic_or_packed_or_beside_a_private_one() {
    use odd::{Open, Packed};
    world! { struct Odd { components: [Open<u8>, Packed], indexes: [field!(Open<u8>.0), field!(Packed.1)] } }
    let mut world = Odd::default();
    let both = world.spawn((Open::<u8>::default(), Packed(1, 2)));
    assert!(world.index::<field!(Open<u8>.0)>().get(&0).eq([both]));
    assert!(world.index::<field!(Packed.1)>().get(&2).eq([both]));
}

#[test]
fn any_range_of_either_kind_is_in_order_from_both_ends() {
    let mut game = Game::default();
    let units = game.spawn_batch([5, 1, 3, 1, 9].map(|n| (Cell(n), Level(n))));
    for (start, end, expected) in [
        (Included(1), Excluded(9), &[1, 3, 2, 0][..]),
        (Excluded(1), Included(9), &[2, 0, 4]),
        (Included(3), Included(3), &[2]),
        (Excluded(3), Excluded(3), &[]),
        (Included(9), Included(1), &[]),
    ] {
        let expected = expected.iter().map(|&at: &usize| units[at]);
        assert!(game.index::<Level>().range((start.map(Level), end.map(Level))).eq(expected.clone()));
        assert!(game.index::<Cell>().range((start.map(Cell), end.map(Cell))).rev().eq(expected.rev()));
    }
}

#[test]
fn thousands_with_one_value_stay_in_order() {
    let (mut game, mut dice) = (Game::default(), Dice(1));
    let units = game.spawn_batch((0..6000).map(|_| Level(0)));
    for round in 0..60 {
        for _ in 0..600 {
            let level = if round < 15 { dice.below(3) } else { 2 };
            game.set(units[dice.below(units.len())], Level(level as u32)).unwrap();
        }
        for level in [0, 1, 2].map(Level) {
            let expected: Vec<_> = units.iter().copied().filter(|&it| game.get(it) == Some(&level)).collect();
            let found = game.index::<Level>().get(&level);
            assert_eq!((found.len(), found.collect()), (expected.len(), expected), "round {round}");
        }
    }
}

#[test]
fn an_index_follows_a_load_and_shows_in_no_save() {
    let mut game = Game::default();
    let unit = game.spawn(Cell(7));
    let (saved, checksum) = (serde_json::to_string(&game.save()).unwrap(), game.checksum());
    assert!(game.index::<Cell>().get(&Cell(7)).eq([unit]));
    assert_eq!((serde_json::to_string(&game.save()).unwrap(), game.checksum()), (saved.clone(), checksum));
    game.set(unit, Cell(8)).unwrap();
    assert_eq!(game.index::<Cell>().get(&Cell(7)).count(), 0);
    game.load(&mut serde_json::Deserializer::from_str(&saved)).unwrap();
    assert!(game.index::<Cell>().range(..Cell(8)).eq([unit]));
}

#[test]
fn an_index_takes_memory_from_its_first_use_until_a_shrink() {
    let mut game = Game::default();
    game.spawn_batch((0..10_000).map(Level));
    let bytes = |game: &Game| game.memory().components.iter().find(|it| it.name == "Level").unwrap().bytes;
    let unused = bytes(&game);
    assert_eq!(game.index::<Level>().range(..).count(), 10_000);
    assert!(bytes(&game) > unused + 40_000);
    game.shrink_to_fit();
    assert!(bytes(&game) < unused + 4000);
    assert_eq!(game.index::<Level>().range(..).count(), 10_000);
}

#[test]
fn threads_may_catch_up_at_once() {
    let mut game = Game::default();
    let units = game.spawn_batch((0..5000).map(|_| Cell(0)));
    for round in 1..=20 {
        units[..round * 200].iter().for_each(|&unit| game.set(unit, Cell(round as u32)).unwrap());
        let ask = || game.index::<Cell>().get(&Cell(round as u32)).filter(|&it| game.contains(it)).count();
        let counts = std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(ask)).map(|it| it.join().unwrap()));
        assert_eq!(counts, [round * 200; 3]);
    }
}

#[test]
fn a_hash_that_panics_loses_no_change() {
    #[derive(Component, Clone, PartialEq, Eq)]
    struct Touchy(u8);
    impl Hash for Touchy {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            hasher.write_u8(self.0.checked_sub(1).expect("it is not zero"));
        }
    }
    world! { struct Fragile { components: [Touchy], indexes: [Touchy] } }
    let mut world = Fragile::default();
    let units = world.spawn_batch([1, 1].map(Touchy));
    assert_eq!(world.index::<Touchy>().get(&Touchy(1)).count(), 2);
    [0, 2].into_iter().zip(&units).for_each(|(n, &unit)| world.set(unit, Touchy(n)).unwrap());
    assert!(catch_unwind(AssertUnwindSafe(|| _ = world.index::<Touchy>())).is_err());
    world.set(units[0], Touchy(2)).unwrap();
    assert!(world.index::<Touchy>().get(&Touchy(2)).eq(units));
}
