// error: `Position` cannot be fetched
use ecs::prelude::*;

#[derive(Component)]
struct Position;

#[system]
fn drift(#[read] _p: Position) {}

schedule! { Tick { stage update { drift } } }
world! { struct Game { components: [Position], schedules: [Tick] } }

fn main() {}
