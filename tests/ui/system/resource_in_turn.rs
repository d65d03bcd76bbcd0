// error: cannot be used in turn
use ecs::prelude::*;

#[system]
fn pay(_gold: ecs::InTurn<ResMut<u32>, Query<Entity>>) {}

schedule! { Tick { stage update { pay } } }
world! { struct Game { resources: [u32], schedules: [Tick] } }

fn main() {}
