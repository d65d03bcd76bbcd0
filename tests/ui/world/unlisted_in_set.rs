// error: the world `Game` does not list the component `Velocity`
use ecs::prelude::*;

#[derive(Component)]
struct Position;
#[derive(Component)]
struct Velocity;
#[derive(Component)]
struct Health;

world! { struct Game { components: [Position, Health] } }

fn push(game: &mut Game, entity: Entity) {
    game.set(entity, Velocity).unwrap();
}

fn main() {}
