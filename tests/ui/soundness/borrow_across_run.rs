// error: cannot borrow `*game` as mutable
use ecs::prelude::*;

#[derive(Component)]
struct Health;

schedule! { Tick { stage update {} } }
world! { struct Game { components: [Health], schedules: [Tick] } }

fn stale(game: &mut Game, entity: Entity) -> Option<&Health> {
    let health = game.get::<Health>(entity);
    game.run::<Tick>();
    health
}

fn main() {}
