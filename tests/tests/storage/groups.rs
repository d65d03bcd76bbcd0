//! Groups: membership, slices, order and sorting.

use ecs::prelude::*;

#[derive(Component, Debug, PartialEq)]
struct A(u32);
#[derive(Component, Debug, PartialEq)]
struct B(String);
#[derive(Component)]
struct Large([u8; 1000]);
#[derive(Default)]
struct Visited(Vec<u32>);
#[derive(Default)]
struct Changes(Vec<Entity>);

#[system]
fn visit(#[read] a: &A, #[read] _b: &B, mut visited: ResMut<Visited>) {
    visited.0.push(a.0);
}

#[system]
fn observe(query: Query<Entity, Changed<A>>, mut changes: ResMut<Changes>) {
    changes.0 = query.iter().collect();
}

#[system]
fn evict_odd(entity: Entity, #[read] a: &A, #[read] _b: &B, mut commands: Commands<Game>) {
    if a.0 % 2 == 1 {
        commands.remove::<B>(entity);
    }
}

schedule! {
    Tick { stage update { visit, observe } }
    Evict { stage update { evict_odd -> visit } }
}

world! {
    struct Game {
        components: [A, B, Large],
        resources: [Visited, Changes],
        groups: [(A, B), (Large,)],
        schedules: [Tick, Evict],
    }
}

fn pair(n: u32) -> (A, B) {
    (A(n), B(n.to_string()))
}

fn rows(game: &Game) -> Vec<u32> {
    let group = game.group::<(A, B)>();
    let (a, b) = group.slices();
    for (row, &entity) in group.entities().iter().enumerate() {
        assert_eq!(b[row].0, a[row].0.to_string(), "the columns are aligned");
        assert!(std::ptr::eq(game.get::<A>(entity).unwrap(), &a[row]));
    }
    a.iter().map(|a| a.0).collect()
}

fn changes(game: &mut Game) -> Vec<Entity> {
    game.run::<Tick>();
    game.resource::<Changes>().0.clone()
}

#[test]
fn an_entity_is_a_member_while_it_has_every_component() {
    let mut game = Game::default();
    let entity = game.spawn(A(1));
    assert!(game.group::<(A, B)>().is_empty());
    game.insert(entity, B("1".into())).unwrap();
    assert_eq!(game.group::<(A, B)>().entities(), [entity]);
    assert_eq!(game.take::<A>(entity), Some(A(1)));
    assert_eq!(game.group::<(A, B)>().len(), 0);
    assert_eq!(game.get::<B>(entity), Some(&B("1".into())));
}

#[test]
fn the_last_row_takes_the_place_of_one_that_leaves() {
    let mut game = Game::default();
    let entities = game.spawn_batch((0..5).map(pair));
    game.despawn(entities[1]).unwrap();
    assert_eq!(rows(&game), [0, 4, 2, 3]);
    game.remove::<B>(entities[0]).unwrap();
    assert_eq!(rows(&game), [3, 4, 2]);
}

#[test]
fn a_query_for_some_members_visits_the_rows_and_then_the_others() {
    let mut game = Game::default();
    let entities = game.spawn_batch((0..4).map(A));
    game.insert(entities[3], B("3".into())).unwrap();
    game.insert(entities[1], B("1".into())).unwrap();
    assert_eq!(game.query::<&A>().iter().map(|a| a.0).collect::<Vec<_>>(), [3, 1, 0, 2]);
    assert_eq!(game.query::<&A>().count(), 4);
}

#[test]
fn sorting_is_stable_and_sets_the_order_of_systems() {
    let mut game = Game::default();
    game.spawn_batch((0..130).map(pair));
    game.group_mut::<(A, B)>().sort_by_key(|_, (a, _)| a.0 % 3);
    let mut expected: Vec<u32> = (0..130).collect();
    expected.sort_by_key(|n| n % 3);
    assert_eq!(rows(&game), expected);
    game.run::<Tick>();
    assert_eq!(game.resource::<Visited>().0, expected);
}

#[test]
fn joining_leaving_and_sorting_mark_nothing_changed() {
    let mut game = Game::default();
    let members = game.spawn_batch((0..3).map(pair));
    let outsider = game.spawn(A(3));
    assert_eq!(changes(&mut game).len(), 4);
    game.insert(outsider, B("3".into())).unwrap();
    game.remove::<B>(members[0]).unwrap();
    game.group_mut::<(A, B)>().sort_by_key(|entity, _| entity);
    assert_eq!(changes(&mut game), []);
}

#[test]
fn a_change_follows_its_entity_to_another_row() {
    let mut game = Game::default();
    let entities = game.spawn_batch((0..3).map(pair));
    changes(&mut game);
    game.set(entities[2], A(2)).unwrap();
    game.despawn(entities[0]).unwrap();
    assert_eq!(changes(&mut game), [entities[2]]);
}

#[test]
fn mutable_slices_mark_the_members_alone() {
    let mut game = Game::default();
    game.spawn(A(9));
    let members = game.spawn_batch((0..2).map(pair));
    changes(&mut game);
    game.group_mut::<(A, B)>().slices_mut().0[1].0 = 7;
    assert_eq!(game.get::<A>(members[1]), Some(&A(7)));
    assert_eq!(changes(&mut game), members);
}

#[test]
fn an_entity_leaves_only_when_the_stage_ends() {
    let mut game = Game::default();
    game.spawn_batch((0..4).map(pair));
    game.run::<Evict>();
    assert_eq!(game.resource::<Visited>().0, [0, 1, 2, 3]);
    assert_eq!(rows(&game), [0, 2]);
}

#[test]
fn a_group_of_one_packs_a_rare_component() {
    let mut game = Game::default();
    let entities = game.spawn_batch((0..256).map(A));
    for (n, &entity) in entities.iter().step_by(64).enumerate() {
        game.insert(entity, Large([n as u8; 1000])).unwrap();
    }
    let (large,) = game.group::<(Large,)>().slices();
    assert_eq!(large.iter().map(|large| large.0[999]).collect::<Vec<_>>(), [0, 1, 2, 3]);
    let bytes = game.memory().components[2].bytes;
    assert!(bytes < 64 * size_of::<Large>(), "{bytes} bytes are more than one block");
}
