// error: `Position` is owned by the group `(Position, Velocity)` and by the sector `(Position, Health)`
use ecs::prelude::*;

#[derive(Component)]
struct Position;
#[derive(Component)]
struct Velocity;
#[derive(Component)]
struct Health;

world! {
    struct Game {
        components: [Position, Velocity, Health],
        groups: [(Position, Velocity)],
        sectors: [(Position, Health)],
    }
}

fn main() {}
