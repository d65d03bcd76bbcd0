// error: cannot borrow `*game` as mutable
use ecs::prelude::*;

#[derive(Component)]
struct Position;
#[derive(Component)]
struct Velocity;

world! { struct Game { components: [Position, Velocity], groups: [(Position, Velocity)] } }

fn push_all(game: &mut Game) {
    for (entity, _) in game.query::<(Entity, &Position)>() {
        game.insert(entity, Velocity).unwrap();
    }
}

fn main() {}
