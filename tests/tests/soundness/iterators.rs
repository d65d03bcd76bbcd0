//! Iterators and orderings that break their contracts.

use crate::panic_message;
use ecs::prelude::*;
use std::cell::Cell;
use std::cmp::Ordering;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[derive(Component)]
struct Loose(String);
#[derive(Component)]
struct Packed(String);

world! { struct Game { components: [Loose, Packed], groups: [(Packed,)] } }

/// Claims to have exactly `.1` items.
struct Lying<I>(I, usize);

impl<I: Iterator> Iterator for Lying<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.1, Some(self.1))
    }
}

/// Gives each answer in turn, whatever is compared.
#[derive(PartialEq, Eq)]
struct Fickle<'a>(&'a Cell<usize>);

impl Ord for Fickle<'_> {
    fn cmp(&self, _: &Self) -> Ordering {
        [Ordering::Less, Ordering::Greater, Ordering::Equal][self.0.replace(self.0.get() + 1) % 3]
    }
}

impl PartialOrd for Fickle<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

fn numbers(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|number| number.to_string())
}

fn assert_holds_numbers(game: &Game, count: usize) {
    assert_eq!(game.len(), count);
    assert!(game.query::<&Loose>().iter().map(|loose| loose.0.clone()).eq(numbers(count)));
}

#[test]
fn a_batch_spawns_what_its_iterator_yields_whatever_it_claims() {
    for claimed in [0, 1, 64, 10_000] {
        let mut game = Game::default();
        assert_eq!(game.spawn_batch(Lying(numbers(150).map(Loose), claimed)).len(), 150);
        assert_holds_numbers(&game, 150);
    }
}

#[test]
fn a_batch_keeps_what_came_before_its_iterator_panicked() {
    for count in [0, 1, 63, 64, 65, 128] {
        let mut game = Game::default();
        let failing = numbers(count).chain(std::iter::from_fn(|| panic!("no more")));
        assert_eq!(panic_message(|| _ = game.spawn_batch(failing.map(Loose))), "no more");
        assert_holds_numbers(&game, count);
        assert_eq!(game.spawn(Loose(count.to_string())).index() as usize, count);
    }
}

#[test]
fn sorting_by_an_inconsistent_order_keeps_each_value_with_its_entity() {
    let (mut game, comparisons) = (Game::default(), Cell::new(0));
    let entities = game.spawn_batch(numbers(150).map(Packed));
    // The standard library's sort may notice, and panic.
    _ = catch_unwind(AssertUnwindSafe(|| game.group_mut::<(Packed,)>().sort_by_key(|_, _| Fickle(&comparisons))));
    assert!(comparisons.get() > 0);
    assert_eq!(game.group::<(Packed,)>().len(), 150);
    assert!(entities.iter().map(|&entity| game.get::<Packed>(entity).unwrap().0.clone()).eq(numbers(150)));
}
