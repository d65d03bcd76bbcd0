//! A system is not told of its own writes, and every other system is.

use crate::support::{Log, take_log};
use ecs::prelude::*;

#[derive(Component)]
struct Plain(i32);
#[derive(Component, Clone, PartialEq)]
#[component(compare)]
struct Compared(i32);

#[system]
fn by_reference(
    #[write]
    #[filter(Changed)]
    value: &mut Plain,
) {
    value.0 += 1;
}

#[system(parallel)]
#[filter(Changed<Plain>)]
fn by_guard(#[write] mut value: Mut<Plain>) {
    value.0 += 1;
}

#[system]
fn by_query(mut changed: Query<&mut Plain, Changed<Plain>>) {
    changed.iter_mut().for_each(|value| value.0 += 1);
}

#[system]
#[filter(Changed)]
fn by_command(entity: Entity, #[read] value: &Plain, mut commands: Commands<Game>) {
    commands.insert(entity, Plain(value.0 + 1));
}

#[system]
#[filter(Changed<Compared>)]
fn clamp(#[write] value: &mut Compared) {
    value.0 = value.0.min(10);
}

#[system]
#[filter(Changed)]
fn bystander(#[read] value: &Plain, mut log: ResMut<Log<i32>>) {
    log.0.push(value.0);
}

schedule! {
    ByReference { stage only { bystander -> by_reference } }
    ByGuard { stage only { bystander -> by_guard } }
    ByQuery { stage only { bystander -> by_query } }
    ByCommand { stage only { bystander -> by_command } }
    Twice { stage first { by_reference } stage second { by_reference } }
    Clamp { stage only { clamp } }
}

world! {
    struct Game {
        components: [Plain, Compared],
        resources: [Log<i32>],
        schedules: [ByReference, ByGuard, ByQuery, ByCommand, Twice, Clamp],
    }
}

/// What the bystander sees in three runs after a spawn, and in three more after a write.
fn history(run: fn(&mut Game)) -> Vec<i32> {
    let mut game = Game::default();
    let e = game.spawn(Plain(0));
    (0..3).for_each(|_| run(&mut game));
    game.set(e, Plain(10)).unwrap();
    (0..3).for_each(|_| run(&mut game));
    take_log(&mut game)
}

#[test]
fn a_system_does_not_trigger_itself() {
    assert_eq!(history(Game::run::<ByReference>), [0, 1, 10, 11]);
    assert_eq!(history(Game::run::<ByGuard>), [0, 1, 10, 11]);
    assert_eq!(history(Game::run::<ByQuery>), [0, 1, 10, 11]);
}

#[test]
fn its_commands_count_as_outside_writes() {
    assert_eq!(history(Game::run::<ByCommand>), [0, 1, 2, 10, 11, 12]);
}

#[test]
fn two_instances_of_a_system_trigger_each_other() {
    let mut game = Game::default();
    let e = game.spawn(Plain(0));
    (0..3).for_each(|_| game.run::<Twice>());
    assert_eq!(game.get::<Plain>(e).unwrap().0, 6);
}

#[test]
fn a_compared_value_is_compared_with_what_the_system_left() {
    let mut game = Game::default();
    let e = game.spawn(Compared(50));
    game.run::<Clamp>();
    game.set(e, Compared(50)).unwrap();
    game.run::<Clamp>();
    assert_eq!(game.get::<Compared>(e).unwrap().0, 10);
}
