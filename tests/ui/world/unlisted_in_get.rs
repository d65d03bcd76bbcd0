// error: the world `Game` does not list the component `Velocity`
use ecs::prelude::*;

#[derive(Component)]
struct Position;
#[derive(Component)]
struct Velocity;

world! { struct Game { components: [Position] } }

fn is_moving(game: &Game, entity: Entity) -> bool {
    game.get::<Velocity>(entity).is_some()
}

fn main() {}
