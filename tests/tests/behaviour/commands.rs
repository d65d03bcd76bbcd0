//! `Commands` and `Spawner`: when they apply, in what order, and what is skipped.

use crate::support::{Log, take_log};
use ecs::Error;
use ecs::prelude::*;

#[derive(Component, Debug, PartialEq)]
struct Value(u32);
#[derive(Component)]
struct Victim;
#[derive(Component)]
struct Link(Entity);
#[derive(Component)]
#[repr(align(64))]
struct Bulky(String, [u8; 100]);

#[system]
fn count(all: Query<Entity>, mut log: ResMut<Log<usize>>) {
    log.0.push(all.count());
}

#[system]
fn copy_by<const OFFSET: u32>(#[read] value: &Value, mut commands: Commands<Game>) {
    commands.spawn(Value(value.0 + OFFSET));
}

#[system]
#[filter(With<Victim>)]
fn kill(entity: Entity, mut commands: Commands<Game>) {
    commands.despawn(entity);
}

#[system]
#[filter(With<Victim>)]
fn decorate(entity: Entity, mut commands: Commands<Game>) {
    commands.insert(entity, Bulky("ribbon".into(), [7; 100]));
    commands.remove::<Value>(entity);
}

#[system]
fn pair(mut commands: Commands<Game>, mut spawner: Spawner<Game>, all: Query<Entity>) {
    let first = spawner.spawn(Value(1));
    let second = spawner.spawn((Value(2), Link(first)));
    commands.insert(first, Link(second));
    assert!(!all.contains(first), "it is alive only when the stage ends");
}

#[system]
fn nest(game: &mut Game) {
    game.run::<Decorate>();
}

schedule! {
    Visibility { stage first { copy_by::<1> -> count } stage second { count } }
    Order { stage only { copy_by::<10>, copy_by::<20> } }
    Reversed { stage only { copy_by::<10>, copy_by::<20> -> copy_by::<10> } }
    KillFirst { stage only { kill -> decorate } }
    KillLast { stage only { decorate -> kill } }
    Decorate { stage only { decorate } }
    Pair { stage only { pair } }
    Nest { stage only { decorate -> nest } }
}

world! {
    struct Game {
        components: [Value, Victim, Link, Bulky],
        resources: [Log<usize>],
        schedules: [Visibility, Order, Reversed, KillFirst, KillLast, Decorate, Pair, Nest],
    }
}

#[test]
fn commands_apply_when_the_stage_ends() {
    let mut game = Game::default();
    game.spawn(Value(0));
    game.run::<Visibility>();
    assert_eq!(take_log::<usize>(&mut game), [1, 2]);
}

#[test]
fn commands_apply_in_plan_order_and_then_in_iteration_order() {
    let values_after = |run: fn(&mut Game)| {
        let mut game = Game::default();
        game.spawn_batch([Value(1), Value(2)]);
        run(&mut game);
        game.query::<&Value>().iter().map(|value| value.0).collect::<Vec<_>>()
    };
    assert_eq!(values_after(Game::run::<Order>), [1, 2, 11, 12, 21, 22]);
    assert_eq!(values_after(Game::run::<Reversed>), [1, 2, 21, 22, 11, 12]);
}

#[test]
fn commands_after_a_despawn_are_skipped_and_listed_until_the_next_run() {
    let mut game = Game::default();
    let e = game.spawn((Victim, Value(1)));
    game.run::<KillFirst>();
    let skipped: Vec<_> = game.skipped_commands().iter().map(|it| (it.system, it.command, &it.error)).collect();
    let dead = Game::default().despawn(e).unwrap_err();
    assert_eq!(skipped, [("decorate", "insert", &dead), ("decorate", "remove", &dead)]);
    assert!(game.is_empty() && game.query::<&Bulky>().is_empty());
    game.run::<KillFirst>();
    assert_eq!(game.skipped_commands(), []);
}

#[test]
fn commands_before_a_despawn_apply_and_leave_nothing() {
    let mut game = Game::default();
    game.spawn((Victim, Value(1)));
    game.run::<KillLast>();
    assert_eq!(game.skipped_commands(), []);
    assert!(game.is_empty() && game.query::<&Bulky>().is_empty());
}

#[test]
fn removing_an_absent_component_is_skipped_and_the_rest_applies() {
    let mut game = Game::default();
    let ids = [game.spawn(Victim), game.spawn((Victim, Value(1)))];
    game.run::<Decorate>();
    let [skipped] = game.skipped_commands() else { panic!("{:?}", game.skipped_commands()) };
    assert!(matches!(skipped.error, Error::Missing { entity, component: "Value", .. } if entity == ids[0]));
    assert!(!game.has::<Value>(ids[1]));
    assert!(ids.iter().all(|&id| game.get::<Bulky>(id).is_some_and(|it| it.0 == "ribbon" && it.1 == [7; 100])));
}

#[test]
fn a_nested_run_adds_to_the_skipped_commands_of_the_outer_one() {
    let mut game = Game::default();
    game.spawn(Victim);
    for _ in 0..2 {
        game.run::<Nest>();
        assert_eq!(game.skipped_commands().len(), 2);
    }
}

#[test]
fn a_spawner_gives_ids_that_commands_and_components_can_use() {
    let mut game = Game::default();
    (0..100).for_each(|_| game.run::<Pair>());
    let linked = game.query::<(Entity, &Value, &Link)>();
    assert_eq!((linked.count(), game.len()), (200, 200));
    for (entity, value, link) in &linked {
        let (_, other, back) = linked.get(link.0).unwrap();
        assert_eq!((back.0, value.0 + other.0), (entity, 3));
    }
}
