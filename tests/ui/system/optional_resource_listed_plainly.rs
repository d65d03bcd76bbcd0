// error: does not list the resource `Option<u32>`
use ecs::prelude::*;

#[system]
fn pay(_gold: ecs::If<Res<u32>>) {}

schedule! { Tick { stage update { pay } } }
world! { struct Game { resources: [u32], schedules: [Tick] } }

fn main() {}
