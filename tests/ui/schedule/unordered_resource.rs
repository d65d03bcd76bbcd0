// error: `score` writes `u32` and `show` reads it
use ecs::prelude::*;

#[system]
fn score(_total: ResMut<u32>) {}

#[system]
fn show(_total: Res<u32>) {}

schedule! { Tick { stage update { show, score } } }
world! { struct Game { resources: [u32], schedules: [Tick] } }

fn main() {}
