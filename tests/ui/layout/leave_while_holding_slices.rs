// error: cannot borrow `*game` as mutable
use ecs::prelude::*;

#[derive(Component)]
struct Position;
#[derive(Component)]
struct Velocity;

world! { struct Game { components: [Position, Velocity], groups: [(Position, Velocity)] } }

fn stop_all(game: &mut Game) {
    for &entity in game.group::<(Position, Velocity)>().entities() {
        game.remove::<Velocity>(entity).unwrap();
    }
}

fn main() {}
