// error: `Health` has no versions
use ecs::prelude::*;

#[derive(Component)]
struct Health;

world! { struct Game { components: [Health] } }

fn version(game: &Game, entity: Entity) -> Option<u64> {
    game.version::<Health>(entity)
}

fn main() {}
