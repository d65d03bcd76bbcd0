//! Components that require others.

use ecs::Runs;
use ecs::prelude::*;

#[derive(Component, Debug, PartialEq)]
struct Position(u32);
#[derive(Component, Default)]
#[component(requires(Position))]
struct Velocity;
#[derive(Component)]
#[component(requires(Velocity, Position))]
struct Ship;
#[derive(Component, Default)]
#[component(requires(Egg))]
struct Hen;
#[derive(Component, Default)]
#[component(requires(Hen))]
struct Egg;
#[derive(Component)]
#[component(requires(Velocity))]
struct Comet;
#[derive(Default)]
struct Arrivals(Vec<Entity>);

impl Default for Position {
    fn default() -> Self {
        Self(7)
    }
}

#[system]
fn launch<W: Parts>(mut commands: Commands<W>, mut spawner: Spawner<W>) {
    commands.spawn(Ship);
    commands.insert(spawner.spawn(()), Ship);
    spawner.spawn(Ship);
}

#[system]
fn observe(query: Query<Entity, Added<Position>>, mut arrivals: ResMut<Arrivals>) {
    arrivals.0 = query.iter().collect();
}

schedule! { Tick { stage launch { launch } stage observe { observe } } }
module! { trait Parts { components: [Position, Velocity, Ship, Hen, Egg, Comet], resources: [Arrivals] } }

in_each_layout!(
    Parts,
    (Position, Velocity),
    schedules: [Tick],
    every_path_inserts_the_defaults_as_additions,
    a_given_value_wins_over_the_default,
    requirements_chain_and_may_form_a_cycle,
    a_required_component_can_be_removed,
);

fn every_path_inserts_the_defaults_as_additions<W: Parts + Runs<Tick> + Default>() {
    let mut world = W::default();
    world.spawn(Ship);
    world.spawn_batch((0..70).map(|_| Ship));
    let bare = world.spawn(());
    world.insert(bare, Ship).unwrap();
    world.run::<Tick>();
    let ships = world.query::<(&Ship, &Velocity, &Position)>();
    assert_eq!(ships.iter().filter(|(_, _, position)| position.0 == 7).count(), 75);
    assert_eq!(world.resource::<Arrivals>().0.len(), 75);
}

fn a_given_value_wins_over_the_default<W: Parts + Default>() {
    let mut world = W::default();
    let entities = [world.spawn((Ship, Position(1))), world.spawn((Position(2), Ship)), world.spawn(Position(3))];
    world.insert(entities[2], Ship).unwrap();
    assert_eq!(entities.map(|entity| world.get::<Position>(entity).unwrap().0), [1, 2, 3]);
}

fn requirements_chain_and_may_form_a_cycle<W: Parts + Default>() {
    let mut world = W::default();
    let entity = world.spawn((Comet, Hen));
    assert_eq!(world.get::<Position>(entity), Some(&Position(7)));
    assert!(world.has::<Egg>(entity));
}

fn a_required_component_can_be_removed<W: Parts + Default>() {
    let mut world = W::default();
    let entity = world.spawn(Velocity);
    world.remove::<Position>(entity).unwrap();
    world.insert(entity, Velocity).unwrap();
    assert!(!world.has::<Position>(entity), "an overwrite is no addition");
    world.remove::<Velocity>(entity).unwrap();
    world.insert(entity, Velocity).unwrap();
    assert!(world.has::<Position>(entity));
}
