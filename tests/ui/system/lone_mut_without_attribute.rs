// error: `Position` is not a world
use ecs::prelude::*;

#[derive(Component)]
struct Position;

#[system]
fn drift(_p: &mut Position) {}

schedule! { Tick { stage update { drift } } }
world! { struct Game { components: [Position], schedules: [Tick] } }

fn main() {}
